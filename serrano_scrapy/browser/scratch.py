"""The temporary folder of one browser. It goes away even if the crawl is killed."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

PREFIX = "serrano-"  # short, since Chromium puts a socket inside, whose path has a limit
LOCK, LOCKED = "lock", "locked"
# Its input ends when the crawl does, however that happens. A dying browser may write for a moment longer.
JANITOR = """
import os, sys
os.read(0, 1)
import shutil, time
for _ in range(10):
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    time.sleep(0.1)
"""


class ScratchFolder:
    def __init__(self) -> None:
        _remove_abandoned()
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX))
        self._lock = FileLock(self.path / LOCK)
        self._lock.acquire()
        (self.path / LOCKED).touch()
        self._janitor = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", JANITOR, self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # out of reach of what kills the crawl's process group
        )

    def remove(self) -> None:
        self._lock.release()
        shutil.rmtree(self.path, ignore_errors=True)
        with self._janitor:  # ends its input, and waits for it
            if not self.path.exists():  # else a file is still open, as Windows minds, and it tries for a while
                self._janitor.kill()


def _remove_abandoned() -> None:
    """Those whose janitor was killed too."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # it is another user's, or its crawl still has the lock
            if (folder / LOCKED).exists() and not folder.is_symlink():
                with FileLock(folder / LOCK, blocking=False):
                    pass
                shutil.rmtree(folder)
