"""A folder whose memory is Markdown: AGENTS.md, CLAUDE.md, and the files that the settings name."""

import os
import posixpath
import subprocess
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from autodream.errors import AutodreamError
from autodream.gate import options
from autodream.history.message import History
from autodream.hosts.base import Check, Host
from autodream.hosts.markdown_files import (
    FOREIGN_FOLDERS,
    TEXT_SUFFIXES,
    MemoryFile,
    find_memory,
    is_always_loaded,
    is_instruction_file,
    matches,
)
from autodream.memory.block import MAX_BLOCK_BYTES, Block, Memory


class Markdown(Host):
    name = "markdown"
    fallback = True

    @classmethod
    def claims(cls, folder: Path) -> bool:
        marks = (".git", ".autodream", options.FILE_NAME)
        return (
            bool(options.variable("memory"))
            or any((folder / mark).exists() for mark in marks)
            or any(map(is_instruction_file, _top_files(folder)))
        )

    def read_memory(self) -> Memory:
        memory = Memory()
        for name, always_loaded, instructions in memory_files(self.home, self._globs):
            path, limit = self.home / name, self._limit(name)
            memory.read(
                name,
                path,
                always_loaded=always_loaded or bool(limit),
                instructions=instructions,
                read_only=self.link_problem(path),
                limit=limit,
            )
        return memory

    def new_block(self, block_id: str) -> Block:
        name = posixpath.normpath(block_id.strip().replace("\\", "/"))
        path, instructions = self.home / name, is_instruction_file(name)
        named = name.lower().endswith(TEXT_SUFFIXES) and matches(name, self._globs)
        inside = not name.startswith(("/", "../")) and "\0" not in name and not self.link_problem(path)
        if not (inside and (instructions or named)) or os.path.lexists(path):
            raise AutodreamError(
                f"{block_id} is not memory, and cannot be created. Use an existing block, AGENTS.md, "
                f"or a new Markdown file that the setting `memory` in {options.FILE_NAME} matches."
            )
        limit = self._limit(name)
        loaded = is_always_loaded(name) or bool(limit)
        return Block(name, path, always_loaded=loaded, instructions=instructions, limit=limit, exists=False)

    def read_history(self, since: datetime | None) -> History:
        from autodream.hosts.chat_log import read_chat

        return read_chat(self, since) if self.settings.history else History()

    def checks(self) -> list[Check]:
        return [Check("warning", message) for message in self.unmatched_settings()]

    def unmatched_settings(self) -> list[str]:
        from autodream.hosts.chat_log import files_named

        names = _candidates(self.home, self._globs) if self._globs else []
        unmatched = [
            (setting, glob)
            for setting, globs in (("memory", self.settings.memory), ("limits", list(self.settings.limits)))
            for glob in globs
            if not any(matches(name, [glob]) for name in names)
        ]
        unmatched += [("history", glob) for glob in self.settings.history if not files_named(self.home, glob)]
        return [
            f"The setting {setting} names {glob}, which matches no file in {self.home}."
            for setting, glob in unmatched
        ]

    @property
    def _globs(self) -> list[str]:
        return [*self.settings.memory, *self.settings.limits]

    def _limit(self, name: str) -> int | None:
        return min(
            (size for glob, size in self.settings.limits.items() if matches(name, [glob])), default=None
        )


def memory_files(folder: Path, globs: Sequence[str] = ()) -> list[MemoryFile]:
    """The Markdown memory in a folder on disk."""
    top = folder.resolve()

    def read(name: str) -> str | None:
        if not os.path.isfile(top / name):
            return None
        # A file that cannot be read is still memory: reading it as a block says what is wrong with it.
        with suppress(OSError), (top / name).open(encoding="utf-8", errors="replace") as file:
            return file.read(MAX_BLOCK_BYTES)
        return ""

    def resolve(name: str) -> str:
        real = Path(os.path.realpath(top / name)) if "\0" not in name else top / name
        return real.relative_to(top).as_posix() if real.is_relative_to(top) else name

    return find_memory(_candidates(top, globs), globs, read, resolve)


def _candidates(top: Path, globs: Sequence[str]) -> list[str]:
    # Private notes are often ignored by git, so the top and what the settings name are read from disk.
    names = {*(_git_files(top) or _walk(top, top, FOREIGN_FOLDERS)), *_top_files(top)}
    for glob in globs:
        first = posixpath.normpath(glob.replace("\\", "/")).split("/")[0]
        if first not in ("", ".", ".."):
            names.update(_walk(top / first, top, {"node_modules"}))
    wanted = (name for name in names if is_instruction_file(name) or matches(name, globs))
    # A name that is not UTF-8 could be neither stored nor typed.
    return [name for name in wanted if name.isprintable() and os.path.isfile(top / name)]


def _top_files(top: Path) -> list[str]:
    return [path.relative_to(top).as_posix() for path in (*top.glob("*"), *top.glob(".claude/*"))]


def _git_files(top: Path) -> list[str]:
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "-co", "--exclude-standard"]
    with suppress(OSError, subprocess.CalledProcessError):
        listing = subprocess.run(command, cwd=top, capture_output=True, check=True).stdout
        return [name for name in os.fsdecode(listing).split("\0") if name]
    return []


def _walk(start: Path, top: Path, skipped: Container[str]) -> Iterator[str]:
    for folder, below, files in os.walk(start):
        below[:] = [
            name
            for name in below
            if name not in skipped and not os.path.exists(os.path.join(folder, name, ".git"))
        ]
        prefix = Path(folder).relative_to(top).as_posix()
        yield from (posixpath.normpath(f"{prefix}/{name}") for name in files)
