"""The trainer: sets shots up, checks that the set-up took, and judges from true positions."""

import asyncio
import itertools
import math
import random
import time

import numpy as np

from soccer_agent.agents.cue import DEFENDERS, SHOOTERS, Cue
from soccer_agent.agents.ledger import Frame, Ledger, Verdict
from soccer_agent.client import Scene, TrainerClient
from soccer_agent.compiled import Record
from soccer_agent.errors import RunError
from soccer_agent.protocol import ProtocolError
from soccer_agent.protocol.commands import ChangeMode, Command, MoveBall, MovePlayer, Recover
from soccer_agent.protocol.messages import BallState, Ok, PlayerState
from soccer_agent.sim.settings import ServerSettings
from soccer_agent.sim.trial import IN_PLAY, OUTCOME, SHOT, judge, set_up

_OWN_SETTLE_CYCLES = 2  # One for the dash that cannot be cancelled, one to see the ball at rest.
_GUEST_SETTLE_CYCLES = (3, 5)  # Random, so that the kick cannot be timed.
_WARM_UP_CYCLES = 3
_STALL_S = 1.2  # At 1.25 s a lock-step server goes on without the late client.
_REPORT_WAIT_S = 1.0
_PLACED_M, _PLACED_DEG = 0.01, 1.0
_FALSE_START_M, _FALSE_START_DEG = 0.05, 5.0


class LateError(RunError):
    """An agent did not come, or kept trials from counting, past its deadline."""


class VoidError(Exception):
    """A fault has touched the trial in play."""


def _off(mover: BallState, x: float, y: float) -> float:
    return math.hypot(mover.x_m - x, mover.y_m - y)


def _turned_deg(player: PlayerState, heading_deg: float) -> float:
    return abs(math.remainder(player.body_deg - heading_deg, 360))


def _rests(mover: BallState, x: float, y: float) -> bool:
    return _off(mover, x, y) + math.hypot(mover.vx_m, mover.vy_m) < _PLACED_M


def warm_up_rules() -> None:
    """Compile now: a server waits only 1.25 s for the trainer."""
    set_up(np.zeros(1, SHOT)[0])
    judge(np.zeros(1, OUTCOME)[0], 0.0, 0.0, 0.0, 0.0, ServerSettings().packed()[0])


