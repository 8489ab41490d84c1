"""The width and the height of a border box, from its style (CSS 2, 10.3 to 10.7; CSS Sizing 3 and 4).

Throughout, `across` and `down` are the border and padding on both sides together, `base` is what
percentages are of, and `available` is what the margins leave of the containing block.
"""

from msgspec import Struct

from ..boxes.model import REPLACED, TABLE, TURNED, Box, Widths
from ..boxes.tables import Table
from ..css.style import Style
from ..css.values.lengths import Length, Relative, Size
from ..geometry import FAR, Point, Sides
from .model import Context

# CSS 2, 10.3.2 and 10.6.2: of a picture that has no size of its own.
_DEFAULT_SIZE = Point(300, 150)
VERY_WIDE = 1e6


class Limits(Struct):
    # None is `auto`.
    wanted: float | None = None
    least: float = 0.0
    most: float = FAR

    def clamp(self, size: float) -> float:
        """CSS 2, 10.4: where the two disagree, the least wins."""
        size = size if size < self.most else self.most
        return size if size > self.least else self.least


def margins_of(style: Style, base: float) -> Sides:
    return style.margins or style.margins_of(base)


def _outer(size: Size, style: Style, insets: float, base: float | None) -> float | None:
    """None for a keyword, and for a percentage of what is not known."""
    if size is None or isinstance(size, str):
        return None
    if isinstance(size, Relative):
        if base is None:
            return None
        size = max(size.of(base), 0.0)
    if style.box_sizing == "border-box":
        return insets if insets > size else size
    return size + insets


def _stated_height(size: Size, style: Style, down: float, base: float | None) -> float | None:
    return max(base, down) if size == "stretch" and base is not None else _outer(size, style, down, base)


def height_limits(style: Style, insets: Sides, base: float | None) -> Limits:
    down = insets.top + insets.bottom
    if style.has_auto_height:
        return Limits(None, down)
    wanted = _stated_height(style.height, style, down, base)
    if style.min_height is None and style.max_height is None:
        return Limits(wanted, down)
    least = _stated_height(style.min_height, style, down, base)
    most = _stated_height(style.max_height, style, down, base)
    return Limits(wanted, least or down, FAR if most is None else most)


def stated_width(
    context: Context, box: Box, size: Size, across: float, base: float | None, available: float | None
) -> float | None:
    """`size` is a value of `width` or of one of its kin. None if it leaves the width open."""
    if not isinstance(size, str):
        return _outer(size, box.style, across, base)
    if size == "stretch":
        return None if available is None else max(available, across)
    widths = context.content_widths(box)
    if size == "fit-content":
        return None if available is None else _fit_content(widths, across, available)
    return across + (widths.least if size == "min-content" else widths.most)


def _fit_content(content: Widths, across: float, available: float) -> float:
    """CSS 2, 10.3.5."""
    return max(content.least + across, min(available, content.most + across))


def width_limits(
    context: Context, box: Box, across: float, base: float | None, available: float | None
) -> Limits:
    style = box.style
    if style.has_auto_width:
        return Limits(None, across)
    wanted = None if style.width is None else stated_width(context, box, style.width, across, base, available)
    if not style.min_width and style.max_width is None:
        return Limits(wanted, across)
    least = stated_width(context, box, style.min_width, across, base, available)
    most = stated_width(context, box, style.max_width, across, base, available)
    return Limits(wanted, least or across, FAR if most is None else most)


def ratio_of(box: Box) -> float | None:
    stated = box.style.aspect_ratio
    own = box.picture.natural.ratio if box.picture else None
    return own if stated is None or (stated.yields and own) else stated.value


def _ratio_insets(box: Box, insets: Sides) -> Point:
    """The part of the border box that a ratio does not cover."""
    stated = box.style.aspect_ratio
    if stated and not stated.yields and box.style.box_sizing == "border-box":
        return Point(0.0, 0.0)
    return Point(insets.left + insets.right, insets.top + insets.bottom)


def width_by_ratio(box: Box, insets: Sides, height: float, ratio: float) -> float:
    outside = _ratio_insets(box, insets)
    return max((height - outside.y) * ratio + outside.x, insets.left + insets.right)


def height_by_ratio(box: Box, insets: Sides, width: float, ratio: float) -> float:
    outside = _ratio_insets(box, insets)
    return max((width - outside.x) / ratio + outside.y, insets.top + insets.bottom)


def used_width(
    context: Context, box: Box, available: float, base: float, base_height: float | None, *, shrinks: bool
) -> float:
    """A box that `shrinks` takes no more than its content needs."""
    style, kind = box.style, box.kind
    if kind is REPLACED:
        return replaced_width(context, box, base, base_height, available)
    insets = box.insets or box.insets_of(base)
    across = insets.left + insets.right
    limits = width_limits(context, box, across, base, available)
    width = limits.wanted
    if width is None and style.aspect_ratio:
        heights = height_limits(style, insets, base_height)
        ratio = style.aspect_ratio.value
        if heights.wanted is not None:
            width = width_by_ratio(box, insets, heights.clamp(heights.wanted), ratio)
        elif heights.most < FAR:
            limits.most = min(limits.most, width_by_ratio(box, insets, heights.most, ratio))
    if type(box) is Table:
        # CSS Tables 3, 3.9.1: never narrower than its columns.
        width = min(available, box.preferred_width + across) if width is None else width
        return max(limits.clamp(width), context.content_widths(box).least + across)
    if width is None and (shrinks or box.is_control or kind is TURNED):
        width = _fit_content(context.content_widths(box), across, available)
    return limits.clamp(available if width is None else width)


