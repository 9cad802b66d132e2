"""Child processes that cannot outlive us."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from soccer_agent.errors import InputError

# The watcher blocks on a pipe that only we hold open. However we end, `kill -9` included, the pipe
# closes and the watcher takes the whole process group down. It is nobody's child, so that killing
# our process tree spares it. `$0` is the private folder.
_WATCHED = 'exec 3<&0; ( (read _ <&3; rm -rf "$0"; kill -KILL 0) & ); exec "$@" </dev/null 3<&-'
_LOG_TAIL_BYTES = 4096


class OwnedProcess:
    """A command in a process group and with a temporary folder of its own."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str] = {}) -> None:
        if not command or not shutil.which(command[0]):
            raise InputError(f"cannot run '{' '.join(command[:1])}': there is no such program")
        self._folder = Path(tempfile.mkdtemp(prefix="soccer-"))
        self._log = self._folder / "output.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", _WATCHED, str(self._folder), *command],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env={**os.environ, "RCSS_CONF_DIR": str(self._folder), **environment},
                start_new_session=True,
            )

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def output(self) -> str:
        """Return the last of what the process has printed."""
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - _LOG_TAIL_BYTES))
            return log.read().decode(errors="replace")

    def last_words(self) -> str:
        lines = [line.strip() for line in self.output().splitlines() if line.strip()]
        return f"exited with status {self.exit_status}" + (f": {lines[-1]}" if lines else "")

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        shutil.rmtree(self._folder, ignore_errors=True)
