"""Hybrid GA/BP: a genetic algorithm picks structures, and back-propagation trains their weights."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from soccer_agent.compiled import compiled, vectorised
from soccer_agent.play.workers import Workers
from soccer_agent.policies.network import Layer
from training.genetic import Floats, new_streams, uniform
from training.regression.bonding import Singles, aligned, blocked, blocked_targets, sigmoid
from training.regression.chromosome import (
    Layout,
    decode_structures,
    epoch_flops,
    random_structure_bits,
)
from training.regression.results import Progress
from training.regression.samples import Samples
from training.regression.settings import STRUCTURE_BREEDING, Hybrid


class _Descent(NamedTuple):
    epochs: int
    learning_rate: float
    momentum: float
    samples: float


class Learner:
    """The network of one structure. Its training goes on for as long as the structure survives."""

    def __init__(self, layout: Layout, genome: Floats) -> None:
        self._layout = layout
        self._genome, self._velocity = genome.astype(np.float32), np.zeros_like(genome, np.float32)
        self._best_genome = self._genome.copy()
        self.best_mse = np.inf

    def train(self, inputs: Singles, goals: Singles, settings: Hybrid) -> None:
        samples = float(goals[:, 1].sum())
        # A layout of exactly this structure leaves no gaps between the genes in use.
        widths = np.array([*filter(None, self._layout), 1])
        starts = np.cumsum([0, *(widths[1:] * (widths[:-1] + 1))])
        scratch = aligned(2, len(widths), widths[1:].max(), inputs.shape[2])
        descent = _Descent(settings.epochs, settings.learning_rate, settings.momentum, samples)
        genes = self._genome, self._velocity, self._best_genome
        self.best_mse = _descend(
            descent, *genes, self.best_mse, widths, starts, inputs, goals, scratch
        )

    def layers(self) -> list[Layer]:
        return self._layout.layers(self._best_genome.astype(np.float64), *self._layout[1:])


def search_structures(
    samples: Samples, settings: Hybrid, seed: int, jobs: int, progress: Progress
) -> list[Layer]:
    """Return the best network seen in any generation."""
    streams = new_streams([seed])
    count, width = samples.inputs.shape
    inputs, goals = blocked(samples.inputs), blocked_targets(samples)
    bits = random_structure_bits(streams, settings.population)
    learners: dict[Layout, Learner] = {}

    def train(layout: Layout) -> float:
        learners[layout].train(inputs, goals, settings)
        return samples.fitness(learners[layout].best_mse)

    with Workers(jobs) as workers:
        for _ in range(settings.generations):
            layouts = [Layout(width, *row) for row in decode_structures(bits).tolist()]
            distinct = sorted(set(layouts))
            for layout in distinct:
                if layout not in learners:
                    genome = settings.initial_bound * (2 * uniform(streams, layout.genes)[0] - 1)
                    learners[layout] = Learner(layout, genome)
            scores = dict(zip(distinct, workers.map(train, distinct, float), strict=True))
            fitness = np.array([[scores[layout] for layout in layouts]])
            best = min(learners.values(), key=lambda learner: learner.best_mse)
            flops = settings.epochs * epoch_flops(width, np.array(distinct)[:, 1:], count)
            progress.record(
                settings.generations, samples.fitness(best.best_mse), float(fitness.mean()), flops
            )
            bits = STRUCTURE_BREEDING.breed(bits, fitness, fitness, streams)
    return best.layers()


@compiled
def _descend(
    descent: _Descent,
    genome: Singles,
    velocity: Singles,
    best_genome: Singles,
    best_mse: float,
    widths: NDArray[np.int64],
    starts: NDArray[np.int64],
    inputs: Singles,
    goals: Singles,
    scratch: Singles,
) -> float:
    """Train in place, and return the error of `best_genome`."""
    rate = np.float32(descent.learning_rate / descent.samples)
    for _ in range(descent.epochs):
        gradient = np.zeros_like(genome)
        mse = _propagate(genome, widths, starts, inputs, goals, scratch, gradient) / descent.samples
        is_best, best_mse = mse < best_mse, min(best_mse, mse)
        for gene in range(len(genome)):
            if is_best:
                best_genome[gene] = genome[gene]
            velocity[gene] = np.float32(descent.momentum) * velocity[gene] - rate * gradient[gene]
            genome[gene] += velocity[gene]
    return best_mse


@vectorised
def _propagate(
    genome: Singles,
    widths: NDArray[np.int64],
    starts: NDArray[np.int64],
    inputs: Singles,
    goals: Singles,
    scratch: Singles,
    gradient: Singles,
) -> float:
    """Return the summed squared error, and add the gradient of half of it to `gradient`."""
    values, errors = scratch[0], scratch[1]
    last, samples = len(widths) - 1, inputs.shape[2]
    squared_error = 0.0
    for block in range(len(inputs)):
        for layer in range(1, last + 1):
            below = inputs[block] if layer == 1 else values[layer - 1]
            for unit in range(widths[layer]):
                bias = starts[layer - 1] + unit * (widths[layer - 1] + 1)
                sums = values[layer, unit]
                sums.fill(genome[bias])
                errors[layer, unit].fill(0)
                for source in range(widths[layer - 1]):
                    weight = genome[bias + 1 + source]
                    for sample in range(samples):
                        sums[sample] += weight * below[source, sample]
                if layer < last:
                    for sample in range(samples):
                        sums[sample] = sigmoid(sums[sample])

        block_error = np.float32(0)
        for sample in range(samples):
            error = (values[last, 0, sample] - goals[block, 0, sample]) * goals[block, 1, sample]
            errors[last, 0, sample] = error
            block_error += error * error
        squared_error += np.float64(block_error)

        for layer in range(last, 0, -1):
            below = inputs[block] if layer == 1 else values[layer - 1]
            for unit in range(widths[layer]):
                bias = starts[layer - 1] + unit * (widths[layer - 1] + 1)
                delta, output = errors[layer, unit], values[layer, unit]
                if layer < last:
                    for sample in range(samples):
                        delta[sample] *= output[sample] * (np.float32(1) - output[sample])
                slope = np.float32(0)
                for sample in range(samples):
                    slope += delta[sample]
                gradient[bias] += slope
                for source in range(widths[layer - 1]):
                    weight, slope = genome[bias + 1 + source], np.float32(0)
                    for sample in range(samples):
                        slope += delta[sample] * below[source, sample]
                    gradient[bias + 1 + source] += slope
                    if layer > 1:
                        for sample in range(samples):
                            errors[layer - 1, source, sample] += weight * delta[sample]
    return squared_error
