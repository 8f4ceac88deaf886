"""The part of the host's JSONL logs that can hold a given time or later."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from autodream.files import json_lines
from autodream.hosts.open_strix.trigger import stamp
from autodream.times import parse_time

_STRETCH = 100_000  # bytes: some hundred messages, so that a few with a wrong date hide nothing
_TIMESTAMP = re.compile(rb'"timestamp":\s*"([\w:.+ -]+)"')


def rotated_lines(path: Path, since: datetime | None, skipped: Counter[str]) -> Iterator[dict[str, Any]]:
    """A log's records, oldest first, through the rotated files that can reach `since`."""
    for file in (*_rotated(path, since), path):
        yield from json_lines(file, skipped)


def chat_lines(path: Path, since: datetime | None, skipped: Counter[str]) -> Iterator[dict[str, Any]]:
    """The host lets the chat log grow for ever, so its old part is passed over."""
    for file in _rotated(path, since):
        yield from json_lines(file, skipped)
    yield from json_lines(path, skipped, start=_start_of_recent(path, since) if since else 0)


def _rotated(path: Path, since: datetime | None) -> list[Path]:
    oldest = f"{path.name}.{stamp(since.timestamp()) if since else ''}"
    return sorted(file for file in path.parent.glob(f"{path.name}.[0-9]*Z") if file.name >= oldest)


def _start_of_recent(path: Path, since: datetime) -> int:
    """Where the first whole line begins in the last stretch that is all older than `since`."""
    if not path.is_file():
        return 0
    with path.open("rb") as file:
        for offset in range(path.stat().st_size - _STRETCH, 0, -_STRETCH):
            file.seek(offset)
            start = offset + len(file.readline())
            stamps = _TIMESTAMP.findall(file.read(_STRETCH))
            if stamps and all((parse_time(text.decode()) or since) < since for text in reversed(stamps)):
                return start
    return 0
