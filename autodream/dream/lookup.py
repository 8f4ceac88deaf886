"""`show` and `search`: the rest of memory and history, during a dream or outside one."""

from difflib import get_close_matches
from typing import Any

from autodream.credentials import mask
from autodream.dream import lease
from autodream.dream.lease import Dream
from autodream.dream.orient import block_view
from autodream.dream.pages import Page, Step, page_of, render, split_pages
from autodream.dream.place import authorship_path, load_place
from autodream.dream.transaction import locked
from autodream.errors import AutodreamError
from autodream.hosts.home import Home
from autodream.memory.authorship import Authorship
from autodream.memory.words import normalise

_CONTEXT = 200
_MOST_MESSAGES = 30


def show(
    home: Home, name: str, *, page: int | None = None, dream_id: str | None = None
) -> tuple[Page, dict[str, Any]]:
    dream = _join(home, dream_id)
    memory = home.host.read_memory()
    block = memory.find(name)
    if block is None:
        close = get_close_matches(name, memory.blocks, n=3)
        hint = (
            f"Did you mean {' or '.join(close)}?"
            if close
            else f"There are: {', '.join(list(memory.blocks)[:50])}."
        )
        raise AutodreamError(memory.unreadable.get(name) or f"There is no block {name!r}. {hint}")
    view = block_view(home, block, Authorship.load(authorship_path(home)))
    pages = split_pages(render(home, "show", dream.id if dream else None, block=view))
    shown = page_of(home, dream.id if dream else None, pages, page, ("show", block.id), _back(dream))
    if dream:
        with locked(home):
            dream = lease.resume(home, dream.id)
            dream.shown[block.id] = block.digest
            dream.save(lease.dream_path(home))
    return shown, {"block": block.id, "chars": len(block.text), "always_loaded": block.always_loaded}


def search(
    home: Home, text: str, *, page: int | None = None, dream_id: str | None = None
) -> tuple[Page, dict[str, Any]]:
    """Lines and messages that hold the text; if there are none, those that hold all its words."""
    wanted = normalise(text)
    if not wanted:
        raise AutodreamError("Give some text to search for.")
    dream = _join(home, dream_id)
    lines = [
        ({"block": block.id, "line": number}, line)
        for block in home.host.read_memory().blocks.values()
        for number, line in enumerate(mask(block.text).split("\n"), 1)
    ]
    carried = [excerpt.message for excerpt in load_place(home).backlog]
    known = {message.id: message for message in (*carried, *home.host.read_history(None).messages)}
    messages = [
        ({"speaker": message.speaker, "author": message.author, "time": message.time}, message.text)
        for message in sorted(
            known.values(), key=lambda m: (m.speaker == "operator", m.speaker != "tool", m.time), reverse=True
        )
    ]
    for terms in ([wanted], wanted.split()):
        in_memory, in_history = _matches(lines, terms), _matches(messages, terms)
        if in_memory or in_history:
            break
    data = {
        "memory": in_memory,
        "history": in_history[:_MOST_MESSAGES],
        "more_messages": len(in_history[_MOST_MESSAGES:]),
    }
    pages = split_pages(render(home, "search", dream.id if dream else None, **data))
    this = ("search", f" {text}" if text.startswith("-") else text)
    return page_of(home, dream.id if dream else None, pages, page, this, _back(dream)), data


def _matches(texts: list[tuple[dict[str, Any], str]], terms: list[str]) -> list[dict[str, Any]]:
    found = []
    for where, text in texts:
        if all(term in normalise(text) for term in terms):
            line = " ".join(text.split())
            start = max(
                0,
                line.casefold().find(terms[0].split()[0] if terms[0] not in line.casefold() else terms[0])
                - _CONTEXT,
            )
            end = start + 2 * _CONTEXT + len(terms[0])
            found.append(where | {"text": "…" * bool(start) + line[start:end] + "…" * (end < len(line))})
    return found


def _join(home: Home, dream_id: str | None) -> Dream | None:
    """The running dream, if any. Looking something up is activity, so it renews the lease."""
    if not (dream_id or lease.running(home)):
        return None
    with locked(home):
        return lease.resume(home, dream_id)


def _back(dream: Dream | None) -> Step:
    if dream is None:
        return Step("No dream is running. To start one", ("orient", "--force"))
    if dream.gathered is None:
        return Step("When you have read enough, see what happened", ("gather",))
    if dream.actions or dream.preview:
        return Step("Apply another plan if you have more to change, then close the dream", ("record",))
    return Step("When you have read enough, write your plan; this shows how", ("consolidate",))
