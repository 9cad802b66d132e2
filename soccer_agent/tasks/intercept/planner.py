"""The analytic defender: run to the earliest point at which the ball can safely be reached.

For each cycle in which the ball is still on the pitch, it works out how far out of reach the ball
would be for its own type and effort: running straight on, after a plain turn, and swerving on two
legs. It makes for the first meeting that a swerve reaches. Without that dash it makes for the first
with `_SAFE_M` to spare. If none is in reach, it makes for the closest.
"""

import math
from typing import NamedTuple

from soccer_agent.compiled import Record, compiled, inlined
from soccer_agent.player.beliefs import to_body
from soccer_agent.player.moves import has_two_legs, steer
from soccer_agent.player.skill import Tuning
from soccer_agent.sim.physics import (
    BALL_DECAY,
    bearing_deg,
    clamp,
    length,
    off_pitch,
    reach_m,
    turn_rate,
)
from soccer_agent.tasks.intercept.rules import MAX_CYCLES

# These were tuned by hand in `batch`.
_SAFE_M = 0.3  # To spare, against noise.
_TURN_COST_M = 0.1  # For a turn's own noise.
_LOOK_ON_CYCLES = 6  # Past the first safe meeting, for a surer one.
_SWERVE_CYCLES = 0.55  # Lost for each radian that is turned on two legs.
_FAR_M = 1e3


class Meeting(NamedTuple):
    """Where the ball will be, relative to the place that the defender would drift to."""

    cycles: float  # From now.
    gap_m: float  # How far out of reach it is. Negative is to spare.
    ahead_m: float
    right_m: float
    run_m: float  # How far dashes at full power go by then.


class Plan(NamedTuple):
    """The best meeting is the earliest safe one, or else the closest."""

    straight: Meeting  # The best without a turn.
    turned: Meeting  # The best after one.
    surest: Meeting  # The one with most to spare.
    soonest: Meeting  # The first that a swerve on two legs reaches at all, or else the closest.
    near_miss_m: float  # The gap a cycle before that one.
    horizon_cycles: float  # How far the search went before the ball left the pitch.


class Advice(NamedTuple):
    must_turn: bool
    turn_deg: float  # To face the meeting.
    dash_power: float


@inlined
def _is_safe(meeting: Meeting) -> bool:
    return meeting.gap_m <= -_SAFE_M


@inlined
def full_push_m(agent: Record) -> float:
    return float(100.0 * agent.type.dash_power_rate * agent.percept.effort)


@compiled
def plan(agent: Record) -> Plan:
    now, ball, reach, push_m = to_body(agent), agent.ball, reach_m(agent), full_push_m(agent)
    widest_cos = math.cos(math.pi * turn_rate(agent, agent.speed_m))
    straight = turned = surest = soonest = Meeting(1.0, _FAR_M, now.ahead_m, now.right_m, push_m)
    # How far a unit of velocity has carried the ball and the player, and how far dashes have that
    # began at once, a cycle late and two cycles late.
    roll = drift = run_m = late_run_m = later_run_m = 0.0
    near_miss_m = swerved_gap = _FAR_M
    horizon_cycles = 1.0
    for cycle in range(1, MAX_CYCLES + 1):
        horizon_cycles = cycles = float(cycle)
        roll, drift = 1.0 + BALL_DECAY * roll, 1.0 + agent.type.player_decay * drift
        run_m, late_run_m, later_run_m = run_m + push_m * drift, run_m, late_run_m
        if (
            cycle > 1
            and agent.knows_place
            and off_pitch(agent.x + ball[0] + ball[2] * roll, agent.y + ball[1] + ball[3] * roll)
        ):
            break
        ahead = now.ahead_m + now.velocity_ahead_m * roll - now.own_ahead_m * drift
        right = now.right_m + now.velocity_right_m * roll - now.own_right_m * drift
        gap = length(ahead - clamp(ahead, 0.0, run_m), right) - reach
        if not _is_safe(straight) and gap < straight.gap_m:
            straight = Meeting(cycles, gap, ahead, right, run_m)
        distance = length(ahead, right)
        turned_run_m = late_run_m if ahead >= widest_cos * distance else later_run_m
        gap = distance - turned_run_m - reach + _TURN_COST_M
        if not _is_safe(turned) and gap < turned.gap_m:
            turned = Meeting(cycles, gap, ahead, right, run_m)
        if gap < surest.gap_m:
            surest = Meeting(cycles, gap, ahead, right, run_m)
        if soonest.gap_m > 0:
            chord = math.sqrt(abs(2.0 - 2.0 * ahead / (distance + 1e-9)))  # About the angle.
            gap = distance - run_m + _SWERVE_CYCLES * chord * push_m * drift - reach
            if gap < soonest.gap_m:
                soonest, near_miss_m = Meeting(cycles, gap, ahead, right, run_m), swerved_gap
            swerved_gap = gap
        if _is_safe(turned) and cycles >= turned.cycles + _LOOK_ON_CYCLES:
            break
    return Plan(straight, turned, surest, soonest, near_miss_m, horizon_cycles)


@inlined
def advise(plan: Plan) -> Advice:
    straight, turned = plan.straight, plan.turned
    if _is_safe(straight):
        must_turn = _is_safe(turned) and turned.cycles < straight.cycles - 1
    else:
        must_turn = turned.gap_m < straight.gap_m
    power = 100.0 * clamp(straight.ahead_m / straight.run_m, 0.0, 1.0)
    return Advice(must_turn, bearing_deg(turned.ahead_m, turned.right_m), power)


@compiled
def decide(agent: Record, tuning: Tuning) -> None:
    meetings = plan(agent)
    advice, straight, soonest = advise(meetings), meetings.straight, meetings.soonest
    if not has_two_legs(agent):
        must_turn, turn_deg, turn_power = advice.must_turn, advice.turn_deg, 0.0
    else:
        must_turn = straight.cycles > soonest.cycles or straight.gap_m > max(
            soonest.gap_m, -_SAFE_M
        )
        turn_deg, turn_power = bearing_deg(soonest.ahead_m, soonest.right_m), 100.0
    if must_turn:
        steer(agent, turn_deg, turn_power, 0.0)
    else:
        steer(agent, 0.0, advice.dash_power, 0.0)
