"""A template's operators: exact, bounded, and right for amounts that are given as text."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from nextpdf_cli.render import limits
from nextpdf_cli.render.template.values import PLAIN_NUMBER, Refused, as_text

Amount = Callable[[Any], int | Decimal]

_MAX_INTEGER_BITS = 4096
_COMPARISONS = {
    "eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "lteq": operator.le, "gt": operator.gt,
    "gteq": operator.ge,
}  # fmt: skip
_CONVERSION = re.compile(r"%(?:\((?P<key>[^)]*)\))?[-+ #0]*\d*(?:\.(?P<places>\d+))?(?P<kind>[a-zA-Z%])")


def calculate(sign: str, left: Any, right: Any, amount: Amount) -> Any:
    """`amount` reads an operand as a number."""
    if isinstance(left, str | list | tuple):
        if sign == "+" and isinstance(right, str | list | tuple) and not _are_amounts(left, right):
            limits.check_html_size(len(left) + len(right))
            return left + right  # type: ignore[operator]
        if sign == "%" and isinstance(left, str) and not PLAIN_NUMBER.fullmatch(left):
            return percent_format(left, right, amount)
        if sign == "*" and not (isinstance(left, str) and any(map(str.isdigit, left))):
            return repeat(left, right)
    left, right = (int(side) if isinstance(side, bool) else amount(side) for side in (left, right))
    result = OPERATORS[sign](left, right)
    if type(result) is int and result.bit_length() > _MAX_INTEGER_BITS:
        raise Refused("a calculation gives too large a number")
    return result


def compare(test: str, left: Any, right: Any, amount: Amount) -> Any:
    """As texts, "9.50" would be more than "10.00", and "0.00" not equal to 0."""
    if isinstance(left, str) or isinstance(right, str):
        both_are_text = isinstance(left, str) and isinstance(right, str)
        if is_numeric(left) and is_numeric(right) and not (both_are_text and test in ("eq", "ne")):
            left, right = amount(left), amount(right)
    return _COMPARISONS[test](left, right)


def is_numeric(value: Any) -> bool:
    return type(value) in (int, Decimal) or (isinstance(value, str) and bool(PLAIN_NUMBER.fullmatch(value)))


def repeat(sequence: Any, count: Any) -> Any:
    if not isinstance(count, int):
        raise Refused("text or a list can be repeated only a whole number of times")
    limits.check_html_size(len(sequence) * count)
    return sequence * count


def percent_format(pattern: str, operand: Any, amount: Amount) -> str:
    """Python's `%`, except that it rounds half up, where going through a float makes 2.675 into 2.67."""
    conversions = [match for match in _CONVERSION.finditer(pattern) if match["kind"] != "%"]
    if isinstance(operand, dict) and all(match["key"] for match in conversions):
        return pattern % {
            match["key"]: _operand(match, operand[match["key"]], amount) for match in conversions
        }
    operands = operand if isinstance(operand, tuple) else (operand,)
    if len(operands) != len(conversions):
        raise Refused(f"the format {pattern[:40]!r} takes {len(conversions)} values, not {len(operands)}")
    return pattern % tuple(_operand(*pair, amount) for pair in zip(conversions, operands, strict=True))


def _operand(conversion: re.Match[str], value: Any, amount: Amount) -> Any:
    if conversion["kind"] in "sra":
        return as_text(value)
    if conversion["kind"] in "fF":
        return Decimal(amount(value)).quantize(Decimal(1).scaleb(-int(conversion["places"] or 6)))
    return amount(value)


def _are_amounts(left: Any, right: Any) -> bool:
    if not all(isinstance(side, str) and PLAIN_NUMBER.fullmatch(side) for side in (left, right)):
        return False
    if "." in left or "." in right:
        return True
    raise Refused(f"{left!r} + {right!r} is ambiguous; join texts with ~, or make numbers of them with | int")


def _power(base: int | Decimal, exponent: int | Decimal) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and 0 <= exponent <= _MAX_INTEGER_BITS:
        return base**exponent
    return Decimal(base) ** exponent


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: Decimal(left) / right,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
}
