"""The longhand properties: those we implement with their parsers, and those we hand over."""

from math import inf
from typing import NamedTuple

from .generated import content, counters, list_style_type, string_set
from .transforms import transform, transform_origin
from .values import (
    PIXELS,
    Color,
    Invalid,
    Length,
    Parser,
    Percent,
    Tokens,
    Units,
    Unsupported,
    accepts,
    color,
    integers,
    keywords,
    length,
    lengths,
    number,
    single,
    split_commas,
    word,
)

SIDES = ("top", "right", "bottom", "left")
CORNERS = ("top-left", "top-right", "bottom-right", "bottom-left")
FONT_SIZES = {
    "xx-small": 9.6, "x-small": 12.0, "small": 16 * 8 / 9, "medium": 16.0,
    "large": 19.2, "x-large": 24.0, "xx-large": 32.0,
}  # fmt: skip
PAPER_MM = {
    "a3": (297, 420), "a4": (210, 297), "a5": (148, 210), "a6": (105, 148), "a7": (74, 105),
    "b4": (250, 353), "b5": (176, 250), "letter": (215.9, 279.4), "legal": (215.9, 355.6),
    "ledger": (279.4, 431.8),
}  # fmt: skip


class Shadow(NamedTuple):
    x: float
    y: float
    blur: float
    spread: float
    color: Color | None
    inset: bool


def font_size(tokens: Tokens, units: Units) -> float:
    """Here `units.em` is the parent's size."""
    name = word(single(tokens))
    if name in FONT_SIZES:
        return FONT_SIZES[name]
    if name == "larger":
        return min((size for size in FONT_SIZES.values() if size > units.em), default=units.em * 1.2)
    if name == "smaller":
        return max((size for size in FONT_SIZES.values() if size < units.em), default=units.em * 0.8)
    size = length(tokens[0], units, negative=False)
    return size.of(units.em) if isinstance(size, Percent) else size


def font_weight(tokens: Tokens, _: Units) -> int | str:
    token = single(tokens)
    if word(token) in ("normal", "bold", "bolder", "lighter"):
        return {"normal": 400, "bold": 700}.get(word(token), word(token))
    if token.type == "number" and token.int_value in range(100, 1000, 100):
        return int(token.int_value)
    raise Invalid


def font_family(tokens: Tokens, _: Units) -> tuple[str, ...]:
    families = []
    for part in split_commas(tokens):
        if not part or not (all(map(word, part)) or (len(part) == 1 and part[0].type == "string")):
            raise Invalid
        families.append(" ".join(token.value for token in part))
    return tuple(families)


def line_height(tokens: Tokens, units: Units) -> Length | None:
    """A bare number stays a share of the font size, as each descendant applies it anew."""
    token = single(tokens)
    if word(token) == "normal":
        return None
    if token.type == "number" and token.value >= 0:
        return Percent(number(tokens, units) * 100)
    height = length(token, units, negative=False)
    return height.of(units.em) if isinstance(height, Percent) else height


def vertical_align(tokens: Tokens, units: Units) -> str | float:
    name = word(single(tokens))
    if name in ("baseline", "middle", "top", "bottom", "text-top", "text-bottom"):
        return name
    if name in ("super", "sub"):
        return units.em / (2 if name == "super" else -2)
    shift = length(tokens[0], units)
    if isinstance(shift, Percent):
        raise Unsupported
    return shift


def position(tokens: Tokens, units: Units) -> str:
    token = single(tokens)
    if token.type != "function":
        return str(keywords("static relative absolute fixed")(tokens, units))
    if token.lower_name != "running" or not word(single(token.arguments)):
        raise Unsupported
    return f"running {token.arguments[0].value}"


def display(tokens: Tokens, units: Units) -> str:
    if len(tokens) > 1:
        raise Unsupported
    return str(_DISPLAY(tokens, units))


_DISPLAY = keywords(
    "none block inline inline-block flow-root list-item flex table table-caption table-cell "
    "table-row table-row-group table-header-group table-footer-group table-column table-column-group",
    "grid inline-grid inline-flex inline-table flow",
)


