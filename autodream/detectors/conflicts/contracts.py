"""A default, a signature or a command that the repository refutes."""

import re
from collections import defaultdict
from collections.abc import Iterator

from autodream.credentials import mask
from autodream.detectors.conflicts.claim import Claim, Conflict
from autodream.detectors.conflicts.index import Claims
from autodream.findings.finding import Evidence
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
_GIVEN = (
    r"""(?:["']?\s*(?::\s*[\w\[\]|. ]+?\s*)?(?::=|=|:)(?!=)|["']\s*,|["']?[\])]?\s*(?:\|\||\?\?))"""
    r"""\s*(?:Field\()?(?:default=)?["']?(?P<value>(?<=["'])[^"']*(?=["'])|[\d_.]+|(?i:true|false))["']?"""
    r"\s*(?:[,;)]|$|#|//)"
)
_CALL = re.compile(r"`(?:[\w.]+\.)?(\w{4,})\(([^`()]+)\)[^`]*`")
_DEFINITION = r"\b(?:def|function|func|fn|fun)\s+(?:\([^)]*\)\s*)?{}\s*(?:<[^>]*>)?\("
_SCRIPT = re.compile(r"([\w./-]+\.(?:py|sh|js|ts|rb))((?: +[^\s`|;&]+){1,12})")
_INSTALL = re.compile(r"`(npm|yarn|pnpm|bun) (?:install|ci|test|run [\w:-]+)`")
_LOCK_FILES = {"package-lock.json": "npm", "yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm", "bun.lock": "bun"}
_NO_CONTRACT = re.compile(
    r"\.(?:md|mdx|rst|txt|lock|jsonl|html)$|(?:^|[/_.-])(?:tests?|specs?|docs?|examples?|fixtures|archive|vendor)[/_.]"
)

Uses = dict[str, list[Match]]


def find(claims: Claims, repo: Repository) -> Iterator[Conflict]:
    current = [claim for claim in claims.stored if not claim.is_past and not negations(claim.text)]
    defaults = [
        (claim, match) for claim in current for pattern in _DEFAULTS for match in pattern.finditer(claim.text)
    ]
    calls = [(claim, match) for claim in current for match in _CALL.finditer(claim.text)]
    names = {match["name"] for _, match in defaults} | {match[1] for _, match in calls}
    memory = {claim.note.block.path for claim in claims.stored if claim.note}
    uses: Uses = defaultdict(list)
    for line in repo.grep(*sorted(names), words=True):
        if (
            not _NO_CONTRACT.search(line.path)
            and len(line.text) < 300
            and repo.root / line.path not in memory
        ):
            for name in names.intersection(re.findall(r"\w+", line.text)):
                uses[name].append(line)
    for claim, match in defaults:
        yield from _default(claim, match["name"], match["value"], uses)
    for claim, match in calls:
        yield from _signature(claim, match[1], match[2], uses, repo)
    files = set(repo.files)
    for claim in current:
        yield from _flags(claim, repo, files)
        yield from _package_manager(claim, files)


def _refuted(claim: Claim, line: Match, topic: str, problem: str, confidence: float) -> Conflict:
    source = f"{line.path}:{line.line}" if line.line else line.path
    code = Claim(Evidence(source, mask(line.text.strip())), claim.today)
    return Conflict(claim, code, "repository", topic, f"{claim.source} {problem}", confidence, (line.path,))


def _default(claim: Claim, name: str, said: str, uses: Uses) -> Iterator[Conflict]:
    pattern = re.compile(rf"\b{name}{_GIVEN}")
    given = [(line, found["value"]) for line in uses[name] if (found := pattern.search(line.text))]
    values = {_spelling(value) for _, value in given}
    # Several values mean overrides, and then no line tells which is the default.
    if len(values) != 1 or said[0].isdigit() != given[0][1][:1].isdigit():
        return
    line, value = given[0]
    scaled = said[0].isdigit() and any(_spelling(f"{said}000") == other for other in values)  # seconds for ms
    if _spelling(said) not in values and not scaled:
        yield _refuted(
            claim, line, name, f"gives {name} as {said}, but {line.path} sets it to {mask(value)}.", 0.8
        )


def _spelling(value: str) -> str:
    found = literals(value.replace("_", "").rstrip(",")) if value[:1].isdigit() else []
    return re.sub(r"\.0+$", "", found[0].value) if found else value.lower()


def _signature(claim: Claim, name: str, arguments: str, uses: Uses, repo: Repository) -> Iterator[Conflict]:
    definitions = [line for line in uses[name] if re.search(_DEFINITION.format(name), line.text)]
    if len(definitions) != 1:
        return
    line = definitions[0]
    source = " ".join((repo.read(line.path) or "").split("\n")[line.line - 1 : line.line + 30])
    parameters = re.split(r"\)\s*(?:->|[:{])", source.partition(name)[2], maxsplit=1)[0]
    if re.search(r"\*\*\w|\.\.\.\w", parameters):
        return
    # A bare argument may be the caller's own variable. A keyword or a typed one is the function's.
    for keyword in re.findall(r"(?:^|,)\s*(\w+)\s*[=:]", re.sub(r"\{.*\}|\[.*\]|\".*?\"", "", arguments)):
        if not re.search(rf"\b{keyword}\b", parameters):
            problem = f"passes {keyword} to {name}, which takes no such parameter in {line.path}."
            yield _refuted(claim, line, f"{name} {keyword}", problem, 0.75)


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
