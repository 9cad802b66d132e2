"""What a player or the trainer sees.

Views are the longest and the most frequent messages, and most agents read little of them. They
keep their text and parse a part when it is asked for, so a damaged part raises `ProtocolError`
only then. Distances are in metres, angles in degrees from the face, and changes are per cycle.
"""

import functools
import math
import re
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from soccer_agent.protocol.syntax import NUMBER, malformed

_NUMBERS = rf"((?: {NUMBER}){{1,8}})"
_OBJECT = re.compile(rf" \(\(([a-zA-Z])([^()]*)\){_NUMBERS}(|(?: [ktfyr])+)\)")
_PLAYER_NUMBERS = 6  # Distance and direction, their changes, the body and the head.
_FIRST_PLAYER = re.compile(r" \(\([pP]")
_NAMED_LANDMARK = re.compile(rf" \(\(([fg] [^)]*)\) ({NUMBER}) ")  # With its distance.
_PLAYER_NAME = re.compile(r'(?: "([^"]*)"(?: ([0-9]{1,2})( goalie)?)?)?')


class Sighting(Struct, frozen=True):
    """The ball, a flag, a goal or a line.

    `name` is as on the wire: `b`, `f r t 10`, `g l` or `l b`; a capital letter alone is an object
    that is within 3 m but outside the view cone. Low-quality sight has no distance.
    """

    name: str
    distance_m: float | None
    direction_deg: float
    distance_change_m: float | None = None
    direction_change_deg: float | None = None


class PlayerSighting(Sighting, frozen=True):
    """Another player. The farther away, the more of these are unknown."""

    body_deg: float | None = None
    head_deg: float | None = None
    pointing_deg: float | None = None
    team: str | None = None
    number: int | None = None
    goalie: bool = False
    kicking: bool = False
    tackling: bool = False


class BallState(Struct, frozen=True):
    x_m: float
    y_m: float
    vx_m: float
    vy_m: float


class PlayerState(BallState, frozen=True):
    """What follows `goalie` is told neither at protocol 7 nor in the answer to `look`."""

    body_deg: float
    neck_deg: float
    team: str
    number: int
    goalie: bool
    pointing_deg: float | None = None
    kicking: bool = False
    tackling: bool = False
    fouled: bool = False
    card: Literal["yellow", "red"] | None = None


def card_of(marks: str) -> Literal["yellow", "red"] | None:
    return "red" if "r" in marks else "yellow" if "y" in marks else None


def _object_at(text: str, start: int) -> re.Match[str]:
    if not (found := _OBJECT.match(text, start)):
        raise malformed(text[start:])
    return found


def _objects(text: str, kinds: str, start: int = 0) -> list[re.Match[str]]:
    found = []
    while start < len(text):
        match = _object_at(text, start)
        start = match.end()
        if match[1] in kinds:
            found.append(match)
    return found


def _sighting(match: re.Match[str]) -> Sighting:
    numbers = [*map(float, match[3].split())]
    if len(numbers) == 1:
        return Sighting(match[1] + match[2], None, numbers[0])
    if len(numbers) not in (2, 4):
        raise malformed(match[0])
    return Sighting(match[1] + match[2], *numbers)


@functools.lru_cache(maxsize=64)
def _identity(name: str) -> tuple[str | None, int | None, bool]:
    if not (parts := _PLAYER_NAME.fullmatch(name)):
        raise malformed(name)
    return parts[1], int(parts[2]) if parts[2] else None, bool(parts[3])


def _player_sighting(match: re.Match[str]) -> PlayerSighting:
    kind, name, words, marks = match.groups()
    numbers: list[Any] = [*map(float, words.split())]
    pointing = numbers.pop() if len(numbers) in (3, 5, 7) else None
    if len(numbers) > _PLAYER_NUMBERS:
        raise malformed(match[0])
    if len(numbers) == 1:  # Low quality gives only the direction.
        numbers.insert(0, None)
    distance, direction, closing, sweep, body, head, *_ = numbers + [None] * _PLAYER_NUMBERS
    flags = (*_identity(name), "k" in marks, "t" in marks)
    return PlayerSighting(kind, distance, direction, closing, sweep, body, head, pointing, *flags)


