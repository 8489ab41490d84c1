"""The short way for running text, whose lines end at spaces. It needs no measures, and keeps none."""

from ..boxes.model import LineBreak, Paragraph, TextItem
from ..text.wrapping import wrap
from .floats import SLACK
from .model import Line, Place, Run
from .plain_lines import align_runs, end_line_after, extent_of


def wrapped_lines(paragraph: Paragraph, start: Place, room: float, has_quirk: bool) -> Line | None:
    """The lines from the start of a word to the next <br>, as one tall line that no page can split.

    It leaves off before a line that `plain_line` must set. None if that is the first.
    """
    items, style, limit = paragraph.items, paragraph.style, room + SLACK
    align = style.line_align
    finished: list[Run] = []
    top = 0.0
    # The open line: where it begins, and what it has of earlier texts.
    index, offset = start.item, start.offset
    runs: list[Run] = []
    used = 0.0
    for at in range(index, len(items)):
        item = items[at]
        if not (
            type(item) is TextItem and item.style.wraps and item.style.breaks_as_usual and item.font.size
        ):
            break
        own, font, size = item.style, item.font, item.font.size
        done = offset if at == index else 0
        wrapped = wrap(font.shaper, item.text, done, (limit - used) / size, limit / size)
        if wrapped.full and wrapped.full[0] is None and not (runs and item.may_begin_line):
            break
        has_usual_extent = own is style and style.line_pixels is not None
        above, below = style.line
        for shaped in wrapped.full:
            if shaped is None:
                used -= end_line_after(runs[-1])
            else:
                done += len(shaped.text) + 1
                width = shaped.width * size
                run = Run(0.0, top + above, own, font, shaped, width, 0.0, item.content)
                if has_usual_extent and not runs:
                    if align == "justify" and width < room and (count := shaped.text.count(" ")):
                        run.space, run.width = (room - width) / count, room
                    elif align != "left":
                        align_runs([run], align, room - width, run.y)
                    finished.append(run)
                    top += above + below
                    continue
                if shaped.text:
                    runs.append(run)
                    used += width
            top = _place(paragraph, runs, align, room - used, top, has_quirk)
            finished += runs
            runs, used = [], 0.0
        if wrapped.full:
            index, offset = at, done
        if wrapped.rest is None:
            break
        runs.append(Run(0.0, 0.0, own, font, wrapped.rest, wrapped.rest.width * size, 0.0, item.content))
        used += runs[-1].width
        if at + 1 == len(items) or type(items[at + 1]) is LineBreak:
            top = _place(paragraph, runs, style.last_line_align, room - used, top, has_quirk)
            finished += runs
            index, offset = at + 2, 0
            break
    if not finished:
        return None
    end = Place(index, offset) if index < len(items) else None
    return Line(0.0, 0.0, top, finished[0].y, [*finished], 0.0, paragraph, start, end)


def _place(paragraph: Paragraph, runs: list[Run], align: str, free: float, top: float, quirk: bool) -> float:
    """Puts a line's runs in their places. Gives its bottom."""
    above, below = extent_of(paragraph, runs, quirk)
    align_runs(runs, align, free, top + above)
    return top + above + below
