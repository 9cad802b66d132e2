"""The agents as separate processes on real Mosquitto, and the dashboard in a real browser."""

import json
import shutil
import socket
import urllib.request
from contextlib import ExitStack

import pytest

from soccer_agent.play.server import reserve_ports, server_options
from soccer_agent.tasks import DRILLS
from tests.helpers import (
    SOCCER,
    background,
    finished,
    free_tcp_port,
    refusal,
    results,
    slow,
    wait_for,
)
from tests.test_files import TOML

MOSQUITTO = shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")
pytestmark = [
    pytest.mark.skipif(not MOSQUITTO, reason="Mosquitto is not installed"),
    pytest.mark.xdist_group("league"),
]


class League:
    def __init__(self, stack, folder, drill=DRILLS["stone"]):
        self._stack, self._processes = stack, {}
        self._log = stack.enter_context((folder / "league.log").open("w"))
        port, self.broker_port, web_port = reserve_ports(stack), free_tcp_port(), free_tcp_port()
        self.url = f"http://127.0.0.1:{web_port}/"
        self.where = ("--server", f"mqtt://127.0.0.1:{self.broker_port}")
        config = folder / "mosquitto.conf"
        config.write_text(f"listener {self.broker_port} 127.0.0.1\nallow_anonymous true\n")
        broker = ("--broker", f"127.0.0.1:{self.broker_port}")
        ports = (f"server::port={port}", f"server::coach_port={port + 1}")
        options = server_options(drill.server, referee=drill.referee_options())
        players = ("takers", "keepers") if drill.task.is_timed else ("shooter", "defender")
        self._commands = {
            "broker": [MOSQUITTO, "-c", config],
            "server": [*SOCCER, "server", *ports, *options],
            "trainer": [
                *SOCCER,
                "play",
                "trainer",
                "--drill",
                drill.name,
                "--port",
                port + 1,
                *broker,
            ],
            **{name: [*SOCCER, "play", name, "--port", port, *broker] for name in players},
            "dashboard": [*SOCCER, "dashboard", "--port", web_port, *broker],
        }
        for name in self._commands:
            self.restart(name)
        wait_for(lambda: sum(a["on_pitch"] for a in self.state()["agents"].values()) == 3, 200)

    def restart(self, name):
        if name in self._processes:
            self.kill(name)
        options = {"program": [], "stdout": self._log, "stderr": self._log}
        self._processes[name] = self._stack.enter_context(
            background(*self._commands[name], **options)
        )

    def kill(self, name):
        self._processes[name].kill()
        self._processes[name].wait()

    def state(self):
        try:
            with urllib.request.urlopen(self.url + "state") as response:
                return json.load(response)
        except OSError:
            return {"agents": {}, "rates": []}

    def runs(self):
        return {rate["run"] for rate in self.state()["rates"]}


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    with ExitStack() as stack:
        yield League(stack, tmp_path_factory.mktemp("league"))


def test_a_whole_run_shows_on_the_dashboard(league, folder, browser):
    hostile = "<img src=x onerror=alert(1)>"
    (folder / "drill.toml").write_text(TOML.replace("stone", hostile))
    sizes = ("--successes", 150, "--trials", 200, "--drill", "drill.toml")
    straight, trained = results("run", *league.where, *sizes)
    assert straight["success_rate"] < 0.5 < 0.7 < trained["success_rate"]
    assert trained["server"].startswith("embedded")

    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(league.url)
    page.get_by_text("defender online").wait_for()
    assert page.inner_text("#rate") == f"{trained['success_rate']:.1%}"
    assert hostile in page.inner_text("#rates")
    assert "generation 250" in page.inner_text("#curve-detail")
    for canvas in (page.locator("#live"), page.locator(".miss").first):
        first = canvas.screenshot()
        wait_for(lambda canvas=canvas, first=first: canvas.screenshot() != first, 10)
    league.kill("shooter")
    page.get_by_text("shooter offline").wait_for()
    league.restart("shooter")
    assert not errors
    assert all(url.startswith(league.url) for url in requests)
    page.close()


@pytest.mark.parametrize("victim", ["defender", *slow("broker", "server", "trainer")])
def test_a_restart_in_mid_job_loses_and_doubles_nothing(league, victim):
    earlier = league.runs()
    with background("evaluate", "planner", "--trials", 600, *league.where, "--json") as job:
        wait_for(lambda: league.runs() - earlier)
        assert job.poll() is None
        league.restart(victim)
        (result,) = finished(job)
    assert result["trials"] == 600
    assert result["successes"] >= 598


@pytest.mark.slow
def test_two_jobs_at_once_take_turns(league):
    jobs = [("evaluate", name, "--trials", 600, *league.where) for name in ("straight", "planner")]
    with background(*jobs[0], "--json") as first, background(*jobs[1], "--json") as second:
        wait_for(lambda: league.state()["runs_waiting"] == 1)
        (straight,), (planner,) = finished(first), finished(second)
    assert straight["success_rate"] < 0.45 < 0.99 < planner["success_rate"]


def test_unfit_jobs_and_payloads_are_refused_and_the_league_goes_on(league, folder):
    from paho.mqtt import publish

    payloads = [b"\xff", b"{}", b"[" * 100_000, b'{"id": "#"}', b" " * 1_050_000]
    topics = ["jobs", "policy", "reports", "progress", "pitch", "training", "status/defender"]
    messages = [(f"soccer/{topic}", payload, 1) for topic in topics for payload in payloads]
    publish.multiple(messages, "127.0.0.1", league.broker_port)
    (folder / "stock.toml").write_text(TOML + "[server]\nkickable_margin = 0.7\n")
    (folder / "mine.py").write_text("def policy(seen): pass\n")
    evaluate = ("evaluate", *league.where, "--trials", 5)
    assert "kickable_margin is 1" in refusal(*evaluate, "planner", "--drill", "stock.toml")
    assert "speaks protocol 7" in refusal(*evaluate, "planner", "--protocol", 19)
    assert "never code" in refusal(*evaluate, "mine.py")
    assert results(*evaluate, "planner")[0]["trials"] == 5


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on 127.0.0.1:{port}" in refusal(
            "dashboard", "--port", port, status=1
        )
