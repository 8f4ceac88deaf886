"""The coverage map, against where the next fixes fell."""

import re
from collections.abc import Sequence

from autodream.replay.baselines import BASELINES
from autodream.replay.checkpoint import Checkpoint
from autodream.replay.figures import Case, Figure, share_found
from autodream.replay.timeline import Timeline

MAP_ROWS = 10  # those that can become findings
# The map has its own idea of a fix, which must not decide its score.
_FIX = re.compile(r"\b(?:bug|hot)?fix(?:e[sd])?\b", re.IGNORECASE)
_TRIFLE = re.compile(r"^(?:docs?|style|chore)\b|\b(?:typo|lint|format|spell|comment)", re.IGNORECASE)


def later_fixes(timeline: Timeline, checkpoints: Sequence[Checkpoint]) -> Figure:
    """Each fix counts once, against the last checkpoint before it."""
    cases = []
    ends = [*(checkpoint.step for checkpoint in checkpoints[1:]), timeline.tip]
    for checkpoint, end in zip(checkpoints, ends, strict=True):
        for commit in timeline.landed(checkpoint.step, end):
            files = checkpoint.sources.intersection(each.old_path or each.path for each in commit.changes)
            if files and _FIX.search(commit.subject) and not _TRIFLE.search(commit.subject):
                rivals = {
                    name: not files.isdisjoint(top[:MAP_ROWS]) for name, top in checkpoint.rivals.items()
                }
                cases.append(
                    Case(commit.sha[:12], not files.isdisjoint(checkpoint.mapped[:MAP_ROWS]), rivals)
                )
    return share_found("coverage_fixes", cases, BASELINES)
