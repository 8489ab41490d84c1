"""Text, the lines that decorate it, and bullets."""

from functools import lru_cache

from ..css.style import Border, Decoration
from ..display import Fill, Item, Shape, Stroke, Text
from ..geometry import Path, Rect
from ..layout.model import BulletShape, Run
from .borders import draw_line


def draw_decorated(items: list[Item], run: Run, text: Text) -> None:
    """CSS Text Decoration 3, 5.1: lines through the text go over it, and the others under."""
    above = run.style.font.extent.above
    for decoration in run.style.decorations:
        if "underline" in decoration.lines:
            items += _line(decoration, text.x, text.y + decoration.offset, run.width)
        if "overline" in decoration.lines:
            items += _line(decoration, text.x, text.y - above - decoration.thickness, run.width)
    items.append(text)
    for decoration in run.style.decorations:
        if "line-through" in decoration.lines:
            items += _line(decoration, text.x, text.y - above / 3 - decoration.thickness / 2, run.width)


def _line(decoration: Decoration, x: float, y: float, width: float) -> list[Item]:
    y, thickness, color = (y + 0.5) // 1, decoration.thickness, decoration.color
    if decoration.style == "wavy":
        path, step = Path().move(x, y + thickness), 3 * thickness + 2
        for at in range(int(width / step)):
            left, middle, swing = x + at * step, y + thickness, step * 0.8
            path.curve(left + step / 2, middle + swing, left + step / 2, middle - swing, left + step, middle)
        return [Shape(path, None, Stroke(color, thickness))]
    if decoration.style == "double":
        return [Fill(x, y, width, thickness, color), Fill(x, y + thickness + 1, width, thickness, color)]
    strip = Rect(x, y, x + width, y + thickness)
    return draw_line(strip, Border(thickness, decoration.style, color), is_across=True)


def draw_bullet(bullet: BulletShape, x: float, y: float) -> Item:
    """Chromium's size and place, which follow from the font's ascent."""
    above, color = bullet.style.font.extent.above, bullet.style.color
    reach = above * 2 // 3
    size = (reach + 1) // 2
    left, top = (x + bullet.x + 1.5) // 1, (y + bullet.y + 0.5) // 1 - above + 3 * (above - reach) // 2
    if bullet.shape == "square":
        return Fill(left, top, size, size, color)
    if bullet.shape == "disc":
        return Shape(_circle(size), color, None, False, left, top)
    return Shape(_circle(size), None, Stroke(color, 1.0), False, left, top)


# Curves are slow to write, and to compress unless they repeat.
@lru_cache(maxsize=64)
def _circle(size: float) -> Path:
    return Path().ellipse(Rect(0.0, 0.0, size, size))
