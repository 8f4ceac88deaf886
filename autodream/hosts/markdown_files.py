"""Which files are Markdown memory. Works on any tree: a folder on disk, or a commit's blobs."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

INSTRUCTION_NAMES = frozenset({"agents.md", "agents.override.md", "claude.md", "claude.local.md"})
TEXT_SUFFIXES = (".md", ".markdown", ".mdc", ".mdx", ".txt")
# An instruction file below one of these is another project's, a test's input, or retired.
FOREIGN_FOLDERS = frozenset(
    {".git", ".autodream", "node_modules", "site-packages", "third_party", "vendor"}
    | {"fixtures", "testdata", "archive", "archived"}
)
_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_IMPORT = re.compile(r"(?<![^\s(*\ufeff])@((?:\\ |[^\s)*])+)")


class MemoryFile(NamedTuple):
    path: str
    always_loaded: bool
    instructions: bool


def find_memory(
    paths: Iterable[str],
    globs: Sequence[str],
    read: Callable[[str], str | None],
    resolve: Callable[[str], str] = lambda path: path,
) -> list[MemoryFile]:
    """The instruction files among `paths`, what they import, and what matches `globs`.

    Paths are relative to the tree's top, with "/". `read` gives a file's text, or None if there is no such
    file. `resolve` gives the path that a symlink leads to, so that a file with two names counts once.
    """
    listed = sorted(set(paths))
    found: dict[str, MemoryFile] = {}
    for name in sorted(filter(is_instruction_file, listed), key=lambda path: not is_always_loaded(path)):
        pending = [name]
        while pending:
            path = resolve(pending.pop())
            if path not in found and (text := read(path)) is not None:
                found[path] = MemoryFile(path, is_always_loaded(name), instructions=True)
                pending += _imports(text, path)
    for name in listed:
        if matches(name, globs):
            path = resolve(name)
            found.setdefault(path, MemoryFile(path, is_always_loaded(name), instructions=False))
    return sorted(found.values(), key=lambda file: (not file.always_loaded, file.path))


def is_instruction_file(path: str) -> bool:
    folder, _, name = path.lower().rpartition("/")
    return name in INSTRUCTION_NAMES and FOREIGN_FOLDERS.isdisjoint(folder.split("/"))


def is_always_loaded(path: str) -> bool:
    """A nested file is loaded only when the agent works in its folder."""
    return posixpath.dirname(path) in ("", ".claude")


def matches(path: str, globs: Sequence[str]) -> bool:
    """Letter case is free, `**` spans folders, and a folder's name stands for the text files below it."""
    return any(
        _matches(path.lower().split("/"), posixpath.normpath(glob.lower().replace("\\", "/")).split("/"))
        for glob in globs
    )


def _matches(parts: list[str], glob: list[str]) -> bool:
    if glob in ([], ["**"], ["."]):
        return not parts or parts[-1].endswith(TEXT_SUFFIXES)
    if glob[0] == "**":
        return any(_matches(parts[skipped:], glob[1:]) for skipped in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], glob[0]) and _matches(parts[1:], glob[1:])


def _imports(text: str, importer: str) -> Iterator[str]:
    """Only text files inside the tree: a scanned repository must not be able to pull in private files."""
    for written in _IMPORT.findall(_CODE.sub(" ", text) if "@" in text else ""):
        name = written.replace("\\ ", " ").partition("#")[0].rstrip(".,;:!?")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        if path.lower().endswith(TEXT_SUFFIXES) and not path.startswith(("/", "../")):
            yield path
