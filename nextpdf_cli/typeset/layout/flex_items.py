"""How large flex items are along the main axis. The numbers are the sections of CSS Flexbox 1."""

from msgspec import Struct

from ..boxes.model import TABLE, Box
from ..css.values.boxes import Alignment
from ..css.values.lengths import Relative, on_grid
from ..geometry import FAR, Sides
from .alignment import align_self, gap_of
from .floats import SLACK
from .frame import Frame
from .model import CONTENT, Constraints, Context
from .sizes import (
    Limits,
    height_by_ratio,
    height_limits,
    margins_of,
    ratio_of,
    replaced_width,
    stated_width,
    stretched_width,
    used_width,
    width_by_ratio,
    width_limits,
)

# 4.5: a box that scrolls has no automatic minimum.
_NOT_SCROLLING = ("visible", "clip")


class Item(Struct, eq=False):
    """Sizes are of the border box."""

    box: Box
    margins: Sides
    insets: Sides
    align: Alignment
    # It fills its line, across the main axis.
    stretches: bool
    # Along the main axis: its margins, its border and padding, its limits, its base size, and its size.
    main_margins: float
    main_insets: float
    limits: Limits
    base: float = 0.0
    size: float = 0.0
    # In a column: its width, and whether percentages in it have a base (9.8).
    width: float = 0.0
    has_definite_size: bool = True


