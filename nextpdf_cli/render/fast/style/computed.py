"""A computed style. Elements that compute alike share one, within a document and across documents."""

from collections.abc import Callable, Mapping
from math import inf
from typing import Any, NamedTuple

from nextpdf_cli.errors import HandOver, JobError

from ..text.font import Font
from .declarations import Deferred, Refusal, Value, refusal, resolve
from .generated import Part
from .properties import CORNERS, HANDED_OVER, INHERITED, LONGHANDS, SIDES, Shadow
from .transforms import Step
from .values import BLACK, TRANSPARENT, Color, Length, Percent, Tokens, Units, Unsupported

AUTO, AVOID, FORCE = range(3)
MAX_MEMO_ENTRIES = 512
Widths = tuple[float, float, float, float]
Counters = tuple[tuple[str, int], ...]
_BREAKS = {"auto": AUTO, "avoid": AVOID, "avoid-page": AVOID, "page": FORCE, "always": FORCE}
_SQUARE = (0.0, 0.0)


class Border(NamedTuple):
    width: float
    style: str
    color: Color


class Initial:
    """Each implemented property, and its initial value. None is `auto`, `normal` or `currentcolor`."""

    align_content = align_items = justify_content = "normal"
    align_self = "auto"
    background_clip = "border-box"
    background_color: Color | None = TRANSPARENT
    bookmark_level: int | None = None
    border_collapse = "separate"
    border_spacing: tuple[float, float] = (0.0, 0.0)
    border_top_width = border_right_width = border_bottom_width = border_left_width = 3.0
    border_top_style = border_right_style = border_bottom_style = border_left_style = "none"
    border_top_color = border_right_color = border_bottom_color = border_left_color = None
    border_top_left_radius = border_top_right_radius = _SQUARE
    border_bottom_left_radius = border_bottom_right_radius = _SQUARE
    box_shadow: tuple[Shadow, ...] = ()
    box_sizing = "content-box"
    break_after = break_before = break_inside = "auto"
    caption_side = "top"
    clear = "none"
    color: Color = BLACK
    column_gap: Length = 0.0
    row_gap: Length = 0.0
    content: tuple[Part, ...] | None = None
    counter_increment: Counters | None = None
    counter_reset: Counters = ()
    counter_set: Counters = ()
    display = "inline"
    flex_basis: Length | str | None = None
    flex_direction = "row"
    flex_grow = 0.0
    flex_shrink = 1.0
    flex_wrap = "nowrap"
    float_side = "none"
    font_family: tuple[str, ...] = ("serif",)
    font_size = 16.0
    font_style = font_variant_numeric = "normal"
    font_weight = 400
    image_rendering = "auto"
    letter_spacing = 0.0
    line_height: Length | None = None
    list_style_position = "outside"
    list_style_type = Part("counter", "list-item", "disc")
    margin_top: Length | None = 0.0
    margin_right: Length | None = 0.0
    margin_bottom: Length | None = 0.0
    margin_left: Length | None = 0.0
    padding_top: Length = 0.0
    padding_right: Length = 0.0
    padding_bottom: Length = 0.0
    padding_left: Length = 0.0
    top: Length | None = None
    right: Length | None = None
    bottom: Length | None = None
    left: Length | None = None
    width: Length | None = None
    height: Length | None = None
    min_width: Length | None = None
    min_height: Length | None = None
    max_width: Length = inf
    max_height: Length = inf
    object_fit = "fill"
    opacity = 1.0
    order = 0
    orphans = widows = 2
    overflow = "visible"
    overflow_wrap = white_space = word_break = "normal"
    position = "static"
    size = (210 * 96 / 25.4, 297 * 96 / 25.4)
    string_set: tuple[tuple[str, tuple[Part, ...]], ...] = ()
    table_layout = "auto"
    text_align_all = "start"
    text_align_last = "auto"
    text_decoration_color: Color | None = None
    text_decoration_line: frozenset[str] = frozenset()
    text_decoration_style = "solid"
    text_indent: Length = 0.0
    text_transform = "none"
    transform: tuple[Step, ...] = ()
    transform_origin: tuple[Length, Length] = (Percent(50.0), Percent(50.0))
    vertical_align: str | float = "baseline"
    visibility = "visible"
    z_index: int | None = None


