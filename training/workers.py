"""Where tasks run: in this thread, on local cores, or on a Dask cluster."""

import contextlib
import itertools
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from multiprocessing.queues import SimpleQueue
from typing import Self, TypeVar, cast

import loky

from soccer_agent.errors import RunError, needs_extra
from training.journal import Journal

Task = TypeVar("Task")
Result = TypeVar("Result")

_SCHEDULER_TIMEOUT_S = 10
_MAX_LOSSES = 2  # In a row, with no result between them.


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
    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux" and cores:
        # A worker and the server that it starts take turns. On one core, and without interrupting
        # each other at every datagram, they need a third less time.
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, {cores.get()})
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


class Workers:
    """Maps functions over tasks. Results come in task order, so `jobs` never changes them."""

    def __init__(
        self, jobs: int | None = None, scheduler: str | None = None, journal: Journal | None = None
    ) -> None:
        self.jobs: int = jobs or loky.cpu_count()
        self._journal = journal
        self._stack = contextlib.ExitStack()
        self._pools: dict[bool, tuple[int, Executor]] = {}
        self._cluster = self._join_cluster(scheduler) if scheduler else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def in_this_thread(self) -> "Workers":
        """Return a single local worker that keeps the same journal."""
        return Workers(1, journal=self._journal)

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        result_type: type[Result],
        *,
        holds_gil: bool = False,
        most: int | None = None,
    ) -> Generator[Result]:
        """Yield `function(task)` for each task, reading `tasks` only a little ahead.

        Results must be values that msgspec can store as `result_type`. Compiled work runs in
        threads; pass `holds_gil` for work in plain Python, which needs processes. `most`
        limits the local workers, for tasks whose workers are slow to start.
        """
        remaining, size = iter(tasks), min(self.jobs, most or self.jobs)
        if self._journal is None:
            yield from self._run(function, remaining, holds_gil, size)
            return
        for task in remaining:
            if (recorded := self._journal.replay(result_type)) is not None:
                yield recorded
                continue
            for result in self._run(function, itertools.chain([task], remaining), holds_gil, size):
                self._journal.record(result)
                yield result

    def _run(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], holds_gil: bool, size: int
    ) -> Generator[Result]:
        if size == 1 and not (self._cluster or holds_gil in self._pools):
            yield from map(function, tasks)
            return
        remaining, unfinished, losses = iter(tasks), deque[Task](), 0
        while True:
            executor = self._cluster or self._local_pool(holds_gil, size)
            running: deque[Future[Result]] = deque()
            try:
                while True:
                    # The margin keeps workers busy while the oldest task, such as one that waits
                    # for its server to start, is still running.
                    unfinished.extend(itertools.islice(remaining, 6 * self.jobs - len(unfinished)))
                    if not unfinished:
                        return
                    for task in itertools.islice(unfinished, len(running), None):
                        running.append(executor.submit(function, task))
                    result = running.popleft().result()
                    unfinished.popleft()
                    losses = 0
                    yield result
            except BrokenExecutor as error:  # A local worker has died. Dask mends that by itself.
                if (losses := losses + 1) > _MAX_LOSSES:
                    raise RunError("worker processes keep dying; is memory short?") from error
                del self._pools[holds_gil]
            finally:
                if executor is self._cluster:  # Local pools drop their tasks when they shut down.
                    for future in running:
                        future.cancel()

    def _local_pool(self, holds_gil: bool, size: int) -> Executor:
        if self._pools.get(holds_gil, (0,))[0] < size:
            if holds_gil:
                pool = loky.ProcessPoolExecutor(
                    size,
                    initializer=_prepare_worker,
                    initargs=(os.getpid(), _core_queue(size)),
                    env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                )
                self._stack.callback(pool.shutdown, kill_workers=True)
            else:
                pool = ThreadPoolExecutor(size)
                self._stack.callback(pool.shutdown, cancel_futures=True)
            self._pools[holds_gil] = (size, pool)
        return self._pools[holds_gil][1]

    def _join_cluster(self, scheduler: str) -> Executor:
        with needs_extra("cluster"):
            import distributed
        try:
            client = self._stack.enter_context(
                distributed.Client(scheduler, timeout=_SCHEDULER_TIMEOUT_S, set_as_default=False)
            )
            client.wait_for_workers(1, timeout=_SCHEDULER_TIMEOUT_S)
        except (OSError, ValueError) as error:
            self._stack.close()
            raise RunError(f"no Dask scheduler with workers answers at {scheduler}") from error
        self.jobs = sum(client.nthreads().values())
        return cast(Executor, client.get_executor(pure=False))
