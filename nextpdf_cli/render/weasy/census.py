"""Counts each element's text before and after layout.

WeasyPrint drops, without a word, what does not fit on one page of a box with a fixed height, of a float or
positioned box that no later page follows, and of a table's head or foot.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from weasyprint.formatting_structure import boxes

_GENERATED = ("::before", "::after", "::marker", "-call", "-marker")


def count_text(roots: Iterable[Any]) -> list[tuple[Any, int]]:
    """Each text box and its letters and digits, since layout adds and removes spaces and hyphens."""
    return [(box, sum(map(str.isalnum, box.text))) for box in _text_boxes(roots)]


def first_lost_text(before: list[tuple[Any, int]], after: list[tuple[Any, int]]) -> str | None:
    for element in _shown_by_element(before) - _shown_by_element(after):
        return " ".join("".join(element.itertext()).split())[:60]
    return None


def _shown_by_element(counted: list[tuple[Any, int]]) -> Counter[Any]:
    """Only after layout: a font size that is asked for sooner takes `vw` from the wrong page size."""
    counts: Counter[Any] = Counter()
    for box, count in counted:
        if box.style["visibility"] == "visible" and box.style["font_size"] > 0:
            counts[box.element] += count
    return counts


def _text_boxes(roots: Iterable[Any]) -> Iterator[Any]:
    pending = list(roots)[::-1]
    while pending:
        box = pending.pop()
        box = getattr(box, "_box", box)  # An absolutely positioned box is wrapped.
        if not isinstance(box, boxes.TextBox):
            if not _may_be_cut(box):
                pending += reversed(getattr(box, "children", ()))
        elif not (box.element_tag or "").endswith(_GENERATED):
            yield box


def _may_be_cut(box: Any) -> bool:
    """Whether the author asked for a part of it only, or for it to appear elsewhere if at all."""
    if isinstance(box, boxes.PageBox):
        return False
    style = box.style
    if box.is_running() or style["max_lines"] != "none" or style["continue"] == "discard":
        return True
    is_whole_document = box.element_tag in ("html", "body")
    return not is_whole_document and style["overflow"] in ("hidden", "clip") and style["height"] != "auto"
