"""One block-level box: its width, its margins, and its height once it is filled."""

from math import inf

from nextpdf_cli.errors import HandOver

from ..boxes.grid import BOTTOM, TOP
from ..boxes.model import FLEX, IMAGE, WRAPPER, Box
from ..style.computed import AVOID
from . import columns, flex, floats, inline, intrinsic, positioned, stack
from .fragments import EPSILON, Area, Flow, Fragment, Gap, Token
from .sizes import Sizes, image_size, sizes_of


def place(
    flow: Flow, box: Box, area: Area, y: float, gap: Gap, resume: Token | None, page_is_empty: bool
) -> Fragment | None:
    """A box in the normal flow, below the margins in `gap`. None if it must go to the next page."""
    style = box.style
    sizes = sizes_of(style, area.width, area.height)
    dropped = page_is_empty and flow.drops_top_margins and (area.is_root or gap.used)
    margin_top = 0.0 if dropped else sizes.margin_top
    clear = None
    if flow.floats and style.clear != "none":
        clear = floats.clear_line(flow, style.clear, y + gap.size(margin_top))
        if clear is not None:
            y, gap = clear - margin_top, Gap()
    width, height = content_size(box, sizes, area, sizes.block_width(area.width))
    left, right = sizes.block_margins(area.width, width)
    inner = Area(area.x + left + sizes.left, width, height, area.bottom)
    fragment = fill(flow, box, sizes, inner, y, margin_top, gap, resume, page_is_empty)
    if fragment:
        fragment.margin_left, fragment.margin_right, fragment.cleared = left, right, clear is not None
        if flow.floats and (box.kind in (WRAPPER, IMAGE) or (style.own_context and box.kind != FLEX)):
            floats.step_aside(flow, fragment, area)
    return fragment


def content_size(box: Box, sizes: Sizes, area: Area, width: float) -> tuple[float, float | None]:
    """An image or a table has a width of its own."""
    if box.kind == IMAGE:
        return image_size(box.image, box.style, sizes)
    if box.kind == WRAPPER:
        table = intrinsic.table_in(box)
        own = sizes_of(table.style, area.width, area.height, table.borders)
        table.used = (own, *columns.column_widths(table, own, area.width - sizes.margins))
        return table.used[1] + own.sides, None
    return width, sizes.height


def place_alone(
    flow: Flow, box: Box, area: Area, y: float, available: float, resume: Token | None = None
) -> Fragment:
    """A float or an inline block, which is as wide as its content, with its margin box at `area.x`, `y`."""
    sizes = sizes_of(box.style, area.width, area.height)
    width = sizes.width
    if width is None:
        own_size = box.kind in (IMAGE, WRAPPER)
        width = 0.0 if own_size else sizes.clamp_width(intrinsic.shrink_to_fit(box, available))
    elif not box.style.floated:
        width = sizes.clamp_width(width)
    return place_sized(flow, box, sizes, area, y, width, sizes.height, resume)


def place_sized(
    flow: Flow,
    box: Box,
    sizes: Sizes,
    area: Area,
    y: float,
    width: float,
    height: float | None,
    resume: Token | None = None,
) -> Fragment:
    if box.kind in (IMAGE, WRAPPER):
        width, height = content_size(box, sizes, area, width)
    left, right = sizes.margin_left or 0.0, sizes.margin_right or 0.0
    inner = Area(area.x + left + sizes.left, width, height, area.bottom)
    fragment = fill(flow, box, sizes, inner, y, sizes.margin_top, Gap(), resume, True)
    if fragment is None:
        raise HandOver("a box outside the flow that does not fit its page")
    fragment.margin_left, fragment.margin_right = left, right
    return fragment


def fill(
    flow: Flow,
    box: Box,
    sizes: Sizes,
    inner: Area,
    y: float,
    margin_top: float,
    gap: Gap,
    resume: Token | None,
    page_is_empty: bool,
) -> Fragment | None:
    """Lays out what is in a box whose content area is known. Its top margin joins `gap`, at `y`."""
    flow.step()
    fragment = Fragment(box.kind, box, inner.x - sizes.left, y, inner.width + sizes.sides, 0.0)
    fragment.borders, fragment.insets = sizes.borders, sizes.insets
    fragment.margin_top, fragment.margin_bottom = margin_top, sizes.margin_bottom
    if resume is not None:
        cut_off(fragment, TOP)
    gap.add(fragment.margin_top)
    if box.kind == IMAGE:
        fragment.y += gap.size()
        fragment.height = (inner.height or 0.0) + sizes.ends
    elif box.kind == FLEX:
        fragment.y += gap.size()
        flex.fill_flex(flow, fragment, sizes, inner, page_is_empty)
    else:
        is_done = box.has_lines and resume is None and _fill_whole_lines(flow, fragment, sizes, inner, gap)
        if not is_done and not _fill_flow(flow, fragment, sizes, inner, gap, resume, page_is_empty):
            return None
    if flow.has_positioned:
        if box.style.relative:
            x, top, width, height = positioned.padding_box(fragment)
            positioned.settle(flow, fragment, (x, top, width, height - fragment.growth), inner.bottom)
        positioned.shift_relative(fragment.children, inner.width, fragment.height - sizes.ends)
    return fragment


