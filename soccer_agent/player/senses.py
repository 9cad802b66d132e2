"""Filling a percept: from the simulated world in `batch`, or from a live server's messages."""

import numpy as np

from soccer_agent.compiled import Record, compiled
from soccer_agent.player.agent import NONE
from soccer_agent.protocol.messages import See, SenseBody
from soccer_agent.sim import sight
from soccer_agent.sim.physics import polar

_LINES = {name: index for index, name in enumerate(sight.LINE_NAMES)}
_LANDMARKS = {name: index for index, name in enumerate(sight.LANDMARK_NAMES)}
# Repeated up to a power of two, which leaves SIMD no remainder.
_MARKS_X, _MARKS_Y = np.pad(
    sight.LANDMARKS, ((0, 64 - len(sight.LANDMARKS)), (0, 0)), "edge"
).T.copy()
_INDEX_BITS, _OUT_OF_VIEW = len(_MARKS_X) - 1, 2**63 - 1
_NO_BALL = (sight.UNSEEN, 0.0, 0.0, 0.0, 0.0)
_NO_LINE, _NO_LANDMARK = (NONE, 0.0), (NONE, 0.0, 0.0)


@compiled
def _see_landmark(player: Record, percept: Record, cone_deg: float) -> None:
    """Keep the nearest landmark in view."""
    cos, sin = polar(1.0, player.body_deg + player.neck_deg)
    edge_cos = polar(1.0, cone_deg / 2)[0]
    edge, least_rank = edge_cos * abs(edge_cos), _OUT_OF_VIEW
    # A positive float's bits sort as it does. With the index in the last, SIMD can take a minimum.
    for index in range(len(_MARKS_X)):
        dx, dy = _MARKS_X[index] - player.x, _MARKS_Y[index] - player.y
        squared, ahead = dx * dx + dy * dy, dx * cos + dy * sin
        rank = np.float64(squared).view(np.int64) & ~_INDEX_BITS | index
        least_rank = min(least_rank, rank | _OUT_OF_VIEW * (ahead * abs(ahead) <= edge * squared))
    nearest = NONE if least_rank == _OUT_OF_VIEW else least_rank & _INDEX_BITS
    if nearest != NONE:
        x, y = sight.LANDMARKS[nearest, 0], sight.LANDMARKS[nearest, 1]
        _, percept.landmark_distance_m, percept.landmark_direction_deg, _, _ = sight.see_object(
            player, x, y, 0.0, 0.0, sight.LANDMARK_STEP, 360.0
        )
    percept.landmark = nearest


@compiled
def sense_world(agent: Record, player: Record, ball: Record) -> None:
    """Give the agent what a server would tell this player."""
    percept = agent.percept
    (
        percept.ball,
        percept.distance_m,
        percept.direction_deg,
        percept.closing_m,
        percept.sweep_deg,
    ) = sight.see_object(
        player, ball.x, ball.y, ball.vx, ball.vy, sight.OBJECT_STEP, agent.cone_deg
    )
    percept.speed_m, percept.speed_direction_deg, percept.neck_deg = sight.feel_body(player)
    percept.has_sight, percept.stamina, percept.effort = True, player.stamina, player.effort
    cos, sin = player.body_cos, player.body_sin
    if player.neck_deg != 0:
        cos, sin = polar(1.0, player.body_deg + player.neck_deg)
    percept.line, percept.landmark, farthest_m = NONE, NONE, 0.0
    for line in range(len(sight.LINE_NORMALS_DEG)):
        distance_m, direction_deg = sight.line_ahead(player, cos, sin, line)
        if distance_m > farthest_m:
            percept.line, percept.line_direction_deg, farthest_m = line, direction_deg, distance_m
    if agent.wants_landmark or agent.always_wants_landmark:
        _see_landmark(player, percept, agent.cone_deg)


def read_percept(body: SenseBody, see: See | None, wants_landmark: bool) -> tuple[float, ...]:
    """Return the fields of a `PERCEPT`. A damaged sight raises `ProtocolError`."""
    felt = body.speed_m, body.speed_direction_deg, body.neck_deg, body.stamina, body.effort
    if see is None:
        return False, *_NO_BALL, *felt, *_NO_LINE, *_NO_LANDMARK
    landmark = _landmark(see) if wants_landmark else _NO_LANDMARK
    return True, *_ball(see), *felt, *_line(see), *landmark


def _ball(see: See) -> tuple[int, float, float, float, float]:
    if not (ball := see.ball) or ball.distance_m is None:
        return _NO_BALL
    if ball.distance_change_m is None or ball.direction_change_deg is None:
        level = sight.SEEN if ball.name == "b" else sight.FELT
        return level, ball.distance_m, ball.direction_deg, 0.0, 0.0
    changes = ball.distance_change_m, ball.direction_change_deg
    return sight.SEEN_MOVING, ball.distance_m, ball.direction_deg, *changes


def _line(see: See) -> tuple[int, float]:
    if not (lines := see.lines):
        return _NO_LINE
    # From off the pitch there are two, and only the farther one is seen from its inner side.
    line = max(lines, key=lambda line: line.distance_m or 0) if len(lines) > 1 else lines[0]
    return _LINES.get(line.name, NONE), line.direction_deg


def _landmark(see: See) -> tuple[int, float, float]:
    mark = see.nearest_landmark
    if not mark or mark.name not in _LANDMARKS or mark.distance_m is None:
        return _NO_LANDMARK
    return _LANDMARKS[mark.name], mark.distance_m, mark.direction_deg
