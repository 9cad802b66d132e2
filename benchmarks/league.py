"""The Compose league, which must be up, against one process on one server."""

import subprocess
import sys

from benchmarks.commands import TENFOLD, soccer, timed
from benchmarks.row import Row

COMPOSE = ["docker", "compose"]


def _league(trials):
    job = ["run", "--rm", "-T", "--no-deps", "soccer", "evaluate", "straight", "--json"]
    return timed([*COMPOSE, *job, "--trials", str(trials)]).result


def _peak_mb():
    """Return the peak memory of the largest agent."""
    script = "grep -h VmHWM /proc/[0-9]*/status"
    lines = [
        line
        for service in ("trainer", "defender", "shooter")
        for line in timed([*COMPOSE, "exec", "-T", service, "sh", "-c", script]).output.splitlines()
    ]
    return max(int(line.split()[1]) for line in lines) * 1024 / 1e6


def rows():
    if subprocess.getoutput("docker compose ps --services trainer") != "trainer":
        print("The league is left out: start it with `docker compose up -d`.", file=sys.stderr)
        return
    usual = _league(3000)
    server = usual["server"].split()[0]
    alone = soccer(f"evaluate straight --jobs 1 --server {server}").result["seconds"]
    name = f"League, `straight`, 3,000 trials, {server}"
    yield Row(name, usual["seconds"], "One process on one server", alone, _peak_mb())
    large = _league(30_000)["seconds"]
    yield Row("The same, 30,000 trials", large, TENFOLD, 10 * usual["seconds"], _peak_mb())
