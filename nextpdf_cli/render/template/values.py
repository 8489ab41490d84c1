"""What a variable may be read as: text to print, or an exact number. Anything doubtful is refused by name."""

import decimal
import re
from decimal import Decimal
from typing import Any

from jinja2 import Undefined

ARITHMETIC = decimal.Context(prec=60, rounding=decimal.ROUND_HALF_UP, Emax=1000, Emin=-1000)

PLAIN_NUMBER = re.compile(r"\s*[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)\s*")
_MAYBE_THOUSANDS = re.compile(r"\s*[-+]?[1-9][0-9]{0,2}\.[0-9]{3}\s*")
_KINDS = {type(None): "null", dict: "an object", list: "a list", tuple: "a list", bool: "true or false"}


class Refused(Exception):
    """A value is not fit for what the template does with it."""


def kind_of(value: object) -> str:
    if isinstance(value, str):
        return f"the text {str(value)[:60]!r}"
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return f"the number {value}"
    return _KINDS.get(type(value), "a function" if callable(value) else "not text or a number")


def as_text(value: Any, name: str = "a value") -> str:
    """Python would print null as `None` and an object as its source, and the document would be wrong."""
    if isinstance(value, str):
        return value
    if isinstance(value, Decimal):
        return format(value, "f") if abs(value.adjusted()) <= ARITHMETIC.Emax else str(value)
    # A strict Undefined raises its own error here; that of an `if` without `else` is empty.
    if isinstance(value, int | float | Undefined):
        return str(value)
    hint = '; if that is expected, add | default("")' if value is None else ""
    raise Refused(f"{name} is {kind_of(value)}, which cannot be printed{hint}")


def as_number(value: Any, name: str = "a value", dot_groups_digits: bool = False) -> int | Decimal:
    """`dot_groups_digits` says that the reader writes a thousand as 1.000."""
    if type(value) is Decimal or type(value) is int:
        return value
    if isinstance(value, str):
        if dot_groups_digits and _MAYBE_THOUSANDS.fullmatch(value):
            raise Refused(
                f"{name} is {kind_of(value)}, which is ambiguous in this locale; give it as a JSON number"
            )
        if PLAIN_NUMBER.fullmatch(value):
            return Decimal(value.strip())
        problem = "ambiguous" if re.search(r"\d[,. ']\d", value) else "not a number"
        raise Refused(f"{name} is {kind_of(value)}, which is {problem}; write it like 1234.50")
    if isinstance(value, float):
        return Decimal(repr(value))
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    raise Refused(f"{name} is {kind_of(value)}, not a number")
