"""Amounts, numbers and dates in a locale. Babel supplies the patterns, once for each locale."""

import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

from babel import Locale, UnknownLocaleError, dates, numbers
from babel.core import get_global
from jinja2 import Undefined

from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.render.template.values import Refused, as_number, kind_of

_MAX_DECIMALS = 20
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?P<time>[T ][0-9]{2}:.*)?")
_AROUND_DIGITS = re.compile(r"(\D*)\d(?:.*\d)?(\D*)")
_NAMED_DATE_FORMATS = ("short", "medium", "long", "full")


@lru_cache(maxsize=256)
def formats_of(tag: str) -> "Formats":
    try:
        return Formats(Locale.parse(tag.replace("_", "-"), sep="-"))
    except (ValueError, UnknownLocaleError):
        detail = f"the locale {tag!r} is not known; use a tag such as en-GB or de"
        raise JobError(Code.RENDER_EXCEPTION, detail) from None


class Formats:
    def __init__(self, locale: Locale) -> None:
        self._locale = locale
        self._money_writer = lru_cache(maxsize=64)(self._new_money_writer)
        self._number_writer = lru_cache(maxsize=32)(self._new_number_writer)
        self._date = lru_cache(maxsize=512)(self._format_date)

    def amount(self, value: Any, name: str = "a value") -> int | Decimal:
        if type(value) is Decimal or type(value) is int:
            return value
        return as_number(value, name, dot_groups_digits=self._symbols[0] == ".")

    def money(self, value: Any, currency: Any, decimals: int | None, name: str) -> str:
        if not isinstance(currency, str):
            if isinstance(currency, Undefined):
                currency._fail_with_undefined_error()
            given = "" if currency is None else f", not {kind_of(currency)}"
            raise Refused(f'money needs a currency code such as "EUR"{given}')
        return self._money_writer(currency, decimals)(self.amount(value, name))

    def number(self, value: Any, decimals: int | None, name: str) -> str:
        return self._number_writer(decimals)(self.amount(value, name))

    def date(self, value: Any, pattern: str, name: str) -> str:
        if isinstance(value, Undefined):
            value._fail_with_undefined_error()
        text = self._date(value, pattern) if isinstance(value, str) and len(value) < 50 else None
        if text is None:
            ambiguous = isinstance(value, str) and re.match(r"\s*\d\d?[-./]\d\d?[-./]\d", value)
            problem = "ambiguous" if ambiguous else "not a date"
            raise Refused(f'{name} is {kind_of(value)}, which is {problem}; write it like "2026-07-03"')
        return text

    @cached_property
    def _symbols(self) -> tuple[str, str]:
        return numbers.get_group_symbol(self._locale), numbers.get_decimal_symbol(self._locale)

    def _new_money_writer(self, currency: str, decimals: int | None) -> Callable[[int | Decimal], str]:
        code = currency.strip().upper()
        if code not in get_global("all_currencies"):
            raise Refused(f'the currency {currency[:20]!r} is not known; use an ISO 4217 code such as "EUR"')
        if decimals is None:
            decimals = numbers.get_currency_precision(code)
        return self._writer(self._locale.currency_formats["standard"], code, decimals, trim=False)

    def _new_number_writer(self, decimals: int | None) -> Callable[[int | Decimal], str]:
        pattern = self._locale.decimal_formats[None]
        places = pattern.frac_prec[1] if decimals is None else decimals
        return self._writer(pattern, None, places, trim=decimals is None)

    def _writer(
        self, pattern: numbers.NumberPattern, currency: str | None, decimals: int, trim: bool
    ) -> Callable[[int | Decimal], str]:
        if type(decimals) is not int or not 0 <= decimals <= _MAX_DECIMALS:
            raise Refused(f"decimals must be from 0 to {_MAX_DECIMALS}, not {kind_of(decimals)}")
        positive, negative = (_affixes(pattern.apply(sign, self._locale, currency)) for sign in (1, -1))
        group_symbol, decimal_symbol = self._symbols
        quantum, grouping = Decimal(1).scaleb(-decimals), pattern.grouping

        def write(value: int | Decimal) -> str:
            rounded = Decimal(value).quantize(quantum)
            whole, _, fraction = format(rounded.copy_abs(), "f").partition(".")
            if len(whole) > grouping[0]:
                whole = group_symbol.join(_groups(whole, *grouping))
            if trim:
                fraction = fraction.rstrip("0")
            prefix, suffix = negative if rounded < 0 else positive
            return f"{prefix}{whole}{decimal_symbol if fraction else ''}{fraction}{suffix}"

        return write

    def _format_date(self, text: str, pattern: str) -> str | None:
        """A time's zone is never converted: the day is the one that was written."""
        if not (match := _ISO_DATE.fullmatch(text.strip())):
            return None
        try:
            moment = (datetime if match["time"] else date).fromisoformat(match[0])
        except ValueError:
            return None
        if pattern in _NAMED_DATE_FORMATS:
            return dates.format_date(moment, pattern, self._locale)
        _check_date_pattern(pattern, has_time=bool(match["time"]))
        return str(dates.parse_pattern(pattern).apply(moment, self._locale))


def _affixes(sample: str) -> tuple[str, str]:
    """What stands before and after the digits. CLDR, unlike Babel, sets a code such as CHF apart."""
    match = _AROUND_DIGITS.fullmatch(sample)
    assert match, "every pattern has digits"
    prefix, suffix = match.groups()
    return prefix + "\xa0" * prefix[-1:].isalpha(), "\xa0" * suffix[:1].isalpha() + suffix


def _groups(digits: str, last_size: int, other_size: int) -> list[str]:
    rest, groups = digits[:-last_size], [digits[-last_size:]]
    while rest:
        groups.append(rest[-other_size:])
        rest = rest[:-other_size]
    return groups[::-1]


def _check_date_pattern(pattern: str, has_time: bool) -> None:
    """Patterns of other languages are valid here too, but mean something else: YYYY is the week's year."""
    letters = set(re.findall("[A-Za-z%]", re.sub("'[^']*'", "", pattern)))
    allowed = set("GyQMLdEc" + ("ahHms" if has_time else "") + ("Yw" if "w" in letters else ""))
    if wrong := sorted(letters - allowed):
        raise Refused(
            f"the date format {pattern[:40]!r} cannot have {wrong[0]!r} here; "
            'use short, medium, long, full, or a CLDR pattern such as "dd.MM.yyyy"'
        )
