"""Keeps a page's backgrounds from hiding its stationery.

Templates and CSS frameworks paint the body and its wrappers, with no thought of what lies under them.
"""

from itertools import starmap

from msgspec.structs import replace

from ..display import Fill, Gradient, Group, Image, Item, Paint, Shape, Text, TextLines, TextRow, Tiling
from ..faults import Refused
from ..geometry import EVERYWHERE, IDENTITY, WHITE, Matrix, Point, Rect

# As shares of a page's height. Hardly a letterhead fits above the first, or a banner reaches the second.
_TOP_EDGE, _TALL = 0.08, 1 / 3
# The verbs of `Path.box`.
_BOXES = ("r", "mlclclclch")


class Paper:
    """One page. It is told of each thing on it, in the order of painting."""

    def __init__(self, size: Point, *, has_letterhead: bool) -> None:
        self._size, self._has_letterhead = size, has_letterhead
        self._painted: list[Rect] = []
        # More of it, as items with their matrix and clip. They are measured only if that matters.
        self._unmeasured: list[tuple[Item, Matrix, Rect]] = []

    def paint(self, rect: Rect) -> None:
        self._painted.append(rect)

    def keeps(self, rect: Rect, *, is_white: bool) -> bool:
        """Of an opaque box. One that is wide and white, with nothing under it, only stands for the paper."""
        if rect.width > self._size.x / 2:
            if is_white and self._is_bare(rect):
                return False
            height = self._size.y
            if self._has_letterhead and rect.top < _TOP_EDGE * height and rect.bottom > _TALL * height:
                raise Refused(
                    "stationery: a background or a picture covers the top of page 1, and would hide the "
                    "letterhead; remove it, or leave room with @page { margin }"
                )
        self.paint(rect)
        return True

    def _is_bare(self, rect: Rect) -> bool:
        self._painted += filter(None, starmap(_bounds_on_page, self._unmeasured))
        self._unmeasured.clear()
        return all(rect.within(other).is_empty for other in self._painted)

    def kept(self, items: list[Item], matrix: Matrix = IDENTITY, clip: Rect = EVERYWHERE) -> list[Item]:
        kept: list[Item] = []
        for item in items:
            if type(item) is Group:
                item = self._group(item, matrix, clip)
            elif type(item) is TextLines:
                self._unmeasured += [(text, matrix, clip) for text in item.apart()]
            elif type(item) is Text or not _is_opaque_box(item):
                self._unmeasured.append((item, matrix, clip))
            elif (rect := _bounds_on_page(item, matrix, clip)) and not self.keeps(
                rect, is_white=_paint_of(item) == WHITE
            ):
                continue
            kept.append(item)
        return kept

    def _group(self, group: Group, matrix: Matrix, clip: Rect) -> Group:
        # A code needs its white, and a clip with a hole is a shadow's.
        is_code = group.meaning and group.meaning.kind == "code"
        if is_code or group.is_kept or group.clip_even_odd or group.opacity < 1 or group.mask:
            return group
        matrix = matrix @ group.transform if group.transform else matrix
        if own := group.clip:
            clip = clip.within(matrix.bounds(own if isinstance(own, Rect) else own.bounds()))
        return replace(group, items=self.kept(group.items, matrix, clip))


def _bounds_on_page(item: Item, matrix: Matrix, clip: Rect) -> Rect | None:
    bounds = _bounds(item)
    return bounds and (matrix.bounds(bounds) if clip is EVERYWHERE else matrix.bounds(bounds).within(clip))


def _bounds(item: Item) -> Rect | None:
    """None for a line or a frame, whose inside is bare."""
    if isinstance(item, (Fill, TextRow)):
        return Rect(item.x, item.y, item.x + item.width, item.y + item.height)
    if isinstance(item, Text):
        return Rect(item.x, item.y - item.font.size / 2, item.x + item.width, item.y)
    if isinstance(item, Shape) and item.fill and not item.even_odd:
        return item.path.bounds().moved(item.x, item.y)
    return item.rect if isinstance(item, Image) else None


def _paint_of(item: Item) -> Paint | None:
    if isinstance(item, Shape) and item.path.verbs in _BOXES and not item.stroke:
        return item.fill
    return item.color if isinstance(item, Fill) else None


def _is_opaque_box(item: Item) -> bool:
    if (paint := _paint_of(item)) is None:
        return isinstance(item, Image) and item.raster.alpha is None
    if isinstance(paint, Tiling):
        return all(isinstance(tile, Image) and _is_opaque_box(tile) for tile in paint.items)
    if isinstance(paint, Gradient):
        return all(stop.color.alpha == 1 for stop in paint.stops)
    return paint.alpha == 1
