"""`Episodes` in a learner's terms: spaces, arrays, rewards and infos. Every form stands on it."""

import weakref
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import ArrayLike

from soccer_agent.compiled import explain_compile_errors
from soccer_agent.envs import arrays, picture
from soccer_agent.errors import InputError
from soccer_agent.play.batch import BatchEpisodes
from soccer_agent.play.episodes import Episodes, Floats, Mask, lineup_of
from soccer_agent.play.live import LiveEpisodes
from soccer_agent.play.timed_live import TimedLiveEpisodes
from soccer_agent.play.venue import Venue
from soccer_agent.player.interface import View
from soccer_agent.policies.catalogue import PolicyLike, load_policy
from soccer_agent.policies.encoding import (
    ActionEncoding,
    AnyEncoding,
    Array,
    Choice,
    ObservationEncoding,
)
from soccer_agent.policies.policy import Policy
from soccer_agent.policies.role_encodings import action_encodings, observation_encoding
from soccer_agent.sim.physics import CYCLES_A_SECOND, Rows
from soccer_agent.sim.settings import ServerSettings
from soccer_agent.tasks.catalogue import AnyDrill, load_drill
from soccer_agent.tasks.drill import Drill
from soccer_agent.tasks.task import Task, Verdict

# NumPy is slow to compare with an enum.
_SUCCESS, _MISS = Verdict.SUCCESS.value, Verdict.MISS.value


class Learner(NamedTuple):
    """A player whom the caller drives. `is_scored`: it is of the scored role's team."""

    name: str
    seat: int
    observations: ObservationEncoding
    actions: AnyEncoding
    is_scored: bool

    def observation_space(self) -> Box[Any]:
        return Box(self.observations.low, self.observations.high)

    def action_space(self) -> Any:
        if isinstance(self.actions, Choice):
            return Discrete(self.actions.width)
        return Box(-1.0, 1.0, (self.actions.width,), np.float32)


class Restart(NamedTuple):
    """The episodes that begin anew in place of a step, and their starts."""

    starts: Rows
    where: Mask


