"""Mends `font-size: calc(1.3rem + 1vw)`, which every heading of Bootstrap 5 has.

WeasyPrint looks up the element's own font size to resolve it, recurses until it fails, and inherits instead.
"""

from typing import Any

from weasyprint import css
from weasyprint.css.units import to_pixels

_INITIAL_PX = 16


def _to_pixels(value: Any, style: Any, property_name: str | None, font_size: float | None = None) -> Any:
    if property_name == "font_size" and font_size is None and style is not None:
        if style.parent_style is None and value.unit.lower() in ("em", "rem"):
            return value.value * _INITIAL_PX
        font_size = _INITIAL_PX if style.parent_style is None else style.parent_style["font_size"]
    return to_pixels(value, style, property_name, font_size)


def mend_math_in_font_size() -> None:
    css.to_pixels = _to_pixels
