"""Timing a program from outside, as users call it: ours, or the last release's."""

import functools
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.row import Cost

ROOT = Path(__file__).parent.parent
SOCCER = [sys.executable, "-P", "-m", "soccer_cli"]
RELEASE = "335c184"
# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.check_call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak, file=sys.stderr)
"""
_scratch = tempfile.TemporaryDirectory()
SCRATCH = _scratch.name


@dataclass(frozen=True)
class Timing(Cost):
    """Its memory is that of the largest process that the command has waited for, or its own."""

    output: str

    @property
    def result(self):
        return json.loads(self.output.splitlines()[-1])


@functools.cache
def released_code():
    """Return a folder that holds the release, out of git's history."""
    (folder := Path(SCRATCH, RELEASE)).mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def timed(command, code=ROOT, folder=SCRATCH, **variables):
    """Run it with the packages in `code`."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, *map(str, command)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(code)} | variables,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise SystemExit(f"failed: {shlex.join(map(str, command))}\n{done.stderr}")
    seconds, peak = map(float, done.stderr.splitlines()[-1].split())
    return Timing(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, done.stdout)


def in_turns(*sides, turns=3):
    """Return each side's median. They take turns, so that a changing load falls on them all."""
    rounds = [[side() for side in sides] for _ in range(turns)]
    return [*map(statistics.median, zip(*rounds, strict=True))]


def soccer(arguments, code=ROOT, **variables):
    return timed([*SOCCER, *shlex.split(arguments), "--json"], code, **variables)


def script(name, *arguments, code=ROOT):
    """Run a script of this folder, and return the JSON that it prints."""
    return timed([sys.executable, "-P", Path(__file__).with_name(name), *arguments], code)
