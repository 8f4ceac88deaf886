"""Recognising our own notice and commands in a host's history: they are neither sessions nor evidence."""

MARK = "[autodream]"
_PHASES = ("orient", "gather", "consolidate", "apply", "record", "abort")


def is_notice(text: str) -> bool:
    return MARK in text[:80]


def runs_autodream(command: str) -> bool:
    return bool(_subcommands(command))


def runs_dream(command: str) -> bool:
    return any(word in _PHASES for word in _subcommands(command))


def _subcommands(command: str) -> list[str]:
    words = command.split() if "autodream" in command else []
    return [
        words[index + 1]
        for index, word in enumerate(words[:-1])
        if word.strip("'\"").rpartition("/")[2] == "autodream" and words[index + 1].isalpha()
    ]
