"""The scripts and targets that a package.json, a Makefile or a justfile defines."""

import json
import re

_MAKE_RULE = re.compile(r"^(?![\t#])([^:=\n]+)::?(?![:=])", re.MULTILINE)
_RECIPE = re.compile(r"^(?:alias +([\w-]+) *:=|mod\?? +([\w-]+)|@?([\w-]+)[^:\n]*:(?!=))", re.MULTILINE)


def runner_of(path: str) -> str:
    """`npm`, `make` or `just` if the file defines their targets."""
    name = path.rpartition("/")[2].lower()
    if name == "package.json":
        return "npm"
    if name in ("makefile", "gnumakefile", "makefile.am", "makefile.in") or name.endswith(".mk"):
        return "make"
    return "just" if name == "justfile" or name.endswith((".just", ".justfile")) else ""


def targets(path: str, text: str) -> list[str]:
    """Their names. One that a pattern or a variable makes has a `*` in that place."""
    if runner_of(path) == "make":
        rules = (re.sub(r"%|\$[({].*[)}]", "*", rule) for rule in _MAKE_RULE.findall(text))
        return [name for rule in rules for name in rule.split() if name != "*"]
    if runner_of(path) == "just":
        return ["".join(groups) for groups in _RECIPE.findall(text)]
    try:
        package = json.loads(text)
        # A package manager also runs the program of a dependency.
        return [
            name for key in ("scripts", "dependencies", "devDependencies") for name in package.get(key, ())
        ]
    except (ValueError, AttributeError, TypeError, RecursionError):
        return ["*"]  # Nothing can be called missing from a file that cannot be read.
