"""From the declarations that win in the cascade to computed values (CSS Cascade 5, 4.4)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..faults import Gap
from ..geometry import Point
from ..text.faces import Setting
from ..text.font import Declared, Fonts, Look
from ..text.glyphs import Manner
from ..text.library import Wish
from .declarations import WIDE_KEYWORDS, Declaration, divided
from .derive import derive
from .properties import FLOW_RELATIVE, INHERITED, PARSERS, field_of
from .style import INITIAL, KeywordSize, Style
from .unimplemented import LACKS
from .values.fonts import KEYWORD_SIZES, SIZE_KEYWORDS, Multiple
from .values.lengths import Relative, absolute, on_grid
from .values.tokens import Invalid, Scope, Unimplemented, only_word, tokens_of
from .variables import Registration, substituted, value_of, variables_of

_MAX_FONT_SIZE = 10_000.0
_FONT = frozenset(name for name in PARSERS if name.startswith("font-")) | {"locale", "zoom"}
# Other values are relative to these, so they are computed first, and in this order.
_FIRST = ("zoom", "direction", "color", *sorted(_FONT - {"zoom", "font-size"}), "font-size")
_SECOND = ("line-height", "letter-spacing")
_EARLY = frozenset((*_FIRST, *_SECOND))
_HANDED_DOWN = frozenset(map(field_of, INHERITED)) | {
    "variables", "font", "size_keyword", "root_font_size", "total_zoom", "containers", "body_color",
    "page_name",
}  # fmt: skip
_NO_LIGATURES = (Setting("liga", 0), Setting("clig", 0))


@dataclass(frozen=True, slots=True, eq=False)
class Surroundings:
    """All that computed values depend on, besides declarations and the parent."""

    fonts: Fonts
    declared: Declared
    viewport: Point
    registered: Mapping[str, Registration] = field(default_factory=dict)


def initial_style(language: str, surroundings: Surroundings) -> Style:
    """What the root element inherits from."""
    style = Style()
    style.locale = language
    _set_font(style, surroundings)
    _finish(style, style)
    return style


def compute(
    parent: Style, declared: Mapping[str, Declaration], surroundings: Surroundings, is_root: bool = False
) -> Style:
    """`declared` runs from the weakest to the strongest, which settles a logical side against a physical."""
    style = _child_of(parent)
    custom = {name: one for name, one in declared.items() if name.startswith("--")}
    style.variables = variables_of(parent.variables, custom, surroundings.registered)
    computing = _Computing(style, parent, surroundings)
    scope = computing.scope
    for name in _FIRST:
        if name in declared:
            computing.set(name, declared[name])
            if name == "zoom":
                computing.apply_zoom()
    if not _FONT.isdisjoint(declared):
        computing.settle_font_size()
        _set_font(style, surroundings)
    if is_root:
        style.root_font_size = scope.root_font_size = style.font_size / style.total_zoom
    scope.font_size, scope.font, scope.color = style.font_size, style.font, style.color
    if custom and surroundings.registered:
        computing.settle_lengths(custom)
    for name in _SECOND:
        if name in declared:
            computing.set(name, declared[name])
    if "letter-spacing" in declared:
        _set_font(style, surroundings)
    scope.line_height = style.line_pixels = _line_pixels(style)
    physical = FLOW_RELATIVE[style.direction]
    for name, declaration in declared.items():
        if name not in _EARLY and name not in custom:
            computing.set(physical.get(name, name), declaration)
    if (
        parent.justify_items is not INITIAL.justify_items
        and not parent.holds_items
        and style.justify_self.keyword == "auto"
        and style.position in ("static", "relative")
    ):
        # CSS Box Alignment 3, 7.1. A block's anonymous boxes do not take it.
        style.justify_self = parent.justify_items
    style.gaps = tuple(computing.gaps)
    style.is_root = is_root
    style.default_margins = frozenset(
        side
        for side, logical in (("top", "margin-block-start"), ("bottom", "margin-block-end"))
        if logical in declared
        and declared[logical].block.origin.is_browsers
        and f"margin-{side}" not in declared
    )
    _finish(style, parent)
    return style


def anonymous(parent: Style, display: str, **own: Any) -> Style:
    """The style of a box that no element makes."""
    key = ("anonymous", display, *own.items())
    style: Style | None = parent.memo.get(key)
    if style is None:
        style = parent.memo[key] = _child_of(parent)
        style.display, style.line_pixels = display, parent.line_pixels
        _finish(style, parent, **own)
    return style


def altered(style: Style, **changes: Any) -> Style:
    """A style with other values for some properties that nothing else is relative to."""
    key = ("altered", *changes.items())
    other: Style | None = style.memo.get(key)
    if other is None:
        other = style.memo[key] = style.copy()
        _finish(other, style.parent, **changes)
        other.gaps = style.gaps
    return other


def _child_of(parent: Style) -> Style:
    style = Style()
    for name in _HANDED_DOWN:
        setattr(style, name, getattr(parent, name))
    return style


def _finish(style: Style, parent: Style, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(style, name, value)
    style.parent = parent
    derive(style, parent)


def _line_pixels(style: Style) -> float | None:
    height = style.line_height
    return on_grid(height.factor * style.font_size) if isinstance(height, Multiple) else height


def _set_font(style: Style, surroundings: Surroundings) -> None:
    tags = {setting.tag for setting in style.font_variant_caps}
    caps = "small-caps" if "smcp" in tags else ""
    features = (
        *((Setting("kern", 0),) if style.font_kerning == "none" else ()),
        # CSS Text 3, 7.2.
        *(_NO_LIGATURES if style.letter_spacing else ()),
        *style.font_variant_ligatures,
        *style.font_variant_numeric,
        *style.font_variant_caps,
        *style.font_variant_position,
        *style.font_variant_east_asian,
        *style.font_feature_settings,
    )
    manner = Manner(
        features,
        style.locale,
        round(style.letter_spacing / style.font_size, 5) if style.font_size else 0.0,
        "all-small-caps" if "c2sc" in tags else caps,
    )
    look = Look(
        Wish(style.font_family, style.font_weight, style.font_style, style.font_stretch),
        style.font_size,
        manner,
        style.font_variation_settings,
        style.font_optical_sizing == "auto",
        style.font_synthesis_weight == "auto",
        style.font_synthesis_style == "auto",
    )
    style.font = surroundings.fonts.font(look, surroundings.declared)


class _Computing:
    def __init__(self, style: Style, parent: Style, surroundings: Surroundings) -> None:
        self._style, self._parent, self._registered = style, parent, surroundings.registered
        self.gaps: list[Gap] = []
        sizes = [one.size for one in parent.containers if one.size]
        heights = [one.size.y for one in parent.containers if one.size and one.has_height]
        self.scope = Scope(
            font_size=parent.font_size,
            root_font_size=parent.root_font_size,
            line_height=parent.line_pixels,
            font=parent.font,
            viewport=surroundings.viewport,
            container_width=sizes[0].x if sizes else None,
            container_height=heights[0] if heights else None,
            color=parent.color,
            body_color=parent.body_color,
            zoom=parent.total_zoom,
        )

    def set(self, name: str, declaration: Declaration) -> None:
        keyword = declaration.keyword
        if declaration.constant and self.scope.zoom == 1:
            value = declaration.constant[0]
        elif not keyword:
            try:
                keyword, value = self._evaluate(name, declaration)
            except Invalid:
                # CSS Variables 1, 3.1: invalid at computed-value time.
                keyword = "unset"
            except Unimplemented as lack:
                self.gaps.append(declaration.gap(lack))
                keyword = "unset"
        if name in LACKS:
            return
        attribute = field_of(name)
        inherits = keyword == "inherit" or (keyword not in ("", "initial") and name in INHERITED)
        if inherits or (name == "color" and not keyword and value is None):
            value = Relative(1.0) if name == "font-size" else getattr(self._parent, attribute)
        elif keyword:
            value = "medium" if name == "font-size" else getattr(INITIAL, attribute)
        if name == "font-size":
            value = self._font_size(value, declaration)
        elif name == "font-weight" and isinstance(value, str):
            value = _relative_weight(value, self._parent.font_weight)
        setattr(self._style, attribute, value)

    def _evaluate(self, name: str, declaration: Declaration) -> tuple[str, Any]:
        """A wide keyword, or else the value."""
        tokens, style = declaration.tokens, self._style
        if declaration.waits_as:
            tokens = substituted(tokens, lambda name: value_of(name, style.variables, self._registered))
            if only_word(tokens) in WIDE_KEYWORDS:
                return only_word(tokens), None
            if lack := LACKS.get(name):
                if not tokens or tokens[0].serialize().lower() in lack.harmless:
                    return "unset", None
                raise Unimplemented(f"CSS {name}", lack.way_out or "remove it", lack.way_out is None)
            part = divided(declaration.waits_as, tokens)[declaration.name]
            if part is None:
                return "initial", None
            tokens = part
        self.scope.base, self.scope.bare_pixels = declaration.block.origin.base, declaration.takes_bare_pixels
        return "", PARSERS[name](tokens, self.scope)

    def apply_zoom(self) -> None:
        """CSS Viewport 1, 4: lengths are multiplied, and inherited ones too."""
        style, zoom = self._style, self._style.zoom or 1.0
        self.scope.zoom = style.total_zoom = style.total_zoom * zoom
        self.scope.font_size = style.font_size = style.font_size * zoom
        style.letter_spacing *= zoom
        style.word_spacing *= zoom
        if isinstance(style.line_height, float):
            style.line_height = on_grid(style.line_height * zoom)

    def _font_size(self, value: str | float | Relative, declaration: Declaration) -> float:
        style, inherited = self._style, self.scope.font_size
        if isinstance(value, str) and value in SIZE_KEYWORDS:
            style.size_keyword = KeywordSize(value)
            return inherited
        if isinstance(value, str):
            value = Relative(1.2 if value == "larger" else 1 / 1.2)
        if isinstance(value, Relative):
            size = value.formula(inherited) if value.formula else inherited * value.fraction + value.pixels
            follows_parent = value.is_plain
        else:
            size, follows_parent = value, getattr(declaration.tokens[0], "lower_unit", "") == "em"
        before = style.size_keyword if follows_parent and inherited else None
        style.size_keyword = before and KeywordSize(before.keyword, before.multiple * size / inherited)
        return size

    def settle_lengths(self, names: Iterable[str]) -> None:
        """CSS Properties and Values 1, 2.4: a variable that is registered as a length inherits as pixels."""
        variables = dict(self._style.variables)
        for name in names:
            if name in variables and name in self._registered and self._registered[name].is_length:
                try:
                    variables[name] = tokens_of(
                        f"{absolute(variables[name], self.scope) / self.scope.zoom:f}px"
                    )
                except (Invalid, Unimplemented):
                    del variables[name]
        self._style.variables = variables

    def settle_font_size(self) -> None:
        """A size that comes from a keyword is smaller where the family is `monospace` and nothing else."""
        style = self._style
        if style.size_keyword:
            keyword, multiple = style.size_keyword
            sizes = KEYWORD_SIZES[[name.lower() for name in style.font_family] == ["monospace"]]
            style.font_size = sizes[SIZE_KEYWORDS.index(keyword)] * multiple * style.total_zoom
        style.font_size = min(max(float(style.font_size), 0.0), _MAX_FONT_SIZE)


def _relative_weight(keyword: str, inherited: float) -> float:
    """CSS Fonts 4, 2.2.1."""
    if keyword == "bolder":
        if inherited < 350:
            return 400.0
        return 700.0 if inherited < 550 else max(inherited, 900.0)
    if inherited < 550:
        return min(inherited, 100.0)
    return 400.0 if inherited < 750 else 700.0
