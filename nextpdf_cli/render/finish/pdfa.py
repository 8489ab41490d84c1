"""PDF/A-2b and PDF/A-3b (ISO 19005-2 and -3): mend what can be mended unseen, refuse the rest, claim."""

import re
import struct
from functools import cache
from itertools import accumulate

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream
from PIL import ImageCms

from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.render.finish import xmp

# The output intent's entries besides the profile itself.
INTENT = b"/Type/OutputIntent/S/GTS_PDFA1/OutputConditionIdentifier(sRGB IEC61966-2.1)"
# ISO 19005-2, 6.1.13.
SIDE_RANGE_PT = (3, 14_400)
_MAX_STATE_DEPTH = 28
_PRINT_FLAG = 4
# Strings and names are matched only so that a q in them is passed over.
_SAVE_OR_RESTORE = re.compile(rb"\((?:[^\\()]++|\\.)*+\)|/\w++|([qQ])\s", re.DOTALL)


@cache
def srgb_profile() -> bytes:
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    # LittleCMS puts the time and the platform in the header, and bytes must depend on neither.
    profile[24:36] = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)
    profile[40:44] = bytes(4)
    return bytes(profile)


def info_text(info: Object) -> dict[str, str]:
    """What an archived document keeps of its Info. Dates go, since ReportLab's are made up."""
    return {key: text for key in xmp.INFO_KEYS if (text := str(info.get(key, "")))}


def nests_too_deeply(content: bytes) -> bool:
    if content.count(b"q") <= _MAX_STATE_DEPTH:
        return False
    steps = (1 if operator == b"q" else -1 for operator in _SAVE_OR_RESTORE.findall(content) if operator)
    return max(accumulate(steps), default=0) > _MAX_STATE_DEPTH


def conform(pdf: pikepdf.Pdf, conformance: str, factur_x_profile: str | None) -> None:
    if "/AcroForm" in pdf.Root:
        raise _refused(conformance, "form fields that can be filled in; remove `appearance: auto`")
    for page in pdf.pages:
        _conform_page(page, conformance)
    for item in pdf.objects:
        if isinstance(item, Stream):
            _conform_stream(item, conformance)
        elif isinstance(item, Dictionary):
            _conform_dictionary(pdf, item, conformance)
    info = info_text(pdf.docinfo)
    pdf.trailer.Info = pdf.make_indirect(Dictionary(info))
    packet = xmp.packet(conformance, info, factur_x_profile)
    pdf.Root.Metadata = pdf.make_stream(packet, Type=Name.Metadata, Subtype=Name.XML)
    intent = Object.parse(b"<<%s>>" % INTENT)
    intent.DestOutputProfile = pdf.make_stream(srgb_profile(), N=3)
    pdf.Root.OutputIntents = Array([intent])


def _conform_page(page: pikepdf.Page, conformance: str) -> None:
    box = pikepdf.Rectangle(page.mediabox)
    shortest, longest = SIDE_RANGE_PT
    if min(box.width, box.height) < shortest or max(box.width, box.height) > longest:
        raise _refused(conformance, f"a page whose side is under {shortest} pt or over {longest} pt")
    for annotation in page.obj.get("/Annots", Array()).as_list():
        annotation.F = _PRINT_FLAG
    contents = page.obj.Contents
    streams = contents.as_list() if isinstance(contents, Array) else [contents]
    _check_content(b"\n".join(stream.read_bytes() for stream in streams), conformance)


def _conform_stream(stream: Stream, conformance: str) -> None:
    if stream.get("/Subtype") == Name.Image:
        _check_color_space(stream, conformance)
        if "/Interpolate" in stream:
            del stream.Interpolate
    elif "/BBox" in stream:  # A form or a tiling pattern.
        _check_content(stream.read_bytes(), conformance)


def _conform_dictionary(pdf: pikepdf.Pdf, item: Dictionary, conformance: str) -> None:
    if "/ShadingType" in item:
        _check_color_space(item, conformance)
    elif item.get("/Type") == Name.Filespec:
        if conformance == "pdfa-2b":
            raise _refused(conformance, "the files that the HTML attaches; use pdfa-3b")
        item.AFRelationship = item.get("/AFRelationship", Name.Unspecified)
        pdf.Root.AF = Array([*pdf.Root.get("/AF", Array()).as_list(), item])


def _check_color_space(item: Object, conformance: str) -> None:
    if item.get("/ColorSpace") == Name.DeviceCMYK:
        raise _refused(conformance, "a CMYK image or gradient beside sRGB; convert it to RGB")


def _check_content(content: bytes, conformance: str) -> None:
    if b"\n/DeviceCMYK " in content:
        raise _refused(conformance, "a device-cmyk() colour beside sRGB; use an RGB colour")
    if nests_too_deeply(content):
        raise _refused(conformance, "positioned, clipped or transformed boxes nested this deeply")


def _refused(conformance: str, what: str) -> JobError:
    return JobError(Code.RENDER_EXCEPTION, f"{conformance} does not allow {what}")
