"""Indirect objects in their written form (ISO 32000-1, 7.3.10): one by one, or as a ready-made block."""

import hashlib
import re
from collections.abc import Callable

from msgspec import Struct

XREF_ROW, XREF_ROW_BYTES = b"%010d 00000 n \n", 20
# As we write them: each bracket within is escaped, and nothing else but the backslash.
LITERAL_STRING = rb"\((?:[^\\()]++|\\.)*+\)"
_REFERENCE = re.compile(LITERAL_STRING + rb"|(?<![\w.])(\d+) 0 R")
_LARGE_STREAM_BYTES = 16 << 10
_STREAM_END = b"\nendstream\nendobj\n"


class PdfObject(Struct):
    """Never changed once made."""

    # For a stream, the entries of its dictionary besides the length.
    text: bytes
    data: bytes | None = None

    def written(self, number: int) -> bytes:
        if self.data is None:
            return b"%d 0 obj\n%b\nendobj\n" % (number, self.text)
        return b"".join((_stream_start(number, self.text, self.data), self.data, _STREAM_END))


def _stream_start(number: int, entries: bytes, data: bytes) -> bytes:
    return b"%d 0 obj\n<<%b/Length %d>>\nstream\n" % (number, entries, len(data))


def renumbered(text: bytes, new_number: Callable[[int], int]) -> bytes:
    return _REFERENCE.sub(lambda found: b"%d 0 R" % new_number(int(found[1])) if found[1] else found[0], text)


class Block:
    """Objects with consecutive numbers that many documents hold. However many they are, a document only
    copies their bytes."""

    def __init__(self, first: int, objects: tuple[PdfObject, ...]) -> None:
        self.first, self.objects = first, objects
        self._offsets: list[int] = []
        self.size_bytes = 0
        # A large stream stays a piece of its own, so that it is in memory only once.
        self.pieces: list[bytes] = []
        pending: list[bytes] = []
        for number, item in enumerate(objects, first):
            self._offsets.append(self.size_bytes)
            if item.data and len(item.data) > _LARGE_STREAM_BYTES:
                start = _stream_start(number, item.text, item.data)
                self.pieces += (b"".join((*pending, start)), item.data)
                pending = [_STREAM_END]
                self.size_bytes += len(start) + len(item.data)
            else:
                pending.append(item.written(number))
            self.size_bytes += len(pending[-1])
        self.pieces.append(b"".join(pending))
        self.digest = hashlib.sha256(b"".join(self.pieces)).digest()
        self._rows = (-1, b"")

    def rows_at(self, start: int) -> bytes:
        """Its rows of the cross-reference table, if it lies at that offset."""
        if self._rows[0] != start:
            self._rows = start, b"".join(XREF_ROW % (start + offset) for offset in self._offsets)
        return self._rows[1]
