"""All that a box draws behind its content."""

from msgspec import Struct

from ..boxes.model import TABLE, Box
from ..css.style import Border, Style
from ..display import Fill, Group, Item, Mask
from ..geometry import Color, Path, Point, Radii, Rect, Sides, snapped_box
from ..layout.model import Fragment, InlineBox
from ..layout.table import border_box
from ..resources import Resources
from .backgrounds import Area, draw_background, draw_shadows, mask_of
from .borders import SHADED, draw_borders, draw_solid
from .shapes import radii_of

_CONTROL_BORDER = Border(1.0, "solid", Color(0.463, 0.463, 0.463))
_CONTROL_RADII = Radii(*[Point(2.0, 2.0)] * 4)
# What Chromium takes for a shaded border that has no colour of its own.
_SHADED_DEFAULT = Color(0.933, 0.933, 0.933)
# Further than any shadow or rounded corner is taken to reach.
_REACH_PX = 200.0


class _Look(Struct, frozen=True):
    """What is worked out once for each style."""

    borders: tuple[Border, ...]
    # It has only square areas of one colour, which are drawn by a short way: this background, up to the
    # border's outer edge, and borders of this colour.
    is_plain: bool
    background: Color | None
    border_color: Color | None


class Parts(Struct):
    """Which parts of a box's decoration are its own to draw. Its shadows always are."""

    background: bool = True
    border: bool = True


ALL, BACKGROUND, BORDER, SHADOWS = Parts(), Parts(border=False), Parts(background=False), Parts(False, False)


