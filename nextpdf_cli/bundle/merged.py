"""One large PDF, written as documents are added. An object that repeats is stored once."""

import hashlib
import re
import zlib
from array import array
from collections.abc import Callable
from typing import BinaryIO

from nextpdf_cli.bundle.source import Entries, Source
from nextpdf_cli.typeset.cache import Recent
from nextpdf_cli.typeset.pdf.objects import LITERAL_STRING, XREF_ROW, PdfObject

# What decides how a page prints. The rest, such as its links and its place among the tags, is dropped.
_PAPER = (b"/MediaBox", b"/CropBox", b"/BleedBox", b"/TrimBox", b"/ArtBox", b"/Rotate", b"/UserUnit")
_DRAWING = (b"/Resources", b"/Group")
_STRING_OR_REFERENCE = re.compile(LITERAL_STRING + rb"|(?<![^\s\[\])>])(\d+) 0 R\b", re.DOTALL)
_PAGES_PER_NODE = 200
# About 25 MB of digests. An object that has not been seen for so long is merely stored again.
_MAX_REMEMBERED = 100_000
_MAX_CUT_TEXTS, _MAX_CUT_BYTES = 2000, 8 << 20
# Readers of 32 bits fail past 2 GiB, and Acrobat past 8,388,607 objects.
_FULL_BYTES, _FULL_OBJECTS = 1 << 30, 4_000_000

# A text, cut at its references: the numbers stand between the pieces.
_Cut = list[bytes | int]


