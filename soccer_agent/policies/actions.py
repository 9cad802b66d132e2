"""Commands, with the expectations that let perception tell their effect from a reset."""

import numpy as np

from soccer_agent.compiled import Record, inlined
from soccer_agent.policies.mind import DASH, TURN
from soccer_agent.sim.physics import (
    NECK_LIMIT_DEG,
    PLAYER_SPEED_MAX,
    bearing_deg,
    clamp,
    dash_acceleration,
    length,
    polar,
    turn_rate,
    wrap_deg,
)


@inlined
def order_turn(mind: Record, turn_deg: float) -> None:
    """Turn the body by this much, as far as its inertia allows."""
    rate = turn_rate(mind.speed_m)
    mind.command, mind.angle_deg = TURN, clamp(wrap_deg(turn_deg) / rate, -180.0, 180.0)
    mind.expected_turn_deg = mind.angle_deg * rate


@inlined
def order_run(mind: Record) -> None:
    """Dash straight on at full power, when all the speed so far is straight on too."""
    mind.command, mind.power, mind.angle_deg = DASH, 100.0, 0.0
    mind.expected_speed_m = min(mind.speed_m + dash_acceleration(100.0, 0.0)[0], PLAYER_SPEED_MAX)


@inlined
def steer(mind: Record, turn_deg: float, power: float, direction_deg: float) -> None:
    """Turn if `turn_deg` is not zero, else dash; and aim the neck at where the ball will be."""
    step_x, step_y = mind.vx, mind.vy
    if turn_deg != 0:
        order_turn(mind, turn_deg)
    elif power > 0:
        mind.command, mind.power = DASH, min(power, 100.0)
        mind.angle_deg = np.rint(wrap_deg(direction_deg))
        ahead, right = dash_acceleration(mind.power, mind.angle_deg)
        cos, sin = polar(1.0, mind.body_deg)
        step_x += ahead * cos - right * sin
        step_y += ahead * sin + right * cos
        mind.expected_speed_m = min(length(step_x, step_y), PLAYER_SPEED_MAX)
    ball = mind.ball
    ball_deg = bearing_deg(ball[0] + ball[2] - step_x, ball[1] + ball[3] - step_y)
    wanted_deg = np.rint(wrap_deg(ball_deg - mind.body_deg - mind.expected_turn_deg))
    neck_deg = clamp(wanted_deg, -NECK_LIMIT_DEG, NECK_LIMIT_DEG)
    mind.neck_moment_deg, mind.neck_deg = neck_deg - mind.neck_deg, neck_deg
