"""A user's side of the bus: asking the league for trials, and showing it a training curve."""

import asyncio
import contextlib
import functools
import logging
import math
import threading
import time
import uuid
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from soccer_agent.errors import InputError, RunError
from soccer_agent.league import topics
from soccer_agent.league.bus import Bus
from soccer_agent.league.topics import Answer, Job
from soccer_agent.play.stretches import Played, Stretch
from soccer_agent.play.venue import Venue
from soccer_agent.policies.policy import Policy
from soccer_agent.tasks.intercept import InterceptDrill

_log = logging.getLogger(__name__)

_ASK_INTERVAL_S = 1.0
_FIRST_CONTACT_S = 10.0
_SILENCE_S = 60.0
_CURVE_INTERVAL_S = 0.3

_reached: set[str] = set()  # A broker that has answered once may be restarting, so gets longer.


def submit(policy: Policy, stretch: Stretch, venue: Venue, run_id: str) -> Played:
    if not isinstance(drill := stretch.drill, InterceptDrill):
        if drill.task.file:
            raise InputError("the league's bus carries data, never code: give it a drill of shots")
        raise InputError(f"a league plays only shots or keepaway, and '{drill.name}' is neither")
    shots = topics.Shots(drill, stretch.seed, stretch.first, stretch.count, stretch.misses)
    played = _have_played(venue, run_id, policy, shots=shots)
    if len(played.packed_outcomes) != shots.count * drill.task.outcome_type.itemsize:
        raise RunError("the league answered with another number of trials than it was asked for")
    return played


def submit_timed(
    keepers: Policy, takers: Policy, stretch: Stretch, most_cycles: int, venue: Venue, run_id: str
) -> Played:
    asked = topics.Keepaway(**structs.asdict(stretch), takers=takers, most_cycles=most_cycles)
    played = _have_played(venue, run_id, keepers, keepaway=asked)
    if (
        not played.packed_outcomes
        or len(played.packed_outcomes) % asked.drill.task.outcome_type.itemsize
    ):
        raise RunError("the league answered with no whole episodes")
    return played


def _have_played(venue: Venue, run_id: str, policy: Policy, **work: Any) -> Played:
    job_id = uuid.uuid4().hex
    job = Job(job_id, run_id or job_id, policy, protocol=venue.protocol, **work)  # type: ignore[arg-type]
    answer = asyncio.run(_ask(Bus(f"{venue.host}:{venue.port}"), job))
    if not answer.played:
        raise (InputError if answer.state == "refused" else RunError)(answer.error)
    return answer.played


@functools.cache
def _say_queued(run_id: str) -> None:
    _log.warning("The league is busy; this job is queued.")


async def _ask(bus: Bus, job: Job) -> Answer:
    """Ask until the job is over. That outlasts a restart of the broker or of the trainer."""
    answers: asyncio.Queue[Answer] = asyncio.Queue(1)
    bus.on(topics.answers(job.id), lambda answer: _replace(answers, answer))
    asked_s, answered_s, started_s = -math.inf, time.monotonic(), time.monotonic()
    async with bus.running(essential=True):
        while True:
            if bus.connected and time.monotonic() - asked_s > _ASK_INTERVAL_S:
                asked_s = time.monotonic()
                bus.post(topics.JOBS, job)
            try:
                async with asyncio.timeout(0.2 if asked_s > 0 else 0.002):
                    answer = await answers.get()
            except TimeoutError:
                patience_s = _SILENCE_S if bus.address in _reached else _FIRST_CONTACT_S
                if time.monotonic() - answered_s > patience_s:
                    who = "trainer" if bus.connected else "MQTT broker"
                    text = f"no {who} answered at {bus.address} for {patience_s:g} s"
                    raise RunError(text if bus.connected else bus.refusal or text) from None
                continue
            _reached.add(bus.address)
            answered_s = time.monotonic()
            if answer.state not in ("queued", "playing"):
                return answer
            if answer.state == "queued" and answered_s - started_s > 2 * _ASK_INTERVAL_S:
                _say_queued(job.run)


def _replace(answers: asyncio.Queue[Answer], answer: Answer) -> None:
    if answers.full():
        answers.get_nowait()
    answers.put_nowait(answer)


@contextlib.contextmanager
def training_curve(venue: Venue, title: str) -> Iterator[list[tuple[int, float, float]]]:
    """Yield a list for (generation, best, mean), which a thread publishes as it grows."""
    points: list[tuple[int, float, float]] = []
    over = threading.Event()

    async def publish() -> None:
        async with Bus(f"{venue.host}:{venue.port}").running() as bus:
            while True:
                last = await asyncio.to_thread(over.wait, _CURVE_INTERVAL_S)
                stride = len(points) // topics.MAX_CURVE_POINTS + 1
                bus.post(topics.TRAINING, topics.Curve(title, points[::-stride][::-1]))
                if last:
                    return await bus.flush(1.0)

    thread = threading.Thread(target=asyncio.run, args=[publish()], daemon=True)
    thread.start()
    try:
        yield points
    finally:
        over.set()
        thread.join()
