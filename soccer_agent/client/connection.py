"""What player and trainer connections share: the handshake, the socket and the deadlines."""

import asyncio
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, Protocol, Self, TypeVar

from soccer_agent.errors import RunError
from soccer_agent.protocol import CommandError, ProtocolError, encode, parse
from soccer_agent.protocol import messages as m
from soccer_agent.protocol.commands import Command, Done
from soccer_agent.protocol.parser import THINK
from soccer_agent.protocol.syntax import MAX_DATAGRAM_BYTES


class _HasMessages(Protocol):
    messages: list[m.Message]


Cycle = TypeVar("Cycle", bound=_HasMessages)

DONE = encode(Done())
_WATCH_INTERVAL_S = 0.1
_INIT_INTERVAL_S = 0.05
_MAX_UNREAD = 256
# What a server says to a repeated `init` from a client that it has seated.
_SEATED_ALREADY = m.Error("only_init_allowed_on_init_port")
_SEATED_ALREADY_AT_7 = (m.Error("illegal_command_form"), m.Error("unknown_command"))


def udp_socket() -> socket.socket:
    """Open a socket in this process's own network."""
    return socket.socket(socket.AF_INET, socket.SOCK_DGRAM)


async def until_readable(link: socket.socket) -> None:
    """Wait for a datagram. uvloop has no `sock_recvfrom`."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(link.fileno(), readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(link.fileno())


class JoinError(RunError):
    """The server did not answer `init`, or refused it for `reason`."""

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason


class ServerLostError(RunError):
    """The server has gone, has been silent past the deadline, or has sent the player off."""


class Connection(Generic[Cycle]):
    """Use with `async with`, and read cycles with `async for` or `receive`.

    Attributes:
        joined, server_parameters, player_parameters, player_types: the handshake, once it has
            arrived. Parameters are by name in every protocol.
        lock_step: whether the server has ever waited for us.
        garbled: how many datagrams were not the protocol. They are skipped.
    """

    def __init__(
        self,
        host: str,
        port: int,
        init: Command,
        join_timeout_s: float,
        silence_timeout_s: float,
        open_socket: Callable[[], socket.socket],
    ) -> None:
        self.joined = m.Joined()
        self.server_parameters: dict[str, float | str] = {}
        self.player_parameters: dict[str, float | str] = {}
        self.player_types: dict[float | str, dict[str, float | str]] = {}
        self.lock_step = False
        self.garbled = 0
        self._where = f"{host}:{port}"
        self._address = (host, port)
        self._open_socket = open_socket
        self._init = encode(init)
        self._join_timeout_s = join_timeout_s
        self._silence_timeout_s = silence_timeout_s
        self._messages: list[m.Message] = []
        self._cycles: deque[Cycle] = deque(maxlen=_MAX_UNREAD)
        self._waiter: asyncio.Future[None] | None = None
        self._failure: ServerLostError | None = None
        self._silent_ticks = 0
        self._dozes_through: Callable[[bytes], bool] | None = None
        self._cycle = -1
        self._step_back: tuple[int, int] | None = None

    async def __aenter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        self._socket = self._open_socket()
        self._socket.setblocking(False)
        try:
            await self._join()
        except BaseException:
            self._socket.close()
            raise
        self._loop.add_reader(self._socket.fileno(), self._read)
        self._timer = self._loop.call_later(_WATCH_INTERVAL_S, self._watch)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._timer.cancel()
        self._loop.remove_reader(self._socket.fileno())
        self._socket.close()

    def __aiter__(self) -> Self:
        return self

    async def receive(self) -> Cycle:
        """Wait for the next cycle. One that a later cycle has overtaken is dropped as stale."""
        while not self._cycles:
            if self._failure:
                raise self._failure
            self._waiter = self._loop.create_future()
            await self._waiter
        cycle = self._cycles.pop()
        if self._cycles:
            cycle.messages[:0] = [heard for dropped in self._cycles for heard in dropped.messages]
            self._cycles.clear()
        return cycle

    __anext__ = receive

    def send_datagram(self, datagram: bytes) -> None:
        try:
            self._socket.send(datagram)
        except BlockingIOError:
            pass  # As good as lost on the way, which callers must expect of UDP.
        except OSError:
            self._fail("has gone")

    def _on_message(self, message: m.Message) -> bool:
        """Take a sensor message and return True, or leave it for `messages`."""
        raise NotImplementedError

    def _complete(self) -> bool:
        """Deliver the cycle that has been gathered, and return whether there was one."""
        raise NotImplementedError

    def _on_think(self) -> None:
        first, self.lock_step = not self.lock_step, True
        if not self._complete() and first and not self._cycles:
            self.send_datagram(DONE)  # We have acted already, taking it for real time.

    def _clock_went_back(self, cycle: int) -> bool:
        """Tell a late datagram from half time, when the referee may set the clock back.

        The clock then stands, so the earlier cycle comes twice in a row.
        """
        before, self._step_back = self._step_back, (self._cycle, cycle)
        return before == self._step_back

    def _check_speech(self, text: str, limit_name: str) -> None:
        """Refuse what the server would drop or cut without a word."""
        if len(text) > (limit := float(self.server_parameters.get(limit_name, len(text)))):
            raise CommandError(
                f"{text!r} cannot be sent: the server's {limit_name} is {limit:g} characters"
            )

    def _nudge(self) -> None:
        """Recover from a lost `think` or `done`, which would hold up everyone for 1.25 s."""
        if self.lock_step:
            self.send_datagram(DONE)

    def _deliver(self, cycle: Cycle) -> None:
        self._cycles.append(cycle)
        self._messages = []
        self._wake()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def _fail(self, what: str) -> None:
        self._failure = self._failure or ServerLostError(f"the server at {self._where} {what}")
        self._wake()

    async def _join(self) -> None:
        deadline = time.monotonic() + self._join_timeout_s
        failure = JoinError(
            f"no server answered at {self._where} within {self._join_timeout_s:g} s"
        )
        while time.monotonic() < deadline:
            try:
                # Every repeat comes from one socket, so the server cannot seat us twice.
                self._socket.sendto(self._init, self._address)
                with suppress(TimeoutError):
                    async with asyncio.timeout(_INIT_INTERVAL_S):
                        await until_readable(self._socket)
                # Look even after a timeout: a repeat that follows the answer earns a late error.
                datagram, address = self._socket.recvfrom(MAX_DATAGRAM_BYTES)
                answer = parse(datagram)
            except (ProtocolError, BlockingIOError):
                continue
            except OSError:  # A host name that does not resolve yet, for one.
                await asyncio.sleep(0.01)
                continue
            if isinstance(answer, m.Error) and answer != _SEATED_ALREADY:
                text = f"the server at {self._where} refused us: {answer.reason}"
                failure = JoinError(text, answer.reason)
                if answer.reason != "already_have_offline_coach":
                    break
                await asyncio.sleep(_INIT_INTERVAL_S)  # A server is slow to miss the last trainer.
                continue
            # Anything else proves that we are in, even if the answer itself was lost.
            self._socket.connect(address)
            if not self._on_message(answer):
                self._keep(answer)
            return
        raise failure

    def _read(self) -> None:
        for _ in range(_MAX_UNREAD):  # Bounded, so that a flood cannot starve the event loop.
            try:
                datagram = self._socket.recv(MAX_DATAGRAM_BYTES + 1)
                if self._dozes_through and self._dozes_through(datagram):
                    self._silent_ticks = 0
                    if datagram == THINK:
                        self.send_datagram(DONE)
                        return
                    continue
                message = parse(datagram)
            except BlockingIOError:
                return
            except ProtocolError:
                self.garbled += 1
                continue
            except OSError:
                self._fail("has gone")
                return
            self._silent_ticks = 0
            if type(message) is m.Think:
                self._on_think()
                return  # Nothing follows it, as a rule; if something does, the loop calls again.
            if not self._on_message(message):
                self._keep(message)

    def _keep(self, message: m.Message) -> None:
        match message:
            case m.Think():
                self._on_think()
            case m.Joined():
                self.joined = message
            case m.Parameters("server_param", values):
                self.server_parameters = values
            case m.Parameters("player_param", values):
                self.player_parameters = values
            case m.Parameters(_, values):
                self.player_types[values.get("id", 0)] = values
            case m.Error() if message == _SEATED_ALREADY or (
                self._cycle < 0 and message in _SEATED_ALREADY_AT_7
            ):
                pass
            case _ if len(self._messages) < _MAX_UNREAD:
                self._messages.append(message)

    def _watch(self) -> None:
        # Ticks, not the clock: time in which our own loop stood still is not the server's silence.
        self._timer = self._loop.call_later(_WATCH_INTERVAL_S, self._watch)
        if self._waiter is None or self._waiter.done():
            return
        self._silent_ticks += 1
        if self._silent_ticks * _WATCH_INTERVAL_S > self._silence_timeout_s:
            self._fail(f"sent nothing for {self._silence_timeout_s:g} s")
        elif self._silent_ticks > 1:
            self._nudge()
