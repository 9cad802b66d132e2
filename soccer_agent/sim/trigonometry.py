"""Sines and arc tangents in degrees, from short tables and Taylor's series.

They are good to 1e-12. The C library's took a quarter of a simulated cycle.
"""

import math

import numpy as np

from soccer_agent.compiled import inlined

_SECTORS = 512
_TURNS = np.exp(2j * np.pi * np.arange(_SECTORS) / _SECTORS)
_COS_SIN = np.column_stack([_TURNS.real, _TURNS.imag])
_COS_SIN[np.abs(_COS_SIN) < 1e-15] = 0.0

_SLOPES = 256
_POWERS, _CENTRES = np.arange(1, 5), np.arange(_SLOPES + 1)[:, None] / _SLOPES
# The series round each slope c, from the derivative's being Im(1 / (c - i)).
_TERMS = -((-1 / (_CENTRES - 1j)) ** _POWERS).imag / _POWERS
_ARC_SERIES_DEG = np.degrees(np.hstack([np.arctan(_CENTRES), _TERMS]))


@inlined
def cos_sin(angle_deg: float) -> tuple[float, float]:
    sector = np.rint(angle_deg * (_SECTORS / 360))
    rest = math.radians(angle_deg - sector * (360 / _SECTORS))
    square, row = rest * rest, np.uint64(int(sector) & (_SECTORS - 1))
    cos_rest = 1.0 + square * (square * (1 / 24) - 0.5)
    sin_rest = rest + rest * square * (square * (1 / 120) - 1 / 6)
    cos, sin = _COS_SIN[row, 0], _COS_SIN[row, 1]
    return cos * cos_rest - sin * sin_rest, sin * cos_rest + cos * sin_rest


@inlined
def bearing_deg(x: float, y: float) -> float:
    """Return the direction of this vector, from -180 to 180; or 0 if it has no length."""
    slope = min(abs(x), abs(y)) / max(abs(x), abs(y), 1e-300)
    centre = np.rint(slope * _SLOPES)
    rest, row = slope - centre / _SLOPES, min(np.uint64(int(centre)), np.uint64(_SLOPES))
    terms, square = _ARC_SERIES_DEG, rest * rest
    # In two parts, which the processor can work on side by side.
    higher = terms[row, 2] + rest * terms[row, 3] + square * terms[row, 4]
    angle_deg = terms[row, 0] + rest * terms[row, 1] + square * higher
    angle_deg = 90.0 - angle_deg if abs(y) > abs(x) else angle_deg
    return math.copysign(180.0 - angle_deg if x < 0 else angle_deg, y)