def cut_off(fragment: Fragment, side: int) -> None:
    """Takes away the margin, border and padding on a side where the box goes on elsewhere."""
    fragment.cut += (side,)
    fragment.borders = (*fragment.borders[:side], 0.0, *fragment.borders[side + 1 :])  # type: ignore[assignment]
    fragment.insets = (*fragment.insets[:side], 0.0, *fragment.insets[side + 1 :])  # type: ignore[assignment]
    setattr(fragment, ("margin_top", "margin_right", "margin_bottom", "margin_left")[side], 0.0)


def _fill_whole_lines(flow: Flow, fragment: Fragment, sizes: Sizes, inner: Area, gap: Gap) -> bool:
    """The short way, for lines that all fit this page and meet no float. False leaves nothing changed."""
    if flow.floats or fragment.box.has_floats:
        return False
    box, y = fragment.box, fragment.y + gap.size()
    top = end = y + sizes.top
    lines, token, limit = [], None, inner.bottom - sizes.bottom
    while line := inline.next_line(flow, box, inner, end, token):
        end, token = end + line.height, line.resume
        if end > limit:
            return False
        lines.append(line)
        if token is None:
            break
    if box.marker:
        lines.append(inline.marker_line(box.marker, fragment.x, top))
    height = end - top if inner.height is None else inner.height
    if not sizes.min_height <= height <= sizes.max_height:
        fragment.growth = sizes.clamp_height(height) - height
    fragment.y, fragment.height, fragment.children = y, height + fragment.growth + sizes.ends, lines
    return True


def _fill_flow(
    flow: Flow,
    fragment: Fragment,
    sizes: Sizes,
    inner: Area,
    gap: Gap,
    resume: Token | None,
    page_is_empty: bool,
) -> bool:
    box, style = fragment.box, fragment.style
    sealed = style.own_context or box.kind == WRAPPER or box.is_root or box.is_flex_item
    top = fragment.insets[TOP]
    open_top = not sealed and not top
    if not open_top:
        fragment.y += gap.size()
    outer_floats = flow.floats
    if style.own_context:
        flow.floats = []
    inner.is_root = box.is_root
    content = stack.Stack(flow, box, inner, fragment.y + top, gap if open_top else Gap(), page_is_empty)
    content.open_top, content.open_bottom = open_top, not sealed and not sizes.bottom
    fits = content.add_lines(resume, sizes.bottom) if box.has_lines else content.add_blocks(resume)
    own_floats, flow.floats = flow.floats, outer_floats
    if not fits or (content.resume is not None and style.inside == AVOID and not page_is_empty):
        return False
    if style.own_context and any(one.resume is not None for one in own_floats):
        raise HandOver("a float that splits across pages, inside a cell or another float")
    if open_top:
        fragment.y += gap.size()
    fragment.children = content.children
    _set_height(flow, fragment, sizes, content, own_floats if style.own_context else [])
    if box.marker and resume is None:
        content.children.append(inline.marker_line(box.marker, fragment.x, fragment.y + top))
    return True


def _set_height(
    flow: Flow, fragment: Fragment, sizes: Sizes, content: "stack.Stack", own_floats: list[Fragment]
) -> None:
    top, height = fragment.y + fragment.insets[TOP], content.area.height
    end, gap = content.y, content.gap if content.resume is None else Gap()
    if not content.has_flow:
        clears = (
            flow.floats
            and fragment.style.clear != "none"
            and floats.clear_line(flow, fragment.style.clear, top)
        )
        fragment.collapses_through = not (
            height or sizes.min_height or fragment.insets[TOP] or sizes.bottom or clears or own_floats
        )
    if not content.open_bottom or not (content.has_flow or fragment.collapses_through):
        end += gap.size()
    elif height is None or not content.has_flow:
        fragment.gap = gap
    if content.resume is not None:
        if height is not None and content.y > top + height + EPSILON:
            raise HandOver("content that overflows a box of fixed height at a page break")
        fragment.resume, fragment.forces_break = content.resume, content.forces_break
        cut_off(fragment, BOTTOM)
    natural = max(0.0, end - top) if height is None else height
    if height is None:
        height = max(natural, floats.lowest(own_floats) - top) if own_floats else natural
    if content.resume is None:
        height = sizes.clamp_height(height)
    elif content.area.bottom < inf:
        height = max(height, content.area.bottom - top)
    fragment.height = height + fragment.insets[TOP] + fragment.insets[BOTTOM]
    if height != natural:
        fragment.growth = height - natural
