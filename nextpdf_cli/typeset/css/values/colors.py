"""Colours (CSS Color 4 and 5), all brought to sRGB. None is `currentcolor`."""

import colorsys
import math
from collections.abc import Sequence

from tinycss2 import ast, color4

from ...geometry import BLACK, TRANSPARENT, WHITE, Color
from .lengths import MATH, quantity
from .tokens import Invalid, Scope, Token, Tokens, function_name, significant, single, split, word

_Rows = Sequence[Sequence[float]]

_SYSTEM = {
    "canvas": WHITE, "canvastext": BLACK, "field": WHITE, "fieldtext": BLACK, "buttontext": BLACK,
    "window": WHITE, "windowtext": BLACK, "buttonface": Color(0.937, 0.937, 0.937), "buttonborder": BLACK,
    "graytext": Color(0.5, 0.5, 0.5), "linktext": Color(0, 0, 0.933), "-webkit-link": Color(0, 0, 0.933),
    "mark": Color(1, 1, 0), "marktext": BLACK, "highlight": Color(0.7, 0.84, 1), "highlighttext": BLACK,
    "-webkit-focus-ring-color": Color(0.06, 0.06, 0.06),
}  # fmt: skip
# To linear sRGB.
_FROM_XYZ = ((3.24097, -1.537383, -0.498611), (-0.969244, 1.875968, 0.041555), (0.05563, -0.203977, 1.056972))
_FROM_D50 = (
    (3.134136, -1.617386, -0.490662),
    (-0.978795, 1.916254, 0.033443),
    (0.071955, -0.228977, 1.405386),
)
_FROM_P3 = ((1.22494, -0.22494, 0.0), (-0.042057, 1.042057, 0.0), (-0.019638, -0.078636, 1.098274))
_FROM_2020 = ((1.660491, -0.587641, -0.07285), (-0.12455, 1.1329, -0.008349), (-0.018151, -0.100579, 1.11873))
_FROM_A98 = ((1.398356, -0.398356, 0.0), (0.0, 1.0, 0.0), (0.0, -0.042929, 1.042929))
_FROM_PROPHOTO = (
    (2.034368, -0.727634, -0.306734),
    (-0.228827, 1.231753, -0.002927),
    (-0.008558, -0.153268, 1.161827),
)
_TO_LMS = ((0.412221, 0.536333, 0.051446), (0.211903, 0.6807, 0.107397), (0.088302, 0.281719, 0.629979))
_TO_OKLAB = (
    (0.210454, 0.793618, -0.004072),
    (1.977998, -2.428592, 0.450594),
    (0.025904, 0.782772, -0.808676),
)
# Mixing in CIE's spaces is done in Oklab's, which gives nearly the same.
_MIXED_AS = {"lab": "oklab", "lch": "oklch", "xyz": "srgb-linear", "xyz-d65": "srgb-linear", "hwb": "hsl"}
_CHANNELS = {"rgb": "rgb", "rgba": "rgb", "hsl": "hsl", "hsla": "hsl", "oklab": "lab", "oklch": "lch"}
_HUE_AT = {"hsl": 0, "oklch": 2}


def color(tokens: Tokens, scope: Scope) -> Color | None:
    token = single(tokens)
    name = function_name(token)
    if word(token) == "currentcolor":
        return None
    if word(token) == "-internal-body":
        scope.consulted = True
        return scope.body_color
    if word(token) in _SYSTEM:
        return _SYSTEM[word(token)]
    if name == "light-dark":
        return color(split(token.arguments)[0], scope)
    if name == "color-mix":
        return _mix(split(token.arguments), scope)
    if name:
        token = ast.FunctionBlock(0, 0, name, _plain_arguments(name, significant(token.arguments), scope))
    parsed = color4.parse_color(token)
    if not isinstance(parsed, color4.Color):
        raise Invalid
    return _in_srgb(parsed.space, tuple(value or 0.0 for value in parsed.coordinates), parsed.alpha)


def definite(tokens: Tokens, scope: Scope) -> Color:
    """With `currentcolor` looked up."""
    found = color(tokens, scope)
    if found is None:
        scope.consulted = True
    return found or scope.color


def _plain_arguments(name: str, arguments: Tokens, scope: Scope) -> Tokens:
    """With `calc()` worked out, and the channels of `rgb(from ...)` filled in."""
    if len(arguments) > 2 and word(arguments[0]) == "from" and name in _CHANNELS:
        origin = definite(arguments[1:2], scope)
        is_rgb = _CHANNELS[name] == "rgb"
        values = (
            [value * 255 for value in origin[:3]]
            if is_rgb
            else _in_space(origin, name.replace("hsla", "hsl"))
        )
        channels = dict(zip(_CHANNELS[name], values, strict=True)) | {"alpha": origin.alpha}
        arguments = [_filled(token, channels) for token in arguments[2:]]
        if "/" not in arguments:
            arguments += [ast.LiteralToken(0, 0, "/"), _number(origin.alpha)]
    plain = []
    for token in arguments:
        if function_name(token) in MATH:
            value, kind = quantity(token, scope)
            token = ast.PercentageToken(0, 0, value, None, "") if kind == "%" else _number(value)
        plain.append(token)
    return plain


def _number(value: float) -> Token:
    return ast.NumberToken(0, 0, value, None, str(value))


