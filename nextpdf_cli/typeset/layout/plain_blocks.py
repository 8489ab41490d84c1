"""The short way for a block of plain lines that is as tall as those, and fits where it is.

It gives the same as `block.py` would, and leaves to that what it cannot do.
"""

from ..boxes.model import Box, Paragraph, TextItem
from .markers import bullet_beside
from .model import CONTENT, OWN, START, Child, Constraints, Context, Fragment, Line, Place, Run
from .plain_lines import plain_line
from .wrapping import wrapped_lines


def plain_block(
    context: Context, box: Box, paragraph: Paragraph, constraints: Constraints
) -> Fragment | None:
    floats = constraints.floats
    if constraints.resume or (floats and floats.reach() > constraints.y):
        return None
    if floats is not None and not floats and box.style.follows_flow:
        # `placing.py` has tried it.
        return None
    if constraints.sizing is not CONTENT and not (constraints.sizing is OWN and box.style.has_auto_height):
        return None
    return block_of_lines(
        context, box, paragraph, constraints.width, constraints.base_width, constraints.room
    )


def block_of_lines(
    context: Context, box: Box, paragraph: Paragraph, outer_width: float, base_width: float, room: float
) -> Fragment | None:
    """For one that no float is beside, and that has not begun on an earlier page."""
    marker, insets = box.marker, box.insets
    if insets is None or box.is_control or box.legend or (marker and not marker.bullet):
        return None
    width = outer_width - insets.left - insets.right
    lines: list[Child] = []
    y = baseline = insets.top
    start: Place | None = START
    while start:
        item, line = paragraph.items[start.item], None
        if type(item) is TextItem and not paragraph.has_boxes:
            measure = item.measure
            is_long = measure is None or (measure.width > width and not measure.whole)
            if is_long and (not start.offset or item.text[start.offset - 1] == " "):
                line = wrapped_lines(paragraph, start, width, context.has_line_quirk)
        if line:
            last_baseline = y + _last_baseline(line)
        elif line := plain_line(paragraph, start, width, context.has_line_quirk):
            last_baseline = y + line.baseline
        else:
            return None
        line.x, line.y = insets.left, y
        y += line.height
        if y + insets.bottom > room:
            return None
        if not lines:
            baseline = insets.top + line.baseline
            if marker:
                lines.append(bullet_beside(box, marker, 0.0, outer_width, baseline))
        lines.append(line)
        start = line.end
    return Fragment(box, outer_width, y + insets.bottom, lines, base_width, baseline, last_baseline)


def _last_baseline(tall: Line) -> float:
    """Where it ends in a passage, more lines follow, and so it does not matter."""
    last = tall.children[-1]
    return last.y if type(last) is Run else 0.0
