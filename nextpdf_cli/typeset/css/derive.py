"""What follows from an element's properties together. It is worked out once for each style."""

from ..faults import Gap
from ..geometry import NO_SIDES, Sides
from ..text.breaks import Breaking
from .style import INITIAL, SQUARE_CORNER, Border, Container, Decoration, Style
from .values.boxes import Alignment, Running
from .values.lengths import Relative, resolved
from .values.pictures import Gradient, Url

# CSS Display 3, 2.7.
_AS_BLOCK = {
    "inline-flex": "flex", "inline-grid": "grid", "inline-table": "table",
    **{one: one for one in ("none", "contents", "flex", "grid", "table", "list-item", "flow-root")},
}  # fmt: skip
ITEM_HOLDERS = frozenset(("flex", "inline-flex", "grid", "inline-grid"))
_BLOCK_LEVEL = ("block", "flow-root", "list-item", "flex", "grid")
_IN_FLOW_CONTEXT = frozenset(("block", "list-item", "inline", "contents", "none"))
_TABLE_PARTS = frozenset((
    "table-row", "table-row-group", "table-header-group", "table-footer-group", "table-column",
    "table-column-group",
))  # fmt: skip
# Balancing lays each level out several times.
_MAX_COLUMN_DEPTH = 4


def derive(style: Style, parent: Style) -> None:
    if any(style.mask_image):
        _derive_mask(style)
    _derive_kind(style, parent)
    _derive_box(style)
    _derive_text(style, parent)
    _derive_short_ways(style, parent)
    style.page_name = style.page or style.page_name
    style.has_breaks = bool(style.page_name) or style.break_before != "auto" or style.break_after != "auto"
    if parent.is_root:
        style.body_color = style.color
    style.column_depth = parent.column_depth + bool(style.column_count or style.column_width is not None)
    if style.column_depth > _MAX_COLUMN_DEPTH >= parent.column_depth:
        style.gaps += (Gap("CSS columns, nested so deeply,", way_out="use grid or flex for the outer ones"),)
    if style.container_type != "normal":
        has_height = style.container_type == "size"
        own = Container(style.container_name, style.container_size, has_height, style.font_size)
        style.containers = (own, *parent.containers)
    if style.animation_name != "none" and not style.opacity:
        style.gaps += (
            Gap("CSS animation of a hidden element", way_out="give it its final opacity for print"),
        )
    only = style.content[0] if len(style.content) == 1 else None
    style.replacement = only if isinstance(only, Url) else None
    style.is_eventful = bool(
        style.gaps
        or style.replacement
        or style.counter_reset
        or style.counter_increment
        or style.counter_set
        or style.string_set
        or style.bookmark_level
        or style.display == "list-item"
    )


def _derive_kind(style: Style, parent: Style) -> None:
    """CSS 2, 9.7."""
    rtl = style.direction == "rtl"
    sides = {"inline-start": "right" if rtl else "left", "inline-end": "left" if rtl else "right"}
    style.float_ = sides.get(style.float_, style.float_)
    style.clear = sides.get(style.clear, style.clear)
    if style.display == "-webkit-box":
        _derive_old_flex(style)
    if parent.is_old_flex:
        style.flex_grow = style.flex_shrink = style.box_flex
        style.flex_basis, style.order = None, style.box_ordinal_group
    is_item = parent.holds_items and style is not parent
    style.holds_items = style.display in ITEM_HOLDERS or (style.display == "contents" and is_item)
    style.is_absolute = style.position in ("absolute", "fixed")
    leaves_flow = style.is_absolute or isinstance(style.position, Running)
    style.floats = style.float_ != "none" and not (leaves_flow or is_item or style.is_root)
    style.out_of_flow = leaves_flow or style.floats
    style.is_positioned = style.is_absolute or style.position in ("relative", "sticky")
    if style.out_of_flow or is_item or style.is_root:
        style.was_inline = style.was_inline or style.display.startswith("inline")
        style.display = _AS_BLOCK.get(style.display, "block")
    is_justified = style.justify_self.keyword not in ("auto", "normal", "stretch")
    if (
        is_justified
        and style.width is None
        and style.display in _BLOCK_LEVEL
        and not (is_item or style.out_of_flow)
    ):
        # CSS Box Alignment 3, 6.1.1.
        style.width = "fit-content"
    if style.writing_mode != parent.writing_mode:
        _derive_turn(style, parent)
    elif style.is_absolute and style.writing_mode != "horizontal-tb":
        way_out = "move it out of the vertical box, or use transform: rotate() for that"
        style.gaps += (Gap(f"CSS position: {style.position} within vertical text", way_out=way_out),)
    if style.display.startswith("ruby"):
        style.display = "inline"
        style.gaps += (Gap("<ruby>", way_out="put the reading in brackets, or in a small line of its own"),)
    # CSS Overflow 3, 3.1.
    overflows = {style.overflow_x, style.overflow_y}
    if "visible" in overflows and overflows - {"visible", "clip"}:
        style.overflow_x, style.overflow_y = (
            "auto" if one == "visible" else one for one in (style.overflow_x, style.overflow_y)
        )
    is_box = style.display not in ("inline", "contents", *_TABLE_PARTS)
    contains_paint = not style.contain.isdisjoint(("paint", "strict", "content"))
    style.clips = is_box and not style.is_root and (overflows != {"visible"} or contains_paint)
    style.is_independent = (
        style.out_of_flow
        or is_item
        or style.is_root
        or style.display not in _IN_FLOW_CONTEXT
        or bool(overflows - {"visible", "clip"})
        or contains_paint
        or style.turns
        or "layout" in style.contain
        or style.container_type != "normal"
        or style.column_count is not None
        or style.column_width is not None
        or style.column_span == "all"
        or style.align_content.keyword != "normal"
    )
    style.transforms = (*style.translate, *style.rotate, *style.scale, *style.transform)
    style.is_stacking = (
        style.opacity < 1
        or bool(style.transforms)
        or style.clip_path is not None
        or style.has_mask
        or style.isolation == "isolate"
        or style.position in ("fixed", "sticky")
        or (style.z_index is not None and (style.is_positioned or is_item))
    )
    style.is_layer = style.is_stacking or style.is_positioned


