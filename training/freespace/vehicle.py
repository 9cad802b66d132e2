"""The vehicle, its controllers, the test of success and the score of Eq. 4.

A start is (x, y, vx, vy). A controller reads (thrust, velocity, position), two numbers each, and
returns the change of thrust. Its genes are its weight matrices row by row; it has no biases.
"""

import itertools
import math
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from soccer_agent.compiled import compiled, vectorised
from soccer_agent.errors import InputError
from training.coevolution import ProblemSpace
from training.genetic import Floats, Streams, draw

Controller: TypeAlias = Literal["linear", "tanh"]
CONTROLLERS: tuple[Controller, ...] = get_args(Controller)

STEPS = 10
STEP_S = 0.2
MAX_DIFFICULTY = 50.0
DEFAULT_TOLERANCE = 0.65  # Fitted: the paper gives none.
TEST_STARTS = np.array(
    list(itertools.product(np.linspace(-MAX_DIFFICULTY, MAX_DIFFICULTY, 5), repeat=4))
)

_LINEAR_GENES = 12
_TANH_GENES = 16
_SIMD_BATCH = 32  # Loops over a multiple of this need no scalar tail.


@dataclass(frozen=True)
class Vehicle:
    """The task as a `BatchDomain`. A problem is (distance, speed), in random directions."""

    controller: Controller = "linear"
    tolerance: float = DEFAULT_TOLERANCE  # Of the final distance and of the final speed.

    space: ClassVar = ProblemSpace((0.0, 0.0), (MAX_DIFFICULTY, MAX_DIFFICULTY))

    def __post_init__(self) -> None:
        if self.controller not in CONTROLLERS:
            raise InputError(f"the controller must be linear or tanh, not {self.controller!r}")
        if not 0 < self.tolerance < math.inf:
            raise InputError(f"the tolerance must be positive and finite, not {self.tolerance}")

    @property
    def genes(self) -> int:
        return _TANH_GENES if self.controller == "tanh" else _LINEAR_GENES

    def solves_batch(
        self, solutions: Floats, problems: Floats, streams: Streams
    ) -> NDArray[np.bool_]:
        runs = len(streams)
        if solutions.shape[::2] != (runs, self.genes) or problems.shape[::2] != (runs, 2):
            raise InputError(
                f"each run needs a stream, controllers of {self.genes} genes and problems of 2"
            )
        return self._judge(solutions, random_starts(problems, streams), add_errors=False)[0]

    def scores(self, controllers: ArrayLike) -> Floats:
        """Eq. 4 for each row of weights: 100 is perfect, and 0 is no better than drifting."""
        drifting = np.zeros((1, self.genes))
        weights = np.concatenate([drifting, _rows("controllers", controllers, self.genes)])
        starts = np.ascontiguousarray(TEST_STARTS.T)
        errors = self._judge(weights[None], starts[None], add_errors=True)[1][0]
        return np.asarray(100 * (1 - errors[1:] / errors[0]))

    def trajectories(self, weights: ArrayLike, starts: ArrayLike) -> Floats:
        """Fly one controller from each start; the shape is (starts, STEPS + 1, 4)."""
        states = [_rows("starts", starts, 4)]
        lanes = np.repeat(_rows("weights", [weights], self.genes).T, len(states[0]), axis=1)
        state = np.zeros((8, len(states[0])))
        state[:4] = states[0].T
        for _ in range(STEPS):
            _advance(lanes, state)
            states.append(state[:4].T.copy())
        return np.stack(states, axis=1)

    def _judge(
        self, weights: Floats, starts: Floats, *, add_errors: bool
    ) -> tuple[NDArray[np.bool_], Floats]:
        solved = np.empty((*weights.shape[:2], starts.shape[2]), np.bool_)
        errors = np.zeros(weights.shape[:2])
        _fly(weights, starts, float(self.tolerance), add_errors, solved, errors)
        return solved, errors


def _rows(name: str, values: ArrayLike | list[ArrayLike], width: int) -> Floats:
    array = np.asarray(values, np.float64)
    if array.ndim != 2 or array.shape[1] != width:
        raise InputError(f"{name} must have {width} numbers a row, not the shape {array.shape}")
    return array


@compiled
def random_starts(problems: Floats, streams: Streams) -> Floats:
    """Give each distance and speed a direction; the shape is (runs, 4, problems)."""
    starts = np.empty((problems.shape[0], 4, problems.shape[1]))
    for run in range(problems.shape[0]):
        for problem in range(problems.shape[1]):
            for vector in range(2):
                # A point of the unit disc is quicker to draw than a sine and a cosine.
                x = y = 0.0
                while not 0 < x * x + y * y <= 1:
                    x, y = 2 * draw(streams, run) - 1, 2 * draw(streams, run) - 1
                stretch = problems[run, problem, vector] / math.sqrt(x * x + y * y)
                starts[run, 2 * vector, problem] = stretch * x
                starts[run, 2 * vector + 1, problem] = stretch * y
    return starts


