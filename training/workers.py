"""Where tasks run: in this thread, on local cores, or on a Dask cluster."""

import itertools
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self, TypeVar, cast

import loky

from soccer_agent.errors import InputError, RunError
from training.journal import Journal

Task = TypeVar("Task")
Result = TypeVar("Result")

_SCHEDULER_TIMEOUT_S = 10


def _follow_parent(parent_pid: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even after `kill -9`."""

    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Workers:
    """Maps functions over tasks. Results come in task order, so `jobs` never changes them."""

    def __init__(
        self, jobs: int | None = None, scheduler: str | None = None, journal: Journal | None = None
    ) -> None:
        self.jobs: int = jobs or loky.cpu_count()
        self._journal = journal
        self._stack = ExitStack()
        self._pools: dict[bool, Executor] = {}
        self._cluster = self._join_cluster(scheduler) if scheduler else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def on_close(self, callback: Callable[[], object]) -> None:
        self._stack.callback(callback)

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        result_type: type[Result],
        *,
        holds_gil: bool = False,
    ) -> Generator[Result]:
        """Yield `function(task)` for each task, reading `tasks` only a little ahead.

        Results must be values that msgspec can store as `result_type`. Compiled work runs in
        threads; pass `holds_gil` for work in plain Python, which needs processes.
        """
        remaining = iter(tasks)
        if self._journal is None:
            yield from self._run(function, remaining, holds_gil)
            return
        for task in remaining:
            if (recorded := self._journal.replay(result_type)) is not None:
                yield recorded
                continue
            for result in self._run(function, itertools.chain([task], remaining), holds_gil):
                self._journal.record(result)
                yield result

    def _run(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], holds_gil: bool
    ) -> Generator[Result]:
        if self.jobs == 1 and self._cluster is None:
            yield from map(function, tasks)
            return
        executor = self._cluster or self._local_pool(holds_gil)
        running: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                running.append(executor.submit(function, task))
                # The margin keeps workers busy while the oldest task, such as one that waits for
                # its server to start, is still running.
                if len(running) >= 6 * self.jobs:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor as error:
            raise RunError("a worker process died; continue with --resume") from error
        finally:
            for future in running:
                future.cancel()

    def _local_pool(self, holds_gil: bool) -> Executor:
        if holds_gil not in self._pools:
            if holds_gil:
                pool = loky.ProcessPoolExecutor(
                    self.jobs,
                    initializer=_follow_parent,
                    initargs=(os.getpid(),),
                    env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                )
                self._stack.callback(pool.shutdown, kill_workers=True)
            else:
                pool = ThreadPoolExecutor(self.jobs)
                self._stack.callback(pool.shutdown, cancel_futures=True)
            self._pools[holds_gil] = pool
        return self._pools[holds_gil]

    def _join_cluster(self, scheduler: str) -> Executor:
        try:
            import distributed
        except ImportError as error:
            raise InputError(
                "--scheduler needs Dask: pip install 'soccer-agent[cluster]'"
            ) from error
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
