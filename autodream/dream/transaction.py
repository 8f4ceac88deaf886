"""Writing several files and the log, all or nothing, even across a crash.

Every new file, and a copy of every old one, is staged beside its target first. Renaming the journal then
commits. What is left is renames, which the next command finishes, or takes back if a target has changed.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from autodream.dream.log import Entry, as_lines
from autodream.errors import AutodreamError
from autodream.files import write_durably
from autodream.hosts.home import Home
from autodream.memory.block import digest_of
from autodream.stored import Model, Stored

_STAGING, _COMMITTED = "transaction-staging.json", "transaction-committed.json"
_LOCK_SECONDS = 60


class _Write(Model):
    path: str  # relative to the home, so that a moved home recovers too
    before: str  # digests; empty for no file
    after: str


class _Journal(Stored):
    writes: list[_Write] = Field(default_factory=list)
    log_size: int | None = None  # None when the log is itself one of the writes
    events: list[dict[str, Any]] = Field(default_factory=list)


@dataclass
class Transaction:
    home: Home
    files: dict[Path, bytes | None] = field(default_factory=dict)  # None removes the file
    entries: list[Entry] = field(default_factory=list)
    first: Callable[[], None] = lambda: None  # a step that does no harm if the rest is never committed
    _read: dict[Path, bytes | None] = field(default_factory=dict)

    def read(self, path: Path) -> bytes | None:
        """The file as this transaction will leave it. The commit fails if the file changes meanwhile."""
        if path not in self._read:
            self._read[path] = _content(path)
        return self.files.get(path, self._read[path])

    def expect(self, path: Path, content: bytes | None) -> None:
        """Take this as the file's content: it is what the guards saw."""
        self._read[path] = content

    def commit(self) -> None:
        home = self.home
        self.first()
        events = [entry.as_json() for entry in self.entries]
        log_size = None if home.log_path in self.files else len(_content(home.log_path) or b"")
        changed = []
        for path, content in self.files.items():
            self.read(path)
            if content != self._read[path]:
                changed.append((path.resolve(), self._read[path], content))
        writes = [
            _Write(path=os.path.relpath(path, home.path), before=digest_of(old), after=digest_of(new))
            for path, old, new in changed
        ]
        journal = _Journal(writes=writes, log_size=log_size, events=events)
        try:
            journal.save(home.data / _STAGING)
            for path, old, new in changed:
                for content, role in ((old, "old"), (new, "new")):
                    if content is not None:
                        write_durably(_beside(path, role), content, mode_of=path)
            (home.data / _STAGING).replace(home.data / _COMMITTED)
        except BaseException:
            _take_back(home, journal)
            raise
        _finish(home, journal)


@contextmanager
def locked(home: Home) -> Iterator[None]:
    """The short critical section of one command. It first settles what a crashed one left."""
    from filelock import FileLock, Timeout

    home.prepare()
    try:
        with FileLock(home.data / "lock", timeout=_LOCK_SECONDS):
            _recover(home)
            yield
    except Timeout:
        raise AutodreamError(f"Another autodream command is busy in {home.path}. Try again.") from None


def settle(home: Home) -> None:
    """For commands that only read: never show a half-written state."""
    if any((home.data / name).exists() for name in (_STAGING, _COMMITTED)):
        with locked(home):
            pass


class _Overtaken(AutodreamError):
    pass


def _recover(home: Home) -> None:
    if (home.data / _COMMITTED).exists():
        try:
            _finish(home, _Journal.load(home.data / _COMMITTED))
        except _Overtaken:
            return
    elif (home.data / _STAGING).exists():
        _take_back(home, _Journal.load(home.data / _STAGING))


def _finish(home: Home, journal: _Journal) -> None:
    try:
        for write in journal.writes:
            _publish(home.path / write.path, write)
        if journal.log_size is not None and journal.events:
            _append(home.log_path, journal.log_size, as_lines(journal.events))
    except (OSError, _Overtaken):
        (home.data / _COMMITTED).replace(home.data / _STAGING)
        _take_back(home, journal)
        raise
    if any(event.get("finding") for event in journal.events):
        from autodream.dream.settling import follow_log

        follow_log(home, [Entry.model_validate(event) for event in journal.events])
    _clear(home, journal)


def _publish(path: Path, write: _Write) -> None:
    staged = _beside(path, "new")
    if not (staged.exists() if write.after else path.exists() and _beside(path, "old").exists()):
        return  # Done before a crash.
    if digest_of(_content(path)) != write.before:
        raise _Overtaken(f"{path} changed just as it was to be written, so nothing was changed. Try again.")
    if write.after:
        staged.replace(path)
    else:
        path.unlink()


def _append(path: Path, size: int, lines: bytes) -> None:
    with path.open("a+b") as file:
        file.truncate(min(size, file.tell()))  # What a crashed attempt wrote is written again.
        file.seek(max(0, size - 1))
        file.write(lines if file.read(1) in (b"", b"\n") else b"\n" + lines)
        file.flush()
        os.fsync(file.fileno())


def _take_back(home: Home, journal: _Journal) -> None:
    for write in journal.writes:
        path = home.path / write.path
        if digest_of(_content(path)) != write.after or _beside(path, "new").exists():
            continue
        if not write.before:
            path.unlink()
        elif digest_of(_content(_beside(path, "old"))) == write.before:
            _beside(path, "old").replace(path)
    if journal.log_size is not None and home.log_path.is_file():
        os.truncate(home.log_path, min(journal.log_size, home.log_path.stat().st_size))
    _clear(home, journal)


def _clear(home: Home, journal: _Journal) -> None:
    for write in journal.writes:
        for role in ("old", "new"):
            _beside(home.path / write.path, role).unlink(missing_ok=True)
    for name in (_STAGING, _COMMITTED):
        (home.data / name).unlink(missing_ok=True)


def _beside(path: Path, role: str) -> Path:
    return path.with_name(f".{path.name}.autodream-{role}")


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
