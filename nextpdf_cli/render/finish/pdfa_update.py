"""The short way to PDF/A: append an update (ISO 32000-1, 7.5.6) to a file that lacks only the claim.

Reading a file into qpdf and writing it out costs a third of rendering an invoice. The fast path
writes plain objects and nothing that PDF/A forbids, so its files need three new objects and a
new catalog. Any file that does not look like that is left to `pdfa.conform`.
"""

import hashlib
import re
import zlib

from pikepdf import Dictionary, Object, PdfError

from nextpdf_cli.render.finish import pdfa, xmp

_END = re.compile(rb"startxref\s+(\d+)\s+%%EOF\s*\Z")
_TABLE = re.compile(rb"xref\n0 (\d+)\n")
_ENTRY_BYTES = 20
_OBJECT = re.compile(rb"\d+ 0 obj\n<<(.*?)>>\n(?:endobj|stream)\n", re.DOTALL)
_TRAILER = re.compile(rb"trailer(?=.*/Info (\d+) 0 R)(?=.*/Root (\d+) 0 R)", re.DOTALL)
# From the start of an object, where no text of the document's can stand in for a page.
_PAGE = re.compile(
    rb"obj\n<</Type/Page/Parent 1 0 R/MediaBox\[0 0 ([\d.]+) ([\d.]+)\]"
    rb"/Resources \d+ 0 R/Contents (\d+) 0 R"
)
_DEFLATED = re.compile(rb"/Filter/FlateDecode/Length (\d+)")
_NEEDS_A_CLOSER_LOOK = re.compile(
    rb"/(?:DeviceCMYK|Interpolate|BBox|Filespec|AcroForm|Metadata|OutputIntent|Annot\b(?!/Subtype/Link/F 4/))"
)


class _Unfamiliar(Exception):
    """The file takes the long way. A chance match inside a stream or a string costs no more than that."""


class _File:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.table = _found(_TABLE.match(data, int(_found(_END.search(data, len(data) - 40))[1])))
        self.size = int(self.table[1])
        trailer = _found(_TRAILER.match(data, self.table.end() + self.size * _ENTRY_BYTES))
        self.info, self.root = int(trailer[1]), int(trailer[2])

    def entries(self, number: int) -> bytes:
        return self._object(number)[1]

    def content(self, number: int) -> bytes:
        stream = self._object(number)
        size_bytes = int(_found(_DEFLATED.fullmatch(stream[1]))[1])
        return zlib.decompress(self.data[stream.end() : stream.end() + size_bytes])

    def _object(self, number: int) -> re.Match[bytes]:
        entry_at = self.table.end() + number * _ENTRY_BYTES
        return _found(_OBJECT.match(self.data, int(self.data[entry_at : entry_at + 10])))


def append_claim(data: bytes, conformance: str) -> bytes | None:
    try:
        file = _File(data)
        _check_lacks_only_the_claim(file)
        catalog, info = file.entries(file.root), file.entries(file.info)
        text = pdfa.info_text(Object.parse(b"<<%s>>" % info))
    except (_Unfamiliar, PdfError):
        return None
    packet, profile = file.size, file.size + 1
    claim = b"/Metadata %d 0 R/OutputIntents[<<%s/DestOutputProfile %d 0 R>>]" % (
        packet,
        pdfa.INTENT,
        profile,
    )
    objects = {
        file.root: b"<<%s%s>>" % (catalog, claim),
        file.info: Dictionary(text).unparse(),
        packet: _stream(b"/Type/Metadata/Subtype/XML", xmp.packet(conformance, text)),
        profile: _stream(b"/N 3", pdfa.srgb_profile()),
    }
    trailer = b"/Size %d/Root %d 0 R/Info %d 0 R/Prev %d" % (
        profile + 1,
        file.root,
        file.info,
        file.table.start(),
    )
    return _append(data, objects, trailer)


def _check_lacks_only_the_claim(file: _File) -> None:
    shortest, longest = pdfa.SIDE_RANGE_PT
    pages = _PAGE.findall(file.data)
    if len(pages) != file.data.count(b"/MediaBox") or _NEEDS_A_CLOSER_LOOK.search(file.data):
        raise _Unfamiliar
    for *sides, content in pages:
        fits = all(shortest <= float(side) <= longest for side in sides)
        if not fits or pdfa.nests_too_deeply(file.content(int(content))):
            raise _Unfamiliar


def _found(match: re.Match[bytes] | None) -> re.Match[bytes]:
    if match is None:
        raise _Unfamiliar
    return match


def _stream(entries: bytes, content: bytes) -> bytes:
    return b"<<%s/Length %d>>\nstream\n%s\nendstream" % (entries, len(content), content)


def _append(data: bytes, objects: dict[int, bytes], trailer: bytes) -> bytes:
    out = bytearray(data)
    table = [b"xref\n0 1\n0000000000 65535 f \n"]
    for number, body in sorted(objects.items()):
        table.append(b"%d 1\n%010d 00000 n \n" % (number, len(out)))
        out += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    file_id = hashlib.sha256(out).hexdigest()[:32].encode()
    table.append(b"trailer\n<<%s/ID[<%s><%s>]>>\n" % (trailer, file_id, file_id))
    table.append(b"startxref\n%d\n%%%%EOF\n" % len(out))
    return b"".join((out, *table))
