"""What both engines refuse: documents past a limit, damaged images and text that leaves the paper."""

import io
import re
import warnings
from collections import OrderedDict

from nextpdf_cli.assets import Asset
from nextpdf_cli.errors import Code, JobError

MAX_HTML_CHARS = 64 << 20
MAX_HTML_DEPTH = 128
# An A4 page scanned at 600 dpi has 35 million.
MAX_IMAGE_PIXELS = 64_000_000
MAX_PAGES = 10_000

# Pillow knows more, but some of its readers start other programs.
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "ICO")
_sound_images: OrderedDict[str, None] = OrderedDict()

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+(?<!/)>")
# Elements with no content, or whose end tag may be left out.
_NOT_COUNTED = frozenset((
    "a", "area", "base", "br", "col", "dd", "dt", "embed", "hr", "img", "input", "li", "link", "meta",
    "option", "p", "source", "tbody", "tfoot", "thead", "track", "wbr",
))  # fmt: skip
# Counting tags only estimates the depth, so it refuses only what lies far beyond the limit.
_MAX_OPEN_TAGS = 2000
_TAGS_PARSED_QUICKLY = 20_000
_EDGE_TOLERANCE_PX = 1
# Text put this far above or left of the paper is hidden on purpose, as for screen readers.
_HIDDEN_BEYOND_PX = -900


def check_html_size(chars: int) -> None:
    if chars > MAX_HTML_CHARS:
        raise _refusal(f"the HTML is longer than the limit of {MAX_HTML_CHARS:,} characters")


def check_html(html: str) -> None:
    """Refuse, before any parser sees it, what would take one quadratic time."""
    check_html_size(len(html))
    if len(html) > 3 * _TAGS_PARSED_QUICKLY and html.count("<") > _TAGS_PARSED_QUICKLY:
        check_open_tags(html)


def check_open_tags(html: str) -> None:
    depth, table_depths = 0, list[int]()
    for tag in _TAG.finditer(html):
        is_end, name = tag[1], tag[2].lower()
        if name == "table" and not is_end:
            table_depths.append(depth := depth + 1)
        elif name == "table" and table_depths:
            depth = table_depths.pop() - 1
        elif name in ("td", "th", "tr"):
            # A cell closes whatever was left open in it.
            depth = table_depths[-1] if table_depths else depth
        elif name not in _NOT_COUNTED:
            depth = max(depth - 1, 0) if is_end else depth + 1
        if depth > _MAX_OPEN_TAGS:
            check_depth(depth)


def check_depth(depth: int) -> None:
    """The root element has depth 1."""
    if depth > MAX_HTML_DEPTH:
        raise _refusal(
            f"the HTML is nested deeper than the limit of {MAX_HTML_DEPTH} elements; is an end tag missing?"
        )


def check_pages(page_count: int) -> None:
    if page_count > MAX_PAGES:
        raise _refusal(f"the document is longer than the limit of {MAX_PAGES:,} pages")


def check_image(asset: Asset) -> None:
    """Refuse a raster image that is too large or that does not decode to its end."""
    if asset.sha256 in _sound_images:
        return
    from PIL import Image

    too_large = _refusal(f"the image {asset.path!r} has more than the limit of {MAX_IMAGE_PIXELS:,} pixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(asset.data), formats=_IMAGE_FORMATS)
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise too_large
            image.load()
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise _refusal(f"the image {asset.path!r} is damaged, or in a format that is not supported") from None
    _sound_images[asset.sha256] = None
    if len(_sound_images) > 1024:
        _sound_images.popitem(last=False)


def text_extent(baseline_px: float, font_size_px: float) -> tuple[float, float]:
    """The top and bottom of the part of a line that must be on the paper for it to be read."""
    return baseline_px - 0.7 * font_size_px, baseline_px + 0.1 * font_size_px


def check_on_paper(
    text: str, edges_px: tuple[float, float, float, float], paper_px: tuple[float, float], page_number: int
) -> None:
    """Refuse visible text whose left, top, right or bottom edge lies off a paper of this width and height."""
    left, top, right, bottom = edges_px
    if (
        (left < _HIDDEN_BEYOND_PX and right < 0)
        or (top < _HIDDEN_BEYOND_PX and bottom < 0)
        or not text.strip()
    ):
        return
    overshoots = {"left": -left, "top": -top, "right": right - paper_px[0], "bottom": bottom - paper_px[1]}
    for edge, overshoot_px in overshoots.items():
        if overshoot_px > _EDGE_TOLERANCE_PX:
            raise _refusal(
                f"the text {text.strip()[:60]!r} is cut by the {edge} edge of the paper on page {page_number}"
            )


def _refusal(detail: str) -> JobError:
    return JobError(Code.RENDER_EXCEPTION, detail)
