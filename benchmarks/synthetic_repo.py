"""A made-up repository of any size, and the cost of a command in it."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

_FUNCTIONS = 12


def build(root: Path, commits: int, files: int, statements: int) -> None:
    """One commit in fifty deletes or moves a file, and one in ten renames a function."""
    subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
    with subprocess.Popen(
        ["git", "-C", root, "fast-import", "--quiet"], stdin=subprocess.PIPE, text=True
    ) as git:
        git.stdin.writelines(_history(commits, files, statements))
    subprocess.run(["git", "-C", root, "repack", "-adfq"], check=True)
    subprocess.run(["git", "-C", root, "reset", "-q", "--hard"], check=True)


def _history(commits: int, files: int, statements: int) -> Iterator[str]:
    dice = random.Random(1)
    paths = [f"src/package_{number % 97}/module_{number}.py" for number in range(files)]
    functions = [[[f"handle_{file}_{n}", 0] for n in range(_FUNCTIONS)] for file in range(files)]

    def put(path: str, text: str) -> str:
        return f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"

    def source(file: int) -> str:
        body = "def {0}(request):\n    total = request.size * {1}\n    return store(total, '{0}')\n\n"
        return put(paths[file], "".join(body.format(*function) for function in functions[file]))

    for number in range(commits):
        subject = f"{dice.choice(['Fix', 'Add', 'Change'])} case {number}"
        yield f"commit refs/heads/main\ncommitter Author {dice.randrange(20)} <a@example.com> "
        yield f"{1_600_000_000 + number * 1800} +0000\ndata {len(subject)}\n{subject}\n"
        if number == 0:
            yield from map(source, range(files))
            named = (dice.randrange(files) for _ in range(statements))
            notes = (
                f"- `{dice.choice(functions[n])[0]}` handles case {n}; see `{paths[n]}`.\n" for n in named
            )
            yield put("AGENTS.md", "".join(notes))
        elif number % 50 == 0:
            file = dice.randrange(files)
            yield f"D {paths[file]}\n"
            paths[file] = f"src/moved_{number % 7}/module_{file}_{number}.py"
            yield source(file) if number % 100 else ""
        else:
            for file in {int(files * dice.random() ** 2) for _ in range(2)}:
                function = dice.choice(functions[file])
                function[:] = f"renamed_{file}_{number}" if number % 10 == 1 else function[0], number
                yield source(file)


def cost(*command: str | Path, folder: Path | None = None) -> tuple[float, float, float, str]:
    """Seconds on the clock, seconds of CPU with its children, peak megabytes, and the output."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1) or not printed:
        sys.exit(f"{command} failed.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes, printed


def report(root: Path, *arguments: str) -> None:
    """A first run, a re-run, and a re-run after one more commit."""
    author = ["-c", "user.name=Author", "-c", "user.email=a@example.com"]
    for label in ("first run", "re-run", "after a commit"):
        if label == "after a commit":
            subprocess.run(["git", "-C", root, *author, "commit", "-qm", "More", "--allow-empty"], check=True)
        clock, cpu, megabytes, _ = cost(sys.executable, "-m", "autodream", *arguments, "--home", root)
        print(f"  {label:15} {clock:6.2f} s {cpu:6.2f} s CPU {megabytes:5.0f} MB", flush=True)
