"""Reading and writing files."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from autodream.errors import AutodreamError

_PACKAGE = Path(__file__).parent
# The wheel carries prompts/ and skills/ inside the package; a checkout has them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def decode(data: bytes, source: object) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise AutodreamError(f"{source} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from None


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def read_limited(path: Path, limit: int) -> bytes:
    with path.open("rb") as file:
        return limited(file, limit, path)


def limited(stream: BinaryIO, limit: int, source: object) -> bytes:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise AutodreamError(f"{source} is larger than the limit of {limit:,} bytes. Split it.")
    return data


def json_lines(
    path: Path, skipped: Counter[str], *, start: int = 0, unwanted: Callable[[bytes], bool] | None = None
) -> Iterator[dict[str, Any]]:
    """The objects in a JSONL file, if it exists. Torn and foreign lines are counted in `skipped`."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        file.seek(start)
        for line in file:
            if not line.strip() or (unwanted and unwanted(line)):
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if isinstance(record, dict):
                yield record
            else:
                skipped[f"unreadable lines in {path.name}"] += 1


def write_durably(path: Path, data: bytes, *, mode_of: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        if mode_of.exists():
            shutil.copymode(mode_of, path)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_folders(folders: Iterable[Path]) -> None:
    """Make the renames in these folders outlast a power cut, where the system can."""
    for folder in set(folders):
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def beside(path: Path, role: str) -> Path:
    """A hidden neighbour that no host loads."""
    return path.with_name(f".{path.name}.autodream-{role}")


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old content or the new, never a part. Concurrent writers must hold a lock."""
    staged = beside(path, "new")
    try:
        write_durably(staged, data, mode_of=path)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
