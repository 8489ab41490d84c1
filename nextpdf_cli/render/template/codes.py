"""QR codes and barcodes, each as the `data:` address of a PNG image with its quiet zone."""

import base64
import io
from functools import lru_cache

from nextpdf_cli.render.template.values import Refused

_QR_MODULE_PX = 6
_BAR_MODULE_PX = 3
_BAR_HEIGHT_PX = 120
_MAX_BARCODE_CHARS = 80


@lru_cache(maxsize=32)
def qr(text: str, level: str = "M") -> str:
    import segno

    if not text:
        raise Refused("a QR code cannot be made of empty text")
    if level not in ("L", "M", "Q", "H"):
        raise Refused("the error correction level of a QR code is L, M, Q or H")
    try:
        # Payment standards prescribe the level, so it is never raised. Without the ECI header, a reader
        # would have to guess the encoding.
        code = segno.make_qr(text, error=level, boost_error=False, encoding="utf-8", eci=not text.isascii())
    except segno.DataOverflowError:
        raise Refused(f"{len(text.encode()):,} bytes are too many for a QR code at level {level}") from None
    margin = bytes(4)
    rows = [margin + bytes(row) + margin for row in code.matrix]
    blank = [bytes(len(rows[0]))] * len(margin)
    return _png([*blank, *rows, *blank], _QR_MODULE_PX, _QR_MODULE_PX)


@lru_cache(maxsize=32)
def barcode(text: str) -> str:
    """Code 128. ReportLab's encoder, since python-barcode's drops a leading 99."""
    from reportlab.graphics.barcode.code128 import Code128

    if not (0 < len(text) <= _MAX_BARCODE_CHARS and text.isascii() and text.isprintable()):
        raise Refused(
            f"a barcode holds 1 to {_MAX_BARCODE_CHARS} printable ASCII characters, not {text[:90]!r}"
        )
    code = Code128(text)
    code.validate()
    code.encode()
    # A capital is a bar and a small letter a space, as many modules wide as its place in the alphabet.
    stripes = (
        bytes([letter.isupper()]) * (ord(letter.lower()) - ord("a") + 1) for letter in code.decompose()
    )
    margin = bytes(10)
    return _png([margin + b"".join(stripes) + margin], _BAR_MODULE_PX, _BAR_HEIGHT_PX)


def _png(rows: list[bytes], module_width_px: int, module_height_px: int) -> str:
    """In the rows, 1 is a dark module and 0 a light one."""
    from PIL import Image

    levels = b"".join(rows).translate(bytes([255]).ljust(256, b"\0"))
    image = Image.frombytes("1", (len(rows[0]), len(rows)), levels, "raw", "1;8")
    size = (image.width * module_width_px, image.height * module_height_px)
    buffer = io.BytesIO()
    image.resize(size, Image.Resampling.NEAREST).save(buffer, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
