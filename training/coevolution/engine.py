"""The loop that sets solutions against problems, and what a domain must provide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from soccer_agent.errors import InputError
from training.coevolution.curriculum import Curriculum, ProblemSpace, Regime
from training.coevolution.settings import Settings
from training.coevolution.solvers import CmaSolver, GeneticSolver
from training.genetic import Floats, Streams, new_streams, require_count

_STREAM_PURPOSE = 2


class _Shapes(Protocol):
    @property
    def genes(self) -> int:
        """The length of a solution. The search starts near all zeros and has no bounds."""

    @property
    def space(self) -> ProblemSpace: ...


class Domain(_Shapes, Protocol):
    """A pass-or-fail task."""

    def solves(self, solutions: Floats, problems: Floats, rng: np.random.Generator) -> ArrayLike:
        """Say which solution solves which problem, in the shape (solutions, problems).

        Both arrays have one individual a row. Take any randomness from `rng`.
        """


class BatchDomain(_Shapes, Protocol):
    """A task that judges several runs in one call, so that Python's overhead is shared."""

    def solves_batch(self, solutions: Floats, problems: Floats, streams: Streams) -> ArrayLike:
        """Like `Domain.solves`, with a leading axis of runs and one random stream a run.

        Draw from them with `training.genetic.uniform`, or `draw` in compiled code. A run then gives
        the same result in any batch.
        """


@dataclass(frozen=True)
class History:
    """One run, with a row for each generation."""

    champions: Floats  # The fittest solution.
    difficulty: Floats  # The problems' mean, from 0 at the easiest to 1 at the hardest.
    champion_share_solved: Floats

    @property
    def solution(self) -> Floats:
        """The last generation's champion."""
        return np.asarray(self.champions[-1])


def evolve(
    domain: Domain,
    regime: Regime,
    seed: int,
    settings: Settings | None = None,
    on_generation: Callable[[int], None] | None = None,
) -> History:
    """Run once. `on_generation` gets the number of generations done."""
    require_count("the seed", seed, 0)
    batch = _BatchOfOne(domain, domain.genes, domain.space, np.random.default_rng(seed))
    return evolve_batch(batch, regime, [seed], settings, on_generation)[0]


def evolve_batch(
    domain: BatchDomain,
    regime: Regime,
    seeds: Sequence[int],
    settings: Settings | None = None,
    on_generation: Callable[[int], None] | None = None,
) -> list[History]:
    """Run once for each seed, in step. A run's course depends on its own seed only."""
    settings = settings or Settings()
    require_count("the domain's genes", domain.genes, 1)
    curriculum = Curriculum(regime, domain.space, seeds, settings)
    solver = (CmaSolver if settings.solver == "cma" else GeneticSolver)(
        domain.genes, seeds, settings
    )
    streams, runs = new_streams(seeds, _STREAM_PURPOSE), np.arange(len(seeds))
    champions = np.empty((len(seeds), settings.generations, domain.genes))
    difficulty, champion_solved = np.empty((2, len(seeds), settings.generations, settings.problems))

    for generation in range(settings.generations):
        solved = np.asarray(domain.solves_batch(solver.solutions, curriculum.ask(), streams))
        if solved.shape[1:] != (expected := (settings.solutions, settings.problems)):
            raise InputError(
                f"the domain must return outcomes of the shape {expected}, not {solved.shape[1:]}"
            )
        difficulty[:, generation] = curriculum.difficulty
        fitness = curriculum.tell(solved)
        fittest = fitness.argmax(axis=1)
        champions[:, generation] = solver.solutions[runs, fittest]
        champion_solved[:, generation] = solved[runs, fittest]
        solver.tell(fitness)
        if on_generation:
            on_generation(generation + 1)
    return [
        History(champions[run], difficulty[run].mean(axis=1), champion_solved[run].mean(axis=1))
        for run in runs
    ]


@dataclass(frozen=True)
class _BatchOfOne:
    domain: Domain
    genes: int
    space: ProblemSpace
    rng: np.random.Generator

    def solves_batch(self, solutions: Floats, problems: Floats, streams: Streams) -> ArrayLike:
        # A copy, so that a domain that works in place cannot change the population.
        return np.asarray(self.domain.solves(solutions[0].copy(), problems[0], self.rng))[None]
