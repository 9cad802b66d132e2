"""A record of finished tasks, from which an interrupted command continues.

Long commands are deterministic drivers of tasks. Replaying the recorded results through the same
driver rebuilds its whole state, so no command needs a checkpoint format of its own.
"""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import filelock
import msgspec

from soccer_agent.errors import InputError
from soccer_agent.folders import cache_folder

Result = TypeVar("Result")

FORMAT_VERSION = 1
_LENGTH_BYTES = 4


class Journal:
    """Length-prefixed MessagePack values in the order in which the driver took them."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._replaying = True

    def replay(self, result_type: type[Result]) -> Result | None:
        """Return the next recorded result, or None once there are no more."""
        if not self._replaying:
            return None
        start = self._file.tell()
        length = int.from_bytes(self._file.read(_LENGTH_BYTES))
        try:
            return msgspec.msgpack.decode(self._file.read(length), type=result_type)
        except msgspec.DecodeError:  # The end, or an entry that a kill or a full disk cut short.
            self._file.seek(start)
            self._file.truncate()
            self._replaying = False
            return None

    def record(self, result: object) -> None:
        entry = msgspec.msgpack.encode(result)
        self._file.write(len(entry).to_bytes(_LENGTH_BYTES) + entry)
        self._file.flush()


def _claim(path: Path, stack: ExitStack) -> bool:
    lock_path = path.with_suffix(".lock")
    try:
        stack.enter_context(filelock.FileLock(lock_path, blocking=False))
    except filelock.Timeout:
        return False
    stack.callback(lock_path.unlink, missing_ok=True)
    return True


@contextmanager
def open_journal(settings: object, *, resume: bool) -> Iterator[Journal]:
    """Open the journal of the command with these settings, and delete it if the block ends well."""
    folder = cache_folder() / "journals"
    folder.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256(msgspec.json.encode(settings, order="deterministic")).hexdigest()
    prefix = f"v{FORMAT_VERSION}-{digest[:20]}"
    with ExitStack() as stack:
        if resume:
            newest_first = sorted(folder.glob(f"{prefix}-*.journal"), reverse=True)
            path = next((path for path in newest_first if _claim(path, stack)), None)
            if path is None:
                raise InputError(
                    "there is nothing to resume: no interrupted run had exactly these settings"
                )
        else:
            path = folder / f"{prefix}-{time.time_ns()}-{os.getpid()}.journal"
            _claim(path, stack)
        file = path.open("r+b" if resume else "x+b")
        try:
            yield Journal(file)
            file.truncate(0)
        finally:
            with suppress(OSError):  # A full disk fails again here; the first error says it.
                file.close()
            if path.stat().st_size == 0:
                path.unlink()
