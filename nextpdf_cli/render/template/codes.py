"""QR codes, DataMatrix codes and barcodes, each as the `data:` address of an SVG with its quiet zone.

The encoder is Zint, as zxing-cpp ships it.
"""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

from nextpdf_cli.render.template.text import plain
from nextpdf_cli.render.template.values import Refused, as_text, kind_of

_SQUARE_MODULE_PX = 6
_BAR_MODULE_PX = 3
_BAR_HEIGHT_MODULES = 40
_DARK_RUN = re.compile(b"\0+")
# The fields of GS1 that end in a check digit: a pallet, a product and a place.
_GS1_CHECKED = re.compile(r"\((0[0-3]|41[0-7])\)([0-9]+)")


@dataclass(frozen=True, slots=True)
class _Symbology:
    format: str
    # Zint would pad other text with zeros or change its case, and the code would say something else.
    pattern: str
    holds: str
    quiet_modules: int = 10


_SYMBOLOGIES = {
    "code128": _Symbology("Code128", r"[ -~]{1,80}", "1 to 80 printable ASCII characters"),
    "code39": _Symbology("Code39", r"[0-9A-Z .$/+%-]{1,80}", "1 to 80 capitals, digits, spaces or -.$/+%"),
    "ean13": _Symbology("EAN13", r"[0-9]{12,13}", "13 digits, or 12 without the check digit", 11),
    "gs1-128": _Symbology("Code128", r"(?=.{5,80}$)(\([0-9]{2,4}\)[!-'*-z]+)+", "fields such as (10)AB12"),
    "itf": _Symbology("ITF", r"([0-9]{2}){1,40}", "an even number of digits, up to 80"),
}


def qr(value: Any, level: str = "M", name: str = "a value") -> str:
    if level not in ("L", "M", "Q", "H"):
        raise Refused("the error correction level of a QR code is L, M, Q or H")
    return _square(plain(as_text(value, name)), "QRCode", "QR code", 4, ec_level=str(level))


def datamatrix(value: Any, name: str = "a value") -> str:
    return _square(plain(as_text(value, name)), "DataMatrix", "DataMatrix code", 2, force_square=True)


def barcode(value: Any, kind: str = "code128", name: str = "a value") -> str:
    text = plain(as_text(value, name))
    if not (symbology := _SYMBOLOGIES.get(kind := as_text(kind, "the kind of barcode").lower())):
        raise Refused(f"the kind of a barcode is one of {', '.join(_SYMBOLOGIES)}, not {kind[:20]!r}")
    if not re.fullmatch(symbology.pattern, text):
        raise Refused(f"{name} is {kind_of(text)}, but a barcode of the kind {kind} holds {symbology.holds}")
    try:
        return _linear(text, symbology, is_gs1=kind == "gs1-128")
    except ValueError as error:
        reason = re.sub(r"^Error \d+: | \(retval.*", "", str(error))
    raise Refused(f"{name} is {kind_of(text)}, which is not valid {kind}: {reason}")


@lru_cache(maxsize=32)
def _square(text: str, format: str, label: str, quiet_modules: int, **options: Any) -> str:
    if not text:
        raise Refused(f"a {label} cannot be made of empty text")
    # Left to itself the encoder picks the shortest character set, and payment standards ask for UTF-8.
    encoding = {} if text.isascii() else {"eci": "UTF-8"}
    try:
        rows = _rows(text, format, **options, **encoding)
    except ValueError:
        raise Refused(f"{len(text.encode()):,} bytes are too many for this {label}") from None
    return _address(rows, quiet_modules, quiet_modules, _SQUARE_MODULE_PX, f'data-code="{label}"')


@lru_cache(maxsize=32)
def _linear(text: str, symbology: _Symbology, is_gs1: bool) -> str:
    bars = _rows(text, symbology.format, **({"gs1": True} if is_gs1 else {}))[0]
    for field, digits in _GS1_CHECKED.findall(text) if is_gs1 else ():
        from stdnum.ean import calc_check_digit

        if digits[-1] != calc_check_digit(digits[:-1]):
            raise ValueError(f"the check digit of ({field}) is wrong")
    attributes = 'data-code="barcode" preserveAspectRatio="none"'
    return _address([bars] * _BAR_HEIGHT_MODULES, symbology.quiet_modules, 0, _BAR_MODULE_PX, attributes)


def _rows(text: str, format: str, **options: Any) -> list[bytes]:
    """A byte for each module, which is zero where it is dark."""
    import zxingcpp

    code: Any = zxingcpp.create_barcode(str(text), getattr(zxingcpp.BarcodeFormat, format), **options)
    image = memoryview(code.to_image(add_quiet_zones=False))
    modules, (_, width) = image.tobytes(), image.shape or ()
    return [modules[start : start + width] for start in range(0, len(modules), width)]


def _address(rows: list[bytes], quiet_x: int, quiet_y: int, module_px: int, attributes: str) -> str:
    """The typesetter draws a path of this exact form quickly, and knows a code by `data-code`."""
    path, y = [], quiet_y
    for row, equal_rows in groupby(rows):
        tall = len(list(equal_rows))
        spans = map(re.Match.span, _DARK_RUN.finditer(b"\1" * quiet_x + row))
        path.append("".join(map(_box, spans)).replace("Y", str(y)).replace("T", str(tall)))
        y += tall
    width, height = len(rows[0]) + 2 * quiet_x, y + quiet_y
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * module_px}" height="{height * module_px}" '
        f'viewBox="0 0 {width} {height}" shape-rendering="crispEdges" {attributes}>'
        f'<rect width="{width}" height="{height}" fill="#fff"/><path d="{"".join(path)}"/></svg>'
    )
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


@lru_cache(maxsize=4096)
def _box(span: tuple[int, int]) -> str:
    """With Y for its top, and T for its height."""
    start, end = span
    return f"M{start} Yh{end - start}vTh-{end - start}z"


FILTERS: dict[str, Callable[..., str]] = {"barcode": barcode, "datamatrix": datamatrix, "qr": qr}
