"""Scoring keepaway: the time played, over the episodes that ended in it.

A run is one long row of episodes, cut at its budget of cycles. Workers play stretches of whole
episodes, so however many they are, only the last episode of the row is unfinished.
"""

import functools
import math
import uuid
from collections import Counter
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from evaluation.results import TimedResult, Timing
from evaluation.scoring import scoring_starts
from evaluation.statistics import duration_interval
from soccer_agent.dispatch import Span, busy_seconds, map_timed, stretch_cycles
from soccer_agent.play.stretches import REPLAYS_OF_A_KIND, Played, Replay, Stretch
from soccer_agent.play.timed import Sides
from soccer_agent.play.venue import Venue
from soccer_agent.play.workers import Workers
from soccer_agent.sim.keepaway import TAKE_CYCLES
from soccer_agent.sim.physics import CYCLES_A_SECOND
from soccer_agent.tasks.drill import Drill
from soccer_agent.tasks.task import Task, Verdict

DEFAULT_CYCLES = 100_000
COUNTS = ("episodes", "taken", "out", "passes", "stoppages", "faults")
_FIRST_STRETCHES = 2  # They tell how many more the budget will need.


class _Row(Struct):
    """The episodes so far. `lengths` counts the finished ones by their cycles."""

    budget: int
    lengths: Counter[int]
    servers: set[str]
    spans: list[Span] = []
    replays: list[tuple[Replay, int]] = []
    cycles: int = 0
    taken: int = 0
    passes: float = 0.0
    stoppages: int = 0
    faults: int = 0

    def add(self, played: Played, task: Task) -> None:
        outcomes = played.outcomes(task)
        lengths = outcomes["cycles"].astype(np.int64)
        ends = self.cycles + np.cumsum(lengths)
        counted = np.clip(self.budget - (ends - lengths), 0, lengths)
        ended = (ends <= self.budget) & (outcomes["verdict"] != Verdict.IN_PLAY)
        self.cycles += int(counted.sum())
        self.lengths.update(lengths[ended].tolist())
        self.taken += int((outcomes["taken_cycles"][ended] >= TAKE_CYCLES).sum())
        self.passes += float(outcomes["passes"] @ (counted / lengths))
        self.stoppages += played.stoppages
        self.faults += played.voided
        self.servers.add(played.server)
        self.spans.append((played.started_s, played.ended_s))
        self.replays += zip(played.replays, lengths.tolist(), strict=False)


def time_sides(
    sides: Sides,
    drill: Drill,
    venue: Venue,
    workers: Workers,
    *,
    cycles: int = DEFAULT_CYCLES,
    seed: int = 0,
    on_progress: Callable[[int], None] = lambda _: None,
) -> Timing:
    """Play the keepers against the takers for this many cycles. Progress counts cycles."""
    row, size, done = _Row(cycles, Counter(), set()), stretch_cycles(venue), 0
    play = functools.partial(map_timed, sides, venue, workers, uuid.uuid4().hex)
    seed_of_starts = scoring_starts(drill, seed, 1).seed
    while (left := cycles - row.cycles) > 0:
        # A stretch finishes its last episode, so it is longer than its size.
        count = left * done // row.cycles if done else min(_FIRST_STRETCHES, left // size)
        stretches = (
            Stretch(drill, seed_of_starts, index * size, size, REPLAYS_OF_A_KIND * (index == 0))
            for index in range(done, done + max(count, 1))
        )
        for played in play(stretches, max(count, 1), left):
            done += 1
            row.add(played, drill.task)
            on_progress(row.cycles)
            if row.cycles == cycles:  # Long episodes can meet the budget early.
                break
    episodes = row.lengths.total()
    low, high = duration_interval(row.lengths, cycles)
    result = TimedResult(
        policy=sides.keepers.name,
        against=sides.takers.name,
        drill=drill.name,
        server=" + ".join(sorted(row.servers)),
        episodes=episodes,
        cycles=cycles,
        mean_seconds=cycles / CYCLES_A_SECOND / episodes if episodes else None,
        ci95=(low / CYCLES_A_SECOND, high / CYCLES_A_SECOND if math.isfinite(high) else None),
        taken=row.taken,
        out=episodes - row.taken,
        passes=round(row.passes),
        stoppages=row.stoppages,
        faults=row.faults,
        seconds=busy_seconds(row.spans),
        seed=seed,
    )
    return Timing(result, drill, dict(sorted(row.lengths.items())), row.replays)


def seconds_text(mean_s: float | None) -> str:
    return "no end" if mean_s is None else f"{mean_s:,.1f} s"


def seconds_range(interval: tuple[float, float | None]) -> str:
    low_s, high_s = interval
    return f"over {low_s:,.1f} s" if high_s is None else f"{low_s:,.1f} to {high_s:,.1f} s"


def timed_row(result: TimedResult) -> list[str]:
    """Return the keepers, their time, its interval and the `COUNTS`, for a table."""
    counts = (f"{result[count]:,}" for count in COUNTS)
    return [result.policy, seconds_text(result.mean_seconds), seconds_range(result.ci95), *counts]
