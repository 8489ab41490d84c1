"""Counters, list markers and `text-transform` (CSS Lists 3, CSS Text 3)."""

import re
import unicodedata

from nextpdf_cli.errors import HandOver

from ..style.computed import Style

_BULLETS = {"none": "", "disc": "•", "circle": "◦", "square": "▪"}
_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
# Languages with case rules of their own, and the letters to which those apply.
_SPECIAL_CASING = {"tr": "[iIİ]", "az": "[iIİ]", "el": "[\u0370-\u1fff]", "lt": "[ÌÍĨ]", "nl": r"\bij"}


class Counters:
    def __init__(self, values: dict[str, list[int]] | None = None) -> None:
        self.values = values or {}
        # For each counter in `values`, the depth of the elements among which it was begun.
        self.begun: list[tuple[int, str]] = []

    def apply(self, style: Style, depth: int) -> None:
        for name, value in style.counter_reset:
            if (depth, name) in self.begun:
                self.values[name][-1] = value
            else:
                self._begin(name, value, depth)
        increments = style.counter_increment
        if increments is None:
            increments = (("list-item", 1),) if style.display == "list-item" else ()
        for changes, keep in ((style.counter_set, 0), (increments, 1)):
            for name, value in changes:
                if not self.values.get(name):
                    self._begin(name, 0, depth)
                self.values[name][-1] = self.values[name][-1] * keep + value

    def _begin(self, name: str, value: int, depth: int) -> None:
        self.values.setdefault(name, []).append(value)
        self.begun.append((depth, name))

    def leave(self, depth: int) -> None:
        """End the counters that were begun inside an element at this depth."""
        while self.begun and self.begun[-1][0] > depth:
            self.values[self.begun.pop()[1]].pop()

    def snapshot(self) -> dict[str, list[int]]:
        return {name: list(values) for name, values in self.values.items()}


def counter_text(value: int, kind: str) -> str:
    if kind in _BULLETS:
        return _BULLETS[kind]
    text = ""
    if kind.endswith("roman") and 0 < value < 4000:
        for worth, numeral in _ROMAN:
            count, value = divmod(value, worth)
            text += numeral * count
    elif kind.endswith(("alpha", "latin")) and value > 0:
        while value:
            value, letter = divmod(value - 1, 26)
            text = chr(ord("a") + letter) + text
    else:
        return f"{value:02}" if kind == "decimal-leading-zero" else str(value)
    return text.upper() if kind.startswith("upper") else text


def marker_text(value: int, kind: str) -> str:
    return "" if kind == "none" else counter_text(value, kind) + (" " if kind in _BULLETS else ". ")


def transform(text: str, kind: str, languages: set[str]) -> str:
    if any(re.search(_SPECIAL_CASING[language], text) for language in languages & _SPECIAL_CASING.keys()):
        raise HandOver("text-transform in a language with its own case rules")
    if kind != "capitalize":
        return text.upper() if kind == "uppercase" else text.lower()
    letters, at_start = [], True
    for letter in text:
        category = unicodedata.category(letter)[0]
        letters.append(letter.upper() if at_start and category in "LN" else letter)
        at_start = category == "Z" or (at_start and category not in "LN")
    return "".join(letters)
