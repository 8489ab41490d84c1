"""A PDF file, assembled by ReportLab from objects that are already written out.

This uses ReportLab below its canvas, which would format each object anew for each document.
"""

import hashlib
import os
import re
import struct
import zlib
from itertools import accumulate
from typing import Any

from reportlab.pdfbase import pdfdoc

from .objects import XREF_ROW, XREF_ROW_BYTES, Block, PdfObject
from .seal import NO_SEAL, Seal, blank_signature, signed, with_room

# Page content is made of few patterns, and a harder search for them gains little.
_CONTENT_COMPRESSION = 1
# A row of a cross-reference stream: its type, and two numbers (7.5.8.3).
_ROW = struct.Struct(">BII")
_FONT = re.compile(rb"/Type ?/Font")
_FREE_ROW = b"0000000000 65535 f \n"
_NOT_YET = PdfObject(b"null")


class PdfFile:
    def __init__(self) -> None:
        self._objects: dict[int, PdfObject] = {}
        self._blocks: list[Block] = []
        # The row of each object that is within an object stream.
        self._packed: dict[int, bytes] = {}
        self.count = 0
        # Enough of the content to tell one document from another.
        self.digest = hashlib.sha256()

    def reserve(self) -> int:
        """The number of an object that is written later."""
        self.count += 1
        self._objects[self.count] = _NOT_YET
        return self.count

    def add(self, entries: str, number: int = 0) -> str:
        """Adds a dictionary, and returns the reference to it."""
        return self.put(PdfObject(f"<<{entries}>>".encode("ascii")), number)

    def add_array(self, elements: str) -> str:
        return self.put(PdfObject(f"[{elements}]".encode("ascii")))

    def add_stream(self, entries: str, data: bytes, number: int = 0) -> str:
        self.digest.update(data[:256])
        return self.put(PdfObject(entries.encode("ascii"), data), number)

    def add_content(self, entries: str, operators: str, number: int = 0) -> str:
        data = zlib.compress(operators.encode("latin-1"), _CONTENT_COMPRESSION)
        self.digest.update(data)
        return self.add_stream(f"{entries}/Filter/FlateDecode", data, number)

    def put(self, item: PdfObject, number: int = 0) -> str:
        number = number or self.reserve()
        self._objects[number] = item
        return f"{number} 0 R"

    def add_block(self, block: Block) -> None:
        assert block.first == self.count + 1
        self._blocks.append(block)
        self.count += len(block.objects)
        self.digest.update(block.digest)

    def block_from(self, first: int) -> Block:
        """The objects from that number on, for other files to take."""
        return Block(first, tuple(self._objects[number] for number in range(first, self.count + 1)))

    def finish(self, catalog: str, info: str, seal: Seal = NO_SEAL, signature: int = 0) -> bytes:
        """With a signer in the seal, `signature` is the number that was reserved for the signature."""
        self.digest.update(self._objects[int(info.split()[0])].text)
        # It is not encrypted, and a digest would confirm a guess at the content.
        identifier = self.digest.hexdigest()[:32] if seal.password is None else os.urandom(16).hex()
        trailer = f"/Root {catalog}/Info {info}/ID[<{identifier}><{identifier}>]"
        if seal.signer:
            self.put(blank_signature(), signature)
        if seal.password is not None:
            trailer += f"/Encrypt {self._encrypt(seal.password)}"
        file: Any = pdfdoc.PDFFile((1, 7))
        # Blocks come first, so that each lies at the same place in document after document.
        block_rows = [block.rows_at(self._write_block(file, block)) for block in self._blocks]
        if seal.signer:
            self._objects[signature] = with_room(self._objects[signature], seal.signer)
        offsets = {number: file.add(item.written(number)) for number, item in self._objects.items()}
        if self._packed:
            start = file.add(self._cross_reference_stream(offsets, file.offset, trailer))
        else:
            start = file.add(self._cross_references(list(offsets.values()), block_rows))
            file.add(f"trailer\n<</Size {self.count + 1}{trailer}>>\n".encode())
        file.add(b"startxref\n%d\n%%%%EOF\n" % start)
        data: bytes = file.format(None)
        return signed(data, offsets[signature], seal.signer) if seal.signer else data

    @staticmethod
    def _write_block(file: Any, block: Block) -> int:
        start: int = file.offset
        for piece in block.pieces:
            file.add(piece)
        return start

    def _pack_fonts(self) -> None:
        """Into an object stream (7.5.7), since encryption leaves the numbers outside a stream readable. A
        font's widths, in the order in which its letters were first used, would spell out the text."""
        numbers = [at for at, item in self._objects.items() if item.data is None and _FONT.search(item.text)]
        if not numbers:
            return
        texts = [self._objects.pop(number).text + b"\n" for number in numbers]
        starts = accumulate(map(len, texts), initial=0)
        index = b"".join(b"%d %d " % pair for pair in zip(numbers, starts, strict=False))
        self.add_stream(
            f"/Type/ObjStm/N {len(numbers)}/First {len(index)}/Filter/FlateDecode",
            zlib.compress(b"".join((index, *texts)), _CONTENT_COMPRESSION),
        )
        self._packed = {number: _ROW.pack(2, self.count, at) for at, number in enumerate(numbers)}

    def _encrypt(self, password: str) -> str:
        from .encryption import Encryption

        while self._blocks:
            block = self._blocks.pop()
            self._objects.update(enumerate(block.objects, block.first))
        self._pack_fonts()
        encryption = Encryption(password)
        self._objects = {number: encryption.of(item) for number, item in self._objects.items()}
        return self.add(encryption.entries)

    def _cross_reference_stream(self, offsets: dict[int, int], own_offset: int, trailer: str) -> bytes:
        own = self.count + 1
        rows = {number: _ROW.pack(1, offset, 0) for number, offset in (offsets | {own: own_offset}).items()}
        rows |= self._packed | {0: _ROW.pack(0, 0, 0xFFFF)}
        entries = f"/Type/XRef/W[1 4 4]/Size {own + 1}{trailer}"
        return PdfObject(entries.encode(), b"".join(rows[number] for number in range(own + 1))).written(own)

    def _cross_references(self, offsets: list[int], block_rows: list[bytes]) -> bytes:
        rows = bytearray(_FREE_ROW + (XREF_ROW * len(offsets)) % tuple(offsets))
        for block, own in zip(self._blocks, block_rows, strict=True):
            at = block.first * XREF_ROW_BYTES
            rows[at:at] = own
        return b"xref\n0 %d\n%b" % (self.count + 1, bytes(rows))


def text_string(text: str) -> str:
    if text.isascii() and text.isprintable():
        return "(" + text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)") + ")"
    return wide_string(text)


def wide_string(text: str) -> str:
    return f"<FEFF{text.encode('utf-16-be', 'replace').hex()}>"


def name_of(text: str) -> str:
    """A name, with its slash (7.3.5)."""
    return "/" + "".join(
        chr(byte) if chr(byte).isalnum() and byte < 128 else f"#{byte:02X}" for byte in text.encode()
    )
