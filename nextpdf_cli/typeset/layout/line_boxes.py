"""Nests the parts of a line in their inline boxes, and aligns them up and down (CSS 2, 10.8)."""

from msgspec import Struct

from ..boxes.measures import rounded_up
from ..boxes.model import (
    BLOCK,
    Atomic,
    Box,
    Bullet,
    Close,
    Item,
    LineBreak,
    Open,
    Outside,
    Paragraph,
    TextItem,
)
from ..css.style import Style
from ..css.values.lengths import resolved
from ..geometry import FAR, Rect
from ..text.font import Extent
from ..text.shaper import Shaped
from .breaking import Breaker
from .model import BulletShape, Child, Fragment, InlineBox, Line, Placeholder, Run
from .sizes import margins_of, relative_shift

# Of a box that has nothing in it yet, and so gives the line no height.
_NO_EXTENT = Extent(-FAR, -FAR)


class Leaf(Struct, eq=False):
    """An item as it stands on a line. Of a text, that may be a part."""

    item: Item
    # The inline boxes around it, from the outermost.
    boxes: tuple[Box, ...]
    width: float = 0.0
    shaped: Shaped | None = None


class _Node(Struct, eq=False):
    """An inline box or an atomic one, while its place is worked out. The line itself is the root."""

    style: Style
    extent: Extent
    children: "list[_Node | Run | BulletShape | Placeholder]"
    made: InlineBox | Fragment | None = None
    # Of its baseline, below its parent's.
    drop: float = 0.0
    # "top" or "bottom", if it is aligned with the line and not with its parent.
    edge: str = ""

    def include(self, above: float, below: float) -> None:
        own_above, own_below = self.extent
        if above > own_above or below > own_below:
            self.extent = Extent(max(above, own_above), max(below, own_below))


