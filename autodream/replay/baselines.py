"""The plain rankings that a figure has to beat."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256

from autodream.sources.git import Commit
from autodream.sources.github.records import Item

BASELINES = RECENT, CHURN, RANDOM = "most recent", "churn only", "random"


def shuffled(names: Iterable[str]) -> list[str]:
    """In the same order at every checkpoint, since many fresh draws would in the end hit everything."""
    return sorted(names, key=lambda name: sha256(name.encode()).digest())


def rival_files(commits: Sequence[Commit], files: Collection[str], top: int) -> dict[str, list[str]]:
    """`commits` come newest first."""
    today = {path: path for path in files}
    touched: Counter[str] = Counter()
    for change in (change for commit in commits for change in commit.changes):
        if path := today.get(change.path):
            touched[path] += 1
            if change.old_path:
                today[change.old_path] = path
    return {
        RECENT: list(touched)[:top],
        CHURN: [path for path, _ in touched.most_common(top)],
        RANDOM: shuffled(files)[:top],
    }


def rival_discussions(items: Iterable[Item], top: int) -> dict[str, list[str]]:
    """Among the closed ones. A discussion's churn is its number of comments."""
    closed = {item.subject: (item.close.time, _comments(item)) for item in items if item.close}
    return {
        RECENT: sorted(closed, key=lambda subject: closed[subject][0], reverse=True)[:top],
        CHURN: sorted(closed, key=lambda subject: closed[subject][1], reverse=True)[:top],
        RANDOM: shuffled(closed)[:top],
    }


def _comments(item: Item) -> int:
    return len(item.conversation) + sum(len(thread.comments) for thread in item.threads)
