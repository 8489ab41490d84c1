"""The filters that nextpdf adds, and those of Jinja2 that would otherwise print something wrong."""

import decimal
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from typing import Any

import orjson
from jinja2 import Undefined, pass_context
from jinja2 import filters as jinja_filters

from nextpdf_cli.render.template import codes
from nextpdf_cli.render.template.arithmetic import is_numeric, percent_format
from nextpdf_cli.render.template.values import Refused, as_text

_ROUNDINGS = {"common": decimal.ROUND_HALF_UP, "ceil": decimal.ROUND_CEILING, "floor": decimal.ROUND_FLOOR}
_REQUIRED: Any = object()

# A filter that takes the context is never run at compile time, when the locale would be some other job's.


@pass_context
def _money(
    context: Any, value: Any, currency: Any = None, decimals: Any = None, name: str = "a value"
) -> Any:
    return context.environment.formats.money(value, currency, decimals, name)


@pass_context
def _number(context: Any, value: Any, decimals: Any = None, name: str = "a value") -> Any:
    return context.environment.formats.number(value, decimals, name)


@pass_context
def _date(context: Any, value: Any, format: str = "medium", name: str = "a value") -> Any:
    return context.environment.formats.date(value, format, name)


def _default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    """As in a manifest, null is the same as absent."""
    missing = value is None or isinstance(value, Undefined) or (boolean and not value)
    return default_value if missing else value


@pass_context
def _float(context: Any, value: Any, default: Any = _REQUIRED) -> Any:
    """Exact, and never zero for what is no number."""
    try:
        return Decimal(value if isinstance(value, bool) else context.environment.formats.amount(value))
    except Refused:
        if default is _REQUIRED:
            raise
        return default


@pass_context
def _int(context: Any, value: Any, default: Any = _REQUIRED, base: int = 10) -> Any:
    if base != 10:
        return int(value, base)
    number = _float(context, value, default)
    return int(number) if isinstance(number, Decimal) else number


@pass_context
def _round(context: Any, value: Any, precision: int = 0, method: str = "common") -> Decimal:
    if method not in _ROUNDINGS:
        raise Refused("the method of round is common, ceil or floor")
    number: Decimal = _float(context, value)
    return number.quantize(Decimal(1).scaleb(-precision), _ROUNDINGS[method])


@pass_context
def _abs(context: Any, value: Any) -> Any:
    return abs(context.environment.formats.amount(value))


@pass_context
def _sum(context: Any, values: Iterable[Any], attribute: Any = None, start: Any = 0) -> Any:
    values = _attributes(context, values, attribute)
    if isinstance(start, list):
        return sum(values, start)
    return sum(
        (int(value) if isinstance(value, bool) else _amount(context, value) for value in values), start
    )


@pass_context
def _sort(
    context: Any,
    values: Iterable[Any],
    reverse: bool = False,
    case_sensitive: bool = False,
    attribute: Any = None,
) -> list[Any]:
    """Where every value is an amount they are ordered as numbers: as texts, "9.50" would follow "10.00"."""
    fold = None if case_sensitive else jinja_filters.ignore_case
    keys_of = jinja_filters.make_multi_attrgetter(context.environment, attribute, fold)
    items = list(values)
    columns = [
        [_amount(context, key) for key in column] if all(map(is_numeric, column)) else column
        for column in zip(*map(keys_of, items), strict=True)
    ]
    keys = list(zip(*columns, strict=True))
    return [items[index] for index in sorted(range(len(items)), key=keys.__getitem__, reverse=reverse)]


def _extreme(
    context: Any, values: Iterable[Any], case_sensitive: bool = False, attribute: Any = None, *, largest: bool
) -> Any:
    ordered = _sort(context, values, largest, case_sensitive, attribute)
    return ordered[0] if ordered else context.environment.undefined("an empty list has no min or max")


@pass_context
def _join(context: Any, values: Iterable[Any], d: str = "", attribute: Any = None) -> str:
    texts = [as_text(value, "an item to join") for value in _attributes(context, values, attribute)]
    return jinja_filters.sync_do_join(context.eval_ctx, texts, d)


@pass_context
def _format(context: Any, pattern: Any, *operands: Any, **named: Any) -> str:
    return percent_format(as_text(pattern), named or operands, context.environment.formats.amount)


@pass_context
def _amount(context: Any, value: Any, name: str = "a value") -> Any:
    return context.environment.formats.amount(value, name)


def _attributes(context: Any, values: Iterable[Any], attribute: Any) -> Iterable[Any]:
    if attribute is None:
        return values
    return map(jinja_filters.make_attrgetter(context.environment, attribute), values)


def to_json(value: Any, **_: object) -> str:
    """Numbers stay as they were written."""

    def exact(number: Any) -> orjson.Fragment:
        if not isinstance(number, Decimal):
            raise TypeError
        return orjson.Fragment(str(number))

    return orjson.dumps(value, default=exact, option=orjson.OPT_SORT_KEYS).decode()


def _plain(text: Any) -> str:
    """Text captured by `{% set %}` is HTML, and a code must hold what it says."""
    return str(text.unescape()) if hasattr(text, "unescape") else as_text(text)


FILTERS: dict[str, Callable[..., Any]] = {
    "money": _money,
    "number": _number,
    "date": _date,
    "qr": lambda text, level="M": codes.qr(_plain(text), level),
    "barcode": lambda text: codes.barcode(_plain(text)),
    "abs": _abs,
    "d": _default,
    "default": _default,
    "float": _float,
    "format": _format,
    "int": _int,
    "join": _join,
    "max": pass_context(partial(_extreme, largest=True)),
    "min": pass_context(partial(_extreme, largest=False)),
    "round": _round,
    "sort": _sort,
    "sum": _sum,
    "urlencode": lambda value: jinja_filters.do_urlencode(
        value if isinstance(value, dict) else as_text(value)
    ),
    "$amount": _amount,
}
