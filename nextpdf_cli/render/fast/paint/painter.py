"""Walks a page's fragments, and puts their operators in painting order."""

from dataclasses import dataclass, field

from ..boxes.images import Image
from ..boxes.model import CELL, GROUP, IMAGE, INLINE, ROW, Box, Marks
from ..layout.fragments import LINE, PLACEHOLDER, Fragment, RowCopy, Run, TableFragment
from ..layout.pages import Page
from .decorations import background, border_box, borders
from .shapes import Shape, filled, opacity, point, rectangle
from .tables import table_decorations
from .text import Edges, Foreground, TextPainter, overlap
from .transforms import transformation

_WITHOUT_INK = (LINE, PLACEHOLDER)
_NOWHERE: Edges = (0.0, 0.0, 0.0, 0.0)
# Finished layers that wait for their stacking context, each with its z-index.
Stacked = list[tuple[int, str]]


@dataclass
class PaintedPage:
    size: tuple[float, float]
    operators: str = ""
    marks: list[tuple[Box, Marks, Shape]] = field(default_factory=list)


class Layer:
    """What is painted together: block backgrounds, then floats, then text."""

    def __init__(self, stacked: Stacked, clip: Edges | None) -> None:
        self.stacked = stacked
        # What may be seen of it, if not everything.
        self.clip = clip
        self.backgrounds: list[str] = []
        self.floats: list[str] = []
        self.foreground = Foreground()


