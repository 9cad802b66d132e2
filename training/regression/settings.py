"""The published settings and the tuned ones."""

from dataclasses import asdict, dataclass, replace

from training.genetic import Breeding, Floats, Mutation, ranked

STRUCTURE_BREEDING = Breeding(0.8, 1, 0.08, Mutation.FLIP)
FIXED_HIDDEN_UNITS = 4


@dataclass(frozen=True)
class Evolution:
    """The settings of the Co-Co GA and of the elitist GA."""

    generations: int = 250
    population: int = 100  # Weight vectors.
    structures: int = 40
    structure_generations: int | None = 30  # None: the structures breed in every generation.
    initial_bound: float = 2.0
    crossover_rate: float = 0.4
    mutation_rate: float = 0.08
    # The Gaussian step shrinks geometrically. Without one, a mutation redraws the gene.
    first_step: float | None = None
    last_step: float | None = None
    weight_decay: float = 0.0  # The share by which each child's genes shrink.
    tournament: int | None = None  # None: a roulette wheel on the fitness itself.
    warm_up_generations: int | None = None  # Of regression, before success takes over.

    def wheel(self, fitness: Floats) -> Floats:
        return ranked(fitness, self.tournament) if self.tournament else fitness

    def weight_breeding(self, share_done: float) -> Breeding:
        if self.first_step is None or self.last_step is None:
            mutation, step = Mutation.REDRAW, self.initial_bound
        else:
            shrinkage = (self.last_step / self.first_step) ** share_done
            mutation, step = Mutation.GAUSSIAN, self.first_step * shrinkage
        return Breeding(self.crossover_rate, 1, self.mutation_rate, mutation, step)


@dataclass(frozen=True)
class Hybrid:
    generations: int = 30
    population: int = 40  # Structures.
    epochs: int = 50  # For each distinct structure in each generation.
    initial_bound: float = 2.0
    learning_rate: float = 0.3
    momentum: float = 0.9


@dataclass(frozen=True)
class BackPropagation:
    generations: int = 10  # Rounds, with a report after each.
    iterations: int = 50  # Of L-BFGS, at most, in each round.


PUBLISHED = Evolution()
# Small weights and small steps keep the network smooth, which is what generalises.
TUNED = replace(
    PUBLISHED,
    structure_generations=None,
    initial_bound=0.5,
    first_step=0.1,
    last_step=0.03,
    weight_decay=0.005,
    tournament=4,
)
TUNED_FOR_SUCCESS = replace(TUNED, last_step=0.02, weight_decay=0.0, warm_up_generations=100)
PUBLISHED_HYBRID = Hybrid()
TUNED_HYBRID = Hybrid(initial_bound=0.5, epochs=20)


def described(settings: Evolution | Hybrid | BackPropagation) -> dict[str, int | float]:
    return {name: value for name, value in asdict(settings).items() if value is not None}
