"""The episode loop of `batch`: physics, sight, skills and a task's rules, compiled into one."""

import functools
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from soccer_agent.compiled import Record, inlined, spliced, without_allocation
from soccer_agent.play.prefetch import prefetch
from soccer_agent.player.agent import Move, Phase, forget
from soccer_agent.player.senses import sense_world
from soccer_agent.player.skill import Skill, Tuning
from soccer_agent.player.team import SPEECH_LETTERS
from soccer_agent.player.team_senses import sense_team
from soccer_agent.sim import physics
from soccer_agent.sim.noise import stream
from soccer_agent.sim.physics import Rows
from soccer_agent.tasks.rules import rules_of
from soccer_agent.tasks.task import FIRST_NUMBER, Role, Task, Verdict

# What one role's players do in a part of a cycle. It gets the start or the outcome, the movers
# (the ball first), the agents and the tunings: the scored policy's, and last its rival's.
Tunings: TypeAlias = tuple[Tuning, ...]
Part: TypeAlias = Callable[[Record, Rows, Rows, Tunings], None]
_ENDLESS = 2**31 - 1  # As many cycles as an outcome can count.


class Order(IntEnum):
    """What the loop is to do with an episode."""

    REST = 0
    STEP = 1  # One cycle, if it is still in play.
    RESTART = 2  # Up to the cycle in which the scored role can first act.
    PLAY = 3  # From its start to its verdict.


class Limits(NamedTuple):
    """For a timed task, whose episodes may never end. Cycles count over all that are played."""

    enough_cycles: int = _ENDLESS  # No further episode begins after these.
    most_cycles: int = _ENDLESS  # The one in play is left unfinished at these.
    until_asked: bool = False  # A step goes on until the policy of a scored player is asked.


@inlined
def _sense_alone(agents: Rows, seat: int, movers: Rows) -> None:
    sense_world(agents[seat], movers[seat + 1], movers[0])


@inlined
def _stay_silent(agent: Record) -> None:
    pass


@inlined
def _say(agent: Record) -> None:
    for letter in range(SPEECH_LETTERS):
        agent.said[letter] = agent.says[letter]


@inlined
def _carry_out(command: Record, player: Record, ball: Record, settings: Record) -> None:
    power, angle_deg = command.power, command.angle_deg
    if command.move == Move.TURN:
        physics.turn(player, angle_deg, settings)
    elif command.move == Move.DASH:
        physics.dash(player, power, angle_deg, power, command.right_leg_deg, settings)
    elif command.move == Move.KICK:
        physics.kick(player, ball, power, angle_deg, settings)
    physics.turn_neck(player, command.neck_moment_deg)


@inlined
def _seats(first: int, end: int, agents: Rows) -> range:
    """With constant bounds, LLVM would copy a whole skill for each player."""
    return range(first, end if end == first + 1 else min(end, len(agents)))


def _scripted_begin(role: Role, first: int) -> Part:
    opening_kick, end = role.opening_kick, first + role.count
    assert opening_kick

    @spliced
    def begin(start: Record, movers: Rows, agents: Rows, tunings: Tunings) -> None:
        for seat in range(first, end):
            power = opening_kick(start)
            if power:
                physics.kick(movers[seat + 1], movers[0], power, 0.0, agents[0].settings)

    return begin


def _parts(task: Task, role: Role, first: int, skill: Skill) -> tuple[Part, Part, Part]:
    """Return how the role's players, from seat `first` on, begin, sense and act."""
    perceive, decide, locates_itself = skill.perceive, skill.decide, skill.locates_itself
    end = first + role.count
    sense_one, say = (sense_team, _say) if task.is_timed else (_sense_alone, _stay_silent)

    @spliced
    def begin(start: Record, movers: Rows, agents: Rows, tunings: Tunings) -> None:
        for seat in range(first, end):
            forget(agents[seat], locates_itself)
            agents[seat].type = movers[seat + 1].type
            agents[seat].noise = stream(start.noise, len(movers) + seat)

    @spliced
    def sense(outcome: Record, movers: Rows, agents: Rows, tunings: Tunings) -> None:
        for seat in _seats(first, end, agents):
            if agents[seat].phase != Phase.COMMITTED:
                # The next episode's. Many stepped ones do not fit in the cache together.
                prefetch(agents, len(agents) + seat)
                sense_one(agents, seat, movers)
                perceive(agents[seat])

    @spliced
    def act(outcome: Record, movers: Rows, agents: Rows, tunings: Tunings) -> None:
        for seat in _seats(first, end, agents):
            agent = agents[seat]
            if agent.cycle:
                decide(agent, tunings[-1] if first else tunings[0])
            command = agent.command
            _carry_out(command, movers[seat + 1], movers[0], agent.settings)
            say(agent)
            if first == 0 and command.move == Move.DASH:
                outcome.two_legged |= command.angle_deg != command.right_leg_deg

    return begin, sense, act


