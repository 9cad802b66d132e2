"""Observations and actions as a learner's arrays, the same in training and in evaluation."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from soccer_agent.errors import InputError
from soccer_agent.player.interface import Action

Array: TypeAlias = NDArray[np.float32]
Floats: TypeAlias = NDArray[np.float64]

_SIDESTEP_ABOVE = 0.5  # So that an untrained learner mostly faces where it runs.


class ObservationEncoding(NamedTuple):
    """A `float32` for each field of what a role observes, held within bounds."""

    low: Array
    high: Array

    @property
    def width(self) -> int:
        return int(self.low.shape[-1])

    def for_rows(self, count: int) -> Self:
        """Return it for exactly this many rows, which NumPy then clips several times faster."""
        low, high = (np.tile(bound, (count, 1)) for bound in (self.low, self.high))
        return self._replace(low=low, high=high)

    def encode(self, rows: Floats) -> Array:
        encoded = rows.astype(np.float32)
        return np.minimum(np.maximum(encoded, self.low, out=encoded), self.high, out=encoded)


class ActionEncoding(NamedTuple):
    """Values from -1 to 1. `to_fields` makes the fields of `Action`, from numbers or columns."""

    names: tuple[str, ...]
    to_fields: Callable[..., tuple[Floats, ...]]

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def fields(self) -> int:
        """How many fields of `Action` it gives, from the first on."""
        return len(self.to_fields(*np.zeros(self.width)))

    def fits(self, shape: tuple[int, ...], rows: int) -> bool:
        return shape == (rows, self.width)

    def clipped(self, actions: ArrayLike, rows: tuple[int, ...]) -> Floats:
        """Check them, and return a copy within -1 and 1. A single action has no `rows`."""
        shape = (*rows, self.width)
        try:
            values = np.array(actions, np.float64, order="C")
        except (TypeError, ValueError):
            values = np.empty(0)
        if values.shape != shape or not np.isfinite(values).all():
            raise InputError(f"actions must be finite numbers in the shape {shape}")
        return values.clip(-1.0, 1.0, out=values)

    def decode(self, actions: ArrayLike, rows: tuple[int, ...], out: Floats) -> None:
        """Fill those fields in each row of `out`."""
        for field, column in enumerate(self.to_fields(*self.clipped(actions, rows).T)):
            out[:, field] = column


class Choice(NamedTuple):
    """One of keepaway's classic actions: its number, or a score for each."""

    names: tuple[str, ...]
    fields: int = len(Action._fields)

    @property
    def width(self) -> int:
        return len(self.names)

    def fits(self, shape: tuple[int, ...], rows: int) -> bool:
        return shape in ((rows,), (rows, 1), (rows, self.width))

    def decode(self, actions: ArrayLike, rows: tuple[int, ...], out: Floats) -> None:
        values = np.asarray(actions)
        if values.dtype.kind == "f" and values.shape == (*rows, self.width):
            values = np.where(np.isfinite(values).all(axis=-1), values.argmax(axis=-1), -1)
        is_whole = values.dtype.kind in "iuf" and values.shape in (rows, (*rows, 1))
        if not (is_whole and ((values >= 0) & (values < self.width) & (values % 1 == 0)).all()):
            raise InputError(f"an action is a whole number from 0 to {self.width - 1}")
        out[:, Action._fields.index("pass_to")] = values.ravel()


AnyEncoding: TypeAlias = ActionEncoding | Choice


def _turn_or_dash(dash: Floats, angle: Floats) -> tuple[Floats, ...]:
    angle_deg = 180 * angle
    return angle_deg * (dash <= 0), 100 * dash, angle_deg


def _angle_deg(angle: Floats) -> Floats:
    """Squared, so that a learner's noise upsets a small correction less than a wide turn."""
    return 180 * angle * np.abs(angle)


def _move(dash: Floats, angle: Floats, sidestep: Floats) -> tuple[Floats, ...]:
    """All zeros run straight on at full power, which is what a player mostly should do."""
    power, angle_deg = np.minimum(100 + 200 * dash, 100), _angle_deg(angle)
    keeps_heading = (sidestep > _SIDESTEP_ABOVE) & (power > 0)
    return angle_deg * ~keeps_heading, power, angle_deg * keeps_heading


def as_move(turn_deg: float, power: float, direction_deg: float) -> tuple[float, float, float]:
    """Return the values of `MOVES` that stand for these fields of an `Action`."""
    sidesteps = turn_deg == 0 and power > 0
    angle_deg = direction_deg if sidesteps else turn_deg
    angle_deg -= 360 * round(angle_deg / 360)
    angle = math.copysign(math.sqrt(abs(angle_deg) / 180), angle_deg)
    return min(max(power, 0), 100) / 200 - 0.5, angle, 1.0 if sidesteps else 0.0


def _move_or_kick(
    dash: Floats, angle: Floats, sidestep: Floats, kick: Floats, kick_angle: Floats
) -> tuple[Floats, ...]:
    return *_move(dash, angle, sidestep), 100 * kick, _angle_deg(kick_angle)


HELPERS = (_angle_deg, _move)  # Those that a `to_fields` calls.
# Their widths must differ, as a network is known by its shape alone.
TURN_OR_DASH = ActionEncoding(("dash", "angle"), _turn_or_dash)  # `Intercept-v0`
MOVES = ActionEncoding(("dash", "angle", "sidestep"), _move)
MOVES_AND_KICKS = ActionEncoding((*MOVES.names, "kick", "kick_angle"), _move_or_kick)


def describe(choices: tuple[AnyEncoding, ...]) -> str:
    return " or ".join(f"{one.width} values ({', '.join(one.names)})" for one in choices)
