"""Commits that were reverted with a reason, and have not come back."""

import re
from collections.abc import Iterator

from autodream.detectors.mining import cues
from autodream.detectors.mining.code import Code, bare, mostly_in
from autodream.detectors.mining.notes import MAX_FILES, Rejection
from autodream.detectors.mining.prose import Prose, best_quote
from autodream.findings.finding import Evidence
from autodream.sources.git import Commit

_SUBJECT = re.compile(
    r"(?:[\w()/-]+: )?(?:revert|back ?out)\b(?:\([\w/-]+\))?!?:? *(.*?)(?: \(#\d+\))?$", re.I
)
_TARGET = re.compile(r"reverts (?:commit )?([\da-f]{7,64})\b", re.IGNORECASE)
# What git and forges write, and trailers.
_BOILERPLATE = re.compile(
    r"(?:this )?reverts (?:commit [\da-f]+|[\w./-]*#\d+)(?:, reversing\s+changes made to [\da-f]+)?\.?"
    r"|^(?:[* ]*revert \".*|\w+(?:-\w+)+: .*)$|original change's description:.*",
    re.IGNORECASE | re.MULTILINE,
)
_TEMPORARY = re.compile(
    r"\b(?:temporar\w+|for now|re-?land\w*|re-?appl\w+|by (?:mistake|accident)|accidental\w*)\b"
)
_REASON_WORDS = 4
_FILES_COMPARED = 50


def reverted_with_a_reason(code: Code) -> Iterator[Rejection]:
    reverts = [
        commit for commit in code.commits.values() if _SUBJECT.match(commit.subject) or _target(commit)
    ]
    undone = {_target(commit)[:7] for commit in reverts}
    for commit in reverts:
        named = _SUBJECT.match(commit.subject)
        title = bare(named[1].strip('"')) if named else commit.subject
        if commit.sha[:7] in undone or _SUBJECT.match(title):  # A revert of a revert restores the change.
            continue
        source = f"commit {commit.sha[:12]}"
        said = [Prose(part, source) for part in _BOILERPLATE.split(commit.body)]
        said = [prose for prose in said if len(prose.words.split()) >= _REASON_WORDS]
        if not said or _TEMPORARY.search(f"{commit.subject} {commit.body}".lower()):
            continue
        reason = best_quote(said, (*cues.REASONS, cues.CAUSE, cues.DEFECT)) or said[0].best(())
        paths = code.changed_by(commit)
        files = [path for path in map(code.present_path, paths) if path]
        if _has_returned(commit, title, paths, code):
            continue
        yield Rejection(
            subject=f"commit:{commit.sha}",
            what="Tried and reverted",
            proposal=Evidence(source, title or commit.subject),
            reason=reason.evidence,
            files=tuple(files or paths)[:MAX_FILES],
            # Without git's own line, "revert" is often said loosely of an ordinary fix.
            confidence=min(0.8, (0.4 if _target(commit) else 0.15) + 0.1 * reason.fit),
            impact=0.6 if files else 0.2,
            signals=("reverted with a reason", "the change has not come back"),
            discussion=f"{commit.subject}\n\n{commit.body}",
        )


def _target(commit: Commit) -> str:
    return match[1] if (match := _TARGET.search(commit.body)) else ""


def _has_returned(revert: Commit, title: str, paths: list[str], code: Code) -> bool:
    if title in code.subjects and code.subjects[title].timestamp > revert.timestamp:
        return True
    return mostly_in(code.removed_by(revert), "\n".join(code.present_code(paths[:_FILES_COMPARED])))
