"""Counting turns in JSONL transcripts. No byte is read twice, and none is parsed: json is slow to import."""

import os

from autodream.gate import places
from autodream.gate.decision import Gate, seconds_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # How far a file was read, its first turn, and the time of each turn since the last dream.
    Tail = tuple[int, str, dict[str, float]]

# A new transcript changes its folder, and a resumed one does not. The latest are watched for that, and the
# others wait for the next sweep.
_WATCHED, _SWEEP_SECONDS = 100, 3600


def file_turns(
    gate: Gate,
    cache: str,
    folders: "Callable[[], list[str]]",
    counts: "Callable[[bytes], bool]",
    enough: float,
) -> list[tuple[str, float]]:
    """The conversation and time of each line that `counts`, in the transcripts in `folders`."""
    since = gate.last_dream or 0
    match known := gate.recall(cache):
        case (known_since, float(swept), dict(stamps), dict(recalled)) if known_since == since:
            tails = dict(recalled)
        case _:
            swept, stamps, tails = 0.0, {}, {}
    fresh = abs(gate.now - swept) < _SWEEP_SECONDS and enough != float("inf")
    if not fresh or stamps != _changed_at(list(stamps)):
        swept, stamps = gate.now, _changed_at(folders())
        files = _transcripts(list(stamps))
        tails = {path: tails.get(path, (0, "", {})) for written, path in files if written > since * 1e9}
        stamps |= {path: written for written, path in files[len(tails) :][:_WATCHED]}
    conversations: dict[str, str] = {}  # by turn
    turns: list[tuple[str, float]] = []
    for path in tails:
        _, first, times = tails[path] = _read_on(path, tails[path], counts, since)
        # A resumed conversation can be a new file that repeats the turns of the old one.
        name = next((conversations[turn] for turn in times if turn in conversations), first)
        turns += [(name, time) for turn, time in times.items() if turn not in conversations]
        conversations |= dict.fromkeys(times, name)
        if enough != float("inf") and gate.count_sessions(turns) >= enough:
            break
    if (stamps and enough != float("inf")) and (since, swept, stamps, tails) != known:
        places.prepare(gate.root, gate.home)
        gate.remember(cache, (since, swept, stamps, tails))
    return turns


def has(line: bytes, key: bytes, value: bytes) -> bool:
    """Whether a JSON line has this member. Text in a string cannot pass for one: its quotes are escaped."""
    return b'"%s":%s' % (key, value) in line or b'"%s": %s' % (key, value) in line


def text_of(line: bytes, key: bytes) -> str:
    """The first string under this key, with its escapes as written."""
    for gap in (b"", b" "):
        if (start := line.find(opening := b'"%s":%s"' % (key, gap))) >= 0:
            start += len(opening)
            return line[start : line.find(b'"', start)].decode(errors="replace")
    return ""


def _changed_at(paths: list[str]) -> dict[str, int]:
    stamps = dict.fromkeys(paths, 0)
    for path in paths:
        try:
            stamps[path] = os.stat(path).st_mtime_ns
        except FileNotFoundError:
            continue
    return stamps


def _transcripts(folders: list[str]) -> list[tuple[int, str]]:
    """When each was written, and its path. Newest first."""
    entries = (entry for folder in filter(os.path.isdir, folders) for entry in os.scandir(folder))
    files = (entry for entry in entries if entry.name.endswith(".jsonl") and entry.is_file())
    return sorted(((file.stat().st_mtime_ns, file.path) for file in files), reverse=True)


def _read_on(path: str, tail: "Tail", counts: "Callable[[bytes], bool]", since: float) -> "Tail":
    size = os.stat(path).st_size if os.path.exists(path) else 0
    offset, first, times = tail if size >= tail[0] else (0, "", {})
    if size == offset:
        return offset, first, times
    times = dict(times)
    with open(path, "rb", buffering=1 << 18) as file:
        file.seek(offset)
        for line in file:
            offset += len(line) if line.endswith(b"\n") else 0  # The host may still be writing the last.
            if not counts(line):
                continue
            try:
                time = seconds_of(text_of(line, b"timestamp"))
            except ValueError:
                continue
            turn = f"{text_of(line, b'uuid') or text_of(line, b'id') or path} {time}"
            first = first or turn
            if time > since:
                times[turn] = time
    return offset, first, times
