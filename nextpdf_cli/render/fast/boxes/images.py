"""PNG, JPEG and other raster files to the streams that a PDF holds, encoded once."""

import io
import warnings
import zlib
from collections import OrderedDict
from dataclasses import dataclass
from struct import unpack_from

from nextpdf_cli.assets import Asset
from nextpdf_cli.errors import HandOver
from nextpdf_cli.render import limits

MAX_CACHED_BYTES = 32 << 20
MAX_CACHED_IMAGES = 256
_SIGNATURES = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF8")
_ORIENTATION = 0x0112


@dataclass(frozen=True, eq=False)
class Image:
    width: int
    height: int
    # Entries of the image's dictionary, and its stream; then the same for its transparency.
    pixels: tuple[str, bytes]
    alpha: tuple[str, bytes] | None = None
    sha256: str = ""

    @property
    def size_bytes(self) -> int:
        return len(self.pixels[1]) + len(self.alpha[1] if self.alpha else b"")


_images: OrderedDict[str, Image] = OrderedDict()


def image_of(asset: Asset) -> Image:
    image = _images.get(asset.sha256)
    if image is not None:
        _images.move_to_end(asset.sha256)
        return image
    if not asset.data.startswith(_SIGNATURES) or asset.path.lower().endswith((".svg", "svg+xml")):
        raise HandOver("an image that is not PNG, JPEG or GIF")
    limits.check_image(asset)
    with warnings.catch_warnings(action="ignore"):
        image = _images[asset.sha256] = _encode(asset)
    while (
        len(_images) > MAX_CACHED_IMAGES or sum(one.size_bytes for one in _images.values()) > MAX_CACHED_BYTES
    ):
        _images.popitem(last=False)
    return image


def _encode(asset: Asset) -> Image:
    from PIL import Image as Pillow

    picture: Pillow.Image = Pillow.open(io.BytesIO(asset.data))
    width, height = picture.size
    if picture.mode not in ("1", "L", "LA", "P", "RGB", "RGBA"):
        raise HandOver("a CMYK or 16-bit image")
    if "exif" in picture.info and picture.getexif().get(_ORIENTATION, 1) != 1:
        raise HandOver("an image that is rotated by its EXIF data")
    if picture.format in ("JPEG", "MPO"):
        entries = f"{_format(picture.mode, 8)}/Filter/DCTDecode"
        return Image(width, height, (entries, asset.data), None, asset.sha256)
    if picture.format == "PNG" and (stream := _png_stream(asset.data)):
        return Image(width, height, stream, None, asset.sha256)
    picture = picture.convert("LA" if picture.mode in ("1", "L", "LA") else "RGBA")
    alpha = picture.getchannel("A")
    planes = [picture.convert(picture.mode[:-1]), *([alpha] if alpha.getextrema() != (255, 255) else [])]
    streams = []
    for plane in planes:
        buffer = io.BytesIO()
        plane.info = {}
        plane.save(buffer, "PNG")
        flat = (f"{_format(plane.mode, 8)}/Filter/FlateDecode", zlib.compress(plane.tobytes()))
        streams.append(min(flat, _png_stream(buffer.getvalue()) or flat, key=lambda stream: len(stream[1])))
    return Image(width, height, streams[0], streams[1] if streams[1:] else None, asset.sha256)


def _format(mode: str, bits: int) -> str:
    return f"/ColorSpace/Device{'RGB' if mode == 'RGB' else 'Gray'}/BitsPerComponent {bits}"


def _png_stream(data: bytes) -> tuple[str, bytes] | None:
    """An opaque grey or RGB PNG already holds a stream that PDF reads."""
    width, _, bits, color_type, _, _, interlaced = unpack_from(">2I5B", data, 16)
    if color_type not in (0, 2) or bits > 8 or interlaced:
        return None
    parts, at = [], 8
    while at + 8 <= len(data):
        size, kind = unpack_from(">I4s", data, at)
        if kind == b"tRNS":
            return None
        if kind == b"IDAT":
            parts.append(data[at + 8 : at + 8 + size])
        at += size + 12
    parameters = f"/Predictor 15/Colors {color_type + 1}/BitsPerComponent {bits}/Columns {width}"
    entries = f"{_format('RGB' if color_type else 'L', bits)}/Filter/FlateDecode/DecodeParms<<{parameters}>>"
    return entries, b"".join(parts)
