"""The rules that turn a 95% interval into a verdict."""

import math
from collections.abc import Sequence
from typing import TypeAlias

from evaluation.report.page import Outcome, Verdict
from evaluation.statistics import Interval

Finding: TypeAlias = tuple[Outcome, str]  # An outcome and its evidence.

RULE = (
    "A claim is reproduced if its 95% interval lies wholly on its side, not reproduced if the"
    " interval rules it out, and within noise otherwise."
)


def inside(interval: Interval, low: float = -math.inf, high: float = math.inf) -> Outcome:
    """Judge the claim that a quantity lies between two bounds."""
    if low < interval[0] and interval[1] < high:
        return "reproduced"
    return "not reproduced" if interval[1] <= low or high <= interval[0] else "within noise"


def positive(interval: Interval, published: float) -> Outcome:
    """Judge a claimed effect. An interval with zero but not the published size refutes it."""
    outcome = inside(interval, low=0)
    return "not reproduced" if outcome == "within noise" and interval[1] < published else outcome


def verdict(claim: str, findings: Sequence[Finding], source: str) -> Verdict:
    """A claim is as strong as the weakest of its parts."""
    weakest_first: list[Outcome] = ["not reproduced", "within noise", "reproduced"]
    outcome = min((outcome for outcome, _ in findings), key=weakest_first.index)
    return Verdict(claim, outcome, "; ".join(text for _, text in findings), source)
