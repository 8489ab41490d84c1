"""Refuses what a browser would print spoiled, since nobody looks at a batch. It reads only the display list.

Text is judged by the ink of its glyphs. What the author hides or overlays on purpose is no loss.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from .display import Fill, Group, Image, Item, Meaning, Page, Shape, Text, TextLines, TextRow
from .faults import Findings, Refused
from .geometry import EVERYWHERE, IDENTITY, WHITE, Color, Matrix, Path, Rect
from .seen import Effects, Seen

_TOLERANCE_PX = 1.0
# Text put this far from the paper is hidden on purpose, as for screen readers.
_HIDDEN_BEYOND_PX = 900.0
# A fixed box is a header or a footer if it keeps to this share of the page at the top or the bottom.
_BAND_SHARE = 0.35
# Texts are sorted into strips this tall, so that only neighbours are compared.
_STRIP_PX = 32
_NOWHERE = Rect(0, 0, 0, 0)
_MAKE_ROOM = "keep room for it with the margin of @page, and move it there with a negative top or bottom"


def check(pages: list[Page], findings: Findings, is_rtl: bool) -> None:
    has_ink = False
    for number, page in enumerate(pages, 1):
        checker = _PageChecker(page, number, findings, is_rtl)
        checker.run()
        has_ink |= checker.has_ink
    if not has_ink:
        findings.refuse(Refused("the document draws nothing; is its template empty, or all of it hidden?"))


def _overlap(one: Rect, other: Rect) -> bool:
    if (
        one.top >= other.bottom
        or one.bottom <= other.top
        or one.left >= other.right
        or one.right <= other.left
    ):
        return False
    left, top, right, bottom = one.within(other)
    return right - left > _TOLERANCE_PX and bottom - top > _TOLERANCE_PX


class _Cover(NamedTuple):
    """An opaque background of a header or a footer."""

    # How many of the collected texts were painted before it.
    order: int
    rect: Rect


class _PageChecker:
    """The first walk finds what is cut. If it meets a header, a footer or text that spills, a second one
    collects the texts at those heights, to find what is overprinted."""

    def __init__(self, page: Page, number: int, findings: Findings, is_rtl: bool) -> None:
        self._page = page
        self._number = number
        self._findings = findings
        self._is_rtl = is_rtl
        self._paper = Rect(0.0, 0.0, *page.size)
        self.has_ink = False
        # The strips of the page in which something may be overprinted.
        self._suspect_strips: set[int] = set()
        # For the second walk.
        self._seen: list[Seen] = []
        self._covers: list[_Cover] = []

    def run(self) -> None:
        self._walk(self._page.items, Effects())
        if self._suspect_strips:
            self._collect(self._page.items, Effects())
            self._check_overlaps([one for one in self._seen if not one.is_faint])

    def _refuse(self, problem: str, way_out: str) -> None:
        self._findings.refuse(Refused(f"{problem} on page {self._number}; {way_out}"))

    def _safe_area(self, effects: Effects) -> Rect:
        """Text that lies well within this needs no closer look. It is in the items' own space."""
        if effects.band or not effects.matrix.is_upright:
            return _NOWHERE
        safe = self._paper
        for bound in effects.scrollers + effects.spills:
            safe = safe.within(bound.rect)
        return safe if effects.matrix is IDENTITY else effects.matrix.inverse().bounds(safe)

    def _walk(self, items: list[Item], effects: Effects) -> None:
        left, top, right, bottom = self._safe_area(effects)
        for item in items:
            if type(item) is Text:
                size = item.font.size
                if not (
                    self.has_ink
                    and left <= item.x
                    and item.x + (item.width if item.space else item.shaped.width * size) <= right
                    and top <= item.y - size * 0.75
                    and item.y + size * 0.2 <= bottom
                ):
                    self._check_text(item, effects)
            elif type(item) is TextRow:
                if not (
                    self.has_ink
                    and left <= item.x
                    and item.x + item.width <= right
                    and top <= item.y
                    and item.y + item.height <= bottom
                ):
                    for text in item.apart():
                        self._check_text(text, effects)
            elif type(item) is TextLines:
                size = item.font.size
                if not (
                    self.has_ink
                    and left <= item.x
                    and item.x + item.width <= right
                    and top <= (item.y + 0.5) // 1 - size * 0.75
                    and item.y + (len(item.lines) - 1) * item.step + 0.5 + size * 0.2 <= bottom
                ):
                    self._walk([*item.apart()], effects)
            elif type(item) is Group:
                self._walk_group(item, effects)
            elif (effects.band or not self.has_ink) and isinstance(item, (Fill, Shape, Image)):
                self._note_mark(item, effects)

    def _walk_group(self, group: Group, outer: Effects) -> None:
        effects = self._within(group, outer)
        if effects is None:
            return
        if group.meaning and group.meaning.kind == "code":
            # A code's own clip is no accident.
            self._check_code(group.meaning, replace(effects, visible=outer.visible))
        self._walk(group.items, effects)

    def _note_mark(self, item: Fill | Shape | Image, effects: Effects) -> None:
        if not effects.visible.is_empty and not _is_white(item):
            self.has_ink = True
        if cover := _cover_of(item, effects):
            self._suspect_strips.update(self._strips(cover))

    def _collect(self, items: list[Item], effects: Effects) -> None:
        for item in items:
            if type(item) is Text:
                self._collect_text(item, effects)
            elif type(item) is TextRow or type(item) is TextLines:
                for text in item.apart():
                    self._collect_text(text, effects)
            elif type(item) is Group:
                if inner := self._within(item, effects):
                    self._collect(item.items, inner)
            elif effects.band and (cover := _cover_of(item, effects)):
                self._covers.append(_Cover(len(self._seen), cover))

    def _collect_text(self, text: Text, effects: Effects) -> None:
        if effects.matrix is IDENTITY:
            # The same strips as those of its box, which most texts are then spared.
            size = text.font.size
            first = int((text.y - size * 1.2) // _STRIP_PX)
            if self._suspect_strips.isdisjoint(range(first, int((text.y + size / 2) // _STRIP_PX) + 1)):
                return
        if not _is_transparent(text):
            self._seen.append(Seen(text, effects, len(self._seen)))

    def _within(self, group: Group, outer: Effects) -> Effects | None:
        """The effects on a group's items. None if it flattens them to nothing."""
        effects, meaning, clip = outer.copy(), group.meaning, group.clip
        if group.transform:
            effects.matrix @= group.transform
            if abs(effects.matrix.determinant) < 1e-12:
                return None
        if meaning:
            self._add_meaning(effects, meaning)
        if clip is not None and not group.clip_even_odd:
            rect = effects.matrix.bounds(clip.bounds() if isinstance(clip, Path) else clip)
            if meaning and meaning.kind == "scroller":
                # It hides on purpose only along an axis that does not scroll.
                sides = zip(rect, effects.scrollers[-1].rect, EVERYWHERE, strict=True)
                rect = Rect(*(far if abs(own - scrolled) < 1 else own for own, scrolled, far in sides))
            effects.visible = effects.visible.within(rect)
        if group.opacity < 1:
            effects.opacity *= group.opacity
        return effects

    def _add_meaning(self, effects: Effects, meaning: Meaning) -> None:
        kind, matrix = meaning.kind, effects.matrix
        if kind == "spill":
            effects.spills += (Meaning(kind, matrix.bounds(meaning.rect), meaning.name),)
        elif kind == "scroller":
            effects.scrollers += (Meaning(kind, matrix.bounds(meaning.rect), meaning.name),)
        elif kind == "slice":
            effects.is_slice = True
        elif kind != "code":
            # What is put somewhere on purpose has left the boxes around it.
            effects.overlays += (meaning,)
            effects.spills = effects.scrollers = ()
            if kind == "margin" or (kind == "fixed" and self._is_band(meaning.rect, matrix)):
                effects.band = meaning

    def _is_band(self, rect: Rect, matrix: Matrix) -> bool:
        rect, height = matrix.bounds(rect), self._paper.height
        is_at_edge = rect.bottom <= height * _BAND_SHARE or rect.top >= height * (1 - _BAND_SHARE)
        return is_at_edge and matrix.is_upright

    def _check_code(self, code: Meaning, effects: Effects) -> None:
        """Its rectangle leaves out the quiet zone."""
        rect, name = effects.matrix.bounds(code.rect), code.name
        if rect.within(effects.visible).is_empty:
            return
        if code.rect.width > self._paper.width and not effects.overlays:
            # A document that shrinks to fit would make its bars too fine to scan.
            self._refuse(f"a {name} is wider than the paper", "make it smaller, or its text shorter")
        elif edge := self._cutting_edge([rect]):
            self._refuse(f"a {name} is cut by the {edge} edge of the paper", "make it smaller, or move it")
        elif effects.is_slice or not effects.visible.grown(_TOLERANCE_PX).holds(rect):
            problem = f"a {name} is cut by the box that it is in, or by the end of the page,"
            self._refuse(problem, "make it smaller")
        for scroller in effects.scrollers:
            if not scroller.rect.grown(_TOLERANCE_PX).holds(rect):
                self._refuse(f"a {name} is cut off by the overflow of {scroller.name}", "make it smaller")

    def _cutting_edge(self, inks: list[Rect]) -> str:
        for ink in inks:
            beyond = {
                "left": -ink.left,
                "top": -ink.top,
                "right": ink.right - self._paper.right,
                "bottom": ink.bottom - self._paper.bottom,
            }
            for edge, by in beyond.items():
                if by > _TOLERANCE_PX:
                    return edge
        return ""

    def _check_text(self, text: Text, effects: Effects) -> None:
        if _is_transparent(text):
            return
        seen = Seen(text, effects, 0)
        if not self.has_ink:
            self.has_ink = self._shows(seen)
        for scroller in effects.scrollers:
            if seen.outside(scroller.rect):
                self._refuse(
                    f"{seen} is cut off by {scroller.name}, which would scroll on a screen,",
                    "make the content fit, or give that element overflow: visible for print",
                )
        if effects.band or not all(seen.is_within(spill.rect) for spill in effects.spills):
            self._suspect_strips.update(self._strips(seen.box))
        if self._paper.holds(seen.box) or self._is_put_away(seen):
            return
        if edge := self._cutting_edge(seen.inks):
            way_out = "give it more room, or move it"
            if edge in ("left", "right"):
                way_out = "let it wrap, or make it or its box smaller"
            self._refuse(f"{seen} is cut by the {edge} edge of the paper", way_out)

    def _shows(self, seen: Seen) -> bool:
        if seen.text.shaped.text[:1].isalnum() and self._paper.within(seen.effects.visible).holds(seen.box):
            return True
        return any(not ink.within(self._paper).is_empty for ink in seen.inks)

    def _is_put_away(self, seen: Seen) -> bool:
        """Whether its author means it to be off the paper, or does not mind."""
        box, effects = seen.box, seen.effects
        is_slanted = abs(effects.matrix.a * effects.matrix.b) > 0.01
        is_far = box.within(self._paper.grown(_HIDDEN_BEYOND_PX)).is_empty
        if seen.is_faint or is_slanted or (is_far and effects.overlays):
            return True
        # Content overflows towards the end of its lines, so only its author puts it before their start.
        width = self._paper.right
        is_off = all(
            (ink.left >= width if self._is_rtl else ink.right <= 0) or ink.bottom <= 0 for ink in seen.inks
        )
        before = max(box.right - width if self._is_rtl else -box.left, -box.top)
        return is_off and (before > _HIDDEN_BEYOND_PX or (bool(effects.overlays) and not effects.band))

    def _check_overlaps(self, texts: list[Seen]) -> None:
        strips: dict[int, list[Seen]] = defaultdict(list)
        for one in texts:
            for strip in self._strips(one.box):
                strips[strip].append(one)

        def near(rect: Rect) -> Iterator[Seen]:
            found = dict.fromkeys(one for strip in self._strips(rect) for one in strips[strip])
            return (one for one in found if _overlap(one.box, rect))

        @cache
        def may_harm(overlays: tuple[Meaning, ...], spill: Meaning) -> bool:
            """Often all the page's text is in the box that spills, as in a body of `height: 100%`."""
            return any(_is_victim(other, overlays, spill) for other in kinds.values())

        kinds = {(one.effects.overlays, one.effects.spills): one.effects for one in texts}
        for one in texts:
            for other in near(one.box) if one.effects.band else ():
                if not other.effects.band and _touch(one.inks, other.inks):
                    self._refuse(f"{other} runs under {one} of a fixed header or footer", _MAKE_ROOM)
            for spill in one.effects.spills:
                if not may_harm(one.effects.overlays, spill) or one.is_within(spill.rect):
                    continue
                for other in near(one.box):
                    is_victim = _is_victim(other.effects, one.effects.overlays, spill)
                    if is_victim and _touch(one.outside(spill.rect), other.inks):
                        self._refuse(
                            f"{one} spills out of {spill.name} onto {other}",
                            "make that box larger, or let its content wrap and grow",
                        )
        for order, cover in self._covers:
            for other in near(cover):
                if other.order < order and not other.effects.band and _touch([cover.grown(-1)], other.inks):
                    self._refuse(f"{other} runs under a fixed header or footer", _MAKE_ROOM)

    def _strips(self, rect: Rect) -> range:
        top, bottom = max(rect.top, 0), min(rect.bottom, self._paper.bottom)
        return range(int(top // _STRIP_PX), int(bottom // _STRIP_PX) + 1)


def _is_transparent(text: Text) -> bool:
    return isinstance(text.color, Color) and not text.color.alpha and not text.stroke


def _is_white(item: Fill | Shape | Image) -> bool:
    if isinstance(item, Fill):
        return item.color == WHITE
    return isinstance(item, Shape) and not item.stroke and item.fill == WHITE


def _cover_of(item: Item, effects: Effects) -> Rect | None:
    """What it hides of the page, if it is an opaque background of a header or a footer."""
    if not (effects.band and isinstance(item, Fill) and item.color.alpha * effects.opacity > 0.9):
        return None
    rect = Rect(item.x, item.y, item.x + item.width, item.y + item.height)
    return effects.matrix.bounds(rect).within(effects.visible)


def _is_victim(other: Effects, overlays: tuple[Meaning, ...], spill: Meaning) -> bool:
    """Not if it is in the same box, or was laid over that place on purpose. `overlays` are those of
    the text that spills."""
    if any(one.rect == spill.rect for one in other.spills):
        return False
    return overlays[: len(other.overlays)] == other.overlays


def _touch(inks: list[Rect], others: list[Rect]) -> bool:
    return any(_overlap(one, other) for one in inks for other in others)
