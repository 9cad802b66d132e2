"""Everything that a player or the trainer can say, as frozen values.

A command's wire form is its name and then its fields in order, unless its docstring shows another.
A player may send several in one datagram, but the server executes only the first turn, dash, kick,
catch, tackle or move of a cycle. Of the trainer's datagram it executes only the first command.
"""

import functools
import re
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct, structs

from soccer_agent.protocol.syntax import CommandError

Number: TypeAlias = Annotated[float, Meta(ge=-1e6, le=1e6)]
Switch: TypeAlias = Literal["on", "off"]

TEAM_NAME = re.compile(r"[+-_a-z]{1,15}")  # As the server scans it: "+-_" is a range.
_SAYABLE = re.compile(r"[-\w ().+*/?<>]{1,512}", re.ASCII)
PROTOCOLS = (7, 18, 19)
_LARGEST_NUMBER = 2**31 - 1  # The server reads a whole number into 32 bits.
_FULL_TACKLE_POWER = 100


def _word(value: object) -> str:
    if isinstance(value, str):
        if not (value.isascii() and value.isidentifier()):
            raise CommandError(f"{value!r} is not a single word")
        return value
    if not abs(number := float(value)) <= _LARGEST_NUMBER:  # type: ignore[arg-type]
        raise CommandError(f"a command cannot hold the number {number}")
    return str(int(number)) if number.is_integer() else f"{number:.4f}".rstrip("0").rstrip(".")


def _checked(text: str, pattern: re.Pattern[str], rule: str) -> str:
    if not pattern.fullmatch(text):
        raise CommandError(f"{text!r} cannot be sent: {rule}")
    return text


def checked_team(name: str) -> str:
    return _checked(
        name, TEAM_NAME, r"a team name has 1 to 15 letters, digits or +,-./:;<=>?@[\]^_"
    )


def _speech(text: str) -> str:
    return _checked(text, _SAYABLE, "speech has letters, digits, spaces and ().+-*/?<>_ only")


def _words(*values: object) -> str:
    return "".join([f" {_word(value)}" for value in values if value is not None])


class Command(
    Struct,
    frozen=True,
    array_like=True,
    forbid_unknown_fields=True,
    tag=lambda name: re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower(),
):
    def wire(self) -> str:
        return f"({self.__struct_config__.tag}{_words(*structs.astuple(self))})"


@functools.lru_cache(maxsize=256)
def encode(*commands: Command) -> bytes:
    """Return one datagram that holds these commands."""
    return ("".join([command.wire() for command in commands]) + "\0").encode()


class Done(Command, frozen=True):
    """In lock-step: nothing more in this cycle."""


class Init(Command, frozen=True):
    """`(init TEAM (version V) [(goalie)])`; without a team, the trainer's. Answer: `Joined`."""

    team: str | None
    protocol: int
    goalie: bool = False

    def wire(self) -> str:
        team = "" if self.team is None else f" {checked_team(self.team)}"
        return f"(init{team} (version {self.protocol}){' (goalie)' * self.goalie})"


class Reconnect(Command, frozen=True):
    """Take back a lost player. Answer: `Joined`, or an error during `play_on`.

    The real server does not check that the player is lost: it drops a live one.
    """

    team: str
    number: int

    def wire(self) -> str:
        return f"(reconnect {checked_team(self.team)} {self.number})"


class Bye(Command, frozen=True):
    pass


class Turn(Command, frozen=True):
    """The body turns by less than the moment while it moves."""

    moment_deg: Number


class Dash(Command, frozen=True):
    power: Number
    direction_deg: Number | None = None


class DashLegs(Command, frozen=True):
    """`(dash (l POWER DIR) (r POWER DIR))`: unequal legs turn the body as it dashes.

    It came with release 19, which takes it from clients of every protocol.
    """

    left_power: Number
    left_deg: Number
    right_power: Number
    right_deg: Number

    def wire(self) -> str:
        left, right = (
            _words(self.left_power, self.left_deg),
            _words(self.right_power, self.right_deg),
        )
        return f"(dash (l{left}) (r{right}))"


class Kick(Command, frozen=True):
    power: Number
    direction_deg: Number


class Catch(Command, frozen=True):
    direction_deg: Number


class Tackle(Command, frozen=True):
    """Protocol 7 can tackle only straight ahead, and `Tackle(0)` is sent as full power there."""

    direction_deg: Number
    foul: Literal["on", "off", "true", "false"] | None = None

    def for_protocol_7(self) -> "Tackle":
        """Return what has this effect at protocol 7, where the server reads a power."""
        if self.direction_deg != 0:
            raise CommandError(
                f"protocol 7 can tackle only straight ahead, not at {self.direction_deg}°;"
                " send Tackle(0), or join with protocol 18 or 19"
            )
        return Tackle(_FULL_TACKLE_POWER, self.foul)


class Move(Command, frozen=True):
    """Before kick-off. The right team's coordinates are mirrored."""

    x_m: Number
    y_m: Number