def _player_state(match: re.Match[str]) -> PlayerState:
    numbers = match[3].split()
    team, number, goalie = _identity(match[2])
    if len(numbers) < 6 or team is None or number is None:
        raise malformed(match[0])
    x, y, vx, vy, body, neck = map(float, numbers[:6])
    if len(numbers) == 6 and not match[4]:  # The usual case, in every cycle of a drill.
        return PlayerState(x, y, vx, vy, body, neck, team, number, goalie)
    return PlayerState(
        *(x, y, vx, vy, body, neck, team, number, goalie),
        pointing_deg=float(numbers[6]) if len(numbers) > 6 else None,
        kicking="k" in match[4],
        tackling="t" in match[4],
        fouled="f" in match[4],
        card=card_of(match[4]),
    )


class See(Struct, frozen=True):
    """A player's sight."""

    cycle: int
    text: str

    @property
    def ball(self) -> Sighting | None:
        start = self.text.find(" ((b)")
        if start < 0 and (start := self.text.find(" ((B)")) < 0:
            return None
        return _sighting(_object_at(self.text, start))

    @property
    def lines(self) -> list[Sighting]:
        start = self.text.find(" ((l ")  # The server sends them last.
        return [*map(_sighting, _objects(self.text, "l", start))] if start >= 0 else []

    @property
    def landmarks(self) -> list[Sighting]:
        """Flags and goals."""
        return [*map(_sighting, _objects(self.text, "fgFG"))]

    @property
    def nearest_landmark(self) -> Sighting | None:
        """Of those in the view cone that have a distance. It is far quicker than `landmarks`."""
        if not (marks := _NAMED_LANDMARK.findall(self.text)):
            return None
        _, name = min([(float(distance), name) for name, distance in marks])
        return _sighting(_object_at(self.text, self.text.index(f" (({name})")))

    @property
    def players(self) -> list[PlayerSighting]:
        if not (first := _FIRST_PLAYER.search(self.text)):  # Dozens of landmarks come before.
            return []
        return [*map(_player_sighting, _objects(self.text, "pP", first.start()))]


class GlobalView(Struct, frozen=True):
    """The true state, for the trainer: a cycle's `see_global`, or else the answer to `look`."""

    cycle: int
    text: str
    is_answer: bool = False

    @property
    def ball(self) -> BallState:
        if (start := self.text.find(" ((b)")) < 0:
            raise malformed(self.text)
        if len(numbers := _object_at(self.text, start)[3].split()) != 4:
            raise malformed(self.text)
        return BallState(*map(float, numbers))

    @property
    def players(self) -> list[PlayerState]:
        return [*map(_player_state, _objects(self.text, "p"))]

    def motions(self, names: Sequence[str]) -> list[float] | None:
        """Return x, y, vx, vy and the body's angle of the ball, and then of each of these players.

        Names are as on the wire: `p "TEAM" 7`. The answer is None if a part is absent or damaged.
        """
        text, words = self.text, list[str]()
        for name in ("b", *names):
            _, _, rest = text.partition(f"(({name})")
            if not rest:
                _, _, rest = text.partition(f"(({name} goalie)")
            words += rest[: rest.find(")")].split(None, 5)[:5]
            if name == "b":
                words.append("0")
        try:
            numbers = [*map(float, words)]
        except ValueError:
            return None
        is_whole = len(numbers) == 5 * (1 + len(names)) and math.isfinite(sum(numbers))
        return numbers if is_whole else None

    def player_of(self, team: str) -> PlayerState | None:
        """Return the team's player with the highest number, who joined last."""
        start = self.text.rfind(f' ((p "{team}" ')
        return _player_state(_object_at(self.text, start)) if start >= 0 else None
