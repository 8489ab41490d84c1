"""Which Arabic letters join their neighbours (Unicode, 9.2), for a word that is shaped in parts."""

import re

JOINER = "\u200d"
_LETTERS = "\u0620\u0622-\u064a\u066e\u066f\u0671-\u0673\u0675-\u06d3\u06d5\u06ee\u06ef\u06fa-\u06fc\u06ff"
# These join only the letter before them, as alef and reh do.
_ONE_SIDED = (
    "\u0622-\u0625\u0627\u0629\u062f-\u0632\u0648\u0671-\u0677\u0688-\u0699\u06c0\u06c3-\u06cb\u06cd\u06cf"
    "\u06d2-\u06d5\u06ee\u06ef"
)
_MARKS = "\u0610-\u061a\u064b-\u065f\u0670"
_ends_open = re.compile(f"(?![{_ONE_SIDED}])[{_LETTERS}][{_MARKS}]*\\Z").search
_begins_open = re.compile(f"[{_LETTERS}]").match
is_marks = re.compile(f"[{_MARKS}]+").fullmatch
# A letter has no more marks than this.
_TAIL_CHARS = 8


def joins(before: str, after: str) -> bool:
    """Whether the last letter of one text joins the first of the next."""
    return bool(_begins_open(after) and _ends_open(before[-_TAIL_CHARS:]))