class Nesting:
    """For one line."""

    def __init__(
        self, breaker: Breaker, paragraph: Paragraph, items: list[Item], *, has_quirk: bool, aligns_tops: bool
    ) -> None:
        """`items` are those on the line. With `aligns_tops`, all atomic boxes hang from its top."""
        self._breaker = breaker
        self._paragraph = paragraph
        self._has_quirk = has_quirk
        self._aligns_tops = aligns_tops
        # The boxes that have their left edge on this line, and their right one.
        self._lefts: set[Box] = set()
        self._rights: set[Box] = set()
        for item in items:
            if isinstance(item, (Open, Close)) and item.has_edge:
                is_left = (type(item) is Open) != (item.style.direction == "rtl")
                (self._lefts if is_left else self._rights).add(item.box)
        style = paragraph.style
        # Quirks Mode, 3.3: a box without text of its own gives the line no height.
        strut = _NO_EXTENT if has_quirk and style.display != "list-item" else style.line
        # The root and the open boxes' nodes; and those boxes.
        self._stack = [_Node(style, strut, [])]
        self._boxes: tuple[Box, ...] = ()
        self._at_edges: list[_Node] = []
        self._x = 0.0

    def fill(self, line: Line, leaves: list[Leaf], x: float, space: float, *, is_phantom: bool) -> None:
        """Gives the line its children and its height. The leaves run from `x`; `space` widens each space."""
        self._x = x
        for at, leaf in enumerate(leaves):
            if leaf.boxes != self._boxes:
                self._enter_boxes_of(leaves, at)
            if type(leaf.item) is LineBreak and not any(one.width for one in leaves):
                # A line of nothing but <br> is as tall as one of text.
                self._stack[-1].include(*self._stack[-1].style.line)
            self._add(leaf, space)
        while self._boxes:
            self._close(is_rightmost=True)
        root = self._stack[0]
        above, below = (0.0, 0.0) if root.extent is _NO_EXTENT else root.extent
        for node in self._at_edges:
            missing = max(sum(node.extent) - above - below, 0.0)
            if node.edge == "top":
                below += missing
            else:
                above += missing
        if not is_phantom:
            line.baseline, line.height = above, above + below
        line.children = _settled(root, line.baseline, line.height)

    def _enter_boxes_of(self, leaves: list[Leaf], at: int) -> None:
        """Reordering may part a box, whose first part then has its left edge, and its last the right."""
        wanted = leaves[at].boxes
        while self._boxes != wanted[: len(self._boxes)]:
            box = self._boxes[-1]
            is_parted = self._paragraph.is_bidi and any(box in leaf.boxes for leaf in leaves[at:])
            self._close(is_rightmost=not is_parted)
        for box in wanted[len(self._boxes) :]:
            self._open(box)

    def _open(self, box: Box) -> None:
        style, base = box.style, self._breaker.width
        has_left = box in self._lefts
        self._lefts.discard(box)
        insets = box.insets_of(base)
        self._x += margins_of(style, base).left * has_left
        # Until the baseline is known, the rectangle's top and bottom hold only the insets.
        made = InlineBox(box, Rect(self._x, -insets.top, 0.0, insets.bottom), [], has_left, has_right=False)
        if style.position == "relative":
            made.shift = relative_shift(style, base, self._breaker.base_height)
        self._x += insets.left * has_left
        has_strut = not self._has_quirk or insets.left or insets.right
        self._stack.append(_Node(style, style.line if has_strut else _NO_EXTENT, [], made))
        self._boxes += (box,)

    def _close(self, *, is_rightmost: bool) -> None:
        node, box, base = self._stack.pop(), self._boxes[-1], self._breaker.width
        self._boxes = self._boxes[:-1]
        made = node.made
        assert isinstance(made, InlineBox)
        made.has_right = is_rightmost and box in self._rights
        self._x += box.insets_of(base).right * made.has_right
        left, top, _, bottom = made.rect
        made.rect = Rect(left, top, self._x, bottom)
        self._x += margins_of(box.style, base).right * made.has_right
        self._align(node)

    def _add(self, leaf: Leaf, space: float) -> None:
        item, shaped, parent = leaf.item, leaf.shaped, self._stack[-1]
        style, width = item.style, leaf.width
        if isinstance(item, TextItem) and shaped and shaped.text:
            width = rounded_up(width + space * shaped.text.count(" "))
            space += style.word_spacing
            parent.children.append(Run(self._x, 0.0, style, item.font, shaped, width, space, item.content))
            parent.include(*(item.font.normal_line_of(shaped) if style.line_pixels is None else style.line))
        elif isinstance(item, Atomic):
            self._add_atomic(item)
        elif isinstance(item, Outside):
            parent.children.append(self._placeholder(item))
        elif isinstance(item, Bullet):
            x = self._x + (width - 8 if self._paragraph.rtl else 0.0)
            parent.children.append(BulletShape(x, 0.0, style, item.shape))
            parent.include(*style.line)
        elif width:
            parent.include(*style.line)
        self._x += width

    def _placeholder(self, item: Outside) -> Placeholder:
        rtl = self._paragraph.rtl
        if item.style.was_inline:
            return Placeholder(item.box, self._x, 0.0, across=rtl)
        # It would have been a block, on the next line if this one has begun.
        has_begun = self._stack[-1].children or self._stack[0].children
        return Placeholder(item.box, 0.0, FAR if has_begun else 0.0, self._breaker.width, across=rtl)

    def _add_atomic(self, item: Atomic) -> None:
        """10.8.1: an inline-block stands on its last line. Without one, or if it scrolls, on its margin."""
        fragment, style, box = self._breaker.atomic(item), item.style, item.box
        margins = margins_of(style, self._breaker.width)
        baseline = fragment.baseline
        if box.kind is BLOCK and not (box.is_control and box.name != "textarea"):
            baseline = fragment.last_baseline if style.overflow_x in ("visible", "clip") else None
        above = margins.top + (fragment.height + margins.bottom if baseline is None else baseline)
        extent = Extent(above, margins.top + fragment.height + margins.bottom - above)
        self._align(_Node(style, extent, [], fragment.at(self._x + margins.left, margins.top - above)))

    def _align(self, node: _Node) -> None:
        """Adds a finished node to its parent."""
        parent, align = self._stack[-1], node.style.vertical_align
        parent.children.append(node)
        if node.extent is _NO_EXTENT:
            return
        if align in ("top", "bottom") or (self._aligns_tops and isinstance(node.made, Fragment)):
            node.edge = "bottom" if align == "bottom" and not self._aligns_tops else "top"
            self._at_edges.append(node)
            return
        if align != "baseline":
            node.drop = _drop(node, parent.style)
        parent.include(node.extent.above - node.drop, node.extent.below + node.drop)


def _drop(node: _Node, parent: Style) -> float:
    """10.8.1. How far `sub` and `super` go is Chromium's choice."""
    above, below = node.extent
    match node.style.vertical_align:
        case "sub":
            return parent.font_size / 5 + 1
        case "super":
            return -(parent.font_size / 3 + 1)
        case "middle":
            return (above - below) / 2 - (parent.font.x_height / 2 + 0.5) // 1
        case "text-top":
            return above - parent.font.extent.above
        case "text-bottom":
            return parent.font.extent.below - below
        case str():
            # `-webkit-baseline-middle`, for <img align=middle>.
            return (above - below) / 2
        case length:
            return -resolved(length, sum(node.style.line))


def _settled(node: _Node, baseline: float, line_height: float) -> list[Child]:
    """A node's children, now that it is known where its baseline is in the line."""
    children: list[Child] = []
    for child in node.children:
        if isinstance(child, _Node):
            children.append(_settled_box(child, baseline, line_height))
        else:
            child.y = min(child.y, line_height) if isinstance(child, Placeholder) else baseline
            children.append(child)
    return children


def _settled_box(node: _Node, parents_baseline: float, line_height: float) -> InlineBox | Fragment:
    baseline, made = parents_baseline + node.drop, node.made
    if node.edge:
        baseline = node.extent.above if node.edge == "top" else line_height - node.extent.below
    if isinstance(made, Fragment):
        made.y += baseline
        return made
    assert made
    # 10.6.1: its content area is as tall as its font, whatever its line's height.
    above, below = node.style.font.extent
    left, top, right, bottom = made.rect
    made.rect = Rect(left, baseline - above + top, right, baseline + below + bottom)
    made.children = _settled(node, baseline, line_height)
    return made
