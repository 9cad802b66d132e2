"""The genetic operators that every genetic algorithm here shares.

Arrays have a leading axis of independent runs. Each run draws from its own random stream, so its
course does not depend on which other runs are bred beside it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from numbers import Integral
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from soccer_agent.compiled import compiled, inlined
from soccer_agent.errors import InputError
from soccer_agent.sim import noise

Floats: TypeAlias = NDArray[np.float64]
Streams: TypeAlias = NDArray[np.void]

_STREAM = np.dtype([("noise", np.uint64)])
_SIGMA_FLOOR = 0.1


class Mutation(IntEnum):
    """What happens to a gene that mutates."""

    REDRAW = 0  # Replaced by U(-step, step).
    UNIFORM = 1  # Moved by U(-step, step).
    GAUSSIAN = 2  # Moved by N(0, step²).
    FLIP = 3  # 0 becomes 1, and 1 becomes 0.


@dataclass(frozen=True)
class Breeding:
    """How one generation becomes the next."""

    crossover_rate: float  # For each pair of parents.
    cut_points: int
    mutation_rate: float  # For each gene.
    mutation: Mutation
    step: float = 1.0
    elite_share: float = 0.05

    def __post_init__(self) -> None:
        for name in ("crossover_rate", "mutation_rate", "elite_share"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be between 0 and 1, not {getattr(self, name)}")
        if self.cut_points not in (1, 2):
            raise InputError(f"cut_points must be 1 or 2, not {self.cut_points}")
        if not 0 < self.step < math.inf:
            raise InputError(f"the mutation step must be positive and finite, not {self.step}")

    def elites(self, size: int) -> int:
        """How many of a population of `size` survive unchanged."""
        return max(1, int(self.elite_share * size)) if self.elite_share else 0

    def breed(self, genomes: Floats, fitness: Floats, wheel: Floats, streams: Streams) -> Floats:
        """Return the next generation of `genomes`, which has the shape (runs, size, genes).

        The elites by `fitness` come first, best first. Parents are drawn in proportion to `wheel`.
        Both have the shape (runs, size).
        """
        if not genomes.shape[:2] == fitness.shape == wheel.shape or len(streams) != len(genomes):
            raise InputError("breeding needs one fitness a genome and one random stream a run")
        children = np.empty_like(genomes)
        _breed(
            genomes,
            fitness,
            wheel,
            self.elites(genomes.shape[1]),
            float(self.crossover_rate),
            self.cut_points,
            float(self.mutation_rate),
            int(self.mutation),
            float(self.step),
            streams,
            children,
        )
        return children


def require_count(name: str, value: object, minimum: int) -> None:
    if not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}")


def new_streams(seeds: Sequence[int], purpose: int = 0) -> Streams:
    """One random stream for each seed. Streams with another `purpose` are independent of these."""
    for seed in seeds:
        require_count("the seed", seed, 0)
    sequences = (np.random.SeedSequence(seed, spawn_key=(purpose,)) for seed in seeds)
    return np.array(
        [tuple(sequence.generate_state(1, np.uint64)) for sequence in sequences], _STREAM
    )


def uniform(streams: Streams, *shape: int) -> Floats:
    """Draw from U[0, 1) an array of the shape (runs, *shape)."""
    values = np.empty((len(streams), math.prod(shape)))
    _fill_uniform(streams, values)
    return values.reshape(-1, *shape)


def sigma_scaled(fitness: Floats) -> Floats:
    """A wheel of 1 + (f - mean) / 2σ for each run: 0.1 where that is negative, even if σ = 0."""
    wheel = np.empty_like(fitness)
    _sigma_scale(fitness, wheel)
    return wheel


def ranked(fitness: Floats, tournament: int) -> Floats:
    """A wheel that picks as a tournament of that size would, whatever the scale of `fitness`."""
    ordered = np.sort(fitness)
    below, up_to = (
        np.array([row.searchsorted(run, side) for row, run in zip(ordered, fitness, strict=True)])
        for side in ("left", "right")
    )
    size = fitness.shape[1]
    # Equals share the chance that the tournament's winner is one of them.
    return np.asarray(
        ((up_to / size) ** tournament - (below / size) ** tournament) / (up_to - below)
    )


@inlined
def draw(streams: Streams, run: int) -> float:
    """The next U[0, 1) value of one run's stream."""
    return noise.uniform(streams[run], 0.0, 1.0)


