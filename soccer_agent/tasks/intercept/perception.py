"""When to play, as the defender sees it. Nobody tells it about resets and kicks.

It stops for a cycle when it has the ball, has lost it, or senses something that its own command
cannot explain. If it then faces a resting ball, it has been set up for a shot, and waits for the
kick. Otherwise it searches, and goes for the ball once that moves or has been left alone.
It gives a resting ball 20 cycles, as running at it sooner costs two cycles on `loose`.
"""

import math

from soccer_agent.compiled import Record, inlined
from soccer_agent.player.agent import Phase
from soccer_agent.player.beliefs import (
    end_perceiving,
    lose_ball,
    update_ball,
    update_heading,
    update_place,
)
from soccer_agent.player.moves import search, steer
from soccer_agent.player.tracker import locate_ball
from soccer_agent.sim.physics import bearing_deg, length, reach_m, wrap_deg
from soccer_agent.sim.player_types import PLAYER_SPEED_MAX
from soccer_agent.sim.sight import OBJECT_STEP, SEEN, SEEN_MOVING, UNSEEN

_GIVE_UP_CYCLES = 100  # Twice a trial's length.
_SPEED_ROUNDING_M = 0.02  # `sense_body` rounds the speed to 0.01, now and a cycle ago.
_DISTANCE_ROUNDING_M = 0.05  # A seen distance is rounded to 0.1, after its logarithm was.
_BLUR = 0.55 * OBJECT_STEP  # Of a seen distance: half a step of that logarithm, and a little.
_OWN_FASTEST_M = 1.2 * PLAYER_SPEED_MAX  # With its noise.
# Below this speed and this turn, the other signs of a reset are within their rounding.
_IDLE_SPEED_M, _IDLE_TURN_DEG = 0.2, 3.0
_FACING_DEG = 1.0  # A seen direction is rounded to whole degrees.
_RESTING_SPEED_M = 0.1  # Plus the own speed, which the rounding of a far sight can hide.
# To run at a ball that is about to be kicked costs two cycles on `loose`, and adds many misses.
_PATIENCE_CYCLES = 20
_CYCLES_BETWEEN_FIXES = 8  # The felt velocity carries the place on well, and a fix is costly.


@inlined
def _was_stopped(agent: Record) -> bool:
    slowest = agent.expected_speed_m * agent.type.player_decay * (1.0 - agent.settings.player_rand)
    return bool(agent.percept.speed_m < slowest - _SPEED_ROUNDING_M)


@inlined
def _ball_jumped(agent: Record) -> bool:
    percept, settings = agent.percept, agent.settings
    if not agent.sees_ball or percept.ball == UNSEEN:
        return False
    fastest_m = settings.ball_speed_max * (1 + settings.ball_rand) + _OWN_FASTEST_M
    blur_m = _BLUR * (percept.distance_m + agent.seen_m)
    return bool(abs(percept.distance_m - agent.seen_m) > fastest_m + blur_m)


@inlined
def _has_ball(agent: Record) -> bool:
    """Return whether this sight puts the ball within reach, however it was rounded."""
    farthest_m = (agent.percept.distance_m + _DISTANCE_ROUNDING_M) * math.exp(OBJECT_STEP / 2)
    return bool(agent.percept.ball != UNSEEN and farthest_m < reach_m(agent))


@inlined
def _lost_ball_while_idle(agent: Record) -> bool:
    """A reset leaves no other trace on a defender who hardly moves and looks aside."""
    return bool(
        agent.percept.has_sight
        and agent.percept.ball == UNSEEN
        and agent.expected_speed_m < _IDLE_SPEED_M
        and abs(agent.expected_turn_deg) < _IDLE_TURN_DEG
    )


@inlined
def _is_over(agent: Record) -> bool:
    return bool(
        _was_stopped(agent)
        or _ball_jumped(agent)
        or _has_ball(agent)
        or (agent.cycle and _lost_ball_while_idle(agent))
        or agent.cycle >= _GIVE_UP_CYCLES
    )


@inlined
def _stands_and_sees_motion(agent: Record) -> bool:
    percept = agent.percept
    return bool(percept.speed_m == 0 and (percept.closing_m != 0 or percept.sweep_deg != 0))


