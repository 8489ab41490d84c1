"""Fills and strokes (SVG 2, 13)."""

from msgspec.structs import replace

from ..css.style import Style
from ..css.values.boxes import Server
from ..display import Group, Item, Paint, Shape, Stroke, Tiling
from ..geometry import Color
from .gradients import GRADIENTS, gradient_of
from .outlines import FAR_PX, Outline
from .patterns import as_single_tile, tiling_of
from .scene import DrawChildren, Placed, Scene, split
from .values import diagonal, exact

# Finer dashes are drawn as a whole line, since a reader would take minutes over them.
_MIN_DASHES_PX = 0.05
_PARTS = ("fill", "stroke", "markers")


def paint_order(style: Style) -> tuple[str, ...]:
    if style.paint_order == "normal":
        return _PARTS
    return tuple(dict.fromkeys((*style.paint_order.split(), *_PARTS)))


class Painter:
    def __init__(self, scene: Scene, draw: DrawChildren) -> None:
        self._scene, self._draw = scene, draw

    def paint(
        self, value: Server | Color | str | None, opacity: float, style: Style, painted: Placed
    ) -> Paint | None:
        """A colour has the opacity in it. For other paints it is still to be applied."""
        paint = value if type(value) is Color else self._resolved(value, style, painted)
        if not isinstance(paint, Color):
            return paint if opacity else None
        if opacity < 1:
            paint = paint._replace(alpha=paint.alpha * opacity)
        return paint if paint.alpha else None

    def _resolved(self, value: Server | Color | str | None, style: Style, painted: Placed) -> Paint | None:
        if isinstance(value, Server):
            return self._served(value.url.address, painted) or self._resolved(value.fallback, style, painted)
        if not isinstance(value, str):
            return value or style.color
        context = painted.space.context
        if value == "none" or context is None:
            return None
        own = context.element.style
        context = Placed(context.element, context.space._replace(within=painted.space.within))
        return self._resolved(own.fill if value == "context-fill" else own.stroke, own, context)

    def _served(self, address: str, painted: Placed) -> Paint | None:
        server = self._scene.find(address, *GRADIENTS, "pattern")
        if server and server.tag == "pattern":
            return tiling_of(self._scene, server, painted, self._draw)
        return gradient_of(self._scene, server, painted) if server else None

    def fill(self, outline: Outline, style: Style, painted: Placed, even_odd: bool = False) -> list[Item]:
        paint = self.paint(style.fill, style.fill_opacity, style, painted)
        if type(paint) is Color:
            return [Shape(outline.placed(painted.space.matrix), paint, None, even_odd)]
        return [] if paint is None else self.fill_with(paint, outline, style, painted, even_odd)

    def fill_with(
        self, paint: Paint, outline: Outline, style: Style, painted: Placed, even_odd: bool = False
    ) -> list[Item]:
        path = outline.placed(painted.space.matrix)
        item = as_single_tile(paint, path, even_odd) if type(paint) is Tiling else None
        return _faded(item or Shape(path, paint, None, even_odd), paint, style.fill_opacity)

    def stroke(self, outline: Outline, style: Style, painted: Placed, path_length: float = 0.0) -> list[Item]:
        if style.stroke == "none" or not style.stroke_width:
            return []
        paint = self.paint(style.stroke, style.stroke_opacity, style, painted)
        if paint is None:
            return []
        matrix, base = painted.space.matrix, diagonal(painted.space.viewport)
        parts, keeps_width = split(matrix), style.vector_effect == "non-scaling-stroke"
        scale = style.total_zoom if keeps_width else parts.scale
        width = min(exact(style.stroke_width, base) * scale, FAR_PX)
        # A PDF would draw a width of 0 as thin as the device can.
        if width < 1e-4:
            return []
        dashes, offset = list[float](), 0.0
        if style.stroke_dasharray:
            self._scene.budget.spend_points(len(style.stroke_dasharray))
            scale *= outline.length() / path_length if path_length > 1e-9 else 1.0
            dashes, offset = _dashes(style, base, scale)
        is_even = keeps_width or parts.keeps_circles
        if not (is_even or isinstance(paint, Color)):
            paint = replace(paint, matrix=parts.rest.inverse() @ paint.matrix)
        cap, join, limit = style.stroke_linecap, style.stroke_linejoin, style.stroke_miterlimit
        stroke = Stroke(paint, width, cap, join, limit, tuple(dashes), offset)
        if is_even:
            return _faded(Shape(outline.placed(matrix), None, stroke), paint, style.stroke_opacity)
        group = Group([Shape(outline.placed(parts.scaling), None, stroke)], parts.rest)
        return [] if parts.is_far else _faded(group, paint, style.stroke_opacity)


def _dashes(style: Style, base: float, scale: float) -> tuple[list[float], float]:
    """With an offset within the first round, since readers differ over a negative one."""
    dashes = [max(0.0, min(exact(one, base) * scale, FAR_PX)) for one in style.stroke_dasharray]
    dashes *= 1 + len(dashes) % 2
    period = sum(dashes)
    if period < _MIN_DASHES_PX:
        return [], 0.0
    return dashes, exact(style.stroke_dashoffset, base) * scale % period


def _faded(item: Item, paint: Paint, opacity: float) -> list[Item]:
    return [item] if opacity == 1 or isinstance(paint, Color) else [Group([item], opacity=opacity)]
