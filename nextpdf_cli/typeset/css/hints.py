"""The attributes that stand for CSS (HTML, 15.3; SVG 2, 6.6), written out as declarations."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from .variables import ATTRIBUTE_PREFIX

Attributes = Mapping[str, str | None]
# Layout leaves this on a query container, for the next attempt. No HTML can spell its name.
CONTAINER_SIZE = "container size"

_CELLS = ("td", "th")
_ROWS = ("tr", "thead", "tbody", "tfoot")
_EMBEDDED = ("img", "object", "embed", "video", "iframe", "canvas", "input")
_SIZED = ("table", "col", "colgroup", "hr", *_CELLS, *_ROWS, *_EMBEDDED)
_SVG_PROPERTIES = (
    "fill fill-opacity fill-rule stroke stroke-width stroke-opacity stroke-linecap stroke-linejoin "
    "stroke-miterlimit stroke-dasharray stroke-dashoffset opacity color display visibility overflow "
    "clip-path clip-rule mask mask-type filter marker-start marker-mid marker-end stop-color stop-opacity "
    "paint-order vector-effect font-family font-size font-weight font-style font-stretch font-variant "
    "letter-spacing word-spacing text-anchor text-decoration dominant-baseline alignment-baseline direction "
    "unicode-bidi transform-origin writing-mode baseline-shift"
)
SVG_ATTRIBUTES = frozenset(("style", "lang", "xml:space", *_SVG_PROPERTIES.split()))
# These stand here, since a selector cannot tell SVG's elements from HTML's.
_SVG_DEFAULTS = {"a": "color:inherit;text-decoration:none", "text": "white-space:nowrap"}
_READ = {
    "table": "cellpadding cellspacing border bordercolor rules frame",
    "body": "text marginwidth marginheight leftmargin topmargin bgcolor background",
    "font": "color face size",
    "hr": "size color noshade",
    **dict.fromkeys(_EMBEDDED, "hspace vspace border"),
    **dict.fromkeys(("ol", "ul", "li"), "type"),
}
_MARKERS = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_FRAMES = {
    "void": "", "above": "top", "below": "bottom", "hsides": "block", "lhs": "left", "rhs": "right",
    "vsides": "inline", "box": "block inline", "border": "block inline",
}  # fmt: skip
_FONT_SIZES = ("x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large")
# A share, as in <col width="2*">, counts for nothing.
_DIMENSION = re.compile(r"\s*\+?(\d{1,9}+(?:\.\d+)?+)(?!\*)(%?)")
_TYPED_ATTR = re.compile(r"attr\(\s*([\w-]+)\s+[\w%]")
# With no bracket or quote, so it can neither run on nor name a file.
_is_plain_value = re.compile(r"[\w\s.,#%+-]+").fullmatch
_INTEGER = re.compile(r"\s*([+-]?\d{1,9})")
# An attribute's value must not end its declaration and begin another.
_is_one_value = re.compile(r"[^;{}!]*").fullmatch


@lru_cache(maxsize=256)
def attributes_of(tag: str) -> frozenset[str]:
    if tag == "svg":
        return SVG_ATTRIBUTES | {"width", "height"}
    names = ["style", "lang", "align", CONTAINER_SIZE, *_READ.get(tag, "").split()]
    names += ("width", "height") if tag in _SIZED else ()
    names += (
        ("valign", "bgcolor", "background") if tag in ("table", "col", "colgroup", *_CELLS, *_ROWS) else ()
    )
    return frozenset(names)


def integer(text: str | None, default: int) -> int:
    """HTML, 2.3.4.1."""
    found = _INTEGER.match(text or "")
    return int(found[1]) if found else default


def for_cells(table: Attributes) -> str:
    css = f"padding:{max(integer(table['cellpadding'], 0), 0)}px;" if table.get("cellpadding") else ""
    sides = {"all": "border", "rows": "border-block", "cols": "border-inline"}
    if rules := (table.get("rules") or "").lower():
        return css + (f"{sides[rules]}:1px solid;border-color:inherit" if rules in sides else "")
    if "border" in table and integer(table["border"], 1) > 0:
        return f"{css}border:1px {'solid' if table.get('bordercolor') else 'inset'};border-color:inherit"
    return css


def of(tag: str, attributes: Attributes, cell_hints: str) -> str:
    given = {name: value or "" for name, value in attributes.items() if name in attributes_of(tag)}
    found = list(_declarations(tag, given)) if given else []
    return ";".join([*found, cell_hints] if tag in _CELLS and cell_hints else found)


def for_svg(tag: str, attributes: Attributes, is_nested: bool) -> str:
    names = SVG_ATTRIBUTES - {"style", "lang", "xml:space"} | (set() if is_nested else {"width", "height"})
    found = [
        f"{name}:{value}"
        for name, value in attributes.items()
        if name in names and _is_one_value(value or ";")
    ]
    if "xml:space" in attributes:
        found.append(f"white-space:{'pre' if attributes['xml:space'] == 'preserve' else 'nowrap'}")
    return ";".join([_SVG_DEFAULTS.get(tag, ""), *found, *_language(attributes)])


def typed_attributes(css: str) -> frozenset[str]:
    """Those that some `attr()` with a type reads."""
    return frozenset(name.lower() for name in _TYPED_ATTR.findall(css))


def for_attr(names: frozenset[str], attributes: Attributes) -> str:
    values = {name: attributes.get(name) or ";" for name in sorted(names)}
    return "".join(
        f"{ATTRIBUTE_PREFIX}{name}:{value if _is_plain_value(value) else 'initial'};"
        for name, value in values.items()
    )


def _language(attributes: Attributes) -> list[str]:
    if "lang" not in attributes:
        return []
    language = re.sub("[^A-Za-z0-9-]", "", (attributes["lang"] or "").replace("_", "-"))
    return [f'-webkit-locale:"{language[:35]}"']


def _color(text: str | None) -> str:
    text = (text or "").strip()
    if re.fullmatch(r"#?[0-9a-fA-F]{6}|#[0-9a-fA-F]{3}", text):
        return f"#{text.lstrip('#')}"
    return text if text.isalpha() else ""


def _dimension(text: str, may_be_zero: bool = True) -> str:
    found = _DIMENSION.match(text)
    return f"{found[1]}{found[2] or 'px'}" if found and (may_be_zero or float(found[1])) else ""


def _declarations(tag: str, given: Mapping[str, str]) -> Iterator[str]:
    yield from _language(given)
    if CONTAINER_SIZE in given:
        yield f"-internal-container-size:{given[CONTAINER_SIZE]}"
    for name in ("width", "height"):
        if size := _dimension(given.get(name, ""), may_be_zero=tag not in ("table", *_CELLS)):
            yield f"{name}:{size}"
    if color := _color(given.get("bgcolor")):
        yield f"background-color:{color}"
    if color := _color(given.get("text") or given.get("color")):
        yield f"color:{color}"
    if (address := given.get("background", "").strip()) and not re.search(r'["\\\n]', address):
        yield f'background-image:url("{address}")'
    if given.get("valign", "").isalpha():
        yield f"vertical-align:{given['valign'].lower().replace('center', 'middle')}"
    if align := given.get("align", "").strip().lower():
        yield _alignment(tag, align)
    if marker := given.get("type"):
        yield f"list-style-type:{_MARKERS.get(marker, marker.lower())}" if marker.isalnum() else ""
    yield from _particular(tag, given)


def _alignment(tag: str, align: str) -> str:
    if not align.isalpha():
        return ""
    if tag == "legend":
        return {"center": "margin-inline:auto", "right": "margin-left:auto"}.get(align, "")
    if tag == "hr":
        return {"left": "margin-left:0", "right": "margin-right:0"}.get(align, "")
    if tag in ("table", *_EMBEDDED) and align in ("left", "right"):
        return f"float:{align}"
    if tag == "table":
        return "margin-inline:auto" if align == "center" else ""
    if tag in _EMBEDDED:
        vertical = {"middle": "-webkit-baseline-middle", "absmiddle": "middle", "center": "middle"}
        vertical |= {"bottom": "baseline", "absbottom": "bottom", "texttop": "text-top"}
        return f"vertical-align:{vertical.get(align, align)}"
    if tag == "caption" and align in ("top", "bottom"):
        return f"caption-side:{align}"
    align = align.replace("middle", "center")
    # These also align the blocks within them.
    aligns_blocks = tag in ("div", "p", *_CELLS, *_ROWS) and align != "justify"
    return f"text-align:{'-webkit-' * aligns_blocks}{align}"


def _particular(tag: str, given: Mapping[str, str]) -> Iterator[str]:
    if tag == "table":
        if "cellspacing" in given:
            yield f"border-spacing:{max(integer(given['cellspacing'], 2), 0)}px"
        if "border" in given and (width := integer(given["border"], 1)) > 0:
            yield f"border-width:{width}px;border-style:{'solid' if given.get('bordercolor') else 'outset'}"
        if color := _color(given.get("bordercolor")):
            yield f"border-color:{color}"
        if given.get("rules"):
            yield "border-collapse:collapse" + ("" if "border" in given else ";border-style:hidden")
        if (sides := _FRAMES.get(given.get("frame", "").lower())) is not None:
            yield "border-style:hidden" + "".join(f";border-{side}-style:solid" for side in sides.split())
    elif tag == "font":
        if given.get("face") and _is_one_value(given["face"]):
            yield f"font-family:{given['face']}"
        if _INTEGER.match(size := given.get("size", "")):
            level = integer(size, 3) + 3 * size.strip().startswith(("+", "-"))
            yield f"font-size:{_FONT_SIZES[min(max(level, 1), 7) - 1]}"
    elif tag == "hr":
        if "color" in given or "noshade" in given:
            color = _color(given.get("color")) or "grey"
            yield f"border-style:solid;border-color:{color};background-color:{color}"
        if "size" in given:
            size_px = integer(given["size"], 2)
            yield "border-bottom-width:0" if size_px <= 1 else f"height:{size_px - 2}px"
    elif tag == "body":
        for names, axis in (
            (("marginwidth", "leftmargin"), "inline"),
            (("marginheight", "topmargin"), "block"),
        ):
            yield from (f"margin-{axis}:{integer(given[name], 8)}px" for name in names if name in given)
    elif tag in _EMBEDDED:
        for name, axis in (("hspace", "inline"), ("vspace", "block")):
            if size := _dimension(given.get(name, "")):
                yield f"margin-{axis}:{size}"
        if tag != "input" and (width := integer(given.get("border"), 0)) > 0:
            yield f"border-width:{width}px;border-style:solid"
