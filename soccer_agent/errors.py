"""The errors that a user can act on. Each message is one sentence that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class SoccerError(Exception):
    """Base of every error that this project raises on purpose."""


class InputError(SoccerError, ValueError):
    """A file, option or argument is wrong. The command exits with status 2."""


class RunError(SoccerError):
    """The input was fine but the run failed. The command exits with status 1."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional part into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs the package {error.name}: pip install 'soccer-agent[{extra}]'"
        ) from error
