"""Makes a box that contains its floats take up their height.

WeasyPrint lets margins collapse through `<div style="overflow: hidden">` if it holds only floats, and so
prints what follows on top of them. Any least height prevents that.
"""

from typing import Any

from weasyprint.css.properties import Dimension
from weasyprint.formatting_structure import boxes


def contain_floats(root: Any) -> None:
    pending = [root]
    while pending:
        box = pending.pop()
        children = getattr(box, "children", ())
        pending += children
        contains = isinstance(box, boxes.BlockBox) and box.establishes_formatting_context()
        if (
            contains
            and box.style["min_height"] in ("auto", (0, "px"))
            and any(one.is_floated() for one in children)
        ):
            box.style = box.style.copy()
            box.style["min_height"] = Dimension(1e-6, "px")
