"""From a server's datagram to a message."""

import functools
import re
from typing import Any

from soccer_agent.protocol import messages as m
from soccer_agent.protocol.full_state import read_full_state
from soccer_agent.protocol.parameters import POSITIONAL
from soccer_agent.protocol.syntax import (
    COUNT,
    MAX_DATAGRAM_BYTES,
    NUMBER,
    Expression,
    ProtocolError,
    malformed,
    read_expressions,
)

THINK = b"(think)\0"
_THINK = m.Think()
_IS_NUMBER = re.compile(NUMBER).fullmatch
_IS_COUNT = re.compile(COUNT).fullmatch
# What comes in every cycle or trial.
_FREQUENT = re.compile(
    rf"\((?:(see|see_global|ok look) ({COUNT})(?= \(\(|\)$)"
    rf"|sense_body ({COUNT})|ok (move|recover)\)$)"
)
_SENSE_BODY = re.compile(
    r" \(view_mode (high|low) (narrow|normal|wide)\)"
    rf" \(stamina ({NUMBER}) ({NUMBER})(?: ({NUMBER}))?\) \(speed ({NUMBER}) ({NUMBER})\)"
    rf" \(head_angle ({NUMBER})\)"
    + "".join(rf" \({name} ({COUNT})\)" for name in m.COUNTERS)
    + r"( \(.*\)|)\)"
)
# Speech is cut out whole: the coach language nests without limit, and has quotes within quotes.
_HEAR = re.compile(
    rf"\(hear (?P<cycle>{COUNT}) (?:"
    rf'\(p "(?P<team>[^"]*)" (?P<player>{COUNT})(?: goalie)?\)'
    rf"|(?:(?P<direction>{NUMBER}) )?(?:our (?P<mate>{COUNT})|(?P<opponent>opp))"
    rf"|(?P<bare_direction>{NUMBER})"
    r"|(?P<sender>referee|coach|self|online_coach_left|online_coach_right)"
    r')(?: "(?P<quoted>.*)"| (?P<plain>[^"].*))?\)',
    re.DOTALL,
)
_REFEREE_FIRST = re.compile(rf"\(hear referee ({COUNT})")
_PARAMETERS = re.compile(r"\((server_param|player_param|player_type) (.*)\)", re.DOTALL)
# The server does not escape the quotes in a text, such as a team's start command.
_NAMED_VALUE = re.compile(r'\((\w+) (?:"(.*?)"|([^\s()"]+))\) ?(?=\(\w+ |\Z)', re.DOTALL)


def parse(datagram: bytes) -> m.Message:
    """Return the message, or raise `ProtocolError`. The closing NUL proves that it is whole."""
    if datagram == THINK:
        return _THINK
    if len(datagram) > MAX_DATAGRAM_BYTES:
        raise ProtocolError(f"a message is longer than {MAX_DATAGRAM_BYTES} bytes")
    text = datagram.decode("latin-1").rstrip("\0\n")
    if not (datagram.endswith(b"\0") and text.endswith(")")):
        raise malformed(text)
    if text.startswith("(hear "):
        return _hear(text)
    if start := _FREQUENT.match(text):
        view, view_cycle, body_cycle, done_command = start.groups()
        if view == "see":
            return m.See(int(view_cycle), text[start.end() : -1])
        if view:
            return m.GlobalView(int(view_cycle), text[start.end() : -1], view == "ok look")
        if done_command:
            return m.Ok(done_command, [])
        if fields := _body_fields(text[start.end() :]):
            return m.SenseBody(int(body_cycle), *fields)
    if message := _other_message(text):
        return message
    raise malformed(text)


def _other_message(text: str) -> m.Message | None:
    if text.startswith("(fullstate "):
        return read_full_state(text)
    if parameters := _PARAMETERS.fullmatch(text):
        return _parameters(*parameters.groups())
    match read_expressions(text):
        case [[str(name), *details]]:
            return _short_message(name, details)
    return None


@functools.lru_cache(maxsize=16)  # A player who stands still feels the same in every cycle.
def _body_fields(text: str) -> tuple[Any, ...] | None:
    if not (body := _SENSE_BODY.fullmatch(text)):
        return None
    quality, width, stamina, effort, capacity, speed, direction, neck, *rest = body.groups()
    energy = float(stamina), float(effort), float(capacity) if capacity else None
    motion = float(speed), float(direction), float(neck)
    return quality, width, *energy, *motion, *map(int, rest[:-1]), rest[-1]


def _short_message(name: str, details: list[Expression]) -> m.Message | None:
    match name, details:
        case "init", ["ok"]:
            return m.Joined()
        case "init", ["l" | "r" as side, str(number), str(mode)] if _IS_COUNT(number):
            return m.Joined("l" if side == "l" else "r", int(number), mode)
        case "reconnect", ["l" | "r" as side, str(mode)]:
            return m.Joined("l" if side == "l" else "r", None, mode)
        case "score", [str(cycle), str(ours), str(theirs)] if all(
            map(_IS_COUNT, (cycle, ours, theirs))
        ):
            return m.Score(int(cycle), int(ours), int(theirs))
        case "ok", [str(command), *rest] if command != "look":
            return m.Ok(command, rest)
        case "error", [_, *_]:
            return m.Error(" ".join(map(str, details)))
        case "warning", [str(reason), *_]:
            return m.ServerWarning(reason)
        case "change_player_type", _:
            return _player_change(details)
        case "clang", _:
            return m.Other(name, details)
    return None


def _player_change(details: list[Expression]) -> m.Substitution | m.GoalieChange | None:
    match details:
        case [str(number)] if _IS_COUNT(number):
            return m.Substitution(False, int(number))
        case [str(number), str(player_type)] if _IS_COUNT(number) and _IS_COUNT(player_type):
            return m.Substitution(True, int(number), int(player_type))
        case ["l" | "r" as side, str(number), "goalie"] if _IS_COUNT(number):
            return m.GoalieChange("l" if side == "l" else "r", int(number))
    return None


def _hear(text: str) -> m.Hear:
    if not (heard := _HEAR.fullmatch(text)):
        if start := _REFEREE_FIRST.match(text):  # A trainer gets the referee's time second.
            return _hear(f"(hear {start[1]} referee{text[start.end() :]}")
        raise malformed(text)
    cycle, words = int(heard["cycle"]), heard["quoted"] or heard["plain"] or ""
    if sender := heard["sender"]:
        return m.Hear(cycle, sender, words)
    direction = heard["direction"] or heard["bare_direction"]
    number = heard["mate"] or heard["player"]
    return m.Hear(
        cycle,
        "our" if heard["mate"] else heard["opponent"] or "player",
        words,
        float(direction) if direction else None,
        int(number) if number else None,
        heard["team"],
    )


def _parameters(kind: str, text: str) -> m.Parameters | None:
    if not text.startswith("("):
        if not all(map(_IS_NUMBER, words := text.split())):
            return None
        return m.Parameters(kind, dict(zip(POSITIONAL[kind], map(float, words), strict=False)))
    values: dict[str, float | str] = {}
    start = 0
    while pair := _NAMED_VALUE.match(text, start):
        name, quoted, word = pair.groups()
        values[name] = quoted if word is None else float(word) if _IS_NUMBER(word) else word
        start = pair.end()
    return m.Parameters(kind, values) if start == len(text) else None
