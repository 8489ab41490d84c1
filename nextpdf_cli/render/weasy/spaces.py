"""Mends two ways in which a space that CSS ignores, at the end of a line, changes WeasyPrint's layout."""

from typing import Any

from weasyprint.formatting_structure import boxes
from weasyprint.layout import inline
from weasyprint.text.line_break import split_first_line

# No real text averages narrower characters than this, so longer text cannot fit a line.
_NARROWEST_EM = 0.15


def strip_final_spaces(root: Any) -> None:
    """Removes the space that ends a block's text, which would otherwise widen its cell or float."""
    pending = [root]
    while pending:
        box = pending.pop()
        if isinstance(box, boxes.LineBox):
            _strip_final_space(box)
        pending += getattr(box, "children", ())


def _strip_final_space(box: Any) -> None:
    while isinstance(box, boxes.LineBox | boxes.InlineBox) and box.children:
        parent, box = box, box.children[-1]
        if isinstance(box, boxes.TextBox) and box.style["white_space"] in ("normal", "nowrap", "pre-line"):
            if stripped := box.text.rstrip(" "):
                box.text = stripped
            elif len(parent.children) > 1:
                parent.children, box = parent.children[:-1], parent


def _split_first_line(text: str, style: Any, context: Any, max_width: Any, *rest: Any, **named: Any) -> Any:
    """If a text fits its line but for a final space, WeasyPrint leaves its first word alone on that line."""
    result = split_first_line(text, style, context, max_width, *rest, **named)
    resume_at = result[2]
    if (
        resume_at is not None
        and text.endswith(" ")
        and style["white_space"] in ("normal", "pre-line")
        and len(text) * style["font_size"] * _NARROWEST_EM < (max_width or 0)
        and resume_at < len(text.encode())
    ):
        _, _, resume_at, width, _, _ = split_first_line(text[:-1], style, context, max_width, *rest, **named)
        if resume_at is None and width <= max_width:
            return split_first_line(text, style, context, None, *rest, **named)
    return result


def mend_line_splitting() -> None:
    inline.split_first_line = _split_first_line
