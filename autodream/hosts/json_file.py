"""Adding to a host's JSON or JSON5 settings, and taking out again, with every other byte left as it was."""

import codecs
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from autodream.errors import AutodreamError
from autodream.files import decode, read_limited, write_atomically

_MAX_BYTES = 2_000_000
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][{},:]|[^][{},:\s/]+)""", re.DOTALL
)
Keys = Sequence[str | int]


class _Node(NamedTuple):
    start: int  # of its key, if it has one
    opening: int  # the end of its value's first token
    end: int
    comma: int | None  # the one after it
    children: "dict[str | int, _Node]"


class JsonFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._raw = read_limited(path, _MAX_BYTES) if path.exists() else b""
        written = decode(self._raw, path)
        self._text = written if written.strip() else "{}\n"
        self._data = self._parse()

    def get(self, *keys: str | int) -> Any:
        """None if it is not there."""
        value: Any = self._data
        for key in keys:
            try:
                value = value[key]
            except (LookupError, TypeError):
                return None
        return value

    def add(self, keys: Keys, value: object) -> None:
        """Add a member that is not there, with its missing parents. The key 0 starts a list."""
        nodes = self._along(keys[:-1])
        depth, parent = len(nodes) - 1, nodes[-1]
        for key in reversed(keys[depth + 1 :]):
            value = [value] if key == 0 else {key: value}
        if self._text[parent.opening - 1] != ("[" if keys[depth] == 0 else "{"):
            name = ".".join(map(str, keys[:depth]))
            raise AutodreamError(f"{name} in {self.path} is not of the type that the host reads. Correct it.")
        indent = found[1] if (found := re.search(r"\n([ \t]+)\S", self._text)) else "  "
        member = json.dumps(value, indent=indent, ensure_ascii=False)
        member = member if keys[depth] == 0 else f"{json.dumps(keys[depth])}: {member}"
        ending = "," if parent.children else "\n" + indent * depth
        added = f"\n{textwrap.indent(member, indent * (depth + 1))}{ending}"
        self._replace(parent.opening, parent.opening, added.replace("\n", self._newline))

    def remove(self, keys: Keys) -> None:
        """Remove a member that is there, and the parents that held nothing else."""
        nodes = self._along(keys)
        while len(nodes) > 2 and len(nodes[-2].children) == 1:
            nodes.pop()
        parent, node = nodes[-2:]
        before = self._text[: node.start].rstrip()
        # The line break after a comment ends that comment, so it stays.
        start = len(before) if before[-1] in "{[," and "//" not in before.rpartition("\n")[2] else node.start
        earlier = [child.comma for child in parent.children.values() if child.start < node.start]
        if node.comma:
            self._replace(start, node.comma + 1, self._text[node.end : node.comma].strip(" "))
        elif earlier and (comma := earlier[-1]):
            self._replace(comma, node.end, self._text[comma + 1 : start])
        else:
            closing = re.compile(r"(?:\r?\n[ \t]*)?").match(self._text, node.end)
            self._replace(start, closing.end() if closing else node.end, "")

    def save(self) -> None:
        bom = codecs.BOM_UTF8 if self._raw.startswith(codecs.BOM_UTF8) else b""
        if self._text.strip() == "{}" and not self.path.is_symlink():
            self.path.unlink(missing_ok=True)
        elif bom + self._text.encode() != self._raw:
            write_atomically(self.path.resolve(), bom + self._text.encode())

    @property
    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self._text else "\n"

    def _replace(self, start: int, end: int, new: str) -> None:
        self._text = self._text[:start] + new + self._text[end:]
        self._data = self._parse()

    def _parse(self) -> dict[str, Any]:
        try:
            data = _loads(self._text)
        except (ValueError, RecursionError) as error:
            raise AutodreamError(f"{self.path} is not valid JSON ({error}). Correct it.") from None
        if not isinstance(data, dict):
            raise AutodreamError(f"{self.path} does not hold a JSON object. Correct it.")
        return data

    def _along(self, keys: Keys) -> list[_Node]:
        """The top, and the node of each key for as long as there is one."""
        tokens = (token for token in _TOKEN.finditer(self._text) if token[1])
        nodes = [_node(next(tokens), tokens)]
        for key in keys:
            if key not in nodes[-1].children:
                break
            nodes.append(nodes[-1].children[key])
        return nodes


def mapping(value: object) -> dict[str, Any]:
    """A field that should hold an object. In a host's files it may not."""
    return value if isinstance(value, dict) else {}


def _loads(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text)
    import json5  # a hundred times slower, so only for files that need it

    return json5.loads(text)


def _node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    children: dict[str | int, _Node] = {}
    key: str | int = 0
    token = first
    while first[0] in "{[" and (token := next(tokens))[0] not in "]}":
        if token[0] == ",":
            children[key] = children[key]._replace(comma=token.start())
        elif first[0] == "[":
            key = len(children)
            children[key] = _node(token, tokens)
        else:
            key, _colon = token[0].strip("\"'"), next(tokens)
            children[key] = _node(next(tokens), tokens)._replace(start=token.start())
    return _Node(first.start(), first.end(), token.end(), None, children)
