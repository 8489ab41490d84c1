"""Mends the place of stacked accents, as in Thai and in Arabic with vowels, for Chrome's PDF viewer.

PDFium ignores a shift that ends a TJ array of glyphs, and obeys one that has an array to itself.
"""

from typing import Any

import pydyf
from weasyprint.pdf.stream import Stream


def _show_text(stream: Any, text: str) -> None:
    glyphs, bracket, shift = text.rpartition(">")
    for part in (glyphs + bracket, shift) if glyphs and shift not in ("", "0") else (text,):
        pydyf.Stream.show_text(stream, part)


def mend_final_shifts() -> None:
    Stream.show_text = _show_text