@inlined
def _faces_resting_ball(agent: Record) -> bool:
    percept = agent.percept
    return bool(
        percept.ball >= SEEN
        and percept.speed_m == percept.closing_m == percept.sweep_deg == 0
        and abs(percept.direction_deg + agent.neck_deg) <= _FACING_DEG
    )


@inlined
def _wait(agent: Record) -> None:
    agent.phase, agent.cycle = Phase.WAITING, 0


@inlined
def watch(agent: Record) -> None:
    """For a defender who acts on raw sight, and only on a shot that it has seen while standing."""
    was_turned, percept = update_heading(agent), agent.percept
    if agent.phase == Phase.WAITING:
        if _stands_and_sees_motion(agent) and not _has_ball(agent):
            agent.phase, agent.cycle, agent.decided = Phase.PLAYING, 1, False
    elif (
        was_turned
        or _is_over(agent)
        or (percept.ball == SEEN_MOVING and not (percept.speed_m or _stands_and_sees_motion(agent)))
    ):
        _wait(agent)
    else:
        agent.cycle += 1
    end_perceiving(agent)


@inlined
def _keeps_waiting(agent: Record) -> bool:
    """A sight from afar may not tell whether the ball that it has been facing moves."""
    percept = agent.percept
    cannot_tell = not percept.has_sight or (agent.knows_ball and percept.ball == SEEN)
    return bool(cannot_tell or _has_ball(agent) or _faces_resting_ball(agent))


@inlined
def _follow_ball(agent: Record) -> None:
    before, ball = agent.phase, agent.ball
    sees_kick = before != Phase.PLAYING and _stands_and_sees_motion(agent)
    is_news = update_ball(agent, sees_kick)
    agent.facing_cycles = agent.facing_cycles + 1 if before == Phase.FACING else 0
    if is_news and _faces_resting_ball(agent):
        _wait(agent)
    elif not agent.knows_ball:
        if before == Phase.WAITING:
            agent.phase, agent.search_side = Phase.SEARCHING, -1.0 if agent.neck_deg < 0 else 1.0
        elif before != Phase.SEARCHING:
            _wait(agent)
    elif (
        before == Phase.PLAYING
        or sees_kick
        or length(ball[2], ball[3]) > _RESTING_SPEED_M + agent.percept.speed_m
        or agent.facing_cycles >= _PATIENCE_CYCLES
    ):
        agent.phase, agent.cycle = Phase.PLAYING, agent.cycle + 1
    else:
        agent.phase = Phase.FACING


@inlined
def _face_ball(agent: Record) -> None:
    off_deg = wrap_deg(bearing_deg(agent.ball[0], agent.ball[1]) - agent.body_deg)
    steer(agent, off_deg if abs(off_deg) > _IDLE_TURN_DEG else 0.0, 0.0, 0.0)


@inlined
def watch_and_track(agent: Record) -> None:
    """Follow the own pose and the ball wherever they go, and search for a ball that is lost."""
    was_waiting = agent.phase == Phase.WAITING
    if was_waiting and agent.percept.has_sight:  # Waiting, it may be moved by too little to notice.
        agent.knows_place = False
    was_moved = update_heading(agent) | update_place(agent)
    if not was_waiting and (was_moved or _is_over(agent)):
        _wait(agent)
        lose_ball(agent)
    elif not (was_waiting and _keeps_waiting(agent)):
        _follow_ball(agent)
    # Sights of a resting ball all say the same, so the filter must not grow surer with each.
    if agent.phase == Phase.WAITING and agent.percept.has_sight:
        if _faces_resting_ball(agent) or (agent.knows_ball and agent.percept.ball == SEEN):
            locate_ball(agent)
        else:
            lose_ball(agent)
    elif agent.phase == Phase.FACING and agent.percept.ball == SEEN_MOVING:
        locate_ball(agent)
    agent.wants_landmark = not (agent.knows_place and agent.cycle % _CYCLES_BETWEEN_FIXES)
    end_perceiving(agent)
    if agent.phase == Phase.SEARCHING and agent.percept.has_sight:
        search(agent)
    elif agent.phase == Phase.FACING:
        _face_ball(agent)
