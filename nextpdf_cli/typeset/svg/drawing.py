"""An SVG at one size: its items, and what each document that shows it must hear of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby

from msgspec.structs import replace

from ..display import Group, Item, Shape
from ..faults import Findings, Refused, Unsupported
from ..geometry import Color, Point, Rect, translation
from ..picture import Natural

# Fewer are written more quickly in the page itself.
_LEAST_KEPT_NUMBERS = 200


def with_kept_shapes(items: list[Item]) -> list[Item]:
    """Groups each long run of plain shapes, so that a logo is compressed once and not in each document."""
    found: list[Item] = []
    for is_plain, alike in groupby(items, _is_plain):
        run = list(alike)
        if (
            is_plain
            and sum(len(one.path.numbers) for one in run if type(one) is Shape) >= _LEAST_KEPT_NUMBERS
        ):
            run = [Group(run, is_kept=True)]
        elif not is_plain:
            run = [
                replace(one, items=with_kept_shapes(one.items))
                if type(one) is Group and not one.transform
                else one
                for one in run
            ]
        found += run
    return found


def _is_plain(item: Item) -> bool:
    if type(item) is not Shape:
        return False
    paint = item.stroke.color if item.stroke else item.fill
    return type(paint) is Color and paint.alpha == 1


@dataclass(slots=True, kw_only=True)
class Drawing:
    # From the picture's corner. Documents share them, so they never change.
    items: list[Item] = field(default_factory=list)
    findings: Findings = field(default_factory=lambda: Findings(exhaustive=True))
    size_bytes: int = 0

    def report(self, findings: Findings) -> None:
        own = self.findings
        for refusal in own.refusals:
            # A new one each time, since an exception keeps every frame that it was raised through.
            gap = refusal.gap if isinstance(refusal, Unsupported) else None
            findings.refuse(Unsupported(gap) if gap else Refused(str(refusal)))
        findings.left_out |= own.left_out
        findings.fonts |= own.fonts
        findings.missing_fonts |= own.missing_fonts


@dataclass(frozen=True, slots=True)
class SvgPicture:
    """For one document. It is drawn when its size on the page is known."""

    natural: Natural
    size_bytes: int
    clips: bool
    findings: Findings
    drawing_at: Callable[[Point], Drawing]
    _drawings: dict[Point, Drawing] = field(default_factory=dict)

    def draw(self, rect: Rect) -> list[Item]:
        size = Point(round(rect.width, 4), round(rect.height, 4))
        if min(size) <= 0:
            return []
        if size not in self._drawings:
            self._drawings[size] = self.drawing_at(size)
            self._drawings[size].report(self.findings)
        items, clip = self._drawings[size].items, Rect(0.0, 0.0, *size) if self.clips else None
        return [Group(items, translation(rect.left, rect.top), clip)] if items else []
