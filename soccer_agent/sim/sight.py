"""What a player sees and feels, quantised as rcssserver 19 does it."""

import math

import numpy as np
from numpy.typing import NDArray

from soccer_agent.compiled import Record, inlined
from soccer_agent.sim.noise import uniform
from soccer_agent.sim.physics import HALF_LENGTH_M, HALF_WIDTH_M, bearing_deg, length, wrap_deg

# How much is known of an object: nothing; that it is close, though outside the view cone; its
# distance and direction; those and their changes.
UNSEEN, FELT, SEEN, SEEN_MOVING = range(4)
FEEL_DISTANCE_M, HEARING_M = 3.0, 50.0
STOCK_VISIBLE_DEG = 90.0  # The server's `visible_angle`, with which every view's width grows.
OBJECT_STEP, LANDMARK_STEP = 0.1, 0.01
DISTANCE_CHANGE_STEP, DIRECTION_CHANGE_STEP_DEG = 0.02, 0.1

LINE_NAMES = ("l l", "l r", "l t", "l b")
LINE_NORMALS_DEG = (180.0, 0.0, -90.0, 90.0)


def narrow_cone_deg(protocol: int) -> float:
    """Return the width of the view that comes in every cycle, on a stock server."""
    return 60.0 if protocol >= 18 else 45.0


def _landmarks() -> dict[str, tuple[float, float]]:
    marks = {"f c": (0.0, 0.0)}
    for side, x_sign in (("l", -1), ("r", 1)):
        end_x = x_sign * HALF_LENGTH_M
        marks[f"g {side}"] = (end_x, 0.0)
        marks[f"f p {side} c"] = (x_sign * 36.0, 0.0)
        marks[f"f {side} 0"] = (x_sign * 57.5, 0.0)
        for edge, y_sign in (("t", -1), ("b", 1)):
            marks[f"f c {edge}"] = (0.0, y_sign * HALF_WIDTH_M)
            marks[f"f {edge} 0"] = (0.0, y_sign * 39.0)
            marks[f"f {side} {edge}"] = (end_x, y_sign * HALF_WIDTH_M)
            marks[f"f g {side} {edge}"] = (end_x, y_sign * 7.01)
            marks[f"f p {side} {edge}"] = (x_sign * 36.0, y_sign * 20.16)
            for metres in (10, 20, 30, 40, 50):
                marks[f"f {edge} {side} {metres}"] = (x_sign * metres, y_sign * 39.0)
            for metres in (10, 20, 30):
                marks[f"f {side} {edge} {metres}"] = (x_sign * 57.5, y_sign * metres)
    return marks


LANDMARK_NAMES = tuple(_landmarks())
LANDMARKS = np.array(list(_landmarks().values()))


@inlined
def _nearest(value: float, step: float) -> float:
    return float(np.rint(value * (1 / step))) * step


_SLOTS_A_METRE = 32  # So that the seen distance changes at most once within a slot.
_FARTHEST_M = 256  # Twice the pitch's diagonal.


def _distance_table(step: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return what is seen at the start of each slot, and the distance at which that ends.

    The server rounds the logarithm to this step, and then the distance to a tenth of a metre.
    """
    rungs = np.arange(math.log(1 / _SLOTS_A_METRE) // step, math.log(2 * _FARTHEST_M) // step)
    seen_m = np.rint(10 * np.exp(rungs * step)) / 10
    last_rungs = np.flatnonzero(np.diff(seen_m))
    ends_m = np.exp((rungs[last_rungs] + 0.5) * step)
    slots = np.searchsorted(ends_m, np.arange(_FARTHEST_M * _SLOTS_A_METRE + 2) / _SLOTS_A_METRE)
    return seen_m[last_rungs[slots]], ends_m[slots]


_SEEN_M, _ENDS_M = np.stack([*map(_distance_table, (OBJECT_STEP, LANDMARK_STEP))], axis=1)


@inlined
def seen_distance(distance: float, step: float) -> float:
    """Look it up, which is quicker than a logarithm and an exponential."""
    row = np.uint64(step == LANDMARK_STEP)
    slot = np.uint64(min(_FARTHEST_M, distance) * _SLOTS_A_METRE)
    return float(_SEEN_M[row, slot + np.uint64(distance >= _ENDS_M[row, slot])])


@inlined
def seen_direction(observer: Record, heading_deg: float) -> float:
    return float(np.rint(wrap_deg(heading_deg - observer.body_deg - observer.neck_deg)))


@inlined
def see_object(
    observer: Record, x: float, y: float, vx: float, vy: float, step: float, cone_deg: float
) -> tuple[int, float, float, float, float]:
    """Return how much is known, the distance, the direction, and the changes of those two."""
    dx, dy = x - observer.x, y - observer.y
    distance = length(dx, dy)
    direction_deg = wrap_deg(bearing_deg(dx, dy) - observer.body_deg - observer.neck_deg)
    in_cone = abs(direction_deg) < cone_deg / 2
    if not in_cone and distance > FEEL_DISTANCE_M:
        return UNSEEN, 0.0, 0.0, 0.0, 0.0
    seen_m, seen_deg = seen_distance(distance, step), float(np.rint(direction_deg))
    if not in_cone:
        return FELT, seen_m, seen_deg, 0.0, 0.0
    if seen_m > 20 and uniform(observer, 20.0, 40.0) < seen_m:
        return SEEN, seen_m, seen_deg, 0.0, 0.0
    vx, vy, per_square = vx - observer.vx, vy - observer.vy, 1 / max(dx * dx + dy * dy, 1e-20)
    closing = _nearest((vx * dx + vy * dy) * per_square, DISTANCE_CHANGE_STEP)
    sweep_deg = _nearest(math.degrees((vy * dx - vx * dy) * per_square), DIRECTION_CHANGE_STEP_DEG)
    return SEEN_MOVING, seen_m, seen_deg, seen_m * closing, sweep_deg


@inlined
def line_ahead(
    observer: Record, face_cos: float, face_sin: float, line: int
) -> tuple[float, float]:
    """Return the true distance along the line of sight to a line (0 if none) and its direction."""
    upright, sign = line < 2, -1.0 if line % 2 == 0 else 1.0
    across, along = (observer.x, observer.y) if upright else (observer.y, observer.x)
    towards, aside = (face_cos, face_sin) if upright else (face_sin, face_cos)
    at, half = (HALF_LENGTH_M, HALF_WIDTH_M) if upright else (HALF_WIDTH_M, HALF_LENGTH_M)
    gap = sign * at - across
    if gap * towards <= 0 or abs(along + gap / towards * aside) > half:
        return 0.0, 0.0
    normal_deg = LINE_NORMALS_DEG[line] + (0.0 if sign * gap > 0 else 180.0)
    off_deg = wrap_deg(normal_deg - observer.body_deg - observer.neck_deg)
    return gap / towards, float(np.rint(off_deg - 90 if off_deg > 0 else off_deg + 90))


@inlined
def feel_body(player: Record) -> tuple[float, float, float]:
    """Return the speed, its direction from the face, and the neck. Angles are cut, not rounded."""
    speed = float(np.rint(100 * length(player.vx, player.vy))) / 100
    heading_deg = bearing_deg(player.vx, player.vy) - player.body_deg - player.neck_deg
    return speed, float(np.trunc(wrap_deg(heading_deg))), float(np.trunc(player.neck_deg))
