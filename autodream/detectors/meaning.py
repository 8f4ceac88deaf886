"""Whether two equal lines mean the same. "Prefers email" does not, under Ana and under Ben."""

import re
from pathlib import PurePosixPath

from autodream.detectors.outline import Note
from autodream.memory.words import CJK, content_words

FIELD = re.compile(r"([^\W\d][\w/-]{0,30}(?: [\w/-]{1,30}){0,2}) ?(?::\s|：| = )")
# Names of headings, blocks and folders that file a line without changing what it says.
_NEUTRAL = content_words(
    """notes memory memories facts misc other general important key core main context knowledge reference
    info information details overview summary background learnings lessons tips gotchas index scratch
    preferences rules guidelines conventions instructions policies habits style workflow process practices
    projects people team work ops operations infra infrastructure deploys deployment tools setup schedule
    persona identity init soul agents claude readme system state blocks topics docs new copy extra 2"""
)
VERB = (
    r"(?:is|are|was|were|has|have|had|do|does|go|goes|must|should|can|will|may|always|never|only|now"
    r"|(?:run|live|use|need|take|start|happen|stay|expire|prefer|want|own|work|listen|require|fail|get)s?)\b"
)
# "Values honesty" and "Based in Oslo" have no subject, while "Backups run nightly" has one.
_NO_SUBJECT = re.compile(
    rf"(?:is|was|are|has|had|can|will|also|then|but|and|or|so|same|ditto|see|not|no)\b"
    rf"|(?!always)[a-z]+(?:ed|ing|ly|[^su\W]s) (?!{VERB})(?![\w-]+ (?:is|are|runs?)\b)"
)
_POINTS_BACK = re.compile(
    r"\b(?:he|she|him|his|her|they|them|their|this|these|those|here|above|below)\b|^its?\b|^[他她它这那彼]"
)


def length(note: Note) -> int:
    """In words. Two characters count as one in a script without spaces."""
    return len(note.plain.split()) + len(re.findall(f"[{CJK}]", note.plain)) // 2


def stands_alone(note: Note) -> bool:
    """Whether the line names its own subject."""
    return length(note) >= 4 and not FIELD.match(note.plain) and not _leans_on_context(note)


def _leans_on_context(note: Note) -> bool:
    return bool(_NO_SUBJECT.match(note.plain) or _POINTS_BACK.search(note.plain))


def mean_the_same(first: Note, second: Note) -> bool:
    if first.statement.shape == "heading" or stands_alone(first):
        return scope(first) == scope(second) and not (lists_entries(first) or lists_entries(second))
    if first.block is not second.block or first.parent is not second.parent:
        return False
    earlier, later = sorted((first, second), key=lambda note: note.statement.start)
    return first.is_title or not _subject_changes(earlier, later)


def scope(note: Note) -> set[str]:
    """What the line's block and headings add to its meaning."""
    name = content_words(str(PurePosixPath(note.block.id).with_suffix("")))
    # "project-a" is one project of several, though "a" is no content word.
    name.update(re.findall(r"(?<![^\W_])[a-z](?![^\W_])", note.block.id.lower()))
    named = name - _NEUTRAL - note.words
    # A heading is kept whole, since a small word can turn it: "Do", "Do not", "Before", "After".
    return named | {above.plain for above in note.ancestors() if not _is_neutral(above, note)}


def lists_entries(note: Note) -> bool:
    """Whether the line seems to describe an entry that a bare name or a field just above it began."""
    above = note.previous
    for _ in range(3):
        if above is None or above.is_title or note.is_title:
            break
        if above.is_prose and (length(above) <= 2 or (length(above) <= 4 and FIELD.match(above.plain))):
            return True
        above = above.previous
    return False


def _is_neutral(above: Note, note: Note) -> bool:
    words = re.findall(r"\w+", above.plain)
    return above.is_title and all(
        word == "and" or ((stems := content_words(word)) and stems <= _NEUTRAL | note.words) for word in words
    )


def _subject_changes(earlier: Note, later: Note) -> bool:
    """Whether anything between two lines of one list could begin another entry."""
    note = earlier.next
    for _ in range(50):
        if note is None or note is later:
            return "\n\n" in earlier.block.text[earlier.statement.end : later.statement.start].strip("\n")
        if not _leans_on_context(note):
            return True
        note = note.next
    return True


def carries_next(note: Note) -> bool:
    """Whether the line after this one would change its meaning if this one were gone."""
    after = note.next
    if after is None or note.is_title or after.is_title or after.plain == note.plain:
        return False
    return not after.is_prose or (stands_alone(note) and _leans_on_context(after))
