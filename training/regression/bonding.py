"""The bonding matrix: the fitness of every weight vector with every structure.

Structure (a, b) is a prefix of (a + 1, b) and of (a, b + 1), so running sums give all the
structures of one weight vector in a single sweep. Samples lie in the inner loops, for SIMD.
"""

import math
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from soccer_agent.compiled import vectorised
from training.genetic import Floats
from training.regression.chromosome import Layout, Structures
from training.regression.results import MIN_SCALED_MSE
from training.regression.samples import Samples
from training.workers import Workers

Singles: TypeAlias = NDArray[np.float32]

# Samples are swept in blocks that stay in the nearest cache and fill whole SIMD registers.
_MAX_BLOCK_SAMPLES = 768
_LANES = 64


def blocked(columns: NDArray[np.floating]) -> Singles:
    """Turn (samples, columns) into (blocks, columns, samples of a block), padded with zeros."""
    samples = len(columns)
    blocks = math.ceil(samples / _MAX_BLOCK_SAMPLES)
    width = _LANES * math.ceil(samples / blocks / _LANES)
    padded = np.zeros((blocks * width, columns.shape[1]), np.float32)
    padded[:samples] = columns
    return np.ascontiguousarray(padded.reshape(blocks, width, -1).transpose(0, 2, 1))


class Bonding:
    """Scores networks on fixed samples, by their error or by a table of success."""

    def __init__(self, inputs: Floats, goals: Singles, range_width: float | None) -> None:
        self.samples, self.inputs = inputs.shape
        self._inputs, self._goals, self._range_width = blocked(inputs), goals, range_width

    @classmethod
    def on_error(cls, samples: Samples) -> Self:
        """Fitness is 1 / MSE, with the explored range scaled to [0, 1]."""
        return cls(samples.inputs, blocked_targets(samples), samples.range_width)

    @classmethod
    def on_success(cls, inputs: Floats, success: Floats) -> Self:
        """Fitness is the mean success. The columns stand for outputs spread over [-1, 1]."""
        # The added columns give outputs beyond the range no success.
        table = blocked(np.pad(success, ((0, 0), (1, 1)))).transpose(0, 2, 1)
        return cls(inputs, np.ascontiguousarray(table), None)

    def matrix(
        self,
        layout: Layout,
        genomes: Floats,
        structures: Structures,
        workers: Workers | None = None,
    ) -> Floats:
        """Return the fitness of each pair, in the shape (genomes, structures)."""
        first, second = structures.T
        wanted = np.zeros((layout.first + 1, layout.second + 1), np.bool_)
        wanted[first, second] = True
        deepest = np.full(layout.first + 1, -1)
        np.maximum.at(deepest, first, second)
        inputs, goals, by_table = self._inputs, self._goals, self._range_width is None

        def sweep(some_genomes: Floats) -> Floats:
            sums = np.zeros((len(some_genomes), *wanted.shape))
            firsts, seconds, lasts = (
                layer.astype(np.float32, order="C") for layer in layout.split(some_genomes)
            )
            scratch = np.empty((layout.second + 3, inputs.shape[2]), np.float32)
            _sweep(firsts, seconds, lasts, wanted, deepest, inputs, goals, by_table, scratch, sums)
            return sums[:, first, second]

        if workers is None or workers.jobs == 1:
            sums = sweep(genomes)
        else:
            shares = np.array_split(genomes, min(workers.jobs, len(genomes)))
            sums = np.concatenate(list(workers.map(sweep, shares, np.ndarray)))
        # One memory order, because the rounding of a later mean depends on it.
        means: Floats = np.ascontiguousarray(sums) / self.samples
        if self._range_width is None:
            return means
        return 1 / np.maximum(means / self._range_width**2, MIN_SCALED_MSE)


def blocked_targets(samples: Samples) -> Singles:
    """The targets, and beside them a mask that is 0 in the padding."""
    return blocked(np.column_stack([samples.targets, np.ones_like(samples.targets)]))


@vectorised
def sigmoid(value: np.float32) -> np.float32:
    """Within 5e-5 of the logistic function, by tanh's [7/6] Padé form: `exp` has no SIMD here."""
    x = min(max(value, np.float32(-9.94)), np.float32(9.94))
    square = x * x
    odd = np.float32(1 / 34594560) * square + np.float32(1 / 22880)
    odd = (odd * square + np.float32(5 / 624)) * square + np.float32(1 / 4)
    even = np.float32(1 / 308880) * square + np.float32(5 / 3432)
    even = (even * square + np.float32(3 / 26)) * square + np.float32(1)
    return np.float32(0.5) + x * odd / even


@vectorised
def _score(outputs: Singles, goals: Singles, by_table: bool) -> np.float32:
    total = np.float32(0)
    if by_table:
        last = np.float32(goals.shape[1] - 1)
        # Output -1 lies in the middle of column 1, and +1 in the middle of the last but one.
        slope, centre = np.float32(0.5 * (last - 2)), np.float32(0.5 * (last + 1))
        for sample in range(len(outputs)):
            place = min(max(centre + slope * outputs[sample], np.float32(0)), last)
            total += goals[sample, np.uint32(place)]
    else:
        for sample in range(len(outputs)):
            error = (outputs[sample] - goals[0, sample]) * goals[1, sample]
            total += error * error
    return total


@vectorised
def _sweep(
    firsts: Singles,
    seconds: Singles,
    lasts: Singles,
    wanted: NDArray[np.bool_],
    deepest: NDArray[np.int64],
    inputs: Singles,
    goals: Singles,
    by_table: bool,
    scratch: Singles,
    sums: Floats,
) -> None:
    """Add each wanted structure's score to `sums[genome, a, b]`.

    `deepest[a]` is the largest b wanted with a, or -1 if there is none.
    """
    width = inputs.shape[2]
    hidden, shallow_output, deep_output = scratch[-1], scratch[-2], scratch[-3]
    for block in range(len(inputs)):
        for genome in range(len(sums)):
            first, second, last = firsts[genome], seconds[genome], lasts[genome, 0]
            for unit in range(len(second)):
                scratch[unit].fill(second[unit, 0])
            shallow_output.fill(last[0])

            for a in range(1, len(deepest)):
                still_needed = -1
                for later in range(a, len(deepest)):
                    still_needed = max(still_needed, deepest[later])
                if still_needed < 0:
                    break

                hidden.fill(first[a - 1, 0])
                for column in range(inputs.shape[1]):
                    weight, values = first[a - 1, column + 1], inputs[block, column]
                    for sample in range(width):
                        hidden[sample] += weight * values[sample]
                outgoing = last[a]
                for sample in range(width):
                    hidden[sample] = sigmoid(hidden[sample])
                    shallow_output[sample] += outgoing * hidden[sample]
                if wanted[a, 0]:
                    sums[genome, a, 0] += _score(shallow_output, goals[block], by_table)

                deep_output.fill(last[0])
                for b in range(1, still_needed + 1):
                    weight, outgoing, running = second[b - 1, a], last[b], scratch[b - 1]
                    if b > deepest[a]:
                        for sample in range(width):
                            running[sample] += weight * hidden[sample]
                        continue
                    for sample in range(width):
                        running[sample] += weight * hidden[sample]
                        deep_output[sample] += outgoing * sigmoid(running[sample])
                    if wanted[a, b]:
                        sums[genome, a, b] += _score(deep_output, goals[block], by_table)
