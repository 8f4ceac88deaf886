"""A default, a signature or a command that the repository refutes."""

import re
from collections.abc import Iterator

from autodream.credentials import mask
from autodream.detectors.code_lookup import Code, evidence_of
from autodream.detectors.conflicts.claim import Claim, Conflict
from autodream.detectors.conflicts.index import Claims
from autodream.detectors.conflicts.relations import mentions_of
from autodream.memory.literals import literals
from autodream.memory.words import negations
from autodream.sources.git import Match, Repository

_NAME = r"(?:[A-Za-z]\w*_\w+|[a-z]+[A-Z]\w+|(?<=`)\w{4,}(?=`))"
_VALUE = r"""(?P<value>\d[\d_,]*(?:\.\d+)?k?(?![\w.]*\.\d)|(?i:true|false)\b|(?<=[`"'])[\w./:-]+(?=[`"']))"""
_DEFAULTS = [
    re.compile(rf"(?P<name>{_NAME})`?[^`\n.;]{{0,40}}?\b[Dd]efaults?(?: is| to|:)? [`\"']?{_VALUE}"),
    re.compile(rf"[Dd]efault (?:for |of )?`?(?P<name>{_NAME})`? is [`\"']?{_VALUE}"),
    re.compile(rf"(?P<name>{_NAME})`? is (?:set to )?[`\"']?{_VALUE}"),
]
# What follows a name where code gives it a value: `= 3`, `: int = 3`, `", "3")` or `|| 3`.
_GIVEN = re.compile(
    r"""(?:["']?\s*(?::\s*[\w\[\]|. ]+?\s*)?(?::=|=|:)(?!=)|["']\s*,|["']?[\])]?\s*(?:\|\||\?\?))"""
    r"""\s*(?:Field\()?(?:default=)?["']?(?P<value>(?<=["'])[^"']*(?=["'])|[\d_.]+|(?i:true|false))["']?"""
    r"\s*(?:[,;)]|$|#|//)"
)
_CALL = re.compile(r"`(?:[\w.]+\.)?(\w{4,})\(([^`()]+)\)[^`]*`")
_SCRIPT = re.compile(r"([\w./-]+\.(?:py|sh|js|ts|rb))((?: +[^\s`|;&]+){1,12})")
_INSTALL = re.compile(r"`(npm|yarn|pnpm|bun) (?:install|ci|test|run [\w:-]+)`")
_LOCK_FILES = {"package-lock.json": "npm", "yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm", "bun.lock": "bun"}


def find(claims: Claims, repo: Repository) -> Iterator[Conflict]:
    current = [claim for claim in claims.stored if not claim.is_past and not negations(claim.text)]
    defaults = [
        (claim, match) for claim in current for pattern in _DEFAULTS for match in pattern.finditer(claim.text)
    ]
    calls = [
        (claim, name, keywords)
        for claim in current
        for name, arguments in _CALL.findall(claim.text)
        if (keywords := _keywords(arguments))
    ]
    code = Code(repo, {match["name"] for _, match in defaults} | {name for _, name, _ in calls})
    for claim, match in defaults:
        yield from _default(claim, match["name"], match["value"], code)
    for claim, name, keywords in calls:
        yield from _signature(claim, name, keywords, code)
    files = set(repo.files)
    for claim in current:
        yield from _flags(claim, repo, files)
        yield from _package_manager(claim, files)


def _refuted(claim: Claim, line: Match, topic: str, problem: str, confidence: float) -> Conflict:
    code = Claim(evidence_of(line), claim.today)
    return Conflict(claim, code, "repository", topic, f"{claim.source} {problem}", confidence, (line.path,))


def _default(claim: Claim, name: str, said: str, code: Code) -> Iterator[Conflict]:
    given = [
        (line, found["value"])
        for line in code.lines(name)
        for before, after in mentions_of(name, line.text)
        if (found := _GIVEN.match(after)) and not before.lstrip().startswith(("#", "//"))
    ]
    values = {_spelling(value) for _, value in given}
    # Several values mean overrides, and then no line tells which is the default.
    if len(values) != 1 or said[0].isdigit() != given[0][1][:1].isdigit():
        return
    line, value = given[0]
    scaled = _spelling(f"{said}000") in values  # seconds in memory, milliseconds in code
    if _spelling(said) not in values and not scaled:
        yield _refuted(
            claim, line, name, f"gives {name} as {said}, but {line.path} sets it to {mask(value)}.", 0.8
        )


def _spelling(value: str) -> str:
    found = literals(value.replace("_", "").rstrip(",")) if value[:1].isdigit() else []
    return re.sub(r"\.0+$", "", found[0].value) if found else value.lower()


def _keywords(arguments: str) -> list[str]:
    """A bare argument may be the caller's own variable. A keyword or a typed one is the function's."""
    return re.findall(r"(?:^|,)\s*(\w+)\s*[=:]", re.sub(r"\{.*\}|\[.*\]|\".*?\"", "", arguments))


def _signature(claim: Claim, name: str, keywords: list[str], code: Code) -> Iterator[Conflict]:
    signature = code.signature(name)
    if signature and not re.search(r"\*\*\w|\.\.\.\w", signature.text):
        for keyword in sorted(set(keywords) - set(re.findall(r"\w+", signature.text))):
            problem = f"passes {keyword} to {name}, which takes no such parameter in {signature.line.path}."
            yield _refuted(claim, signature.line, f"{name} {keyword}", problem, 0.75)


def _flags(claim: Claim, repo: Repository, files: set[str]) -> Iterator[Conflict]:
    for script, arguments in _SCRIPT.findall(claim.text) if " --" in claim.text else ():
        path, flags = script.removeprefix("./"), set(re.findall(r" --([a-z][\w-]+)", arguments)) - {"help"}
        text = repo.read(path) or "" if flags and path in files else ""
        parses = re.search(
            r"""(?m)^.*(?:add_argument\(|option\(|^\s*(?:-\w\|)?(?=--[\w-]+\)))\s*["']?-.*""", text
        )
        for flag in sorted(flags):
            if parses and flag not in text and flag.replace("-", "_") not in text:
                line = Match(path, text.count("\n", 0, parses.start()) + 1, parses[0])
                yield _refuted(
                    claim, line, f"{path} {flag}", f"runs {path} with --{flag}, which it does not take.", 0.7
                )


def _package_manager(claim: Claim, files: set[str]) -> Iterator[Conflict]:
    locks = [name for name in _LOCK_FILES if name in files]
    named = _INSTALL.search(claim.text)
    if named and len(locks) == 1 and not re.search(rf"\b{_LOCK_FILES[locks[0]]}\b", claim.text):
        problem = f"runs {named[1]}, but the only lock file is {locks[0]}."
        yield _refuted(claim, Match(locks[0], 0, locks[0]), named[1], problem, 0.5)
