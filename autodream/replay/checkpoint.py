"""What a scan said at one step."""

from dataclasses import dataclass
from datetime import datetime

from autodream.findings.finding import Finding


@dataclass(frozen=True)
class Checkpoint:
    step: int
    commit: str
    time: datetime
    notes: dict[str, str]  # path: text
    sources: frozenset[str]  # the source files that people write
    findings: list[Finding]  # the worklist, best first
    mapped: list[str]  # the source files in the order of the coverage map
    rivals: dict[str, list[str]]  # in the order of each baseline
