"""Workers that grow, freeze or vanish, on local cores and on a real Dask cluster."""

import os
import signal
import sys
import threading
import time
from contextlib import ExitStack

import psutil
import pytest

from soccer_agent.play.workers import Workers
from tests.helpers import ROOT, background, free_tcp_port, running, wait_for

# Prints each result of a map. Its deadlines are cut short.
DRIVER = """
import os, signal, sys, time
from pathlib import Path

from soccer_agent.errors import RunError
from soccer_agent.play import processes
from soccer_agent.play.workers import Workers


def nap(number):
    Path(f"began-{number}-{os.getpid()}").touch()
    for _ in range(10):
        time.sleep(0.02)
    return number


def long(number):
    import ctypes

    Path(f"began-{number}-{os.getpid()}").touch()
    ctypes.PyDLL(None).sleep(4 * (number == 0))  # It holds the GIL all the while.
    return number


def grow(number):
    sys.__dict__.setdefault("hoard", []).append(b"x" * 110_000_000)
    time.sleep(0.3)
    Path(f"began-{number}-{os.getpid()}").write_text(str(os.sched_getaffinity(0)))
    return number


class FreezesWhenSent(int):
    def __reduce__(self):
        import threading

        if not Path("frozen").exists():
            Path("frozen").touch()
            os.kill(os.getppid(), signal.SIGSTOP)  # So that the result fills the pipe.
            threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGSTOP]).start()
        return len, (bytes(1_000_000),)


def send_half(number):
    return FreezesWhenSent() if number == 0 else number


task, count, *scheduler = sys.argv[1:]
processes._FROZEN_S = 1
if scheduler:
    from soccer_agent.play import cluster

    cluster._JOIN_S, cluster._WORKER_SILENCE_S, cluster._CLUSTER_SILENCE_S = 3, 1.5, 3
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
try:
    with Workers(2, *scheduler) as workers:
        print(*workers.map(globals()[task], range(int(count)), int, holds_gil=True))
except RunError as error:
    sys.exit(str(error))
"""


def driver(*arguments):
    options = {"env": os.environ | {"PYTHONPATH": str(ROOT)}, "start_new_session": True}
    return background(*arguments, program=[sys.executable, "-c", DRIVER], **options)


def numbers(process):
    output, errors = process.communicate(timeout=60)
    assert process.returncode == 0, errors
    assert "Traceback" not in errors, errors
    return [int(word) for word in output.split()]


def failure(process):
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "Traceback" not in errors, errors
    return errors.splitlines()[-1]


def begun(folder, number="*"):
    """Return the worker's pid for each time that a task began."""
    return [int(path.name.split("-")[2]) for path in folder.glob(f"began-{number}-*")]


def test_a_grown_worker_is_replaced_and_hands_on_its_core(folder):
    with driver("grow", 16) as process:
        assert numbers(process) == list(range(16))
    assert len(set(begun(folder))) > 2
    assert not any("," in path.read_text() for path in folder.glob("began-*"))


def test_closed_workers_leave_no_thread_for_the_exit_to_cut_short():
    before = set(threading.enumerate())
    for _ in range(4):
        with Workers(2) as workers:
            assert list(workers.map(abs, [-1, -2], int, holds_gil=True)) == [1, 2]
        assert "QueueFeederThread" not in {one.name for one in set(threading.enumerate()) - before}


def test_a_frozen_workers_tasks_run_again(folder):
    with driver("nap", 12) as process:
        frozen = psutil.Process(wait_for(lambda: begun(folder))[0])
        frozen.suspend()
        assert numbers(process) == list(range(12))
    assert not running(frozen)


def test_a_worker_may_freeze_with_half_a_result_sent(folder):
    with driver("send_half", 3) as process:
        family = psutil.Process(process.pid)
        wait_for(lambda: any(child.status() == "stopped" for child in family.children()))
        family.resume()
        assert numbers(process) == [1_000_000, 1, 2]


def test_neither_ctrl_z_nor_a_long_task_is_a_fault(folder):
    with driver("long", 4) as process:
        wait_for(lambda: begun(folder, 0))
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(1.5)
        os.killpg(process.pid, signal.SIGCONT)
        assert numbers(process) == list(range(4))
    assert len(begun(folder)) == 4


