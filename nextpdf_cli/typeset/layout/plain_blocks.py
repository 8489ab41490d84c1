"""The short way for a block of plain lines that is as tall as those, and fits where it is.

It gives the same as `block.py` would, and leaves to that what it cannot do.
"""

from ..boxes.model import Box, Paragraph, TextItem
from .markers import bullet_beside
from .model import CONTENT, OWN, START, Child, Constraints, Context, Fragment, Place, Run
from .plain_lines import plain_line
from .wrapping import wrapped_lines


def plain_block(
    context: Context, box: Box, paragraph: Paragraph, constraints: Constraints
) -> Fragment | None:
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
        item, line = paragraph.items[start.item], None
        if type(item) is TextItem and not paragraph.has_boxes:
            measure = item.measure
            is_long = measure is None or (measure.width > width and not measure.whole)
            if is_long and (not start.offset or item.text[start.offset - 1] == " "):
                line = wrapped_lines(paragraph, start, width, context.has_line_quirk)
        if line:
            last_run = line.children[-1]
            assert type(last_run) is Run
            last_baseline = y + last_run.y
        elif line := plain_line(paragraph, start, width, context.has_line_quirk):
            last_baseline = y + line.baseline
        else:
            return None
        line.x, line.y = insets.left, y
        y += line.height
        if y + insets.bottom > constraints.room:
            return None
        if not lines:
            baseline = insets.top + line.baseline
        lines.append(line)
        start = line.end
    if marker:
        lines.insert(0, bullet_beside(box, marker, 0.0, constraints.width, baseline))
    height = y + insets.bottom
    return Fragment(box, constraints.width, height, lines, constraints.base_width, baseline, last_baseline)
