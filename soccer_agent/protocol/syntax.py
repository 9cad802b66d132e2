"""The s-expression layer under both directions of the protocol."""

import re
from typing import TypeAlias

from soccer_agent.errors import InputError, RunError

MAX_DATAGRAM_BYTES = 8192
MAX_NESTING = 8

# Always finite. A resting object's velocity decays to exponents of three digits. An empty
# alternative matches faster than an optional group.
NUMBER = r"-?[0-9]{1,10}(?:\.[0-9]{1,20}|)(?:e-[0-9]{1,3}|e\+?[0-9]{1,2}|)"
COUNT = r"[0-9]{1,10}"

Expression: TypeAlias = "str | list[Expression]"

_TOKEN = re.compile(r'"[^"]*"|[()"]|[^\s()"]+')


class ProtocolError(RunError):
    """The peer sent something that is not the protocol."""


class CommandError(InputError):
    """We were asked to send something that the server would misread or silently drop.

    That is a number that is not finite or is beyond ±2³¹, text that would break the syntax, a team
    name that the server does not take, or what a command's own docstring rules out.
    """


def malformed(text: str) -> ProtocolError:
    return ProtocolError(f"malformed message: {text[:80]!r}")


def read_expressions(text: str) -> list[Expression]:
    """Return the top-level expressions as nested lists of words, with quotes removed."""
    if len(text) > MAX_DATAGRAM_BYTES:
        raise ProtocolError(f"a message is longer than {MAX_DATAGRAM_BYTES} bytes")
    stack: list[list[Expression]] = [[]]
    for token in _TOKEN.findall(text):
        if token == "(":
            if len(stack) > MAX_NESTING:
                raise ProtocolError(f"a message nests deeper than {MAX_NESTING} levels")
            stack.append([])
            stack[-2].append(stack[-1])
        elif token == ")" and len(stack) > 1:
            stack.pop()
        elif token in ')"':
            raise malformed(text)
        else:
            stack[-1].append(token.strip('"'))
    if len(stack) > 1:
        raise malformed(text)
    return stack[0]


def read_named(text: str) -> dict[str, list[Expression]]:
    """Read `(name values...)(name values...)`."""
    named = {}
    for expression in read_expressions(text):
        match expression:
            case [str(name), *values]:
                named[name] = values
            case _:
                raise malformed(text)
    return named
