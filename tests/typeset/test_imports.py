"""Within the typesetter, imports go one way."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = "nextpdf_cli.typeset"
# From the top. A part imports only from those after it.
ORDER = [
    "typesetter", "containers", "head", "watermark", "checks", "seen", "pdf", "paint", "layout", "boxes",
    "svg", "resources", "picture", "display", "css", "text", "images", "geometry", "files", "limits",
    "cache", "faults", "steps",
]  # fmt: skip
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in ROOT.glob("nextpdf_cli/typeset/**/*.py")
    if path.stem != "__init__"
}


def imported_by(module):
    """Also within a function, or only for types."""
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            names.update((source, *(f"{source}.{alias.name}" for alias in node.names)))
    return names


IMPORTS = {module: imported_by(module) for module in MODULES}


def rank(module):
    return ORDER.index(module.split(".")[2])


def test_a_part_imports_only_from_lower_ones():
    pairs = [(module, other) for module in MODULES for other in IMPORTS[module] & MODULES.keys()]
    assert len(pairs) > len(MODULES)
    assert [pair for pair in pairs if rank(pair[1]) < rank(pair[0])] == []


def test_there_is_no_ring():
    graph = {module: IMPORTS[module] & MODULES.keys() for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()


def test_it_knows_nothing_of_jobs_or_of_weasyprint():
    outside = {name for names in IMPORTS.values() for name in names if not name.startswith(PACKAGE)}
    assert {name for name in outside if name.startswith(("nextpdf_cli", "weasyprint"))} == set()
