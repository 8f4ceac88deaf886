"""Where Claude Code keeps a project's files. The gate uses this too, so it stays light."""

import os

_SLUG_CHARS = 200


def config_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def project_of(start: str) -> str:
    """The folder that memory is keyed by: the repository's main work tree, or else the folder itself."""
    folder = start = os.path.realpath(start)
    while not os.path.exists(git := os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return start
        folder = os.path.dirname(folder)
    if os.path.isfile(git):
        main, linked, _ = _path_in(git).rpartition("/.git/worktrees/")
        return main if linked else folder
    return folder


def project_folder(project: str) -> str:
    named = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    return os.path.join(config_folder(), "projects", named or slug(project))


def slug(path: str) -> str:
    # The host is JavaScript: it works on UTF-16 code units, and hashes to a signed 32-bit number.
    units = [unit for code in map(ord, path) for unit in _code_units(code)]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= _SLUG_CHARS:
        return name
    number, digits = 0, ""
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_SLUG_CHARS]}-{digits}"


def transcript_folders(project: str) -> list[str]:
    """Transcripts are kept by working directory: the project's own, its subfolders' and its work trees'."""
    own = project_folder(project)
    projects, git = os.path.dirname(own), os.path.join(project, ".git")
    if not (os.path.exists(git) and os.path.isdir(projects)):
        return [own]
    trees = [project]
    for name in os.listdir(linked) if os.path.isdir(linked := os.path.join(git, "worktrees")) else []:
        if os.path.isfile(pointer := os.path.join(linked, name, "gitdir")):
            trees.append(os.path.dirname(_path_in(pointer)))
    prefixes = tuple(slug(tree)[:_SLUG_CHARS] for tree in trees)
    alike = (
        os.path.join(projects, name) for name in sorted(os.listdir(projects)) if name.startswith(prefixes)
    )
    # shop/api and its neighbour shop-api have the same slug, so the transcripts must say which they are.
    return [own, *(folder for folder in alike if folder != own and _project_in(folder) == project)]


def _project_in(folder: str) -> str | None:
    from autodream.gate.tails import text_of

    for entry in os.scandir(folder) if os.path.isdir(folder) else []:
        if entry.name.endswith(".jsonl") and entry.is_file():
            with open(entry.path, "rb") as file:
                cwd = next(filter(None, (text_of(line, b"cwd") for line in file)), "")
            if "\\u" in cwd:
                import json

                cwd = json.loads(f'"{cwd}"')
            if cwd:
                return project_of(cwd)
    return None


def _code_units(code: int) -> tuple[int, ...]:
    return (code,) if code < 0x10000 else (0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF))


def _path_in(pointer: str) -> str:
    with open(pointer, "rb") as file:
        written = os.fsdecode(file.readline(4096)).removeprefix("gitdir:").strip()
    return os.path.realpath(os.path.join(os.path.dirname(pointer), written))
