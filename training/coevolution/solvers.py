"""The solution side: two optimisers that maximise fitness, for several runs at once."""

from collections.abc import Sequence

import numpy as np

from training.coevolution.settings import Settings
from training.genetic import Floats, new_streams, sigma_scaled, uniform


class GeneticSolver:
    """The paper's GA: sigma scaling, elites, two-point crossover and uniform mutation."""

    def __init__(self, genes: int, seeds: Sequence[int], settings: Settings) -> None:
        self._streams = new_streams(seeds)
        self._breeding = settings.breeding(settings.solution_step)
        chances = uniform(self._streams, settings.solutions, genes)
        self.solutions: Floats = settings.initial_bound * (2 * chances - 1)

    def tell(self, fitness: Floats) -> None:
        wheel = sigma_scaled(fitness)
        self.solutions = self._breeding.breed(self.solutions, fitness, wheel, self._streams)


class CmaSolver:
    def __init__(self, genes: int, seeds: Sequence[int], settings: Settings) -> None:
        from cmaes import CMA  # It loads scipy.stats, which is slow to import.

        self._optimisers = [
            CMA(
                np.zeros(genes),
                settings.cma_sigma,
                seed=int(stream) % 2**32,
                population_size=settings.solutions,
            )
            for stream in new_streams(seeds)["noise"]
        ]
        self._sample()

    def tell(self, fitness: Floats) -> None:
        for optimiser, solutions, run in zip(
            self._optimisers, self.solutions, fitness, strict=True
        ):
            # Equal fitness has no ranking to learn from, and an update would be a random walk.
            if run.min() < run.max():
                optimiser.tell(list(zip(solutions, (-run).tolist(), strict=True)))
        self._sample()

    def _sample(self) -> None:
        self.solutions: Floats = np.array(
            [[cma.ask() for _ in range(cma.population_size)] for cma in self._optimisers]
        )
