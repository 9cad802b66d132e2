"""Trials without sockets: whole ones for compiled policies, and stepped ones for all others."""

import functools
import itertools
from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self, cast

import numpy as np

from soccer_agent.compiled import Record, bind
from soccer_agent.play.episodes import Floats, Lineup, Mask, driven_seats
from soccer_agent.play.loop import Limits, Order, loop_for
from soccer_agent.play.threads import in_parallel
from soccer_agent.player.agent import new_agents
from soccer_agent.player.interface import Action, View
from soccer_agent.player.skill import Skill, Tuning, observation_type, observer
from soccer_agent.player.team import introduce
from soccer_agent.policies.policy import Policy
from soccer_agent.sim.physics import MOVER, Rows
from soccer_agent.tasks.drill import Drill
from soccer_agent.tasks.task import Task, Verdict

NO_LIMITS = Limits()
_PLAYERS_A_THREAD = 400  # With fewer, waking it costs more than it saves.
_BLOCK_BYTES = 500_000  # Of agents that are observed while the cache still holds them.
_NO_TUNING = Tuning.of()
_REST, _STEP, _RESTART = np.int8(Order.REST), np.int8(Order.STEP), np.int8(Order.RESTART)

# From a player's observation, its cycle, the trial's number and a seed, to its action.
Actor = Callable[[list[float], int, int, int], "array[float]"]


def describe(protocol: int) -> str:
    """Name this simulator as results show it."""
    return f"batch (physics of release 19), protocol {protocol}"


class Traces(NamedTuple):
    """A row for each traced trial and a column for each cycle from its first.

    An episode with more cycles than columns writes over its earliest ones.
    """

    movers: Rows  # The truth: the ball, then the players.
    agents: Rows  # What the first player believed, and the command that it gave.

    @classmethod
    def empty(cls, task: Task, count: int) -> Self:
        shape = (count, task.most_frames)
        movers = np.zeros((*shape, 1 + len(task.seats)), MOVER)
        return cls(movers, np.zeros(shape, task.scored.agent_type))


def played_frames(task: Task, outcome: Record) -> Rows:
    """Return the columns of its traces that a trial has filled, in their order."""
    end = outcome["cycles"] - outcome["first_cycle"] + 1
    return np.arange(max(end - task.most_frames, 0), end) % task.most_frames


def _raw(rows: Rows) -> Rows:
    """View rows as bytes, which NumPy copies many times faster than field by field."""
    return rows.view(f"V{rows.itemsize}")


def _pitches(drill: Drill, count: int, protocol: int) -> tuple[Rows, Rows]:
    """Scripted players at the end get no agents: many episodes step faster if they lie close."""
    seats = drill.task.seats
    thinkers = 1 + max(seat for seat, role in enumerate(seats) if not role.opening_kick)
    agents = new_agents((count, thinkers), drill.server, protocol, seats[0].agent_type)
    if drill.task.is_timed:
        introduce(agents, np.arange(thinkers), seats[0].count, drill.referee_options())
    return np.zeros((count, 1 + len(seats)), MOVER), agents


def play_whole(
    drill: Drill,
    starts: Rows,
    skill: Skill,
    tuning: Tuning,
    protocol: int = 7,
    traced: int = 0,
    *,
    rival: tuple[Skill, Tuning] | None = None,
    limits: Limits = NO_LIMITS,
) -> tuple[Rows, Traces]:
    """Return the outcomes of a compiled policy, and the traces of the first `traced` trials.

    A `rival` plays the second role. An episode that the `limits` leave out has no cycles.
    """
    task = drill.task
    others = [rival[0]] if rival else [role.own_skill for role in task.roles[1:]]
    loop, tunings = loop_for(task, (skill, *others)), (tuning, rival[1]) if rival else (tuning,)
    outcomes, traces = np.zeros(len(starts), task.outcome_type), Traces.empty(task, traced)
    orders = np.full(len(starts), Order.PLAY, np.int8)
    pitch = *_pitches(drill, 1, protocol), drill.player_types()
    loop(orders, starts, outcomes, task.numbers_of(outcomes), *pitch, tunings, limits, *traces)
    return outcomes, traces


