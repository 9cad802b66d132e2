"""Reading users' files within limits, and writing files whole or not at all."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from soccer_agent.errors import InputError, RunError

Value = TypeVar("Value")

MAX_NESTING = 8


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8; save it as UTF-8") from error


def write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}") from error


def write_json(path: Path, value: object) -> None:
    write_whole(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def lower_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Make keys blind to letter case, and refuse one that is given twice."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if (name := key.strip().lower()) in table:
            raise ValueError(f"`{name}` is given twice")
        table[name] = value
    return table


def _checked(value: Any, key: str = "", depth: int = 0) -> Any:
    if depth > MAX_NESTING:
        raise RecursionError
    if isinstance(value, dict):
        table = lower_keys(list(value.items()))
        return {name: _checked(item, name, depth + 1) for name, item in table.items()}
    if isinstance(value, list):
        return [_checked(item, key, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"`{key}` holds {value}, which is not a finite number")
    return value


def read_document(
    path: Path, max_bytes: int, load: Callable[[str], Any], build: Callable[[Any], Value]
) -> Value:
    """Read a file that people edit by hand, and name the file, line and cause of a mistake."""
    text = read_text(path, max_bytes)
    try:
        return build(_checked(load(text)))
    except RecursionError as error:
        raise InputError(f"{path} nests deeper than the limit of {MAX_NESTING} levels") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{path}{_line_of(str(error), text)}: {error}") from error


def _line_of(message: str, text: str) -> str:
    """Find the key that a message is about. Syntax errors name their line themselves."""
    quoted = re.findall(r"unknown field `([^`]+)`", message) or re.findall(r"`([^`]+)`", message)
    keys = re.findall(r"(\w+)(?:\[(\d+)\])?", quoted[-1]) if quoted else []
    start = -1
    for key, _ in keys:
        if found := re.compile(rf'\b{key}"?\s*[=:\]]', re.IGNORECASE).search(text, max(start, 0)):
            start = found.start()
    return f", line {len(text[: start + 1].splitlines())}" if start >= 0 else ""
