"""Which tracks each grid item takes (CSS Grid 2, 7.2 to 8.5). Lines count from 0."""

from itertools import product
from typing import NamedTuple

from msgspec import Struct

from ..boxes.model import Box
from ..css.style import Style
from ..css.values.grids import MAX_TRACKS, AutoRepeat, Line, Names, Template, Track
from ..css.values.lengths import Relative
from ..faults import Refused

_MAX_CELLS = 2_000_000


class Span(NamedTuple):
    start: int
    end: int


class Axis(Struct):
    """The explicit grid along one axis."""

    tracks: list[Track]
    names: dict[str, list[int]]
    # Areas may make it longer than `tracks`.
    size: int
    # The tracks of `auto-fit`.
    collapsible: range = range(0)
    # How many implicit tracks come before it.
    before: int = 0

    def all_tracks(self, automatic: tuple[Track, ...], total: int) -> list[Track]:
        """7.6: the pattern of implicit tracks repeats away from the stated ones, on both sides."""
        before = [automatic[at % len(automatic)] for at in range(-self.before, 0)]
        after = [automatic[at % len(automatic)] for at in range(total - self.before - len(self.tracks))]
        return before + self.tracks + after

    def line(self, line: Line, side: str) -> int | None:
        """8.3. None for `auto` and for a span."""
        if line.span or not (line.number or line.name):
            return None
        if not line.number and f"{line.name}-{side}" in self.names:
            return self.names[f"{line.name}-{side}"][0]
        number = line.number or 1
        lines = self.names.get(line.name, []) if line.name else list(range(self.size + 1))
        if abs(number) <= len(lines):
            return lines[number - 1 if number > 0 else number]
        return self.size + number - len(lines) if number > 0 else number + len(lines)

    def _spanned(self, origin: int, line: Line, step: int) -> int:
        """The other end of an area, from its one known line. `step` is 1 or -1."""
        number = max(line.number, 1)
        if not (line.span and line.name):
            return origin + step * (number if line.span else 1)
        lines = [at for at in self.names.get(line.name, [])[::step] if (at - origin) * step > 0]
        edge = max(self.size, origin) if step > 0 else min(0, origin)
        return lines[number - 1] if number <= len(lines) else edge + step * (number - len(lines))

    def span(self, start: Line, end: Line) -> Span | int:
        """Its lines; or how many tracks it takes, if it is placed automatically."""
        first, last = self.line(start, "start"), self.line(end, "end")
        if first is not None and last is not None:
            return Span(min(first, last), max(first, last) + (first == last))
        if first is not None:
            return Span(first, self._spanned(first, end, 1))
        if last is not None:
            return Span(self._spanned(last, start, -1), last)
        return next((line.number for line in (start, end) if line.span and not line.name), 1)


def _fixed(size: object, base: float) -> float | None:
    if isinstance(size, Relative):
        return size.of(base)
    return size if isinstance(size, float) else None


