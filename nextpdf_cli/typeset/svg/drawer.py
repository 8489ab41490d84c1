"""Walks an SVG's elements, and gives their items in the order of painting (SVG 2, 3)."""

import re
import weakref
from functools import partial

from ..css.values.pictures import CENTRE
from ..css.values.transforms import matrix_of
from ..display import Fill, Group, Item, Shape
from ..faults import Findings
from ..geometry import IDENTITY, Matrix, Point, Rect, scaling, translation
from . import limits
from .codes import as_code
from .elements import Element
from .filters import check_filter
from .links import linked
from .markers import MARKED, draw_markers
from .masking import clipped, masked
from .outlines import FAR_PX, rectangle
from .painting import Painter, paint_order
from .scene import Placed, Scene, Space, is_usable, lack, split
from .shapes import SHAPES, outline_of
from .structure import CONTAINERS, bounds_of, contents_of, is_drawn, rect_of, transform_of
from .text import Lettering
from .values import exact, fitting, transform_in

_FOREIGN = lack("SVG <foreignObject>", "use <text>, or lay the HTML over the SVG")
_ANIMATION = lack("SVG animation", "remove <animate> and <set>, and state the final values")
_is_animated = re.compile(r"<(?:set|animate(?:Transform|Motion)?)[ >]").search


def check_animation(findings: Findings, markup: str) -> None:
    """A bar that grows from nothing would be printed as nothing."""
    if _is_animated(markup):
        findings.meet(_ANIMATION)


