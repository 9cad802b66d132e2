"""From a server's datagram to a message."""

import functools
import re
from typing import Any

from soccer_agent.protocol import messages as m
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

_THINK = m.Think()
_IS_NUMBER = re.compile(NUMBER).fullmatch
_IS_COUNT = re.compile(COUNT).fullmatch
_VIEW = re.compile(rf"\((see|see_global|ok look) ({COUNT})(?= \(\(|\)$)")
_BODY_START = re.compile(rf"\(sense_body ({COUNT})")
_SENSE_BODY = re.compile(
    r" \(view_mode (high|low) (narrow|normal|wide)\)"
    rf" \(stamina ({NUMBER}) ({NUMBER})(?: ({NUMBER}))?\) \(speed ({NUMBER}) ({NUMBER})\)"
    rf" \(head_angle ({NUMBER})\)"
    + "".join(rf" \({name} ({COUNT})\)" for name in m.COUNTERS)
    + r"( \(.*\)|)\)"
)


def parse(datagram: bytes) -> m.Message:
    """Return the message, or raise `ProtocolError`. The closing NUL proves that it is whole."""
    if datagram == b"(think)\0":
        return _THINK
    if len(datagram) > MAX_DATAGRAM_BYTES:
        raise ProtocolError(f"a message is longer than {MAX_DATAGRAM_BYTES} bytes")
    text = datagram.decode("latin-1").rstrip("\0\n")
    if not (datagram.endswith(b"\0") and text.endswith(")")):
        raise malformed(text)
    if view := _VIEW.match(text):
        kind = m.See if view[1] == "see" else m.GlobalView
        return kind(int(view[2]), text[view.end() : -1])
    if (start := _BODY_START.match(text)) and (fields := _body_fields(text[start.end() :])):
        return m.SenseBody(int(start[1]), *fields)
    match read_expressions(text):
        case [[str(name), *details]] if message := _rare_message(name, details):
            return message
    raise malformed(text)


@functools.lru_cache(maxsize=16)  # A player who stands still feels the same in every cycle.
def _body_fields(text: str) -> tuple[Any, ...] | None:
    if not (body := _SENSE_BODY.fullmatch(text)):
        return None
    quality, width, stamina, effort, capacity, speed, direction, neck, *rest = body.groups()
    energy = float(stamina), float(effort), float(capacity) if capacity else None
    motion = float(speed), float(direction), float(neck)
    return quality, width, *energy, *motion, *map(int, rest[:-1]), rest[-1]


def _rare_message(name: str, details: list[Expression]) -> m.Message | None:
    match name, details:
        case "init", ["ok"]:
            return m.Joined()
        case "init", ["l" | "r" as side, str(number), str(mode)] if _IS_COUNT(number):
            return m.Joined("l" if side == "l" else "r", int(number), mode)
        case "reconnect", ["l" | "r" as side, str(mode)]:
            return m.Joined("l" if side == "l" else "r", None, mode)
        case "hear", _:
            return _hear(details)
        case "score", [str(cycle), str(ours), str(theirs)] if all(
            map(_IS_COUNT, (cycle, ours, theirs))
        ):
            return m.Score(int(cycle), int(ours), int(theirs))
        case "ok", [str(command), *rest] if command != "look":
            return m.Ok(command, rest)
        case "error", [str(reason), *_]:
            return m.Error(reason)
        case "warning", [str(reason), *_]:
            return m.ServerWarning(reason)
        case "server_param" | "player_param" | "player_type", _:
            return _parameters(name, details)
        case "change_player_type" | "fullstate" | "clang" | "think", _:
            return m.Other(name, details)
    return None


def _hear(details: list[Expression]) -> m.Hear | None:
    if details[:1] == ["referee"]:  # A protocol 7 trainer gets the time second.
        details = [*details[1:2], "referee", *details[2:]]
    if not (details and isinstance(details[0], str) and _IS_COUNT(details[0])):
        return None
    cycle = int(details[0])
    match details[1:]:
        case [["p", str(team), str(number), *_], str(text)] if _IS_COUNT(number):
            return m.Hear(cycle, "player", text, number=int(number), team=team)
        case [str(direction), "our", str(number), str(text)] if _IS_NUMBER(direction) and _IS_COUNT(
            number
        ):
            return m.Hear(cycle, "our", text, float(direction), int(number))
        case [str(direction), "opp", str(text)] if _IS_NUMBER(direction):
            return m.Hear(cycle, "opp", text, float(direction))
        case [str(direction), str(text)] if _IS_NUMBER(direction):
            return m.Hear(cycle, "player", text, float(direction))
        case ["our", str(number)] if _IS_COUNT(number):  # Partial: the words were not heard.
            return m.Hear(cycle, "our", "", number=int(number))
        case ["opp"]:
            return m.Hear(cycle, "opp", "")
        case [str(sender), words]:
            return m.Hear(cycle, sender, _as_text(words))
    return None


def _as_text(expression: Expression) -> str:
    """Keep an online coach's structured advice as text."""
    return expression if isinstance(expression, str) else f"({' '.join(map(_as_text, expression))})"


def _parameters(kind: str, details: list[Expression]) -> m.Parameters | None:
    if details and isinstance(details[0], str):
        details = [[name, value] for name, value in zip(POSITIONAL[kind], details, strict=False)]
    values: dict[str, float | str] = {}
    for pair in details:
        match pair:
            case [str(name), str(value)]:
                values[name] = float(value) if _IS_NUMBER(value) else value
            case _:
                return None
    return m.Parameters(kind, values)
