"""One turn file, and what kind of turn it was. The gate uses this too, so it stays light."""

import json
import os

from autodream.gate.decision import seconds_of
from autodream.gate.own import is_notice, runs_dream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TIMERS = ("scheduler", "poller", "watcher", "shell_job_complete")
_SAYS_OR_WRITES = (
    "send_message",
    "create_memory_block",
    "update_memory_block",
    "delete_memory_block",
    "write_file",
    "edit_file",
)
_CURRENT = "5) Current message + reply channel:\n"
_FOOTER = "If you need to message the user, call send_message."


class Turn:
    def __init__(self, record: "dict[str, Any]", seconds: float) -> None:
        self.seconds = seconds
        self.record = record
        self.event: dict[str, Any] = record["event"]
        self.prompt = str(record.get("prompt") or "")
        messages = [message for message in record["messages"] if isinstance(message, dict)]
        # A continued turn replays an earlier one before its own prompt.
        prompts = [index for index, message in enumerate(messages) if message.get("type") == "human"]
        self.messages: list[dict[str, Any]] = messages[prompts[-1] + 1 :] if prompts else messages
        self.calls = [call for message in self.messages for call in calls_of(message)]

    @property
    def is_timer(self) -> bool:
        return self.event.get("event_type") in _TIMERS

    @property
    def shows_memory(self) -> bool:
        return "2) Memory blocks:" in self.prompt

    def incoming(self) -> str:
        """The one new message in the prompt. All before it is echo."""
        if _CURRENT not in self.prompt:
            return "" if self.shows_memory else self.prompt
        # The heading can also stand in echoed text, or in the message. The host's own follows section 4.
        parts = self.prompt.split(_CURRENT)
        own = [
            index
            for index in range(1, len(parts))
            if parts[index - 1].rstrip().rpartition("\n")[2].lstrip().startswith("channel_id: ")
            and "4) Discord channel context:" in parts[index - 1][-600:]
        ]
        section = _CURRENT.join(parts[own[-1] if own else -1 :])
        section = section.rpartition(_FOOTER)[0] or section
        header, found, rest = section.partition(" | message_id=")
        text = rest.partition("\n")[2] if found else header
        return text.rpartition("\nscheduler_name: ")[0] or text.strip()

    def is_our_notice(self) -> bool:
        return self.is_timer and is_notice(self.incoming())

    def counts_as_activity(self) -> bool:
        if self.is_our_notice() or any(runs_dream(str(args.get("command"))) for _, args, _ in self.calls):
            return False
        return not self.is_timer or any(name in _SAYS_OR_WRITES for name, _, _ in self.calls)


def calls_of(message: "dict[str, Any]") -> "list[tuple[str, dict[str, Any], str]]":
    """Each tool call's name, arguments and id."""
    calls = message.get("tool_calls")
    return [
        (str(call.get("name")), call["args"], str(call.get("id")))
        for call in (calls if isinstance(calls, list) else [])
        if isinstance(call, dict) and isinstance(call.get("args"), dict)
    ]


def read_turn(path: str) -> Turn | None:
    """None for a torn or foreign file."""
    try:
        seconds = seconds_of(os.path.basename(path)[:16])
        with open(path, "rb") as file:
            record = json.loads(file.read())
    except (OSError, ValueError, RecursionError):
        return None
    is_turn = isinstance(record, dict) and isinstance(record.get("event"), dict)
    return Turn(record, seconds) if is_turn and isinstance(record.get("messages"), list) else None
