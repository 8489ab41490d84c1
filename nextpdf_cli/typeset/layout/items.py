"""What flex and grid containers share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter

from ..boxes.model import Box
from .bands import Band, Start, take
from .frame import Filling, Frame
from .model import LAST_RESORT, BandsBreak, Child, Context, Fragment

_order = attrgetter("style.order")


@dataclass(slots=True)
class Arranged:
    """The content, as if there were no pages."""

    bands: list[Band]
    height: float
    baseline: float | None
    is_too_wide: bool
    # For the fragment.
    detail: object = None


def in_order(box: Box) -> list[Box]:
    """Its items, by `order` (CSS Display 3, 3)."""
    return sorted([child for child in box.children if not child.style.out_of_flow], key=_order)


def baseline_of(fragment: Fragment) -> float:
    """CSS Box Alignment 3, 9.1: without a line, its bottom edge."""
    return fragment.height if fragment.baseline is None else fragment.baseline


def lay_out_items(context: Context, frame: Frame, arrange: Callable[[], Arranged]) -> Fragment:
    """`arrange` is called once for all the container's fragments."""
    box, constraints = frame.box, frame.constraints
    key = (box, frame.inner_width, frame.wanted, frame.least, frame.most, frame.base_height)
    arranged = context.memo.get(key)
    if not isinstance(arranged, Arranged):
        arranged = context.memo[key] = arrange()
    resume = constraints.resume.inside if constraints.resume else None
    assert resume is None or isinstance(resume, BandsBreak)
    if constraints.resume and resume is None:
        return frame.close(Filling([], frame.top))
    if resume and isinstance(begun := resume.arranged, Arranged) and not _has_same_bands(begun, arranged):
        # A float or a page has made it another width here, in which its items would take other rows.
        arranged = replace(begun, is_too_wide=True)
    bands = arranged.bands
    at_top = constraints.at_top and (not frame.top or resume is not None)
    start = Start(frame.top + (bands[0].top if bands and not resume else 0.0), at_top, resume)
    taken = take(context, bands, frame.fragmentainer, frame.room, start)
    if taken.token is None and frame.cuts_padding(taken.bottom):
        shorter = take(context, bands, frame.fragmentainer, taken.bottom - 1, start)
        if shorter.token and shorter.appeal is not LAST_RESORT:
            taken = shorter
    children: list[Child] = []
    for placed in taken.placed:
        children += [one.at(one.x + frame.left, one.y + placed.y) for one in placed.fragments]
    # The room after the last band may come from a height of the container's own, which its frame knows of.
    rest = arranged.height - bands[-1].top - bands[-1].height if bands else arranged.height
    if taken.token or (rest > 0 and (frame.wanted is not None or arranged.height <= frame.inner_limits(0.0))):
        rest = 0.0
    token = taken.token and replace(taken.token, arranged=arranged)
    filling = Filling(children, taken.bottom + rest, token, taken.appeal)
    filling.is_too_wide = arranged.is_too_wide or rest < -1
    if arranged.baseline is not None and not resume:
        filling.baseline = filling.last_baseline = frame.top + arranged.baseline
    fragment = frame.close(filling)
    fragment.detail = arranged.detail
    return fragment


def _has_same_bands(one: Arranged, other: Arranged) -> bool:
    def members(arranged: Arranged) -> list[list[tuple[Box, int]]]:
        return [[(each.fragment.box, each.reach) for each in band.members] for band in arranged.bands]

    return one.bands is other.bands or members(one) == members(other)
