"""Real Mosquitto, set up to refuse."""

import asyncio
import json
import socket
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from soccer_agent.errors import RunError
from soccer_agent.league import topics
from soccer_agent.league.bus import Bus
from tests.helpers import background, free_tcp_port, refusal, wait_for
from tests.test_league import MOSQUITTO

pytestmark = pytest.mark.skipif(not MOSQUITTO, reason="Mosquitto is not installed")

OPEN = "allow_anonymous true\n"
CLOSED = "allow_anonymous false\n"


@contextmanager
def broker(folder, settings):
    port, config, log = free_tcp_port(), folder / "mosquitto.conf", folder / "mosquitto.log"
    # `user` keeps a broker that root starts able to read this folder.
    config.write_text(f"user root\nlistener {port} 127.0.0.1\n{settings}\n")
    with log.open("w") as file, background("-c", config, program=[MOSQUITTO], stderr=file):
        wait_for(lambda: "running" in log.read_text())
        yield f"127.0.0.1:{port}"


def job_refusal(folder, address):
    with background("evaluate", "champion", "--server", f"mqtt://{address}") as job:
        wait_for(lambda: "New connection" in (folder / "mosquitto.log").read_text(), 200)
        _, errors = job.communicate(timeout=5)
    assert job.returncode == 1
    return errors.splitlines()[-1].removeprefix(f"Error: the MQTT broker at {address} refused ")


@pytest.mark.parametrize(
    ("settings", "sentence"),
    [
        (CLOSED, "the connection: Not authorized"),
        (OPEN + "acl_file acl", "a message on soccer/jobs: Not authorized"),
        (OPEN + "max_packet_size 500", "a message on soccer/jobs: Packet too large"),
    ],
    ids=["password", "acl", "packet size"],
)
def test_a_job_ends_at_once_with_the_brokers_reason(folder, settings, sentence):
    (folder / "acl").write_text("topic read #\n")
    with broker(folder, settings) as address:
        assert job_refusal(folder, address) == sentence


def test_a_forbidden_subscription_is_named(folder):
    plugin = next(Path("/usr/lib").glob("*/mosquitto_dynamic_security.so"), None)
    if not plugin:
        pytest.skip("Mosquitto's dynamic security plugin is not installed")
    (folder / "rules.json").write_text(json.dumps({"defaultACLAccess": {"subscribe": False}}))
    with broker(folder, f"{OPEN}plugin {plugin}\nplugin_opt_config_file rules.json") as address:
        assert job_refusal(folder, address).startswith("a subscription to soccer/answers/")


def test_an_agent_ends_with_the_reason_and_the_dashboard_logs_it(folder):
    with broker(folder, CLOSED) as address, socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        shooter = ("play", "shooter", "--port", server.getsockname()[1], "--broker", address)
        assert refusal(*shooter, status=1, timeout=30).endswith("Not authorized")
        with background("dashboard", "--port", free_tcp_port(), "--broker", address) as dashboard:
            assert "Not authorized" in dashboard.stderr.readline()


def test_a_full_broker_is_named_and_tried_again(folder, caplog):
    async def until(condition):
        await asyncio.to_thread(wait_for, condition, 4)

    async def two_users(address):
        first, second = Bus(address), Bus(address)
        async with first.running():
            await until(lambda: first.connected)
            async with second.running(essential=True):
                await until(lambda: "refused the connection" in caplog.text)

    with broker(folder, OPEN + "max_connections 1") as address:
        asyncio.run(two_users(address))


def test_a_broker_without_retained_messages_is_named(folder):
    async def publish(address):
        async with Bus(address).running(essential=True) as bus:
            bus.post(topics.TRAINING, topics.Curve("title", []))
            await asyncio.sleep(5)

    with (
        broker(folder, OPEN + "retain_available false") as address,
        pytest.raises(RunError, match="Retain not supported"),
    ):
        asyncio.run(publish(address))


def test_a_broker_that_speaks_only_version_3_is_still_joined():
    async def old_broker(reader, writer):
        speaks = b"MQTT\x04" in await reader.read(100)
        writer.write(bytes([0x20, 2, 0, 0 if speaks else 1]))  # CONNACK: accepted, or bad version.
        await reader.read(100)
        writer.close()

    async def join():
        async with await asyncio.start_server(old_broker, "127.0.0.1", 0) as server:
            address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
            async with Bus(address).running(essential=True) as bus:
                await bus.flush(4)
                return bus.connected

    assert asyncio.run(join())


def test_a_bus_closes_even_as_the_broker_acknowledges_a_message(folder):
    async def leave(address, turns):
        async with Bus(address).running() as bus:
            await bus.flush(5)
            bus.post(topics.TRAINING, topics.Curve("title", []))
            for _ in range(turns):
                time.sleep(0.005)  # noqa: ASYNC251 - So that each turn of the loop has its news.
                await asyncio.sleep(0)

    async def stuck(address):
        for turns in range(12):
            _, waiting = await asyncio.wait([asyncio.create_task(leave(address, turns))], timeout=8)
            if waiting:
                return turns
        return None

    with broker(folder, OPEN) as address:
        assert asyncio.run(stuck(address)) is None