def _derive_mask(style: Style) -> None:
    urls = [one for one in style.mask_image if isinstance(one, Url)]
    style.mask_element = next((url for url in urls if url.address.startswith("#")), None)
    style.has_mask = style.mask_element is None
    if style.mask_composite != "add" and len(style.mask_image) > 1:
        style.gaps += (Gap("CSS mask-composite", way_out="use one image that has the shape"),)


def _derive_old_flex(style: Style) -> None:
    """The flexible box of 2009, which browsers keep under its prefix."""
    is_vertical = style.box_orient == "vertical"
    if is_vertical and style.line_clamp:
        style.display = "flow-root"
        return
    style.display, style.is_old_flex = "flex", True
    axis = "column" if is_vertical else "row"
    style.flex_direction = f"{axis}-reverse" if style.box_direction == "reverse" else axis
    style.flex_wrap = "nowrap"
    style.justify_content = Alignment(style.box_pack)
    style.align_items = Alignment(style.box_align)


def _derive_turn(style: Style, parent: Style) -> None:
    """Of CSS Writing Modes, only a box of text that is set on its side, as in a narrow column's head."""
    style.display = "inline-block" if style.display == "inline" else style.display
    style.turns = style.display in ("block", "inline-block", "flow-root", "table-cell", *ITEM_HOLDERS)
    if style.is_root or not style.turns or parent.writing_mode != "horizontal-tb":
        way_out = "set it on a block that holds only text, or use transform: rotate()"
        style.gaps += (Gap("CSS writing-mode", way_out=way_out),)


def _derive_box(style: Style) -> None:
    top, right, bottom, left = (_border(style, side) for side in ("top", "right", "bottom", "left"))
    style.borders = (top, right, bottom, left)
    style.border = Sides(top.width, right.width, bottom.width, left.width)
    style.has_border = style.border != NO_SIDES
    paddings = (style.padding_top, style.padding_right, style.padding_bottom, style.padding_left)
    margins = (style.margin_top, style.margin_right, style.margin_bottom, style.margin_left)
    style.insets = None if Relative in map(type, paddings) else style.border + style.padding(0)
    style.margins = None if Relative in map(type, margins) else style.margins_of(0)
    if style.insets == NO_SIDES:
        style.insets = NO_SIDES
    style.pulls = min(resolved(one or 0.0, 100) for one in margins[::2]) < 0 and style.display != "inline"
    no_ratio = style.aspect_ratio is None
    style.has_auto_width = (
        no_ratio and style.width is None and not style.min_width and style.max_width is None
    )
    style.has_auto_height = (
        no_ratio and style.height is None and not style.min_height and style.max_height is None
    )
    style.follows_flow = style.has_auto_width and style.has_auto_height and style.position != "relative"
    heights = (style.height, style.min_height, style.max_height)
    style.uses_parent_height = (
        Relative in map(type, heights)
        or "stretch" in heights
        or (style.position == "relative" and Relative in (type(style.top), type(style.bottom)))
    )
    insets = style.border + style.padding(1000)
    style.may_be_empty = no_ratio and not (
        style.is_independent or style.height or style.min_height or insets.top or insets.bottom
    )
    corners = (
        *(style.border_top_left_radius, style.border_top_right_radius),
        *(style.border_bottom_right_radius, style.border_bottom_left_radius),
    )
    style.has_radius = any(corner != SQUARE_CORNER for corner in corners)
    style.has_background = bool((style.background_color or style.color).alpha) or any(style.background_image)
    if "text" in style.background_clip and style.has_background:
        _fill_text_with_background(style)
    style.is_decorated = style.has_background or style.has_border or bool(style.box_shadow)


