"""The errors that a user can act on. Each message is one sentence that names the cause."""


class SoccerError(Exception):
    """Base of every error that this project raises on purpose."""


class InputError(SoccerError, ValueError):
    """A file, option or argument is wrong. The command exits with status 2."""


class RunError(SoccerError):
    """The input was fine but the run failed. The command exits with status 1."""
