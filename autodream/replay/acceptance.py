"""Findings that a later commit acted on. Nobody saw them, so this is no rate of human acceptance."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from autodream.findings.finding import Finding
from autodream.replay.checkpoint import Checkpoint
from autodream.replay.figures import Figure, Share
from autodream.replay.names import files_named, names_in
from autodream.replay.notes import NoteHistory
from autodream.replay.timeline import Timeline

DAYS = 30
_SHORTER = 0.9


class Aftermath:
    """What became of memory in the days after a checkpoint."""

    def __init__(self, checkpoint: Checkpoint, later: dict[str, str]) -> None:
        self._checkpoint, self._later = checkpoint, later
        self._lines = {path: text.split("\n") for path, text in checkpoint.notes.items()}

    def verdict(self, finding: Finding) -> tuple[bool, str, Share]:
        """Whether it was acted on, and how often the same befell anything of its sort."""
        if finding.block not in self._lines:
            sources, named = self._checkpoint.sources, self._named
            return not named.isdisjoint(finding.files), "any file", Share(len(named & sources), len(sources))
        if finding.kind == "oversize" or not finding.line:
            return self._shrunk[finding.block], "any note", Share.of(self._shrunk.values())
        line = self._lines[finding.block][finding.line - 1].strip()
        return self._edited.get(line, False), "any line", self._any_line

    @cached_property
    def _shrunk(self) -> dict[str, bool]:
        notes = self._checkpoint.notes
        return {path: len(self._later[path]) < _SHORTER * len(text) for path, text in notes.items()}

    @cached_property
    def _edited(self) -> dict[str, bool]:
        """A line that only moved is not edited, but one that lost a copy is."""
        then, later = _count_lines(self._checkpoint.notes), _count_lines(self._later)
        return {line: later[line] < copies for line, copies in then.items()}

    @cached_property
    def _any_line(self) -> Share:
        return Share.of(self._edited.values())

    @cached_property
    def _named(self) -> set[str]:
        files = self._checkpoint.sources.union(*(finding.files for finding in self._checkpoint.findings))
        then, later = names_in(self._checkpoint.notes.values()), names_in(self._later.values())
        return files_named(later, files) - files_named(then, files)


def _count_lines(notes: dict[str, str]) -> Counter[str]:
    lines = (line.strip() for text in notes.values() for line in text.split("\n"))
    return Counter(line for line in lines if re.search(r"\w", line))


def acted_on(timeline: Timeline, checkpoints: Sequence[Checkpoint], notes: NoteHistory) -> list[Figure]:
    """Each finding counts once, from the first checkpoint that had it."""
    seen: set[str] = set()
    verdicts: dict[str, list[bool]] = defaultdict(list)
    chances: dict[str, dict[str, Share]] = defaultdict(dict)
    for checkpoint in checkpoints:
        aftermath = Aftermath(checkpoint, notes.at(timeline.step_after(checkpoint.step, DAYS)))
        new = [finding for finding in checkpoint.findings if finding.id not in seen]
        seen.update(finding.id for finding in new)
        met = {}
        for finding in new:
            acted, baseline, met[finding.kind, baseline] = aftermath.verdict(finding)
            verdicts[finding.kind].append(acted)
        for (kind, baseline), chance in met.items():
            chances[kind][baseline] = chances[kind].get(baseline, Share(0, 0)) + chance
    return [Figure(f"acted_on_{kind}", Share.of(verdicts[kind]), chances[kind]) for kind in sorted(verdicts)]
