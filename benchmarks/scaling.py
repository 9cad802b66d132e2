"""Whole commands and scripts at their usual size and at ten times that, once they are compiled."""

import subprocess
import sys

from benchmarks.row import Cost, LeftOutError, Scaling
from benchmarks.timing import ROOT, SCRATCH, script, soccer, timed

_COMMANDS = {
    "evaluate straight --trials {}": 2000,
    "evaluate champion --server batch --trials {}": 1_000_000,
    "evaluate champion --drill keepaway --cycles {}": 5000,
    "evaluate hand-coded --drill keepaway --server batch --cycles {}": 500_000,
    "collect --server batch --force --successes {}": 10_000,
    "evolve --force --generations {}": 10,
    "reproduce freespace --force --out freespace --runs {}": 5,
}
_ENVIRONMENTS = {"SoccerAgent/Keepaway-v0": 100_000, "SoccerAgent/Intercept-v1": 2_000_000}


def rows(options):
    for template, size in _COMMANDS.items():
        _, usual, tenfold = (soccer(template.format(count)) for count in (1, size, 10 * size))
        name = template.format(size).replace(" --force", "").replace(" --out freespace", "")
        yield Scaling(f"`{name}`", usual, tenfold)
    for name, steps in _ENVIRONMENTS.items():
        _, usual, tenfold = (
            script("stepping.py", name, 1024, count) for count in (1024, steps, 10 * steps)
        )
        yield Scaling(f"`{name}`, 1,024 wide, {steps:,} steps", usual, tenfold)


def _compose(*arguments):
    """A league of our own, which is not up while the other groups are timed."""
    command = ["docker", "compose", "-p", "soccer-benchmark", *arguments]
    return timed(command, folder=ROOT, SOCCER_RESULTS=SCRATCH, SOCCER_DASHBOARD_PORT="0")


def _start_league():
    try:
        _compose("up", "--wait", "trainer", "shooter", "defender", "dashboard")
    except SystemExit as failure:  # Most often, an image cannot be pulled.
        print(failure, file=sys.stderr)
        raise LeftOutError("the league did not start") from None


def _in_league(trials):
    """The memory is the trainer's peak so far."""
    job = ["soccer", "evaluate", "straight", "--json", "--trials", trials]
    seconds = _compose("run", "--rm", "-T", "--no-deps", *job).result["seconds"]
    peaks = _compose("exec", "-T", "trainer", "sh", "-c", "grep -h VmHWM /proc/[0-9]*/status")
    peak_kib = max(int(line.split()[1]) for line in peaks.output.splitlines())
    return Cost(seconds, peak_kib * 1024 / 1e6)


def league_rows(options):
    if subprocess.getstatusoutput("docker info && docker compose version")[0]:
        raise LeftOutError("there is no Docker engine with Compose")
    try:
        _start_league()
        yield Scaling("The league's trainer, 3,000 trials", _in_league(3000), _in_league(30_000))
    finally:
        _compose("down", "--volumes")
