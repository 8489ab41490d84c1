"""Shorthand properties to the tokens of their longhands. A longhand left out is reset."""

from collections.abc import Callable

from tinycss2 import parse_one_component_value

from . import properties
from .properties import CORNERS, SIDES
from .values import Invalid, Parser, Token, Tokens, Unsupported, accepts, color, keywords, single, word

Expansion = dict[str, Tokens]
Expander = Callable[[Tokens], Expansion]


def _literal(css: str) -> list[Token]:
    return [parse_one_component_value(css)]


def _four(tokens: Tokens) -> list[Token]:
    if not 1 <= len(tokens) <= 4:
        raise Invalid
    picks = {1: (0, 0, 0, 0), 2: (0, 1, 0, 1), 3: (0, 1, 2, 1), 4: (0, 1, 2, 3)}[len(tokens)]
    return [tokens[pick] for pick in picks]


def _around(pattern: str) -> tuple[tuple[str, ...], Expander]:
    names = tuple(pattern.format(side) for side in SIDES)
    return names, lambda tokens: {name: [token] for name, token in zip(names, _four(tokens), strict=True)}


def _ends(first: str, second: str) -> tuple[tuple[str, ...], Expander]:
    def expand(tokens: Tokens) -> Expansion:
        if len(tokens) > 2:
            raise Invalid
        return {first: tokens[:1], second: tokens[-1:]}

    return (first, second), expand


def _alias(name: str) -> tuple[tuple[str, ...], Expander]:
    return (name,), lambda tokens: {name: tokens}


def _any_order(tokens: Tokens, parsers: dict[str, Parser]) -> Expansion:
    found: Expansion = {}
    for token in tokens:
        name = next((name for name, parser in parsers.items() if accepts(parser, token)), None)
        if name is None or name in found:
            raise Invalid
        found[name] = [token]
    return found


def _border(*sides: str) -> tuple[tuple[str, ...], Expander]:
    parsers = {"color": color, "width": properties.border_width, "style": properties.border_style}

    def expand(tokens: Tokens) -> Expansion:
        found = _any_order(tokens, parsers)
        return {f"border-{side}-{part}": value for side in sides for part, value in found.items()}

    return tuple(f"border-{side}-{part}" for side in sides for part in parsers), expand


def _border_radius(tokens: Tokens) -> Expansion:
    slash = next((at for at, token in enumerate(tokens) if token == "/"), None)
    across, down = (tokens, tokens) if slash is None else (tokens[:slash], tokens[slash + 1 :])
    radii = zip(CORNERS, _four(across), _four(down), strict=True)
    return {f"border-{corner}-radius": [x, y] for corner, x, y in radii}


_IMAGE_PLACEMENT = keywords("none repeat no-repeat repeat-x repeat-y scroll left right top bottom center")


def _background(tokens: Tokens) -> Expansion:
    found: Expansion = {}
    for token in tokens:
        if accepts(color, token) and "background-color" not in found:
            found["background-color"] = [token]
        elif token.type in ("url", "function"):
            found["background-image"] = [token]
        elif not accepts(_IMAGE_PLACEMENT, token) and token.type not in ("number", "percentage", "dimension"):
            if len(tokens) == 1 and not word(token).endswith("-box"):
                raise Invalid
            raise Unsupported
    return found


def _font(tokens: Tokens) -> Expansion:
    found: Expansion = {}
    rest = list(tokens)
    while rest and not (accepts(properties.font_size, rest[0])):
        token = rest.pop(0)
        if word(token) in ("italic", "oblique"):
            found["font-style"] = [token]
        elif word(token) == "small-caps" or word(token).endswith(("condensed", "expanded")):
            raise Unsupported
        elif word(token) != "normal":
            found["font-weight"] = [token]
    if len(rest) > 3 and rest[1] == "/":
        found["line-height"] = [rest.pop(2)]
        del rest[1]
    if len(rest) < 2:
        raise Invalid
    return found | {"font-size": rest[:1], "font-family": rest[1:]}


def _font_variant(tokens: Tokens) -> Expansion:
    # `normal` would switch on the ligatures that the default stylesheet turns off.
    raise Unsupported


def _list_style(tokens: Tokens) -> Expansion:
    found: Expansion = {}
    for token in tokens:
        if word(token) in ("inside", "outside"):
            found["list-style-position"] = [token]
        elif token.type in ("url", "function"):
            found["list-style-image"] = [token]
        elif word(token) != "none" or "list-style-type" not in found:
            found["list-style-type"] = [token]
    return found


