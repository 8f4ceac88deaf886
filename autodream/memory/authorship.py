"""Who wrote what. In a protected block a line is the operator's unless history proves otherwise."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from fnmatch import fnmatchcase

from pydantic import Field

from autodream.memory.block import Block
from autodream.stored import Stored


def is_protected(block: Block, patterns: Sequence[str]) -> bool:
    name = block.id.casefold()
    return block.instructions or any(fnmatchcase(name, pattern.casefold()) for pattern in patterns)


class Authorship(Stored):
    """Fingerprints of the lines that the agent added. They outlive the transcripts that proved them."""

    read_until: datetime | None = None
    agent_lines: dict[str, set[str]] = Field(default_factory=dict)

    def credit(self, block_id: str, lines: Iterable[str]) -> None:
        if prints := {_fingerprint(line) for line in lines if line.strip()}:
            self.agent_lines.setdefault(block_id, set()).update(prints)

    def operator_lines(self, block: Block, patterns: Sequence[str]) -> set[str]:
        if not is_protected(block, patterns):
            return set()
        own = self.agent_lines.get(block.id, set())
        return {line for line in block.text.split("\n") if line.strip() and _fingerprint(line) not in own}


def _fingerprint(line: str) -> str:
    return hashlib.sha256(line.strip().encode(errors="replace")).hexdigest()[:16]
