"""Turn a Letta agent file into an open-strix home.

python -m benchmarks.real_homes AGENT.af NEW_HOME
"""

import json
import re
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.agent_file import read_blocks
from tests.support.strix_home import StrixHome

_SPEAKER = re.compile(r"^(user|assistant): ", re.MULTILINE)
_NOT_SPEECH = re.compile(r"<(system-reminder|thinking)>.*?</\1>", re.DOTALL)


def build_home(agent_file: Path, folder: Path) -> StrixHome:
    home = StrixHome(folder)
    for block in read_blocks(agent_file):
        if block.always_loaded:
            home.block(re.sub(r"[^a-z0-9]+", "-", block.id.removeprefix("system/")), block.text)
        else:
            home.write(f"state/{block.id}.md", block.text)
    turns: list[tuple[datetime, str, list[str]]] = []
    for time, speaker, text in conversation(agent_file):
        if speaker == "user" or not turns:
            turns.append((time, text if speaker == "user" else "", []))
        if speaker == "assistant":
            turns[-1][2].append(text)
    for number, (time, asked, said) in enumerate(turns):
        home.turn(asked, *_calls(said), at=time + timedelta(seconds=number), author="user")
    return home


def conversation(agent_file: Path) -> Iterator[tuple[datetime, str, str]]:
    """The talk between the user and the main agent. A background agent's input holds it as a transcript."""
    agents = json.loads(agent_file.read_bytes())["agents"]
    records = [record for agent in agents for record in agent["messages"] if record["role"] == "user"]
    for record in sorted(records, key=lambda record: record["created_at"]):
        text = "\n".join(part["text"] for part in record["content"] if part["type"] == "text")
        parts = _SPEAKER.split(text.partition("\nMessages:\n")[2])
        for speaker, words in zip(parts[1::2], parts[2::2], strict=True):
            if words := _NOT_SPEECH.sub("", words).strip():
                yield datetime.fromisoformat(record["created_at"]), speaker, words


def _calls(said: list[str]) -> Iterator[object]:
    """Words that lead into a tool call are an aside; the others were sent to the user."""
    for text, following in zip(said, [*said[1:], ""], strict=False):
        if not text.startswith("Calling tool "):
            tool = following.removeprefix("Calling tool ")
            yield text if tool == following else (tool.lower(), {}, "", text)


if __name__ == "__main__":
    build_home(Path(sys.argv[1]), Path(sys.argv[2]))
