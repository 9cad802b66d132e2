"""An extended Kalman filter for the ball, fed with quantised sight.

A value rounded to a step has an error that is uniform, with variance step² / 12.
"""

import math

from soccer_agent.compiled import Record, compiled, inlined
from soccer_agent.sim.physics import BALL_DECAY, bearing_deg, length, polar, wrap_deg
from soccer_agent.sim.sight import (
    DIRECTION_CHANGE_STEP_DEG,
    DISTANCE_CHANGE_STEP,
    OBJECT_STEP,
    SEEN_MOVING,
)

_DIRECTION_VARIANCE = math.radians(1.0) ** 2 / 8  # The own heading is rounded too.
_SWEEP_VARIANCE = math.radians(DIRECTION_CHANGE_STEP_DEG) ** 2 / 12
_CLOSING_VARIANCE = DISTANCE_CHANGE_STEP**2 / 12
_OWN_SPEED_VARIANCE = 0.005**2
_OWN_STEP_VARIANCE = 0.01**2
_KICK_VARIANCE = 1.0
# A sight is a surprise beyond three standard deviations of the belief, plus its own rounding
# (a share of the distance), plus what a collision or the own steps can add.
_SURPRISE_PLACE_SHARE, _SURPRISE_PLACE_M = 0.07, 0.3
_SURPRISE_SPEED_SHARE, _SURPRISE_SPEED_M = 0.012, 0.1


@inlined
def _distance_variance(distance_m: float) -> float:
    return ((OBJECT_STEP * distance_m) ** 2 + 0.1**2) / 12


@compiled
def locate_ball(agent: Record) -> None:
    """Start from this sight alone, with the ball at rest."""
    ux, uy = polar(1.0, agent.body_deg + agent.neck_deg + agent.percept.direction_deg)
    distance_m, ball, covariance = agent.percept.distance_m, agent.ball, agent.covariance
    ball[0], ball[1], ball[2], ball[3] = distance_m * ux, distance_m * uy, 0.0, 0.0
    along, across = _distance_variance(distance_m), _DIRECTION_VARIANCE * distance_m**2
    for row in range(4):
        for column in range(4):
            covariance[row, column] = 0.0
    agent.knows_ball, agent.unseen_cycles = True, 0
    covariance[0, 0] = along * ux * ux + across * uy * uy
    covariance[1, 1] = along * uy * uy + across * ux * ux
    covariance[0, 1] = covariance[1, 0] = (along - across) * ux * uy


@compiled
def suppose_ball(
    agent: Record,
    place: tuple[float, float],
    velocity: tuple[float, float],
    place_variance: float,
    velocity_variance: float,
) -> None:
    """Start from what the rules or a teammate say. The place is on the pitch."""
    ball, covariance = agent.ball, agent.covariance
    ball[0], ball[1] = place[0] - agent.x, place[1] - agent.y
    ball[2], ball[3] = velocity
    for row in range(4):
        for column in range(4):
            covariance[row, column] = 0.0
        covariance[row, row] = place_variance if row < 2 else velocity_variance
    agent.knows_ball, agent.unseen_cycles = True, 0


@compiled
def allow_for_kick(agent: Record, cycles_ago: int) -> None:
    """Let the ball have been given any velocity that long ago, and guess it from this sight.

    The guess is there so that the filter linearises near the truth.
    """
    percept, ball, covariance = agent.percept, agent.ball, agent.covariance
    kept = BALL_DECAY**cycles_ago
    roll = (1 - kept) / (1 - BALL_DECAY)
    change_x = change_y = 0.0
    if percept.ball == SEEN_MOVING:  # Sight gives the velocity relative to our own.
        ux, uy = polar(1.0, agent.body_deg + agent.neck_deg + percept.direction_deg)
        across = math.radians(percept.sweep_deg) * percept.distance_m
        change_x = percept.closing_m * ux - across * uy + agent.vx - ball[2]
        change_y = percept.closing_m * uy + across * ux + agent.vy - ball[3]
    for axis in range(2):
        change = change_y if axis else change_x
        ball[axis] += change * roll / kept
        ball[axis + 2] += change
        covariance[axis, axis] += _KICK_VARIANCE * roll * roll
        covariance[axis, axis + 2] += _KICK_VARIANCE * roll * kept
        covariance[axis + 2, axis] += _KICK_VARIANCE * roll * kept
        covariance[axis + 2, axis + 2] += _KICK_VARIANCE * kept * kept


