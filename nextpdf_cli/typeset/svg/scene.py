"""What the drawing of one SVG reads, and the record of what it has read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from ..cache import Recent
from ..css.compute import Surroundings
from ..display import Item
from ..faults import Findings, Gap
from ..geometry import Matrix, Point, scaling
from ..picture import Blank, Natural, Picture
from ..text.font import Font
from .elements import Element, Elements
from .limits import Budget
from .outlines import FAR_PX, Outline

# By their path data.
Outlines = Recent[str, Outline]
# Each new one is compared with all the others.
_MAX_REFUSALS = 20


class Space(NamedTuple):
    """A user space. Items are not drawn in it but in pixels, where a PDF's few decimals are enough."""

    # To pixels from the picture's corner.
    matrix: Matrix
    # What percentages are of.
    viewport: Point
    # The <use> or the marked shape that `context-fill` means.
    context: "Placed | None" = None
    # The masks, patterns and markers that are being drawn. One that names itself is passed over.
    within: tuple[Element, ...] = ()

    def under(self, matrix: Matrix) -> "Space":
        return Space(self.matrix @ matrix, self.viewport, self.context, self.within)

    def inside(self, source: Element, matrix: Matrix) -> "Space":
        """For the content of a mask, a pattern or the like."""
        return Space(matrix, self.viewport, self.context, (*self.within, source))


class Placed(NamedTuple):
    element: Element
    space: Space


# Draws the children of an element.
DrawChildren = Callable[[Element, Space], list[Item]]


def lack(feature: str, way_out: str, quote: str = "") -> Gap:
    """WeasyPrint draws less of SVG than we do, and says nothing of what it leaves out."""
    return Gap(feature, quote, way_out=way_out, may_hand_over=False)


def is_usable(matrix: Matrix) -> bool:
    """What is flattened, or is larger than any number, shows nothing."""
    return abs(matrix.determinant) > 1e-18 and sum(map(abs, matrix)) < 1e12


class Split(NamedTuple):
    """A matrix as an even scale, and what is left to a group. Strokes, glyphs and images need that."""

    scale: float
    rest: Matrix

    @property
    def keeps_circles(self) -> bool:
        a, b, c, d, _, _ = self.rest
        return abs(a * a + b * b - c * c - d * d) + abs(a * c + b * d) < 1e-4

    @property
    def is_far(self) -> bool:
        return sum(map(abs, self.rest)) > FAR_PX

    @property
    def scaling(self) -> Matrix:
        return scaling(self.scale, self.scale)


def split(matrix: Matrix) -> Split:
    a, b, c, d, e, f = matrix
    scale = math.sqrt(abs(a * d - b * c))
    return Split(scale, Matrix(a / scale, b / scale, c / scale, d / scale, e, f))


@dataclass(eq=False, kw_only=True)
class Scene:
    elements: Elements
    surroundings: Surroundings
    findings: Findings
    load_picture: Callable[[str], Picture]
    # Those that its text is set in.
    fonts: dict[Font, None]
    outlines: Outlines
    budget: Budget
    is_file: bool = False
    # Finds an id in the page around an inline SVG.
    find_outside: Callable[[str], Element | None] = lambda _: None

    def meet(self, gap: Gap) -> None:
        if len(self.findings.refusals) < _MAX_REFUSALS:
            self.findings.meet(gap)

    def attend(self, element: Element) -> None:
        """Meets what its style asks for and is not implemented."""
        for gap in element.style.gaps + element.state.gaps:
            self.meet(gap)

    def children(self, element: Element) -> list[Element]:
        children = self.elements.children(element)
        self._spend_on(children)
        return children

    def _spend_on(self, elements: list[Element]) -> None:
        self.budget.spend_elements(len(elements))
        self.budget.spend_bytes(
            sum([len(text) for one in elements for text in one.attributes.values() if text])
        )

    def picture(self, address: str) -> Picture:
        return self.load_picture(address) if len(self.findings.refusals) < _MAX_REFUSALS else Blank(Natural())

    def find(self, address: str, *tags: str) -> Element | None:
        """With `tags`, only such an element. Its own ids come first, so that an SVG may be repeated."""
        address = address.strip()
        if address[:1] != "#":
            if address:
                feature = "an SVG's reference to another file"
                way_out = "copy that part into this SVG, or show the whole file with <image>"
                self.meet(lack(feature, way_out, f"the reference to {address[:200]!r}"))
            return None
        name = unquote(address[1:])
        found = self.elements.by_id(name) or self.find_outside(name)
        return found if found and (not tags or found.tag in tags) else None

    def copy_for(self, use: Element) -> Element | None:
        """None also where the copy would hold itself."""
        original = self.find(use.href)
        if original is None:
            return None
        ancestor: Element | None = use
        while ancestor:
            if ancestor.node.mem_id == original.node.mem_id:
                return None
            ancestor = ancestor.parent
        self._spend_on([original])
        return self.elements.copy(original, use)

    def inherited(self, server: Element, *tags: str) -> tuple[Element, list[Element]]:
        """A gradient or a pattern with the attributes that it takes through `href`, and the whole chain."""
        self._spend_on([server])
        chain = {server: None}
        attributes, last = server.attributes, server
        while (following := self.find(last.href, *tags)) and following not in chain:
            self._spend_on([following])
            chain[following], attributes, last = None, following.attributes | attributes, following
        return Element(server.node, server.tag, attributes, server.state, server.parent), list(chain)
