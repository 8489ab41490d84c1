"""Fills a fragment with blocks, and finds the best place to break among them (CSS Break 3, 4)."""

from ..boxes.model import Box
from ..geometry import FAR
from .flow import Checkpoint
from .frame import Filling
from .model import (
    AVOIDED,
    LAST_RESORT,
    PERFECT,
    Appeal,
    Break,
    FlowBreak,
    Fragment,
    Fragmentainer,
    Placeholder,
    Reason,
    Strut,
)
from .placing import Placer

# How many siblings back a break that avoids nothing is looked for within them.
_MAX_SECOND_TRIES = 2


class _Step(Checkpoint, eq=False):
    """A child in the flow, and all as it was before it."""

    strut: Strut
    margins_done: bool
    at_top: bool
    index: int
    resume: Break | None
    # Of a break before it. `LAST_RESORT` if there is nothing before it to break after.
    appeal: Appeal = LAST_RESORT
    fragment: Fragment | None = None


class Stack(Placer):
    __slots__ = ("_steps",)

    def fill(self, resume: FlowBreak | None) -> Filling:
        flow, children, fragmentainer = self.flow, self.flow.frame.box.children, self.flow.fragmentainer
        self._steps: list[_Step] = []
        start, inner = 0, None
        if resume:
            flow.resume_parallel(resume.parallel)
            start = len(children) if resume.child is None else resume.child
            inner = resume.resume
            # CSS Break 3, 5.2: a margin is kept after a forced break alone.
            self.margins_done = self.drops_margins = inner is not None or not resume.reason.forced
        previous: Box | None = None
        worst = PERFECT
        for index in range(start, len(children)):
            child = children[index]
            asks_about_break = previous is not None and (
                child.break_before != "auto"
                or previous.break_after != "auto"
                or previous.last_page != child.first_page
            )
            if asks_about_break and previous and (forced := self._forced(previous, child)):
                return flow.filling(FlowBreak(Reason(forced, child.first_page), index))
            if child.style.out_of_flow:
                self._add_out_of_flow(child)
                if child.style.floats and (previous is None or child.break_after != "auto"):
                    previous = child
                continue
            if fragmentainer is None:
                self.place(child, inner, FAR)
                continue
            step = _Step(
                len(flow.children), len(flow.floats), len(flow.parallel), flow.y,
                self.strut, self.margins_done, flow.at_top, index, inner,
            )  # fmt: skip
            if previous and not (flow.at_top and previous.is_empty):
                is_usual = self._steps and not asks_about_break
                step.appeal = PERFECT if is_usual else self._appeal_between(previous, child, fragmentainer)
            elif flow.children and resume and not inner:
                # Floats that go on from the page before are above it.
                step.appeal = PERFECT
            self._steps.append(step)
            fragment = step.fragment = self.place(child, inner, flow.room)
            if fragment is None or fragment.appeal is not PERFECT or fragment.resume:
                if filling := self._break(fragmentainer):
                    return filling
                worst = min(worst, fragment.appeal) if fragment else worst
            previous, inner = child, None
        return flow.filling(None, worst)

    def _add_out_of_flow(self, child: Box) -> None:
        flow = self.flow
        y = flow.y + self.strut.size
        if child.style.floats:
            flow.add_float(child, y)
        else:
            is_rtl = flow.frame.box.style.direction == "rtl"
            flow.children.append(Placeholder(child, flow.left, y, flow.width, across=is_rtl))

    def _appeal_between(self, previous: Box, child: Box, fragmentainer: Fragmentainer) -> Appeal:
        flow = self.flow
        if previous.style.floats and not self._steps and child.style.clear != "none" and not flow.at_top:
            heights = [flow.whole_float(one.box).height for one in flow.parallel if one.box.style.floats]
            if heights and max(heights) <= fragmentainer.height:
                # The parent then moves the floats whole, with the block that holds them.
                return LAST_RESORT
        avoids = fragmentainer.avoids
        return AVOIDED if previous.break_after in avoids or child.break_before in avoids else PERFECT

    def _forced(self, previous: Box, child: Box) -> str:
        """The value that forces a break between them, or "". A side of the book wins over a plain page."""
        fragmentainer, style = self.flow.fragmentainer, child.style
        if fragmentainer is None or (style.out_of_flow and not style.floats and style.position != "absolute"):
            return ""
        values = [one for one in (child.break_before, previous.break_after) if fragmentainer.is_forced(one)]
        # CSS Paged Media 3, 8.1: so does a change of the page's name.
        is_in_flow = not (style.out_of_flow or previous.style.out_of_flow)
        if previous.last_page != child.first_page and fragmentainer.is_paged and is_in_flow:
            values.append("page")
        return min(values, key=lambda value: value in ("page", "column"), default="")

    def _break(self, fragmentainer: Fragmentainer) -> Filling | None:
        """The last child did not fit well. None if it must stay as it is, and the flow goes on after it."""
        last = self._steps[-1]
        fragment = last.fragment
        best = fragment.appeal if fragment else LAST_RESORT
        resume = fragment.resume if fragment else None
        is_forced = resume is not None and bool(resume.reason.forced)
        if best is LAST_RESORT or (best is not PERFECT and not is_forced):
            # Of equally bad breaks, one before the child is better than one that leaves something cut.
            earlier = max(reversed(self._steps), key=lambda step: step.appeal)
            first = self._steps.index(earlier) if earlier.appeal is PERFECT else 0
            if filling := self._break_within_earlier(first):
                return filling
            if earlier.appeal > best:
                return self._break_before(earlier, earlier.appeal)
            if fragment is None:
                return self._break_before(last, LAST_RESORT)
            fits_a_page = resume is None and fragment.height <= fragmentainer.height
            if best is LAST_RESORT and fits_a_page and not last.at_top:
                return self._break_before(last, LAST_RESORT)
        if resume and not resume.has_ended:
            return self.flow.filling(FlowBreak(resume.reason, last.index, resume), best)
        return None

    def _go_back(self, step: _Step) -> None:
        self.flow.go_back(step)
        self.flow.at_top = step.at_top
        self.strut = step.strut
        self.margins_done = step.margins_done

    def _break_before(self, step: _Step, appeal: Appeal) -> Filling:
        self._go_back(step)
        reason = Reason("", self.flow.frame.box.children[step.index].first_page)
        before = self._steps[: self._steps.index(step)]
        if any(one.fragment and one.fragment.appeal is LAST_RESORT for one in before):
            # However good the break, something before it did not fit.
            appeal = LAST_RESORT
        return self.flow.filling(FlowBreak(reason, step.index, step.resume), appeal)

    def _break_within_earlier(self, first: int) -> Filling | None:
        """Where a break between siblings is to be avoided, one within a sibling before may do.

        It tries the steps from `first` on, the last first. If none will do, all is left as it was.
        """
        flow = self.flow
        candidates = self._steps[first:-1][-_MAX_SECOND_TRIES:]
        if not candidates:
            return None
        children, floats, parallel = list(flow.children), list(flow.floats), list(flow.parallel)
        now = _Step(
            len(children), len(floats), len(parallel), flow.y,
            self.strut, self.margins_done, flow.at_top, index=0, resume=None,
        )  # fmt: skip
        for step in reversed(candidates):
            whole = step.fragment
            if whole is None or whole.baseline == whole.last_baseline:
                continue
            self._go_back(step)
            part = self.place(flow.frame.box.children[step.index], step.resume, whole.y + whole.height - 1)
            resume = part.resume if part and part.appeal is PERFECT else None
            if resume and resume.inside and not resume.has_ended:
                return flow.filling(FlowBreak(resume.reason, step.index, resume))
        flow.children[:], flow.floats[:], flow.parallel[:] = children, floats, parallel
        self._go_back(now)
        return None
