"""The league in containers, on the embedded server."""

import json
import os
import shutil
import subprocess
import urllib.request

import pytest

from tests.helpers import ROOT, free_tcp_port


def has_engine():
    probes = (["docker", "info"], ["docker", "compose", "version"])
    return shutil.which("docker") and not any(
        subprocess.run(probe, capture_output=True, check=False).returncode for probe in probes
    )


@pytest.mark.compose
@pytest.mark.timeout(900)
def test_the_league_serves_jobs_and_leaves_their_files_to_the_user(tmp_path):
    if not has_engine():
        pytest.skip("there is no Docker engine with Compose v2")
    if os.getuid() == 0:
        os.chown(tmp_path, 4321, 4321)
    port = free_tcp_port()
    environment = os.environ | {
        "SOCCER_RESULTS": str(tmp_path),
        "SOCCER_DASHBOARD_PORT": str(port),
        "SOCCER_IMAGE": "soccer-agent:test",
    }
    base = ["docker", "compose", "-p", f"soccer-test-{port}", "-f", "compose.yaml"]

    def compose(*arguments):
        command = [*base, "-f", "docker/embedded.yaml", *arguments]
        return subprocess.check_output(command, cwd=ROOT, env=environment, text=True)

    try:
        compose("up", "--build", "--wait", "trainer", "shooter", "defender", "dashboard")
        job = ("run", "--rm", "-T", "soccer")
        compose(*job, "run", "--successes", "100", "--trials", "100", "--out", "first")
        result = json.loads(
            compose(*job, "evaluate", "first/model.json", "--trials", "150", "--json")
        )
        assert (result["trials"], result["server"].split()[0]) == (150, "embedded")
        assert result["success_rate"] > 0.65
        assert (tmp_path / "first" / "report.html").stat().st_uid == tmp_path.stat().st_uid != 0
        for service in ("server", "mosquitto", "trainer", "shooter", "defender", "dashboard"):
            assert compose("exec", "-T", service, "id", "-u").strip() != "0"
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/state") as response:
            assert json.load(response)["rates"][0]["successes"] == result["successes"]
    finally:
        compose("down", "--volumes")
