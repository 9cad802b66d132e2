"""What a policy in plain Python, or a Gymnasium agent, observes and answers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from soccer_agent.compiled import Record, compiled, inlined
from soccer_agent.policies.actions import steer
from soccer_agent.policies.brain import Order, command_of
from soccer_agent.policies.planner import to_body


class Observation(NamedTuple):
    """Beliefs from sight alone. Velocities are per cycle, and positive angles are to the right."""

    cycle: float  # Since the kick was seen; 0 before.
    ball_seen: float  # 1 if the ball is in this cycle's sight, else 0.
    ball_ahead_m: float
    ball_right_m: float
    ball_velocity_ahead_m: float
    ball_velocity_right_m: float
    own_velocity_ahead_m: float
    own_velocity_right_m: float
    x_m: float  # The own place and heading, on the pitch's axes.
    y_m: float
    body_deg: float


class Action(NamedTuple):
    """A turn, a dash, or with both a dash that turns towards `turn_deg` on two legs.

    The neck follows the ball by itself.
    """

    turn_deg: float = 0.0
    dash_power: float = 0.0
    dash_direction_deg: float = 0.0


@inlined
def observe(mind: Record, row: NDArray[np.float64]) -> None:
    """Fill `row` with the fields of `Observation`."""
    row[0], row[1] = mind.cycle, mind.saw_ball
    row[2], row[3], row[4], row[5], row[6], row[7] = to_body(mind)
    row[8], row[9], row[10] = mind.x, mind.y, mind.body_deg


@compiled
def obey(mind: Record, turn_deg: float, dash_power: float, dash_direction_deg: float) -> Order:
    """Carry out an `Action`, unless it would be a false start, and return the command."""
    if mind.playing:
        steer(mind, turn_deg, dash_power, dash_direction_deg)
    return command_of(mind)
