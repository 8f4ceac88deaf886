"""Reading Letta's agent file format (.af), in which the benchmarks' real memories come."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from autodream.history.message import Message
from autodream.memory.block import Block


def read_blocks(path: Path) -> list[Block]:
    """Where labels have folders, only `system/` is always loaded. A repeated label gets a number."""
    records = json.loads(path.read_bytes())["blocks"]
    has_folders = any("/" in record["label"] for record in records)
    blocks, seen = [], Counter[str]()
    for record in records:
        label, text = record["label"].replace("//", "/"), record["value"]
        seen[label] += 1
        name = label if seen[label] == 1 else f"{label}-{seen[label]}"
        loaded = label.startswith("system/") or not has_folders
        blocks.append(Block(name, Path(f"{name}.md"), text.encode(), text, always_loaded=loaded))
    return blocks


def read_messages(path: Path) -> list[Message]:
    """What the user and the agents said, oldest first, without the runtime's reminders and tool calls."""
    agents = json.loads(path.read_bytes())["agents"]
    return sorted((said for agent in agents for said in _said(agent)), key=lambda message: message.time)


def _said(agent: dict[str, Any]) -> Iterator[Message]:
    for record in agent["messages"]:
        parts = [part["text"] for part in record["content"] or [] if part["type"] == "text"]
        text = "\n".join(part for part in parts if not part.startswith("<system-reminder>")).strip()
        time = datetime.fromisoformat(record["created_at"])
        if text and record["role"] == "user":
            yield Message.create(time, "operator", "user", text, conversation=agent["name"])
        elif text and record["role"] == "assistant":
            aside = bool(record["tool_calls"])
            yield Message.create(time, "agent", agent["name"], text, conversation=agent["name"], aside=aside)
