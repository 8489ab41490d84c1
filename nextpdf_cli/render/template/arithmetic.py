"""A template's operators: exact, bounded, and right for numbers that are given as text."""

import decimal
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from markupsafe import Markup

from nextpdf_cli.render.template.interpolation import percent_format
from nextpdf_cli.render.template.text import joined
from nextpdf_cli.render.template.values import (
    ARITHMETIC,
    ROUNDED,
    Literal,
    Number,
    Refused,
    TextSum,
    as_decimal,
    as_number,
    as_whole,
    looks_numeric,
)
from nextpdf_cli.typeset import limits

_NUMBERS = (Decimal, int, Fraction)
_MAX_BITS = 4096
_EXACT = ARITHMETIC.copy()
_EXACT.traps[decimal.Inexact] = True
_NO_FRACTION = re.compile(r"\s*[-+]?[0-9]+\s*")
_RULE = re.compile(r"[\W_]+")


def calculate(sign: str, left: Any, right: Any) -> Any:
    if type(left) in _NUMBERS and type(right) in _NUMBERS:
        return exactly(sign, left, right)
    if sign == "+" and isinstance(left, list | tuple) and isinstance(right, list | tuple):
        limits.check_html_size(len(left) + len(right))
        return left + right  # type: ignore[operator]
    if sign == "+" and _joins(left, right):
        return joined((left, right))
    if sign == "+" and all(_is_whole_text(side) for side in (left, right)):
        return TextSum(exactly(sign, left, right))
    if sign == "%" and isinstance(left, str) and not looks_numeric(left):
        return percent_format(left, right)
    if sign == "*" and _repeats(left, right):
        count = as_whole(right, "the number of repeats")
        limits.check_html_size(len(left) * count)
        return Literal(left * count) if type(left) is Literal else left * count
    return exactly(sign, left, right)


def exactly(sign: str, left: Any, right: Any) -> Number:
    left = int(left) if type(left) is bool else as_number(left)
    right = int(right) if type(right) is bool else as_number(right)
    if type(left) is Fraction or type(right) is Fraction:
        left, right = Fraction(left), Fraction(right)
    result: Number = OPERATORS[sign](left, right)
    if type(result) is int and result.bit_length() > _MAX_BITS:
        raise Refused("a calculation gives too large a number")
    return _simplest(result) if type(result) is Fraction else result


def _is_padding(value: Any) -> bool:
    """`"0" * 3` and `"0" + month` give the same number whether they are joined or calculated."""
    return type(value) is Literal and not value.strip("0")


def _joins(left: Any, right: Any) -> bool:
    if _is_padding(left) and isinstance(right, str | int) and str(right).isdigit():
        return True
    words = [side for side in (left, right) if isinstance(side, str) and not looks_numeric(side)]
    # A job's "n/a" in place of an amount must not be joined to a number.
    return bool(words) and (Literal in map(type, words) or (isinstance(left, str) and isinstance(right, str)))


def _is_whole_text(value: Any) -> bool:
    return isinstance(value, TextSum) or (isinstance(value, str) and bool(_NO_FRACTION.fullmatch(value)))


def _repeats(value: Any, count: Any) -> bool:
    if not isinstance(value, str):
        return isinstance(value, list | tuple)
    if looks_numeric(value):
        return _is_padding(value) and type(count) is int
    # Of a job's text only a rule, such as "-": a price of "n/a" or "" has no multiple.
    return isinstance(value, Literal | Markup) or bool(_RULE.fullmatch(value))


def _simplest(quotient: Fraction) -> Number:
    """A decimal can hold it if its denominator divides a power of ten."""
    has_last_digit = pow(10, quotient.denominator.bit_length(), quotient.denominator) == 0
    return as_decimal(quotient) if has_last_digit or _bits(quotient) > _MAX_BITS else quotient


def _bits(quotient: Fraction) -> int:
    return max(quotient.numerator.bit_length(), quotient.denominator.bit_length())


def _divide(left: Any, right: Any) -> Any:
    if type(left) is not Fraction and right:
        # Where it is exact, a decimal keeps its places: 10.00 / 4 is 2.50.
        with suppress(decimal.Inexact):
            return _EXACT.divide(left, right)
    (a, b), (c, d) = left.as_integer_ratio(), right.as_integer_ratio()
    return Fraction(a * d, b * c)


def _floor_divide(left: Any, right: Any) -> int:
    """Down, as for whole numbers. Decimals on their own would round towards zero."""
    (a, b), (c, d) = left.as_integer_ratio(), right.as_integer_ratio()
    return int(a * d // (b * c))


def _power(base: Any, exponent: Any) -> Any:
    if exponent % 1 or _bits(Fraction(base)) * abs(exponent) > 2 * _MAX_BITS:
        return ROUNDED.power(as_decimal(base), as_decimal(exponent))
    return base ** int(exponent) if exponent > 0 else Fraction(base) ** int(exponent)


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "//": _floor_divide,
    "%": lambda left, right: left - right * _floor_divide(left, right),
    "**": _power,
}