@compiled
def predict_ball(agent: Record, own_dx: float, own_dy: float) -> None:
    ball, covariance = agent.ball, agent.covariance
    noise = (agent.settings.ball_rand**2) * (ball[2] ** 2 + ball[3] ** 2) / 6
    covariance[2, 2] += noise
    covariance[3, 3] += noise
    for axis in range(2):
        for other in range(4):
            covariance[axis, other] += covariance[axis + 2, other]
            covariance[axis + 2, other] *= BALL_DECAY
    for axis in range(2):
        for other in range(4):
            covariance[other, axis] += covariance[other, axis + 2]
            covariance[other, axis + 2] *= BALL_DECAY
        ball[axis] += ball[axis + 2] - (own_dy if axis else own_dx)
        ball[axis + 2] *= BALL_DECAY
        if own_dx != 0 or own_dy != 0:
            covariance[axis, axis] += _OWN_STEP_VARIANCE


@inlined
def _correct(
    agent: Record, slope: tuple[float, float, float, float], surprise: float, variance: float
) -> None:
    covariance, gain = agent.covariance, agent.gain
    for row in range(4):
        gain[row] = 0.0
        for column in range(4):
            gain[row] += covariance[row, column] * slope[column]
        variance += slope[row] * gain[row]
    precision = 1.0 / variance
    for row in range(4):
        weight = gain[row] * precision
        agent.ball[row] += weight * surprise
        for column in range(4):
            covariance[row, column] -= weight * gain[column]


@inlined
def _line_of_sight(agent: Record) -> tuple[float, float, float, float, float]:
    """Return the distance, the unit vector to the ball, and its relative speed along and across."""
    distance_m = max(length(agent.ball[0], agent.ball[1]), 0.1)
    ux, uy = agent.ball[0] / distance_m, agent.ball[1] / distance_m
    vx, vy = agent.ball[2] - agent.vx, agent.ball[3] - agent.vy
    return distance_m, ux, uy, vx * ux + vy * uy, vy * ux - vx * uy


@compiled
def place_surprises(agent: Record) -> bool:
    """Return whether this sight has the ball somewhere else than it should be."""
    percept, ball, covariance = agent.percept, agent.ball, agent.covariance
    seen_m, seen_deg = percept.distance_m, agent.body_deg + agent.neck_deg + percept.direction_deg
    x, y = polar(seen_m, seen_deg)
    allowed_m = 3 * math.sqrt(abs(covariance[0, 0] + covariance[1, 1])) + _SURPRISE_PLACE_M
    return bool(length(x - ball[0], y - ball[1]) > allowed_m + _SURPRISE_PLACE_SHARE * seen_m)


@compiled
def velocity_surprises(agent: Record) -> bool:
    """Return whether this sight shows that something has kicked or hit the ball."""
    percept, covariance = agent.percept, agent.covariance
    if percept.ball != SEEN_MOVING:
        return False
    distance_m, _, _, along, across = _line_of_sight(agent)
    seen_along = percept.closing_m * distance_m / max(percept.distance_m, 0.1)
    change_m = length(seen_along - along, math.radians(percept.sweep_deg) * distance_m - across)
    allowed_m = 3 * math.sqrt(abs(covariance[2, 2] + covariance[3, 3])) + _SURPRISE_SPEED_M
    return bool(change_m > allowed_m + _SURPRISE_SPEED_SHARE * distance_m)


@compiled
def correct_ball(agent: Record) -> None:
    """Take in one sight, a measurement at a time."""
    seen_m = max(agent.percept.distance_m, 0.1)
    distance_m, ux, uy, _, _ = _line_of_sight(agent)
    _correct(agent, (ux, uy, 0.0, 0.0), seen_m - distance_m, _distance_variance(seen_m))

    distance_m, ux, uy, _, _ = _line_of_sight(agent)
    seen_deg = agent.body_deg + agent.neck_deg + agent.percept.direction_deg
    surprise = math.radians(wrap_deg(seen_deg - bearing_deg(agent.ball[0], agent.ball[1])))
    _correct(agent, (-uy / distance_m, ux / distance_m, 0.0, 0.0), surprise, _DIRECTION_VARIANCE)
    if agent.percept.ball != SEEN_MOVING:
        return

    # Both changes are rates: a relative speed divided by the distance.
    for measures_sweep in (False, True):
        distance_m, ux, uy, along, across = _line_of_sight(agent)
        per_m = 1.0 / distance_m
        if measures_sweep:
            seen, variance = math.radians(agent.percept.sweep_deg), _SWEEP_VARIANCE
            rate, other_rate, ex, ey = across * per_m, -along * per_m, -uy, ux
        else:
            seen, variance = agent.percept.closing_m / seen_m, _CLOSING_VARIANCE
            rate, other_rate, ex, ey = along * per_m, across * per_m, ux, uy
        slope = (
            (-rate * ux - other_rate * uy) * per_m,
            (-rate * uy + other_rate * ux) * per_m,
            ex * per_m,
            ey * per_m,
        )
        _correct(agent, slope, seen - rate, variance + _OWN_SPEED_VARIANCE * per_m**2)
