"""How likely a text is to hold something worth remembering."""

import re

_CONCLUSION = re.compile(
    r"\b(?:root cause|turns? out|turned out|the (?:cause|problem|issue|fix|bug) (?:is|was)|found (?:it|that)"
    r"|i was wrong|correction|workaround|decided|confirmed|merged|released|fixed)\b",
    re.IGNORECASE,
)
_CUES = [
    (weight, re.compile(pattern, re.IGNORECASE))
    for weight, pattern in (
        (
            3,
            r"\b(?:actually|no longer|instead|wrong|moved|changed|switched|renamed|from now on)\b",
        ),
        (3, r"\b(?:always|never|must|remember|prefer|don't|do not)\b"),
        (2, _CONCLUSION.pattern),
        (1, r"\b(?:i|my|we|our)\b"),
        (1, r"\b(?:yesterday|tomorrow|last|next|ago|since|\w+day)\b"),
        (1, r"\d"),
    )
]


def concludes(text: str) -> bool:
    return bool(_CONCLUSION.search(text))


def salience(text: str) -> float:
    return 1 + sum(weight for weight, cue in _CUES if cue.search(text))
