"""The league in containers, on the embedded server."""

import json
import os
import shutil
import subprocess

import pytest

from tests.helpers import ROOT, free_tcp_port, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("compose")]  # A group begins early.

COMPOSE = ("docker", "compose")
BASE_IMAGES = {"PYTHON_IMAGE": "python:3.12-slim", "MOSQUITTO_IMAGE": "eclipse-mosquitto:2.0"}


def works(*command):
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


@pytest.mark.timeout(900)
def test_the_league_serves_jobs_and_leaves_their_files_to_the_user(tmp_path):
    if not (shutil.which("docker") and works("docker", "info") and works(*COMPOSE, "version")):
        pytest.skip("there is no Docker engine with Compose v2")
    for name, default in BASE_IMAGES.items():
        image = os.environ.get(name, default)
        if not (works("docker", "image", "inspect", image) or works("docker", "pull", image)):
            pytest.skip(f"{image} cannot be pulled; docker/stand-ins.sh makes a stand-in")
    if os.getuid() == 0:
        os.chown(tmp_path, 4321, 4321)
    port = free_tcp_port()
    environment = os.environ | {
        "SOCCER_RESULTS": str(tmp_path),
        "SOCCER_DASHBOARD_PORT": str(port),
        "SOCCER_IMAGE": "soccer-agent:test",
    }
    base = [*COMPOSE, "-p", f"soccer-test-{port}", "-f", "compose.yaml"]

    def compose(*arguments):
        command = [*base, "-f", "docker/embedded.yaml", *arguments]
        return subprocess.check_output(command, cwd=ROOT, env=environment, text=True)

    try:
        # An image of that name is there already, and holds other code than today's.
        stale = os.environ.get("PYTHON_IMAGE", BASE_IMAGES["PYTHON_IMAGE"])
        subprocess.run(["docker", "tag", stale, "soccer-agent:test"], check=True)
        compose("up", "--wait", "trainer", "shooter", "defender", "dashboard")
        job = ("run", "--rm", "-T", "soccer")
        first = ("run", "--successes", "100", "--trials", "400", "--out", "first")
        container = compose("run", "--detach", "soccer", *first).split()[-1]
        inside = ["docker", "exec", "--workdir", "/var/cache/soccer/journals", container]
        wait_for(lambda: b".journal" in subprocess.check_output([*inside, "find", "-size", "+0"]))
        subprocess.run(["docker", "stop", container], check=True)
        assert int(subprocess.check_output(["docker", "wait", container])) == 130
        assert b"--resume" in subprocess.check_output(
            ["docker", "logs", container], stderr=subprocess.STDOUT
        )
        compose(*job, *first, "--resume")
        result = json.loads(
            compose(*job, "evaluate", "first/model.json", "--trials", "150", "--json")
        )
        assert (result["trials"], result["server"].split()[0]) == (150, "embedded")
        assert result["success_rate"] > 0.65
        assert (tmp_path / "first" / "report.html").stat().st_uid == tmp_path.stat().st_uid != 0
        for service in ("server", "mosquitto", "trainer", "shooter", "defender", "dashboard"):
            assert compose("exec", "-T", service, "id", "-u").strip() != "0"
        # From the engine's host, as the tests may have a network of their own.
        fetch = f"import urllib.request as u; print(u.urlopen('http://127.0.0.1:{port}/state').read().decode())"
        on_host = ["docker", "run", "--rm", "--network", "host", "--entrypoint", "python3"]
        state = json.loads(subprocess.check_output([*on_host, "soccer-agent:test", "-c", fetch]))
        assert state["rates"][0]["successes"] == result["successes"]
    finally:
        compose("down", "--volumes", "--remove-orphans")
