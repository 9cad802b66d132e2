"""Streaming a game log: text versions 4 to 6 or JSON, gzipped or not, whole or cut short."""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from soccer_agent.errors import InputError
from soccer_agent.files.reading import MAX_LINE_CHARACTERS, read_pieces
from soccer_agent.logs.records import LogRecord, PlayMode, Show, Team, Teams
from soccer_agent.protocol import ProtocolError, parse
from soccer_agent.protocol.messages import Parameters

MAX_LOG_BYTES = 200_000_000  # Unpacked. A whole match is 22 MB as text, and 54 MB as JSON.
MAX_RECORDS = 200_000

_WANTED = "a game log of version 4 to 6 or as JSON; librcsc's rcgverconv converts older ones"
_HEADER = re.compile(r"\s*(?:ULG(?P<version>[456])[ \t]*(?:\n|\Z)|(?:JSON\s*)?\[)", re.IGNORECASE)
_PARAMETER_KINDS = ("server_param", "player_param", "player_type")

_LINE = re.compile(r"\S.*")
_NAME = re.compile(r"\((\w+) ")
_SHOW = re.compile(r"\(show (\d+) .*?\(\(b\) (\S+) (\S+) (\S+) ([^\s)]+)\)")
_PLAYER = re.compile(
    r"\(\((?P<side>[lr]) (?P<unum>\d+)\) (?P<type>\S+) (?P<state>\S+)"
    r" (?P<x>\S+) (?P<y>\S+) (?P<vx>\S+) (?P<vy>\S+) (?P<body>\S+)"
)
_BETWEEN_RECORDS = re.compile(r"[\s,\]]*")
_CUT_WORD_CHARACTERS = 8  # JSON fails at the start of a number or a word that was cut.


class _DamageError(Exception):
    """Its argument is how far into the unread text the damaged record starts."""


def is_log(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".rcg", ".json"))


def read_log(path: Path) -> Iterator[LogRecord]:
    """Yield the records that we have a use for. A last one that was cut short is left out."""
    pieces = read_pieces(path, MAX_LOG_BYTES, _WANTED, unpacks=True)
    if not (header := _HEADER.match(unread := next(pieces))):
        cause = "does not start as a game log does" if unread.strip() else "is empty"
        raise InputError(f"{path} {cause}; give {_WANTED}")
    read_some = _read_lines if header["version"] else _read_json
    line, count, unread = 1 + header[0].count("\n"), 0, unread[header.end() :]
    for piece in itertools.chain(pieces, [None]):
        unread, end = unread + (piece or ""), 0
        try:
            for record, end in read_some(unread, is_last=piece is None):  # noqa: B007
                if (count := count + 1) > MAX_RECORDS:
                    raise InputError(f"{path} has more than the limit of {MAX_RECORDS:,} records")
                if record:
                    yield record
        except _DamageError as damage:
            start: int = damage.args[0]
            line += unread.count("\n", 0, start)
            shown = unread[start : start + 40]
            raise InputError(f"{path}, line {line}: the record {shown!r} is damaged") from damage
        rest = unread[end:].lstrip()
        line, unread = line + unread.count("\n", 0, len(unread) - len(rest)), rest
        if len(unread) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{path}, line {line}: a record has over {MAX_LINE_CHARACTERS:,} characters"
            )


def _read_lines(text: str, is_last: bool) -> Iterator[tuple[LogRecord | None, int]]:
    """Yield each whole record, and where it ends."""
    for line in _LINE.finditer(text):
        is_unfinished = line.end() == len(text)
        if is_unfinished and not is_last:
            return
        try:
            record = _text_record(line[0].rstrip())
        except (ValueError, msgspec.ValidationError, ProtocolError) as error:
            if text[line.end() :].strip():
                raise _DamageError(line.start()) from error
            return
        yield record, line.end()


def _text_record(line: str) -> LogRecord | None:
    if not (name := _NAME.match(line)) or not line.endswith(")"):
        raise ValueError
    if name[1] == "show":
        return _show(line)
    if name[1] in _PARAMETER_KINDS:
        message = parse(f"{line}\0".encode(errors="replace"))
        assert isinstance(message, Parameters)
        return message
    if name[1] == "playmode":
        _, _, mode = line[:-1].split()
        return PlayMode(mode)
    if name[1] == "team":
        _, _, left, right, *_ = line.split()
        return Teams(Team(left), Team(right))
    return None


def _show(line: str) -> Show:
    start, players = _SHOW.match(line), [found.groupdict() for found in _PLAYER.finditer(line)]
    if not start or line.count("(") != line.count(")") or line.count("((") != 1 + len(players):
        raise ValueError
    for player in players:
        player["state"] = int(player["state"], 16)
    time, *ball = start.groups()
    show = {"time": time, "ball": dict(zip(("x", "y", "vx", "vy"), ball, strict=True))}
    return msgspec.convert(show | {"players": players}, Show, strict=False)


def _read_json(text: str, is_last: bool) -> Iterator[tuple[LogRecord | None, int]]:
    """Yield each whole record, and where it ends."""
    decoder, end = json.JSONDecoder(strict=False), 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and (start := gap.end()) < len(text):
        try:
            document, end = decoder.raw_decode(text, start)
            record = _json_record(document)
        except json.JSONDecodeError as error:
            is_cut = len(text[error.pos :].strip()) < _CUT_WORD_CHARACTERS
            if is_cut or error.msg.startswith("Unterminated string"):
                return
            raise _DamageError(start) from error
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            raise _DamageError(start) from error
        yield record, end


def _json_record(document: Any) -> LogRecord | None:
    match document := _as_in_release_19(msgspec.convert(document, dict[str, Any])):
        case {"show": show}:
            return msgspec.convert(show, Show)
        case {"playmode": mode}:
            return msgspec.convert(mode, PlayMode)
        case {"team": teams}:
            return msgspec.convert(teams, Teams)
    for kind in document.keys() & _PARAMETER_KINDS:
        return Parameters(kind, msgspec.convert(document[kind], dict[str, Any]))
    return None


def _as_in_release_19(document: dict[str, Any]) -> dict[str, Any]:
    """Release 18 names a record's kind in its `type`, where 19 makes that the only key."""
    match document:
        case {"type": str(kind), "params": dict(values)}:
            return {kind: document | values}
        case {"type": "team", "teams": [left, right]}:
            return {"team": {"l": left, "r": right}}
        case {"type": str(kind)}:
            return {kind: document}
    return document