class MergedPdf:
    def __init__(self, file: BinaryIO, *, duplex: bool) -> None:
        self.page_count = 0
        self._file = file
        self._duplex = duplex
        self._size_bytes = 0
        self._digest = hashlib.sha256()
        self._offsets = array("Q", [0])
        self._stored: Recent[bytes, int] = Recent(_MAX_REMEMBERED)
        self._cuts: Recent[bytes, _Cut] = Recent(_MAX_CUT_TEXTS, _MAX_CUT_BYTES, _weight)
        self._root = self._reserve()
        self._nodes: list[int] = []
        self._kids: list[int] = []
        self._write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")

    @property
    def is_full(self) -> bool:
        return self._size_bytes >= _FULL_BYTES or len(self._offsets) >= _FULL_OBJECTS

    def add(self, source: Source, overlay: Callable[[int], bytes | None]) -> None:
        """`overlay` gives the operators to draw over the page of that index."""
        # By the source's numbers. 0 is an object that is still being copied.
        numbers: dict[int, int] = {}
        for index, page in enumerate(source.pages):
            entries = self._entries(source, page, (*_PAPER, *_DRAWING), numbers)
            contents = self._translated(source, source.resolved(page.get(b"/Contents", b"[]")), numbers)
            if operators := overlay(index):
                before = self._store(PdfObject(b"", b"q\n"))
                after = self._put(PdfObject(b"/Filter/FlateDecode", zlib.compress(b"\nQ\n" + operators, 1)))
                contents = b"[%d 0 R %b %d 0 R]" % (before, contents.strip(b"[]"), after)
            self._add_page(b"%b/Contents %b" % (entries, contents))
        if self._duplex and len(source.pages) % 2:
            self._add_page(self._entries(source, source.pages[-1], _PAPER, numbers) + b"/Resources<<>>")

    def finish(self) -> None:
        self._end_node()
        tree = b"<</Type/Pages/Count %d/Kids[%b]>>" % (self.page_count, _references(self._nodes))
        self._put(PdfObject(tree), self._root)
        # Scaling would move the address out of its window, and the marks away from their reader.
        printing = b"/PrintScaling/None/Duplex/%b" % (b"DuplexFlipLongEdge" if self._duplex else b"Simplex")
        catalog = b"<</Type/Catalog/Pages %d 0 R/ViewerPreferences<<%b>>>>" % (self._root, printing)
        root, info = self._put(PdfObject(catalog)), self._put(PdfObject(b"<</Producer(nextpdf)>>"))
        start, identifier = self._size_bytes, self._digest.hexdigest()[:32]
        self._file.write(b"xref\n0 %d\n0000000000 65535 f \n" % len(self._offsets))
        self._file.writelines(XREF_ROW % offset for offset in self._offsets[1:])
        trailer = (
            f"/Size {len(self._offsets)}/Root {root} 0 R/Info {info} 0 R/ID[<{identifier}><{identifier}>]"
        )
        self._file.write(f"trailer\n<<{trailer}>>\nstartxref\n{start}\n%%EOF\n".encode())

    def _add_page(self, entries: bytes) -> None:
        if len(self._kids) in (0, _PAGES_PER_NODE):
            self._end_node()
            self._nodes.append(self._reserve())
        self._kids.append(
            self._put(PdfObject(b"<</Type/Page/Parent %d 0 R%b>>" % (self._nodes[-1], entries)))
        )
        self.page_count += 1

    def _end_node(self) -> None:
        if kids := self._kids:
            node = b"<</Type/Pages/Parent %d 0 R/Count %d/Kids[%b]>>" % (
                self._root,
                len(kids),
                _references(kids),
            )
            self._put(PdfObject(node), self._nodes[-1])
            self._kids = []

    def _entries(
        self, source: Source, page: Entries, keys: tuple[bytes, ...], numbers: dict[int, int]
    ) -> bytes:
        text = b"".join(b"%b %b" % (key, page[key]) for key in keys if key in page)
        return self._translated(source, text, numbers)

    def _translated(self, source: Source, text: bytes, numbers: dict[int, int]) -> bytes:
        """The text, with its references leading to copies."""
        if b" 0 R" not in text:
            return text
        pieces = self._cuts.get(text) or self._cuts.put(text, _cut(text))
        return b"".join(
            [piece if isinstance(piece, bytes) else self._copy(source, piece, numbers) for piece in pieces]
        )

    def _copy(self, source: Source, old: int, numbers: dict[int, int]) -> bytes:
        """What an object refers to is copied first, so that equal objects come to have equal text."""
        if old in source.tree:
            return b"null"
        if old not in numbers:
            numbers[old] = 0
            original = source.object(old)
            copy = PdfObject(self._translated(source, original.text, numbers), original.data)
            numbers[old] = self._put(copy, numbers[old]) if numbers[old] else self._store(copy)
        elif not numbers[old]:
            # It leads back to itself, as resources do through a form that uses them. It cannot be shared.
            numbers[old] = self._reserve()
        return b"%d 0 R" % numbers[old]

    def _store(self, item: PdfObject) -> int:
        digest = hashlib.sha256(b"%d %d " % (len(item.text), item.data is None) + item.text)
        digest.update(item.data or b"")
        return self._stored.get(key := digest.digest()) or self._stored.put(key, self._put(item))

    def _reserve(self) -> int:
        self._offsets.append(0)
        return len(self._offsets) - 1

    def _put(self, item: PdfObject, number: int = 0) -> int:
        number = number or self._reserve()
        self._offsets[number] = self._size_bytes
        self._write(item.written(number))
        return number

    def _write(self, data: bytes) -> None:
        self._file.write(data)
        self._digest.update(data)
        self._size_bytes += len(data)


def _cut(text: bytes) -> _Cut:
    pieces: _Cut = []
    done = 0
    for found in _STRING_OR_REFERENCE.finditer(text):
        if found[1]:
            pieces += text[done : found.start()], int(found[1])
            done = found.end()
    return [*pieces, text[done:]]


def _weight(pieces: _Cut) -> int:
    return sum(len(piece) + 50 if isinstance(piece, bytes) else 30 for piece in pieces)


def _references(numbers: list[int]) -> bytes:
    return b" ".join(b"%d 0 R" % number for number in numbers)
