"""The league's long-lived trainer, which takes jobs from the bus one run at a time."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import structs

from soccer_agent.client import ServerLostError
from soccer_agent.compiled import Record
from soccer_agent.errors import InputError
from soccer_agent.league import topics
from soccer_agent.league.bus import Bus
from soccer_agent.league.players import stay_on_pitch
from soccer_agent.league.topics import Answer, Job, Score
from soccer_agent.play.assumptions import describe_server
from soccer_agent.play.ledger import Judged, Ledger
from soccer_agent.play.loop import Limits
from soccer_agent.play.onlooker import Onlooker
from soccer_agent.play.referee import compile_rules
from soccer_agent.play.standalone import Address
from soccer_agent.play.stretches import Played, Replay, Stretch, fingerprint
from soccer_agent.play.timed_session import look_on
from soccer_agent.play.trainer import LateError, Trainer, join_as_trainer
from soccer_agent.tasks.drill import Drill
from soccer_agent.tasks.intercept import INTERCEPT, SHOOTER
from soccer_agent.tasks.task import Task, Verdict

PATIENCE_S = 60.0
_IDLE_S = 0.5  # Between an idle league's cycles; well under the 1.25 s that the server waits.
_LEASE_S = 10.0  # A job that nobody has asked after for this long has lost its submitter.
_TURN_GRACE_S = 1.0  # How long a run keeps its turn between two of its jobs.
_SHOW_INTERVAL_S = 0.3
_MAX_JOBS = 64


@dataclass
class _Entry:
    job: Job
    asked_s: float
    is_playing: bool = False
    ledger: Ledger | None = None  # It outlives a lost server, so the job goes on where it was.


class _JobQueue:
    def __init__(self, broker: str, task: Task) -> None:
        self.bus, self._task = Bus(broker, "trainer"), task
        self._queue: dict[str, _Entry] = {}
        self._answers: dict[str, Answer] = {}
        self._progress: dict[tuple[str, str], Score] = {}
        roles: list[topics.Role] = ["keepers", "takers"] if task.is_timed else ["defender"]
        self._players = {role: topics.Status(role) for role in roles}
        self._news = asyncio.Event()
        self._run, self._turn_ends_s = "", 0.0
        self._shown_s = {False: 0.0, True: 0.0}
        self._on_pitch_s = time.monotonic()
        self.bus.on(topics.JOBS, self._on_job)
        self.bus.on(topics.REPORTS, self._on_reports)
        for role in roles:
            self.bus.on(topics.status(role), self._on_status)

    async def serve(self, trainer: Trainer) -> None:
        await trainer.step()
        if not trainer.client.server_parameters:
            raise ServerLostError("the server did not send its parameters")
        try:
            while True:
                if not (entry := self._next_entry()):
                    await self._idle(trainer)
                    continue
                try:
                    self._finish(entry, Answer("done", await self._play(trainer, entry)))
                except InputError as error:
                    self._finish(entry, Answer("refused", error=str(error)[:1000]))
                except LateError as error:
                    self._finish(entry, Answer("failed", error=str(error)))
        finally:
            self._on_pitch_s = time.monotonic()

    def on_trouble(self, trouble: str) -> None:
        if time.monotonic() - self._on_pitch_s > PATIENCE_S:
            for entry in list(self._queue.values()):
                self._finish(entry, Answer("failed", error=trouble))

    def _on_job(self, job: Job) -> None:
        if answer := self._answers.get(job.id):
            pass
        elif job.id not in self._queue and len(self._queue) >= _MAX_JOBS:
            answer = Answer("failed", error=f"the league's queue is full at {_MAX_JOBS} jobs")
        else:
            entry = self._queue.setdefault(job.id, _Entry(job, 0.0))
            entry.asked_s = time.monotonic()
            answer = Answer("playing" if entry.is_playing else "queued")
            self._news.set()
        self.bus.post(topics.answers(job.id), answer)

    def _on_reports(self, batch: topics.Reports) -> None:
        for entry in self._queue.values():
            if entry.ledger:
                for report in batch.reports:
                    entry.ledger.add_report(report)

    def _on_status(self, status: topics.Status) -> None:
        self._players[status.role] = status
        self._news.set()

    def _next_entry(self) -> _Entry | None:
        now_s = time.monotonic()
        self._queue = {
            job_id: entry
            for job_id, entry in self._queue.items()
            if entry.is_playing or now_s - entry.asked_s < _LEASE_S
        }
        own = [entry for entry in self._queue.values() if entry.job.run == self._run]
        waiting = own or (list(self._queue.values()) if now_s > self._turn_ends_s else [])
        return waiting[0] if waiting else None

    async def _idle(self, trainer: Trainer) -> None:
        self._news.clear()
        with contextlib.suppress(LateError):
            await trainer.gather(_IDLE_S)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_IDLE_S):
                await self._news.wait()

    async def _play(self, trainer: Trainer, entry: _Entry) -> Played:
        job, drill = entry.job, entry.job.stretch.drill
        self._run = job.run
        if drill.task is not self._task:
            ours = " against ".join(f"{role.count} {role.name}" for role in self._task.roles)
            raise InputError(
                f"this league plays {self._task.name} with {ours}, and so not drill '{drill.name}'"
            )
        trainer.check(drill, job.protocol)
        policy_id = await self._assign(trainer, job)
        entry.is_playing = True
        server = describe_server(trainer.client.server_parameters, trainer.release, job.protocol)
        nothing = Score(job.run, job.policy.name, drill.name, server, 0, 0, 0, 0)
        before = self._progress.get((job.run, policy_id), nothing)
        if isinstance(trainer, Onlooker):
            played, progress = await self._play_keepaway(trainer, job, before)
        else:
            played, progress = await self._play_shots(trainer, entry, policy_id, before)
        self._progress[job.run, policy_id] = progress
        self._post_progress(progress)
        return played

    async def _assign(self, trainer: Trainer, job: Job) -> str:
        """Have the players take the job's policies, and return the id that they confirm."""
        takers = job.keepaway.takers if job.keepaway else None
        for side, policy in zip(self._task.roles, (job.policy, takers), strict=True):
            if policy:
                policy.skill_for(side)
        assigned = job.policy, job.stretch.seed, job.stretch.drill.server.commands, takers
        policy_id = fingerprint(*assigned)
        self.bus.post(topics.POLICY, topics.Assignment(policy_id, *assigned))
        deadline = time.monotonic() + PATIENCE_S
        for role in self._players:
            while self._players[role].policy_id != policy_id:
                if time.monotonic() > deadline:
                    raise LateError(f"the {role} did not confirm a policy within {PATIENCE_S:g} s")
                await self._idle(trainer)
            if (protocol := self._players[role].protocol) != job.protocol:
                raise InputError(
                    f"the league's side '{role}' speaks protocol {protocol}, not {job.protocol};"
                    f" start the league with SOCCER_PROTOCOL={job.protocol}"
                )
        return policy_id

    async def _play_shots(
        self, trainer: Trainer, entry: _Entry, policy_id: str, before: Score
    ) -> tuple[Played, Score]:
        shots = entry.job.stretch
        ledger = entry.ledger or Ledger(shots.drill, shots.draw(), shots.first, policy_id)

        def progress() -> Score:
            return structs.replace(
                before,
                trials=before.trials + len(ledger.tracks),
                successes=before.successes + int(ledger.outcomes["success"].sum()),
                voided=before.voided + ledger.voided,
            )

        def show(judged: Judged) -> None:
            success = bool(judged.outcome["success"])
            if judged.track and self._may_show(success):
                self._show(shots, Replay.of(shots.drill, judged.start, success, judged.track))
                self._post_progress(progress())

        entry.ledger, ledger.on_count = ledger, show
        await ledger.fill(trainer, PATIENCE_S)
        return Played.of(ledger, before.server, time.time(), shots.misses), progress()

    async def _play_keepaway(
        self, onlooker: Onlooker, job: Job, score: Score
    ) -> tuple[Played, Score]:
        asked = job.keepaway
        assert asked

        def show(outcome: Record, replay: Callable[[], Replay]) -> None:
            nonlocal score
            ended, cycles = int(outcome["verdict"] != Verdict.IN_PLAY), int(outcome["cycles"])
            score = structs.replace(
                score, trials=score.trials + ended, cycles=score.cycles + cycles
            )
            if self._may_show(False):
                self._show(asked, replay())
                self._post_progress(score)

        def count_faults() -> int:
            return sum(status.faults for status in self._players.values())

        await onlooker.gather(PATIENCE_S)
        limits = Limits(asked.count, asked.most_cycles)
        played = await look_on(onlooker, asked, limits, score.server, count_faults, show)
        return played, score

    def _may_show(self, success: bool) -> bool:
        return self.bus.connected and time.monotonic() > self._shown_s[success]

    def _show(self, stretch: Stretch, replay: Replay) -> None:
        self._shown_s[replay.success] = time.monotonic() + _SHOW_INTERVAL_S
        shown = topics.Shown(replay, stretch.drill.server.reach_m, self._task.scored.count)
        self.bus.post(topics.PITCH, shown)

    def _post_progress(self, score: Score) -> None:
        runs_waiting = len({entry.job.run for entry in self._queue.values()} - {score.run})
        self.bus.post(topics.PROGRESS, structs.replace(score, runs_waiting=runs_waiting))

    def _finish(self, entry: _Entry, answer: Answer) -> None:
        del self._queue[entry.job.id]
        if entry.ledger:  # Its callback refers back to it, and the collector comes by only rarely.
            entry.ledger.tracks.clear()
        self._answers[entry.job.id] = answer
        self._turn_ends_s = time.monotonic() + _TURN_GRACE_S
        self.bus.post(topics.answers(entry.job.id), answer)
        if len(self._answers) > 4 * _MAX_JOBS:
            del self._answers[next(iter(self._answers))]
        if len(self._progress) > _MAX_JOBS:
            del self._progress[next(iter(self._progress))]


async def serve_trainer(address: Address, broker: str, drill: Drill) -> None:
    """The league plays every drill of this one's task that its server is set up for."""
    task = drill.task
    if not (task.is_timed or task is INTERCEPT):
        raise InputError(f"a league plays only shots or keepaway, and '{drill.name}' is neither")
    compile_rules(drill)
    jobs, teams = _JobQueue(broker, task), (address.team, SHOOTER.team)
    trainer_type = Onlooker if task.is_timed else Trainer
    await stay_on_pitch(
        jobs.bus,
        lambda: join_as_trainer(address.host, address.port, task, teams, trainer_type=trainer_type),
        jobs.serve,
        jobs.on_trouble,
    )
