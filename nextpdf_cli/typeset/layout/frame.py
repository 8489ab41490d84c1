"""A box's own border, padding and height, around whatever its algorithm puts in it (CSS Break 3, 5)."""

from msgspec import Struct

from ..boxes.model import BLOCK, Box
from ..geometry import FAR
from .floats import SLACK
from .model import (
    AVOIDED,
    CONTENT,
    GIVEN,
    LAST_RESORT,
    NO_STRUT,
    OWN,
    PERFECT,
    Appeal,
    Break,
    Child,
    Constraints,
    Context,
    FlowBreak,
    Fragment,
    Fragmentainer,
    Inside,
    Reason,
    Strut,
)
from .sizes import height_by_ratio, height_limits, margins_of

_NOT_BEGUN = Break(Reason())


class Filling(Struct):
    """A fragment's content."""

    children: list[Child]
    # From the fragment's top.
    bottom: float
    inside: Inside | None = None
    appeal: Appeal = PERFECT
    baseline: float | None = None
    last_baseline: float | None = None
    is_too_wide: bool = False
    # The margins that are left over to collapse with the box's own.
    trailing: Strut = NO_STRUT


class Frame:
    """Heights are of the border box, over all its fragments."""

    __slots__ = (
        "base_height", "box", "constraints", "fragmentainer", "inner_height", "inner_width", "insets",
        "least", "left", "most", "room", "top", "wanted",
    )  # fmt: skip

    def __init__(self, context: Context, box: Box, constraints: Constraints) -> None:
        style, sizing = box.style, constraints.sizing
        self.box = box
        self.constraints = constraints
        insets = self.insets = box.insets or box.insets_of(constraints.base_width)
        # Where the content begins in this fragment, and how wide it is.
        self.left = insets.left
        self.top = 0.0 if constraints.resume and style.box_decoration_break == "slice" else insets.top
        inner_width = constraints.width - insets.left - insets.right
        self.inner_width = inner_width if inner_width > 0 else 0.0
        self.wanted: float | None = None
        self.least = 0.0
        self.most = FAR
        # The height of the content box, where it is known before the content is.
        self.inner_height: float | None = None
        # What percentages in it are of.
        self.base_height: float | None = None
        if sizing is OWN:
            if not style.has_auto_height:
                self._take_own_heights()
        elif sizing is not CONTENT:
            self.wanted = constraints.height
        if self.wanted is not None:
            self.inner_height = max(self.wanted - insets.top - insets.bottom, 0.0)
            if sizing is OWN or sizing is GIVEN:
                self.base_height = self.inner_height
        elif (
            box.node is None or (context.quirks and box.kind is BLOCK and not style.is_absolute)
        ) and style.display != "table-cell":
            # An anonymous box is no base for percentages, and in quirks mode no box of automatic height is.
            self.base_height = constraints.base_height
            if self.base_height and box.name in ("html", "body"):
                # Quirks Mode, 3.6 and 3.7: these two fill the page, with their margins.
                around = insets + margins_of(style, constraints.base_width)
                self.base_height = max(self.base_height - around.top - around.bottom, 0.0)
        # What its content is split by.
        self.fragmentainer = constraints.fragmentainer
        self.room = constraints.room
        if self.fragmentainer and style.clips and style.overflow_y != "visible":
            self._hide_overflow()

    def _take_own_heights(self) -> None:
        style, insets = self.box.style, self.insets
        limits = height_limits(style, insets, self.constraints.base_height)
        wanted = limits.wanted
        if wanted is None and style.aspect_ratio:
            by_ratio = height_by_ratio(self.box, insets, self.constraints.width, style.aspect_ratio.value)
            self.base_height = by_ratio - insets.top - insets.bottom
            # CSS Sizing 4, 4.3: content may still make it taller.
            limits.least = max(limits.least, min(by_ratio, limits.most))
            wanted = by_ratio if style.clips or style.min_height is not None else None
        self.least, self.most = limits.least, limits.most
        if wanted is not None:
            self.wanted = limits.clamp(wanted)

    def inner_limits(self, height: float) -> float:
        """A content height, within `min-height` and `max-height`."""
        down = self.insets.top + self.insets.bottom
        return max(min(height, self.most - down), self.least - down, 0.0)

    def cuts_padding(self, bottom: float) -> bool:
        """Whether content that ends here fits, but the padding and border below it do not.

        CSS Break 3, 4.1: no break comes between the two, so some content should go along to the next page.
        """
        return self.wanted is None and bottom <= self.room < bottom + self.insets.bottom - SLACK

    def _hide_overflow(self) -> None:
        """If it ends here, what does not fit in it is hidden, and does not go on to another page."""
        resume = self.constraints.resume
        limit = self.most if self.wanted is None else self.wanted
        if resume is None:
            if limit <= self.room:
                self.fragmentainer, self.room = None, FAR
        elif self.constraints.sizing is OWN and limit + resume.wasted - resume.consumed <= self.room:
            # Content can only be resumed in a fragmentainer, so it gets one without an end.
            self.fragmentainer, self.room = Fragmentainer(FAR / 4, is_paged=False), FAR / 4

    def close(self, filling: Filling) -> Fragment:
        """The fragment with this content. If the box does not end here, it says where to go on."""
        constraints, height = self.constraints, self.wanted
        if height is None:
            height = filling.bottom + self.insets.bottom
            if not self.least <= height <= self.most:
                height = max(min(height, self.most), self.least)
        fragment = Fragment(self.box, constraints.width, height, filling.children, constraints.base_width)
        if filling.baseline is not None:
            fragment.baseline, fragment.last_baseline = filling.baseline, filling.last_baseline
        if constraints.fragmentainer and (
            filling.inside or constraints.resume or height > constraints.room or filling.appeal is not PERFECT
        ):
            self._split(fragment, filling)
        if filling.is_too_wide or filling.bottom > fragment.height + SLACK:
            fragment.spills = True
        return fragment

    def _total_height(self, natural: float, wasted: float) -> float:
        """Content that breaks have pushed down still belongs in the box, so it may grow by as much."""
        if self.wanted is not None:
            return max(self.wanted, min(natural, self.wanted + wasted))
        return max(min(natural, self.most + wasted), self.least)

    def _split(self, fragment: Fragment, filling: Filling) -> None:
        constraints, inside = self.constraints, filling.inside
        fragmentainer, room = constraints.fragmentainer, max(constraints.room, 0.0)
        assert fragmentainer
        before = constraints.resume or _NOT_BEGUN
        fragment.is_first = constraints.resume is None
        fragment.appeal = filling.appeal
        fragment.consumed = before.consumed
        reason = inside.reason if inside else Reason("", self.box.style.page_name)
        if before.has_ended:
            fragment.height = 0.0
            fragment.has_ended = True
            fragment.resume = Break(reason, before.consumed, 0.0, inside, has_ended=True) if inside else None
            return
        # Floats that go on do not keep a box open, unless it is the one that contains them.
        has_only_floats = isinstance(inside, FlowBreak) and inside.child is None
        goes_on = inside is not None and not (has_only_floats and constraints.floats is not None)
        natural = FAR if goes_on else before.consumed + filling.bottom + self.insets.bottom
        total = self._total_height(natural, before.wasted)
        if self.wanted is not None and constraints.sizing is not OWN and (goes_on or constraints.resume):
            # An item or a cell that is split holds all its content, whatever height it was given.
            total = max(total, natural)
        fragment.height = max(total - before.consumed, 0.0)
        if fragment.height <= room + SLACK:
            # The box ends here, though its content may overflow to the next page.
            self.box.whole_height = total
            if inside:
                fragment.resume = Break(reason, total, 0.0, inside, has_ended=True)
                fragment.appeal = PERFECT if filling.bottom >= fragment.height and goes_on else filling.appeal
            return
        if not goes_on:
            fragmentainer.lacks(fragment.height - room)
            if filling.bottom + self.insets.bottom > room + SLACK:
                fragment.appeal = LAST_RESORT
                if total <= natural:
                    # Padding alone, or what could not be split, is not worth another page.
                    fragment.resume = Break(reason, total, 0.0, inside, has_ended=True) if inside else None
                    return
        # It fills the room that is left. At the top it takes at least a pixel, so that it gets on.
        height = max(room, 1.0) if constraints.at_top else room
        wasted = before.wasted + (max(height - filling.bottom, 0.0) if goes_on and not reason.forced else 0.0)
        fragment.height = height
        fragment.is_last = False
        fragment.resume = Break(reason, before.consumed + height, wasted, inside)
        if self.top > room + SLACK or constraints.room <= 0:
            fragment.appeal = LAST_RESORT
        elif self.box.style.break_inside in fragmentainer.avoids and not reason.forced:
            fragment.appeal = min(fragment.appeal, AVOIDED)
