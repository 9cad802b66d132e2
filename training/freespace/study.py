"""The paper's five methods, our best one, and its control."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

import msgspec
import numpy as np

from soccer_agent.errors import InputError
from training.coevolution import REGIMES, Regime, Settings, evolve_batch
from training.freespace.vehicle import DEFAULT_TOLERANCE, MAX_DIFFICULTY, Controller, Vehicle
from training.genetic import Floats, new_streams, require_count, uniform

Method: TypeAlias = Literal["standard", "fast", "slow", "absolute", "relative", "best", "mixed"]

_SEEDED_CMA = Settings(solver="cma", easy_problems=5)
_RECIPES: dict[Method, tuple[Regime, Settings]] = {
    **{regime: (regime, Settings()) for regime in REGIMES},
    "best": ("absolute", _SEEDED_CMA),
    "mixed": ("standard", _SEEDED_CMA),
}
METHODS: tuple[Method, ...] = tuple(_RECIPES)


class Run(msgspec.Struct, frozen=True):
    method: Method
    seed: int
    controller: Controller
    tolerance: float
    difficulty: list[float]  # In each generation: the problems' mean of (distance + speed) / 2.
    scores: list[float]  # In each generation: Eq. 4 for the fittest controller.
    weights: list[float]  # Of the last generation's fittest controller.

    @property
    def score(self) -> float:
        return self.scores[-1]


def run(
    method: Method,
    seed: int,
    *,
    controller: Controller = "linear",
    tolerance: float = DEFAULT_TOLERANCE,
    generations: int = Settings.generations,
) -> Run:
    """Evolve one controller."""
    return run_many(
        method, [seed], controller=controller, tolerance=tolerance, generations=generations
    )[0]


def run_many(
    method: Method,
    seeds: Sequence[int],
    *,
    controller: Controller = "linear",
    tolerance: float = DEFAULT_TOLERANCE,
    generations: int = Settings.generations,
) -> list[Run]:
    """The same as `run` for each seed, and faster, because the runs advance together."""
    if method not in _RECIPES:
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")
    regime, settings = _RECIPES[method]
    vehicle = Vehicle(controller, tolerance)
    histories = evolve_batch(vehicle, regime, seeds, replace(settings, generations=generations))
    return [
        Run(
            method,
            int(seed),
            controller,
            tolerance,
            (MAX_DIFFICULTY * history.difficulty).tolist(),
            _champion_scores(vehicle, history.champions).tolist(),
            history.solution.tolist(),
        )
        for seed, history in zip(seeds, histories, strict=True)
    ]


def random_scores(count: int, seed: int, controller: Controller = "linear") -> list[float]:
    """The scores of controllers with weights from U[-1, 1]: the paper's check of the task."""
    require_count("the number of controllers", count, 1)
    vehicle = Vehicle(controller)
    weights = 2 * uniform(new_streams([seed]), count, vehicle.genes)[0] - 1
    return [float(score) for score in vehicle.scores(weights)]


def _champion_scores(vehicle: Vehicle, champions: Floats) -> Floats:
    # An elite often stays champion for many generations, and is scored once.
    is_new = np.concatenate([[True], (champions[1:] != champions[:-1]).any(axis=1)])
    return np.asarray(vehicle.scores(champions[is_new])[is_new.cumsum() - 1])
