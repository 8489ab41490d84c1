"""An element's computed style. Elements that are styled alike share one, also across documents."""

# The defaults that are calls give records that cannot be changed.
# ruff: noqa: RUF009

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from ..faults import Gap
from ..geometry import BLACK, NO_SIDES, TRANSPARENT, Color, Point, Sides
from ..text.breaks import Breaking
from ..text.faces import Setting
from ..text.font import Extent, Font
from .values.boxes import A4, Alignment, PageSize, Ratio, Running, Server
from .values.content import Assignment, Change, Part
from .values.fonts import Multiple
from .values.grids import Areas, Line, Template, Track
from .values.lengths import Length, Size, resolved
from .values.pictures import (
    CENTRE,
    START,
    BackgroundSize,
    ClipShape,
    Pair,
    Picture,
    Repeat,
    Shadow,
    Url,
)
from .values.tokens import Tokens
from .values.transforms import Step

SQUARE_CORNER = Pair(0.0, 0.0)
_NORMAL, _AUTO = Alignment("normal"), Alignment("auto")


class Border(NamedTuple):
    width: float
    style: str
    color: Color


class Decoration(NamedTuple):
    """Lines that an element draws through all its text (CSS Text Decoration 3, 2)."""

    lines: frozenset[str]
    style: str
    color: Color
    thickness: float
    # How far an underline lies below the baseline.
    offset: float


class KeywordSize(NamedTuple):
    """A font size that is a multiple of a keyword's, such as `medium`."""

    keyword: str
    multiple: float = 1.0


class Container(NamedTuple):
    """An element whose size `@container` and `cqw` ask about."""

    names: tuple[str, ...]
    # Of its content box. None until it has been laid out.
    size: Point | None
    # Else it answers only for its width.
    has_height: bool
    font_size: float


