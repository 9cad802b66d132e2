"""The bonding matrix: the fitness of every weight vector with every structure.

Structure (a, b) is a prefix of (a + 1, b) and of (a, b + 1), so running sums give all the
structures of one weight vector in a single sweep. Samples lie in the inner loops, for SIMD.
It works in single precision with a fitted sigmoid; a `Fit`'s own figures come from the exact one.
"""

import math
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from soccer_agent.compiled import vectorised
from soccer_agent.play.workers import Workers
from training.genetic import Floats
from training.regression.chromosome import Layout, Structures
from training.regression.results import MIN_SCALED_MSE
from training.regression.samples import Samples

Singles: TypeAlias = NDArray[np.float32]

# Samples are swept in blocks that stay in the nearest cache and fill whole SIMD registers.
_MAX_BLOCK_SAMPLES = 768
_LANES = 64
_CACHE_LINE_BYTES = 64


def aligned(*shape: int) -> Singles:
    """An empty array that starts on a cache line, so that no SIMD load straddles two."""
    size = math.prod(shape)
    spare = np.empty(size + _CACHE_LINE_BYTES, np.float32)
    return spare[-spare.ctypes.data % _CACHE_LINE_BYTES // spare.itemsize :][:size].reshape(shape)


def blocked(columns: NDArray[np.floating]) -> Singles:
    """Turn (samples, columns) into (blocks, columns, samples of a block), padded with zeros."""
    samples = len(columns)
    blocks = math.ceil(samples / _MAX_BLOCK_SAMPLES)
    width = _LANES * math.ceil(samples / blocks / _LANES)
    padded = np.zeros((blocks * width, columns.shape[1]), np.float32)
    padded[:samples] = columns
    result = aligned(blocks, columns.shape[1], width)
    result[:] = padded.reshape(blocks, width, -1).transpose(0, 2, 1)
    return result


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
            scratch = aligned(layout.second + 3, inputs.shape[2])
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
    """The logistic function to within 3e-5, as a fitted ratio: `exp` has no SIMD form here."""
    x = min(max(value, np.float32(-10)), np.float32(10))
    square = x * x
    odd = (np.float32(0.013004683) * square + np.float32(8.024666)) * square + np.float32(314.6797)
    even = (square + np.float32(136.86005)) * square + np.float32(1258.8857)
    return np.float32(0.5) + x * (odd / even)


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

    `deepest[a]` is the largest b wanted with a, or -1 if there is none. Rows are indexed in place,
    because each array view would cost two atomic reference counts.
    """
    samples = range(inputs.shape[2])
    # Rows of `scratch`, after one running sum for each unit of the second layer.
    hidden, shallow_output, deep_output = len(scratch) - 1, len(scratch) - 2, len(scratch) - 3
    # In a table, output -1 is the middle of column 1, and +1 the middle of the last but one.
    last_column = np.float32(goals.shape[2] - 1)
    slope, centre = np.float32(0.5 * (last_column - 2)), np.float32(0.5 * (last_column + 1))

    for block in range(len(inputs)):
        for genome in range(len(sums)):
            output_bias = lasts[genome, 0, 0]
            for i in samples:
                scratch[shallow_output, i] = output_bias
            for unit in range(seconds.shape[1]):
                bias = seconds[genome, unit, 0]
                for i in samples:
                    scratch[unit, i] = bias

            for a in range(1, len(deepest)):
                still_needed = -1
                for later in range(a, len(deepest)):
                    still_needed = max(still_needed, deepest[later])
                if still_needed < 0:
                    break

                bias, weight = firsts[genome, a - 1, 0], firsts[genome, a - 1, 1]
                for i in samples:
                    scratch[hidden, i] = bias + weight * inputs[block, 0, i]
                for column in range(1, inputs.shape[1]):
                    weight = firsts[genome, a - 1, column + 1]
                    for i in samples:
                        scratch[hidden, i] += weight * inputs[block, column, i]
                outgoing = lasts[genome, 0, a]
                for i in samples:
                    scratch[hidden, i] = activation = sigmoid(scratch[hidden, i])
                    scratch[shallow_output, i] += outgoing * activation
                    scratch[deep_output, i] = output_bias

                for b in range(still_needed + 1):
                    if b > 0:
                        weight, outgoing = seconds[genome, b - 1, a], lasts[genome, 0, b]
                        if b > deepest[a]:
                            for i in samples:
                                scratch[b - 1, i] += weight * scratch[hidden, i]
                        else:
                            for i in samples:
                                running = scratch[b - 1, i] + weight * scratch[hidden, i]
                                scratch[b - 1, i] = running
                                scratch[deep_output, i] += outgoing * sigmoid(running)
                    if not wanted[a, b]:
                        continue

                    output, score = deep_output if b else shallow_output, np.float32(0)
                    if by_table:
                        for i in samples:
                            place = max(centre + slope * scratch[output, i], np.float32(0))
                            score += goals[block, i, np.uint32(min(place, last_column))]
                    else:
                        for i in samples:
                            error = (scratch[output, i] - goals[block, 0, i]) * goals[block, 1, i]
                            score += error * error
                    sums[genome, a, b] += score
