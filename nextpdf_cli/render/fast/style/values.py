"""CSS tokens to lengths, colours and keywords. Every length is in CSS pixels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any, NamedTuple

from tinycss2.color4 import parse_color

Token = Any
Tokens = Sequence[Token]


class Invalid(Exception):
    """Not CSS that either engine reads, so the declaration is dropped."""


class Unsupported(Exception):
    """CSS that may mean something to the other engine."""


class Color(NamedTuple):
    red: float
    green: float
    blue: float
    alpha: float


class Percent(NamedTuple):
    """A share of some length that only layout knows; `calc()` can add pixels to it."""

    share: float
    plus: float = 0.0

    def of(self, whole: float) -> float:
        return whole * self.share / 100 + self.plus


Length = float | Percent
BLACK = Color(0.0, 0.0, 0.0, 1.0)
TRANSPARENT = Color(0.0, 0.0, 0.0, 0.0)
MAX_LENGTH_PX = 1e6


@dataclass(frozen=True)
class Units:
    """What relative units refer to."""

    em: float = 16.0
    rem: float = 16.0
    viewport: tuple[float, float] | None = None


Parser = Callable[[Tokens, Units], Any]
PIXELS = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6}


def significant(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def split_commas(tokens: Tokens) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in significant(tokens):
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def single(tokens: Tokens) -> Token:
    if len(tokens) != 1:
        raise Invalid
    return tokens[0]


def word(token: Token) -> str:
    """A keyword in lower case, and "" for any other token."""
    return str(token.lower_value) if token.type == "ident" else ""


def accepts(parser: Parser, token: Token) -> bool:
    """Whether the token is of the kind that the parser reads, implemented or not."""
    try:
        parser([token], Units())
    except Invalid:
        return False
    except Unsupported:
        pass
    return True


def keywords(implemented: str, others: str = "") -> Parser:
    mine, theirs = frozenset(implemented.split()), frozenset(others.split())

    def parse(tokens: Tokens, _: Units) -> str:
        name = word(single(tokens))
        if name in mine:
            return name
        raise Unsupported(name) if name in theirs else Invalid

    return parse


def length(token: Token, units: Units, *, negative: bool = True, percent: bool = True) -> Length:
    if token.type == "function":
        if token.lower_name not in ("calc", "min", "max", "clamp"):
            raise Invalid if accepts(color, token) else Unsupported
        share, pixels, is_number = _term(token, units)
        if (is_number and pixels) or (share and not percent) or (pixels < 0 and not share and not negative):
            raise Unsupported
    elif token.type in ("dimension", "percentage") or (token.type == "number" and token.value == 0):
        if (token.value < 0 and not negative) or (token.type == "percentage" and not percent):
            raise Invalid
        share, pixels, _ = _term(token, units)
    else:
        raise Invalid
    if not abs(share) + abs(pixels) < MAX_LENGTH_PX:
        raise Unsupported
    return Percent(share, pixels) if share or token.type == "percentage" else pixels


def lengths(*, negative: bool = False, percent: bool = True, **named: float | str | None) -> Parser:
    """A parser of one length, or of one of the named keywords."""

    def parse(tokens: Tokens, units: Units) -> Length | str | None:
        token = single(tokens)
        if word(token) in named:
            return named[word(token)]
        return length(token, units, negative=negative, percent=percent)

    return parse


class _Sum(NamedTuple):
    share: float
    pixels: float
    is_number: bool


def _term(token: Token, units: Units) -> _Sum:
    if token.type == "number":
        return _Sum(0.0, float(token.value), True)
    if token.type == "percentage":
        return _Sum(float(token.value), 0.0, False)
    if token.type == "dimension":
        return _Sum(0.0, float(token.value) * _unit_px(token.lower_unit, units), False)
    if token.type == "() block":
        return _sum(significant(token.content), units)
    if token.type != "function":
        raise Unsupported
    parts = [_sum(part, units) for part in split_commas(token.arguments)]
    if token.lower_name == "calc" and len(parts) == 1:
        return parts[0]
    if any(part.share for part in parts):
        raise Unsupported
    if token.lower_name in ("min", "max"):
        return min(parts) if token.lower_name == "min" else max(parts)
    if token.lower_name == "clamp" and len(parts) == 3:
        return max(parts[0], min(parts[1:]))
    raise Unsupported


def _unit_px(unit: str, units: Units) -> float:
    if unit in PIXELS:
        return PIXELS[unit]
    if unit in ("em", "rem"):
        return units.em if unit == "em" else units.rem
    if unit in ("vw", "vh") and units.viewport:
        return units.viewport[unit == "vh"] / 100
    raise Unsupported(unit if unit in ("ex", "ch", "lh", "vw", "vh", "vmin", "vmax") else "")


def _sum(tokens: Tokens, units: Units) -> _Sum:
    if len(tokens) % 2 == 0:
        raise Unsupported
    terms = [_term(tokens[0], units)]
    for operator, token in zip(tokens[1::2], tokens[2::2], strict=True):
        right = _term(token, units)
        if operator == "+":
            terms.append(right)
        elif operator == "-":
            terms.append(_scaled(right, -1))
        elif operator == "*" and right.is_number:
            terms[-1] = _scaled(terms[-1], right.pixels)
        elif operator == "*" and terms[-1].is_number:
            terms[-1] = _scaled(right, terms[-1].pixels)
        elif operator == "/" and right.is_number and right.pixels:
            terms[-1] = _scaled(terms[-1], 1 / right.pixels)
        else:
            raise Unsupported
    if len({term.is_number for term in terms}) > 1:
        raise Unsupported
    return _Sum(sum(term.share for term in terms), sum(term.pixels for term in terms), terms[0].is_number)


def _scaled(term: _Sum, factor: float) -> _Sum:
    return _Sum(term.share * factor, term.pixels * factor, term.is_number)


def color(tokens: Tokens, _: Units) -> Color | None:
    """None stands for `currentcolor`."""
    token = single(tokens)
    try:
        parsed = parse_color(token)
    except (ValueError, ArithmeticError):
        raise Unsupported from None
    if parsed is None:
        known = token.type == "function" and token.lower_name in _COLOR_FUNCTIONS
        raise Unsupported if known else Invalid
    if isinstance(parsed, str):
        return None
    if parsed.space not in ("srgb", "hsl", "hwb"):
        raise Unsupported
    channels = (*parsed.to("srgb").coordinates, parsed.alpha)
    return Color(*(min(1.0, max(0.0, float(channel or 0))) for channel in channels))


_COLOR_FUNCTIONS = ("color", "color-mix", "device-cmyk", "light-dark")


def number(tokens: Tokens, _: Units) -> float:
    token = single(tokens)
    if token.type == "function":
        raise Unsupported
    if token.type != "number":
        raise Invalid
    if not isfinite(token.value) or not 0 <= token.value < MAX_LENGTH_PX:
        raise Unsupported
    return float(token.value)


def integers(least: float, **named: int | None) -> Parser:
    def parse(tokens: Tokens, _: Units) -> int | None:
        token = single(tokens)
        if word(token) in named:
            return named[word(token)]
        if token.type == "function":
            raise Unsupported
        if token.type != "number" or token.int_value is None or token.int_value < least:
            raise Invalid
        return int(token.int_value)

    return parse
