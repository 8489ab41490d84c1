"""Raster images, as the streams that a PDF holds. A JPEG and most opaque PNGs go in as they are."""

import io
import struct
import warnings
import zlib
from dataclasses import dataclass, field
from typing import Any

from zlib_ng import zlib_ng

from .faults import Refused
from .files import File
from .geometry import IDENTITY, Matrix
from .limits import MAX_IMAGE_PIXELS

# Pillow knows more, but some of its readers start other programs.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "ICO", "AVIF")
_EXIF_ORIENTATION = 0x0112
# What turns the unit square of a stored image upright, for each orientation of EXIF.
_UPRIGHT = {
    2: Matrix(-1, 0, 0, 1, 1, 0), 3: Matrix(-1, 0, 0, -1, 1, 1), 4: Matrix(1, 0, 0, -1, 0, 1),
    5: Matrix(0, 1, 1, 0, 0, 0), 6: Matrix(0, 1, -1, 0, 1, 0), 7: Matrix(0, -1, -1, 0, 1, 1),
    8: Matrix(0, -1, 1, 0, 0, 1),
}  # fmt: skip
_PROFILE_SPACES = {b"GRAY": 1, b"RGB ": 3, b"CMYK": 4}
# Such an image is likely a logo that many documents show, and worth a harder squeeze.
_SMALL_PIXELS = 160_000
_PNG_RGBA = 6
_LAST_PREDICTOR = 4
_FLAT = bytes(24)
_DAMAGE: Any = (OSError, ValueError, SyntaxError, EOFError, struct.error, zlib.error, zlib_ng.error)


@dataclass(frozen=True, slots=True)
class Plane:
    data: bytes = field(repr=False)
    components: int
    bits: int = 8
    # "jpeg"; "png", for rows that begin with their predictor; or "flate".
    encoding: str = "flate"
    # Adobe's CMYK JPEGs count ink the other way round.
    inverted: bool = False


@dataclass(frozen=True, slots=True)
class Raster:
    """Equal ones are embedded once, whichever cache they come from."""

    width: int
    height: int
    pixels: Plane
    alpha: Plane | None = None
    profile: bytes = field(default=b"", repr=False)
    upright: Matrix = IDENTITY

    @property
    def size_bytes(self) -> int:
        return len(self.pixels.data) + len(self.alpha.data if self.alpha else b"") + len(self.profile)

    @property
    def shown_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.upright.b else (self.width, self.height)


def raster_in(file: File) -> Raster:
    from PIL import Image

    too_large = Refused(f"the image {file.path!r} has more than the limit of {MAX_IMAGE_PIXELS:,} pixels")
    try:
        # The header is read apart, since Pillow would warn of a large image before we can refuse it.
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(file.data), formats=_FORMATS)
        if image.width * image.height > MAX_IMAGE_PIXELS:
            raise too_large
        return _encoded(image, file.data)
    except Image.DecompressionBombError:
        raise too_large from None
    except _DAMAGE:
        raise Refused(f"the image {file.path!r} is damaged, or in a format that is not supported") from None


def _encoded(image: Any, data: bytes) -> Raster:
    width, height = image.size
    profile = image.info.get("icc_profile") or b""
    is_jpeg = image.format in ("JPEG", "MPO")
    upright = (
        _UPRIGHT.get(image.getexif().get(_EXIF_ORIENTATION), IDENTITY) if "exif" in image.info else IDENTITY
    )
    alpha = None
    if image.format == "PNG" and width * height > _SMALL_PIXELS and (parted := _parted_png(image, data)):
        pixels, alpha = parted
    elif is_jpeg:
        _check_jpeg(image)
        pixels = Plane(data, len(image.getbands()), encoding="jpeg", inverted=image.mode == "CMYK")
    else:
        image.load()
        if (
            image.format == "PNG"
            and image.mode == "L"
            and image.info.get("transparency", 256) < 2 ** data[24]
        ):
            # Pillow widens samples of two or four bits to eight, but not the one that is transparent.
            image.info["transparency"] *= 255 // (2 ** data[24] - 1)
        found = _png_plane(data) if image.format == "PNG" else None
        pixels, alpha = (found, None) if found else planes_of(image)
    is_usable = _PROFILE_SPACES.get(profile[16:20]) == pixels.components and profile[36:40] == b"acsp"
    return Raster(width, height, pixels, alpha, profile if is_usable else b"", upright)


