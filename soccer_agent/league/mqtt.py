"""An MQTT client that tells a broker's refusal from a lost connection."""

import asyncio
from collections.abc import Awaitable
from typing import Any, Self, TypeVar

import aiomqtt
from paho.mqtt.reasoncodes import ReasonCode

Result = TypeVar("Result")

# Reasons that pass by themselves, as paho names them (MQTT 5.0, section 2.4).
_PASSING = ("Server unavailable", "Server busy", "Quota exceeded", "Connection rate exceeded")
_NO_REFUSAL = ("Unspecified error", "Server shutting down", "Keep alive timeout")
_HUNG_UP = "it hung up, as one does that is full or wants TLS"


class RefusedError(aiomqtt.MqttError):
    """Reads as what was refused, and why."""

    def __init__(self, what: str, reason: object) -> None:
        super().__init__(f"{what}: {reason}")
        self.is_firm = str(reason) not in (*_PASSING, _HUNG_UP)
        self.wants_older_version = str(reason) == "Unsupported protocol version"


class Client(aiomqtt.Client):
    """aiomqtt drops most of a broker's reasons, so this listens in on its callbacks."""

    _publish_failure: ReasonCode | None = None
    _sending = "to go on"

    async def __aenter__(self) -> Self:
        try:
            return await super().__aenter__()
        except aiomqtt.MqttCodeError as error:
            raise RefusedError("the connection", error.rc) from error

    async def __aexit__(self, kind: type[BaseException] | None, *error: Any) -> None:
        lost = self._disconnected.done() and not self._disconnected.cancelled()
        if lost and kind is not asyncio.CancelledError:
            cause = self._disconnected.exception()
            reason = cause.rc if isinstance(cause, aiomqtt.MqttCodeError) else None
            if isinstance(reason, ReasonCode) and str(reason) not in _NO_REFUSAL:
                raise RefusedError(self._sending, reason)
        await super().__aexit__(kind, *error)

    async def listen(self, topic: str) -> None:
        (answer,) = await self.subscribe(topic, qos=1)
        if isinstance(answer, ReasonCode) and answer.is_failure:
            raise RefusedError(f"a subscription to {topic}", answer)

    async def deliver(self, topic: str, content: bytes, *, retain: bool) -> None:
        self._sending = f"a message on {topic}"
        await self.publish(topic, content, qos=1, retain=retain)
        if self._publish_failure is not None:
            raise RefusedError(self._sending, self._publish_failure)
        self._sending = Client._sending

    async def _wait_for(self, fut: Awaitable[Result], timeout: float | None) -> Result:  # noqa: ASYNC109
        """aiomqtt uses `asyncio.wait_for`, which in Python 3.11 drops a cancellation that comes
        together with the result. The task would then run on, and closing would wait for ever."""
        try:
            async with asyncio.timeout(timeout or self.timeout):
                return await fut
        except TimeoutError:
            raise aiomqtt.MqttError("Operation timed out") from None

    def _on_publish(
        self, client: Any, userdata: Any, mid: int, reason_code: ReasonCode, properties: Any
    ) -> None:
        if reason_code.is_failure:
            self._publish_failure = reason_code
        super()._on_publish(client, userdata, mid, reason_code, properties)

    def _on_disconnect(self, *arguments: Any, **keywords: Any) -> None:
        if not self._connected.done():
            self._connected.set_exception(RefusedError("the connection", _HUNG_UP))
        super()._on_disconnect(*arguments, **keywords)
