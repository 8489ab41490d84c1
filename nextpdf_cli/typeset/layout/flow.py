"""What blocks and paragraphs share while they fill one fragment: the place reached, and the floats."""

from msgspec import Struct
from msgspec.structs import replace

from ..boxes.model import Box
from ..geometry import FAR, Point, Rect
from .floats import SLACK, Floats
from .frame import Filling, Frame
from .model import (
    PERFECT,
    Appeal,
    Child,
    Constraints,
    Context,
    FlowBreak,
    Fragment,
    Parallel,
    Reason,
)
from .sizes import margins_of, used_width


class Checkpoint(Struct, eq=False):
    """How much had been placed, to go back to if a break is better earlier."""

    children: int
    floats: int
    parallel: int
    y: float


class Flow:
    """Places are from the corner of the fragment that is being filled."""

    __slots__ = (
        "at_top", "baseline", "children", "context", "floats", "fragmentainer", "frame", "is_too_wide",
        "last_baseline", "left", "origin_x", "origin_y", "parallel", "room", "width", "y",
    )  # fmt: skip

    def __init__(self, context: Context, frame: Frame, room: float) -> None:
        constraints = frame.constraints
        self.context = context
        self.frame = frame
        self.fragmentainer = frame.fragmentainer
        self.room = room
        self.left = frame.left
        self.width = frame.inner_width
        self.y = frame.top
        self.baseline: float | None = None
        self.last_baseline: float | None = None
        self.is_too_wide = False
        # `origin` is where the fragment's corner is among the floats.
        if constraints.floats is None:
            self.floats, self.origin_x, self.origin_y = Floats(), 0.0, 0.0
        else:
            self.floats, self.origin_x, self.origin_y = constraints.floats, constraints.x, constraints.y
        self.children: list[Child] = []
        self.parallel: list[Parallel] = []
        # Nothing is above the place reached, so a break before what comes next would gain nothing.
        self.at_top = constraints.at_top and (not frame.top or constraints.resume is not None)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(len(self.children), len(self.floats), len(self.parallel), self.y)

    def go_back(self, checkpoint: Checkpoint) -> None:
        del self.children[checkpoint.children :], self.floats[checkpoint.floats :]
        del self.parallel[checkpoint.parallel :]
        self.y = checkpoint.y

    def filling(self, token: FlowBreak | None = None, appeal: Appeal = PERFECT) -> Filling:
        bottom = self.y
        if self.floats and self.frame.constraints.floats is None:
            # CSS 2, 10.6.7.
            bottom = max(bottom, min(self.floats.reach(), max(self.room, 0.0) if self.parallel else FAR))
        if self.parallel:
            first = self.parallel[0].resume
            reason = first.reason if first else Reason("", self.frame.box.style.page_name)
            token = replace(token or FlowBreak(reason), parallel=tuple(self.parallel))
        return Filling(
            self.children, bottom, token, appeal, self.baseline, self.last_baseline, self.is_too_wide
        )

    def clearance(self, side: str) -> float:
        """Where a box that clears this side may begin."""
        return self.floats.reach(side) - self.origin_y

    def float_width(self, box: Box) -> float:
        margins = margins_of(box.style, self.width)
        available = self.width - margins.left - margins.right
        return used_width(self.context, box, available, self.width, self.frame.base_height, shrinks=True)

    def whole_float(self, box: Box) -> Fragment:
        return self.context.whole(box, Constraints(self.float_width(box), self.width, self.frame.base_height))

    def add_float(self, box: Box, y: float, begun: Parallel | None = None) -> None:
        """CSS 2, 9.5.1: no higher than `y`. What does not fit goes on beside the flow, on the next page."""
        style, fragmentainer = box.style, self.fragmentainer
        margins, is_left = margins_of(style, self.width), style.float_ == "left"
        resume = begun.resume if begun else None
        if fragmentainer and self.floats and self.floats[-1].rect.top > self.origin_y + max(self.room, 0.0):
            # It may lie no higher than the last, which is past the page's end already.
            last = self.floats[-1].rect
            self.floats.add(last._replace(right=last.left, bottom=FAR), is_left)
            self.parallel.append(Parallel(box, resume))
            return
        fragment = self.whole_float(box)
        top_margin = 0.0 if resume else margins.top
        outer_width = fragment.width + margins.left + margins.right
        size = Point(outer_width, top_margin + fragment.height + margins.bottom)
        left = self.origin_x + self.left
        top = max(y + self.origin_y, self.floats.reach(style.clear))
        x, top = self.floats.place(size, is_left, top, left, left + self.width)
        y = top - self.origin_y + top_margin
        bottom = top + size.y
        if fragmentainer and (resume or box.has_forced_break or y + fragment.height > self.room + SLACK):
            at_top = self.at_top and top - self.origin_y <= self.frame.top
            if y < self.room or at_top:
                sizes = Constraints(fragment.width, self.width, self.frame.base_height)
                constraints = sizes.on_page(fragmentainer, self.room - y, at_top=at_top, resume=resume)
                fragment = self.context.lay_out(box, constraints)
            if not at_top and (y >= self.room or fragment.appeal is not PERFECT):
                # It waits for the next page, and so do later floats and all that clears it.
                fragmentainer.lacks(y + fragment.height - self.room)
                self.floats.add(Rect(x, self.origin_y + max(self.room, 0.0) + 1, x, FAR), is_left)
                self.parallel.append(Parallel(box, resume))
                return
            bottom = top + top_margin + fragment.height + margins.bottom
            if fragment.resume:
                self.parallel.append(Parallel(box, fragment.resume))
                bottom = bottom if fragment.resume.has_ended else FAR
        if not fragment.has_ended:
            self.floats.add(Rect(x, top, x + size.x, bottom), is_left)
        self.is_too_wide |= size.x > self.width + 1
        self.children.append(fragment.at(x - self.origin_x + margins.left, y))

    def resume_parallel(self, parallels: tuple[Parallel, ...]) -> None:
        """Goes on with each. What follows comes after those that are no floats and have not ended."""
        for one in parallels:
            if one.box.style.floats:
                self.add_float(one.box, self.frame.top, one)
                continue
            sizes = Constraints(one.width, self.width, self.frame.base_height)
            room = self.room - self.frame.top
            constraints = sizes.on_page(self.fragmentainer, room, at_top=True, resume=one.resume)
            if not one.box.style.is_independent:
                constraints.floats = self.floats
                constraints.x, constraints.y = self.origin_x + one.x, self.origin_y + self.frame.top
            fragment = self.context.lay_out(one.box, constraints).at(one.x, self.frame.top)
            self.add_piece(fragment)
            self.y = max(self.y, fragment.y + fragment.height)

    def add_piece(self, fragment: Fragment) -> None:
        """For a fragment whose rest, if it has one, goes on beside the flow."""
        self.children.append(fragment)
        if fragment.resume:
            self.parallel.append(Parallel(fragment.box, fragment.resume, fragment.x, fragment.width))
