"""A large PNG with alpha is parted without being decoded. Another reader must get the same pixels back."""

import base64
import io
import random
import zlib

import pikepdf
import pytest
from PIL import Image, ImageFilter

from nextpdf_cli.errors import JobError
from tests.typeset.documents import pdf_of

SIZE = (501, 400)


def picture(kind):
    if kind == "flat":
        return Image.merge(
            "RGBA", [Image.linear_gradient("L").rotate(90 * at).resize(SIZE) for at in range(4)]
        )
    noise = random.Random(1).randbytes(4 * SIZE[0] * SIZE[1])
    photo = Image.frombytes("RGBA", SIZE, noise).filter(ImageFilter.BoxBlur(1))
    if kind in ("opaque", "with a hole"):
        photo.putalpha(255)
    if kind == "with a hole":
        photo.paste((0, 0, 0, 0), (100, 100, 300, 300))
    return photo


def png_of(image):
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def printed(png):
    return pdf_of(f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}">')


@pytest.mark.parametrize("kind", ["photo", "flat", "opaque", "with a hole"])
def test_every_pixel_is_kept(kind):
    image = picture(kind)
    with pikepdf.open(io.BytesIO(printed(png_of(image)))) as pdf:
        [(_, embedded)] = pdf.pages[0].Resources.XObject.items()
        assert embedded.read_bytes() == image.convert("RGB").tobytes()
        alpha = embedded.SMask.read_bytes() if "/SMask" in embedded else None
    assert alpha == (None if kind == "opaque" else image.getchannel("A").tobytes())


def with_rows(rows):
    head, chunk = png_of(picture("flat"))[:33], b"IDAT" + zlib.compress(rows)
    return head + (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


def with_a_wrong_sum():
    png = bytearray(with_rows(bytes(4 * SIZE[0] + 1) * SIZE[1]))
    png[-5] ^= 1
    return bytes(png)


@pytest.mark.parametrize(
    "damaged",
    [
        lambda: png_of(picture("photo"))[:-5000],
        lambda: with_rows((b"\7" + bytes(4 * SIZE[0])) * SIZE[1]),
        with_a_wrong_sum,
    ],
    ids=["cut short", "no such predictor", "a wrong sum"],
)
def test_a_damaged_one_is_refused(damaged):
    with pytest.raises(JobError, match="damaged"):
        printed(damaged())
