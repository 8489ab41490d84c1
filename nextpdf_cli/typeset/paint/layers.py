"""What orders and encloses items: phases, stacking contexts, clips and effects (CSS 2, appendix E)."""

from msgspec import Struct

from ..boxes.model import TABLE
from ..css.values.lengths import resolved
from ..css.values.pictures import CENTRE, ClipShape
from ..css.values.transforms import matrix_of
from ..display import Group, Item, Meaning
from ..faults import Findings, Gap
from ..geometry import FAR, NO_SIDES, Path, Rect, translation
from ..layout.model import Fragment
from .decoration import whole_rect
from .shapes import clip_shape, clip_within, radii_of

_SCROLLS = ("auto", "scroll")
# Far enough to hold any page, and near enough for every reader.
_UNCLIPPED_PX = 20_000.0


class Phases:
    """Within a stacking context all backgrounds are painted first, then floats, text and outlines."""

    __slots__ = ("blocks", "floats", "inlines", "outlines")

    def __init__(self) -> None:
        self.blocks: list[Item] = []
        self.floats: list[Item] = []
        self.inlines: list[Item] = []
        self.outlines: list[Item] = []


class Layer(Struct):
    """A positioned box, or a stacking context."""

    z_index: int
    items: list[Item]


class Wrap(Struct):
    """What a box puts around its content."""

    clip: Rect | Path | None
    meaning: Meaning | None

    def around(self, items: list[Item]) -> list[Item]:
        return [Group(items, clip=self.clip, meaning=self.meaning)] if items else []


class Scope(Struct):
    """What a box has from those around it. Never changed once made."""

    # Those of the nearest stacking context.
    layers: list[Layer]
    # It is shown again, or is in the page's margin, and so is no part of the document's text.
    is_repeat: bool
    # What is painted here cannot make the document wider.
    is_contained: bool = False
    # Between that context and here; and those of them that an absolute box does not escape.
    wraps: tuple[Wrap, ...] = ()
    absolute_wraps: tuple[Wrap, ...] = ()


def stacked(behind: list[Item], phases: Phases, layers: list[Layer]) -> list[Item]:
    """E.2. `behind` is the context's own background."""
    items = list(behind)
    over: list[Item] = []
    for layer in sorted(layers, key=lambda layer: layer.z_index):
        (items if layer.z_index < 0 else over).extend(layer.items)
    return [*items, *phases.blocks, *phases.floats, *phases.inlines, *phases.outlines, *over]


def wrapped(items: list[Item], wraps: tuple[Wrap, ...]) -> list[Item]:
    for wrap in reversed(wraps):
        items = wrap.around(items)
    return items


def wrap_of(fragment: Fragment, rect: Rect) -> Wrap:
    """For a box that clips its content, or whose content leaves it. `rect` is its border box."""
    box, style = fragment.box, fragment.box.style
    if not style.clips:
        if fragment.has_ended:
            rect = rect._replace(bottom=-FAR)
        if style.pulls or style.width == 0:
            return Wrap(None, Meaning("overlay", rect))
        return Wrap(None, Meaning("spill", rect, box.describe()))
    if fragment.has_ended:
        return Wrap(None, None)
    rect = (rect if fragment.is_first and fragment.is_last else whole_rect(fragment, rect)).snapped()
    # A collapsed border lies half outside the table, and is not cut.
    border = box.border if box.kind is not TABLE or box.border is style.border else NO_SIDES

    def along(values: tuple[str, ...]) -> Rect:
        """The padding box along each axis whose `overflow` is one of these, and no bound along the other."""
        inner, far = rect.inset(border), rect.grown(_UNCLIPPED_PX)
        across, down = (inner if one in values else far for one in (style.overflow_x, style.overflow_y))
        return Rect(across.left, down.top, across.right, down.bottom)

    is_one_way = (style.overflow_x == "visible") != (style.overflow_y == "visible")
    clip = along(("clip",)) if is_one_way else clip_within(rect, radii_of(style, rect), border)
    scrolls = style.overflow_x in _SCROLLS or style.overflow_y in _SCROLLS
    return Wrap(clip, Meaning("scroller", along(_SCROLLS), box.describe()) if scrolls else None)


def effects_of(fragment: Fragment, rect: Rect, findings: Findings) -> Group:
    """An empty group with a layer's opacity, transform and clip. `rect` is its border box."""
    style = fragment.box.style
    group = Group([], opacity=style.opacity)
    if style.transforms:
        origin = style.transform_origin or CENTRE
        x, y = rect.left + resolved(origin.x, rect.width), rect.top + resolved(origin.y, rect.height)
        own = matrix_of(style.transforms, rect.width, rect.height)
        group.transform = translation(x, y) @ own @ translation(-x, -y)
    if isinstance(style.clip_path, ClipShape):
        group.clip = clip_shape(style.clip_path, rect)
    elif style.clip and style.is_absolute:
        # CSS 2, 11.1.2: `auto` is the box's own edge.
        edges = zip(style.clip, (0.0, rect.width, rect.height, 0.0), strict=True)
        top, right, bottom, left = (edge if stated is None else stated for stated, edge in edges)
        group.clip = Rect(left, top, right, bottom).moved(rect.left, rect.top).snapped()
    elif style.clip_path:
        findings.meet(Gap("CSS clip-path: url() on HTML", way_out="use polygon(), circle() or inset()"))
    if style.position == "fixed" and (style.z_index or 0) >= 0:
        group.meaning = Meaning("fixed", rect)
    elif style.is_absolute or style.transforms or fragment.shift or style.z_index is not None:
        group.meaning = Meaning("overlay", rect)
    return group
