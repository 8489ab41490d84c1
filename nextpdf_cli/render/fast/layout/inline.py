"""Makes line boxes: beside floats, aligned across, and as tall as their content (CSS 2, section 10.8)."""

from collections.abc import Sequence

from nextpdf_cli.errors import HandOver

from ..boxes.model import BREAK, INLINE, Box, Text
from ..style.computed import Style
from . import floats, intrinsic, wrapping
from .fragments import EPSILON, LINE, PLACEHOLDER, Area, Flow, Fragment, Run, Token
from .sizes import pixels

_FINISHED: Token = (-1, None)
# The share of a line's spare width that goes before it.
ALIGNMENTS = {"start": 0.0, "left": 0.0, "justify": 0.0, "center": 0.5, "right": 1.0, "end": 1.0}


def next_line(flow: Flow, box: Box, area: Area, y: float, token: Token | None) -> Fragment | None:
    """Its pieces are placed from the start of its baseline, which is the line's `dx`, `dy`."""
    style, items = box.style, box.children
    indent = pixels(style.text_indent, area.width) if token is None and style.text_indent else 0.0
    if token is not None:
        token = _skip_space(items, token)
        if token is _FINISHED:
            return None
    if flow.floats:
        return _beside_floats(flow, box, area, y, token, indent)
    return _within_one_text(box, area, y, token, indent) or _make_line(
        flow, box, area, (area.x, area.x + area.width, y), token, indent
    )


def _within_one_text(box: Box, area: Area, y: float, token: Token | None, indent: float) -> Fragment | None:
    """The short way, for a line that holds nothing but the block's own text, as most lines do."""
    style, items = box.style, box.children
    index, start = token or (0, 0)
    item = items[index]
    if item.style is not style and (item.style.font is not style.font or item.style.leading != style.leading):
        return None
    if not isinstance(item, Text) or item.mixed or not style.font.size:
        return None
    run, rest = wrapping.split_text(item, start or 0, indent, area.width - indent + EPSILON, True)
    if run is None:
        return None
    line = Fragment(LINE, box, area.x, y, indent + run.width, style.leading)
    line.children, line.baseline, line.dy = [run], style.above, y + style.above
    if rest:
        line.resume = (index, rest)
    elif len(items) > index + 1:
        after = items[index + 1]
        is_bare_break = after.kind == BREAK and after.style.vertical_align == "baseline"
        if (
            not is_bare_break
            or (after.style.above, after.style.below) != (style.above, style.below)
            or run.text[-1] == " "
        ):
            return None
        line.resume = (index + 2, None)
    _align(line, area.x, area.width, not rest)
    return line


def _skip_space(items: Sequence[Box], token: Token | None) -> Token | None:
    index, inner = token or (0, None)
    if index >= len(items):
        return _FINISHED if index else None
    item = items[index]
    if isinstance(item, Text):
        if item.style.collapses_spaces and item.text.startswith(" ", inner or 0):
            inner = (inner or 0) + 1
    elif item.kind == INLINE:
        inner = _skip_space(item.children, inner)
        if inner is _FINISHED:
            return _skip_space(items, (index + 1, None))
    return (index, inner) if index or inner else token


def _beside_floats(
    flow: Flow, box: Box, area: Area, y: float, token: Token | None, indent: float
) -> Fragment:
    bounds, height = (area.x, area.x + area.width), box.style.leading
    room = floats.find_room(flow, *bounds, y, intrinsic.first_word_width(box, token), height)
    count = len(flow.floats)
    while True:
        line = _make_line(flow, box, area, room, token, indent)
        if line.height <= height + EPSILON:
            return line
        own, height = flow.floats[count:], line.height
        del flow.floats[count:]
        taller = floats.find_room(flow, *bounds, room[2], line.width, height)
        if taller[::2] == room[::2]:
            flow.floats += own
            return line
        room = taller


def _make_line(
    flow: Flow, box: Box, area: Area, room: tuple[float, float, float], token: Token | None, indent: float
) -> Fragment:
    left, right, y = room
    style = box.style
    filler = wrapping.LineFiller(flow, box.children, area, y)
    pieces, rest, _, _ = filler.fit(box.children, style, token, indent, right - left + EPSILON)
    line = Fragment(LINE, box, left, y, wrapping.content_end(pieces, 0.0), 0.0)
    line.children, line.resume, line.baseline, line.dx, line.dy = pieces, rest, style.above, left, y
    if filler.ended_by_break or not _is_empty(pieces):
        top, bottom = _align_vertically(pieces, style)
        line.height, line.baseline, line.dy = bottom - top, -top, y - top
        if flow.floats:
            low, high, _ = floats.find_room(flow, area.x, area.x + area.width, y, line.width, style.font_size)
            right = left + high - low
        _align(line, left, right - left, rest is None or filler.ended_by_break)
    if flow.has_positioned:
        _set_static_places(line, line, 0.0, 0.0)
    if filler.floats or filler.waiting_floats:
        _add_floats(flow, line, filler, area)
    return line


def _add_floats(flow: Flow, line: Fragment, filler: "wrapping.LineFiller", area: Area) -> None:
    if line.resume and line.resume[0] <= filler.last_float:
        raise HandOver("a float in the middle of a word that wraps")
    if any(one.y - one.margin_top > line.y + EPSILON for one in filler.floats):
        raise HandOver("a float on a line of text that other floats push down")
    below = [floats.place_float(flow, box, area, line.y + line.height) for box in filler.waiting_floats]
    holder = Fragment(PLACEHOLDER, line.box, 0.0, 0.0, 0.0, 0.0)
    holder.children, holder.dx, holder.dy = filler.floats + below, -line.dx, -line.dy
    if any(one.resume is not None or one.y + one.height > area.bottom for one in holder.children):
        raise HandOver("a float that splits across pages")
    line.children = [*line.children, holder]