@dataclass(slots=True, eq=False, repr=False)
class Style:
    """Each field up to `variables` is the property of that name, and its default is the initial value.
    A colour of None is `currentcolor`."""

    display: str = "inline"
    position: str | Running = "static"
    float_: str = "none"
    clear: str = "none"
    visibility: str = "visible"
    content_visibility: str = "visible"
    contain: frozenset[str] = frozenset()
    container_type: str = "normal"
    container_name: tuple[str, ...] = ()
    container_size: Point | None = None
    z_index: int | None = None
    isolation: str = "auto"
    opacity: float = 1.0
    zoom: float = 1.0
    overflow_x: str = "visible"
    overflow_y: str = "visible"
    clip: tuple[float | None, ...] | None = None
    clip_path: ClipShape | Url | None = None
    transform: tuple[Step, ...] = ()
    translate: tuple[Step, ...] = ()
    rotate: tuple[Step, ...] = ()
    scale: tuple[Step, ...] = ()
    transform_origin: Pair | None = None
    transform_box: str = "view-box"
    animation_name: str = "none"

    top: Length | None = None
    right: Length | None = None
    bottom: Length | None = None
    left: Length | None = None
    width: Size = None
    height: Size = None
    min_width: Size = None
    min_height: Size = None
    max_width: Size = None
    max_height: Size = None
    aspect_ratio: Ratio | None = None
    box_sizing: str = "content-box"
    box_decoration_break: str = "slice"
    margin_top: Length | None = 0.0
    margin_right: Length | None = 0.0
    margin_bottom: Length | None = 0.0
    margin_left: Length | None = 0.0
    padding_top: Length = 0.0
    padding_right: Length = 0.0
    padding_bottom: Length = 0.0
    padding_left: Length = 0.0

    border_top_width: float = 3.0
    border_right_width: float = 3.0
    border_bottom_width: float = 3.0
    border_left_width: float = 3.0
    border_top_style: str = "none"
    border_right_style: str = "none"
    border_bottom_style: str = "none"
    border_left_style: str = "none"
    border_top_color: Color | None = None
    border_right_color: Color | None = None
    border_bottom_color: Color | None = None
    border_left_color: Color | None = None
    border_top_left_radius: Pair = SQUARE_CORNER
    border_top_right_radius: Pair = SQUARE_CORNER
    border_bottom_right_radius: Pair = SQUARE_CORNER
    border_bottom_left_radius: Pair = SQUARE_CORNER
    outline_width: float = 3.0
    outline_style: str = "none"
    outline_offset: float = 0.0
    outline_color: Color | None = None
    box_shadow: tuple[Shadow, ...] = ()
    background_color: Color | None = TRANSPARENT
    background_image: tuple[Picture | None, ...] = (None,)
    background_position_x: tuple[Length, ...] = (START,)
    background_position_y: tuple[Length, ...] = (START,)
    background_size: tuple[BackgroundSize, ...] = (BackgroundSize(),)
    background_repeat: tuple[Repeat, ...] = (Repeat(),)
    background_origin: tuple[str, ...] = ("padding-box",)
    background_clip: tuple[str, ...] = ("border-box",)
    background_attachment: tuple[str, ...] = ("scroll",)
    object_fit: str = "fill"
    object_position: Pair = CENTRE
    appearance: str = "none"
    accent_color: Color | None = None

    color: Color = BLACK
    text_fill_color: Color | None = None
    font_family: tuple[str, ...] = ("sans-serif",)
    font_size: float = 16.0
    font_weight: float = 400.0
    font_stretch: float = 100.0
    # True for italic and oblique.
    font_style: bool = False
    font_kerning: str = "auto"
    font_optical_sizing: str = "auto"
    font_synthesis_weight: str = "auto"
    font_synthesis_style: str = "auto"
    font_variant_ligatures: tuple[Setting, ...] = ()
    font_variant_numeric: tuple[Setting, ...] = ()
    font_variant_caps: tuple[Setting, ...] = ()
    font_variant_position: tuple[Setting, ...] = ()
    font_variant_east_asian: tuple[Setting, ...] = ()
    font_feature_settings: tuple[Setting, ...] = ()
    font_variation_settings: tuple[Setting, ...] = ()
    line_height: float | Multiple | None = None
    vertical_align: str | Length = "baseline"
    letter_spacing: float = 0.0
    word_spacing: float = 0.0
    direction: str = "ltr"
    unicode_bidi: str = "normal"
    writing_mode: str = "horizontal-tb"
    text_align: str = "start"
    text_align_last: str = "auto"
    text_justify: str = "auto"
    text_indent: Length = 0.0
    text_transform: str = "none"
    text_overflow: str = ""
    line_clamp: int | None = None
    white_space_collapse: str = "collapse"
    text_wrap_mode: str = "wrap"
    text_wrap_style: str = "auto"
    word_break: str = "normal"
    overflow_wrap: str = "normal"
    line_break: str = "auto"
    hyphens: str = "manual"
    hyphenate_character: str = "-"
    tab_size: float | Multiple = Multiple(8)
    text_decoration_line: frozenset[str] = frozenset()
    text_decoration_style: str = "solid"
    text_decoration_color: Color | None = None
    text_decoration_thickness: Length | None = None
    text_underline_offset: Length | None = None
    # The `lang` attribute.
    locale: str = "en"

    content: tuple[Part, ...] | str = "normal"
    quotes: tuple[str, ...] | None = None
    counter_reset: tuple[Change, ...] = ()
    counter_increment: tuple[Change, ...] = ()
    counter_set: tuple[Change, ...] = ()
    list_style_type: str | tuple[str] = "disc"
    list_style_position: str = "outside"
    list_style_image: Picture | None = None

    table_layout: str = "auto"
    border_collapse: str = "separate"
    caption_side: str = "top"
    empty_cells: str = "show"
    border_spacing: Point = Point(0.0, 0.0)

    flex_direction: str = "row"
    flex_wrap: str = "nowrap"
    flex_grow: float = 0.0
    flex_shrink: float = 1.0
    order: int = 0
    flex_basis: Size = None
    box_orient: str = "horizontal"
    box_pack: str = "flex-start"
    box_align: str = "stretch"
    box_flex: float = 0.0
    box_direction: str = "normal"
    box_ordinal_group: int = 1
    justify_content: Alignment = _NORMAL
    align_content: Alignment = _NORMAL
    justify_items: Alignment = _NORMAL
    align_items: Alignment = _NORMAL
    justify_self: Alignment = _AUTO
    align_self: Alignment = _AUTO
    row_gap: Length | None = None
    column_gap: Length | None = None
    grid_template_rows: Template = Template()
    grid_template_columns: Template = Template()
    grid_template_areas: Areas = Areas()
    grid_auto_rows: tuple[Track, ...] = (Track(),)
    grid_auto_columns: tuple[Track, ...] = (Track(),)
    grid_auto_flow: frozenset[str] = frozenset()
    grid_row_start: Line = Line()
    grid_row_end: Line = Line()
    grid_column_start: Line = Line()
    grid_column_end: Line = Line()
    column_count: int | None = None
    column_width: float | None = None
    column_fill: str = "balance"
    column_span: str = "none"
    column_rule_width: float = 3.0
    column_rule_style: str = "none"
    column_rule_color: Color | None = None

    break_before: str = "auto"
    break_after: str = "auto"
    break_inside: str = "auto"
    orphans: int = 2
    widows: int = 2
    page: str = ""
    size: PageSize = PageSize(A4, False)
    string_set: tuple[Assignment, ...] = ()
    bookmark_level: int | None = None
    bookmark_label: tuple[Part, ...] | str = "normal"

    fill: Server | Color | str | None = BLACK
    stroke: Server | Color | str | None = "none"
    fill_opacity: float = 1.0
    stroke_opacity: float = 1.0
    stop_opacity: float = 1.0
    fill_rule: str = "nonzero"
    clip_rule: str = "nonzero"
    stroke_width: Length = 1.0
    stroke_linecap: str = "butt"
    stroke_linejoin: str = "miter"
    stroke_miterlimit: float = 4.0
    stroke_dasharray: tuple[Length, ...] = ()
    stroke_dashoffset: Length = 0.0
    stop_color: Color | None = BLACK
    marker_start: Url | None = None
    marker_mid: Url | None = None
    marker_end: Url | None = None
    paint_order: str = "normal"
    vector_effect: str = "none"
    mask_type: str = "luminance"
    text_anchor: str = "start"
    dominant_baseline: str = "auto"
    alignment_baseline: str = "auto"
    baseline_shift: Length | str = 0.0
    # SVG's geometry. None leaves it to the attribute of that name.
    x: Length | None = None
    y: Length | None = None
    cx: Length | None = None
    cy: Length | None = None
    r: Length | None = None
    rx: Length | None = None
    ry: Length | None = None
    d: str | None = None
    mask_image: tuple[Picture | None, ...] = (None,)
    mask_position_x: tuple[Length, ...] = (START,)
    mask_position_y: tuple[Length, ...] = (START,)
    mask_size: tuple[BackgroundSize, ...] = (BackgroundSize(),)
    mask_repeat: tuple[Repeat, ...] = (Repeat(),)
    mask_origin: tuple[str, ...] = ("border-box",)
    mask_clip: tuple[str, ...] = ("border-box",)
    mask_mode: str = "match-source"
    mask_composite: str = "add"
    filter: Url | None = None

    variables: Mapping[str, Tokens] = field(default_factory=dict)

    # What follows is worked out once from the properties, by `derive.py`.

    parent: "Style" = field(init=False)
    is_root: bool = False
    # The sides whose margin is the browser's, which quirks mode drops at the edge of a cell.
    default_margins: frozenset[str] = frozenset()
    # All that applies to the element and is not implemented.
    gaps: tuple[Gap, ...] = ()
    font: Font = field(init=False)
    # None once a length has set the font size.
    size_keyword: KeywordSize | None = KeywordSize("medium")
    root_font_size: float = 16.0
    total_zoom: float = 1.0
    # It and those around it, from the nearest.
    containers: tuple[Container, ...] = ()
    # What a table takes in quirks mode.
    body_color: Color = BLACK
    # What `display` was before floating or positioning made a block of it.
    was_inline: bool = False
    floats: bool = False
    is_absolute: bool = False
    is_positioned: bool = False
    out_of_flow: bool = False
    # How many multi-column boxes it is, or is in.
    column_depth: int = 0
    # Its children are flex or grid items.
    holds_items: bool = False
    # CSS Content 3, 1.1: the image that `content` puts in the element's place.
    replacement: Url | None = None
    # It was `display: -webkit-box`.
    is_old_flex: bool = False
    clips: bool = False
    # Its lines run down the page, and its parent's across.
    turns: bool = False
    # Starts a block formatting context, whatever its parent is.
    is_independent: bool = False
    # Is painted apart from its siblings; and, beyond that, is a stacking context.
    is_layer: bool = False
    is_stacking: bool = False
    transforms: tuple[Step, ...] = ()
    # `mask-image` names an SVG's <mask>; or else it has images.
    mask_element: Url | None = None
    has_mask: bool = False
    borders: tuple[Border, Border, Border, Border] = field(init=False)
    border: Sides = NO_SIDES
    # Border and padding, and the margins with 0 for `auto`. None if a percentage is among them.
    insets: Sides | None = NO_SIDES
    margins: Sides | None = NO_SIDES
    # No size, limit or ratio is set.
    has_auto_width: bool = True
    has_auto_height: bool = True
    # Beyond both, it is not moved from where the flow puts it.
    follows_flow: bool = True
    # A negative margin lays it over what is above or below.
    pulls: bool = False
    uses_parent_height: bool = False
    # It has no height, border or padding that would keep its top and bottom margins apart.
    may_be_empty: bool = False
    # The `page` of it or its nearest ancestor that has one.
    page_name: str = ""
    has_breaks: bool = False
    has_background: bool = False
    has_border: bool = False
    has_radius: bool = False
    # Has a background, a border or a shadow.
    is_decorated: bool = False
    text_color: Color = BLACK
    decorations: tuple[Decoration, ...] = ()
    # None is `normal`.
    line_pixels: float | None = None
    # "left", "right", "center" or "justify", for lines that run from the left.
    line_align: str = "left"
    last_line_align: str = "left"
    wraps: bool = True
    collapses: bool = True
    breaking: Breaking = Breaking()
    # Whether a word may be broken anywhere even to make its box narrower; and whether no rule is special.
    breaks_anywhere: bool = False
    breaks_as_usual: bool = True
    # Nothing but its font and alignment bears on its lines.
    has_plain_lines: bool = True
    # Beyond that, all its white space collapses, and its lines run from the left.
    takes_lone_text: bool = True
    # Its content has no say in its width (CSS Containment 2, 3.1).
    contains_width: bool = False
    # An inline box that shows nothing of its own and moves nothing, as <b> is.
    is_bare: bool = False
    # Has something that the builder of boxes must attend to, such as a counter.
    is_eventful: bool = False

    # What other stages work out from this style alone.
    memo: dict[Any, Any] = field(default_factory=dict)
    _line: Extent | None = None

    @property
    def line(self) -> Extent:
        """How far its lines reach from their baseline. It waits to be asked, since it opens the font."""
        if self._line is None:
            self._line = self.font.line(self.line_pixels)
        return self._line

    def copy(self) -> "Style":
        """Of its properties and what follows from them, but with nothing that it has remembered."""
        other = Style()
        for name in _COPIED:
            setattr(other, name, getattr(self, name))
        return other

    def alignment(self, rtl: bool, is_last: bool) -> str:
        """Of a line: "left", "right", "center" or "justify"."""
        align = self.text_align
        if is_last and (self.text_align_last != "auto" or align == "justify"):
            align = "start" if self.text_align_last == "auto" else self.text_align_last
        if align in ("start", "end") or (align == "justify" and self.text_justify == "none"):
            return "right" if (align == "end") != rtl else "left"
        return align.removeprefix("-webkit-")

    def padding(self, base: float) -> Sides:
        sides = (self.padding_top, self.padding_right, self.padding_bottom, self.padding_left)
        return Sides(*(max(resolved(side, base), 0.0) for side in sides))

    def margins_of(self, base: float) -> Sides:
        sides = (self.margin_top, self.margin_right, self.margin_bottom, self.margin_left)
        return Sides(*(resolved(side or 0.0, base) for side in sides))


INITIAL = Style()
_COPIED = tuple(one.name for one in fields(Style) if one.name not in ("memo", "_line"))