def _border(style: Style, side: str) -> Border:
    kind = getattr(style, f"border_{side}_style")
    width = 0.0 if kind in ("none", "hidden") else getattr(style, f"border_{side}_width")
    return Border(width, kind, getattr(style, f"border_{side}_color") or style.color)


def _fill_text_with_background(style: Style) -> None:
    """Such text is usually transparent itself, so it takes the background's first colour."""
    picture = style.background_image[0]
    first = picture.stops[0].color if isinstance(picture, Gradient) else style.background_color
    if not (style.text_fill_color or style.color).alpha:
        style.text_fill_color = first if first and first.alpha else INITIAL.color
    style.has_background = False
    style.gaps += (Gap("CSS background-clip: text", only_decoration=True),)


def _derive_text(style: Style, parent: Style) -> None:
    style.text_color = style.text_fill_color or style.color
    if style.text_align == "-internal-center":
        # HTML, 15.3.8: a header cell is centred unless its parent has an alignment.
        style.text_align = "center" if parent.text_align == "start" else parent.text_align
    elif style.text_align == "match-parent":
        start, end = ("right", "left") if parent.direction == "rtl" else ("left", "right")
        style.text_align = {"start": start, "end": end}.get(parent.text_align, parent.text_align)
    elif style.display.endswith("table") and style.text_align.startswith("-webkit-"):
        style.text_align = "start"
    style.wraps = style.text_wrap_mode == "wrap"
    style.collapses = style.white_space_collapse in ("collapse", "preserve-breaks")
    words = "anywhere" if style.line_break == "anywhere" else style.word_break
    style.breaking = Breaking(
        "normal" if words == "break-word" else words,
        style.hyphens,
        style.locale,
        style.line_break == "strict",
    )
    is_atomic = style.out_of_flow or style.display.startswith("inline-")
    style.decorations = () if is_atomic or style is parent else parent.decorations
    if style.text_decoration_line:
        size, stated = style.font_size, style.text_decoration_thickness
        # Chromium's: a tenth of the font's size, half of which lies between the text and an underline.
        thickness = max(size / 10 if stated is None else round(resolved(stated, size)), 1.0)
        gap = max(-(-thickness // 2), 1.0)
        offset = gap if style.text_underline_offset is None else resolved(style.text_underline_offset, size)
        color = style.text_decoration_color or style.color
        own = Decoration(
            style.text_decoration_line, style.text_decoration_style, color, thickness // 1, offset
        )
        style.decorations += (own,)


def _derive_short_ways(style: Style, parent: Style) -> None:
    style.line_align = style.alignment(rtl=False, is_last=False)
    style.last_line_align = style.alignment(rtl=False, is_last=True)
    style.breaks_anywhere = style.overflow_wrap == "anywhere" or style.word_break == "break-word"
    style.breaks_as_usual = style.breaking._replace(language="en") == Breaking() and not style.breaks_anywhere
    style.has_plain_lines = (
        style.collapses
        and style.text_wrap_style != "balance"
        and not (style.text_indent or style.word_spacing or style.text_overflow or style.line_clamp)
    )
    style.takes_lone_text = (
        style.has_plain_lines and style.white_space_collapse == "collapse" and style.direction == "ltr"
    )
    style.contains_width = style.container_type != "normal" or bool(
        style.contain & {"size", "strict", "inline-size"}
    )
    style.is_bare = (
        style.display == "inline"
        and not (style.is_layer or style.is_decorated or style.margin_left or style.margin_right)
        and style.insets is NO_SIDES
        and (style.vertical_align, style.outline_style, style.unicode_bidi) == ("baseline", "none", "normal")
        and (style.direction, style.wraps, style.locale) == (parent.direction, parent.wraps, parent.locale)
    )