FIELDS = {name: name.replace("-", "_") for name in LONGHANDS} | {"float": "float_side"}
_INITIAL = {field: getattr(Initial, field) for field in FIELDS.values()}
_PASSED_ON = (
    *(FIELDS[name] for name in INHERITED),
    *("text_decoration_line", "text_decoration_color", "text_decoration_style"),
    *("variables", "root_size", "viewport", "find_font"),
)
# What a table gives to the box that wraps it and its captions.
_OF_WRAPPER = (
    *SIDES, *(f"margin_{side}" for side in SIDES), "break_after", "break_before", "clear", "float_side",
    "opacity", "overflow", "position", "transform", "transform_origin", "vertical_align", "z_index",
)  # fmt: skip
_BOLDER = dict.fromkeys((100, 200, 300), 400) | {400: 700, 500: 700}
_LIGHTER = dict.fromkeys((600, 700), 400) | {800: 700, 900: 700}

# A font, or the reason why text cannot be set in it.
FindFont = Callable[["Style"], tuple[Font, HandOver | JobError | None]]


class Style(Initial):
    variables: Mapping[str, Tokens]
    root_size: float
    viewport: tuple[float, float] | None
    find_font: FindFont
    font: Font
    was_inline = False

    def __init__(self, parent: "Style | None") -> None:
        self.__dict__.update(_INITIAL)
        if parent:
            self.__dict__.update({field: parent.__dict__[field] for field in _PASSED_ON})
        self.refusal = ""
        # What later stages work out from this style alone.
        self.memo: dict[Any, Any] = {}

    def remember(self, key: object, value: Any) -> Any:
        if len(self.memo) >= MAX_MEMO_ENTRIES:
            self.memo.clear()
        self.memo[key] = value
        return value

    def anonymous(self, display: str = "block") -> "Style":
        """The style of a box that has no element, inside a box of this style."""
        style: Style | None = self.memo.get(display)
        if style is None:
            style = self.remember(display, Style(self))
            style.display, style.was_inline = display, True
            style.finish()
        return style

    def but(self, **changes: Any) -> "Style":
        key = ("but", *changes.items())
        style: Style | None = self.memo.get(key)
        if style is None:
            style = self.remember(key, Style(None))
            style.__dict__.update(self.__dict__, memo={}, **changes)
            style.finish()
        return style

    def wrapper_and_table(self) -> "tuple[Style, Style]":
        pair: tuple[Style, Style] | None = self.memo.get("wrapper")
        if pair is None:
            wrapper = self.anonymous().but(**{field: getattr(self, field) for field in _OF_WRAPPER})
            pair = self.remember("wrapper", (wrapper, self.but(**{f: _INITIAL[f] for f in _OF_WRAPPER})))
        return pair

    def finish(self) -> None:
        """Work out what layout and paint ask of every box."""
        self.absolute = self.position in ("absolute", "fixed")
        self.running = self.position[8:] if self.position.startswith("running") else ""
        self.floated = self.float_side != "none" and not self.absolute and not self.running
        self.in_flow = not (self.absolute or self.running or self.floated)
        self.relative = self.position == "relative"
        self.clips = self.overflow != "visible"
        self.isolated = (
            self.opacity < 1 or self.clips or (self.position != "static" and self.z_index is not None)
        )
        self.isolated = self.isolated or bool(self.transform)
        self.layered = self.isolated or self.position != "static" or self.floated
        self.own_context = self.floated or self.absolute or self.clips or self.display in _OWN_CONTEXT
        self.before, self.after, self.inside = (
            _BREAKS[value] for value in (self.break_before, self.break_after, self.break_inside)
        )
        self.counts = bool(self.counter_reset or self.counter_set or self.counter_increment)
        self._finish_box()
        self._finish_text()

    def _finish_box(self) -> None:
        self.borders = tuple(self._border(side) for side in SIDES)
        top, right, bottom, left = (border.width for border in self.borders)
        self.border_widths: Widths = (top, right, bottom, left)
        radii = tuple(getattr(self, FIELDS[f"border-{corner}-radius"]) for corner in CORNERS)
        self.radii: tuple[tuple[Length, Length], ...] = radii if any(map(all, radii)) else ()
        self.visible = self.visibility == "visible"
        self.background = self.background_color or self.color
        self.has_background = bool(self.background.alpha or self.box_shadow)
        self.decorated = self.has_background or any(self.border_widths)
        self.collapsed = self.border_collapse == "collapse"

    def _border(self, side: str) -> Border:
        width, style, color = (getattr(self, f"border_{side}_{part}") for part in ("width", "style", "color"))
        return Border(0.0 if style in ("none", "hidden") else width, style, color or self.color)

    def _finish_text(self) -> None:
        self.wraps = self.white_space in ("normal", "pre-wrap", "pre-line")
        self.collapses_spaces = self.white_space in ("normal", "nowrap", "pre-line")
        self.collapses_lines = self.white_space in ("normal", "nowrap")
        self.splits_words = self.overflow_wrap != "normal" or self.word_break != "normal"
        self.last_align = self.text_align_all if self.text_align_last == "auto" else self.text_align_last
        self.font, self.text_fault = self.find_font(self)
        natural = self.font.ascent + self.font.descent
        height = natural if self.line_height is None else self.line_height
        self.leading = height.of(self.font_size) if isinstance(height, Percent) else height
        if not self.font_size:
            self.leading = 0.0
        # How far a line of this text reaches above and below its baseline.
        self.above = self.font.ascent + (self.leading - natural) / 2
        self.below = self.leading - self.above
        # Whether a row of such cells can be laid out and painted as a copy of an earlier row.
        self.plain = self.visible and not (
            self.layered or self.counts or self.string_set or self.bookmark_level
        )
        self.plain_text = (
            self.plain
            and self.collapses_lines
            and self.font.size > 0
            and not (self.text_indent or self.text_decoration_line or self.text_fault)
            and self.text_transform == "none"
            and self.last_align != "justify"
            and self.color.alpha == 1
        )