def _repeats(template: Template, repeat: AutoRepeat, room: float | None, gap: float) -> int:
    """7.2.3.2."""
    if room is None:
        return 1

    def total(tracks: list[Track]) -> float:
        return sum(max(_fixed(one.most, room) or 0.0, _fixed(one.least, room) or 0.0) + gap for one in tracks)

    repeated = [one for one in repeat.entries if isinstance(one, Track)]
    others = total([one for one in template.entries if isinstance(one, Track)])
    fitting = int((room + gap - others + 0.01) / max(total(repeated), 1.0))
    return min(max(fitting, 1), MAX_TRACKS // len(repeated))


def axis_of(style: Style, room: float | None, gap: float, *, is_columns: bool) -> Axis:
    template = style.grid_template_columns if is_columns else style.grid_template_rows
    axis = Axis([], {}, 0)
    for entry in template.entries:
        start = len(axis.tracks)
        entries = (
            entry.entries * _repeats(template, entry, room, gap)
            if isinstance(entry, AutoRepeat)
            else (entry,)
        )
        for one in entries:
            if isinstance(one, Names):
                for name in one.names:
                    axis.names.setdefault(name, []).append(len(axis.tracks))
            else:
                axis.tracks.append(one)
        if isinstance(entry, AutoRepeat) and entry.collapses:
            axis.collapsible = range(start, len(axis.tracks))
    areas = style.grid_template_areas
    for area in areas.named:
        # 7.3.2: an area names its lines.
        start, end = (area.left, area.right) if is_columns else (area.top, area.bottom)
        for name, at in ((f"{area.name}-start", start), (f"{area.name}-end", end)):
            axis.names[name] = sorted({at, *axis.names.get(name, ())})
    axis.size = max(len(axis.tracks), areas.columns if is_columns else areas.rows)
    return axis


class Area(NamedTuple):
    box: Box
    rows: Span
    columns: Span


def place(boxes: list[Box], style: Style, rows: Axis, columns: Axis) -> list[Area]:
    down = _from_zero(rows, [rows.span(box.style.grid_row_start, box.style.grid_row_end) for box in boxes])
    across = _from_zero(
        columns, [columns.span(box.style.grid_column_start, box.style.grid_column_end) for box in boxes]
    )
    majors, minors, minor_axis = (
        (across, down, rows) if "column" in style.grid_auto_flow else (down, across, columns)
    )
    placing = _Placing(majors, minors, is_dense="dense" in style.grid_auto_flow)
    placing.place_stated()
    placing.place_within_lines()
    placing.place_rest(minor_axis.before + minor_axis.size)
    spans = zip(boxes, down, across, strict=True)
    return [
        Area(box, one, other)
        for box, one, other in spans
        if isinstance(one, Span) and isinstance(other, Span)
    ]


class _Placing:
    """8.5. "Major" is the axis that grows: rows, unless the flow is by columns.

    It turns each length in the two lists, which have one entry for each item, into a span.
    """

    def __init__(self, majors: list[Span | int], minors: list[Span | int], *, is_dense: bool) -> None:
        self._majors = majors
        self._minors = minors
        self._is_dense = is_dense
        self._taken: set[tuple[int, int]] = set()

    def _is_free(self, major: Span, minor: Span) -> bool:
        return self._taken.isdisjoint(product(range(*major), range(*minor)))

    def _put(self, at: int, major: Span, minor: Span) -> None:
        self._majors[at], self._minors[at] = major, minor
        if len(self._taken) + (major.end - major.start) * (minor.end - minor.start) > _MAX_CELLS:
            raise Refused(f"a grid has more than the limit of {_MAX_CELLS:,} cells")
        self._taken.update(product(range(*major), range(*minor)))

    def place_stated(self) -> None:
        """Step 1."""
        for at, (major, minor) in enumerate(zip(self._majors, self._minors, strict=True)):
            if isinstance(major, Span) and isinstance(minor, Span):
                self._put(at, major, minor)

    def place_within_lines(self) -> None:
        """Step 2: the items whose row is stated, and whose column is not."""
        reached: dict[int, int] = {}
        for at, (major, length) in enumerate(zip(self._majors, self._minors, strict=True)):
            if isinstance(major, Span) and isinstance(length, int):
                first = 0 if self._is_dense else reached.get(major.start, 0)
                while not self._is_free(major, Span(first, first + length)):
                    first += 1
                self._put(at, major, Span(first, first + length))
                reached[major.start] = first + length

    def place_rest(self, stated_width: int) -> None:
        """Steps 3 and 4. A cursor runs along each line of the minor axis."""
        width = max([stated_width, *(one.end if isinstance(one, Span) else one for one in self._minors)])
        line = cursor = full_lines = 0
        for at, (depth, minor) in enumerate(zip(self._majors, self._minors, strict=True)):
            if isinstance(depth, Span):
                continue
            if self._is_dense:
                while all((full_lines, one) in self._taken for one in range(width)):
                    full_lines += 1
                line, cursor = full_lines, 0
            while (found := self._free_span(Span(line, line + depth), minor, cursor, width)) is None:
                line, cursor = line + 1, 0
            self._put(at, Span(line, line + depth), found)
            cursor = found.start

    def _free_span(self, major: Span, minor: Span | int, cursor: int, width: int) -> Span | None:
        if isinstance(minor, Span):
            return minor if minor.start >= cursor and self._is_free(major, minor) else None
        for start in range(cursor, width - minor + 1):
            if self._is_free(major, span := Span(start, start + minor)):
                return span
        return None


def _from_zero(axis: Axis, spans: list[Span | int]) -> list[Span | int]:
    """Counts the lines anew, from the first implicit one."""
    axis.before = -min([0, *(span.start for span in spans if isinstance(span, Span))])
    return [
        Span(span.start + axis.before, span.end + axis.before) if isinstance(span, Span) else span
        for span in spans
    ]
