"""Brief visits as a monitor, which takes no seat and holds up no cycle."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from soccer_agent.client.connection import udp_socket, until_readable
from soccer_agent.protocol import ProtocolError, monitor, parse
from soccer_agent.protocol.messages import Parameters
from soccer_agent.protocol.syntax import MAX_DATAGRAM_BYTES

Answer = TypeVar("Answer")

_VISITS = 2  # A datagram of the first may be lost.


async def ask_server_parameters(
    host: str = "127.0.0.1",
    port: int = 6000,
    *,
    timeout_s: float = 2.0,
    open_socket: Callable[[], socket.socket] = udp_socket,
) -> dict[str, float | str] | None:
    """Return all of a running server's parameters by name. Protocol 7's handshake lacks many.

    `port` is the players'. The answer is None at once if the server refuses, and after `timeout_s`
    if it is silent.
    """
    return await _visit((host, port), _server_parameters, timeout_s, open_socket)


async def ask_line_up(
    host: str = "127.0.0.1",
    port: int = 6000,
    *,
    timeout_s: float = 4.0,
    open_socket: Callable[[], socket.socket] = udp_socket,
) -> dict[str, set[int]] | None:
    """Return each team's numbers on the pitch in the next cycle, or None if we are not told.

    Ask before you use `reconnect_number`: the real server drops a live player who holds it. In real
    time it may keep a killed player on the pitch, until the trainer sends any `ChangePlayerType`.
    """
    return await _visit((host, port), monitor.read_line_up, timeout_s, open_socket)


def _server_parameters(datagram: bytes) -> dict[str, float | str] | None:
    with suppress(ProtocolError):
        match parse(datagram):
            case Parameters("server_param", values):
                return values
    return None


async def _visit(
    address: tuple[str, int],
    read: Callable[[bytes], Answer | None],
    timeout_s: float,
    open_socket: Callable[[], socket.socket],
) -> Answer | None:
    for _ in range(_VISITS):
        with open_socket() as link, suppress(OSError):  # Silence too: it is a `TimeoutError`.
            link.setblocking(False)
            link.sendto(monitor.HELLO, address)
            async with asyncio.timeout(timeout_s / _VISITS):
                return await _listen(link, read)
    return None


async def _listen(link: socket.socket, read: Callable[[bytes], Answer | None]) -> Answer | None:
    await until_readable(link)
    datagram, own_port = link.recvfrom(MAX_DATAGRAM_BYTES)
    if datagram.startswith(b"(error "):
        return None
    try:
        while (answer := read(datagram)) is None:
            await until_readable(link)
            datagram = link.recv(MAX_DATAGRAM_BYTES)
        return answer
    finally:
        link.sendto(monitor.BYE, own_port)