class TurnNeck(Command, frozen=True):
    moment_deg: Number


class ChangeView(Command, frozen=True):
    """With synchronous sight, the server ignores one that asks for low quality."""

    width: Literal["narrow", "normal", "wide"]
    quality: Literal["high", "low"] | None = None


class ChangeFocus(Command, frozen=True):
    """It has no effect at protocol 7."""

    distance_change_m: Number
    direction_change_deg: Number


class SynchSee(Command, frozen=True):
    """Get sight at the start of a cycle, as protocols 18 and 19 always do. Answer: `Ok`."""


class PointTo(Command, frozen=True, tag="pointto"):
    distance_m: Number
    direction_deg: Number


class AttentionTo(Command, frozen=True, tag="attentionto"):
    """Hear this player before others. Only "off" takes no number. Protocol 7 ignores it."""

    side: Literal["our", "opp", "off"]
    number: int | None = None

    def wire(self) -> str:
        if (self.side == "off") != (self.number is None):
            raise CommandError(
                "AttentionTo needs a number with 'our' or 'opp', and none with 'off'"
            )
        return super().wire()


class Listen(Command, frozen=True):
    """`(ear (MODE SIDE))`: whether to hear that side's players. It has no effect at protocol 7."""

    mode: Switch
    side: Literal["our", "opp"]

    def wire(self) -> str:
        return f"(ear ({_word(self.mode)} {_word(self.side)}))"


class Clang(Command, frozen=True):
    """`(clang (ver OLDEST NEWEST))`: hear an online coach's language. Answer: `Ok`.

    Until this is sent, the coach's advice comes as `(unsupported_clang)`.
    """

    oldest_version: int = 7
    newest_version: int = 8

    def wire(self) -> str:
        return f"(clang (ver{_words(self.oldest_version, self.newest_version)}))"


class Say(Command, frozen=True):
    """`(say "TEXT")`. The server allows a player 10 characters by default."""

    text: str

    def wire(self) -> str:
        return f'(say "{_speech(self.text)}")'


class AskBody(Command, frozen=True, tag="sense_body"):
    """Answer: a `SenseBody` among the next cycle's messages."""


class AskScore(Command, frozen=True, tag="score"):
    """Answer: `Score`."""


# The trainer's commands. Each is answered by `Ok` or `Error`.


class MoveBall(Command, frozen=True):
    """`(move (ball) X Y 0 VX VY)`. It cancels a kick that came before it in the cycle."""

    x_m: Number
    y_m: Number
    vx_m: Number = 0.0
    vy_m: Number = 0.0

    def wire(self) -> str:
        return f"(move (ball){_words(self.x_m, self.y_m, 0, self.vx_m, self.vy_m)})"


class MovePlayer(Command, frozen=True):
    """`(move (player TEAM N) X Y BODY VX VY)`. What is None stays; a pending dash stays too.

    The server takes a velocity only whole, and only with `body_deg`.
    """

    team: str
    number: int
    x_m: Number
    y_m: Number
    body_deg: Number | None = None
    vx_m: Number | None = None
    vy_m: Number | None = None

    def wire(self) -> str:
        body_deg, velocity = self.body_deg, (self.vx_m, self.vy_m)
        if velocity != (None, None) and (body_deg is None or None in velocity):
            raise CommandError("MovePlayer can set a velocity only with body_deg, vx_m and vy_m")
        if body_deg is not None and abs(body_deg) > 180:  # The server would clamp it.
            body_deg = (body_deg + 180) % 360 - 180
        pose = _words(self.x_m, self.y_m, body_deg, *velocity)
        return f"(move (player {checked_team(self.team)} {self.number}){pose})"


class ChangeMode(Command, frozen=True):
    play_mode: str


class ChangePlayerType(Command, frozen=True):
    team: str
    number: int
    player_type: int

    def wire(self) -> str:
        return f"(change_player_type {checked_team(self.team)} {self.number} {self.player_type})"


class Announce(Command, frozen=True):
    """`(say TEXT)`: every player hears it from `coach`. The default limit is 128 characters."""

    text: str

    def wire(self) -> str:
        return f"(say {_speech(self.text)})"


class Recover(Command, frozen=True):
    """Restore everyone's stamina."""


class Look(Command, frozen=True):
    """Answer: a `GlobalView` among the next cycle's messages."""


class Eye(Command, frozen=True):
    """While on, a `GlobalView` comes each cycle, and a lock-step server waits for the trainer."""

    mode: Switch


class Ear(Command, frozen=True):
    mode: Switch


class CheckBall(Command, frozen=True):
    pass


class TeamNames(Command, frozen=True):
    pass


class Start(Command, frozen=True):
    """Kick off."""


def check_protocol(protocol: int) -> None:
    if protocol not in PROTOCOLS:
        raise CommandError(f"protocol {protocol} is not supported; choose 7, 18 or 19")
