"""An <svg> in a page. The page's CSS styles it, and it may use parts of the page's other SVGs."""

from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from selectolax.lexbor import LexborNode

from ..cache import Recent
from ..css.cascade import State
from ..css.values.pictures import Url
from ..faults import Refused
from ..files import is_data
from ..geometry import Point
from ..picture import Picture, RasterPicture
from ..resources import Resources
from ..text.font import Font
from .drawer import Drawer, check_animation
from .drawing import Drawing, SvgPicture, with_kept_shapes
from .elements import Element, Elements
from .limits import Budget
from .scene import Outlines, Scene
from .values import natural_of


class _Borrowed(NamedTuple):
    markup: str
    state: State


@dataclass(slots=True, kw_only=True)
class _InlineDrawing(Drawing):
    fonts: dict[Font, None] = field(default_factory=dict)
    # What it was made from besides its own markup and state. None is for an id that the page lacks.
    borrowed: dict[str, _Borrowed | None] = field(default_factory=dict)
    images: dict[Url, Picture] = field(default_factory=dict)
    # It was made from something more, which cannot be compared.
    is_for_once: bool = False


class Inlines:
    def __init__(self, outlines: Outlines) -> None:
        self._outlines = outlines
        # A state stands for the stylesheets and for all that the element inherits.
        self._drawings: Recent[tuple[str, State, Point], _InlineDrawing] = Recent(
            128, 16 << 20, lambda one: one.size_bytes
        )
        self._pages: WeakKeyDictionary[Resources, Elements] = WeakKeyDictionary()

    def picture(self, node: LexborNode, state: State, resources: Resources) -> Picture:
        attributes = node.attributes

        def drawing_at(size: Point) -> Drawing:
            key = (node.html or "", state, size)
            drawing = self._drawings.get(key)
            if drawing is None or not self._still_holds(drawing, node, resources):
                drawing = self._drawn(Element(node, "svg", attributes, state, None), key[0], size, resources)
                if not drawing.is_for_once:
                    self._drawings.put(key, drawing)
            resources.fonts |= drawing.fonts
            return drawing

        clips = state.style.overflow_x != "visible"
        return SvgPicture(natural_of(attributes, state.style), 0, clips, resources.findings, drawing_at)

    def _still_holds(self, drawing: _InlineDrawing, node: LexborNode, resources: Resources) -> bool:
        return all(
            _borrowed(self._in_page(name, node, resources)) == before
            for name, before in drawing.borrowed.items()
        ) and all(resources.picture(url) == before for url, before in drawing.images.items())

    def _in_page(self, name: str, node: LexborNode, resources: Resources) -> Element | None:
        if resources not in self._pages:
            while node.parent is not None and node.parent.is_element_node:
                node = node.parent
            self._pages[resources] = Elements.from_top(node, resources.styling.cascade, resources.tree)
        found = self._pages[resources].by_id(name)
        return found if found and found.state.in_svg else None

    def _drawn(self, root: Element, markup: str, size: Point, resources: Resources) -> _InlineDrawing:
        drawing, cascade, budget = _InlineDrawing(), resources.styling.cascade, Budget()

        def find_outside(name: str) -> Element | None:
            found = self._in_page(name, root.node, resources)
            if name not in drawing.borrowed:
                drawing.borrowed[name] = borrowed = _borrowed(found)
                if borrowed:
                    budget.hold(len(borrowed.markup))
                    check_animation(drawing.findings, borrowed.markup)
            return found

        def load_picture(address: str) -> Picture:
            picture = resources.picture(url := Url(address, resources.base))
            if not isinstance(picture, RasterPicture):
                drawing.is_for_once = True
            elif not is_data(address):
                drawing.images[url] = picture
            budget.hold(picture.size_bytes)
            return picture

        scene = Scene(
            elements=Elements(root, cascade, resources.tree),
            surroundings=cascade.surroundings,
            findings=drawing.findings,
            fonts=drawing.fonts,
            load_picture=load_picture,
            outlines=self._outlines,
            budget=budget,
            find_outside=find_outside,
        )
        try:
            check_animation(drawing.findings, markup)
            drawing.items = with_kept_shapes(Drawer(scene).root(size))
        except Refused as refusal:
            drawing.findings.refuse(refusal)
            drawing.is_for_once = True
        drawing.is_for_once |= scene.elements.looked_around
        drawing.size_bytes = len(markup) + budget.size_bytes
        return drawing


def _borrowed(element: Element | None) -> _Borrowed | None:
    return _Borrowed(element.node.html or "", element.state) if element else None
