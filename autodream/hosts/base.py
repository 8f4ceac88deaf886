"""What we need to know of a runtime."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from autodream.errors import AutodreamError
from autodream.history.message import History, Message, Speaker
from autodream.memory.block import Block, Memory
from autodream.settings import Settings


class Check(NamedTuple):
    """One line of `doctor`."""

    level: Literal["ok", "warning", "error"]
    message: str


@dataclass
class Host(ABC):
    home: Path
    settings: Settings

    name: ClassVar[str]
    # A fallback host serves a folder only when no other host claims it or a folder above it.
    fallback: ClassVar[bool] = False
    # The id of an on-demand block that a dream could create, to show the agent; empty if there can be none.
    on_demand_example: ClassVar[str] = ""
    # The id of the block that links to the topic files beside it, if the host has one.
    index: ClassVar[str] = ""
    # Stretches of a block that the host writes for itself. `read_memory` leaves them out of its text.
    generated: ClassVar[re.Pattern[str] | None] = None

    @classmethod
    @abstractmethod
    def claims(cls, folder: Path) -> bool:
        """Whether this folder is a home of this runtime."""

    @classmethod
    def is_installed(cls, folder: Path) -> bool:
        """Whether `install` chose this runtime here. That settles a folder which several claim."""
        return False

    @abstractmethod
    def read_memory(self) -> Memory: ...

    @abstractmethod
    def new_block(self, block_id: str) -> Block:
        """The block that this id would create, with `exists=False`. Refuses an id outside memory."""

    @property
    def root(self) -> Path:
        """The folder that holds our `logs/` and `state/`. Its `logs/` must never be committed."""
        return self.home / ".autodream"

    def path_now(self, block_id: str, stored: str) -> Path:
        """Where a block lies, given its path from the home when a dream edited it. A home can be moved."""
        return self.home / stored

    def excess(self, block: Block, body: str) -> dict[str, int]:
        """By each limit on what the host loads of this block, how far the body would pass it."""
        return {f"{block.limit:,} characters": len(body) - block.limit} if block.limit else {}

    def read_history(self, since: datetime | None) -> History:
        """Messages from `since` on, or all. The host's echo of memory and a dream's output are left out."""
        return History()

    def journal(self, count: int) -> list[Message]:
        """The agent's latest notes on its own work, oldest first."""
        return []

    def install(self) -> list[str]:
        """Register the skill and its triggers. Returns what to tell the operator."""
        raise AutodreamError(
            f"The {self.name} host has no trigger to install. Name the agent's runtime with --host, or "
            "schedule `autodream run` or `autodream scan`."
        )

    def uninstall(self) -> list[str]:
        return []

    def checks(self) -> list[Check]:
        return []

    def unmatched_settings(self) -> list[str]:
        """A warning for each setting that names files which are not there."""
        return []

    def speaker_of(self, *names: str) -> Speaker:
        """Whether a human, known by these names and ids, is an operator."""
        operators = {operator.casefold() for operator in self.settings.operators}
        return "operator" if not operators or operators & {name.casefold() for name in names} else "person"

    def holds_memory(self, real_path: Path) -> bool:
        """Whether a write to this path, with links resolved, stays inside memory."""
        return real_path.is_relative_to(self.home) and not any(
            real_path.is_relative_to(folder) for folder in (self.home / ".git", self.root / "logs")
        )

    def link_problem(self, path: Path) -> str:
        """Why a dream may not write through this path, or nothing."""
        real = path.resolve()
        allowed = [(self.home / Path(folder).expanduser()).resolve() for folder in self.settings.link_targets]
        if self.holds_memory(real) or any(real.is_relative_to(folder) for folder in allowed):
            return ""
        return f"it leads to {real}, outside memory (the setting link_targets can allow that folder)"
