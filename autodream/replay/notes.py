"""Memory as it was committed."""

import posixpath
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from autodream.errors import AutodreamError
from autodream.hosts.markdown_files import find_memory
from autodream.memory.block import Block, Memory, text_of
from autodream.replay.timeline import Timeline
from autodream.sources.git import Repository


def committed_memory(repo: Repository, globs: Sequence[str]) -> Memory:
    @cache
    def read(path: str) -> str | None:
        return repo.read(path) if path in repo.tree else None

    def resolve(path: str) -> str:
        if path not in repo.tree or not repo.tree[path].is_link:
            return path
        [target] = repo.read_objects([repo.tree[path].blob])
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), target or ""))

    memory = Memory()
    for name, always_loaded, instructions in find_memory(repo.files, globs, read, resolve):
        path, source = repo.root / name, read(name)
        try:
            if source is None:
                raise AutodreamError("It is binary, too large or a broken link.")
            raw = source.encode()
            memory.blocks[name] = Block(name, path, raw, text_of(raw, path), always_loaded, instructions)
        except AutodreamError as error:
            memory.unreadable[name] = str(error)
    return memory


class NoteHistory:
    """Every version of these files, from a step on."""

    def __init__(self, timeline: Timeline, paths: Iterable[str], start: int) -> None:
        names = sorted(set(paths))
        edits = (
            timeline.step_of[commit.sha]
            for commit in timeline.landed(start, timeline.tip)
            # A merge lists no changes, and may yet edit a note.
            if len(commit.parents) > 1
            or any(change.path in names or change.old_path in names for change in commit.changes)
        )
        self._steps = sorted({start, *edits})
        wanted = [f"{timeline.mainline[step].sha}:{name}" for step in self._steps for name in names]
        texts = [sys.intern(text or "") for text in timeline.repo.read_objects(wanted)]
        self._versions = [
            dict(zip(names, texts[index * len(names) :], strict=False)) for index in range(len(self._steps))
        ]

    def at(self, step: int) -> dict[str, str]:
        return self._versions[bisect_right(self._steps, step) - 1]

    def after(self, step: int) -> Iterator[tuple[int, dict[str, str]]]:
        for index in range(bisect_right(self._steps, step), len(self._steps)):
            if self._versions[index] != self._versions[index - 1]:
                yield self._steps[index], self._versions[index]
