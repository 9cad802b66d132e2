"""The problem side: which problems each generation of solutions faces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from soccer_agent.errors import InputError
from training.coevolution.fitness import (
    absolute_problem_fitness,
    absolute_solution_fitness,
    checked_outcomes,
    relative_problem_fitness,
)
from training.coevolution.settings import Settings
from training.genetic import Floats, Streams, new_streams, sigma_scaled, uniform

Regime: TypeAlias = Literal["standard", "fast", "slow", "absolute", "relative"]
REGIMES: tuple[Regime, ...] = get_args(Regime)

_STREAM_PURPOSE = 1


@dataclass(frozen=True)
class ProblemSpace:
    """A box of problems between two corners. A parameter may rise or fall with difficulty."""

    easiest: Sequence[float]
    hardest: Sequence[float]

    def __post_init__(self) -> None:
        if not 0 < len(self.easiest) == len(self.hardest):
            raise InputError("easiest and hardest need one number for each parameter of a problem")
        if not np.isfinite([self.easiest, self.hardest]).all():
            raise InputError("the easiest and the hardest problem must be finite")


class Curriculum:
    """Sets problems and learns from the outcomes, for any optimiser: `ask`, evaluate, `tell`.

    Arrays have a leading axis with one run for each seed. `difficulty` holds each present
    problem's mean level, from 0 at the easiest corner to 1 at the hardest.
    """

    def __init__(
        self,
        regime: Regime,
        space: ProblemSpace,
        seeds: Sequence[int],
        settings: Settings | None = None,
    ) -> None:
        if regime not in REGIMES:
            raise InputError(f"the regime must be one of {', '.join(REGIMES)}, not {regime!r}")
        if len(seeds) == 0:
            raise InputError("a run needs a seed, but the list of seeds is empty")
        self._regime, self._settings = regime, settings or Settings()
        self._breeding = self._settings.breeding(self._settings.problem_step)
        self._streams = new_streams(seeds, _STREAM_PURPOSE)
        # Repeated for each problem, because NumPy is slow to broadcast over a short last axis.
        self._easiest, hardest = (
            np.tile(np.array(corner, np.float64), (self._settings.problems, 1))
            for corner in (space.easiest, space.hardest)
        )
        self._span = hardest - self._easiest
        self._generation = 0
        self._adopt(self._drawn(self._streams))

    def ask(self) -> Floats:
        """This generation's problems, in the shape (runs, problems, parameters)."""
        return self._easiest + self._span * self._levels

    def tell(self, solved: ArrayLike) -> Floats:
        """Take outcomes (runs, solutions, problems), move on, and return the solutions' fitness."""
        outcomes = checked_outcomes(solved)
        runs, problems = self.difficulty.shape
        if outcomes.ndim != 3 or outcomes.shape[::2] != (runs, problems):
            raise InputError(
                f"outcomes need the shape ({runs}, solutions, {problems}), not {outcomes.shape}"
            )
        # Eq. 2 is Eq. 1 with each problem worth its fitness by Eq. 3.
        relative = self._regime == "relative"
        worth = relative_problem_fitness(outcomes) if relative else self.difficulty
        fitness = absolute_solution_fitness(outcomes, worth)

        self._generation += 1
        if relative:
            self._adopt(self._bred(worth))
        elif self._regime == "absolute":
            self._adopt(self._bred(absolute_problem_fitness(outcomes, worth)))
        else:
            self._adopt(self._drawn(self._streams))
        return fitness

    def _adopt(self, levels: Floats) -> None:
        # A level is a parameter's share of the way from the easiest problem to the hardest.
        self._levels = levels
        self.difficulty: Floats = np.einsum("rpk->rp", levels) / levels.shape[2]

    def _drawn(self, streams: Streams) -> Floats:
        settings = self._settings
        levels = uniform(streams, *self._span.shape)
        if self._regime in ("fast", "slow"):
            fast = self._regime == "fast"
            ramp = settings.fast_ramp_generations if fast else settings.generations - 1
            levels *= self._generation / ramp if self._generation < ramp else 1.0
        if settings.easy_problems:
            levels[:, -settings.easy_problems :] *= settings.easy_level
        return levels

    def _bred(self, fitness: Floats) -> Floats:
        levels = self._breeding.breed(self._levels, fitness, sigma_scaled(fitness), self._streams)
        np.minimum(np.abs(levels, out=levels), 1.0, out=levels)
        # With nothing solved there is nothing to select, so search for a tractable problem.
        if not (any_solved := fitness.any(axis=1)).all():
            stuck, elites = ~any_solved, self._breeding.elites(self._settings.problems)
            streams = self._streams[stuck]
            levels[stuck, elites:] = self._drawn(streams)[:, elites:]
            self._streams[stuck] = streams
        return levels