class Drawer:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._depth = scene, 0
        # A cycle would keep the whole document until the garbage collector comes.
        self._painter = Painter(scene, partial(Drawer._children, weakref.proxy(self)))
        self._lettering = Lettering(scene, self._painter)

    def root(self, size: Point) -> list[Item]:
        """The page paints the box of an inline <svg>, with its background, opacity and CSS transform."""
        scene, root = self._scene, self._scene.elements.root
        style, zoom, box = root.style, root.style.total_zoom, Rect(0.0, 0.0, *size)
        if scene.is_file:
            scene.attend(root)
            if style.display == "none":
                return []
        placed = Placed(root, Space(scaling(zoom, zoom), Point(size.x / zoom, size.y / zoom)))
        items = self._container(placed)
        if name := root.attributes.get("data-code"):
            items = as_code(items, name)
        items = self._effects(placed, items) if scene.is_file else self._pixel_effects(placed, items)
        if (matrix := _root_transform(root, size, is_file=scene.is_file)) is not IDENTITY:
            clip = None if style.overflow_x == "visible" else box
            items = [Group(items, matrix, clip)] if is_usable(matrix) and not split(matrix).is_far else []
        background = style.background_color or style.color
        return [Fill(*box, background), *items] if scene.is_file and background.alpha else items

    def _children(self, parent: Element, space: Space) -> list[Item]:
        self._scene.attend(parent)
        return self._all(self._scene.children(parent), space)

    def _all(self, elements: list[Element], space: Space) -> list[Item]:
        if not is_usable(space.matrix):
            return []
        self._depth += 1
        limits.check_depth(self._depth)
        items: list[Item] = []
        for element in elements:
            if is_drawn(element):
                items += self._element(element, space)
        self._depth -= 1
        return items

    def _element(self, element: Element, space: Space) -> list[Item]:
        scene, style, tag = self._scene, element.style, element.tag
        if style.gaps or element.state.gaps:
            scene.attend(element)
        if not style.opacity:
            return []
        if (matrix := transform_of(scene, element, space.viewport)) is not IDENTITY:
            space = space.under(matrix)
            if not is_usable(space.matrix):
                return []
        placed = Placed(element, space)
        if tag in CONTAINERS:
            items = self._container(placed)
        elif tag == "text":
            items = self._lettering.draw(placed)
        elif style.visibility != "visible":
            return []
        elif tag in SHAPES:
            items = self._shape(placed)
        elif tag == "image":
            items = self._image(placed)
        else:
            # Mermaid leaves one without area or text for each edge that has no label.
            has_area = not rect_of(element, space.viewport).is_empty
            if element.node.text().strip() or (has_area and next(element.node.iter(), None) is not None):
                scene.meet(_FOREIGN)
            return []
        if style.opacity < 1 or style.clip_path or style.mask_element or style.has_mask or style.filter:
            return self._effects(placed, items)
        return items

    def _effects(self, placed: Placed, items: list[Item]) -> list[Item]:
        items = clipped(self._scene, placed.element, placed, self._pixel_effects(placed, items))
        opacity = placed.element.style.opacity
        return [Group(items, opacity=opacity)] if items and opacity < 1 else items

    def _pixel_effects(self, placed: Placed, items: list[Item]) -> list[Item]:
        if url := placed.element.style.filter:
            check_filter(self._scene, url.address)
        return masked(self._scene, placed, items, self._children)

    def _container(self, placed: Placed) -> list[Item]:
        element, space = placed
        children, viewport, matrix, clip = contents_of(self._scene, element, space.viewport)
        context = placed if element.tag == "use" else space.context
        inner = space.matrix if matrix is IDENTITY else space.matrix @ matrix
        items = self._all(children, Space(inner, viewport, context, space.within))
        if element.tag == "a":
            return linked(self._scene, element, space, items, bounds_of(self._scene, element, viewport))
        return [Group(items, clip=rectangle(clip).placed(space.matrix))] if clip and items else items

    def _shape(self, placed: Placed) -> list[Item]:
        element, style, painter = placed.element, placed.element.style, self._painter
        outline = outline_of(self._scene, element, placed.space.viewport)
        if outline is None:
            return []
        items: list[Item] = []
        for part in paint_order(style):
            if part == "fill":
                # Readers would draw a hairline for a fill without area.
                if outline.verbs != "ml":
                    items += painter.fill(outline, style, placed, style.fill_rule == "evenodd")
            elif part == "stroke":
                path_length = element.length("pathLength", 0.0) if style.stroke_dasharray else 0.0
                items += painter.stroke(outline, style, placed, path_length)
            elif (style.marker_start or style.marker_mid or style.marker_end) and element.tag in MARKED:
                items += draw_markers(self._scene, outline, placed, self._children)
        return items

    def _image(self, placed: Placed) -> list[Item]:
        """SVG 2, 12.3."""
        element, space = placed
        stated = (
            element.length("width", space.viewport.x, -1),
            element.length("height", space.viewport.y, -1),
        )
        width, height = (None if side < 0 else side for side in stated)
        if not element.href or width == 0 or height == 0:
            return []
        picture, parts = self._scene.picture(element.href), split(space.matrix)
        natural = picture.natural
        size = natural.sized(width, height, Point(300.0, 150.0))
        x, y = element.length("x", space.viewport.x), element.length("y", space.viewport.y)
        port = Rect(*(side * parts.scale for side in (x, y, x + size.x, y + size.y)))
        fit = element.attributes.get("preserveAspectRatio")
        own = Rect(0.0, 0.0, *(natural.sized(None, None, size) if natural.ratio else size))
        if port.is_empty or own.is_empty or parts.is_far:
            return []
        rect = fitting(own, port, fit).bounds(own)
        if rect.is_empty or max(map(abs, rect)) > FAR_PX:
            return []
        items = picture.draw(rect)
        self._spend_on(items)
        return [Group(items, parts.rest, None if port.grown(0.01).holds(rect) else port)]

    def _spend_on(self, items: list[Item]) -> None:
        """A kept picture is drawn at once, but is written out for each copy."""
        self._scene.budget.spend_elements(len(items))
        for item in items:
            if isinstance(item, Group):
                self._spend_on(item.items)
            elif isinstance(item, Shape):
                self._scene.budget.spend_points(len(item.path.numbers) // 2)


def _root_transform(root: Element, size: Point, is_file: bool) -> Matrix:
    """An outermost <svg> turns about its centre, as any box does."""
    style, text = root.style, root.attributes.get("transform")
    matrix = transform_in(text) if text and not style.transform else IDENTITY
    if is_file and style.transforms:
        matrix = matrix_of(style.transforms, *size) @ matrix
    if matrix is IDENTITY:
        return matrix
    x, y = map(exact, style.transform_origin or CENTRE, size)
    return translation(x, y) @ matrix @ translation(-x, -y)
