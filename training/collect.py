"""Collecting a dataset: the defender turns by random offsets until enough have succeeded."""

import functools
import itertools
import math
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from msgspec import Struct

from soccer_agent.dispatch import Span, busy_seconds, map_stretches, play
from soccer_agent.errors import InputError
from soccer_agent.play.stretches import Played, Stretch
from soccer_agent.play.venue import Venue
from soccer_agent.play.workers import Workers
from soccer_agent.policies.policy import Policy
from soccer_agent.sim.noise import derive_seed
from soccer_agent.sim.physics import Rows
from soccer_agent.tasks.intercept import InterceptDrill
from soccer_agent.tasks.intercept.one_turn import DECISION_FIELDS
from training.dataset import write_table
from training.origin import SHOT_COLUMNS

_TRIAL_LIMIT = 2_000_000  # About the largest dataset that can be read back.
_PROBE_TRIALS = 1000
_HOPELESS_RATE = 0.002
_HEADER = (
    *DECISION_FIELDS,
    "success",
    "cycles",
    *SHOT_COLUMNS,
    "explore",
    "drill",
    "server",
    "drill_definition",
)


class Collection(Struct, frozen=True):
    dataset: str
    drill: str
    server: str
    trials: int
    successes: int
    explore_deg: float
    voided: int
    seconds: float
    seed: int


def _usable(outcomes: Rows) -> Rows:
    return np.asarray(outcomes["success"] & outcomes["decided"])


def _rows(outcomes: Rows, shots: Rows, *origin: object) -> Iterator[tuple[object, ...]]:
    decisions = np.round([outcomes[name] for name in DECISION_FIELDS], 4).T + 0.0
    details = np.round([shots[name.removeprefix("shot_")] for name in SHOT_COLUMNS], 2).T + 0.0
    flags = outcomes[["decided", "success", "cycles"]]
    for decision, detail, flag in zip(decisions, details, flags, strict=True):
        decided, success, cycles = flag.item()
        seen = decision.tolist() if decided else [""] * len(DECISION_FIELDS)
        yield (*seen, int(success), cycles, *detail.tolist(), *origin)


def collect(
    path: Path,
    drill: InterceptDrill,
    venue: Venue,
    workers: Workers,
    *,
    successes: int,
    explore_deg: float,
    seed: int = 0,
    on_progress: Callable[[int], None] = lambda _: None,
) -> Collection:
    """Write every trial up to the last needed success. Progress counts successes."""
    policy = Policy("random", "one_turn", explore_deg=explore_deg)
    play_stretch = functools.partial(play, policy, venue=venue, run_id=uuid.uuid4().hex)
    shot_seed = derive_seed(seed, "collect")
    parts: list[Rows] = []
    spans: list[Span] = []
    trials = found = voided = 0
    while found < successes:
        if trials >= _PROBE_TRIALS and found < _HOPELESS_RATE * trials:
            raise InputError(
                f"drill '{drill.name}' hardly ever succeeds ({found} of {trials:,} trials): the"
                " ball must come within 14 m, and then within reach of one turn and a straight run"
            )
        # Ask for about as many as are still needed, so that no server plays on for nothing.
        expected = math.ceil((successes - found) * (trials + 1) / (found + 1))
        if trials >= _PROBE_TRIALS and trials + expected > _TRIAL_LIMIT:
            raise InputError(f"{successes:,} successes need more than {_TRIAL_LIMIT:,} trials")
        count = min(max(expected, 100), max(10 * trials, _PROBE_TRIALS))
        shots = Stretch(drill, shot_seed, trials, count if found else min(count, _PROBE_TRIALS))
        for played in map_stretches(play_stretch, Played, shots, [policy], venue, workers):
            parts.append(played.outcomes(drill.task))
            spans.append((played.started_s, played.ended_s))
            trials, found = trials + len(parts[-1]), found + int(_usable(parts[-1]).sum())
            voided += played.voided
            on_progress(min(found, successes))
    while (spare := found - successes) >= (last_found := int(_usable(parts[-1]).sum())):
        found -= last_found
        parts.pop()
    parts[-1] = parts[-1][: _usable(parts[-1]).nonzero()[0][last_found - spare - 1] + 1]
    *firsts, trials = itertools.accumulate(map(len, parts), initial=0)
    origin = (explore_deg, drill.name, played.server, drill.definition())
    rows = (  # A part at a time, so that no second copy of them all is made.
        _rows(part, drill.shots(shot_seed, first, len(part)), *origin)
        for first, part in zip(firsts, parts, strict=True)
    )
    write_table(path, _HEADER, itertools.chain.from_iterable(rows))
    seconds = busy_seconds(spans)
    return Collection(
        str(path), drill.name, played.server, trials, successes, explore_deg, voided, seconds, seed
    )
