"""A command's first moments: Ctrl-C among the imports, and a cache that cannot be written."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import psutil
import pytest

import soccer_agent.dispatch
import soccer_agent.sim.embedded.server  # noqa: F401
from soccer_agent.compiled import compiled, module_hash
from soccer_agent.folders import cache_folder
from soccer_agent.sim import physics, sight
from tests.helpers import ROOT, SOCCER, background, finished, needs_real_server, results, wait_for

BATCH = ("evaluate", "straight", "--server", "batch", "--trials")

# Runs the command, and sends it a signal from within the first call of a function.
STRIKER = """
import os, sys

module, function, blow = sys.argv[1:4]
del sys.argv[1:4]

def watch(frame, event, _):
    if (frame.f_globals.get("__name__"), frame.f_code.co_name) == (module, function):
        sys.settrace(None)
        os.killpg(0, int(blow))

sys.settrace(watch)
from soccer_cli.main import main
main()
"""


def ends_quietly(process):
    _, errors = process.communicate(timeout=20)
    assert process.returncode == 130, errors
    assert not [line for line in errors.splitlines() if ": 0/" not in line and "resume" not in line]


@pytest.mark.parametrize(
    ("module", "function", "blow"),
    [
        ("typer", "<module>", signal.SIGINT),
        ("typer", "<module>", signal.SIGTERM),
        ("importlib._bootstrap", "cb", signal.SIGINT),  # A weak reference's callback.
        ("functools", "__set_name__", signal.SIGINT),  # Python 3.11 makes it a RuntimeError.
        ("numpy.exceptions", "<module>", signal.SIGINT),  # Imported from C.
        ("numba.core.types", "<module>", signal.SIGTERM),
        ("llvmlite.binding.ffi", "__del__", signal.SIGINT),
        ("llvmlite.binding.executionengine", "_raw_object_cache_getbuffer", signal.SIGINT),
    ],
)
def test_a_signal_in_an_awkward_place_ends_the_command(folder, module, function, blow):
    program = [sys.executable, "-c", STRIKER, module, function, str(blow.value)]
    arguments = (*BATCH, 10**9, "--jobs", 1)
    with background(*arguments, program=program, start_new_session=True) as process:
        ends_quietly(process)


def test_ctrl_c_while_workers_start_is_quiet(folder):
    arguments = ("evaluate", "planner", "--server", "embedded", "--jobs", 2)
    with background(*arguments, start_new_session=True) as process:
        children = psutil.Process(process.pid).children
        wait_for(lambda: any("LokyProcess" in str(c.as_dict(["cmdline"])) for c in children()))
        time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        ends_quietly(process)


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    path = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(path))
    return path


@pytest.mark.slow
def test_an_impossible_cache_costs_only_time(folder, temporary, monkeypatch):
    (expected,) = results(*BATCH, 50)
    (folder / "file").touch()
    monkeypatch.setenv("SOCCER_CACHE_DIR", str(folder / "file" / "cache"))
    beside_sources = set(ROOT.glob("soccer_agent/**/*.nbi"))
    assert results(*BATCH, 50)[0]["successes"] == expected["successes"]
    assert not list(temporary.iterdir())
    assert set(ROOT.glob("soccer_agent/**/*.nbi")) == beside_sources


@pytest.fixture
def read_only(folder, monkeypatch):
    """The command on a filled cache that it cannot write, even as root."""
    results("evaluate", "straight", "--server", "embedded", "--trials", 1)
    cache, ours = (
        folder / "cache",
        [name for name in sys.modules if name.startswith("soccer_agent.")],
    )
    for filled in {f"compiled/{module_hash(name)}" for name in ours}:
        if (cache_folder() / filled).exists():
            shutil.copytree(cache_folder() / filled, cache / filled)
    subprocess.run(["chmod", "-R", "a-w", cache], check=True)
    monkeypatch.setenv("SOCCER_CACHE_DIR", str(cache))
    yield ["setpriv", "--bounding-set=-dac_override"] * (os.getuid() == 0) + SOCCER
    subprocess.run(["chmod", "-R", "u+w", cache], check=True)


@pytest.mark.parametrize(
    "server", ["embedded", pytest.param("rcssserver", marks=needs_real_server)]
)
@pytest.mark.slow
def test_workers_share_a_read_only_cache_and_leave_nothing(read_only, temporary, server):
    arguments = ("evaluate", "straight", "--server", server, "--trials", 600, "--jobs", 2, "--json")
    with background(*arguments, program=read_only) as process:
        wait_for(lambda: any(path.stat().st_size for path in temporary.glob("*/journals/*")))
        (private,) = temporary.glob("soccer-cache-*")
        assert private.stat().st_mode & 0o777 == 0o700
        assert all(path.is_symlink() for path in private.rglob("physics.*.nbc"))
        assert finished(process)[0]["trials"] == 600
    wait_for(lambda: not list(temporary.iterdir()), 5)


def test_a_killed_command_leaves_no_temporary_cache(read_only, temporary):
    with background(*BATCH, 10**9, program=read_only) as process:
        wait_for(lambda: list(temporary.glob("*/journals/*")))
        process.kill()
    wait_for(lambda: not list(temporary.iterdir()), 5)


def test_threads_that_make_functions_at_once_each_cache_in_the_right_folder(folder):
    functions = [physics.clamp.py_func, sight.seen_distance.py_func] * 200
    theirs = numba.config.CACHE_DIR
    with ThreadPoolExecutor(8) as pool:
        for made in pool.map(compiled, functions):
            assert module_hash(made.__module__) in made.stats.cache_path
    assert theirs == numba.config.CACHE_DIR
