"""Drills: the tasks that a defender is scored on."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from soccer_agent.errors import InputError
from soccer_agent.files import lower_keys, read_document
from soccer_agent.sim.physics import HALF_LENGTH_M, HALF_WIDTH_M, Rows
from soccer_agent.sim.settings import ServerSettings
from soccer_agent.sim.trial import SHOT, draw_shots

MAX_DRILL_BYTES = 16_384

Distance = Annotated[float, Meta(ge=3, le=60)]
Angle = Annotated[float, Meta(ge=-180, le=180)]
Power = Annotated[float, Meta(ge=1, le=100)]


class Drill(Struct, frozen=True, forbid_unknown_fields=True):
    """The defender's spot, and the uniform range of each part of a shot (metres and degrees)."""

    name: Annotated[str, Meta(max_length=100, pattern=r"\A[^\x00-\x1f\x7f-\x9f]+\Z")]
    defender: tuple[float, float]
    distance: tuple[Distance, Distance]
    bearing: tuple[Angle, Angle]
    aim: tuple[Angle, Angle]
    power: tuple[Power, Power]
    server: ServerSettings = ServerSettings()

    def __post_init__(self) -> None:
        for name in ("distance", "bearing", "aim", "power"):
            low, high = getattr(self, name)
            if low > high:
                raise ValueError(f"`{name}` runs from {low:g} down to {high:g}; give the low first")
        x, y = self.defender
        if abs(x) > HALF_LENGTH_M or abs(y) > HALF_WIDTH_M:
            raise ValueError("`defender` stands off the pitch")
        bearings = np.radians(np.linspace(*self.bearing, 721))
        if (
            np.abs(x - self.distance[1] * np.cos(bearings)).max() > HALF_LENGTH_M
            or np.abs(y + self.distance[1] * np.sin(bearings)).max() > HALF_WIDTH_M
        ):
            raise ValueError("at some bearings, `distance` puts the ball off the pitch")

    def shots(self, seed: int, first: int, count: int) -> Rows:
        """Return `count` of the seed's endless list of shots, from number `first` on."""
        x, y = self.defender
        ranges = np.array(
            [(x, x), (y, y), self.distance, self.bearing, self.aim, self.power], float
        )
        shots = np.empty(count, SHOT)
        draw_shots(shots, ranges, seed, first)
        return shots

    def is_same(self, other: "Drill | str") -> bool:
        """Compare the tasks; or the names, if only the other's name is known."""
        if isinstance(other, str):
            return other == self.name
        return msgspec.structs.replace(self, name=other.name) == other

    def contrast(self, other: "Drill | str") -> str:
        name = other if isinstance(other, str) else other.name
        if name == self.name:
            return f"a drill '{name}' with other ranges or server settings than this one"
        return f"drill '{name}', not on '{self.name}'"


DRILLS = {
    drill.name: drill
    for drill in (
        Drill("stone", (48.5, 0.0), (20.0, 30.0), (-30.0, 30.0), (-12.0, 12.0), (100.0, 100.0)),
        Drill("hard", (48.5, 0.0), (10.0, 20.0), (-45.0, 45.0), (-25.0, 25.0), (100.0, 100.0)),
        Drill("pass", (0.0, 0.0), (8.0, 25.0), (-180.0, 180.0), (-35.0, 35.0), (50.0, 100.0)),
    )
}


def load_drill(name_or_path: str | Path | Drill) -> Drill:
    """Return a built-in drill, or read one from a TOML file."""
    if isinstance(name_or_path, Drill):
        return name_or_path
    if drill := DRILLS.get(str(name_or_path).lower()):
        return drill
    path = Path(name_or_path)
    if not (path.suffix or path.exists()):
        raise InputError(f"no drill is called '{path}'; give {', '.join(DRILLS)} or a TOML file")
    return read_document(path, MAX_DRILL_BYTES, tomllib.loads, lambda table: _drill(table, path))


def _drill(table: dict[str, Any], path: Path) -> Drill:
    letters = {"d": "distance", "b": "bearing", "a": "aim"}
    table = lower_keys([(letters.get(key, key), value) for key, value in table.items()])
    for key, value in table.items():
        if type(value) in (int, float) and key in ("bearing", "aim"):
            table[key] = (-abs(value), abs(value))
        elif type(value) in (int, float) and key in ("distance", "power"):
            table[key] = (value, value)
    return msgspec.convert({"name": path.stem} | table, Drill)
