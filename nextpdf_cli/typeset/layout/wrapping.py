"""The short way for running text, whose lines end at spaces. It needs no measures, and keeps none."""

from ..boxes.model import LineBreak, Paragraph, TextItem
from ..text.wrapping import NO_WORD, wrap
from .floats import SLACK
from .model import Line, Passage, Place, Run
from .plain_lines import align_runs, end_line_after, extent_of


def wrapped_lines(paragraph: Paragraph, start: Place, room: float, has_quirk: bool) -> Line | None:
    """The lines from the start of a word to the next <br>, as one tall line that no page can split.

    It leaves off before a line that `plain_line` must set. None if that is the first.
    """
    items, style, limit = paragraph.items, paragraph.style, room + SLACK
    finished: list[Run | Passage] = []
    top = 0.0
    # The open line: where it begins, and what it has of earlier texts.
    index, offset = start.item, start.offset
    runs: list[Run] = []
    used = 0.0
    for at in range(index, len(items)):
        item = items[at]
        if type(item) is not TextItem:
            break
        own, font = item.style, item.font
        if not ((size := font.size) and own.wraps and own.breaks_as_usual):
            break
        done = offset if at == index else 0
        wrapped = wrap(font.shaper, item.text, done, (limit - used) / size, limit / size)
        # Its lines are as tall as the block's, whatever they hold.
        is_usual = own is style and style.line_pixels is not None
        if lines := wrapped.full:
            if lines[0] is NO_WORD and not (runs and item.may_begin_line):
                break
            index, offset = at, done + sum([len(line.text) + 1 for line in lines]) - (lines[0] is NO_WORD)
            if is_usual and not runs and _may_be_passage(item):
                above, below = style.line
                is_justified = style.line_align == "justify"
                finished.append(Passage(top + above, above + below, own, font, lines, room, is_justified))
                top += len(lines) * (above + below)
            else:
                for shaped in lines:
                    if shaped is NO_WORD:
                        used -= end_line_after(runs[-1])
                    elif shaped.text:
                        runs.append(Run(0.0, 0.0, own, font, shaped, shaped.width * size, 0.0, item.content))
                        used += runs[-1].width
                    top = _place(paragraph, runs, style.line_align, room - used, top, has_quirk)
                    finished += runs
                    runs, used = [], 0.0
        if (rest := wrapped.rest) is None:
            break
        run = Run(0.0, 0.0, own, font, rest, rest.width * size, 0.0, item.content)
        runs.append(run)
        used += run.width
        if at + 1 == len(items) or type(items[at + 1]) is LineBreak:
            if is_usual and len(runs) == 1 and style.last_line_align == "left":
                above, below = style.line
                run.y = top + above
                top += above + below
            else:
                top = _place(paragraph, runs, style.last_line_align, room - used, top, has_quirk)
            finished += runs
            index, offset = at + 2, 0
            break
    if not finished:
        return None
    end = Place(index, offset) if index < len(items) else None
    return Line(0.0, 0.0, top, finished[0].y, [*finished], 0.0, paragraph, start, end)


def _may_be_passage(item: TextItem) -> bool:
    style = item.style
    return (
        style.line_align in ("left", "justify")
        and style.visibility == "visible"
        and not (style.decorations or item.content)
    )


def _place(paragraph: Paragraph, runs: list[Run], align: str, free: float, top: float, quirk: bool) -> float:
    """Puts a line's runs in their places. Gives its bottom."""
    above, below = extent_of(paragraph, runs, quirk)
    align_runs(runs, align, free, top + above)
    return top + above + below