def _filled(token: Token, channels: dict[str, float]) -> Token:
    if token.type == "function":
        return ast.FunctionBlock(0, 0, token.name, [_filled(inner, channels) for inner in token.arguments])
    return _number(channels[word(token)]) if word(token) in channels else token


def _times(rows: _Rows, vector: Sequence[float]) -> list[float]:
    return [sum(map(math.prod, zip(row, vector, strict=True))) for row in rows]


def _linear(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)


def _encoded(value: float) -> float:
    return value * 12.92 if value <= 0.0031308 else float(1.055 * value ** (1 / 2.4) - 0.055)


def _from_wide_space(space: str, channels: Sequence[float]) -> list[float]:
    """CSS Color 4, 10.4 to 10.7. To linear sRGB."""
    if space == "rec2020":
        # The curve of BT.2020, as in Chromium.
        linear = [one / 4.5 if one < 0.0812 else ((one + 0.0993) / 1.0993) ** (1 / 0.45) for one in channels]
        return _times(_FROM_2020, linear)
    if space in ("a98-rgb", "prophoto-rgb"):
        rows, power = (_FROM_A98, 563 / 256) if space == "a98-rgb" else (_FROM_PROPHOTO, 1.8)
        return _times(rows, [math.copysign(abs(one) ** power, one) for one in channels])
    return _times(_FROM_P3, list(map(_linear, channels)))


def _in_srgb(space: str, coordinates: Sequence[float], alpha: float) -> Color:
    if space == "hsl":
        coordinates = (coordinates[0], *(min(max(value, 0.0), 100.0) for value in coordinates[1:]))
    parsed = color4.Color(space, coordinates, alpha)
    if space in ("srgb", "hsl", "hwb"):
        channels = list(parsed.to("srgb").coordinates)
    else:
        if space in ("oklab", "oklch", "xyz", "xyz-d65"):
            linear = _times(
                _FROM_XYZ, parsed.coordinates if space == "xyz" else parsed.to("xyz-d65").coordinates
            )
        elif space in ("lab", "lch", "xyz-d50"):
            linear = _times(_FROM_D50, parsed.to("xyz-d50").coordinates)
        elif space == "srgb-linear":
            linear = list(coordinates)
        else:
            linear = _from_wide_space(space, coordinates)
        channels = list(map(_encoded, linear))
    red, green, blue = (int(min(max(value, 0.0), 1.0) * 255 + 0.5) / 255 for value in channels)
    return Color(red, green, blue, alpha)


def _in_space(given: Color, space: str) -> list[float]:
    if space == "srgb":
        return list(given[:3])
    if space == "hsl":
        hue, lightness, saturation = colorsys.rgb_to_hls(*given[:3])
        return [hue * 360, saturation * 100, lightness * 100]
    linear = list(map(_linear, given[:3]))
    if space == "srgb-linear":
        return linear
    lightness, a, b = _times(_TO_OKLAB, list(map(math.cbrt, _times(_TO_LMS, linear))))
    return (
        [lightness, a, b]
        if space == "oklab"
        else [lightness, math.hypot(a, b), math.degrees(math.atan2(b, a))]
    )


def mixing_space(tokens: Tokens) -> str:
    """From `in oklab`, or `in hsl shorter hue`."""
    space = word(tokens[1]) if len(tokens) in (2, 4) and word(tokens[0]) == "in" else ""
    space = _MIXED_AS.get(space, space)
    if space not in ("srgb", "srgb-linear", "hsl", "oklab", "oklch"):
        raise Invalid
    return space


def between(one: Color, other: Color, share: float, space: str = "srgb") -> Color:
    """With premultiplied alpha (CSS Color 4, 12.3). `share` is the second colour's."""
    alpha = one.alpha + (other.alpha - one.alpha) * share
    if not alpha:
        return TRANSPARENT
    starts, ends = _in_space(one, space), _in_space(other, space)
    weight = other.alpha * share / alpha
    mixed = [start + (end - start) * weight for start, end in zip(starts, ends, strict=True)]
    if (at := _HUE_AT.get(space)) is not None:
        # A grey has no hue of its own.
        start = ends[at] if starts[1] < 1e-3 else starts[at]
        end = start if ends[1] < 1e-3 else ends[at]
        mixed[at] = (start + ((end - start + 180) % 360 - 180) * share) % 360
    return _in_srgb(space, mixed, alpha)


def _mix(parts: list[Tokens], scope: Scope) -> Color:
    space = mixing_space(parts.pop(0)) if len(parts) == 3 else "oklab"
    if len(parts) != 2:
        raise Invalid
    colors, shares = [], list[float | None]()
    for part in parts:
        amounts = [token for token in part if token.type == "percentage" or function_name(token) in MATH]
        colors.append(definite([token for token in part if token not in amounts], scope))
        shares.append(quantity(single(amounts), scope).value / 100 if amounts else None)
    first, second = shares
    if first is None:
        first = 0.5 if second is None else 1 - second
    if second is None:
        second = 1 - first
    if min(first, second) < 0 or not first + second:
        raise Invalid
    mixed = between(colors[0], colors[1], second / (first + second), space)
    return mixed._replace(alpha=mixed.alpha * min(first + second, 1.0))
