"""The short ways for a paragraph that holds only text, links and <br>, as most paragraphs do.

They give the same as `breaking.py`, `lines.py` and `block.py` would, and leave to them what they cannot do.
"""

from ..boxes.measures import Measure, rounded_up
from ..boxes.model import Box, Close, Item, LineBreak, Open, Paragraph, TextItem, Widths
from ..geometry import Rect
from ..text.shaper import NOT_IN_STOCK
from .floats import SLACK
from .markers import bullet_beside
from .model import CONTENT, OWN, START, Child, Constraints, Context, Fragment, InlineBox, Line, Place, Run

# About a page. More would be wasted on a block that turns out not to fit.
_LINES_AT_ONCE = 64


def measure_texts(paragraphs: list[Paragraph]) -> None:
    """Layout would measure each as it met it, but one kind of work at a time is quicker."""
    for paragraph in paragraphs:
        if paragraph.is_plain:
            for item in paragraph.items:
                if type(item) is TextItem:
                    item.measure = Measure(item.text, item.style, item.font)


def plain_widths(paragraph: Paragraph) -> Widths | None:
    """For texts that each have a line to themselves, as in a cell or an address."""
    least = most = 0.0
    follows_text = False
    for item in paragraph.items:
        if type(item) is LineBreak:
            follows_text = False
            continue
        if follows_text or type(item) is not TextItem:
            return None
        follows_text = True
        measure = item.measure or item.measured()
        if measure.width > most:
            most = measure.width
        if measure.width > least and (longest := measure.longest()) > least:
            least = longest
    return Widths(rounded_up(least), rounded_up(most))


def plain_block(
    context: Context, box: Box, paragraph: Paragraph, constraints: Constraints
) -> Fragment | None:
    """For a block that is as tall as its lines, and fits where it is."""
    marker, insets, floats = box.marker, box.insets, constraints.floats
    if constraints.resume or insets is None or box.is_control or box.legend or (marker and not marker.bullet):
        return None
    if constraints.sizing is not CONTENT and not (constraints.sizing is OWN and box.style.has_auto_height):
        return None
    if floats and floats.reach() > constraints.y:
        return None
    width = constraints.width - insets.left - insets.right
    lines: list[Child] = []
    y = baseline = last_baseline = insets.top
    start: Place | None = START
    while start:
        line = plain_lines(paragraph, start, width, context.has_line_quirk, _LINES_AT_ONCE)
        if line is None:
            return None
        line.x, line.y = insets.left, y
        y += line.height
        if y + insets.bottom > constraints.room:
            return None
        if not lines:
            baseline = insets.top + line.baseline
        lines.append(line)
        start, last_baseline = line.end, line.y + line.baseline
    if marker:
        lines.insert(0, bullet_beside(box, marker, 0.0, constraints.width, baseline))
    height = y + insets.bottom
    return Fragment(box, constraints.width, height, lines, constraints.base_width, baseline, last_baseline)


def plain_lines(paragraph: Paragraph, start: Place, room: float, has_quirk: bool, most: int) -> Line | None:
    """The next line, or None if it would overflow. Most show a part of one text, and are set here.

    Up to `most` lines within one text come as one tall line, which no page can split. The last is never so.
    """
    items, style = paragraph.items, paragraph.style
    index, offset = start.item, start.offset
    item = items[index]
    if type(item) is not TextItem or paragraph.has_boxes:
        return _line_of_runs(paragraph, start, room, has_quirk)
    measure = item.measure or item.measured()
    is_full = True
    if measure.whole or measure.width < room or not (texts := measure.full_lines(offset, room + SLACK, most)):
        fits = measure.width - (measure.x(offset) if offset else 0.0) - measure.hanging <= room + SLACK
        if not (fits and (index + 1 == len(items) or type(items[index + 1]) is LineBreak)):
            return _line_of_runs(paragraph, start, room, has_quirk)
        texts = [measure.whole if measure.whole and not offset else measure.slice(offset, len(item.text))]
        is_full = False
    align = style.line_align if is_full else style.last_line_align
    has_own_extent, has_normal_height = item.style is not style, style.line_pixels is None
    runs: list[Child] = []
    usual = style.line
    top = baseline = 0.0
    for shaped in texts:
        width = shaped.width * measure.size
        run = Run(0.0, 0.0, item.style, item.font, shaped, width, 0.0, item.content)
        if has_own_extent or (has_normal_height and NOT_IN_STOCK in shaped.code):
            above, below = _extent_of(paragraph, [run], has_quirk)
        else:
            above, below = usual
        run.y = top + above
        top += above + below
        if align != "left" and width < room:
            if align != "justify":
                run.x = (room - width) / 2 if align == "center" else room - width
            elif count := shaped.text.count(" "):
                run.space, run.width = (room - width) / count, room
        if not runs:
            baseline = above
        runs.append(run)
        offset += len(shaped.text) + 1
    end = Place(index, offset) if is_full else Place(index + 2) if index + 2 < len(items) else None
    return Line(0.0, 0.0, top, baseline, runs, width - room, paragraph, start, end)


