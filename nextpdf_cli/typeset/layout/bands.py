"""Splits rows of things that stand side by side: a table's rows, a grid's, and a flex container's lines.

Those algorithms first place everything as if there were no pages. This module takes the result page by
page. What fits is used as it is. What a break goes through is laid out again with the room that is left,
and all that follows moves down by what the break costs (CSS Break 3, 2.1; CSS Flexbox 1, 10).
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import Generic, TypeVar

from msgspec import Struct

from ..boxes.model import FORCED_BREAKS, Box
from .floats import SLACK
from .model import (
    AVOIDED,
    LAST_RESORT,
    PERFECT,
    Appeal,
    BandsBreak,
    Constraints,
    Context,
    Fragment,
    Fragmentainer,
    OpenMember,
    Reason,
)

_reach = attrgetter("reach")


class Member(Struct):
    """A cell or an item."""

    # Its y is from its band's top.
    fragment: Fragment
    # Those that gave the fragment.
    constraints: Constraints
    # How many further bands it reaches into.
    reach: int = 0
    # Its bottom margin.
    below: float = 0.0
    # It ends where its last band does.
    stretches: bool = False


class Band(Struct, eq=False):
    top: float
    height: float
    members: list[Member]
    # It has no members, and cannot be split.
    is_solid: bool = False
    # What asks for a break before it, or against one: its own `break-before`, or the `break-after` before it.
    before: str = "auto"
    inside: str = "auto"
    has_forced_break: bool = False
    page_name: str = ""
    # Kept free below it, for a table's foot.
    reserve: float = 0.0
    # It is a flex line. Where a break makes an item taller, its bottom margin is kept below it; and where a
    # break comes before the line, the margin that its items begin with is dropped.
    is_line: bool = False


BandKind = TypeVar("BandKind", bound=Band, covariant=True)


class Placed(Struct, Generic[BandKind]):
    """The part of a band that is on one page."""

    band: BandKind
    y: float
    height: float
    # Their y is from this one's.
    fragments: list[Fragment]
    is_first: bool = True
    is_last: bool = True
    is_repeat: bool = False


class Taken(Struct):
    """The bands on one page, and where to go on."""

    placed: list[Placed[Band]]
    bottom: float
    token: BandsBreak | None = None
    appeal: Appeal = PERFECT


def strongest(values: list[str]) -> str:
    """Of the values of `break-before` and `break-after` that meet at one place."""
    found = "auto"
    for value in values:
        if value in FORCED_BREAKS:
            return value
        if found == "auto":
            found = value
    return found


def link(bands: list[Band]) -> list[Band]:
    """Gives each band the breaks that its members ask for."""
    # By band, the boxes that end just above it.
    ended: dict[int, list[Box]] = {}
    for at, band in enumerate(bands):
        values = []
        for member in band.members:
            box = member.fragment.box
            ended.setdefault(at + member.reach + 1, []).append(box)
            values.append(box.break_before)
            band.has_forced_break |= box.has_forced_break
        above = ended.get(at)
        band.before = strongest(values + [box.break_after for box in above] if above else values)
        if band.members:
            band.page_name = band.members[0].fragment.box.first_page
            if above and above[-1].last_page != band.page_name and band.before not in FORCED_BREAKS:
                band.before = "page"
    return bands


class Start(Struct):
    """Where the first band on a page goes."""

    y: float
    # Nothing is above it on the page.
    at_top: bool
    resume: BandsBreak | None


def take(
    context: Context, bands: Sequence[Band], fragmentainer: Fragmentainer | None, room: float, start: Start
) -> Taken:
    """As many bands as fit."""
    if fragmentainer is not None or start.resume is not None:
        return _Taking(context, bands, fragmentainer or Fragmentainer(room), room).take(start)
    if not bands:
        return Taken([], start.y)
    shift = start.y - bands[0].top
    placed = [
        Placed(band, band.top + shift, band.height, [] if band.is_solid else _fragments_of(band))
        for band in bands
    ]
    return Taken(placed, placed[-1].y + placed[-1].height)


def _fragments_of(band: Band) -> list[Fragment]:
    return [member.fragment for member in band.members]


class _Open(Struct, eq=False):
    """A member that was laid out for this page, and whose last band has not been passed."""

    band: int
    index: int
    member: Member
    placed: Placed[Band]
    # None if it begins past the end of the page, `lead` further down.
    fragment: Fragment | None
    lead: float = 0.0

    @property
    def goes_on(self) -> bool:
        return self.fragment is None or self.fragment.resume is not None


class _Taking:
    def __init__(
        self, context: Context, bands: Sequence[Band], fragmentainer: Fragmentainer, room: float
    ) -> None:
        self._context = context
        self._bands = bands
        self._fragmentainer = fragmentainer
        self._room = room
        self._placed: list[Placed[Band]] = []
        self._open: list[_Open] = []
        # The index of the first band on this page.
        self._first = 0
        # The bands before which a member's reach forbids going back.
        self._spanned: set[int] = set()

    def take(self, start: Start) -> Taken:
        bands, placed, fragmentainer = self._bands, self._placed, self._fragmentainer
        y, resume = start.y, start.resume
        first = self._first = resume.band if resume else 0
        if resume and resume.consumed is None and bands[first].is_line and not resume.reason.forced:
            y -= max(min(member.fragment.y for member in bands[first].members), 0.0)
        # The first band is the rest of one, or something from the page before reaches into it.
        is_begun = resume is not None and (resume.consumed is not None or bool(resume.members))
        appeal = PERFECT
        for at in range(first, len(bands)):
            band = bands[at]
            if at > first:
                previous, is_begun = bands[at - 1], False
                if band.before != "auto" and fragmentainer.is_forced(band.before):
                    return self._break_before(at, y, PERFECT, band.before)
                y += band.top - previous.top - previous.height
            room = self._room - band.reserve
            stands_alone = not (is_begun or band.has_forced_break or self._open) and (
                band.is_solid or not any(map(_reach, band.members))
            )
            if stands_alone and y + band.height <= room + SLACK:
                placed.append(Placed(band, y, band.height, [] if band.is_solid else _fragments_of(band)))
                y += band.height
                continue
            here = Start(y, start.at_top, resume) if at == first else Start(y, False, None)
            open_before = list(self._open)
            own = self._take_band(at, room, here)
            if own is not PERFECT and (earlier := self._better_break(at, own)) is not None:
                self._open = open_before if earlier == at else []
                del placed[earlier - first :]
                return self._break_before(
                    earlier, placed[-1].y + placed[-1].height, self._appeal_before(earlier)
                )
            appeal = min(appeal, own)
            if not placed[-1].is_last:
                return self._break_within(at, here, appeal)
            if own is LAST_RESORT and not here.at_top and band.height <= fragmentainer.height:
                # It would fit on a page of its own.
                self._open = open_before
                placed.pop()
                return self._break_before(at, y, LAST_RESORT)
            y += placed[-1].height
        return Taken(placed, y, None, appeal)

    def _break_within(self, at: int, start: Start, appeal: Appeal) -> Taken:
        height = self._placed[-1].height
        consumed = (start.resume.consumed or 0.0) if start.resume else 0.0
        reasons = [one.fragment.resume.reason for one in self._open if one.fragment and one.fragment.resume]
        reason = max(reasons, key=lambda one: bool(one.forced), default=Reason("", self._bands[at].page_name))
        token = BandsBreak(reason, at, consumed + height, self._open_members())
        return Taken(self._placed, start.y + height, token, appeal)

    def _appeal_before(self, at: int) -> Appeal:
        return AVOIDED if self._bands[at].before in self._fragmentainer.avoids else PERFECT

    def _better_break(self, at: int, appeal: Appeal) -> int | None:
        """The band before which to break, if that is better than within this one."""
        for earlier in range(at, self._first, -1):
            if self._appeal_before(earlier) is PERFECT and (earlier == at or earlier not in self._spanned):
                return earlier
        return at if at > self._first and appeal is LAST_RESORT else None

    def _open_members(self) -> tuple[OpenMember, ...]:
        return tuple(
            OpenMember(one.band, one.index, one.fragment.resume if one.fragment else None, one.lead)
            for one in self._open
            if one.goes_on
        )

    def _break_before(self, at: int, bottom: float, appeal: Appeal, forced: str = "") -> Taken:
        # A member that reaches into the next band has filled the page, and a table's foot goes below it.
        ends = [one.placed.y + one.fragment.y + one.fragment.height for one in self._open if one.fragment]
        if self._placed and max(ends, default=bottom) > bottom:
            self._placed[-1].height += max(ends) - bottom
            bottom = max(ends)
        token = BandsBreak(Reason(forced, self._bands[at].page_name), at, None, self._open_members())
        return Taken(self._placed, bottom, token, appeal)

    def _take_band(self, at: int, room: float, start: Start) -> Appeal:
        """Places as much of a band as fits, and says how good a break that is."""
        band, fragmentainer = self._bands[at], self._fragmentainer
        y, carried = start.y, start.resume
        consumed = carried.consumed if carried else None
        rest = band.height - (consumed or 0.0)
        placed = Placed(band, y, max(rest, 0.0), [], is_first=consumed is None)
        self._placed.append(placed)
        if band.is_solid or (y > room + SLACK and not start.at_top):
            placed.fragments = _fragments_of(band)
            fragmentainer.lacks(y + band.height - room)
            return PERFECT if y + band.height <= room + SLACK else LAST_RESORT
        appeal = PERFECT
        for begun in carried.members if carried else ():
            self._add(begun, placed, room, start.at_top)
        for index, member in enumerate(band.members if consumed is None else ()):
            self._spanned.update(range(at + 1, at + member.reach + 1))
            fresh = OpenMember(at, index, None, member.fragment.y)
            appeal = min(appeal, self._add(fresh, placed, room, start.at_top))
        ending = [one for one in self._open if one.band + one.member.reach <= at]
        for one in ending:
            if one.fragment and not one.goes_on:
                # A member that a break has made taller makes its band taller.
                end = one.placed.y + one.fragment.y + one.fragment.height
                with_margin = min(end + one.member.below * band.is_line, max(room, end))
                placed.height = max(placed.height, with_margin - y)
        is_too_tall = y + rest > room + SLACK and appeal is not LAST_RESORT
        if is_too_tall or any(one.goes_on for one in ending):
            placed.height = max(room - y, 1.0 if start.at_top else 0.0)
            placed.is_last = False
            if band.inside in fragmentainer.avoids and not band.has_forced_break:
                appeal = min(appeal, AVOIDED)
            if placed.height <= 0:
                appeal = LAST_RESORT
        for one in ending:
            if one.fragment and one.member.stretches and not one.fragment.has_ended:
                end = y + placed.height - (one.member.below if placed.is_last else 0.0)
                one.fragment.height = max(one.fragment.height, end - one.placed.y - one.fragment.y)
        if placed.is_last:
            self._open = [one for one in self._open if one not in ending]
        return appeal

    def _add(self, start: OpenMember, placed: Placed[Band], room: float, at_top: bool) -> Appeal:
        member = self._bands[start.band].members[start.member]
        whole, lead = member.fragment, start.lead
        room -= placed.y + lead
        fits = whole.height <= room + SLACK and not (whole.box.has_forced_break or whole.spills)
        if fits and start.resume is None:
            fragment = whole.at(whole.x, lead)
        elif room <= 0 and lead > 0:
            self._open.append(_Open(start.band, start.member, member, placed, None, -room))
            return PERFECT
        else:
            at_top = at_top and (lead <= 0 or start.resume is not None)
            constraints = member.constraints.on_page(
                self._fragmentainer, room, at_top=at_top, resume=start.resume
            )
            fragment = self._context.lay_out(whole.box, constraints).at(whole.x, lead)
        placed.fragments.append(fragment)
        self._open.append(_Open(start.band, start.member, member, placed, fragment))
        return fragment.appeal
