"""The short ways for a paragraph that holds only text, links and <br>, as most paragraphs do.

They give the same as `breaking.py` and `lines.py` would, and leave to them what they cannot do.
"""

from ..boxes.measures import SHORT_CHARS, Measure, rounded_up
from ..boxes.model import Box, Close, Item, LineBreak, Open, Paragraph, TextItem, Widths
from ..geometry import Rect
from ..text.shaper import NOT_IN_STOCK
from .floats import SLACK
from .model import Child, InlineBox, Line, Place, Run


def measure_texts(paragraphs: list[Paragraph]) -> None:
    """Layout would measure each short one as it met it, but one kind of work at a time is quicker."""
    for paragraph in paragraphs:
        if paragraph.is_plain:
            for item in paragraph.items:
                if type(item) is TextItem and len(item.text) <= SHORT_CHARS:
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


def plain_line(paragraph: Paragraph, start: Place, room: float, has_quirk: bool) -> Line | None:
    """The next line, or None if it would overflow. Most show the whole of one text, and are set here."""
    items, style, index = paragraph.items, paragraph.style, start.item
    item = items[index]
    if type(item) is not TextItem or paragraph.has_boxes or start.offset:
        return _line_of_runs(paragraph, start, room, has_quirk)
    measure = item.measure or item.measured()
    fits = measure.width - measure.hanging <= room + SLACK
    if not (fits and (index + 1 == len(items) or type(items[index + 1]) is LineBreak)):
        return _line_of_runs(paragraph, start, room, has_quirk)
    shaped = measure.whole or measure.slice(0, len(item.text))
    width = shaped.width * measure.size
    run = Run(0.0, 0.0, item.style, item.font, shaped, width, 0.0, item.content)
    if item.style is not style or (style.line_pixels is None and NOT_IN_STOCK in shaped.code):
        above, below = extent_of(paragraph, [run], has_quirk)
    else:
        above, below = style.line
    run.y = above
    if style.last_line_align != "left":
        align_runs([run], style.last_line_align, room - width, above)
    end = Place(index + 2) if index + 2 < len(items) else None
    return Line(0.0, 0.0, above + below, above, [run], width - room, paragraph, start, end)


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
            width -= end_line_after(runs[-1])
            is_last = False
            break
        if shaped.text:
            run = Run(0.0, 0.0, item.style, item.font, shaped, shaped.width * measure.size, 0.0, item.content)
            runs.append(run)
            sources.append(source)
            width += run.width
    above, below = extent_of(paragraph, runs, has_quirk)
    align_runs(runs, style.last_line_align if is_last else style.line_align, room - width, above)
    children: list[Child] = list(runs)
    for at, source in enumerate(sources) if paragraph.has_boxes else ():
        if source and type(opening := items[source - 1]) is Open:
            has_left = opening.has_edge and source > start.item
            children[at] = _link(
                opening.box, runs[at], has_left, _has_edge(items[source + 1]) and index > source
            )
    end = Place(index, offset) if index < len(items) else None
    return Line(0.0, 0.0, above + below, above, children, width - room, paragraph, start, end)


def extent_of(paragraph: Paragraph, runs: list[Run], has_quirk: bool) -> tuple[float, float]:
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


def align_runs(runs: list[Run], align: str, free: float, baseline: float) -> None:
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


def end_line_after(run: Run) -> float:
    """Drops its last space, or shows its soft hyphen. Gives the width that this saves."""
    text, before = run.shaped.text, run.width
    run.shaped = Measure(text, run.style, run.font).line_end(0, len(text))
    run.width = run.shaped.width * run.font.size
    return before - run.width
