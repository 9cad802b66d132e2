"""The sizes and rates of a run. The defaults are the free-space paper's."""

import math
from dataclasses import dataclass
from typing import Literal

from soccer_agent.errors import InputError
from training.genetic import Breeding, Mutation, require_count


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Both populations breed with 5% elites, a sigma-scaled roulette wheel and two-point crossover.

    Attributes:
        solver: CMA-ES skips a generation in which all fitness is equal.
        mutation_rate: for each gene, in both populations.
        initial_bound: the GA's genes start within this of 0.
        solution_step, problem_step: a mutation adds up to this, either way; to a problem in levels.
        cma_sigma: CMA-ES's first step size.
        easy_problems: how many of each drawn set have levels below `easy_level`.
        fast_ramp_generations: the length of the `fast` schedule. `slow` takes all `generations`.
    """

    generations: int = 250
    solutions: int = 50
    problems: int = 50
    solver: Literal["ga", "cma"] = "ga"
    mutation_rate: float = 0.1
    initial_bound: float = 0.05
    solution_step: float = 1.0
    cma_sigma: float = 0.3
    problem_step: float = 0.02
    easy_problems: int = 0
    easy_level: float = 0.02
    fast_ramp_generations: int = 9

    def __post_init__(self) -> None:
        for name in ("generations", "problems", "fast_ramp_generations"):
            require_count(name, getattr(self, name), 1)
        # With fewer than four samples, CMA-ES has one parent and no covariance update.
        require_count("solutions", self.solutions, 4 if self.solver == "cma" else 2)
        require_count("easy_problems", self.easy_problems, 0)
        for name in ("initial_bound", "solution_step", "cma_sigma", "problem_step"):
            if not 0 < getattr(self, name) < math.inf:
                raise InputError(f"{name} must be positive and finite, not {getattr(self, name)}")
        for name in ("mutation_rate", "easy_level"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be between 0 and 1, not {getattr(self, name)}")
        if self.easy_problems > self.problems:
            raise InputError(f"easy_problems must not exceed the {self.problems} problems")
        if self.solver not in ("ga", "cma"):
            raise InputError(f"the solver must be ga or cma, not {self.solver!r}")

    def breeding(self, step: float) -> Breeding:
        """Both populations breed alike, apart from the size of a mutation."""
        return Breeding(1.0, 2, self.mutation_rate, Mutation.UNIFORM, step)
