"""Faults in a tagged document that would make its PDF/UA-1 claim false, and that show only after layout."""

from collections.abc import Iterator

import pikepdf
from pikepdf import Dictionary, Name, Object

from nextpdf_cli.render.finish.accessible import refused

_HEADING_LEVELS = {f"/H{level}": level for level in range(1, 7)}
_ROW_GROUPS = (Name.THead, Name.TBody, Name.TFoot)


def check_structure(pdf: pikepdf.Pdf) -> None:
    last_level = 0
    for element in _in_reading_order(pdf.Root.StructTreeRoot):
        if Name.Figure == element.S and "/Alt" not in element:
            raise refused("a description of each image: alt on an <img>, a <title> inside an <svg>")
        if Name.Table == element.S:
            _check_rows(element)
        if level := _HEADING_LEVELS.get(str(element.S)):
            if level > last_level + 1:
                raise refused(
                    f"headings that skip no level, and an <h{level}> has no <h{level - 1}> before it"
                )
            last_level = level


def _check_rows(table: Object) -> None:
    widths = set()
    # For each column, how many more rows a cell from above still covers.
    covered: list[int] = []
    for child in _children(table):
        for row in _children(child) if child.S in _ROW_GROUPS else [child]:
            if row.S != Name.TR:
                continue
            for cell in _children(row):
                spans = cell.get("/A", Dictionary())
                covered += [int(spans.get("/RowSpan", 1))] * int(spans.get("/ColSpan", 1))
            widths.add(len(covered))
            covered = [rows - 1 for rows in covered if rows > 1]
    if len(widths) > 1:
        raise refused("the same number of columns in each row of a table; add cells or a colspan")


def _in_reading_order(root: Object) -> Iterator[Object]:
    waiting = _children(root)[::-1]
    while waiting:
        yield (element := waiting.pop())
        waiting += _children(element)[::-1]


def _children(element: Object) -> list[Object]:
    return [kid for kid in element.K.as_list() if isinstance(kid, Dictionary) and "/S" in kid]