def pair(*, percent: bool) -> Parser:
    def parse(tokens: Tokens, units: Units) -> tuple[Length, Length]:
        if len(tokens) > 2:
            raise Invalid
        first, last = (length(tokens[at], units, negative=False, percent=percent) for at in (0, -1))
        return first, last

    return parse


def opacity(tokens: Tokens, units: Units) -> float:
    token = single(tokens)
    return min(1.0, max(0.0, token.value / 100 if token.type == "percentage" else number(tokens, units)))


def decoration_line(tokens: Tokens, _: Units) -> frozenset[str]:
    lines = frozenset(map(word, tokens))
    if lines == {"none"}:
        return frozenset()
    if not lines <= {"underline", "overline", "line-through", "blink"}:
        raise Invalid
    return lines


def box_shadow(tokens: Tokens, units: Units) -> tuple[Shadow, ...]:
    if word(tokens[0]) == "none":
        return ()
    shadows = []
    for part in split_commas(tokens):
        inset = any(word(token) == "inset" for token in part)
        colors = [token for token in part if accepts(color, token)]
        rest = [token for token in part if word(token) != "inset" and not accepts(color, token)]
        sizes = [_PIXELS([token], units) for token in rest]
        if not 2 <= len(sizes) <= 4 or len(colors) > 1:
            raise Invalid
        x, y, blur, spread = (*sizes, 0.0, 0.0)[:4]
        if blur < 0 or (blur and inset):
            raise Unsupported
        shadows.append(Shadow(x, y, blur, spread, color(colors, units) if colors else None, inset))
    return tuple(shadows)


def page_size(tokens: Tokens, units: Units) -> tuple[float, float]:
    names = [word(token) for token in tokens]
    if not any(names):
        width, height = pair(percent=False)(tokens, units)
        return width, height
    papers = [name for name in names if name not in ("portrait", "landscape")]
    paper = "a4" if not papers or names == ["auto"] else papers[0]
    if paper not in PAPER_MM or len(papers) > 1 or len(names) > len(papers) + 1:
        raise Unsupported
    short, long = (side * PIXELS["mm"] for side in PAPER_MM[paper])
    return (long, short) if "landscape" in names else (short, long)


def alignment(implemented: str) -> Parser:
    def parse(tokens: Tokens, _: Units) -> str:
        if len(tokens) > 1 or word(tokens[0]) not in implemented.split():
            raise Unsupported
        return word(tokens[0]).removeprefix("flex-").removeprefix("self-")

    return parse


_PIXELS = lengths(negative=True, percent=False)
_OFFSET = lengths(negative=True, auto=None)
_BREAK = keywords("auto avoid avoid-page page always", "left right recto verso column avoid-column")
_TEXT_ALIGN = "left right center justify start end"
_ALIGN = "normal stretch center start end flex-start flex-end self-start self-end baseline"
border_width = lengths(percent=False, thin=1.0, medium=3.0, thick=5.0)
border_style = keywords("none hidden solid dashed dotted double inset outset groove ridge")
flex_basis = lengths(auto=None, content="content")