def _in_turn(parts: Sequence[Part]) -> Part:
    """Compiled code cannot loop over functions, so chain them."""
    if len(parts) == 1:
        return parts[0]
    head, rest = parts[0], _in_turn(parts[1:])

    @spliced
    def both(row: Record, movers: Rows, agents: Rows, tunings: Tunings) -> None:
        head(row, movers, agents, tunings)
        rest(row, movers, agents, tunings)

    return both


@inlined
def _anything_moves(movers: Rows) -> bool:
    for index in range(len(movers)):  # noqa: SIM110 - Numba has no generators here.
        if movers[index].vx != 0 or movers[index].vy != 0:
            return True
    return False


@inlined
def _anybody_is_asked(agents: Rows) -> bool:
    for index in range(len(agents)):  # noqa: SIM110
        if agents[index].cycle:
            return True
    return False


@functools.cache
def loop_for(task: Task, skills: tuple[Skill | None, ...]) -> Callable[..., None]:
    """Return the loop in which each role plays by its skill. A scripted role has none."""
    begins, senses, acts, first = list[Part](), list[Part](), list[Part](), 0
    for role, skill in zip(task.roles, skills, strict=True):
        if skill:
            own = _parts(task, role, first, skill)
            for parts, part in zip((begins, senses, acts), own, strict=True):
                parts.append(part)
        else:
            begins.append(_scripted_begin(role, first))
        first += role.count
    begin, sense, act = _in_turn(begins), _in_turn(senses), _in_turn(acts)
    set_up, first_cycle_of, launch, judge, _, _ = rules_of(task)
    opening_cycles, first_note = task.opening_cycles, FIRST_NUMBER + len(task.measures)
    is_timed, scored_count, most_frames = task.is_timed, task.scored.count, task.most_frames

    @without_allocation
    def loop(
        orders: NDArray[np.int8],
        starts: Rows,
        outcomes: Rows,
        numbers: NDArray[np.float64],
        all_movers: Rows,
        all_agents: Rows,
        types: Rows,
        tunings: Tunings,
        limits: Limits,
        traced_movers: Rows,
        traced_agents: Rows,
    ) -> None:
        """Episodes that are played whole can share one row of movers and of agents."""
        played_cycles = 0
        for episode in range(len(orders)):
            if is_timed and played_cycles >= limits.enough_cycles:
                break
            order, start, outcome = orders[episode], starts[episode], outcomes[episode]
            if order == Order.REST or (order == Order.STEP and outcome.verdict != Verdict.IN_PLAY):
                continue
            row = episode if len(all_movers) > 1 else 0
            movers, agents, traced = all_movers[row], all_agents[row], episode < len(traced_movers)
            scored = agents[0]
            if order != Order.STEP:
                outcome.verdict = Verdict.IN_PLAY
                outcome.cycles = outcome.first_cycle = first_cycle_of(start)
                outcome.success = outcome.two_legged = outcome.decided = False
                for column in range(FIRST_NUMBER, numbers.shape[1]):
                    numbers[episode, column] = 0.0
                set_up(start, movers, types)
                if _anything_moves(movers):  # A live player first senses a step after the set-up.
                    physics.step(movers, scored.settings, True)
                begin(start, movers, agents, tunings)
            stop_cycle = outcome.cycles + (1 if order == Order.STEP else opening_cycles)
            has_sensed = order == Order.STEP
            while True:
                over = outcome.verdict != Verdict.IN_PLAY
                frame = (outcome.cycles - outcome.first_cycle) % most_frames if traced else 0
                if not has_sensed and (traced or order != Order.PLAY or not over):
                    sense(outcome, movers, agents, tunings)
                if traced:
                    for index in range(len(movers)):
                        traced_movers[episode, frame, index] = movers[index]
                    traced_agents[episode, frame] = scored
                stops = order != Order.PLAY and outcome.cycles >= stop_cycle
                if is_timed and order == Order.PLAY:
                    stops = played_cycles + outcome.cycles >= limits.most_cycles
                elif is_timed and limits.until_asked:
                    stops = stops and _anybody_is_asked(agents[:scored_count])
                if over or stops:
                    break
                act(outcome, movers, agents, tunings)
                if traced:
                    traced_agents[episode, frame].command = scored.command
                if outcome.cycles == 0:
                    launch(start, movers[0])
                physics.step(movers, scored.settings, True)
                judge(start, movers, outcome)
                has_sensed = False
            if order == Order.PLAY:
                played_cycles += outcome.cycles
            if scored.decided:
                outcome.decided = True
                for column in range(first_note, numbers.shape[1]):
                    numbers[episode, column] = scored.notes[column - first_note]

    return loop
