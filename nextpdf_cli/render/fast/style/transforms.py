"""The values of `transform` and `transform-origin`, in two dimensions (CSS Transforms 1)."""

from math import cos, isfinite, pi, sin
from typing import NamedTuple

from .values import (
    Invalid,
    Length,
    Percent,
    Token,
    Tokens,
    Units,
    Unsupported,
    length,
    number,
    split_commas,
    word,
)

_RADIANS = {"deg": pi / 180, "rad": 1.0, "grad": pi / 200, "turn": 2 * pi}
_ACROSS = {"left": 0.0, "center": 50.0, "right": 100.0}
_DOWN = {"top": 0.0, "center": 50.0, "bottom": 100.0}


class Step(NamedTuple):
    """A matrix, whose shift may be a share of the box's size."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    x: Length = 0.0
    y: Length = 0.0


def transform(tokens: Tokens, units: Units) -> tuple[Step, ...]:
    if len(tokens) == 1 and word(tokens[0]) == "none":
        return ()
    return tuple(_step(token, units) for token in tokens)


def _step(token: Token, units: Units) -> Step:
    if token.type != "function":
        raise Invalid
    name, parts = token.lower_name, split_commas(token.arguments)
    if any(len(part) != 1 for part in parts) or len(parts) > (2 if name in ("translate", "scale") else 1):
        raise Unsupported
    first, last = parts[0][0], parts[-1][0]
    if (
        name == "rotate"
        and first.type == "dimension"
        and first.lower_unit in _RADIANS
        and isfinite(first.value)
    ):
        angle = first.value * _RADIANS[first.lower_unit]
        return Step(cos(angle), sin(angle), -sin(angle), cos(angle))
    if name == "scale" and (across := number([first], units)) and (down := number([last], units)):
        return Step(a=across, d=down)
    if name in ("translate", "translatex"):
        return Step(x=length(first, units), y=length(last, units) if parts[1:] else 0.0)
    if name == "translatey":
        return Step(y=length(first, units))
    raise Unsupported


def transform_origin(tokens: Tokens, units: Units) -> tuple[Length, Length]:
    if len(tokens) > 2:
        raise Unsupported
    pair = [tokens[0], tokens[1] if tokens[1:] else None]
    if word(tokens[0]) in ("top", "bottom") or (word(tokens[-1]) in ("left", "right") and tokens[1:]):
        pair.reverse()
    return _place(pair[0], _ACROSS, units), _place(pair[1], _DOWN, units)


def _place(token: Token | None, names: dict[str, float], units: Units) -> Length:
    name = "center" if token is None else word(token)
    return Percent(names[name]) if name in names else length(token, units)
