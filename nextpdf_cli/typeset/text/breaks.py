"""Where a line may break within a word (CSS Text 3, 5). After a space it always may.

Between two ASCII characters browsers keep to a short list of their own. Elsewhere they follow UAX #14
through ICU, which also has the dictionaries that Thai, Lao and Khmer need.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

SOFT_HYPHEN = "\xad"
# A hyphen that begins a word is a minus sign, and stays with its amount.
_ASCII_BREAKS = re.compile(
    r"""(?<=[^ ]-)(?=[^$!),./:;?\]}0-9]) | (?<=[A-Za-z0-9]-)(?=[0-9])
      | (?<=\?)(?=[^"'!),./:;?\]}]) | (?<=[!"\#%&)*+,.:;=>\\\]|}~])(?=[(<\[{])""",
    re.VERBOSE,
)
# Letters of the scripts that divide words by spaces, and what stands in amounts.
is_one_piece = re.compile(r"-?[0-9A-Za-z\xc0-\u02af\u0300-\u0dff.,:;'’/%$£€\xa0\u202f]*").fullmatch
_LETTERS = re.compile(r"[^\W\d_]{5,}")
_MAX_CACHED_CHARS = 64


class Breaking(NamedTuple):
    """A style's rules."""

    # "normal", "break-all", "keep-all" or "anywhere".
    words: str = "normal"
    # "none", "manual" or "auto".
    hyphens: str = "manual"
    language: str = "en"
    strict: bool = False


def breaks_in(word: str, rules: Breaking) -> tuple[int, ...]:
    """The offsets within a word at which a line may begin."""
    return _cached_breaks(word, rules) if len(word) <= _MAX_CACHED_CHARS else _breaks(word, rules)


def may_break_between(before: str, after: str, rules: Breaking) -> bool:
    """`before` is the last two characters of one text, and `after` the first of the next."""
    if after == " ":
        return False
    return before[-1] == " " or len(before.lstrip(" ")) in breaks_in(before.lstrip(" ") + after, rules)


def hyphens_in(word: str, rules: Breaking) -> tuple[int, ...]:
    """Where `hyphens: auto` may divide a word. One that has soft hyphens breaks at those alone."""
    if rules.hyphens != "auto" or SOFT_HYPHEN in word:
        return ()
    return (_cached_hyphens if len(word) <= _MAX_CACHED_CHARS else _hyphens)(word, rules.language)


def grapheme_starts(word: str) -> list[int]:
    if word.isascii():
        return list(range(1, len(word)))
    from icu4py.breakers import CharacterBreaker

    return [start for start, _ in CharacterBreaker(word, "en").segments()][1:]


def _breaks(word: str, rules: Breaking) -> tuple[int, ...]:
    if rules.words == "anywhere":
        return tuple(grapheme_starts(word))
    found = set() if is_one_piece(word) else _ordinary_breaks(word, rules)
    if rules.words == "break-all":
        found.update(
            at
            for at in grapheme_starts(word)
            if word[at] not in "!),./:;?]}'\"%\xa0\u202f" and word[at - 1] not in "([{$£€\xa0\u202f"
        )
    elif rules.words == "keep-all":
        found = {at for at in found if not word[at - 1 : at + 1].isalnum() or _is_thai_like(word[at])}
    if rules.hyphens == "none":
        found = {at for at in found if word[at - 1] != SOFT_HYPHEN}
    return tuple(sorted(found))


def _hyphens(word: str, language: str) -> tuple[int, ...]:
    dictionary = _dictionary(language)
    runs = _LETTERS.finditer(word) if dictionary else ()
    return tuple(run.start() + at for run in runs for at in dictionary.positions(run[0]))


_cached_breaks, _cached_hyphens = lru_cache(maxsize=4096)(_breaks), lru_cache(maxsize=4096)(_hyphens)


def _ordinary_breaks(word: str, rules: Breaking) -> set[int]:
    found = {match.start() for match in _ASCII_BREAKS.finditer(word)}
    if word.isascii():
        return found
    from icu4py.breakers import LineBreaker

    locale = "ja@lb=normal" if rules.language[:2] in ("ja", "zh") else "en"
    if rules.strict:
        locale = "ja@lb=strict"
    found = {at for at in found if word[at - 1 : at + 1].isascii()}
    found.update(
        start
        for start, _ in LineBreaker(word, locale).segments()
        if start and not word[start - 1 : start + 1].isascii() and word[:start] != "-"
    )
    return found


def _is_thai_like(character: str) -> bool:
    return unicodedata.name(character, "").startswith(("THAI", "LAO", "KHMER", "MYANMAR"))


@lru_cache(maxsize=8)
def _dictionary(language: str) -> Any:
    import pyphen

    found = pyphen.language_fallback("en_US" if language == "en" else language)
    return found and pyphen.Pyphen(lang=found, left=2, right=2)
