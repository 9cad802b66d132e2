"""A pool of local worker processes that breaks, rather than hangs, when one is frozen."""

import atexit
import contextlib
import itertools
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from multiprocessing import resource_tracker
from multiprocessing.queues import SimpleQueue
from typing import Any, TypeVar, cast

import loky
import psutil
from loky.backend.utils import kill_process_tree

from soccer_agent.interrupts import uninterrupted
from soccer_agent.play.silence import LOOK_INTERVAL_S, Silence

Result = TypeVar("Result")

_FROZEN_S = 5.0
# loky misses a death while it reads what that worker was writing.
_HALTED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP, psutil.STATUS_ZOMBIE)


def _core_queue(workers: int) -> "SimpleQueue[int] | None":
    """Hand out cores, if the workers need them all anyway."""
    if sys.platform != "linux" or workers < len(cores := sorted(os.sched_getaffinity(0))):
        return None
    queue: SimpleQueue[int] = loky.backend.get_context().SimpleQueue()
    for core in itertools.islice(itertools.cycle(cores), workers):
        queue.put(core)
    return queue


def _prepare_worker(parent_pid: int, cores: "SimpleQueue[int] | None") -> None:
    """Leave Ctrl-C to the parent, and end when it does, even after `kill -9`."""

    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux" and cores:
        core = cores.get()
        atexit.register(cores.put, core)  # For the worker that loky starts if this one grows.
        # A worker and the server that it starts take turns. On one core, and without interrupting
        # each other at every datagram, they need a third less time.
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, {core})
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _take_turns_to_close(pipe: Any) -> None:
    """loky's thread closes it too, and two at once would close its descriptor twice."""
    lock, close = threading.Lock(), pipe.close

    def close_in_turn() -> None:
        with lock:
            close()

    pipe.close = close_in_turn


class ProcessPool(Executor):
    """Only the system's word that a worker is halted counts, so a piece may take any time."""

    def __init__(self, size: int) -> None:
        resource_tracker.ensure_running()  # Started later, it would unblock SIGINT for a worker.
        self._pool = loky.ProcessPoolExecutor(
            size,
            initializer=_prepare_worker,
            initargs=(os.getpid(), _core_queue(size)),
            env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        # loky has no public way to these.
        self._piece_queue = self._pool._call_queue
        self._workers, self._result_pipe = self._pool._processes, self._pool._result_queue._writer
        _take_turns_to_close(self._result_pipe)
        self._over = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        with uninterrupted():  # This may start workers, who cannot ignore Ctrl-C at first.
            return cast(Future[Result], self._pool.submit(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Kill the workers, and drop their pieces."""
        self._over.set()
        if self._halted():
            self._break()
        self._pool.shutdown(wait, kill_workers=True)
        # This daemon frees semaphores as it ends. If our exit cuts it short, loky warns of a leak.
        if wait and (feeder := self._piece_queue._thread):
            feeder.join(LOOK_INTERVAL_S)

    def _watch(self) -> None:
        silence = Silence[int]()
        while not self._over.wait(LOOK_INTERVAL_S):
            if max(silence.look(self._halted()).values(), default=0) >= _FROZEN_S:
                self._break()
                return

    def _halted(self) -> dict[int, object]:
        """Return each halted worker's CPU times, which still grow if it is only throttled."""
        times: dict[int, object] = {}
        for pid in list(self._workers):
            with contextlib.suppress(psutil.NoSuchProcess):
                if (worker := psutil.Process(pid)).status() in _HALTED:
                    times[pid] = worker.cpu_times()
        return times

    def _break(self) -> None:
        """Kill them all, as the halted one may hold a lock that they share."""
        for worker in list(self._workers.values()):
            kill_process_tree(worker)
        self._result_pipe.close()  # Or loky would wait for the rest of a half-written result.