@vectorised
def _advance(w: Floats, state: Floats) -> None:
    """One step of many flights, one a column. `state` has the rows x, y, vx, vy and the thrust.

    Its last two rows are working space. Each loop writes one row, which lets it use SIMD.
    """
    flights = range(state.shape[1])
    for unit in range(2):
        k = 6 * unit
        for i in flights:
            by_thrust = w[k, i] * state[4, i] + w[k + 1, i] * state[5, i]
            by_velocity = w[k + 2, i] * state[2, i] + w[k + 3, i] * state[3, i]
            by_position = w[k + 4, i] * state[0, i] + w[k + 5, i] * state[1, i]
            state[6 + unit, i] = by_thrust + by_velocity + by_position
    if len(w) == _TANH_GENES:
        for i in flights:
            # tanh, by way of the faster exp.
            a, b = 1 - 2 / (1 + math.exp(2 * state[6, i])), 1 - 2 / (1 + math.exp(2 * state[7, i]))
            state[6, i], state[7, i] = w[12, i] * a + w[13, i] * b, w[14, i] * a + w[15, i] * b
    for axis in range(2):
        for i in flights:
            state[4 + axis, i] += state[6 + axis, i]
        for i in flights:
            state[axis, i] += STEP_S * state[2 + axis, i]
        for i in flights:
            state[2 + axis, i] += STEP_S * state[4 + axis, i]


@vectorised
def _fly(
    weights: Floats,
    starts: Floats,
    tolerance: float,
    add_errors: bool,
    solved: NDArray[np.bool_],
    errors: Floats,
) -> None:
    """Fly every controller from every start of its run, and judge where it ends.

    A linear controller's end is a linear map of its start, so four flights from the unit starts
    stand for all of them.
    """
    runs, controllers, genes = weights.shape
    count, linear = starts.shape[2], genes == _LINEAR_GENES
    padded = -(-count // _SIMD_BATCH) * _SIMD_BATCH
    flights = -(-4 * controllers // _SIMD_BATCH) * _SIMD_BATCH if linear else count
    lanes, state = np.zeros((genes, flights)), np.empty((8, flights))
    origins, squares = np.zeros((4, padded)), np.empty((2, padded))
    for run in range(runs):
        for row in range(4):
            for i in range(count):
                origins[row, i] = starts[run, row, i]
        if linear:
            state.fill(0)
            for controller in range(controllers):
                for axis in range(4):
                    state[axis, 4 * controller + axis] = 1
                for gene in range(genes):
                    weight = weights[run, controller, gene]
                    for axis in range(4):
                        lanes[gene, 4 * controller + axis] = weight
            for _ in range(STEPS):
                _advance(lanes, state)

        for controller in range(controllers):
            if not linear:
                for i in range(count):
                    for gene in range(genes):
                        lanes[gene, i] = weights[run, controller, gene]
                    for row in range(6):
                        state[row, i] = origins[row, i] if row < 4 else 0.0
                for _ in range(STEPS):
                    _advance(lanes, state)
            for vector in range(2):  # The squares of the final distance, then of the final speed.
                x, y, k = 2 * vector, 2 * vector + 1, 4 * controller
                if linear:
                    x0, x1, x2, x3 = state[x, k], state[x, k + 1], state[x, k + 2], state[x, k + 3]
                    y0, y1, y2, y3 = state[y, k], state[y, k + 1], state[y, k + 2], state[y, k + 3]
                    for i in range(padded):
                        s0, s1, s2, s3 = origins[0, i], origins[1, i], origins[2, i], origins[3, i]
                        along_x = x0 * s0 + x1 * s1 + x2 * s2 + x3 * s3
                        along_y = y0 * s0 + y1 * s1 + y2 * s2 + y3 * s3
                        squares[vector, i] = along_x**2 + along_y**2
                else:
                    for i in range(count):
                        squares[vector, i] = state[x, i] ** 2 + state[y, i] ** 2

            for i in range(count):
                solved[run, controller, i] = (squares[0, i] < tolerance**2) & (
                    squares[1, i] < tolerance**2
                )
            if add_errors:
                error = 0.0
                for i in range(count):
                    error += math.sqrt(squares[0, i]) + math.sqrt(squares[1, i])
                errors[run, controller] = error
