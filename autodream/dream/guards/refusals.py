"""The guards that refuse a plan, and the warnings that go with an edit that passes."""

import hashlib
import re
from collections.abc import Iterator
from datetime import datetime

from autodream.credentials import MASK, secret_spans
from autodream.dream.edits import Edit, holds_lines
from autodream.dream.guards.grounding import Ground, unknown_names
from autodream.dream.guards.survival import Survivors, restates
from autodream.dream.log import Event
from autodream.dream.plan import Action, Problem
from autodream.memory.literals import Literal, literals
from autodream.memory.words import content_words, negations, normalise, sentences, share_kept, shorten

_DECIDED = {
    "held": "this edit already waits for the operator's review",
    "rejected": "the operator rejected this edit",
    "undone": "the operator undid this edit",
}


def on_its_face(action: Action) -> Iterator[tuple[str, str]]:
    """The guard and the message for what is wrong with an action wherever it is applied."""
    if not action.reason.strip():
        yield "reason", "it has no `reason`. Say in one sentence why."
    if action.action == "surface" and not any(quote.strip() for quote in action.evidence):
        yield (
            "evidence",
            "a surface needs `evidence`. Quote the words that say it, or flag the block instead.",
        )
    if secret_spans(action.new) or MASK in action.new:
        yield "secret", "`new` holds a credential. Say where it is kept, never what it is."


def against_memory(edit: Edit, after: Survivors, decided: dict[str, Event]) -> Iterator[Problem]:
    action, block = edit.action, edit.block
    if block is None or action.action == "flag":
        return
    if (action.action == "update" and edit.removed == edit.added) or (
        action.action == "surface" and holds_lines(block.body, action.new)
    ):
        yield edit.problem("reason", f"it changes nothing: {block.id} already says this. Leave it out.")
    if state := _DECIDED.get(decided.get(signature(edit), "")):
        yield edit.problem("decided", f"{state}, on the same evidence. Leave it out, or cite something new.")
    if len(edit.sources) == len(action.evidence) and (loose := _ungrounded(edit, after)):
        yield edit.problem(
            "grounding",
            f"{_listed(loose)} in neither the evidence nor the block. "
            "Quote the message that says it, leave it out, or flag the block instead.",
        )
    if edit.is_rewording or action.action == "merge":
        yield from _losses(edit, after)


def signature(edit: Edit) -> str:
    parts = [edit.action.action, *edit.blocks, edit.removed, edit.added, *sorted(edit.action.evidence)]
    parts += sorted(source.quote.source for source in edit.sources if source.time)
    return hashlib.sha256("\0".join(map(normalise, parts)).encode(errors="replace")).hexdigest()[:16]


def dropped_literals(edit: Edit) -> list[Literal]:
    before, after = edit.whole_lines()
    kept = Ground([(after, None)])
    return [literal for literal in literals(before) if not kept.holds(literal)]


def warnings(edit: Edit) -> Iterator[str]:
    action = edit.action
    yield from (f"It creates the block {block.id}." for block in edit.blocks.values() if not block.exists)
    if not action.new:
        return
    cited = "\n".join(source.text for source in edit.sources)
    quotes = "\n".join(action.evidence)
    if names := unknown_names(
        action.new, "\n".join(text for text, _ in _grounds(edit)), f"{quotes}\n{edit.removed}"
    ):
        yield f"Check the name {', '.join(names)}: it is in neither the evidence nor the block."
    said, written = content_words(cited), content_words(action.new)
    if action.evidence and written and not said & (written | content_words(edit.removed)):
        yield "The evidence shares no word with this text. Check that it says so."
    if action.evidence and _flips(quotes, action.new):
        yield "The text and its quote differ in a negation. Check that they say the same."
    if (
        not action.evidence
        and len(negations(action.new)) > len(negations(edit.removed))
        and action.action != "prune"
    ):
        yield "It adds a negation, with no quote. Check that the meaning is the same."


def _flips(quotes: str, new: str) -> bool:
    """The quote denies just what the new text affirms. A question denies nothing."""
    return not negations(new) and any(
        negations(sentence) and share_kept(_denied(sentence), content_words(new)) >= 0.5
        for sentence in sentences(quotes)
        if not re.search(r"\?$|^\w+n't (?:they|we|you|it)\b", normalise(sentence))
    )


def _denied(sentence: str) -> set[str]:
    tail = sentence.lower().partition(negations(sentence)[0])[2]
    return content_words(tail.partition(",")[0]) or {""}


def _grounds(edit: Edit) -> list[tuple[str, datetime | None]]:
    blocks = [block for block in (edit.block, edit.target) if block]
    return [
        *((f"{block.id}\n{block.text}", None) for block in blocks),
        *((f"{source.quote.author or ''}\n{source.text}", source.time) for source in edit.sources),
    ]


def _ungrounded(edit: Edit, after: Survivors) -> list[Literal]:
    written = literals(edit.action.new) if not secret_spans(edit.action.new) else []
    ground = Ground(_grounds(edit) if written else [])
    return [literal for literal in written if not ground.holds(literal) and literal.text not in after.bodies]


def _losses(edit: Edit, after: Survivors) -> Iterator[Problem]:
    given_up = "\n".join(edit.action.drops)
    dropped = Ground([(given_up, None)])
    before, now = edit.whole_lines()
    lost = [
        literal
        for literal in dropped_literals(edit)
        if not dropped.holds(literal) and not any(after.holding(literal, _line_with(literal, before)))
    ]
    if lost:
        yield edit.problem(
            "loss",
            f"{_listed(lost)} dropped and nowhere else in memory. Keep it, list it in `drops`, "
            "or quote the evidence for the change.",
        )
    if len(negations(now)) >= len(negations(before)):
        return
    for sentence in sentences(before):
        unexcused = set(negations(sentence)) - set(negations(given_up))
        kept = any(restates(other, sentence, 0.5) for other in sentences(now))
        if unexcused and not kept and not after.has_claim(sentence):
            word = min(unexcused)
            yield edit.problem(
                "loss",
                f'the "{word}" of "{shorten(sentence, 80)}" is dropped. Keep it, or list it in `drops`.',
            )


def _line_with(literal: Literal, text: str) -> str:
    return next((line for line in text.split("\n") if literal.text in line), text)


def _listed(found: list[Literal]) -> str:
    names = ", ".join(f'"{shorten(literal.text, 80)}"' for literal in found[:20])
    more = f" and {len(found) - 20} more" if len(found) > 20 else ""
    return f"{names}{more} {'is' if len(found) == 1 else 'are'}"