INHERITED: dict[str, Parser] = {
    "border-collapse": keywords("separate collapse"),
    "border-spacing": pair(percent=False),
    "caption-side": keywords("top bottom"),
    "color": color,
    "font-family": font_family,
    "font-size": font_size,
    "font-style": keywords("normal italic oblique"),
    "font-variant-numeric": alignment("normal tabular-nums"),
    "font-weight": font_weight,
    "image-rendering": keywords("auto crisp-edges pixelated"),
    "letter-spacing": lengths(negative=True, percent=False, normal=0.0),
    "line-height": line_height,
    "list-style-position": keywords("inside outside"),
    "list-style-type": list_style_type,
    "orphans": integers(1),
    "overflow-wrap": keywords("normal break-word anywhere"),
    "text-align-all": keywords(_TEXT_ALIGN),
    "text-align-last": keywords(f"auto {_TEXT_ALIGN}"),
    "text-indent": lengths(negative=True),
    "text-transform": keywords("none uppercase lowercase capitalize", "full-width"),
    "visibility": keywords("visible hidden", "collapse"),
    "white-space": keywords("normal nowrap pre pre-wrap pre-line"),
    "widows": integers(1),
    "word-break": keywords("normal break-all"),
}
LONGHANDS: dict[str, Parser] = {
    **INHERITED,
    **dict.fromkeys(SIDES, _OFFSET),
    **{f"margin-{side}": _OFFSET for side in SIDES},
    **{f"padding-{side}": lengths() for side in SIDES},
    **{f"border-{side}-width": border_width for side in SIDES},
    **{f"border-{side}-style": border_style for side in SIDES},
    **{f"border-{side}-color": color for side in SIDES},
    **{f"border-{corner}-radius": pair(percent=True) for corner in CORNERS},
    **dict.fromkeys(("width", "height", "min-width", "min-height"), lengths(auto=None)),
    **dict.fromkeys(("max-width", "max-height"), lengths(none=inf)),
    **dict.fromkeys(("row-gap", "column-gap"), lengths(normal=0.0)),
    "align-content": alignment("normal stretch start flex-start"),
    "align-items": alignment(_ALIGN),
    "align-self": alignment(f"auto {_ALIGN}"),
    "background-clip": alignment("border-box padding-box content-box"),
    "background-color": color,
    "bookmark-level": integers(1, none=None),
    "box-shadow": box_shadow,
    "box-sizing": keywords("content-box border-box", "padding-box"),
    "break-after": _BREAK,
    "break-before": _BREAK,
    "break-inside": keywords("auto avoid avoid-page", "avoid-column"),
    "clear": keywords("none left right both", "inline-start inline-end"),
    "content": content,
    "counter-increment": counters(1),
    "counter-reset": counters(0),
    "counter-set": counters(0),
    "display": display,
    "flex-basis": flex_basis,
    "flex-direction": keywords("row column", "row-reverse column-reverse"),
    "flex-grow": number,
    "flex-shrink": number,
    "flex-wrap": keywords("nowrap wrap", "wrap-reverse"),
    "float": keywords("none left right", "inline-start inline-end footnote"),
    "justify-content": alignment(
        "normal start end left right flex-start flex-end center space-between space-around space-evenly"
    ),
    "object-fit": keywords("fill contain cover none scale-down"),
    "opacity": opacity,
    "order": integers(-inf),
    "overflow": keywords("visible hidden auto scroll"),
    "position": position,
    "size": page_size,
    "string-set": string_set,
    "table-layout": keywords("auto fixed"),
    "text-decoration-color": color,
    "text-decoration-line": decoration_line,
    "text-decoration-style": keywords("solid double dotted dashed", "wavy"),
    "transform": transform,
    "transform-origin": transform_origin,
    "vertical-align": vertical_align,
    "z-index": integers(-inf, auto=None),
}

# Properties that only the other engine implements, each with the values that change nothing.
# Any name in neither table is one that no engine paints, or that only refines one of these.
HANDED_OVER: dict[str, str] = {
    **dict.fromkeys(
        (
            "appearance", "background-image", "block-ellipsis", "border-image", "border-image-source",
            "line-clamp", "list-style-image", "marks", "mask-border", "mask-border-source", "max-lines",
            "outline-style", "font-variant-ligatures", "font-kerning",
        ),
        "none",
    ),
    **dict.fromkeys(
        (
            "font-feature-settings", "font-language-override", "font-stretch", "font-variant-alternates",
            "font-variant-caps", "font-variant-east-asian", "font-variant-position",
            "font-variation-settings", "unicode-bidi",
        ),
        "normal",
    ),
    **dict.fromkeys(
        (
            "clip", "column-count", "column-width", "columns", "continue", "margin-break", "page",
            "text-decoration-thickness", "text-underline-offset",
        ),
        "auto",
    ),
    **dict.fromkeys(("bleed", *(f"bleed-{side}" for side in SIDES)), "auto 0"),
    **dict.fromkeys(("bookmark-label", "image-resolution", "place-content", "place-items", "place-self"), ""),
    "bookmark-state": "open",
    "box-decoration-break": "slice",
    "direction": "ltr",
    "empty-cells": "show",
    "hyphens": "manual none",
    "image-orientation": "from-image",
    "object-position": "center",
    "text-overflow": "clip",
    "word-spacing": "normal 0",
}  # fmt: skip
