"""How large a document may be."""

import re

from .faults import Refused

MAX_HTML_CHARS = 64 << 20
MAX_HTML_DEPTH = 128
# An A4 page scanned at 600 dpi has 35 million.
MAX_IMAGE_PIXELS = 64_000_000
MAX_PAGES = 10_000

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+(?<!/)>")
# Elements with no content, or whose end tag may be left out.
_NOT_COUNTED = frozenset((
    "a", "area", "base", "br", "col", "dd", "dt", "embed", "hr", "img", "input", "li", "link", "meta",
    "option", "p", "source", "tbody", "tfoot", "thead", "track", "wbr",
))  # fmt: skip
# Counting tags only estimates the depth, so it refuses only what lies far beyond the limit.
_MAX_OPEN_TAGS = 2000
_TAGS_PARSED_QUICKLY = 20_000
_COUNTED_CHARS = 4096


def check_html_size(chars: int) -> None:
    if chars > MAX_HTML_CHARS:
        raise Refused(f"the HTML is longer than the limit of {MAX_HTML_CHARS:,} characters")


def check_html(html: str) -> None:
    """Refuses HTML that is too long, or nested so deeply that parsing it would take quadratic time."""
    check_html_size(len(html))
    if len(html) > 3 * _TAGS_PARSED_QUICKLY and _angle_count(html) > _TAGS_PARSED_QUICKLY:
        check_open_tags(html)


def _angle_count(html: str) -> int:
    """Searching is many times quicker than counting, so it passes over a stylesheet or an inline picture."""
    count = end = 0
    while (start := html.find("<", end)) >= 0:
        end = start + _COUNTED_CHARS
        count += html.count("<", start, end)
    return count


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
        raise Refused(
            f"the HTML is nested deeper than the limit of {MAX_HTML_DEPTH} elements; is an end tag missing?"
        )


def check_pages(page_count: int) -> None:
    if page_count > MAX_PAGES:
        raise Refused(f"the document is longer than the limit of {MAX_PAGES:,} pages")
