"""The watermark: its text is set once, like any document, and then laid over every page."""

import math
import unicodedata
from contextlib import closing
from html import escape
from io import BytesIO

import pikepdf
import pypdfium2
from pikepdf import Array, Dictionary, Name

from nextpdf_cli.errors import Code, JobError

MAX_CHARACTERS = 200
# Wide enough for the longest text on one line.
_PAGE = """<!DOCTYPE html><style>
@page {{ size: 14000pt 400pt; margin: 100pt }}
p {{ margin: 0; font-size: 36pt; font-weight: bold; color: #999; white-space: nowrap }}
</style><p>{}</p>"""
_OPACITY = 0.25
# The share of the page's width and height that the text may span.
_SPAN = 0.8
# A dark outline (2 Tr) keeps the grey letters readable on a page of any colour.
_STAMP = """
Q
/Artifact <</Type/Pagination/Subtype/Watermark>> BDC
q /WatermarkState gs {} cm 0 G .3 w 2 Tr /Watermark Do Q EMC
"""


def watermark_html(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise JobError(Code.BRANDING_FAILED, f"it is longer than {MAX_CHARACTERS} characters")
    return _PAGE.format(escape(unicodedata.normalize("NFC", text)))


class Watermark:
    def __init__(self, lettering: bytes) -> None:
        """`lettering` is `watermark_html`, rendered."""
        self._ink = _ink_box(lettering)
        self._source = pikepdf.open(BytesIO(lettering))
        page = self._source.pages[0]
        page.contents_coalesce()
        resources = Dictionary(Font=page.Resources.Font)
        if "/ExtGState" in page.Resources:
            resources.ExtGState = page.Resources.ExtGState
        # As a group, the text turns translucent as a whole, whatever opacity its own content sets.
        self._form = self._source.make_stream(
            page.Contents.read_bytes(),
            Type=Name.XObject,
            Subtype=Name.Form,
            BBox=page.mediabox,
            Resources=resources,
            Group=Dictionary(S=Name.Transparency),
        )

    def stamp(self, pdf: pikepdf.Pdf) -> None:
        form = pdf.copy_foreign(self._form)
        state = pdf.make_indirect(Dictionary(ca=_OPACITY, CA=_OPACITY))
        save = pdf.make_stream(b"q\n")
        stamps: dict[str, pikepdf.Stream] = {}
        for page in pdf.pages:
            page.add_resource(form, Name.XObject, Name.Watermark)
            page.add_resource(state, Name.ExtGState, Name.WatermarkState)
            # The trim box: what is left of a page that has bleed.
            placement = self._placement(pikepdf.Rectangle(page.trimbox))
            if placement not in stamps:
                stamps[placement] = pdf.make_stream(_STAMP.format(placement).encode())
            page.Contents = Array([save, *page.Contents.wrap_in_array().as_list(), stamps[placement]])

    def _placement(self, page: pikepdf.Rectangle) -> str:
        """The matrix that centres the text on the rising diagonal, as large as fits."""
        ink = self._ink
        angle = math.atan2(page.height, page.width)
        cos, sin = math.cos(angle), math.sin(angle)
        scale = _SPAN * min(
            page.width / (ink.width * cos + ink.height * sin),
            page.height / (ink.width * sin + ink.height * cos),
        )
        a, b = scale * cos, scale * sin
        x, y = (ink.llx + ink.urx) / 2, (ink.lly + ink.ury) / 2
        e = (page.llx + page.urx) / 2 - (a * x - b * y)
        f = (page.lly + page.ury) / 2 - (b * x + a * y)
        return " ".join(f"{number:.5f}" for number in (a, b, -b, a, e, f))


def _ink_box(lettering: bytes) -> pikepdf.Rectangle:
    with closing(pypdfium2.PdfDocument(lettering)) as document:
        boxes = [item.get_bounds() for item in document[0].get_objects()]
    boxes = [
        (left, bottom, right, top) for left, bottom, right, top in boxes if left < right and bottom < top
    ]
    if not boxes:
        raise JobError(Code.BRANDING_FAILED, "it has no visible character")
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return pikepdf.Rectangle(min(lefts), min(bottoms), max(rights), max(tops))
