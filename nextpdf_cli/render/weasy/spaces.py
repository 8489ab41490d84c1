"""Removes the space that ends a block's text, as CSS does, but before WeasyPrint measures it.

Otherwise WeasyPrint makes a cell or float exactly as wide as `Total due`, and then wraps `Total due ` in it.
"""

from typing import Any

from weasyprint.formatting_structure import boxes


def strip_final_spaces(root: Any) -> None:
    pending = [root]
    while pending:
        box = pending.pop()
        pending += getattr(box, "children", ())
        if isinstance(box, boxes.LineBox):
            while isinstance(box, boxes.LineBox | boxes.InlineBox) and box.children:
                box = box.children[-1]
            if isinstance(box, boxes.TextBox) and box.style["white_space"] in (
                "normal",
                "nowrap",
                "pre-line",
            ):
                box.text = box.text.rstrip(" ") or box.text
