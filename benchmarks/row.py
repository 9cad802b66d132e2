"""What a benchmark reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """Our time and a peer's, measured in the same run on the same amount of work."""

    name: str
    seconds: float
    peer: str
    peer_seconds: float
    peak_mb: float | None = None
