"""The silent gate in Claude Code and OpenClaw, and `gather` over a large history in each host.

python -m benchmarks.host_speed gate
python -m benchmarks.host_speed gather [MEGABYTES]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from autodream.files import BUNDLED
from benchmarks.dream_speed import BARE, PAIRS, silent_seconds
from tests.support.host_homes import HOMES, HostHome
from tests.support.strix_home import ago

# This package's own prose and code stand in for what people say and what tools print.
WORDS = " ".join(path.read_text() for path in sorted(BUNDLED.glob("docs/*.md"))).split()
CODE = "".join(path.read_text() for path in sorted(BUNDLED.glob("autodream/dream/*.py")))
# Characters in a prompt and in a reply, and tool calls in a turn.
MIXES = {"mostly tool output": (200, 900, 8), "only talk": (200, 4_000, 0)}
TURNS = 40  # in a session


def new_home(scratch: str, host: str) -> HostHome:
    home = HOMES[host](Path(scratch).resolve()).furnish()
    os.environ.update(home.environment)
    return home


def gate_ratio(home: HostHome, command: str, *, new_turn: bool = False) -> float:
    ratios = []
    for number in range(PAIRS + 1):
        if new_turn:
            home.converse("s0", "More.", CODE[:50_000], ago(minutes=5) + timedelta(seconds=2 * number))
        ratios.append(silent_seconds(command, home.path) / silent_seconds(BARE, home.path))
    return statistics.median(ratios[1:])


def gate_rows(home: HostHome, sessions: int) -> None:
    home.run("install")
    for number in reversed(range(sessions)):
        at = ago(hours=1 + number) if number < 3 else ago(hours=50, minutes=3 * number)
        home.converse(f"s{number}", "Hello.", "Hi.", at)
        if home.name == "claude-code":
            os.utime(home.transcripts(home.path) / f"s{number}.jsonl", (at.timestamp() + 1,) * 2)
    commands = {home.name: home.trigger()[0]}
    if home.name == "claude-code":
        os.environ["CLAUDE_PLUGIN_ROOT"] = str(BUNDLED)
        [group] = json.loads((BUNDLED / "hooks/hooks.json").read_text())["hooks"]["UserPromptSubmit"]
        commands["claude-code, as a plugin"] = group["hooks"][0]["command"]
    (last := home.host.root / "state/autodream-last.txt").parent.mkdir()
    for name, command in commands.items():
        last.write_text(ago(hours=5).isoformat())
        soon = gate_ratio(home, command)
        last.write_text(ago(hours=48).isoformat())
        later, busy = gate_ratio(home, command), gate_ratio(home, command, new_turn=True)
        print(f"| {name} | {sessions:,} | {soon:.2f} | {later:.2f} | {busy:.2f} |", flush=True)


def turn_records(home: HostHome, mix: str, chance: random.Random) -> list[dict]:
    def said(role: str, chars: int) -> dict:
        start = chance.randrange(len(WORDS) - chars)
        text = f"{' '.join(WORDS[start : start + chars // 6])} ({chance.random()})"
        content = [{"type": "text", "text": text}]
        return {"role": role, "content": content} if home.name == "markdown" else home.record(role, content)

    prompt, reply, calls = MIXES[mix]
    records = [said("user", prompt)]
    for _ in range(calls):
        start = chance.randrange(len(CODE) - 12_000)
        output, arguments = CODE[start : start + chance.randrange(12_000)], {"command": f"make job-{start}"}
        records.append(said("assistant", 100))
        if home.name == "markdown":
            records.append({"role": "tool", "content": output})
        else:
            failure = {"failed" if home.name == "claude-code" else "exitCode": chance.random() < 0.05}
            records += home.tool("Bash", arguments, output, **failure)
    return [*records, said("assistant", reply)]


def gather_row(home: HostHome, mix: str, megabytes: int) -> None:
    chance, size, session = random.Random(0), 0, 0
    while size < megabytes * 1e6:
        records = [record for _ in range(TURNS) for record in turn_records(home, mix, chance)]
        home.log(f"s{session}", *records, at=ago(minutes=30 + 20 * session))
        size, session = size + len(repr(records)), session + 1
    cells = []
    for words in (["orient", "--force"], ["gather"]):
        start = time.perf_counter()
        command = [sys.executable, "-m", "autodream", *words, "--home", str(home.path)]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0
        wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
        cells.append(f"{wall:.1f} s ({cpu:.1f} s CPU), {usage.ru_maxrss / 1024:.0f} MB")
    print(f"| {home.name} | {mix} | {' | '.join(cells)} |", flush=True)


def main(part: str, megabytes: str = "500") -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "OPENCLAW", "AUTODREAM"))]:
        del os.environ[name]
    if part == "gate":
        print("| Host | Sessions | In the day after a dream | Later | Later, just after a turn |")
        cases = [(gate_rows, host, count) for host in ("claude-code", "openclaw") for count in (10, 10_000)]
    else:
        print("| Host | History | `orient` | `gather` |")
        usual, extreme = MIXES
        rows = [(host, usual) for host in ("claude-code", "openclaw", "markdown")] + [
            ("claude-code", extreme)
        ]
        cases = [(gather_row, host, mix, int(megabytes)) for host, mix in rows]
    for measure, host, *arguments in cases:
        with tempfile.TemporaryDirectory() as scratch:
            measure(new_home(scratch, host), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
