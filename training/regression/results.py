"""What a trainer reports while it runs and when it ends."""

from collections.abc import Callable
from typing import Literal, TypeAlias, get_args

import msgspec

from soccer_agent.policies.network import Network

Method: TypeAlias = Literal["coco", "hybrid", "ga", "bp"]
METHODS: tuple[Method, ...] = get_args(Method)

# Keeps the fitness of a perfect fit finite.
MIN_SCALED_MSE = 1e-12


class Generation(msgspec.Struct, frozen=True):
    number: int  # From 1 to `total`.
    total: int
    best_fitness: float  # Of the best network so far.
    mean_fitness: float  # Over this generation's networks.
    best_mse: float  # With the target range scaled to [0, 1].


class Fit(msgspec.Struct, frozen=True):
    """A trained network, and what the run took.

    Attributes:
        network: takes and returns the user's units. Its `structure` has each hidden layer's units.
        mse: on the training samples, in the target's units squared.
        fitness: 1 / MSE with `target_range` scaled to [0, 1]; from `fit_success`, the mean success.
        flops: what the algorithm asks for, as docs/papers.md counts it.
        seconds: wall time. A first call includes compiling or loading the kernels.
        settings: everything that the run used.
    """

    network: Network
    mse: float
    fitness: float
    history: list[Generation]
    flops: int
    seconds: float
    settings: dict[str, int | float | str | bool]


OnGeneration: TypeAlias = Callable[[Generation], None]


class Progress:
    """Collects a run's history and its count of operations."""

    def __init__(self, on_generation: OnGeneration | None, *, fitness_is_mse: bool = True) -> None:
        self.history: list[Generation] = []
        self.flops = 0
        self._on_generation = on_generation
        self._fitness_is_mse = fitness_is_mse

    def record(self, total: int, best_fitness: float, mean_fitness: float, flops: int) -> None:
        best_mse = 1 / best_fitness if self._fitness_is_mse else 0.0
        self.history.append(
            Generation(len(self.history) + 1, total, best_fitness, mean_fitness, best_mse)
        )
        self.flops += flops
        if self._on_generation:
            self._on_generation(self.history[-1])
