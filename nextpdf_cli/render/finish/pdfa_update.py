"""The short way to PDF/A: append an update (ISO 32000-1, 7.5.6) to a file that lacks only the claim.

Reading a file into qpdf and writing it out costs a third of rendering an invoice. The fast path
writes plain objects and nothing that PDF/A forbids, so its files need three new objects and a
new catalog. Any file that does not look like that is left to `pdfa.conform`.
"""

import hashlib
import re

from pikepdf import Dictionary, Object

from nextpdf_cli.render.finish import pdfa, xmp

_END = re.compile(rb"startxref\s+(\d+)\s+%%EOF\s*\Z")
_TABLE = re.compile(rb"xref\n0 (\d+)\n")
_ENTRY_BYTES = 20
_OBJECT = re.compile(rb"\d+ 0 obj\s*<<(.*?)>>\s*endobj\n", re.DOTALL)
_INFO = re.compile(rb"/Info (\d+) 0 R")
_ROOT = re.compile(rb"/Root (\d+) 0 R")
_MEDIA_BOX = re.compile(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]")
_NEEDS_A_CLOSER_LOOK = re.compile(
    rb"/(?:DeviceCMYK|Interpolate|Filespec|AcroForm|Metadata|OutputIntents|Prev )"
)
_PRINTED = re.compile(rb"/F 4\s")


def append_claim(data: bytes, conformance: str) -> bytes | None:
    end = _END.search(data, max(0, len(data) - 40))
    table = end and _TABLE.match(data, int(end[1]))
    if not table or not _lacks_only_the_claim(data):
        return None
    size = int(table[1])
    trailer_at = table.end() + size * _ENTRY_BYTES
    root, info = (_look_up(data, table.end(), key.search(data, trailer_at)) for key in (_ROOT, _INFO))
    if not root or not info:
        return None
    (root_number, catalog), (info_number, entries) = root, info
    text = pdfa.info_text(Object.parse(b"<<%s>>" % entries))
    claim = b"/Metadata %d 0 R/OutputIntents[<<%s/DestOutputProfile %d 0 R>>]" % (size, pdfa.INTENT, size + 1)
    objects = {
        root_number: b"<<%s%s>>" % (catalog, claim),
        info_number: Dictionary(text).unparse(),
        size: _stream(b"/Type/Metadata/Subtype/XML", xmp.packet(conformance, text)),
        size + 1: _stream(b"/N 3", pdfa.srgb_profile()),
    }
    trailer = b"/Size %d/Root %d 0 R/Info %d 0 R/Prev %d" % (
        size + 2,
        root_number,
        info_number,
        table.start(),
    )
    return _append(data, objects, trailer)


def _lacks_only_the_claim(data: bytes) -> bool:
    """A chance match inside a stream or a string only sends the file the long way."""
    shortest, longest = pdfa.SIDE_RANGE_PT
    boxes = _MEDIA_BOX.findall(data)
    return (
        not _NEEDS_A_CLOSER_LOOK.search(data)
        and len(boxes) == data.count(b"/MediaBox")
        and all(shortest <= float(side) <= longest for box in boxes for side in box)
        and data.count(b"/Subtype /Link") == len(_PRINTED.findall(data))
    )


def _look_up(data: bytes, entries_at: int, reference: re.Match[bytes] | None) -> tuple[int, bytes] | None:
    """The number and the entries of the dictionary that the trailer refers to."""
    if not reference:
        return None
    number = int(reference[1])
    entry_at = entries_at + number * _ENTRY_BYTES
    found = _OBJECT.match(data, int(data[entry_at : entry_at + 10]))
    return (number, found[1]) if found else None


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
