"""What becomes of each real Claude Code record. Fails if one leaves no trace.

python -m benchmarks.claude_code_records FOLDER

FOLDER is dev-docs/messages/claude-code in the source package of claude-code-log 1.7.0: one record a file.
"""

import sys
from collections import Counter
from pathlib import Path

from autodream.hosts.claude_code.history import Reader


def fate(path: Path) -> str:
    reader = Reader(None, Path("/memory"), {})
    history = reader.read([path])
    fates = [f"message: {m.speaker}{', failed or refused' * m.failed}" for m in history.messages]
    fates += [f"left out: {kind}" for kind in +reader.transcript.left_out]
    fates += [f"skipped: {cause}" for cause in history.skipped]
    return " and ".join(fates) or sys.exit(f"{path} was silently dropped.")


if __name__ == "__main__":
    for name, count in Counter(map(fate, sorted(Path(sys.argv[1]).rglob("*.jsonl")))).most_common():
        print(f"| {name} | {count} |")