def _text_align(tokens: Tokens) -> Expansion:
    if word(single(tokens)) == "justify-all":
        tokens = _literal("justify")
    elif word(tokens[0]) == "justify":
        return {"text-align-all": tokens, "text-align-last": _literal("start")}
    return {"text-align-all": tokens, "text-align-last": tokens}


def _text_decoration(tokens: Tokens) -> Expansion:
    lines = [token for token in tokens if accepts(properties.decoration_line, token)]
    parsers = {
        "text-decoration-style": properties.LONGHANDS["text-decoration-style"],
        "text-decoration-color": color,
        "text-decoration-thickness": properties.LONGHANDS["width"],
    }
    found = _any_order([token for token in tokens if token not in lines], parsers)
    return found | ({"text-decoration-line": lines} if lines else {})


def _flex(tokens: Tokens) -> Expansion:
    if len(tokens) == 1 and word(tokens[0]) == "none":
        return {"flex-grow": _literal("0"), "flex-shrink": _literal("0")}
    factors = [token for token in tokens if token.type == "number"][:2]
    basis = [token for token in tokens if not any(token is factor for factor in factors)]
    return {
        "flex-grow": factors[:1] or _literal("1"),
        "flex-shrink": factors[1:] or _literal("1"),
        "flex-basis": basis or _literal("0px"),
    }


def _flex_flow(tokens: Tokens) -> Expansion:
    return _any_order(tokens, {name: properties.LONGHANDS[name] for name in ("flex-direction", "flex-wrap")})


def _outline(tokens: Tokens) -> Expansion:
    styles = [token for token in tokens if accepts(properties.border_style, token)]
    no_width = any(token.type in ("number", "dimension") and token.value == 0 for token in tokens)
    return {"outline-style": styles} if styles and not no_width else {}


def _logical() -> dict[str, tuple[tuple[str, ...], Expander]]:
    """Flow-relative names, which are plain aliases since text here runs left to right."""
    table = {}
    for axis, size, sides in (("block", "height", SIDES[::2]), ("inline", "width", ("left", "right"))):
        for prefix in ("", "min-", "max-"):
            table[f"{prefix}{axis}-size"] = _alias(prefix + size)
        table[f"border-{axis}"] = _border(*sides)
        patterns = {"margin-{}": "margin-{}", "padding-{}": "padding-{}", "inset-{}": "{}"}
        patterns |= {f"border-{{}}-{part}": f"border-{{}}-{part}" for part in ("width", "style", "color")}
        for logical, physical in patterns.items():
            table[logical.format(axis)] = _ends(*map(physical.format, sides))
        for end, side in zip(("start", "end"), sides, strict=True):
            table[f"border-{axis}-{end}"] = _border(side)
            for logical, physical in patterns.items():
                table[logical.format(f"{axis}-{end}")] = _alias(physical.format(side))
    for logical, corner in zip(("start-start", "start-end", "end-end", "end-start"), CORNERS, strict=True):
        table[f"border-{logical}-radius"] = _alias(f"border-{corner}-radius")
    return table


SHORTHANDS: dict[str, tuple[tuple[str, ...], Expander]] = {
    **{f"border-{side}": _border(side) for side in SIDES},
    **{f"border-{part}": _around(f"border-{{}}-{part}") for part in ("width", "style", "color")},
    **{f"page-break-{where}": _alias(f"break-{where}") for where in ("before", "after", "inside")},
    "background": (("background-color", "background-image", "background-clip"), _background),
    "border": _border(*SIDES),
    "border-radius": (tuple(f"border-{corner}-radius" for corner in CORNERS), _border_radius),
    "flex": (("flex-grow", "flex-shrink", "flex-basis"), _flex),
    "flex-flow": (("flex-direction", "flex-wrap"), _flex_flow),
    "font": (("font-style", "font-weight", "font-size", "line-height", "font-family"), _font),
    "font-variant": (("font-variant-caps",), _font_variant),
    "gap": _ends("row-gap", "column-gap"),
    "grid-gap": _ends("row-gap", "column-gap"),
    "grid-column-gap": _alias("column-gap"),
    "grid-row-gap": _alias("row-gap"),
    "inset": _around("{}"),
    "list-style": (("list-style-type", "list-style-position", "list-style-image"), _list_style),
    "margin": _around("margin-{}"),
    "outline": (("outline-style",), _outline),
    "padding": _around("padding-{}"),
    "text-align": (("text-align-all", "text-align-last"), _text_align),
    "text-decoration": (
        tuple(f"text-decoration-{part}" for part in ("line", "style", "color", "thickness")),
        _text_decoration,
    ),
    "word-wrap": _alias("overflow-wrap"),
}
LOGICAL = _logical()
