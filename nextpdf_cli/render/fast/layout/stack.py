"""Stacks a box's children or lines down the page, until they end or the page does."""

from nextpdf_cli.errors import HandOver

from ..boxes.grid import BOTTOM
from ..boxes.model import FLEX, IMAGE, WRAPPER, Box, Table
from ..style.computed import AVOID, FORCE
from . import block, floats, inline, table
from .breaking import between, earlier_break
from .fragments import EPSILON, PLACEHOLDER, Area, Flow, Fragment, Gap, Token
from .sizes import sizes_of


class Stack:
    # Whether the box's own margins touch those of its first and last child.
    open_top = open_bottom = False
    resume: Token | None = None
    forces_break = has_flow = False
    # The last child that is in the flow or floats.
    _previous: Box | None = None

    def __init__(self, flow: Flow, box: Box, area: Area, y: float, gap: Gap, page_is_empty: bool) -> None:
        self.flow = flow
        self.box = box
        self.area = area
        self.y = y
        self.gap = gap
        self.page_is_empty = page_is_empty
        self.children: list[Fragment] = []

    def add_lines(self, token: Token | None, closing: float) -> bool:
        """`closing` is the padding and border that must fit below the last line. False if nothing fits."""
        flow, box, area, lines = self.flow, self.box, self.area, self.children
        self.y += self.gap.size()
        self.gap = Gap()
        limit = area.bottom + EPSILON
        while line := inline.next_line(flow, box, area, self.y, token):
            end = line.y + line.height
            token = line.resume
            if (end if token else end + closing) > limit and (lines or not self.page_is_empty):
                return self._break_before(line)
            lines.append(line)
            self.y, self.has_flow = end, True
            if token is None:
                break
        return True

    def _break_before(self, line: Fragment) -> bool:
        style, lines = self.box.style, self.children
        borrowed, following = style.widows - 1, line
        while borrowed and following.resume:
            after = inline.next_line(
                self.flow, self.box, self.area, following.y + following.height, following.resume
            )
            if after is None:
                break
            borrowed, following = borrowed - 1, after
        if borrowed <= len(lines) - style.orphans:
            del lines[len(lines) - borrowed :]
        elif not self.page_is_empty:
            return False
        self.resume = lines[-1].resume
        return True

    def add_blocks(self, token: Token | None) -> bool:
        """False if the whole box must go to the next page."""
        start, inner = token or (0, None)
        boxes = self.box.children
        for index in range(start, len(boxes)):
            child = boxes[index]
            style = child.style
            if style.absolute or style.running:
                self.children.append(
                    Fragment(PLACEHOLDER, child, self.area.x, self.y + self.gap.size(), 0.0, 0.0)
                )
                self.children[-1].index = index
                continue
            if self._previous and between(self._previous, child) == FORCE:
                self.resume, self.forces_break = (index, None), True
                return True
            fragment = self._float(child) if style.floated else self._block(child, inner)
            if fragment is None:
                return self._break_at(index, child)
            fragment.index, inner, self._previous = index, None, child
            self.children.append(fragment)
            if fragment.resume is not None and not style.floated:
                self.resume, self.forces_break = (index, fragment.resume), fragment.forces_break
                return True
        return True

    def _break_at(self, index: int, child: Box) -> bool:
        if self._previous and between(self._previous, child) == AVOID:
            if earlier := earlier_break(self.children):
                self.children, self.resume = earlier
                return True
            if not self.page_is_empty and not child.style.floated:
                return False
        self.resume = (index, None)
        return self._previous is not None or child.style.floated

    def _float(self, child: Box) -> Fragment | None:
        fragment = floats.place_float(self.flow, child, self.area, self.y + self.gap.size())
        end = (
            fragment.y - fragment.margin_top + fragment.height - fragment.insets[0] - fragment.insets[BOTTOM]
        )
        if end > self.area.bottom + EPSILON and (self.children or not self.page_is_empty):
            self.flow.floats.pop()
            return None
        return fragment

    def _block(self, child: Box, resume: Token | None) -> Fragment | None:
        flow, area = self.flow, self.area
        alone = self.page_is_empty and self._previous is None
        if self.open_top and not self.has_flow and (self.children or flow.floats):
            self._follow_first_margin(child)
        y, gap, float_count = self.y, self.gap, len(flow.floats)
        if child.kind in (IMAGE, FLEX) and gap.used:
            margin = sizes_of(child.style, area.width, area.height).margin_top
            gap.add(margin)
            y, gap = y + gap.size() - margin, Gap()
        fragment = self._place(child, area, y, gap, resume, alone)
        if fragment and not fragment.collapses_through and not alone:
            end, closing = fragment.y + fragment.height, fragment.insets[BOTTOM]
            bottom = area.bottom - closing - (0.0 if self.open_bottom else fragment.margin_bottom)
            if end > min(bottom, area.bottom) + EPSILON and not self._is_monolithic():
                del flow.floats[float_count:]
                if end - closing > area.bottom + EPSILON:
                    return None
                # Only what is below its content sticks out, so it may yet split above that.
                shorter = Area(area.x, area.width, area.height, bottom, area.is_root)
                fragment = self._place(child, shorter, y, gap, resume, alone)
        if fragment is None:
            del flow.floats[float_count:]
            return None
        if fragment.y >= floats.NEXT_PAGE:
            raise HandOver("an empty block that clears a float which splits across pages")
        if fragment.cleared or not fragment.collapses_through:
            self.y = fragment.y + fragment.height
        self.gap = fragment.gap or Gap()
        self.gap.add(fragment.margin_bottom)
        self.has_flow = True
        return fragment

    def _place(
        self, child: Box, area: Area, y: float, gap: Gap, resume: Token | None, alone: bool
    ) -> Fragment | None:
        if self.box.kind == WRAPPER and isinstance(child, Table):
            return table.place_table(self.flow, child, area, y + gap.size(), resume, alone)
        return block.place(self.flow, child, area, y, gap, resume, alone)

    def _is_monolithic(self) -> bool:
        style = self.box.style
        return self.box.inline_level or (
            style.clips and (style.overflow != "hidden" or style.height is not None)
        )

    def _follow_first_margin(self, child: Box) -> None:
        """The first child's margin may move the box's top, and with it the floats that came before."""
        margin = sizes_of(child.style, self.area.width, self.area.height).margin_top
        size = self.gap.size(0.0 if self.page_is_empty and self.flow.drops_top_margins else margin)
        shift = size - self.gap.size()
        for earlier in self.children:
            earlier.move(0.0, shift)
        if child.style.clear != "none" and floats.clear_line(self.flow, child.style.clear, self.y + size):
            for earlier in self.children:
                earlier.move(0.0, -shift)
            self.gap = Gap()