def stretched_width(context: Context, box: Box, available: float, base: float) -> float:
    """For a flex or grid item that fills its line or its area."""
    insets = box.insets_of(base)
    across = insets.left + insets.right
    width = width_limits(context, box, across, base, available).clamp(available)
    return max(width, context.content_widths(box).least + across) if box.kind is TABLE else width


def replaced_width(
    context: Context,
    box: Box,
    base: float | None,
    base_height: float | None,
    available: float | None,
    *,
    ignores_width: bool = False,
) -> float:
    """CSS 2, 10.3.2."""
    assert box.picture
    insets = box.insets_of(base or 0.0)
    across, down = insets.left + insets.right, insets.top + insets.bottom
    widths = Limits(None, across) if ignores_width else width_limits(context, box, across, base, available)
    if widths.wanted is not None:
        return widths.clamp(widths.wanted)
    natural, ratio = box.picture.natural.zoomed(box.style.total_zoom), ratio_of(box)
    heights = height_limits(box.style, insets, base_height)
    if not ratio:
        own = _DEFAULT_SIZE.x * box.style.total_zoom if natural.width is None else natural.width
        return widths.clamp(across + own)
    if heights.wanted is not None:
        return widths.clamp(width_by_ratio(box, insets, heights.clamp(heights.wanted), ratio))
    if natural.width is not None:
        width = natural.width + across
    elif natural.height is not None:
        width = width_by_ratio(box, insets, natural.height + down, ratio)
    else:
        width = across if available is None else max(available, across)
    # CSS 2, 10.4: the limits on the height act through the ratio, and give way to those on the width.
    least = width_by_ratio(box, insets, heights.least, ratio)
    most = width_by_ratio(box, insets, heights.most, ratio)
    return widths.clamp(Limits(None, least, most).clamp(width))


def replaced_content_height(box: Box, insets: Sides, width: float) -> float:
    assert box.picture
    natural, ratio = box.picture.natural.zoomed(box.style.total_zoom), ratio_of(box)
    if ratio:
        return height_by_ratio(box, insets, width, ratio)
    own = _DEFAULT_SIZE.y * box.style.total_zoom if natural.height is None else natural.height
    return insets.top + insets.bottom + own


def _limited_widths(context: Context, box: Box, insets: Sides, base_height: float | None) -> Widths:
    """Of the border box, for a box that is no picture and has a size or a limit."""
    style, across = box.style, insets.left + insets.right
    limits = width_limits(context, box, across, None, None)
    wanted = limits.wanted
    if wanted is None and style.aspect_ratio:
        height = height_limits(style, insets, base_height).wanted
        wanted = height and width_by_ratio(box, insets, height, style.aspect_ratio.value)
    if wanted is None:
        content = context.content_widths(box)
        least, most = limits.clamp(content.least + across), limits.clamp(content.most + across)
    else:
        least = most = limits.clamp(wanted)
    if box.kind is not TABLE:
        return Widths(least, most)
    floor = context.content_widths(box).least + across
    if style.table_layout == "fixed" and isinstance(style.width, Relative):
        # It would take all that it can get.
        return Widths(max(least, floor), VERY_WIDE)
    return Widths(max(least, floor), max(most, floor))


def margin_widths(context: Context, box: Box, base_height: float | None = None) -> Widths:
    """What a box asks of its parent, with its margins (CSS Sizing 3, 5.2)."""
    style, kind = box.style, box.kind
    insets = box.insets or box.insets_of(0.0)
    across = insets.left + insets.right
    if kind is REPLACED:
        least = most = replaced_width(context, box, None, base_height, None)
    elif style.has_auto_width:
        content = context.content_widths(box)
        least = content.least + across if content.least > 0 else across
        most = content.most + across if content.most > 0 else across
    else:
        limited = _limited_widths(context, box, insets, base_height)
        least, most = limited.least, limited.most
    if (box.picture or box.control_size) and Relative in (type(style.width), type(style.max_width)):
        # 5.2.2: such an image can be squeezed to nothing.
        least = width_limits(context, box, across, None, None).least
    margins = style.margins or style.margins_of(0.0)
    return Widths(least + margins.left + margins.right, most + margins.left + margins.right)


def own_height(box: Box) -> float | None:
    """The height of its content box, if its style alone gives it."""
    if box.style.has_auto_height or not box.uses_height:
        return None
    insets = box.insets_of(0.0)
    limits = height_limits(box.style, insets, None)
    return None if limits.wanted is None else limits.clamp(limits.wanted) - insets.top - insets.bottom


def relative_shift(style: Style, base_width: float, base_height: float | None) -> Point | None:
    """CSS 2, 9.4.3. Where both sides are stated, the one at which lines begin wins."""
    if style.left is None and style.right is None and style.top is None and style.bottom is None:
        return None
    if style.parent.direction == "rtl":
        x = -_offset(style.right, style.left, base_width)
    else:
        x = _offset(style.left, style.right, base_width)
    y = _offset(style.top, style.bottom, base_height)
    return Point(x, y) if x or y else None


def _offset(start: Length | None, end: Length | None, base: float | None) -> float:
    for sign, side in ((1, start), (-1, end)):
        if isinstance(side, Relative):
            if base is not None:
                return sign * side.of(base)
        elif side is not None:
            return sign * side
    return 0.0
