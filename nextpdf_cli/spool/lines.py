"""Chunks of bytes in, trimmed lines out, in bounded memory."""

import codecs
import hashlib
from collections.abc import Iterator

from nextpdf_cli.manifest import MAX_LINE_BYTES, is_json


class Overlong(bytes):
    """Stands for a line past the limit, which is never held: this is its sha-256 in hex."""


class CutOff(Exception):
    """The last line has no newline and does not parse."""


def trim(line: bytes) -> bytes:
    # Spools joined with cat have a BOM at the start of each part.
    return line.strip().removeprefix(codecs.BOM_UTF8).lstrip()


def split_lines(chunks: Iterator[bytes]) -> Iterator[list[bytes]]:
    """Every line, blank ones too, in a list for each chunk that ends any."""
    partial = _PartialLine()
    for chunk in chunks:
        head, *whole = chunk.split(b"\n")
        partial.extend(head)
        if whole:
            first, partial = partial.finish(), _PartialLine()
            partial.extend(whole.pop())
            yield [first, *map(trim, whole)]
    if last := partial.finish():
        if isinstance(last, Overlong) or not is_json(last):
            raise CutOff
        yield [last]


class _PartialLine:
    def __init__(self) -> None:
        self._held = bytearray()
        self._overflowed = False
        # White space counts only if something follows it, so one digest lags at the last other byte.
        self._digest = hashlib.sha256()
        self._trimmed_digest = self._digest.copy()

    def extend(self, piece: bytes) -> None:
        if not self._overflowed:
            self._held += piece
            if len(self._held) <= MAX_LINE_BYTES:
                return
            piece = bytes(self._held).lstrip().removeprefix(codecs.BOM_UTF8).lstrip()
            self._held.clear()
            self._overflowed = bool(piece)
        if body := piece.rstrip():
            self._digest.update(body)
            self._trimmed_digest = self._digest.copy()
        self._digest.update(piece[len(body) :])

    def finish(self) -> bytes:
        if self._overflowed:
            return Overlong(self._trimmed_digest.hexdigest().encode())
        return trim(bytes(self._held))
