"""Puts a block below the one before it: its margins (CSS 2, 8.3.1), its clearance (9.5.2) and its width."""

from ..boxes.model import BLOCK, TABLE, Box
from ..geometry import FAR, Sides
from .floats import SLACK
from .flow import Flow
from .model import NO_STRUT, Break, Constraints, Fragment, Strut
from .plain_blocks import block_of_lines
from .sizes import margins_of, used_width

# How much of the free width the values of HTML's `align` put before a block (HTML, 15.2).
_ALIGNED = {"-webkit-left": 0.0, "-webkit-center": 0.5, "-webkit-right": 1.0}
_JUSTIFIED = {"center": 0.5, **dict.fromkeys(("end", "self-end", "flex-end", "right"), 1.0)}


class Placer:
    """It knows nothing of where a break is best. `stacking.Stack` adds that."""

    __slots__ = ("drops_margins", "floor", "flow", "margins_done", "strut")

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        # The margins since the last content.
        self.strut = NO_STRUT
        # The next child's top margin has been counted by an ancestor; or, with `drops_margins`, is dropped.
        self.margins_done = flow.frame.constraints.margins_done and not flow.frame.top
        self.drops_margins = False
        # The content reaches at least this far, whatever margins collapse.
        self.floor = -FAR

    def place(self, child: Box, resume: Break | None, room: float) -> Fragment | None:
        """None if it would begin past the end of the fragmentainer."""
        flow, style = self.flow, child.style
        margins = style.margins or style.margins_of(flow.width)
        strut, y = self.strut, flow.y
        if not self.margins_done:
            if margins.top:
                strut = strut.plus(margins.top)
            if child.shares_context and child.children:
                strut = self._with_leading(strut, child, flow.width, set())
            y += strut.size
        has_clearance = False
        if flow.floats and style.clear != "none" and not resume:
            cleared = flow.clearance(style.clear)
            # In Chromium an empty block parts the margins around it, even if they would clear the float.
            has_clearance = cleared > (min(y, flow.y) if child.is_empty else y)
            y = max(y, cleared)
        # Below a float that goes on to the next page, y is about `FAR`.
        if y > room + SLACK and not flow.at_top and (not child.is_empty or y > FAR / 2):
            if flow.fragmentainer:
                flow.fragmentainer.lacks(y - room + 1)
            return None
        if y > FAR / 2:
            return None
        if at_top := flow.at_top and (y <= flow.y or y > room):
            # A margin that is taller than the page gives way.
            y = min(y, max(room - 1, flow.y))
        fragment, paragraph = None, child.paragraph
        if paragraph and paragraph.is_plain and style.follows_flow and not (resume or flow.floats):
            # The short way for most blocks, which needs no constraints.
            width, insets = flow.width - margins.left - margins.right, child.insets
            if child.shares_context and insets and width > insets.left + insets.right:
                fragment = block_of_lines(flow.context, child, paragraph, width, flow.width, room - y)
        if fragment:
            fragment.x, fragment.y = flow.left + margins.left, y
        elif not (fragment := self._constrained(child, resume, y, room, at_top)):
            return None
        if fragment.resume and fragment.resume.has_ended:
            flow.add_piece(fragment)
        else:
            flow.children.append(fragment)
        if fragment.baseline is not None:
            if flow.baseline is None:
                flow.baseline = fragment.y + fragment.baseline
            # CSS 2, 10.8.1: an inline-block stands on its last line, but not on one in a table or a scroller.
            if child.kind is not TABLE and fragment.last_baseline is not None:
                last = fragment.height + margins.bottom if style.clips else fragment.last_baseline
                flow.last_baseline = fragment.y + last
        if not child.is_empty:
            flow.y = fragment.y + fragment.height
            self.strut = fragment.trailing.plus(margins.bottom) if margins.bottom else fragment.trailing
            self.margins_done = flow.at_top = False
        elif has_clearance:
            self._pass_cleared(margins, y)
        else:
            self.strut = strut if self.margins_done else strut.plus(margins.bottom)
        return fragment

    def _constrained(
        self, child: Box, resume: Break | None, y: float, room: float, at_top: bool
    ) -> Fragment | None:
        flow = self.flow
        constraints = Constraints(0.0, flow.width, flow.frame.base_height)
        if flow.fragmentainer:
            constraints.fragmentainer, constraints.resume = flow.fragmentainer, resume
            constraints.at_top = at_top
        if flow.floats and not child.shares_context:
            return self._beside_floats(child, constraints, y, room)
        return self._lay_out(child, constraints, flow.left, flow.width, y, room)

    def _pass_cleared(self, margins: Sides, y: float) -> None:
        """Goes on after an empty block that clears a float at `y`."""
        if self.drops_margins and self.margins_done:
            self.flow.y = y
            self.flow.at_top = False
            return
        # Its margins still collapse with those that follow, from where its top margin began.
        self.flow.y = y - max(margins.top, 0.0)
        self.strut = NO_STRUT.plus(margins.top).plus(margins.bottom)
        self.margins_done = False
        self.floor = y

    def _lay_out(
        self, child: Box, constraints: Constraints, left: float, width: float, y: float, room: float
    ) -> Fragment:
        """Within `width` from `left`. It completes the constraints."""
        flow, style, insets = self.flow, child.style, child.insets
        margins = style.margins or style.margins_of(flow.width)
        x = left + margins.left
        used = available = width - margins.left - margins.right
        takes_all = style.has_auto_width and child.kind is BLOCK and not child.is_control
        if not (takes_all and insets and available > insets.left + insets.right):
            used = used_width(
                flow.context, child, available, flow.width, constraints.base_height, shrinks=False
            )
            if used != available:
                x += self._offset(child, available - used)
                flow.is_too_wide |= used > available + 1 and used > width + 1
        constraints.width = used
        if room < FAR:
            constraints.room = room - y
        if child.shares_context:
            constraints.floats = flow.floats
            constraints.x, constraints.y = flow.origin_x + x, flow.origin_y + y
            constraints.margins_done = True
        elif room == FAR and style.display != "table":
            return flow.context.whole(child, constraints).at(x, y)
        fragment = flow.context.lay_out(child, constraints)
        fragment.x, fragment.y = x, y
        return fragment

    def _offset(self, child: Box, free: float) -> float:
        """How much of the width that it leaves free goes before it (CSS 2, 10.3.3)."""
        style, parent = child.style, self.flow.frame.box.style
        if free > 0:
            if style.margin_left is None:
                return free / 2 if style.margin_right is None else free
            if style.margin_right is None:
                return 0.0
            share = _ALIGNED.get(parent.text_align, _JUSTIFIED.get(style.justify_self.keyword))
            if share is not None:
                return free * share
        return free if parent.direction == "rtl" else 0.0

    def _beside_floats(self, child: Box, constraints: Constraints, y: float, room: float) -> Fragment | None:
        """CSS 2, 9.5: a box that starts a formatting context does not overlap a float.

        None if it must wait for a float that goes on to the next page.
        """
        flow, margins = self.flow, margins_of(child.style, self.flow.width)
        left = flow.origin_x + flow.left
        right = left + flow.width
        # The stretch in which floats count. It is known only once the box has been laid out.
        height = 0.0
        while y <= max(room, flow.y):
            top = flow.origin_y + y
            gap = flow.floats.gap(top, height, left, right)
            # Its margins may lie under the floats.
            start = max(gap.left - left - margins.left, 0.0) if gap.left > left else 0.0
            end = max(right - gap.right - margins.right, 0.0) if gap.right < right else 0.0
            fragment = self._lay_out(child, constraints, flow.left + start, flow.width - start - end, y, room)
            if fragment.height > height and flow.floats.gap(top, fragment.height, left, right) != gap:
                height = fragment.height
                continue
            x = flow.origin_x + fragment.x
            is_past_gap = x + fragment.width > gap.right + SLACK
            hits_left = gap.left > left and (is_past_gap or x < gap.left - SLACK)
            hits_right = gap.right < right and (is_past_gap or x < gap.left - SLACK + min(margins.left, 0))
            lower = flow.floats.next_top(top, height) if hits_left or hits_right else None
            if lower is None:
                return fragment
            y, height = lower - flow.origin_y, 0.0
            constraints.at_top = False
        if flow.clearance("both") > FAR / 2:
            return None
        return self._lay_out(child, constraints, flow.left, flow.width, y, room)

    def _with_leading(self, strut: Strut, box: Box, base: float, float_sides: set[str]) -> Strut:
        """Adds the margins within a box that collapse with its top margin.

        Knowing them first, the box can be laid out where it will stay. `float_sides` collects the values of
        `clear` that the floats on the way would stop.
        """
        flow, insets = self.flow, box.insets or box.insets_of(base)
        if insets.top:
            return strut
        outer = base
        if not box.style.has_auto_width and any(child.style.margins is None for child in box.children):
            outer = used_width(flow.context, box, base, base, None, shrinks=False)
        width = outer - insets.left - insets.right
        for child in box.children:
            style = child.style
            if style.out_of_flow:
                float_sides.update((style.float_, "both") if style.floats else ())
                continue
            margins = style.margins or style.margins_of(width)
            joined = strut.plus(margins.top)
            if style.clear != "none" and (
                style.clear in float_sides or flow.clearance(style.clear) > flow.y + joined.size
            ):
                break
            strut = joined
            if child.shares_context and child.children:
                strut = self._with_leading(strut, child, width, float_sides)
            if not child.is_empty:
                break
            float_sides.update((*child.float_sides, "both") if child.float_sides else ())
            strut = strut.plus(margins.bottom)
        return strut
