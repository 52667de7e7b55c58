"""Local feed files: which part of one a job has written, and replacing one without a moment of loss."""

import glob
import json
import os
import shutil
import zlib
from contextlib import suppress
from io import BufferedWriter, FileIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any, NamedTuple, Self

from serrano_scrapy.errors import SetupError

FORMAT = 1
_NOTE_SIZE = 512  # a note is overwritten in place, by one write that is too small for a kill to split


class Shape(NamedTuple):
    """A state in which a job may have left a file."""

    kept: int  # this many bytes were there before the job
    size: int
    crc: int  # of the first `size` bytes
    limit: int  # a write that was under way may have taken the file up to this size

    @classmethod
    def of(cls, path: Path, kept: int, size: int) -> Self:
        crc, left = 0, size
        with path.open("rb") as file:
            while chunk := file.read(min(left, 2**20)):
                crc, left = zlib.crc32(chunk, crc), left - len(chunk)
        return cls(kept, size, crc, size)


def earlier_size(path: Path, note: Path) -> int | None:
    """How much of the file was there before the job, or None if the job has not written to this file."""
    size = path.stat().st_size if path.exists() else 0
    if not size or not note.exists() or not (text := note.read_bytes()):
        return None
    try:
        content = json.loads(text)
        shapes = [Shape(*map(int, shape)) for shape in content["shapes"]] if content["format"] == FORMAT else None
    except ValueError, KeyError, TypeError:
        shapes = None
    if shapes is None:
        raise SetupError(f"{note}, which says what this job wrote to {path}, is damaged or of another format; use -O")
    for shape in shapes:
        if shape.size <= size <= shape.limit and Shape.of(path, shape.kept, shape.size).crc == shape.crc:
            return shape.kept
    raise SetupError(
        f"the feed {path} has been changed since this job wrote to it, and writing it again would undo that; "
        "move it away, name another file, or overwrite it with -O"
    )


class JobFile(FileIO):
    """Cuts a file back to `kept` bytes and appends to it. The note is always one step ahead of the file."""

    def __init__(self, path: Path, note: Path, kept: int) -> None:
        super().__init__(str(path), "ab")
        self._note = FileIO(os.open(note, os.O_WRONLY | os.O_CREAT, 0o600), "w")
        self._start = self._shape = Shape.of(path, kept, kept)
        self.truncate(kept)  # an older note allows for this shape too
        self.seek(kept)
        self.expect()

    def write(self, data: Any) -> int:
        view = memoryview(data)
        kept, size, crc, _ = self._shape
        self.expect(Shape(kept, size, crc, size + len(view)))
        written = super().write(view)
        self._shape = Shape(kept, size + written, zlib.crc32(view[:written], crc), size + written)
        self.expect()
        return written

    def expect(self, *more: Shape) -> None:
        note = json.dumps({"format": FORMAT, "shapes": [*more, self._shape, self._start]})
        self._note.seek(0)
        self._note.write(note.encode().ljust(_NOTE_SIZE))

    def close(self) -> None:
        super().close()
        if hasattr(self, "_note"):
            self._note.close()


class Draft:
    """A hidden file that takes the feed's place once it is whole."""

    def __init__(self, feed: Path) -> None:
        self._feed = feed.resolve()
        self._path = self._feed.with_name(f".{self._feed.name}.{os.urandom(4).hex()}.part")

    def open(self) -> IO[bytes]:
        self._feed.parent.mkdir(parents=True, exist_ok=True)
        for left_by_a_kill in self._feed.parent.glob(f".{glob.escape(self._feed.name)}.{'?' * 8}.part"):
            with suppress(OSError):
                left_by_a_kill.unlink()
        return self._path.open("xb")

    def publish(self) -> None:
        if self._feed.exists():
            shutil.copymode(self._feed, self._path)
        self._path.replace(self._feed)

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


def local_path(file: IO[bytes]) -> Path | None:
    """Where `file` is, if it is an ordinary file that is written to directly."""
    if not isinstance(file, BufferedWriter) or not isinstance(file.name, str):
        return None
    path = Path(file.name).resolve()
    return path if path.is_file() and os.path.samestat(path.stat(), os.fstat(file.fileno())) else None


class Replacement:
    """New content for an open local file. It takes the file's place, in one step, when the block ends well."""

    def __init__(self, old: IO[bytes], path: Path) -> None:
        self._old, self._path, self._kept = old, path, 0

    def __enter__(self) -> Self:
        self._old.flush()
        self.file = NamedTemporaryFile(dir=self._path.parent, prefix=f".{self._path.name}.", delete=False)
        return self

    def end_of_earlier_content(self) -> None:
        self._kept = self.file.tell()

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        new = Path(self.file.name)
        try:
            with self.file:
                if error:
                    return
                self.file.flush()
                os.fsync(self.file.fileno())
            shutil.copymode(self._path, new)
            if isinstance(raw := getattr(self._old, "raw", None), JobFile):
                raw.expect(*(Shape.of(new, self._kept, size) for size in (new.stat().st_size, self._kept)))
            self._old.close()
            new.replace(self._path)
        finally:
            new.unlink(missing_ok=True)