def _set_static_places(line: Fragment, holder: Fragment, dx: float, dy: float) -> None:
    """An absolute box that was inline stands where it is in the line, and any other below the line."""
    dx, dy = dx + holder.dx, dy + holder.dy
    for piece in holder.children:
        if piece.kind == INLINE:
            _set_static_places(line, piece, dx, dy)
        elif piece.kind == PLACEHOLDER and piece.style.was_inline:
            piece.y = line.y - dy
        elif piece.kind == PLACEHOLDER:
            piece.x, piece.y = line.dx - dx, line.y + line.height - dy


def _is_empty(pieces: Sequence[Fragment]) -> bool:
    for piece in pieces:
        if piece.kind == INLINE:
            style = piece.style
            margins = (style.margin_top, style.margin_right, style.margin_bottom, style.margin_left)
            paddings = (style.padding_top, style.padding_right, style.padding_bottom, style.padding_left)
            if not _is_empty(piece.children) or any((*margins, *paddings, *style.border_widths)):
                return False
        elif piece.kind != PLACEHOLDER:
            return False
    return True


def _align(line: Fragment, left: float, available: float, is_last: bool) -> None:
    last = line.children[-1] if line.children else line
    if not isinstance(last, Run) or last.text[-1] == " ":
        _drop_last_space(line)
    style = line.style
    align = style.last_align if is_last else style.text_align_all
    spare = available - line.width
    line.dx = left
    if spare <= 0:
        return
    if align != "justify":
        line.dx += spare * ALIGNMENTS[align]
    elif style.collapses_spaces and (spaces := _count_spaces(line.children)):
        if isinstance(last, Run) and len(line.children) == 1:
            last.word_spacing, last.width = spare / spaces, last.width + spare
        else:
            _justify(line.children, spare / spaces)


def _drop_last_space(line: Fragment) -> None:
    holders, piece = [], line
    while piece.kind in (LINE, INLINE) and piece.children:
        holders.append(piece)
        piece = piece.children[-1]
    if isinstance(piece, Run) and piece.text[-1] == " " and (space := wrapping.trailing_space(piece)):
        piece.text = piece.text[:-1]
        for holder in (*holders, piece):
            holder.width -= space


def _count_spaces(pieces: Sequence[Fragment]) -> int:
    count = 0
    for piece in pieces:
        if isinstance(piece, Run):
            count += piece.text.count(" ") + piece.text.count("\xa0")
        elif piece.kind == INLINE:
            count += _count_spaces(piece.children)
    return count


def _justify(pieces: Sequence[Fragment], extra: float) -> float:
    """Widens each space by `extra`, and returns what that adds up to."""
    added = 0.0
    for piece in pieces:
        if added:
            piece.move(added, 0.0)
        growth = 0.0
        if isinstance(piece, Run):
            piece.word_spacing = extra
            growth = extra * _count_spaces([piece])
        elif piece.kind == INLINE:
            growth = _justify(piece.children, extra)
        piece.width += growth
        added += growth
    return added


def _align_vertically(pieces: Sequence[Fragment], style: Style) -> tuple[float, float]:
    """Moves the pieces up and down, and returns the top and bottom of the line from its baseline."""
    deferred: list[tuple[Fragment, float]] = []
    top, bottom = _reach(pieces, style, 0.0, -style.above, style.below, deferred)
    subtrees = []
    for piece, base in deferred:  # Grows while it is read, by those inside it.
        inside = piece.children if piece.kind == INLINE else ()
        count = len(deferred)
        subtrees.append((piece, base, *_reach(inside, piece.style, 0.0, -piece.above, piece.below, deferred)))
        if len(deferred) > count:
            raise HandOver("vertical-align top or bottom inside another")
        bottom = max(bottom, top + subtrees[-1][3] - subtrees[-1][2])
    for piece, base, own_top, own_bottom in subtrees:
        piece.move(
            0.0, (top - own_top if piece.style.vertical_align == "top" else bottom - own_bottom) - base
        )
    return top, bottom


def _reach(
    pieces: Sequence[Fragment], parent: Style, base: float, top: float, bottom: float,
    deferred: list[tuple[Fragment, float]],
) -> tuple[float, float]:  # fmt: skip
    for piece in pieces:
        if piece.kind == PLACEHOLDER:
            continue
        align = "baseline" if isinstance(piece, Run) else piece.style.vertical_align
        baseline = base
        if align in ("top", "bottom"):
            deferred.append((piece, base))
            continue
        if align != "baseline":
            shift = _shift(piece, align, parent)
            piece.move(0.0, shift)
            baseline += shift
        top, bottom = min(top, baseline - piece.above), max(bottom, baseline + piece.below)
        if piece.kind == INLINE:
            top, bottom = _reach(piece.children, piece.style, baseline, top, bottom, deferred)
    return top, bottom


def _shift(piece: Fragment, align: str | float, parent: Style) -> float:
    """How far below its parent's baseline a piece's baseline lies."""
    if not isinstance(align, str):
        return -align
    if align == "middle":
        return (piece.above - piece.below - parent.font_size * parent.font.primary.x_height) / 2
    text_top = (parent.leading - parent.font_size) / 2 - parent.above
    return text_top + piece.above if align == "text-top" else text_top + parent.font_size - piece.below


def marker_line(marker: Text, right: float, y: float) -> Fragment:
    """A list marker, which hangs outside its item and takes no part in the flow."""
    holder = Fragment(PLACEHOLDER, marker, right, y, 0.0, 0.0)
    run, _ = wrapping.split_text(marker, 0, right - marker.width, marker.width, True)
    if run:
        run.y = y + max(run.above, marker.style.above)
        holder.children = [run]
    return holder
