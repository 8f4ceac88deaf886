"""Taking a redacted span out of every file of ours."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from autodream.credentials import mask, secret_spans
from autodream.dream.changes import BlockChange, Changes
from autodream.dream.lease import dream_path
from autodream.dream.log import Entry, as_lines, rewrite
from autodream.dream.place import place_path
from autodream.dream.settling import open_findings
from autodream.dream.transaction import Transaction
from autodream.hosts.home import Home
from autodream.memory.block import Block, text_of
from autodream.memory.literals import literals

REDACTED = "[redacted]"
_TELLING = 6  # A shorter part of a span gives nothing away, and would hit unrelated text.


def redact(transaction: Transaction, spans: list[str]) -> Callable[[str], str]:
    """Call this last, when the transaction holds all its files and entries. Returns what scrubs a text."""
    home = transaction.home
    remaining = "\n".join(
        text_of(content, block.path)
        for block in home.host.read_memory().blocks.values()
        if (content := transaction.read(block.path))
    )
    scrub = _scrubber(spans, remaining)

    folder = home.data / "changes"
    for path in {*folder.glob("*.json"), *(path for path in transaction.files if path.parent == folder)}:
        stored = Changes.model_validate_json(transaction.read(path) or b"")
        for change in stored.blocks:
            _scrub_change(change, spans, scrub)
        transaction.files[path] = stored.to_bytes()
    for path in (place_path(home), dream_path(home)):
        if content := transaction.read(path):
            transaction.files[path] = json.dumps(_scrub_texts(json.loads(content), scrub)).encode()

    earlier = (transaction.read(home.log_path) or b"").split(b"\n")
    events = [rewrite(entry.as_json(), scrub) for entry in transaction.entries]
    transaction.entries = [Entry.model_validate(event) for event in events]
    transaction.files[home.log_path] = b"".join(
        _scrub_line(line, scrub) for line in earlier if line
    ) + as_lines(events)
    transaction.first = lambda: _scrub_findings(home, scrub)
    return scrub


def _scrub_findings(home: Home, scrub: Callable[[str], str]) -> None:
    with open_findings(home) as store:
        store.scrub(scrub)


def _scrubber(spans: Iterable[str], remaining: str) -> Callable[[str], str]:
    """Replaces each span, and the parts of it that other texts may quote and that memory no longer holds."""
    tokens: set[str] = set()
    for span in spans:
        tokens |= {span.strip(), mask(span).strip(), *(span[a:b] for a, b in secret_spans(span))}
        parts = [line.strip("-*• \t") for line in span.split("\n")]
        parts += [clause.strip(" .") for part in parts for clause in re.split(r": | is | at ", part)[1:]]
        parts += [literal.text for literal in literals(span)] + re.findall(r"\+?\d[\d ()-]+\d", span)
        tokens |= {part for part in parts if len(part) >= _TELLING and part not in remaining}
    longest_first = sorted(filter(str.split, tokens), key=len, reverse=True)
    pattern = re.compile(
        "|".join(r"\s+".join(map(re.escape, t.split())) for t in longest_first) or "(?!)", re.I
    )
    return lambda text: pattern.sub(REDACTED, text)


def _scrub_change(change: BlockChange, spans: list[str], scrub: Callable[[str], str]) -> None:
    def clean(text: str) -> str:
        for span in spans:  # as memory itself lost it
            text = text.replace(span, "") if span.strip() else text
        return scrub(text)

    path, raw, body = Path(change.path), change.source.encode(), change.body(set())
    for piece in change.pieces:
        piece.old, piece.new = clean(piece.old), clean(piece.new)
    if change.body(set()) != body:
        change.source = (
            Block(change.block, path, raw, text_of(raw, path)).with_body(change.body(set())).decode()
        )


def _scrub_texts(value: object, scrub: Callable[[str], str], key: str = "") -> object:
    if isinstance(value, dict):
        return {name: _scrub_texts(item, scrub, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_scrub_texts(item, scrub, key) for item in value]
    is_text = key in ("text", "call", "answers", "workaround", "pages")
    return scrub(value) if is_text and isinstance(value, str) else value


def _scrub_line(line: bytes, scrub: Callable[[str], str]) -> bytes:
    with suppress(ValueError, RecursionError):
        record = json.loads(line)
        return line + b"\n" if (clean := rewrite(record, scrub)) == record else as_lines([clean])
    return scrub(line.decode(errors="surrogateescape")).encode(errors="surrogateescape") + b"\n"