class MainAxis:
    def __init__(self, context: Context, frame: Frame) -> None:
        style = frame.box.style
        self._context = context
        self._frame = frame
        self.is_row = style.flex_direction.startswith("row")
        self.wraps = style.flex_wrap != "nowrap"
        # What the items' percentages are of.
        self.width = frame.inner_width
        self.base_height = frame.base_height if frame.wanted is not None or style.aspect_ratio else None
        self.gap = (
            gap_of(style.column_gap, self.width) if self.is_row else gap_of(style.row_gap, self.base_height)
        )

    def item(self, box: Box) -> Item:
        """9.2, step 3: with its base size, and its hypothetical size as its size."""
        item = self._row_item(box) if self.is_row else self._column_item(box)
        item.size = item.limits.clamp(item.base)
        return item

    def _row_item(self, box: Box) -> Item:
        context, style = self._context, box.style
        margins, insets = margins_of(style, self.width), box.insets_of(self.width)
        align = align_self(style, self._frame.box.style)
        stretches = _stretches(align, style.height, style.margin_top, style.margin_bottom)
        outside, across = margins.left + margins.right, insets.left + insets.right
        available = self.width - outside
        limits = width_limits(context, box, across, self.width, available)
        item = Item(box, margins, insets, align, stretches, outside, across, limits)
        by_ratio = self._width_by_ratio(item) if box.picture or style.aspect_ratio else None
        base = limits.wanted if style.flex_basis is None else None
        if style.flex_basis not in (None, "content"):
            base = stated_width(context, box, style.flex_basis, across, self.width, available)
        if base is None:
            base = context.content_widths(box).most + across if by_ratio is None else by_ratio
        item.base = base
        if box.kind is TABLE or (style.min_width is None and style.overflow_x in _NOT_SCROLLING):
            content = (
                by_ratio
                if box.picture and by_ratio is not None
                else context.content_widths(box).least + across
            )
            # CSS Sizing 3, 5.2.2: an image or a field of percentage width can be squeezed to nothing.
            can_vanish = (box.picture or box.control_size) and isinstance(style.width, Relative)
            _add_automatic_minimum(item, content, across if can_vanish else limits.wanted)
        return item

    def _width_by_ratio(self, item: Item) -> float | None:
        """From its height, if that is known; or else a picture's own."""
        box = item.box
        if ratio := ratio_of(box):
            heights = height_limits(box.style, item.insets, self.base_height)
            height = heights.wanted
            if item.stretches and not self.wraps and self._frame.inner_height is not None:
                height = self._frame.inner_height - item.margins.top - item.margins.bottom
            if height is not None:
                return width_by_ratio(box, item.insets, heights.clamp(height), ratio)
        if not box.picture:
            return None
        available = self.width - item.main_margins
        return replaced_width(self._context, box, self.width, self.base_height, available, ignores_width=True)

    def _column_item(self, box: Box) -> Item:
        context, style = self._context, box.style
        margins, insets = margins_of(style, self.width), box.insets_of(self.width)
        align = align_self(style, self._frame.box.style)
        stretches = _stretches(align, style.width, style.margin_left, style.margin_right)
        down, limits = insets.top + insets.bottom, height_limits(style, insets, self.base_height)
        item = Item(box, margins, insets, align, stretches, margins.top + margins.bottom, down, limits)
        available = self.width - margins.left - margins.right
        if stretches and not self.wraps:
            item.width = stretched_width(context, box, available, self.width)
        else:
            item.width = used_width(context, box, available, self.width, self.base_height, shrinks=True)
        basis = style.flex_basis
        base = limits.wanted if basis is None else None
        if isinstance(basis, Relative):
            basis = None if self.base_height is None else basis.of(self.base_height)
        if isinstance(basis, float):
            base = max(basis, down) if style.box_sizing == "border-box" else basis + down
        item.has_definite_size = base is not None or self.base_height is not None
        item.base = self._content_height(item) if base is None else base
        if box.kind is TABLE or (style.min_height is None and style.overflow_y in _NOT_SCROLLING):
            _add_automatic_minimum(
                item, item.base if base is None else self._content_height(item), limits.wanted
            )
        return item

    def _content_height(self, item: Item) -> float:
        box, ratio = item.box, item.box.style.aspect_ratio
        constraints = Constraints(item.width, self.width, self.base_height, CONTENT)
        height = self._context.whole(box, constraints).height
        if ratio and not box.picture:
            return max(height, height_by_ratio(box, item.insets, item.width, ratio.value))
        return height

    def used(self, line: list[Item]) -> float:
        """By these items, with their margins and the gaps."""
        return sum([item.size + item.main_margins for item in line]) + self.gap * (len(line) - 1)

    def lines(self, items: list[Item], room: float) -> list[list[Item]]:
        """9.3."""
        if not self.wraps:
            return [items] if items else []
        lines: list[list[Item]] = []
        used = 0.0
        for item in items:
            used += self.gap + item.size + item.main_margins
            if not lines or used > room + SLACK:
                lines.append([])
                used = item.size + item.main_margins
            lines[-1].append(item)
        return lines

    def flex(self, line: list[Item], main: float) -> None:
        """9.7: grows or shrinks the items until they fill `main`, or have reached their limits."""
        grows = self.used(line) < main
        # The items that are not frozen, with their factors.
        if grows:
            flexible = {one: one.box.style.flex_grow for one in line if one.base <= one.size}
        else:
            flexible = {one: one.box.style.flex_shrink for one in line if one.base >= one.size}
        flexible = {item: factor for item, factor in flexible.items() if factor}
        first_free = None
        while flexible:
            for item in flexible:
                item.size = item.base
            free = main - self.used(line)
            first_free = free if first_free is None else first_free
            # Factors that add up to less than 1 take only that part of the free space.
            if (total := sum(flexible.values())) < 1 and abs(first_free * total) < abs(free):
                free = first_free * total
            weights = flexible
            if not grows:
                weights = {item: factor * (item.base - item.main_insets) for item, factor in flexible.items()}
            weight = sum(weights.values())
            # By how much its limits have made each larger.
            violations = {}
            for item, own in weights.items():
                wanted = item.base + (on_grid(free * own / weight) if weight else 0.0)
                item.size = item.limits.clamp(wanted)
                violations[item] = item.size - wanted
            total = sum(violations.values())
            flexible = {
                item: flexible[item] for item, own in violations.items() if total and own * total <= 0
            }


def _stretches(align: Alignment, size: object, margin_before: object, margin_after: object) -> bool:
    """9.4, step 11. The size and the margins are its style's, across the main axis; None is `auto`."""
    has_auto_margin = margin_before is None or margin_after is None
    return align.keyword in ("normal", "stretch") and size is None and not has_auto_margin


def _add_automatic_minimum(item: Item, content: float, stated: float | None) -> None:
    """4.5. A table is never smaller than its content."""
    limits = item.limits
    if item.box.kind is not TABLE:
        content = min(content, limits.most, FAR if stated is None else stated)
    limits.least = max(limits.least, content)
