"""The definitions in a source file, found with tree-sitter grammars."""

import hashlib
from typing import TYPE_CHECKING, NamedTuple

from autodream.sources.file_kinds import LANGUAGES, extension

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_PARSED_CHARS = 500_000
_SCRIPT = "function_declaration class_declaration method_definition variable_declarator"
_TYPED_SCRIPT = (
    f"{_SCRIPT} abstract_class_declaration interface_declaration type_alias_declaration enum_declaration "
    "public_field_definition property_signature method_signature"
)
_C = "function_definition type_definition preproc_def preproc_function_def init_declarator enumerator"
_JAVA = (
    "class_declaration interface_declaration enum_declaration record_declaration method_declaration "
    "variable_declarator"
)
# Language: the kinds of node that define a name.
_KINDS = {
    "python": "function_definition class_definition assignment",
    "javascript": _SCRIPT,
    "typescript": _TYPED_SCRIPT,
    "tsx": _TYPED_SCRIPT,
    "go": "function_declaration method_declaration type_spec const_spec var_spec field_declaration",
    "rust": "function_item struct_item enum_item enum_variant trait_item type_item const_item static_item "
    "macro_definition field_declaration",
    "java": _JAVA,
    "csharp": f"{_JAVA} struct_declaration property_declaration",
    "kotlin": "function_declaration class_declaration object_declaration",
    "swift": "function_declaration class_declaration protocol_declaration property_declaration",
    "c": f"{_C} struct_specifier",
    "cpp": f"{_C} struct_specifier class_specifier",
    "ruby": "method singleton_method class module assignment",
    "php": "function_definition method_declaration class_declaration interface_declaration trait_declaration",
    "scala": "function_definition class_definition object_definition trait_definition",
    "lua": "function_declaration",
    "bash": "function_definition",
}
_VARIABLES = ("assignment", "variable_declarator", "var_spec", "init_declarator", "property_declaration")


class Definition(NamedTuple):
    first: int  # lines, counted from 1
    last: int
    head: str  # digests, blind to layout: of what stands before the body,
    whole: str  # and of all of it

    def text_in(self, source: str) -> str:
        return "\n".join(source.split("\n")[self.first - 1 : self.last])


def definitions(path: str, text: str) -> dict[str, list[Definition]]:
    """Functions, types, fields and constants by name. A function's own variables are left out."""
    language = LANGUAGES.get(extension(path))
    if not language or len(text) > MAX_PARSED_CHARS:
        return {}
    from ast_grep_py import SgRoot

    found: dict[str, list[Definition]] = {}
    root = SgRoot(text, language).root()
    for node in root.find_all(any=[{"kind": kind} for kind in _KINDS[language].split()]):
        if (node.kind() in _VARIABLES and _is_local(node)) or not (name := _name(node)):
            continue
        span, whole, body = node.range(), node.text(), node.field("body")
        if body is None and node.kind().endswith("_specifier"):  # C's `struct x` is also how it is used
            continue
        head = whole.removesuffix(body.text()) if body else whole
        last = span.start.line + whole.rstrip().count("\n")
        found.setdefault(name, []).append(
            Definition(span.start.line + 1, last + 1, _digest(head), _digest(whole))
        )
    return found


def _is_local(node: "SgNode") -> bool:
    return any(
        outer.kind().startswith(("func", "method", "arrow_func", "constructor")) for outer in node.ancestors()
    )


def _name(node: "SgNode") -> str:
    # C nests the name inside declarators, and Kotlin's grammar names no fields.
    inner = node
    while deeper := inner.field("name") or inner.field("declarator") or inner.field("left"):
        inner = deeper
    if inner is node:
        inner = next((child for child in node.children() if child.kind().endswith("identifier")), node)
    return inner.text() if inner.text().isidentifier() else ""


def _digest(code: str) -> str:
    """Spacing, the style of quotes and trailing commas are a formatter's business."""
    plain = "".join(code.split()).replace("'", '"').replace(",", "").replace(";", "")
    return hashlib.sha256(plain.encode()).hexdigest()[:10]