class Decorator:
    def __init__(self, resources: Resources, page: Rect, background_box: Box | None = None) -> None:
        """`page` is what a fixed background is placed in. `background_box` has given its own to the page."""
        self._resources = resources
        self._page = page
        self._background_box = background_box

    def background(self, items: list[Item], style: Style, area: Area) -> None:
        draw_background(items, style, area, self._page, self._resources)

    def mask(self, box: Box, rect: Rect, base: float) -> Mask:
        return mask_of(box.style, Area(rect, None, box.border, box.insets_of(base)), self._resources)

    def draw(self, items: list[Item], box: Box, rect: Rect, base: float, parts: Parts = ALL) -> None:
        """`rect` is the border box, on whole pixels. `base` is what percentages in the padding are of."""
        style = box.style
        look: _Look = style.memo.get(_Look) or _new_look(style)
        if look.is_plain:
            left, top, right, bottom = rect
            if right > left and bottom > top:
                if look.background and parts.background:
                    items.append(Fill(left, top, right - left, bottom - top, look.background))
                if look.border_color and parts.border:
                    draw_solid(items, rect, style.border, look.border_color)
            return
        radii, borders = radii_of(style, rect), look.borders
        has_default_border = borders[0].style in ("inset", "outset") and borders[0].width == 2
        if box.is_control and style.appearance != "none" and has_default_border:
            # A control that keeps its look has a thin border, whatever room that takes.
            radii, borders = radii or _CONTROL_RADII, (_CONTROL_BORDER,) * 4
        if style.has_background or style.box_shadow:
            area = Area(rect, radii, box.border, box.insets or box.insets_of(base))
            draw_shadows(items, style, area, inset=False)
            if style.has_background and parts.background:
                self.background(items, style, area)
            draw_shadows(items, style, area, inset=True)
        if style.has_border and parts.border:
            draw_borders(items, rect, borders, radii)

    def draw_fragment(self, items: list[Item], fragment: Fragment, x: float, y: float) -> None:
        box, style = fragment.box, fragment.box.style
        is_cell = style.display == "table-cell"
        # Collapsed borders are drawn for the whole table at once.
        is_collapsed = (is_cell or box.kind is TABLE) and box.border is not style.border
        if is_cell and not is_collapsed and style.empty_cells == "hide" and not fragment.children:
            return
        if box.kind is TABLE:
            rect = border_box(fragment, x, y).snapped()
        else:
            rect = snapped_box(x, y, fragment.width, fragment.height)
        parts = BACKGROUND if is_collapsed else ALL
        if box is self._background_box:
            parts = SHADOWS if is_collapsed else BORDER
        if isinstance(legend := fragment.detail, Fragment):
            self._draw_fieldset(
                items, fragment, rect, legend.rect_at(legend.x, legend.y).moved(x, y).snapped()
            )
        elif (fragment.is_first and fragment.is_last) or style.box_decoration_break == "clone":
            self.draw(items, box, rect, fragment.base_width, parts)
        else:
            drawn: list[Item] = []
            whole = whole_rect(fragment, rect)
            self.draw(drawn, box, whole, fragment.base_width, parts)
            items += _cut_to(rect, whole, drawn, style)

    def draw_inline(self, items: list[Item], inline: InlineBox, rect: Rect) -> None:
        box, shown = inline.box, rect.snapped()
        if (inline.has_left and inline.has_right) or box.style.box_decoration_break == "clone":
            self.draw(items, box, shown, 0.0)
            return
        # Where a line has cut it, it is drawn wide enough for its border and its corners to lie beyond.
        beyond = box.border.left + box.border.right + rect.height
        left = shown.left if inline.has_left else shown.left - beyond
        right = shown.right if inline.has_right else shown.right + beyond
        drawn: list[Item] = []
        whole = Rect(left, shown.top, right, shown.bottom)
        self.draw(drawn, box, whole, 0.0)
        items += _cut_to(shown, whole, drawn, box.style)

    def _draw_fieldset(self, items: list[Item], fragment: Fragment, shown: Rect, legend: Rect) -> None:
        """HTML, 15.3.12: the top border runs through the middle of the legend, and leaves it out."""
        box, rect = fragment.box, whole_rect(fragment, shown)
        rect = rect._replace(top=max(rect.top, (legend.top + legend.bottom - box.border.top) // 2))
        drawn: list[Item] = []
        border: list[Item] = []
        self.draw(drawn, box, rect, fragment.base_width, BACKGROUND)
        self.draw(border, box, rect, fragment.base_width, BORDER)
        drawn.append(Group(border, clip=Path().box(rect.grown(_REACH_PX)).box(legend), clip_even_odd=True))
        items += drawn if fragment.is_last else [Group(drawn, clip=shown)]


def whole_rect(fragment: Fragment, rect: Rect) -> Rect:
    """The border box of all of a box's fragments, laid end to end."""
    border, radius = fragment.box.border, _REACH_PX * fragment.box.style.has_radius
    above = 0.0 if fragment.is_first else max(fragment.consumed // 1, border.top + radius)
    rest = fragment.box.whole_height - fragment.consumed - fragment.height
    below = 0.0 if fragment.is_last else max(rest // 1, border.bottom + radius)
    return Rect(rect.left, rect.top - above, rect.right, rect.bottom + below)


def _cut_to(shown: Rect, whole: Rect, drawn: list[Item], style: Style) -> list[Item]:
    """CSS Break 3, 5.4: a box that a page or a line has cut is drawn as if it were whole, and then sliced."""
    if not drawn or shown.is_empty:
        return []
    # A shadow shows on the sides that are not cut.
    reach = _REACH_PX if style.box_shadow else 0.0
    left, top, right, bottom = (reach * (one == other) for one, other in zip(shown, whole, strict=True))
    return [Group(drawn, clip=shown.inset(Sides(-top, -right, -bottom, -left)))]


def _new_look(style: Style) -> _Look:
    stated = (
        style.border_top_color,
        style.border_right_color,
        style.border_bottom_color,
        style.border_left_color,
    )
    borders = list(style.borders)
    for side, border in enumerate(borders):
        if stated[side] is None and border.style in SHADED and not style.display.startswith("table"):
            borders[side] = border._replace(color=_SHADED_DEFAULT)
    shown = [border for border in borders if border.width]
    background = style.background_color or style.color
    is_plain = (
        not (style.has_radius or style.box_shadow or any(style.background_image))
        and set(style.background_clip) == {"border-box"}
        and all((border.style, border.color) == ("solid", shown[0].color) for border in shown)
    )
    border_color = shown[0].color if shown and shown[0].color.alpha else None
    look = _Look(tuple(borders), is_plain, background if background.alpha else None, border_color)
    style.memo[_Look] = look
    return look
