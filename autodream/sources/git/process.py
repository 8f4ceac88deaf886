"""Running git, read-only and offline."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from autodream.errors import AutodreamError

# A hook's own variables would point git at another repository than the one named.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "", "GIT_FLUSH": "0", "LC_ALL": "C"}
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "color.ui=never", "log.showSignature=false")


class GitError(AutodreamError):
    """Git ended with an error."""


def stream(
    root: Path, arguments: Sequence[str], stdin: bytes = b"", ok: Sequence[int] = (0,)
) -> Iterator[bytes]:
    """Git's output in chunks, so that a long history is never held whole."""
    command = ["git", "-C", str(root), *(part for setting in _SETTINGS for part in ("-c", setting))]
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTS} | _VARIABLES
    with tempfile.TemporaryFile() as feed, tempfile.TemporaryFile() as errors:
        feed.write(stdin)
        feed.seek(0)
        with subprocess.Popen(
            [*command, *arguments], stdin=feed, stdout=subprocess.PIPE, stderr=errors, env=environment
        ) as process:
            assert process.stdout
            while chunk := process.stdout.read(1 << 18):
                yield chunk
        if process.returncode not in ok:
            errors.seek(0)
            raise GitError(f"git {arguments[0]} failed in {root}: {as_text(errors.read()).strip()}")


def split(chunks: Iterator[bytes], separator: bytes) -> Iterator[bytes]:
    """The pieces between separators of one byte."""
    pending: list[bytes] = []
    for chunk in chunks:
        *whole, rest = chunk.split(separator)
        if whole:
            whole[0] = b"".join([*pending, whole[0]])
            pending = []
            yield from whole
        pending.append(rest)
    if last := b"".join(pending):
        yield last


def as_text(data: bytes) -> str:
    return data.decode("utf-8", "replace")
