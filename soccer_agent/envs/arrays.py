"""A step's arrays, each made in one compiled pass. NumPy needs dozens, on a single thread."""

import functools
from collections.abc import Callable

from numba.extending import register_jitable
from numba.np.unsafe.ndarray import to_fixed_tuple
from numpy.typing import ArrayLike

from soccer_agent.compiled import compiled, inlined
from soccer_agent.play.episodes import Floats
from soccer_agent.policies import encoding
from soccer_agent.policies.encoding import ActionEncoding, AnyEncoding
from soccer_agent.sim.physics import Rows

BALL_NUMBERS, PLAYER_NUMBERS = 4, 5

for _helper in encoding.HELPERS:  # A policy's process imports that module, and must not need Numba.
    register_jitable(_helper)


@compiled
def fill_state(movers: Rows, numbers: Floats) -> None:
    """Give each mover of each episode a row of `PLAYER_NUMBERS`."""
    for episode in range(len(movers)):
        for index in range(movers.shape[1]):
            mover = movers[episode, index]
            for column, value in enumerate((mover.x, mover.y, mover.vx, mover.vy, mover.body_deg)):
                numbers[episode, index, column] = value


def decode(actions: AnyEncoding, given: ArrayLike, rows: tuple[int, ...], out: Floats) -> None:
    """Do as `actions.decode`."""
    if isinstance(actions, ActionEncoding):
        _decoder(actions)(actions.clipped(given, rows).reshape(len(out), -1), out)
    else:
        actions.decode(given, rows, out)


@functools.cache
def _decoder(actions: ActionEncoding) -> Callable[[Floats, Floats], None]:
    to_fields, width = inlined(actions.to_fields), actions.width

    @compiled
    def decode_rows(values: Floats, out: Floats) -> None:
        for row in range(len(values)):
            for field, value in enumerate(to_fields(*to_fixed_tuple(values[row], width))):
                out[row, field] = value

    return decode_rows
