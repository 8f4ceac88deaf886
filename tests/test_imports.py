"""Imports run one way, and never in a circle. Those inside functions count too."""

import ast
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import autodream

ROOT = Path(autodream.__file__).parent
# From the top down. A part may import its own layer and those below it.
LAYERS = [
    "__main__ cli __init__ api",
    "dream replay report",
    "detectors",
    "findings judge sources hosts gate gate_check settings",
    "memory history",
    "credentials errors files stored times",
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer.split()}


def name_of(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


def part_of(module):
    return [*module.split("."), "__init__"][1]


@cache
def imports():
    paths = {name_of(path): path for path in ROOT.rglob("*.py")}
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names} & paths.keys()
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import, which this test cannot follow"
                named = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module] |= {name if name in paths else node.module for name in named} & paths.keys()
    return graph


def test_every_part_has_a_layer():
    assert {part_of(module) for module in imports()} == DEPTH.keys()


def test_no_module_imports_a_layer_above_its_own():
    upward = [
        f"{module} imports {other}"
        for module, others in imports().items()
        for other in others
        # The bare package is imported only to find its folder.
        if other != "autodream" and DEPTH[part_of(other)] < DEPTH[part_of(module)]
    ]
    assert upward == []


def test_there_is_no_import_cycle():
    graph = {module: others - {"autodream"} for module, others in imports().items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)  # A cycle raises, and is named.