def _line_of_runs(paragraph: Paragraph, start: Place, room: float, has_quirk: bool) -> Line | None:
    items, style = paragraph.items, paragraph.style
    index, offset = start.item, start.offset
    runs: list[Run] = []
    # The index of each run's item.
    sources: list[int] = []
    width, is_last = 0.0, True
    while index < len(items) and is_last:
        item = items[index]
        if type(item) is not TextItem:
            index += 1
            if type(item) is LineBreak:
                break
            continue
        measure = item.measure or item.measured()
        origin = width - measure.x(offset) if offset else width
        source = index
        if origin + measure.width - measure.hanging <= room + SLACK:
            shaped = measure.whole if measure.whole and not offset else measure.slice(offset, len(item.text))
            index, offset = index + 1, 0
        elif found := measure.last_break(offset, room + SLACK - origin):
            shaped = measure.line_end(offset, found)
            offset, is_last = found, False
        else:
            # A break before a link's text comes before its start.
            if index > start.item and type(items[index - 1]) is Open:
                index -= 1
            if not (runs and items[index].may_begin_line):
                return None
            width -= _end_line_after(runs[-1])
            is_last = False
            break
        if shaped.text:
            run = Run(0.0, 0.0, item.style, item.font, shaped, shaped.width * measure.size, 0.0, item.content)
            runs.append(run)
            sources.append(source)
            width += run.width
    above, below = _extent_of(paragraph, runs, has_quirk)
    _align(runs, style.last_line_align if is_last else style.line_align, room - width, above)
    children: list[Child] = list(runs)
    for at, source in enumerate(sources) if paragraph.has_boxes else ():
        if source and type(opening := items[source - 1]) is Open:
            has_left = opening.has_edge and source > start.item
            children[at] = _link(
                opening.box, runs[at], has_left, _has_edge(items[source + 1]) and index > source
            )
    end = Place(index, offset) if index < len(items) else None
    return Line(0.0, 0.0, above + below, above, children, width - room, paragraph, start, end)


def _extent_of(paragraph: Paragraph, runs: list[Run], has_quirk: bool) -> tuple[float, float]:
    """How far a line reaches above its baseline and below it (CSS 2, 10.8.1)."""
    style = paragraph.style
    # Quirks Mode, 3.3: a block without text of its own gives the line no height.
    is_strutless = has_quirk and runs and style.display != "list-item"
    above, below = runs[0].style.line if is_strutless else style.line
    for run in runs:
        if run.style is not style or style.line_pixels is None:
            own = run.style.line if run.style.line_pixels is not None else run.font.normal_line_of(run.shaped)
            if own.above > above:
                above = own.above
            if own.below > below:
                below = own.below
    return above, below


def _align(runs: list[Run], align: str, free: float, baseline: float) -> None:
    """CSS Text 3, 6.1."""
    x = space = 0.0
    if align != "left" and free > 0:
        if align != "justify":
            x = free / 2 if align == "center" else free
        elif count := sum([run.shaped.text.count(" ") for run in runs]):
            space = free / count
    for run in runs:
        if space:
            run.space = space
            run.width += space * run.shaped.text.count(" ")
        run.x, run.y = x, baseline
        x += rounded_up(run.width)


def _has_edge(item: Item) -> bool:
    return type(item) is Close and item.has_edge


def _link(box: Box, run: Run, has_left: bool, has_right: bool) -> InlineBox:
    above, below = box.style.font.extent
    run.width = rounded_up(run.width)
    rect = Rect(run.x, run.y - above, run.x + run.width, run.y + below)
    return InlineBox(box, rect, [run], has_left, has_right)


def _end_line_after(run: Run) -> float:
    """Drops its last space, or shows its soft hyphen. Gives the width that this saves."""
    text, before = run.shaped.text, run.width
    run.shaped = Measure(text, run.style, run.font).line_end(0, len(text))
    run.width = run.shaped.width * run.font.size
    return before - run.width
