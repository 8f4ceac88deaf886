"""Turn a Letta agent file or a LoCoMo conversation into an open-strix home.

python -m benchmarks.real_homes AGENT.af NEW_HOME
python -m benchmarks.real_homes CONVERSATION.json NEW_HOME
"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.agent_file import read_blocks
from tests.support.strix_home import StrixHome

_SPEAKER = re.compile(r"^(user|assistant): ", re.MULTILINE)
# The runtime sends its reminders, alerts and compaction summaries under the user's name.
_NOT_SPEECH = re.compile(
    r'<(system-reminder|system-alert|thinking)>.*?</\1>|^\{\s*"type": "system_alert".*?^\}',
    re.DOTALL | re.MULTILINE,
)
_CALL, _RESULT = "Calling tool ", "Tool call returned "
_CITED = re.compile(r"D\d+:\d+")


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
    echo = {path.stem: home.text(path.stem) for path in sorted(folder.glob("blocks/*.yaml"))}
    for number, (time, asked, said) in enumerate(turns):
        home.turn(asked, *_calls(said), at=time + timedelta(seconds=number), author="user", echo=echo)
    return home


def conversation(agent_file: Path) -> Iterator[tuple[datetime, str, str]]:
    """The talk between the user and the main agent. A background agent's input holds it as a transcript."""
    agents = json.loads(agent_file.read_bytes())["agents"]
    records = [record for agent in agents for record in agent["messages"] if record["role"] == "user"]
    for record in sorted(records, key=lambda record: record["created_at"]):
        text = "\n".join(part["text"] for part in record["content"] if part["type"] == "text")
        parts = _SPEAKER.split(text.partition("\nMessages:\n")[2])
        for speaker, words in zip(parts[1::2], parts[2::2], strict=True):
            words = _NOT_SPEECH.sub("", words).strip()
            if words and not words.startswith(_RESULT):  # Only the memory tools' echo is recorded.
                yield datetime.fromisoformat(record["created_at"]), speaker, words


def _calls(said: list[str]) -> Iterator[object]:
    """Words that lead into a tool call are an aside, unless they end the turn; the others were sent."""
    spoken = [index for index, text in enumerate(said) if not text.startswith(_CALL)]
    for index in spoken:
        if index != spoken[-1] and said[index + 1].startswith(_CALL):
            yield said[index + 1].removeprefix(_CALL).lower(), {}, "", said[index]
        else:
            yield said[index]


@dataclass(frozen=True)
class Said:
    id: str
    time: datetime
    speaker: str
    text: str


@dataclass(frozen=True)
class Session:
    messages: list[Said]
    observations: list[tuple[str, list[str]]]  # a fact about a speaker, and the ids of the messages behind it


@dataclass(frozen=True)
class Locomo:
    speakers: tuple[str, str]
    sessions: list[Session]
    evidence: set[str]  # ids of the messages that some question needs

    @property
    def messages(self) -> list[Said]:
        return [said for session in self.sessions for said in session.messages]


def read_locomo(path: Path) -> Locomo:
    data = json.loads(path.read_bytes())
    sessions: list[Session] = []
    while records := data.get(name := f"session_{len(sessions) + 1}"):
        start = datetime.strptime(data[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        messages = [
            Said(record["dia_id"], start + timedelta(seconds=30 * number), record["speaker"], text)
            for number, record in enumerate(records)
            if (text := record["text"].strip())
        ]
        facts = [fact for about in data[f"{name}_observation"].values() for fact in about]
        sessions.append(Session(messages, [(fact, _CITED.findall(str(ids))) for fact, *ids in facts]))
    needed = set(_CITED.findall(str([question.get("evidence") for question in data["qa"]])))
    known = {said.id for session in sessions for said in session.messages}
    return Locomo((data["speaker_a"], data["speaker_b"]), sessions, needed & known)


def locomo_home(locomo: Locomo, folder: Path, *, remembers: bool = True) -> StrixHome:
    """The first speaker is the operator and the second the agent. Memory grows by each session's facts."""
    home, operator, memory = StrixHome(folder), locomo.speakers[0], ""
    for session in locomo.sessions:
        turns: list[list[Said]] = []
        for said in session.messages:
            if said.speaker == operator or not turns:
                turns.append([])
            turns[-1].append(said)
        for turn in turns:
            replies = [said.text for said in turn if said.speaker != operator]
            first, options = turn[0], {"at": turn[0].time, "echo": {"people": memory}}
            if first.speaker == operator:
                home.turn(first.text, *replies, author=operator, **options)
            else:
                home.turn("Check in.", *replies, author=None, event="scheduler", **options)
        memory += "".join(f"- {fact}\n" for fact, _ in session.observations if remembers)
    home.block("people", memory)
    return home


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    if source.suffix == ".af":
        build_home(source, target)
    else:
        locomo_home(read_locomo(source), target)