_OWN_CONTEXT = ("flow-root", "inline-block", "table-cell")


def root_parent(find_font: FindFont) -> Style:
    style = Style(None)
    style.variables, style.root_size, style.viewport, style.find_font = {}, 16.0, None, find_font
    return style


def compute(parent: Style, declared: Mapping[str, Value], *, is_root: bool = False) -> Style:
    style = Style(parent)
    if own := {name: value for name, value in declared.items() if name.startswith("--")}:
        style.variables = {**parent.variables, **own}  # type: ignore[dict-item]
    if "font-size" in declared:
        units = Units(parent.font_size, parent.root_size, parent.viewport)
        _apply(style, parent, "font-size", declared["font-size"], units)
    units = Units(style.font_size, style.root_size, style.viewport)
    for name, value in declared.items():
        if name != "font-size" and not name.startswith("--"):
            _apply(style, parent, name, value, units)
    if is_root:
        style.root_size = style.font_size
    _adjust(style, parent, is_root)
    style.finish()
    return style


def _apply(style: Style, parent: Style, name: str, value: Value | None, units: Units) -> None:
    if isinstance(value, Deferred):
        value = resolve(name, value, style.variables)
    if isinstance(value, Refusal):
        style.refusal = style.refusal or value.reason
    elif name in HANDED_OVER:
        if value == "initial" and name in ("font-kerning", "font-variant-ligatures"):
            style.refusal = f"CSS {name}"
    elif value == "inherit":
        setattr(style, FIELDS[name], getattr(parent, FIELDS[name]))
    elif value == "initial":
        setattr(style, FIELDS[name], _INITIAL[FIELDS[name]])
    elif value is not None and not isinstance(value, str | Deferred):
        try:
            setattr(style, FIELDS[name], LONGHANDS[name](value, units))
        except Unsupported as error:
            style.refusal = style.refusal or refusal(name, error).reason


def _adjust(style: Style, parent: Style, is_root: bool) -> None:
    """Values that depend on the parent or on each other (CSS 2, section 9.7)."""
    style.color = style.color or parent.color
    relative_weights = {
        "bolder": _BOLDER.get(parent.font_weight, 900),
        "lighter": _LIGHTER.get(parent.font_weight, 100),
    }
    style.font_weight = relative_weights.get(str(style.font_weight), style.font_weight)
    style.text_decoration_line |= parent.text_decoration_line
    style.was_inline = style.display.startswith("inline")
    is_apart = is_root or style.position in ("absolute", "fixed") or style.float_side != "none"
    if is_apart and style.display.startswith(("inline", "table-")):
        style.display = "block"
    if style.display == "table" and style.border_collapse == "collapse":
        style.padding_top = style.padding_right = style.padding_bottom = style.padding_left = 0.0
    if style.display.startswith("table-") and style.display != "table-caption":
        style.margin_top = style.margin_right = style.margin_bottom = style.margin_left = 0.0
