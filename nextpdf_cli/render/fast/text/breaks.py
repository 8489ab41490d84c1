"""Where a line may break: UAX #14 as of Unicode 14, with its tailoring for numbers, as Pango has it.

The characters' classes come from uniseg. Its algorithm follows a later edition and takes 70 µs a
character, so the rules are written here, as one pattern over a letter for each class.
"""

import re
from functools import lru_cache

_LETTERS = {
    "AL": "a", "HL": "a", "AI": "a", "XX": "a", "NU": "0", "SP": " ", "GL": "_", "WJ": "_", "OP": "(",
    "CL": "}", "CP": ")", "QU": '"', "EX": "!", "IS": ",", "SY": "/", "NS": "n", "CJ": "n", "HY": "-",
    "BA": "|", "HH": "|", "BB": "b", "B2": "=", "IN": ".", "PR": "$", "PO": "%",
}  # fmt: skip
_IDEOGRAPH, _WIDE_OPENER = "I", "W"

# Each alternative matches a character, or a stretch of them, with no break inside or after it.
_GLUED = re.compile(
    r"""
      [(W][ ]*(?=.)                             # LB14
    | "[ ]*(?=[(W]) | [})][ ]*(?=n) | =[ ]*(?==)  # LB15 to LB17
    | 0[0/,]*[})]?(?=[$%]) | 0[0/,]*(?=0)       # LB25
    | .(?=[ })!,/])                             # LB7, LB13
    | [_"b](?=.) | [^ |-](?=_)                  # LB12, LB19, LB21
    | [^ ](?=["|\-n.])                          # LB19, LB21, LB22
    | [a0](?=[a0(]) | \)(?=[a0]) | ,(?=a)       # LB23, LB28 to LB30
    | [$%](?=a|[(W-]?0) | a(?=[$%]) | -(?=0)    # LB24, LB25
    | \$(?=I) | I(?=%)                          # LB23a
    """,
    re.VERBOSE,
)
# Text that this finds nothing in breaks after its spaces and nowhere else.
_NOT_PLAIN = re.compile(
    r"[^ 0-9A-Za-z\xc0-\u024f\u0386-\u0481'&#*@_](?:(?<![.,:;])|(?<= .)|(?=[0-9'])|(?<=^.))|  "
).search


class _Classes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        from uniseg.linebreak import line_break

        letter = _LETTERS.get(line_break(chr(code)).name, _IDEOGRAPH)
        if letter == "(" and code >= 0x3000:
            letter = _WIDE_OPENER
        self[code] = letter  # Bounded, as text is checked to be in the Basic Multilingual Plane.
        return letter


_classes = _Classes()


@lru_cache(maxsize=2048)
def _cached_stops(letters: str) -> tuple[int, ...]:
    return _stops(letters)


def _stops(letters: str) -> tuple[int, ...]:
    stops, at = [], 0
    while at < len(letters):
        glued = _GLUED.match(letters, at)
        at = glued.end() if glued else at + 1
        if not glued:
            stops.append(at)
    return tuple(stops)


def breaks_only_at_spaces(text: str) -> bool:
    return _NOT_PLAIN(text) is None


def stops(text: str) -> tuple[int, ...]:
    """The offsets at which a line may end, the end of the text included."""
    letters = text.translate(_classes)
    return _cached_stops(letters) if len(letters) < 80 else _stops(letters)


@lru_cache(maxsize=2048)
def may_break(before: str, after: str) -> bool:
    if after.isalnum() and after.isascii() and before == " ":
        return True
    return len(stops(before + after)) > 1
