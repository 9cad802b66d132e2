"""Sharing one step of many episodes out over threads."""

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

Calls = Sequence[Callable[[], None]]


@functools.cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "soccer-step")


os.register_at_fork(after_in_child=_helpers.cache_clear)  # A child has none of those threads.


def _take_from(blocks: Iterable[Calls]) -> None:
    for calls in blocks:
        for call in calls:
            call()


def in_parallel(blocks: Sequence[Calls], threads: int) -> None:
    """Make each block's calls in turn, and the blocks side by side. They must release the GIL."""
    untaken = iter(blocks)  # Shared, so that a thread that wakes late or runs slowly takes fewer.
    others = [_helpers().submit(_take_from, untaken) for _ in range(threads - 1)]
    try:
        _take_from(untaken)
    finally:
        for other in others:
            other.result()