class BatchEpisodes:
    """`Episodes` in the compiled simulator. By default the caller drives the scored role alone.

    `until_asked` is as in `Limits`. Up to `threads` share the work, which changes no result.
    `follow_orders` is a bare `step`: it takes the actions from `agents`, and observes nothing.
    """

    fault: str | None = None

    def __init__(
        self,
        drill: Drill,
        count: int = 1,
        protocol: int = 7,
        lineup: Lineup | None = None,
        *,
        until_asked: bool = False,
        threads: int = 1,
    ) -> None:
        task, lineup = drill.task, lineup or {drill.task.scored.name: "beliefs"}
        self.drill, self.count, self.server = drill, count, describe(protocol)
        self.seats = driven_seats(task, lineup)
        self._arguments = (drill, count, protocol, lineup)
        self._limits, self._threads = Limits(until_asked=until_asked), threads
        self.starts, self.outcomes = drill.starts(0, 0, count), np.zeros(count, task.outcome_type)
        self.outcomes["verdict"] = Verdict.MISS  # Nothing is in play before the first reset.
        self.movers, self.agents = _pitches(drill, count, protocol)
        skills, tunings = list[Skill | None](), list[Tuning]()
        for role in task.roles:
            plays = lineup.get(role.name)
            if isinstance(plays, Policy):
                skills.append(plays.skill_for(role))
            else:
                skills.append(role.view(plays).skill if plays else role.own_skill)
            tunings.append(plays.tuning() if isinstance(plays, Policy) else _NO_TUNING)
        self._loop = loop_for(task, tuple(skills))
        self._tunings = tuple(tunings if task.is_timed else tunings[:1])
        self._observers: dict[int, tuple[Callable[[Rows, Floats], None], Floats]] = {}
        for seat in self.seats:
            view = cast(View, lineup[task.seats[seat].name])
            self.agents["always_wants_landmark"][:, seat] = view == "sight"
            observe = task.seats[seat].view(view).observe
            rows = np.empty((count, len(observation_type(observe)._fields)))
            self._observers[seat] = observer(observe), rows
        # Views, as NumPy is slow to find a field.
        self._actions = [self.agents["action"][:, seat] for seat in self.seats]
        self._state = (
            self.starts,
            self.outcomes,
            task.numbers_of(self.outcomes),
            self.movers,
            self.agents,
        )
        self._raw_starts = _raw(self.starts)
        self._orders = np.full(count, _STEP)
        self.trace(0)

    def trace(self, count: int) -> None:
        """From now on, keep the traces of the first `count` episodes."""
        self.traces = Traces.empty(self.drill.task, count)
        self.follow_orders = self._calls_for(slice(None))[0]
        threads = max(min(self._threads, self.agents.size // _PLAYERS_A_THREAD), 1)
        blocks = threads * (1 + self.agents.nbytes // (_BLOCK_BYTES * threads))
        bounds = [self.count * block // blocks for block in range(blocks + 1)]
        calls = [self._calls_for(slice(*rows)) for rows in itertools.pairwise(bounds)]
        self._play_and_observe = functools.partial(in_parallel, calls, threads)

    def _calls_for(self, part: slice) -> list[Callable[[], None]]:
        """Return the calls that play these episodes on, and then observe them."""
        state = (rows[part] for rows in (self._orders, *self._state))
        fixed = self.drill.player_types(), self._tunings, self._limits
        return [
            bind(self._loop, *state, *fixed, *(traced[part] for traced in self.traces)),
            *(
                bind(observe, self.agents[part, seat], rows[part])
                for seat, (observe, rows) in self._observers.items()
            ),
        ]

    def __reduce__(self) -> tuple[object, ...]:
        """Make a copy anew and then fill it, as copied views would not follow their arrays."""
        make = functools.partial(
            type(self), until_asked=self._limits.until_asked, threads=self._threads
        )
        return make, self._arguments, self._state

    def __setstate__(self, state: tuple[Rows, ...]) -> None:
        for own, copied in zip(self._state, state, strict=True):
            own[...] = copied
        self.reset(self.starts[:0], np.zeros(self.count, np.bool_))  # This only observes.

    def reset(self, starts: Rows, where: Mask | None = None) -> None:
        self._orders.fill(_REST)
        self._restart(starts, slice(None) if where is None else where)

    def step(self, actions: Floats, starts: Rows | None = None, where: Mask | None = None) -> None:
        """Those marked in `where` begin these `starts` instead."""
        for index, own in enumerate(self._actions):
            own[:, : actions.shape[2]] = actions[:, index]
        if starts is None or where is None:
            self._play_and_observe()
        else:
            self._restart(starts, where)

    def _restart(self, starts: Rows, where: Mask | slice) -> None:
        self._raw_starts[where], self._orders[where] = starts.view(self._raw_starts.dtype), _RESTART
        self._play_and_observe()
        self._orders.fill(_STEP)

    def observe(self, seat: int) -> Floats:
        return self._observers[seat][1]

    def asked(self) -> Mask:
        return self.agents["cycle"][:, self.seats] > 0

    def player_of_first(self, actors: Sequence[Actor]) -> Callable[[int, int, int], None]:
        """Return a function that plays the first episode out, with an actor for each seat.

        It takes the trial's number, its seed and the most cycles to play.
        """
        is_over = self.outcomes["verdict"].item
        _, *observers = self._calls_for(slice(None))
        cycles = [self.agents["cycle"][:, seat].item for seat in self.seats]
        rows, actions = map(self.observe, self.seats), (own[0].data for own in self._actions)
        players = [*zip(self.seats, actors, cycles, observers, rows, actions, strict=True)]

        def play(number: int, seed: int, most_cycles: int) -> None:
            for _ in range(most_cycles):
                if is_over():
                    return
                for seat, actor, own_cycle, observe, seen, action in players:
                    if cycle := own_cycle():  # It is 0 while the player waits.
                        observe()
                        action[:] = actor(seen.tolist()[0], cycle, number, seed + seat)
                self.follow_orders()

        return play

    def close(self) -> None:
        pass


def play_in_turn(
    drill: Drill,
    starts: Rows,
    numbers: Sequence[int],
    actors: Sequence[Actor],
    lineup: Lineup,
    protocol: int,
    traced: int,
    limits: Limits = NO_LIMITS,
) -> tuple[Rows, Traces]:
    """Play one trial after another, as on a live server, with an actor for each driven player."""
    task = drill.task
    outcomes, traces = np.zeros(len(starts), task.outcome_type), Traces.empty(task, traced)
    episode = BatchEpisodes(drill, 1, protocol, lineup)
    episode.trace(min(traced, 1))
    play, last_cycles, cycles = episode.player_of_first(actors), episode.outcomes["cycles"].item, 0
    raw_outcomes, raw_outcome = _raw(outcomes), _raw(episode.outcomes)
    for index, (number, noise) in enumerate(zip(numbers, starts["noise"].tolist(), strict=True)):
        episode.reset(starts[index : index + 1])
        play(number, noise, limits.most_cycles - cycles)
        raw_outcomes[index] = raw_outcome[0]
        if index < traced:
            played = played_frames(task, outcomes[index])
            for all_traced, own in zip(traces, episode.traces, strict=True):
                all_traced[index, played] = own[0, played]
        if (cycles := cycles + last_cycles()) >= limits.enough_cycles:
            break
    return outcomes, traces


def play_side_by_side(
    drill: Drill,
    starts: Rows,
    act: Callable[[Floats], Floats],
    view: View,
    protocol: int,
    traced: int,
) -> tuple[Rows, Traces]:
    """Play all trials at once, for a policy that maps rows of observations to rows of actions."""
    episodes = BatchEpisodes(drill, len(starts), protocol, {drill.task.scored.name: view})
    episodes.trace(traced)
    actions = np.zeros((len(starts), len(episodes.seats), len(Action._fields)))
    episodes.reset(starts)
    while (in_play := episodes.outcomes["verdict"] == Verdict.IN_PLAY).any():
        for seat in episodes.seats:
            if (asked := in_play & (episodes.agents["cycle"][:, seat] > 0)).any():
                actions[asked, seat] = act(episodes.observe(seat)[asked])
        episodes.step(actions)
    return episodes.outcomes, episodes.traces