class Trainer:
    """Between calls it holds the current cycle open, so the next set-up wastes none."""

    def __init__(
        self, client: TrainerClient, defenders: str = DEFENDERS, shooters: str = SHOOTERS
    ) -> None:
        self.client = client
        self.scene: Scene | None = None
        self.track: list[Frame] = []  # Of the trial in play.
        self._defenders, self._shooters = defenders, shooters
        # Never the same ids twice, even after a restart, so an old report can join no new trial.
        self._trial_ids = itertools.count(time.time_ns() // 1000)

    async def step(self, *commands: Command) -> Scene:
        if self.scene:
            self.client.act(*commands)
        self.scene = await self.client.receive()
        return self.scene

    async def gather(self, patience_s: float) -> None:
        """Wait until both players are on the pitch and the clock runs."""
        deadline, ready_cycles, late = time.monotonic() + patience_s, 0, "the clock"
        scene = await self.step()
        while ready_cycles < _WARM_UP_CYCLES:
            if time.monotonic() > deadline:
                raise LateError(f"{late} did not start within {patience_s:g} s")
            if absent := self._absent(scene):
                late, ready_cycles = absent, 0
                # Only outside play can a player reconnect; and a free-running server would spin.
                await asyncio.sleep(0.02)
                scene = await self.step(*[ChangeMode("before_kick_off")] * (scene.cycle > 0))
                continue
            before = scene.cycle
            scene = await self.step(*[ChangeMode("play_on")] * (ready_cycles == 0))
            ready_cycles = ready_cycles + 1 if scene.cycle > before else 0

    async def play(self, ledger: Ledger, settings: ServerSettings, patience_s: float) -> None:
        """Play until every shot of the ledger has a valid trial."""
        packed = settings.packed()[0]
        ledger.started_s = ledger.started_s or time.time()
        try:
            await self.gather(patience_s)
            ledger.progress_s = time.monotonic()
            while not ledger.finished:
                if time.monotonic() - ledger.progress_s > patience_s:
                    raise LateError(f"no trial counted for {patience_s:g} s: {ledger.last_fault}")
                if ledger.unplayed:
                    await self._attempt(ledger, packed, patience_s)
                else:
                    await self._await_reports(ledger)
        finally:
            ledger.void_unreported("the connection was lost")

    async def _attempt(self, ledger: Ledger, settings: Record, patience_s: float) -> None:
        number = ledger.unplayed.popleft()
        shot, ours = ledger.shots[number - ledger.first_shot], ledger.policy_id is not None
        try:
            ledger.add_verdict(*await self.trial(shot, number, settings, ours=ours))
        except (VoidError, ProtocolError) as fault:
            ledger.void(number, str(fault))
            # These few cycles also let a kick that was already cued go by.
            await self.gather(patience_s)
        except BaseException:  # Cancellation too: the ledger outlives this connection.
            ledger.void(number, "the connection was lost")
            raise

    async def _await_reports(self, ledger: Ledger) -> None:
        deadline = time.monotonic() + _REPORT_WAIT_S
        closing = Cue(next(self._trial_ids), 0, 0.0, 0).announce()
        while ledger.unreported and time.monotonic() < deadline:
            await self.step(closing)
        ledger.void_unreported("the defender's report did not arrive")

    def _absent(self, scene: Scene) -> str | None:
        for role, team in (("shooter", self._shooters), ("defender", self._defenders)):
            if f'"{team}"' not in scene.view.text:
                return f"the {role} (team {team})"
        return None

    def _player(self, scene: Scene, team: str) -> PlayerState:
        if player := scene.view.player_of(team):
            return player
        raise VoidError(f"{self._absent(scene)} left")

    async def _next_cycle(self, scene: Scene, *commands: Command) -> Scene:
        asked_s = time.monotonic()
        following = await self.step(*commands)
        if time.monotonic() - asked_s > _STALL_S:
            raise VoidError("a player, most likely the defender, held up a cycle for over 1.2 s")
        if following.cycle != scene.cycle + 1:
            raise VoidError("the trainer missed a cycle")
        return following

    async def trial(
        self, shot: Record, number: int, settings: Record, *, ours: bool = True
    ) -> tuple[int, Verdict]:
        """Play the shot with this number once, and return the trial's id and its verdict."""
        trial = next(self._trial_ids)
        x, y, *_, power, _ = shot.item()
        ball_x, ball_y, shooter_x, shooter_y, heading_deg, facing_deg = set_up(shot)
        scene = self.scene or await self.step()
        shooter, defender = (
            self._player(scene, self._shooters),
            self._player(scene, self._defenders),
        )
        moves = (
            MovePlayer(defender.team, defender.number, x, y, facing_deg, 0, 0),
            MoveBall(ball_x, ball_y),
            MovePlayer(shooter.team, shooter.number, shooter_x, shooter_y, heading_deg, 0, 0),
        )
        for _ in range((_OWN_SETTLE_CYCLES if ours else random.randint(*_GUEST_SETTLE_CYCLES)) - 1):
            scene = await self.step(*moves)
        cue = Cue(trial, number, power, scene.cycle + 1).announce()
        scene = await self._next_cycle(scene, moves[0], Recover(), cue)

        shooter, defender = (
            self._player(scene, self._shooters),
            self._player(scene, self._defenders),
        )
        # A guest that will not stand still is no fault of ours: it gets a false start.
        defender_placed = not ours or (
            _rests(defender, x, y)
            and _turned_deg(defender, facing_deg) <= _PLACED_DEG
            and abs(defender.neck_deg) <= _PLACED_DEG
        )
        if not (
            defender_placed
            and _rests(scene.view.ball, ball_x, ball_y)
            and _rests(shooter, shooter_x, shooter_y)
            and _turned_deg(shooter, heading_deg) <= _PLACED_DEG
        ):
            raise VoidError("the reset did not take")

        outcome = np.zeros(1, OUTCOME)[0]
        track = self.track = [(ball_x, ball_y, x, y, facing_deg)]
        while True:
            scene = await self._next_cycle(scene)
            if any(type(answer) is Ok and answer.command == "move" for answer in scene.messages):
                raise VoidError("a move of the trainer came late")
            ball, defender = scene.view.ball, self._player(scene, self._defenders)
            if len(track) == 1:
                if ball.vx_m == ball.vy_m == 0:
                    raise VoidError("the shooter did not kick")
                outcome["false_start"] = (
                    _off(defender, x, y) > _FALSE_START_M
                    or _turned_deg(defender, facing_deg) > _FALSE_START_DEG
                )
            track.append((ball.x_m, ball.y_m, defender.x_m, defender.y_m, defender.body_deg))
            if judge(outcome, ball.x_m, ball.y_m, defender.x_m, defender.y_m, settings) != IN_PLAY:
                return trial, Verdict(number, outcome, scene.cycle, track)
