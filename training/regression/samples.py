"""Training samples, checked and scaled, and the way back to the user's units."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from soccer_agent.errors import InputError
from soccer_agent.policies.network import Layer, Network
from training.regression.results import MIN_SCALED_MSE


@dataclass(frozen=True)
class Scaling:
    """A network's output y stands for `output_offset + output_scale * y`."""

    input_offset: NDArray[np.float64]
    input_scale: NDArray[np.float64]
    output_offset: float
    output_scale: float

    @classmethod
    def standardising(
        cls, inputs: NDArray[np.float64], output_offset: float, output_scale: float
    ) -> Self:
        return cls(inputs.mean(axis=0), spread(inputs), output_offset, output_scale)

    def scaled(self, inputs: NDArray[np.float64]) -> NDArray[np.float64]:
        return (inputs - self.input_offset) / self.input_scale

    def network(self, layers: list[Layer]) -> Network:
        return Network(
            "sigmoid",
            layers,
            self.input_offset.tolist(),
            self.input_scale.tolist(),
            self.output_offset,
            self.output_scale,
        )


@dataclass(frozen=True)
class Samples:
    """Inputs and targets in the units that the network sees."""

    inputs: NDArray[np.float64]
    targets: NDArray[np.float64]
    range_width: float  # Of the explored range, in the units of `targets`.

    def fitness(self, mse: float) -> float:
        return 1 / max(mse / self.range_width**2, MIN_SCALED_MSE)


def finite_array(name: str, values: ArrayLike, dimensions: int) -> NDArray[np.float64]:
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers") from error
    if array.ndim != dimensions or array.size == 0:
        raise InputError(
            f"{name} must be a non-empty array of {dimensions} dimension(s), "
            f"not one of the shape {array.shape}"
        )
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, but there is a NaN or an infinity")
    return array


def checked_range(name: str, limits: tuple[float, float]) -> tuple[float, float]:
    if len(limits) != 2 or not 0 < limits[1] - limits[0] < math.inf:
        raise InputError(f"{name} must be two finite numbers, the lower first, not {limits}")
    return float(limits[0]), float(limits[1])


def spread(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The deviation of each column, or 1 for a column that varies by no more than rounding."""
    deviation = values.std(axis=0)
    return np.where(deviation > 1e-12 * np.abs(values).max(axis=0), deviation, 1.0)