@compiled
def _fill_uniform(streams: Streams, values: Floats) -> None:
    for run in range(values.shape[0]):
        for index in range(values.shape[1]):
            values[run, index] = draw(streams, run)


@compiled
def _sigma_scale(fitness: Floats, wheel: Floats) -> None:
    runs, size = fitness.shape
    for run in range(runs):
        # Measured from the first value, equal fitness gives σ = 0 exactly, without rounding.
        origin, mean, squares = fitness[run, 0], 0.0, 0.0
        for index in range(size):
            mean += (fitness[run, index] - origin) / size
        for index in range(size):
            squares += (fitness[run, index] - origin - mean) ** 2
        slope = 0.5 / math.sqrt(squares / size) if squares > 0 else 0.0
        for index in range(size):
            share = 1 + slope * (fitness[run, index] - origin - mean)
            wheel[run, index] = share if share >= 0 else _SIGMA_FLOOR


@inlined
def _spin(edges: Floats, chance: float) -> int:
    # Counting has no branch to mispredict, so it beats bisection at population sizes.
    mark, passed = chance * edges[-1], 0
    for index in range(len(edges) - 1):
        passed += edges[index] <= mark
    return passed


@inlined
def _mutated(gene: float, kind: int, step: float, streams: Streams, run: int) -> float:
    if kind == Mutation.FLIP:
        return 1 - gene
    chance = draw(streams, run)
    if kind == Mutation.GAUSSIAN:
        radius = math.sqrt(-2 * math.log(1 - chance))
        return gene + step * radius * math.cos(2 * math.pi * draw(streams, run))
    return (gene if kind == Mutation.UNIFORM else 0.0) + step * (2 * chance - 1)


@compiled
def _breed(
    genomes: Floats,
    fitness: Floats,
    wheel: Floats,
    elites: int,
    crossover_rate: float,
    cut_points: int,
    mutation_rate: float,
    mutation: int,
    step: float,
    streams: Streams,
    children: Floats,
) -> None:
    runs, size, genes = genomes.shape
    edges, unclaimed = np.empty(size), np.empty(size)
    for run in range(runs):
        total = 0.0
        for index in range(size):
            total += wheel[run, index]
            edges[index], unclaimed[index] = total, fitness[run, index]
        if total <= 0:
            for index in range(size):
                edges[index] = index + 1

        for child in range(elites):
            best = 0
            for index in range(size):
                if unclaimed[index] > unclaimed[best]:
                    best = index
            unclaimed[best] = -math.inf
            for gene in range(genes):
                children[run, child, gene] = genomes[run, best, gene]

        for child in range(elites, size, 2):
            mother, father = _spin(edges, draw(streams, run)), _spin(edges, draw(streams, run))
            start, stop = genes, genes
            if draw(streams, run) < crossover_rate:
                start = 1 + int(draw(streams, run) * (genes - 1))
                if cut_points == 2:
                    # The second cut may fall after the last gene, so that two genes can cross.
                    other = 1 + int(draw(streams, run) * (genes - 1))
                    start, stop = min(start, other), max(start, other + (other >= start))
            sibling = min(child + 1, size - 1)  # An odd last place holds one child of the two.
            for gene in range(genes):
                swapped = (start <= gene) & (gene < stop)
                children[run, sibling, gene] = genomes[run, mother if swapped else father, gene]
                children[run, child, gene] = genomes[run, father if swapped else mother, gene]

        if mutation_rate > 0:
            # Gaps between mutations are geometric: one draw a mutation instead of one a gene.
            gap_scale = 1 / math.log1p(-mutation_rate)
            flat, place = children[run].reshape(size * genes), elites * genes - 1
            while True:
                gap = math.log(1 - draw(streams, run)) * gap_scale
                if place + 1 + gap >= len(flat):
                    break
                place += 1 + int(gap)
                flat[place] = _mutated(flat[place], mutation, step, streams, run)
