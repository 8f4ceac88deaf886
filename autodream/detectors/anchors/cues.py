"""Wording that shows a name is not claimed to exist here and now."""

import re

from autodream.detectors.anchors.anchor import Anchor

_NAMES = re.compile(r"`[^`]*`|[\w.-]*[/_][\w./-]*|\w{2,}\.\w{2,}")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?=\s)|[。！？]")
# Anywhere in the sentence.
_ABSENT = re.compile(
    r"""\b(?:removed|deleted|dropped|renamed|moved|replac(?:ed|es)|retired|supersede[ds]|obsolete|gone
    |formerly|former|previously|originally|no\ longer|any\ ?more|used\ to\ (?:be|live|have|hold)
    |(?:was|were|been)\ (?:split|merged|folded|inlined|deprecated)|(?:extracted|split|ported)\ from|migrated
    |archived|(?:does|do)(?:\ not|n't)\ exist|if\ (?:it\ )?(?:exists|present)|not\ yet|planned
    |git-?ignored|untracked|not\ (?:committed|tracked|checked\ in)|upstream
    |(?:other|another|separate|their|sibling|external)\ (?:repo|project)\w*
    |(?:in|from)\ the\ (?!(?:main|same|current|whole|git)\b)\S+\ repo(?:sitory)?\b(?!\ root)
    |entfernt|gelöscht|umbenannt|früher)\b|删除|移除|废弃|重命名|削除|廃止|~~""",
    re.IGNORECASE | re.VERBOSE,
)
# Before the name, in the same clause.
_LEADS = re.compile(
    r"""(?:\b(?:e\.g\b|eg\b|for\ (?:example|instance)|(?<!\w\ )examples?:|(?:an|as)\ example
        |such\ as|like\s|z\.\ ?B\.)|例如|比如|例えば)[^;)]*$
    |\b(?:instead(?:\ of)?|rather\ than|not|never|no|don't|avoid|without|old|legacy|deprecated|was|were
        |creates?|created|add\ a|new|named?|generates?|generated|writes?|written|saves?|saved|outputs?
        |produces?|exports?\ to|touch|mkdir|rm|mv)\b:?
        (?:\s+(?:-\w+|use|using|run|call|add|a|an|the|to|into|as|in|at|file|called))*[\s`*"'(—]*$
    |(?:\S\s>>?|\s-o|--out\w*[ =])\s*$""",
    re.IGNORECASE | re.VERBOSE,
)
_HEADING = re.compile(
    r"\W*(?:change ?log|history|removed|deprecated|examples?\W*$|release notes|v?\d+\.\d+\.\d+|todo|planned)",
    re.IGNORECASE,
)


def is_excused(anchor: Anchor) -> bool:
    """Whether the name is an example, an output, another project's, or spoken of as gone."""
    statement = anchor.statement
    # A name's own words say nothing: `drop_removed` and old/api.py are still claimed to exist.
    text = statement.text
    words = _NAMES.sub(lambda name: "x" * len(name[0]), text)
    ends = [end.end() for end in _SENTENCE_END.finditer(words)]
    start = max((end for end in ends if end <= anchor.start), default=0)
    stop = min((end for end in ends if end >= anchor.end), default=len(text))
    return bool(
        _ABSENT.search(words[start:stop])
        or _LEADS.search(text[max(start, anchor.start - 200) : anchor.start])
        or _HEADING.match(statement.heading)
    )