def stops_at_once(command, folder, strike):
    wait_for(lambda: any(p.stat().st_size for p in folder.glob("cache/journals/*.journal")), 120)
    strike()
    time.sleep(1)
    command.terminate()
    _, errors = command.communicate(timeout=4)
    assert command.returncode == 130
    assert errors.splitlines()[-1].endswith("--resume.")
    assert "Traceback" not in errors, errors


@pytest.fixture
def own_journals(folder, monkeypatch):
    from soccer_agent.folders import cache_folder

    (folder / "cache").mkdir()
    (cache_folder() / "compiled").mkdir(parents=True, exist_ok=True)
    (folder / "cache" / "compiled").symlink_to(cache_folder() / "compiled")
    monkeypatch.setenv("SOCCER_CACHE_DIR", str(folder / "cache"))


def test_sigterm_ends_a_command_with_a_frozen_worker(folder, own_journals):
    arguments = ("evaluate", "planner", "--server", "embedded", "--trials", 10**5, "--jobs", 2)
    with background(*arguments) as command:

        def freeze():
            children = psutil.Process(command.pid).children()
            next(child for child in children if child.children()).suspend()

        stops_at_once(command, folder, freeze)


class Dask:
    def __init__(self, stack, folder):
        self._stack, self._log, port = stack, folder / "dask.log", free_tcp_port()
        self.address, self._started = f"tcp://127.0.0.1:{port}", 0
        self.scheduler = self._start("scheduler", "--port", port)

    def workers(self, count):
        options = ("--nthreads", 1, "--no-nanny")
        workers = [self._start("worker", self.address, *options) for _ in range(count)]
        self._started += count
        wait_for(lambda: self._log.read_text().count("Registered to") == self._started)
        return workers

    def _start(self, *arguments):
        log = self._stack.enter_context(self._log.open("a"))
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        options = {"program": [sys.executable, "-m", "dask"], "stdout": log, "stderr": log}
        return self._stack.enter_context(background(*arguments, *local, **options))


@pytest.fixture
def dask(folder):
    with ExitStack() as stack:
        yield Dask(stack, folder)


@pytest.mark.slow
def test_a_cluster_without_workers_is_given_up(folder, dask):
    (worker,) = dask.workers(1)
    with driver("nap", 100, dask.address) as process:
        wait_for(lambda: begun(folder))
        worker.kill()
        assert failure(process).startswith("no Dask worker answered")
    with driver("nap", 100, dask.address) as process:
        assert failure(process).startswith("no worker joined")


@pytest.mark.slow
def test_a_cluster_outlasts_ctrl_z_a_busy_worker_and_a_frozen_one(folder, dask):
    workers = dask.workers(2)
    with driver("nap", 30, dask.address) as process:
        wait_for(lambda: begun(folder))
        process.send_signal(signal.SIGSTOP)
        time.sleep(3.5)
        workers[0].send_signal(signal.SIGSTOP)
        process.send_signal(signal.SIGCONT)
        assert numbers(process) == list(range(30))
    workers[0].send_signal(signal.SIGCONT)
    with driver("long", 2, dask.address) as process:
        assert numbers(process) == [0, 1]
    assert all(worker.poll() is None for worker in workers)


@pytest.mark.parametrize(
    ("blow", "sentence"),
    [(signal.SIGSTOP, "no Dask scheduler answered"), (signal.SIGKILL, "lost the Dask scheduler")],
)
def test_a_frozen_or_dead_scheduler_is_named(folder, dask, blow, sentence):
    dask.workers(1)
    with driver("nap", 100, dask.address) as process:
        wait_for(lambda: begun(folder))
        dask.scheduler.send_signal(blow)
        assert failure(process).startswith(sentence)


def test_sigterm_ends_a_command_with_a_frozen_scheduler(folder, own_journals, dask):
    dask.workers(1)
    with background("evolve", "--scheduler", dask.address) as command:
        stops_at_once(command, folder, lambda: dask.scheduler.send_signal(signal.SIGSTOP))