class Step(NamedTuple):
    """What one learner gets from a cycle of one episode, in Gymnasium's order."""

    observation: Array
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class Arena:
    """`count` episodes side by side; or with None, one that may be live.

    `actions` replaces the encoding that has every move, and `tells_truth` puts the true state in
    the infos. The other arguments are the user's, as `parallel_env` describes them.
    """

    _until_asked = False

    def __init__(
        self,
        drill: AnyDrill,
        server: str,
        protocol: int | None = None,
        render_mode: str | None = None,
        *,
        observations: View = "beliefs",
        roles: Collection[str] = (),
        against: PolicyLike | None = None,
        count: int | None = None,
        threads: int = 1,
        actions: ActionEncoding | None = None,
        tells_truth: bool = True,
        values: dict[str, Any],
    ) -> None:
        if not isinstance(server, str):
            raise InputError(
                "`server` names where to play; give a server setting as an argument of its own,"
                " such as ball_rand=0.1"
            )
        self.render_mode = picture.checked_render_mode(render_mode)
        self.drill = _changed(load_drill(drill), values)
        protocol = self.drill.protocol_for(protocol)
        venue = Venue.parse(server, protocol)
        task, roles = self.drill.task, [roles] if isinstance(roles, str) else roles
        lineup, until_asked = lineup_of(task, observations, roles), self._until_asked
        if task.is_timed and task.roles[1].name not in lineup:
            lineup[task.roles[1].name] = _takers(task, against)
        elif against:
            raise InputError("`against` names keepaway's takers, where no learner plays them")
        self.episodes: Episodes
        with explain_compile_errors(f"task '{task.name}'"):
            if venue.kind == "batch":
                self.episodes = BatchEpisodes(
                    self.drill,
                    count or 1,
                    protocol,
                    lineup,
                    until_asked=until_asked,
                    threads=threads,
                )
            elif count is None and task.is_timed:
                self.episodes = TimedLiveEpisodes(
                    self.drill, venue, lineup, until_asked=until_asked
                )
            elif count is None:
                self.episodes = LiveEpisodes(self.drill, venue, lineup)
            else:
                raise InputError(
                    "the native vector form runs on batch; use vectorization_mode='async'"
                )
        self.close = weakref.finalize(self, self.episodes.close)  # Also when it is dropped.
        learners = [_learner(task, seat, observations, actions) for seat in self.episodes.seats]
        self.learners = self._seat_learners(learners)
        self._tells_truth, self._is_timed = tells_truth, task.is_timed
        self._rows = () if count is None else (count,)
        count, fields = self.episodes.count, max(one.actions.fields for one in learners)
        self._actions = np.zeros((count, len(learners), fields))
        self._encodings = {one.seat: one.observations.for_rows(count) for one in learners}
        self._rewarded_cycles = np.zeros(count, np.int32)
        # Compile now, and not in a cycle that a live server holds open.
        self._decode([np.zeros((*self._rows, one.actions.width)) for one in self.learners])
        self.state()

    def _seat_learners(self, learners: list[Learner]) -> list[Learner]:
        return learners

    @property
    def verdicts(self) -> Rows:
        return self.episodes.outcomes["verdict"]

    def only_learner(self) -> Learner:
        if len(self.learners) > 1:
            raise InputError(
                f"Gymnasium has one learner, and drill '{self.drill.name}' has"
                f" {len(self.learners)}; use soccer_agent.envs.parallel_env"
            )
        return self.learners[0]

    def draw_start(self, random: np.random.Generator) -> Rows:
        return self.drill.starts(draw_seed(random), 0, 1)

    def reset(self, starts: Rows, where: Mask | None = None) -> None:
        self.episodes.reset(starts, where)
        if self._is_timed:
            self._rewarded_cycles[slice(None) if where is None else where] = 0

    def rewards(self, verdicts: Rows, restart: Restart | None = None) -> list[Floats]:
        """Return each learner's: 1 for a verdict in its favour; or in keepaway the seconds that
        have passed, which count against the takers."""
        if not self._is_timed:
            return [
                (verdicts == (_SUCCESS if one.is_scored else _MISS)).astype(np.float64)
                for one in self.learners
            ]
        cycles = self.episodes.outcomes["cycles"]
        if restart:  # A new episode's opening counts with its first step.
            cycles = cycles * ~restart.where
            self._rewarded_cycles[restart.where] = 0
        seconds = (cycles - self._rewarded_cycles) / CYCLES_A_SECOND
        self._rewarded_cycles[:] = cycles
        return [seconds * (1 if one.is_scored else -1) for one in self.learners]

    def step(self, actions: Sequence[ArrayLike], restart: Restart | None = None) -> None:
        """Play a cycle, with an action or an array of actions for each learner."""
        self._decode(actions)
        if restart and isinstance(self.episodes, BatchEpisodes):
            self.episodes.step(self._actions, *restart)
        else:
            self.episodes.step(self._actions)

    def _decode(self, actions: Sequence[ArrayLike]) -> None:
        for index, (learner, own) in enumerate(zip(self.learners, actions, strict=True)):
            arrays.decode(learner.actions, own, self._rows, self._actions[:, index])

    def observe(self, learner: Learner) -> Array:
        return self._encodings[learner.seat].encode(self.episodes.observe(learner.seat))

    def state(self) -> tuple[Floats, Floats]:
        """Return the ball's and the players' true state in each episode."""
        movers = self.episodes.movers
        arrays.fill_state(movers, numbers := np.empty((*movers.shape, arrays.PLAYER_NUMBERS)))
        return numbers[:, 0, : arrays.BALL_NUMBERS], numbers[:, 1:]

    def truth(self, won: Mask | list[bool]) -> dict[str, Any]:
        """Return the infos that every step has, with a row for each episode."""
        if not self._tells_truth:
            return {}
        ball, players = self.state()
        return {"ball": ball, "players": players} | ({} if self._is_timed else {"is_success": won})

    def render(self, episode: int = 0) -> picture.Image | None:
        if self.render_mode is None:
            return None
        return picture.draw(self.drill, self.episodes.movers[episode])

    def reset_one(self, random: np.random.Generator) -> list[Step]:
        """Begin the one episode. If its opening settles it, the first step says so."""
        with explain_compile_errors(f"task '{self.drill.task.name}'"):
            self.reset(self.draw_start(random))
            nothing = [np.zeros(1)] * len(self.learners)
            return self._steps(Verdict.IN_PLAY, nothing, {"server": self.episodes.server})

    def step_one(self, actions: Sequence[ArrayLike]) -> list[Step]:
        self.step(actions)
        fault, verdicts = self.episodes.fault, self.verdicts
        return self._steps(
            verdicts.item(), self.rewards(verdicts), {"void": fault} if fault else {}
        )

    def _steps(self, verdict: int, rewards: list[Floats], news: dict[str, Any]) -> list[Step]:
        over, won = verdict != Verdict.IN_PLAY, verdict == Verdict.SUCCESS
        return [
            Step(
                observation=self.observe(learner)[0],
                reward=reward.item(),
                terminated=over,
                truncated="void" in news,
                info=news | {key: rows[0] for key, rows in self.truth([won]).items()},
            )
            for learner, reward in zip(self.learners, rewards, strict=True)
        ]


def draw_seed(random: np.random.Generator) -> int:
    return int(random.integers(2**63))


def _changed(drill: Drill, values: dict[str, Any]) -> Drill:
    """`server` is taken, so the settings in a drill's `server` table come one by one."""
    names = set(ServerSettings.__struct_fields__) - set(drill.__struct_fields__)
    changes = {name: value for name, value in values.items() if name not in names}
    if settings := {name: value for name, value in values.items() if name in names}:
        changes["server"] = settings
    return load_drill(drill, **changes) if changes else drill


def _takers(task: Task, against: PolicyLike | None) -> Policy:
    if not isinstance(takers := load_policy(against or "chasers", task.roles[1]).policy, Policy):
        raise InputError(
            "`against` takes a name or a model; to drive the takers, give roles='taker'"
        )
    return takers


def _learner(task: Task, seat: int, view: View, actions: ActionEncoding | None) -> Learner:
    role = task.seats[seat]
    if actions and actions not in action_encodings(role):
        raise InputError(f"task '{task.name}' is no interception; use SoccerAgent/Drill-v1")
    return Learner(
        name=f"{role.name}_{seat - task.seats.index(role)}",
        seat=seat,
        observations=observation_encoding(role, view),
        actions=actions or action_encodings(role, view)[0],
        is_scored=role.team == task.scored.team,
    )
