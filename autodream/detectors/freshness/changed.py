"""Symbols whose definition changed after a statement about them was written."""

from collections.abc import Iterator
from difflib import unified_diff

from autodream.detectors.anchors.anchor import Anchor
from autodream.detectors.anchors.extract import looks_like_code
from autodream.detectors.anchors.homes import homes_of
from autodream.detectors.freshness.moves import Event
from autodream.detectors.freshness.notes import Notes
from autodream.detectors.freshness.report import Drift
from autodream.sources.git import contents
from autodream.sources.symbols import Definition, definitions


def changed_symbols(notes: Notes, symbols: list[Anchor], held: dict[str, list[str]]) -> Iterator[Drift]:
    named = [anchor for anchor in symbols if anchor.name in held and looks_like_code(anchor)]
    homes = homes_of(notes.repo, {anchor.name for anchor in named}, held)
    touched = []
    for anchor in named:
        places = [(path, found) for path, defined in homes.get(anchor.name, {}).items() for found in defined]
        if len(places) == 1 and (written := notes.written_at(anchor)):
            path, now = places[0]
            edits: list[Event] = notes.moves.changes.get(path, [])
            if edits and edits[0].age < (age := notes.moves.age[written.sha]):
                then = notes.moves.path_before(path, notes.moves.commits[age - 1])
                touched.append((anchor, (written.sha, then), path, now))
    past = contents.past(notes.repo, "definitions", {version for _, version, _, _ in touched}, definitions)
    changed = [
        (anchor, version, Definition(*rows[0]), path, now)
        for anchor, version, path, now in touched
        if len(rows := past.get(version, {}).get(anchor.name, ())) == 1
        and Definition(*rows[0]).whole != now.whole
    ]
    old_texts = notes.repo.read_objects([":".join(version) for _, version, *_ in changed])
    for (anchor, version, was, path, now), old in zip(changed, old_texts, strict=True):
        before, after = was.text_in(old or ""), now.text_in(notes.repo.read(path) or "")
        diff = list(unified_diff(before.split("\n"), after.split("\n"), n=1, lineterm=""))[3:]
        in_head = was.head != now.head
        part = "signature or value" if in_head else "body"
        what = f"in {path} has had its {part} changed since this was written, at {version[0][:8]}"
        yield Drift(
            "changed_anchor",
            anchor,
            anchor.name,
            what,
            None,
            "\n".join(diff),
            0.35 if in_head else 0.15,
            "signature changed" if in_head else "body changed",
            (path,),
            state=now.head,
        )
