"""What the tests share: running the command, and waiting for things."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parent.parent
SOCCER = [sys.executable, "-m", "soccer_cli"]

# Where the real server is at hand, playing a test on ours as well is left to `make test-all`.
ON_OUR_SERVER = [pytest.mark.slow] if shutil.which("rcssserver") else []
needs_real_server = pytest.mark.skipif(
    not shutil.which("rcssserver"), reason="rcssserver is not on PATH"
)


def slow(*cases):
    """Leave these cases of a parametrised test to `make test-all`."""
    return [pytest.param(case, marks=pytest.mark.slow) for case in cases]


def soccer(*arguments, status=0, **options):
    done = subprocess.run(
        [*SOCCER, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def results(*arguments, **options):
    return [
        json.loads(line) for line in soccer(*arguments, "--json", **options).stdout.splitlines()
    ]


def refusal(*arguments, status=2, **options):
    """Return the one sentence with which the command fails."""
    done = soccer(*arguments, status=status, **options)
    assert done.stdout == ""
    return done.stderr.splitlines()[-1]


@contextmanager
def background(*arguments, program=SOCCER, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    process = subprocess.Popen([*program, *map(str, arguments)], **options)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def finished(process):
    """Wait for a `--json` command, and return its results."""
    output, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    return [json.loads(line) for line in output.splitlines()]


def wait_for(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def descendants(pid=None, containing="server::coach_port"):
    """Return the live descendants with this in their command line: by default, the servers."""
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        try:
            if containing in " ".join(child.cmdline()) and child.name() != "sh":
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found


def free_tcp_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def agree(one, other, trials, other_trials=None):
    """Whether two rates are within 4.5 standard errors, which chance exceeds once in 150,000."""
    rate = min(max((one + other) / 2, 0.01), 0.99)
    variance = rate * (1 - rate) * (1 / trials + 1 / (other_trials or trials))
    return abs(one - other) < 4.5 * variance**0.5
