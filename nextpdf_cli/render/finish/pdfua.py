"""PDF/UA-1 (ISO 14289-1): complete the tags that WeasyPrint wrote, and refuse a claim that would be false."""

import re
from collections.abc import Iterator

import pikepdf
from pikepdf import Array, Dictionary, Name, NumberTree, Object

from nextpdf_cli.render.finish.accessible import refused

_HEADING_LEVELS = {f"/H{level}": level for level in range(1, 7)}
_ROW_GROUPS = ("/THead", "/TBody", "/TFoot")
_DRAWN = re.compile(rb"^(/\S+) Do$", re.MULTILINE)
_MARKED = re.compile(rb"^<</MCID (\d+)>>$", re.MULTILINE)


def conform(pdf: pikepdf.Pdf) -> None:
    _tag_groups(pdf)
    last_level = 0
    for element in _in_reading_order(pdf.Root.StructTreeRoot):
        if _role(element) == "/Figure" and "/Alt" not in element:
            raise refused("a description of each image: alt on an <img>, a <title> inside an <svg>")
        if _role(element) == "/Table":
            _conform_table(element)
        if level := _HEADING_LEVELS.get(_role(element)):
            if level > last_level + 1:
                raise refused(
                    f"headings that skip no level, and an <h{level}> has no <h{level - 1}> before it"
                )
            last_level = level


def _tag_groups(pdf: pikepdf.Pdf) -> None:
    """Translucent boxes are drawn as forms, but their tags point into the page (ISO 32000-1, 14.7.4.2)."""
    parents = NumberTree(pdf.Root.StructTreeRoot.ParentTree)
    next_key = len(parents)
    for page in pdf.pages:
        for form in _forms_in(page.Contents.read_bytes(), page.Resources):
            if not (marks := [int(mark) for mark in _MARKED.findall(form.read_bytes())]):
                continue
            elements = parents[int(page.StructParents)]
            form.StructParents, parents[next_key] = next_key, elements
            next_key += 1
            for mark in marks:
                reference = Dictionary(Type=Name.MCR, Pg=page.obj, Stm=form, MCID=mark)
                elements[mark].K = Array(
                    reference if kid == mark else kid for kid in elements[mark].K.as_list()
                )


def _forms_in(content: bytes, resources: Object) -> Iterator[Object]:
    for name in dict.fromkeys(_DRAWN.findall(content)):
        drawn = resources.XObject[name.decode()]
        if drawn.get("/Subtype") == Name.Form:
            yield drawn
            yield from _forms_in(drawn.read_bytes(), drawn.Resources)


def _conform_table(table: Object) -> None:
    widths = set()
    # For each column, how many more rows a cell from above still covers.
    covered: list[int] = []
    for cells in _rows(table):
        scope = Name.Row if any(_role(cell) == "/TD" for cell in cells) else Name.Column
        for cell in cells:
            attributes = cell.get("/A", Dictionary())
            if _role(cell) == "/TH":
                attributes.Scope = scope
            covered += [int(attributes.get("/RowSpan", 1))] * int(attributes.get("/ColSpan", 1))
        widths.add(len(covered))
        covered = [rows - 1 for rows in covered if rows > 1]
    if len(widths) > 1:
        raise refused("the same number of columns in each row of a table; add cells or a colspan")


def _rows(table: Object) -> Iterator[list[Object]]:
    for child in _children(table):
        for row in _children(child) if _role(child) in _ROW_GROUPS else [child]:
            if _role(row) == "/TR":
                yield _children(row)


def _role(element: Object) -> str:
    return str(element.S)


def _in_reading_order(root: Object) -> Iterator[Object]:
    waiting = _children(root)[::-1]
    while waiting:
        yield (element := waiting.pop())
        waiting += _children(element)[::-1]


def _children(element: Object) -> list[Object]:
    return [kid for kid in element.K.as_list() if isinstance(kid, Dictionary) and "/S" in kid]