class Painter:
    def __init__(self) -> None:
        self.text = TextPainter()
        self.images: dict[str, tuple[str, Image]] = {}
        # The operators and paper size of each box with opacity, which is painted as one.
        self.groups: list[tuple[str, tuple[float, float]]] = []
        self._page = PaintedPage((0.0, 0.0))
        self._canvas: Box | None = None

    def page(self, page: Page, number: int, body: Box | None) -> PaintedPage:
        style, root = page.style.page, page.root
        self._page = PaintedPage(style.size)
        self.text.paper, self.text.page_number = style.size, number
        operators = [filled(style.background, rectangle(0, 0, *style.size))] if style.background.alpha else []
        # The background of the root, or else of the body, covers the page inside its margins.
        self._canvas = body if body and not root.style.has_background else root.box
        if self._canvas.style.background.alpha and self._canvas.style.visible:
            operators.append(filled(self._canvas.style.background, rectangle(*page.body)))
        for fragment in sorted((root, *page.margin_boxes), key=lambda one: one.style.z_index or 0):
            operators.append(self._layer(fragment, 0.0, 0.0, None, None))
        self._page.operators = "".join(operators)
        return self._page

    def _layer(
        self, fragment: Fragment, dx: float, dy: float, outer: Stacked | None, clip: Edges | None
    ) -> str:
        """A box that is painted as a whole. Unless it is a stacking context, it has `outer` for one."""
        style, clipping = fragment.style, ""
        matrix = transformation(fragment, dx, dy, self._page.size) if style.transform else ""
        if style.clips and (fragment.kind != IMAGE or style.radii or style.object_fit != "fill"):
            shape = border_box(fragment, dx, dy).inset(fragment.borders)
            clip = overlap((shape.x, shape.y, shape.x + shape.width, shape.y + shape.height), clip)
            clipping = f"{shape.path()}W n "
        layer = Layer([] if outer is None else outer, clip if style.opacity and not matrix else _NOWHERE)
        own = self._decorations(fragment, dx, dy) if style.decorated else ""
        self._content(fragment, dx, dy, layer)
        inside = [*layer.backgrounds, *layer.floats, *layer.foreground.operators]
        if outer is None and layer.stacked:
            layer.stacked.sort(key=lambda pair: pair[0])
            below = [operators for z_index, operators in layer.stacked if z_index < 0]
            inside = [*below, *inside, *(operators for _, operators in layer.stacked[len(below) :])]
        operators = f"{own}q {clipping}{''.join(inside)}Q\n"
        if matrix:
            operators = f"q {matrix}{operators}Q\n"
        if style.opacity == 1:
            return operators
        self.groups.append((operators, self._page.size))
        return f"q {opacity(style.opacity)}/G{len(self.groups) - 1} Do Q\n"

    def _decorations(self, fragment: Fragment, dx: float, dy: float) -> str:
        fill = "" if fragment.box is self._canvas else background(fragment, dx, dy)
        return fill + borders(fragment, dx, dy)

    def _content(self, fragment: Fragment, dx: float, dy: float, layer: Layer) -> None:
        if marks := fragment.box.marks:
            self._mark(fragment, marks, dx, dy)
        if fragment.kind == IMAGE:
            layer.foreground.operators.append(self._image(fragment, dx, dy))
        self._children(fragment, dx + fragment.dx, dy + fragment.dy, layer)

    def _children(self, parent: Fragment, dx: float, dy: float, layer: Layer) -> None:
        for child in parent.children:
            kind = child.kind
            if type(child) is Run:
                self.text.run(child, child.x + dx, child.y + dy, layer.foreground, layer.clip)
            elif kind in _WITHOUT_INK:
                self._children(child, dx + child.dx, dy + child.dy, layer)
            elif type(child) is RowCopy:
                self.text.row(child, dx, dy, layer.foreground, layer.clip)
            elif child.style.layered:
                self._set_apart(child, dx, dy, layer)
            elif kind == INLINE or (kind == IMAGE and child.box.inline_level):
                if child.style.decorated:
                    layer.foreground.add(self._decorations(child, dx, dy))
                self._content(child, dx, dy, layer)
            elif child.box.inline_level:
                layer.foreground.operators.append(
                    f"q {self._layer(child, dx, dy, layer.stacked, layer.clip)}Q\n"
                )
            else:
                if isinstance(child, TableFragment):
                    layer.backgrounds.append(table_decorations(child, dx, dy))
                elif child.style.decorated and kind not in (GROUP, ROW, CELL):
                    layer.backgrounds.append(self._decorations(child, dx, dy))
                self._content(child, dx, dy, layer)

    def _set_apart(self, fragment: Fragment, dx: float, dy: float, layer: Layer) -> None:
        style = fragment.style
        if not style.isolated and style.position == "static":
            layer.floats.append(self._layer(fragment, dx, dy, layer.stacked, layer.clip))
            return
        # Its place in the order comes before those of its descendants.
        at = len(layer.stacked)
        operators = self._layer(fragment, dx, dy, None if style.isolated else layer.stacked, layer.clip)
        layer.stacked.insert(at, (style.z_index or 0, operators))

    def _mark(self, fragment: Fragment, marks: Marks, dx: float, dy: float) -> None:
        shape = Shape(fragment.x + dx, fragment.y + dy, fragment.width, fragment.height)
        if fragment.kind == INLINE:
            # The whole height of the line can be clicked, and so can an image that stands out of it.
            tops, bottoms = [shape.y], [shape.y + shape.height]
            for inside, _, inside_dy in fragment.descendants(dx, dy):
                if inside.kind == IMAGE:
                    tops.append(inside.y + inside_dy)
                    bottoms.append(tops[-1] + inside.height)
            shape = shape._replace(y=min(tops), height=max(bottoms) - min(tops))
        self._page.marks.append((fragment.box, marks, shape))

    def _image(self, fragment: Fragment, dx: float, dy: float) -> str:
        style, image = fragment.style, fragment.box.image
        x, y, width, height, _ = Shape(
            fragment.x + dx, fragment.y + dy, fragment.width, fragment.height
        ).inset(fragment.insets)
        if not style.visible or width <= 0 or height <= 0:
            return ""
        if style.object_fit != "fill":
            scales = width / image.width, height / image.height
            fits = {
                "contain": min(scales),
                "cover": max(scales),
                "none": 1.0,
                "scale-down": min(1.0, *scales),
            }
            shown = image.width * fits[style.object_fit], image.height * fits[style.object_fit]
            x, y, width, height = x + (width - shown[0]) / 2, y + (height - shown[1]) / 2, *shown
        name, _ = self.images.setdefault(image.sha256, (f"/I{len(self.images)}", image))
        return f"q {width:.3f} 0 0 {height:.3f} {point(x, y + height)} cm {name} Do Q\n"