def _check_jpeg(image: Any) -> None:
    sample_count = image.width * image.height * len(image.getbands())
    # Decoding at an eighth of the size finds the same damage.
    image.draft(image.mode, (1, 1))
    try:
        image.load()
    except OSError:
        if image.info.get("progressive"):
            # libjpeg needs two bytes for each sample, and calls their lack damage. This raises MemoryError.
            bytes(2 * sample_count)
        raise


def planes_of(image: Any) -> tuple[Plane, Plane | None]:
    if image.mode.startswith("I"):
        # Converting would cut 16 bits off at 255, and leave a white or black box.
        key = image.info.get("transparency")
        wide = image.convert("I")
        image = wide.point(lambda value: value / 257).convert("L")
        if key is not None:
            image.putalpha(wide.point([255 * (value != key) for value in range(65536)], "L"))
    is_grey = image.mode in ("1", "L", "LA", "F")
    alpha = None
    if image.has_transparency_data:
        image = image if image.mode in ("LA", "RGBA") else image.convert("LA" if is_grey else "RGBA")
        alpha = image.getchannel("A")
    colours = _plane(image.convert("L" if is_grey else "RGB"))
    return colours, _plane(alpha) if alpha and alpha.getextrema() != (255, 255) else None


def _plane(image: Any) -> Plane:
    components = len(image.getbands())
    if image.width * image.height > _SMALL_PIXELS:
        return Plane(zlib.compress(image.tobytes(), 1), components)
    image.info = {}
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    flat = Plane(zlib.compress(image.tobytes()), components)
    return min(flat, _png_plane(buffer.getvalue()) or flat, key=lambda plane: len(plane.data))


def _png_plane(data: bytes) -> Plane | None:
    """An opaque grey or RGB PNG already holds a stream that PDF reads."""
    _, _, bits, color_type, _, _, interlaced = struct.unpack_from(">2I5B", data, 16)
    stream = _png_stream(data) if color_type in (0, 2) and bits <= 8 and not interlaced else None
    return None if stream is None else Plane(stream, color_type + 1, bits, "png")


def _png_stream(data: bytes) -> bytes | None:
    """None if one of its colours stands for transparency."""
    parts, at = [], 8
    while at + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"tRNS":
            return None
        if kind == b"IDAT":
            parts.append(data[at + 8 : at + 8 + size])
        at += size + 12
    return b"".join(parts)


def _parted_png(image: Any, data: bytes) -> tuple[Plane, Plane | None] | None:
    """The short way for a PNG with alpha. Its predictors work on each channel alone (PNG, 9.2), so colour and
    alpha can be parted without undoing them."""
    from PIL import Image

    width, height, bits, color_type, _, _, interlaced = struct.unpack_from(">2I5B", data, 16)
    if color_type != _PNG_RGBA or bits != 8 or interlaced or not (stream := _png_stream(data)):
        return None
    stride = 4 * width + 1
    rows = zlib_ng.decompressobj().decompress(stream, stride * height)
    if len(rows) != stride * height or max(rows[::stride]) > _LAST_PREDICTOR:
        raise ValueError
    predicted = Image.frombytes("RGBA", image.size, rows[1:] + b"\0", "raw", "RGBA", stride)
    # A photo has few repeats, and the search for them would take most of the time.
    is_photo = len(stream) > len(rows) / 4

    def plane(channels: str) -> Plane:
        samples, size = predicted.tobytes("raw", channels), width * len(channels)
        parted = [
            rows[at * stride : at * stride + 1] + samples[at * size : (at + 1) * size] for at in range(height)
        ]
        # zlib-ng takes half the time. But it does not promise the same bytes each time from a search.
        packer = zlib_ng.compressobj(1, strategy=_strategy_for(parted)) if is_photo else zlib.compressobj(1)
        return Plane(packer.compress(b"".join(parted)) + packer.flush(), len(channels), 8, "png")

    alpha = plane("A")
    # No predictor changes the first pixel, and in a cut-out that is transparent.
    is_opaque = (
        rows[4] == 255 and Image.frombytes("L", image.size, alpha.data, "zip", "L").getextrema()[0] == 255
    )
    return plane("RGB"), None if is_opaque else alpha


def _strategy_for(predicted_rows: list[bytes]) -> int:
    """Looking for runs pays only where a photo has flat areas, which its predictors turn into zeros."""
    sample = b"".join(predicted_rows[::16])
    is_flat = sample.count(_FLAT) * len(_FLAT) > len(sample) / 50
    return zlib_ng.Z_RLE if is_flat else zlib_ng.Z_HUFFMAN_ONLY
