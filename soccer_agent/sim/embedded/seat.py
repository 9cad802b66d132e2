"""What the embedded server knows of a connected client."""

import socket
from dataclasses import dataclass, field

from soccer_agent.compiled import Record
from soccer_agent.protocol.messages import COUNTERS

Address = tuple[str, int]

_CONES_DEG = {"narrow": 45.0, "normal": 90.0, "wide": 180.0}
_SYNCHRONOUS_CYCLES = {"narrow": 1, "normal": 2, "wide": 3}


@dataclass(eq=False)
class Seat:
    """The trainer's seat has no team."""

    link: socket.socket
    address: Address
    protocol: int
    team: str = ""
    number: int = 0
    goalie: bool = False
    mover: Record = None
    gone: bool = False
    done: bool = False
    awaited: bool = True
    ear_on: bool = False
    acted: bool = False
    turned_neck: bool = False
    synchronous: bool = False
    width: str = "normal"
    quality: str = "high"
    ticks_unseen: int = 0
    view: str = ""
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(COUNTERS, 0))

    def send(self, text: str) -> None:
        try:
            self.link.send(f"{text}\0".encode("latin-1"))
        except BlockingIOError:
            pass
        except OSError:
            self.gone = True

    @property
    def cone_deg(self) -> float:
        if self.synchronous:
            return 60.0 * _SYNCHRONOUS_CYCLES[self.width]
        return _CONES_DEG[self.width]

    def sight_is_due(self) -> bool:
        """Count one tick of the clock that this player's sight follows."""
        if self.synchronous:
            ticks = _SYNCHRONOUS_CYCLES[self.width]
        else:
            ticks = int(self.cone_deg / (22.5 if self.quality == "high" else 45.0))
        self.ticks_unseen = 0 if self.ticks_unseen + 1 >= ticks else self.ticks_unseen + 1
        return self.ticks_unseen == 0

    @property
    def name(self) -> str:
        return f'p "{self.team}" {self.number}{" goalie" * self.goalie}'
