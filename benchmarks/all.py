"""Make the figures of docs/measurements.md again.

    python -m benchmarks.all DATA [BENCHMARK...]

DATA holds locomo/N.json, review-threads.tsv and stale-references.tsv. Public repositories are cloned into
DATA/sources if they are missing. Set BENCHMARK_MODEL to ask an Ollama model about contradictions.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

SOURCES = {
    "letta-ai/agent-file": "78212eb5",
    "kevin1zc/csci662-project": "9d8ffd8",
    "doobidoo/mcp-memory-service": "2e193783",
    "ryoppippi/ccusage": "5816e640",
    "bitcoin-core/secp256k1": "687155df",
    "bitcoin-data/github-metadata-backup-bitcoin-core-secp256k1": "bf84ac52",
    "bitcoin-data/github-metadata-backup-bitcoin-core-gui": "4d6a6188",
    "cameroncooke/XcodeBuildMCP": "67a7d800",
    "BeehiveInnovations/zen-mcp-server": "bcfaccec",
    "PrefectHQ/fastmcp": "743ddffd",
    "coleam00/Archon": "3d9af974",
    "dyoshikawa/rulesync": "cfebcd75",
    "modelcontextprotocol/python-sdk": "57394b05",
    "pydantic/pydantic-ai": "4fda3898",
}
NOTED = ("doobidoo/mcp-memory-service", "ryoppippi/ccusage")
HELD_OUT = list(SOURCES)[-7:]
CODE, EXPORT, SECOND_EXPORT = (name for name in SOURCES if name.startswith("bitcoin"))


def runs(data: Path) -> list[tuple[str, Callable[[], list[object]]]]:
    """Each benchmark, and its arguments. They are lazy, so that only what is run is cloned."""

    def clone(name: str) -> Path:
        folder = data / "sources" / name.replace("/", "+")
        if not folder.exists():
            subprocess.run(["git", "clone", "-q", f"https://github.com/{name}", folder], check=True)
            subprocess.run(["git", "-C", folder, "checkout", "-q", SOURCES[name]], check=True)
        return folder

    def agent(name: str) -> Path:
        return clone("letta-ai/agent-file") / f"agents/@letta-ai/{name}/{name}.af"

    def decode() -> Path:
        return next(clone("kevin1zc/csci662-project").glob("**/formatted/structured"))

    talks = [data / f"locomo/{number}.json" for number in (47, 49)]
    model = ["--sample", 30, "--model", name] if (name := os.environ.get("BENCHMARK_MODEL")) else []
    return [
        ("dream_speed", list),
        ("host_speed", lambda: ["gate"]),
        ("host_speed", lambda: ["gather"]),
        ("scan_speed", list),
        ("coverage_speed", list),
        ("year", list),
        ("gather_evidence", lambda: talks),
        ("gather_history", lambda: [agent("lettabot-builder"), *talks]),
        ("guard_accuracy", lambda: talks),
        (
            "contradictions",
            lambda: [agent("ezra"), "--locomo", data / "locomo", "--decode", decode(), *model],
        ),
        ("freshness_accuracy", lambda: [data / "stale-references.tsv", *(f"{n}={clone(n)}" for n in NOTED)]),
        ("freshness_residue", lambda: [*map(clone, NOTED)]),
        ("freshness_sample", lambda: [*map(clone, HELD_OUT[:5])]),
        ("review_threads", lambda: [clone(EXPORT), data / "review-threads.tsv", "--repo", clone(CODE)]),
        (
            "review_threads",
            lambda: [clone(SECOND_EXPORT), "benchmarks/labels/gui-threads.tsv", "--part", "all"],
        ),
        ("replay_accuracy", lambda: [*map(clone, HELD_OUT), f"{clone(CODE)}={clone(EXPORT)},500"]),
    ]


def main(data: str, *only: str) -> int:
    table, failed = runs(Path(data).resolve()), []
    if unknown := set(only) - dict(table).keys():
        sys.exit(f"No benchmark is called {min(unknown)}. Choose from: {', '.join(dict(table))}.")
    for name, arguments in table:
        if not only or name in only:
            print(f"\n## {name}\n", flush=True)
            command = [sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments())]
            failed += [name] * bool(subprocess.run(command, cwd=Path(__file__).parents[1]).returncode)
    print(f"\nFailed: {', '.join(failed) or 'none'}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
