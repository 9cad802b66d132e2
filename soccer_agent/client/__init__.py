"""Asyncio connections to a soccer server, in lock-step or in real time.

A client yields a value for each cycle:

- `cycle` repeats while the clock stands, and half time can set it back. The first value after such
  a step back is skipped, as it looks like a late datagram.
- The answers to `AskBody` and `Look` are among the next cycle's `messages`. So is `FullState`, in
  the cycle that it describes.
- In real time, protocol 7's sight may come 90 ms into the cycle, so a player follows that sight's
  clock: it waits for one that is due, and hands over a cycle that can bring none after 10 ms.
  Synchronous sight is given 50 ms.
- While a lock-step server is silent, a waiting client repeats `(done)` every 0.1 s, in case it was
  lost.
"""

from soccer_agent.client.connection import JoinError, ServerLostError
from soccer_agent.client.monitor import ask_line_up, ask_server_parameters
from soccer_agent.client.player import PlayerClient, Senses
from soccer_agent.client.trainer import Scene, TrainerClient

__all__ = [
    "JoinError",
    "PlayerClient",
    "Scene",
    "Senses",
    "ServerLostError",
    "TrainerClient",
    "ask_line_up",
    "ask_server_parameters",
]
