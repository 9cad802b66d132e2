"""Where each weight lies in a chromosome, and how bits name a structure.

A chromosome holds the largest network, unit by unit, each unit as its bias and then its weights:
the first hidden layer, the second, and the output. A smaller structure uses the leading units and
their leading weights, so every gene keeps its meaning.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from soccer_agent.policies.network import Layer
from training.genetic import Floats, Streams, uniform

# Rows of (units in the first hidden layer, units in the second).
Structures: TypeAlias = NDArray[np.int64]

MAX_UNITS = 10
_BITS_PER_LAYER = 4
_PLACE_VALUES = 2.0 ** np.arange(_BITS_PER_LAYER)[::-1]
_SIGMOID_FLOPS = 4  # Negate, exponentiate, add, divide.
_ERROR_FLOPS = 3  # Subtract, square, add.


class Layout(NamedTuple):
    inputs: int
    first: int = MAX_UNITS
    second: int = MAX_UNITS

    @property
    def second_start(self) -> int:
        return self.first * (self.inputs + 1)

    @property
    def output_start(self) -> int:
        return self.second_start + self.second * (self.first + 1)

    @property
    def genes(self) -> int:
        return self.output_start + max(self.first, self.second) + 1

    def split(self, genomes: Floats) -> tuple[Floats, Floats, Floats]:
        """Views of the three layers, with the last axis of `genomes` split into units."""
        leading = genomes.shape[:-1]
        first, second, output = np.split(genomes, [self.second_start, self.output_start], axis=-1)
        return (
            first.reshape(*leading, self.first, self.inputs + 1),
            second.reshape(*leading, self.second, self.first + 1),
            output.reshape(*leading, 1, -1),
        )

    def layers(self, genome: Floats, first: int, second: int) -> list[Layer]:
        """The network that one chromosome forms with one structure."""
        layers, width = [], self.inputs
        for units, count in zip(self.split(genome), (first, second, 1), strict=True):
            if count:
                used = units[:count, : width + 1]
                layers.append(Layer(used[:, 1:].tolist(), used[:, 0].tolist()))
                width = count
        return layers


def random_structure_bits(streams: Streams, size: int) -> Floats:
    return np.floor(2 * uniform(streams, size, 2 * _BITS_PER_LAYER))


def decode_structures(bits: Floats) -> Structures:
    """Spread each layer's 16 codes evenly over 1 to 10 units, and over 0 to 10 in the second."""
    shares = bits.reshape(-1, 2, _BITS_PER_LAYER) @ _PLACE_VALUES / 2**_BITS_PER_LAYER
    return np.asarray(shares * (MAX_UNITS, MAX_UNITS + 1) + (1, 0), dtype=np.int64)


def forward_flops(inputs: int, structures: Structures, samples: int) -> int:
    """The operations of a plain forward pass and its error, summed over structures and samples."""
    first, second = structures.T
    weights = inputs * first + first * second + np.where(second, second, first)
    return samples * int((2 * weights + _SIGMOID_FLOPS * (first + second) + _ERROR_FLOPS).sum())


def epoch_flops(inputs: int, structures: Structures, samples: int) -> int:
    """Back-propagation's backward pass counts as two forward passes."""
    return 3 * forward_flops(inputs, structures, samples)
