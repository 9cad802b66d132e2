"""What a task is made of: its roles, its drills' schema, its start and its verdict."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from soccer_agent.compiled import Record, inlined, module_hash
from soccer_agent.errors import InputError
from soccer_agent.player import beliefs
from soccer_agent.player.agent import AGENT, MAX_NOTES
from soccer_agent.player.interface import View
from soccer_agent.player.observing import observe_beliefs, observe_sight, observe_situation
from soccer_agent.player.skill import (
    Filled,
    Observe,
    Perceive,
    Skill,
    Tuning,
    obey,
    obey_without_kicks,
    observation_type,
)
from soccer_agent.protocol.commands import checked_team
from soccer_agent.sim.physics import Rows

if TYPE_CHECKING:
    from soccer_agent.tasks.drill import Drill
    from soccer_agent.tasks.task_files import TaskFile

TEAM_SIZE = 11
MAX_CYCLES_LIMIT = 6000  # A whole match.
MAX_LEAD_IN_CYCLES = 30


class Verdict(IntEnum):
    IN_PLAY = 0
    SUCCESS = 1
    MISS = 2


# What is known of every trial. A task's measures and its scored role's notes follow.
_OUTCOME = [
    ("verdict", "i4"),
    ("first_cycle", "i4"),  # 0, unless there is a lead-in.
    ("cycles", "i4"),
    ("success", "?"),
    ("false_start", "?"),
    ("two_legged", "?"),
    ("decided", "?"),
]
FIRST_NUMBER = np.dtype(_OUTCOME).itemsize // 8


class Driving(NamedTuple):
    """What a policy outside the compiled code observes, and the skill that obeys it."""

    observe: Observe
    skill: Skill


@dataclass(frozen=True, eq=False)
class Role:
    """One or more players of a team who have the same job.

    Attributes:
        observe: compiled; from an agent to the `NamedTuple` of numbers that its policy gets.
        may_kick: whether its policy's `Action` may kick.
        plays: compiled; the role's own policy, which gives an agent its command with `steer` or
            `kick`. Every role but the scored one needs this or an `opening_kick`.
        opening_kick: compiled; from a start to the power with which the player kicks straight
            ahead in cycle 0. It does nothing else, so with a power of 0 it is an obstacle.
        perceive: compiled; updates an agent's beliefs from its percept.
        waits_for_kick: the player must stand still until it sees the ball move. Nobody tells it
            when a trial begins, so its `perceive` must find that out.
        skills: the compiled policies that names and model files stand for, by kind.
        notes: names for the numbers that those skills note of a decision.
        own_views: these replace the views that every other role offers.
        agent_type: the record that its players think with.
    """

    name: str
    team: str
    count: int = 1
    _: KW_ONLY
    observe: Observe = observe_beliefs
    may_kick: bool = True
    plays: Callable[[Record], None] | None = None
    opening_kick: Callable[[Record], float] | None = None
    perceive: Perceive = beliefs.perceive
    waits_for_kick: bool = False
    skills: Mapping[str, Skill] = field(default_factory=dict)
    notes: Sequence[str] = ()
    own_views: Mapping[View, Driving] = field(default_factory=dict)
    agent_type: np.dtype[np.void] = AGENT

    def __post_init__(self) -> None:
        checked_team(self.team)
        if self.count < 1 or len(self.notes) > MAX_NOTES:
            raise InputError(f"role '{self.name}' needs a player, and at most {MAX_NOTES} notes")
        if not hasattr(observation_type(self.observe), "_fields"):
            raise InputError(f"annotate the `observe` of role '{self.name}' with its NamedTuple")

    @functools.cached_property
    def views(self) -> Mapping[View, Driving]:
        obedient = Skill(self.perceive, obey if self.may_kick else obey_without_kicks)
        return self.own_views or {
            "beliefs": Driving(self.observe, obedient),
            "sight": Driving(observe_sight, obedient),
            "situation": Driving(observe_situation, obedient),
        }

    def view(self, name: View) -> Driving:
        if not isinstance(name, str) or name not in self.views:
            offered = " or ".join(map(repr, self.views))
            raise InputError(f"the observations are {offered}, not {name!r}")
        return self.views[name]

    @functools.cached_property
    def own_skill(self) -> Skill | None:
        if not (plays := self.plays):
            return None

        @inlined
        def decide(agent: Record, tuning: Tuning) -> None:
            plays(agent)

        return Skill(self.perceive, decide)


@dataclass(eq=False)
class Task:
    """A skill to learn. Only `place` and `judge` touch true state.

    Attributes:
        drill: the `Drill` subclass that names the task's numbers.
        roles: the first one is scored. `players` holds their players in this order.
        place: compiled; `place(start, ball, players)` sets a trial up.
        judge: compiled; `judge(start, ball, players, outcome)` returns each cycle's `Verdict`.
        launch: compiled; `launch(start, ball)` places the ball anew just before cycle 1. The
            start's `lead_in` says for how many cycles the players act before that one.
        has_cost: speed is what counts, so results give the mean cycles with a miss as `max_cycles`.
        max_cycles: a trial that is still in play after these is a miss.
        measures: numbers that `judge` may keep in `outcome`. They start at 0.
        charted: the two ranges of the drill by which a report splits the successes; by default,
            the first two.
        is_timed: it is keepaway. A server's own referee begins and ends its episodes, and their
            length is the score. None is cut short: `max_cycles` is how much of its end is traced.
    """

    name: str
    drill: "type[Drill]"
    roles: Sequence[Role]
    place: Callable[[Record, Record, Rows], None]
    judge: Callable[[Record, Record, Rows, Record], Verdict]
    _: KW_ONLY
    launch: Callable[[Record, Record], None] | None = None
    has_cost: bool = False
    max_cycles: int = 100
    measures: Sequence[str] = ()
    charted: Sequence[str] = ()
    is_timed: bool = False
    file: "TaskFile | None" = field(default=None, init=False, repr=False)  # If it is a user's.

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise InputError(f"task '{self.name}' cannot be played: {problem}")
        if not self.is_timed:  # That drill finds its task by the sizes of its teams.
            self.drill.task = self

    def _problem(self) -> str | None:
        teams = [role.team for role in self.seats]
        if not self.roles or self.scored.opening_kick:
            return "its first role is the scored one, and cannot have an `opening_kick`"
        if len(set(teams)) > 2 or max(map(teams.count, teams)) > TEAM_SIZE:
            return f"a server takes two teams of up to {TEAM_SIZE} players"
        if len({role.name for role in self.roles}) < len(self.roles):
            return "two roles have the same name"
        if not 1 <= self.max_cycles <= MAX_CYCLES_LIMIT:
            return f"`max_cycles` must be from 1 to {MAX_CYCLES_LIMIT:,}"
        for role in self.roles[1:]:
            if bool(role.plays) == bool(role.opening_kick) and not self.is_timed:
                return f"role '{role.name}' needs either `plays` or an `opening_kick`"
        if not (isinstance(self.drill, type) and hasattr(self.drill, "start_ranges")):
            return "its drill must be the subclass of `Drill` itself"
        taken = [name for name, _ in _OUTCOME]
        if isinstance(self.measures, str) or len({*taken, *self.measures}) < len(taken) + len(
            self.measures
        ):
            return f"`measures` must be a list of different names, other than {', '.join(taken)}"
        if unknown := {*self.charted} - {*self.drill.__struct_fields__}:
            return f"`charted` must list ranges of its drill, and '{min(unknown)}' is none"
        hooks: list[Any] = [*filter(None, (self.place, self.judge, self.launch))]
        for role in self.roles:
            observe = role.observe.fill if isinstance(role.observe, Filled) else role.observe
            hooks += filter(None, (observe, role.plays, role.opening_kick, role.perceive))
        if plain := [hook.__name__ for hook in hooks if not hasattr(hook, "py_func")]:
            return f"`{plain[0]}` needs the decorator @compiled"
        return None

    @property
    def identity(self) -> str:
        """What changes whenever a user's task does."""
        return module_hash(self.drill.__module__) if self.file else self.name

    @property
    def scored(self) -> Role:
        return self.roles[0]

    @functools.cached_property
    def seats(self) -> list[Role]:
        """Each player's role, in the order of `players`."""
        return [role for role in self.roles for _ in range(role.count)]

    @property
    def opening_cycles(self) -> int:
        """The cycles that pass before the scored role can first act."""
        return int(self.scored.waits_for_kick)

    @property
    def most_frames(self) -> int:
        """The most cycles that a trial shows, with its set-up."""
        return 1 + self.max_cycles + (MAX_LEAD_IN_CYCLES if self.launch else 0)

    @functools.cached_property
    def outcome_type(self) -> np.dtype[np.void]:
        numbers = (*self.measures, *self.scored.notes)
        return np.dtype(_OUTCOME + [(name, "f8") for name in numbers], align=True)

    def costs(self, outcomes: Rows) -> Rows:
        """Return each trial's cycles, with a miss counted as `max_cycles`."""
        return np.where(outcomes["success"], outcomes["cycles"], self.max_cycles)

    def numbers_of(self, outcomes: Rows) -> Rows:
        """Return a writable view of floats, in which the measures and then the notes of each
        outcome are the columns from `FIRST_NUMBER` on."""
        return outcomes.view(np.float64).reshape(len(outcomes), self.outcome_type.itemsize // 8)
