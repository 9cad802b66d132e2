"""The cooperative co-evolutionary GA, and the elitist GA: the same with one fixed structure."""

import numpy as np

from soccer_agent.policies.network import Layer
from training.genetic import new_streams, uniform
from training.regression.bonding import Bonding
from training.regression.chromosome import (
    Layout,
    decode_structures,
    forward_flops,
    random_structure_bits,
)
from training.regression.results import Progress
from training.regression.settings import STRUCTURE_BREEDING, Evolution
from training.workers import Workers


def coevolve(
    bonding: Bonding,
    settings: Evolution,
    seed: int,
    jobs: int,
    progress: Progress,
    fixed_structure: tuple[int, int] | None = None,
) -> list[Layer]:
    """Return the best pair of weights and structure seen in any generation."""
    streams = new_streams([seed])
    layout = Layout(bonding.inputs, *(fixed_structure or ()))
    genomes = settings.initial_bound * (2 * uniform(streams, settings.population, layout.genes) - 1)
    bits = random_structure_bits(streams, settings.structures)
    structures = np.array([fixed_structure]) if fixed_structure else decode_structures(bits)
    last_structure_generation = settings.structure_generations or settings.generations
    best_fitness, best_genome, best_structure = -np.inf, genomes[0, 0], structures[0]

    with Workers(jobs) as workers:
        for generation in range(1, settings.generations + 1):
            matrix = bonding.matrix(layout, genomes[0], structures, workers)
            row, column = np.unravel_index(matrix.argmax(), matrix.shape)
            if matrix[row, column] > best_fitness:
                best_fitness = float(matrix[row, column])
                best_genome, best_structure = genomes[0, row], structures[column]
            flops = len(matrix) * forward_flops(bonding.inputs, structures, bonding.samples)
            progress.record(settings.generations, best_fitness, float(matrix.mean()), flops)

            fitness = matrix.mean(axis=1)[None]
            breeding = settings.weight_breeding(generation)
            genomes = breeding.breed(genomes, fitness, settings.wheel(fitness), streams)
            genomes[:, breeding.elites(settings.population) :] *= 1 - settings.weight_decay
            if not fixed_structure and generation <= last_structure_generation:
                fitness = matrix.mean(axis=0)[None]
                bits = STRUCTURE_BREEDING.breed(bits, fitness, fitness, streams)
                structures = decode_structures(bits)
    return layout.layers(best_genome, *best_structure)
