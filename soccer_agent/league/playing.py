"""One way to play shots, whatever the venue."""

import atexit
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

from soccer_agent.agents.ledger import Ledger
from soccer_agent.errors import InputError, needs_extra
from soccer_agent.league.jobs import Played, Replay, Shots, fingerprint, worth_replaying
from soccer_agent.league.session import Guest, Session
from soccer_agent.league.venue import Venue
from soccer_agent.policies.policy import AnyPolicy, Policy
from soccer_agent.sim import batch
from soccer_agent.sim.settings import ServerSettings

Contender: TypeAlias = AnyPolicy | Guest

# A lock-step server that nobody answers exits after 26 s, so we let go of it well before.
_IDLE_S = 10.0

_Key = tuple[Venue, ServerSettings, Guest | None]
_idle: dict[Session, tuple[_Key, threading.Timer]] = {}
_idle_lock = threading.RLock()


def play(contender: Contender, shots: Shots, venue: Venue, run_id: str = "") -> Played:
    """Play each shot once. A server stays up between calls; `close_servers` stops it."""
    if venue.kind == "batch":
        if isinstance(contender, Guest):
            raise InputError("--command needs a UDP server, and batch has no sockets")
        return _play_batch(contender, shots, venue)
    if venue.kind == "league":
        if not isinstance(contender, Policy):
            raise InputError("the league's bus carries data, never code: give it a model or a name")
        with needs_extra("league"):
            from soccer_agent.league.submit import submit
        return submit(contender, shots, venue, run_id)
    guest = contender if isinstance(contender, Guest) else None
    with _borrowed((venue, shots.drill.server, guest)) as session:
        policy_id = None
        if not isinstance(contender, Guest):
            policy_id = fingerprint(contender, shots.seed)
            session.defender.adopt(contender, shots.seed, policy_id)
        ledger = Ledger(shots.draw(), shots.first, policy_id)
        session.play(ledger)
        return Played.of(ledger, session.description, ledger.started_s, time.time())


def _play_batch(policy: AnyPolicy, shots: Shots, venue: Venue) -> Played:
    settings, protocol = shots.drill.server, venue.protocol
    batch.play_batch(policy, shots.drill.shots(0, 0, 0), settings, protocol)  # Load the code.
    started_s = time.time()
    drawn = shots.draw()
    outcomes, _ = batch.play_batch(policy, drawn, settings, protocol)
    chosen = worth_replaying(outcomes)
    again, tracks = batch.play_batch(policy, drawn[chosen], settings, protocol, len(chosen))
    replays = [
        Replay.of(shots.first + position, outcome["success"], track[: outcome["cycles"] + 1])
        for position, outcome, track in zip(chosen, again, tracks, strict=True)
    ]
    server = batch.describe(protocol)
    return Played(outcomes.tobytes(), 0, server, started_s, time.time(), replays)


@contextmanager
def _borrowed(key: _Key) -> Iterator[Session]:
    with _idle_lock:
        session = next((session for session, (had, _) in _idle.items() if had == key), None)
        if session:
            _idle.pop(session)[1].cancel()
        elif key[0].kind == "attached":
            close_servers()  # A server admits one trainer.
    session = session or Session(*key)
    try:
        yield session
    except BaseException:
        session.close()
        raise
    timer = threading.Timer(_IDLE_S, _close, [session])
    timer.daemon = True
    with _idle_lock:
        _idle[session] = (key, timer)
    timer.start()


def _close(session: Session) -> None:
    with _idle_lock:
        if entry := _idle.pop(session, None):
            entry[1].cancel()
            session.close()


@atexit.register
def close_servers() -> None:
    """Stop the servers that this process has kept for further shots."""
    for session in list(_idle):
        _close(session)
