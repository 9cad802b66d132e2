"""The `soccer` command, timed from outside as users call it."""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass

from benchmarks.row import Row

SOCCER = [sys.executable, "-m", "soccer_cli"]
TENFOLD = "ten times the row above"
# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.check_call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak, file=sys.stderr)
"""


@dataclass
class Timing:
    seconds: float
    peak_mb: float  # Of the largest process that the command has waited for, itself included.
    output: str

    @property
    def result(self):
        return json.loads(self.output.splitlines()[-1])


def timed(command, folder=None):
    done = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, *command], cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"failed: {shlex.join(command)}\n{done.stderr}")
    seconds, peak = map(float, done.stderr.splitlines()[-1].split())
    return Timing(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, done.stdout)


def soccer(arguments, folder=None):
    return timed([*SOCCER, *shlex.split(arguments), "--json"], folder)


def trial_rows(referee):
    """Throughput on `stone`. These rows time the work itself, as the referee does."""
    server = "rcssserver" if shutil.which("rcssserver") else "embedded"
    with tempfile.TemporaryDirectory() as folder:
        soccer("run --server batch --out .", folder)
        for name in (server, "embedded"):
            soccer(f"evaluate straight --server {name} --trials 1")

        def row(name, arguments, peer, peer_seconds):
            timing = soccer(f"evaluate {arguments}", folder)
            return Row(name, timing.result["seconds"], peer, peer_seconds, timing.peak_mb)

        live = f"straight --server {server}"
        if referee:
            peer = "the referee"
            trial_s = (
                1 / timed([*shlex.split(referee), "stone", "3000"]).result["trials_per_second"]
            )
        else:
            peer = f"`--jobs 1` on {server}"
            trial_s = soccer(f"evaluate {live} --jobs 1").result["seconds"] / 3000
        yield (usual := row(f"`straight`, 3,000 trials, {server}", live, peer, 3000 * trial_s))
        yield row("The same, 30,000 trials", f"{live} --trials 30000", TENFOLD, 10 * usual.seconds)
        embedded = "straight --server embedded"
        yield row("`straight`, 3,000 trials, embedded", embedded, server, usual.seconds)
        batch, scaled = "model.json --server batch --trials", f"{peer}, scaled from 3,000"
        name = "One-turn network, 10 million trials, batch"
        yield (one := row(f"{name}, 1 core", f"{batch} {10**7} --jobs 1", scaled, 10**7 * trial_s))
        every = row(f"{name}, every core", f"{batch} {10**7}", "1 core", one.seconds)
        yield every
        yield Row(every.name, every.seconds, scaled, 10**7 * trial_s, every.peak_mb)
        yield row("The same, 100 million trials", f"{batch} {10**8}", TENFOLD, 10 * every.seconds)


def rows():
    """Whole commands, start-up included, once their code is compiled."""
    bare = min(timed([sys.executable, "-c", "import typer"]).seconds for _ in range(3))
    best = min((timed([*SOCCER, "--help"]) for _ in range(3)), key=lambda run: run.seconds)
    yield Row("`soccer --help`", best.seconds, "Python importing Typer", bare, best.peak_mb)
    with tempfile.TemporaryDirectory() as folder:
        soccer("evolve --generations 1 --force", folder)
        soccer("run --server batch --successes 10000 --out large", folder)
        numba_s = timed([sys.executable, "-c", "import numba; numba.njit(lambda: 0)()"]).seconds
        for server in ("batch", "embedded", *["rcssserver"] * bool(shutil.which("rcssserver"))):
            start = soccer(f"evaluate straight --trials 1 --server {server}")
            name = f"`evaluate --trials 1`, {server}"
            yield Row(name, start.seconds, "Numba's own start", numba_s, start.peak_mb)
        live = soccer("run", folder)
        yield Row(
            f"`run`, {live.result['server']}",
            live.seconds,
            "`run --server embedded`",
            soccer("run --server embedded", folder).seconds,
            live.peak_mb,
        )
        for template, size in (
            ("run --server batch --successes {0}000 --samples {1}00 --trials {2}000", (1, 7, 3)),
            ("collect --server batch --successes {0}", (1000,)),
            ("train large/data.csv --samples {0}", (700,)),
            ("evolve --generations {0}", (30,)),
            ("reproduce interception --server batch --runs {0}", (2,)),
            ("reproduce freespace --runs {0}", (10,)),
        ):
            usual, large = (template.format(*(k * n for n in size)) for k in (1, 10))
            out = f"--force --out {template.split()[0]}"
            alone, first, second = (
                soccer(f"{text} {out}", folder) for text in (f"{usual} --jobs 1", usual, large)
            )
            yield Row(f"`{usual}`", first.seconds, "`--jobs 1`", alone.seconds, first.peak_mb)
            yield Row(f"`{large}`", second.seconds, TENFOLD, 10 * first.seconds, second.peak_mb)
