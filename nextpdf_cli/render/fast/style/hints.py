"""HTML presentation attributes to CSS (HTML, section 15: Rendering)."""

import re
from collections.abc import Iterator, Mapping

from tinycss2.serializer import serialize_string_value

from nextpdf_cli.errors import HandOver

Attributes = Mapping[str, str]
_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th")
_ALIGNED = ("div", "caption", "p", "h1", "h2", "h3", "h4", "h5", "h6", *_PARTS)
_UNSUPPORTED = (
    "background", "frame", "rules", "marginheight", "marginwidth", "topmargin", "leftmargin", "clear", "wrap",
    "reversed",
)  # fmt: skip
ATTRIBUTES = frozenset(
    ("align", "valign", "width", "height", "bgcolor", "color", "text", "face", "size", "border",
     "bordercolor", "cellspacing", "cellpadding", "hspace", "vspace", "nowrap", "noshade", "type", "start",
     "value", *_UNSUPPORTED),
)  # fmt: skip
_SIZED = {
    "table": ("width", "height"), "td": ("width", "height"), "th": ("width", "height"), "tr": ("height",),
    "col": ("width",), "hr": ("width",), "img": ("width", "height"),
}  # fmt: skip
_LIST_TYPES = {
    "1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman",
    "disc": "disc", "circle": "circle", "square": "square",
}  # fmt: skip
_IMAGE_ALIGN = {
    "left": "float:left", "right": "float:right", "top": "vertical-align:top",
    "texttop": "vertical-align:text-top", "bottom": "vertical-align:bottom",
    **dict.fromkeys(("middle", "center", "absmiddle"), "vertical-align:middle"),
}  # fmt: skip
_CENTERED = "margin-left:auto;margin-right:auto"
_BOX_ALIGN = {
    "img": _IMAGE_ALIGN,
    "table": {"left": "float:left", "right": "float:right", "center": _CENTERED},
    "hr": {"left": "margin-left:0;margin-right:auto", "right": "margin-left:auto;margin-right:0"},
    "caption": {"bottom": "caption-side:bottom"},
}
_FONT_SIZES = ("x-small", "small", "medium", "large", "x-large", "xx-large", "48px")
_INTEGER = re.compile(r"\s*([+-]?[0-9]{1,9})")
_DIMENSION = re.compile(r"\s*([0-9]+(?:\.[0-9]*)?)(%?)")
_COLOR = re.compile(r"\s*(#?\w+|rgb\([\d\s,%]*\))\s*")


def integer(text: str | None) -> int | None:
    found = _INTEGER.match(text or "")
    return int(found[1]) if found else None


def pixels(text: str | None) -> int | None:
    value = integer(text)
    return value if value is not None and value >= 0 else None


def hints(tag: str, attributes: Attributes, cell_padding: int | None) -> str:
    for name in _UNSUPPORTED:
        if name in attributes:
            raise HandOver(f"the HTML attribute {name}")
    css = [*_sizes(tag, attributes), *_colors(tag, attributes), *_alignment(tag, attributes)]
    if tag in ("td", "th") and cell_padding is not None:
        css.append(f"padding:{cell_padding}px")
    if tag in _BY_TAG:
        css += _BY_TAG[tag](tag, attributes)
    return ";".join(css)


def _dimension(text: str | None) -> str:
    found = _DIMENSION.match(text or "")
    return f"{float(found[1])}{found[2] or 'px'}" if found else ""


def _sizes(tag: str, attributes: Attributes) -> Iterator[str]:
    for name in _SIZED.get(tag, ()):
        size = _dimension(attributes.get(name))
        zero_is_ignored = tag in ("td", "th") or (tag, name) == ("table", "width")
        if size and not (zero_is_ignored and size in ("0.0px", "0.0%")):
            yield f"{name}:{size}"


def _colors(tag: str, attributes: Attributes) -> Iterator[str]:
    for name, css, applies in (
        ("bgcolor", "background-color", tag in ("body", "table", *_PARTS)),
        ("bordercolor", "border-color", tag == "table"),
        ("color", "color", tag in ("font", "hr")),
        ("text", "color", tag == "body"),
    ):
        if applies and (found := _COLOR.fullmatch(attributes.get(name, ""))):
            yield f"{css}:{found[1]}"


def _alignment(tag: str, attributes: Attributes) -> Iterator[str]:
    align, valign = attributes.get("align", "").lower(), attributes.get("valign", "").lower()
    if tag == "center" or (align == "middle" and tag in ("div", "caption", *_PARTS)):
        yield "text-align:center"
    elif tag in _ALIGNED and align in ("left", "right", "center", "justify"):
        yield f"text-align:{align}"
    yield _BOX_ALIGN.get(tag, {}).get(align, "")
    if tag in _PARTS and valign in ("top", "middle", "bottom", "baseline"):
        yield f"vertical-align:{valign}"
    if tag in ("td", "th") and "nowrap" in attributes:
        yield "white-space:nowrap"


def _table(_: str, attributes: Attributes) -> Iterator[str]:
    if (spacing := pixels(attributes.get("cellspacing"))) is not None:
        yield f"border-spacing:{spacing}px"
    if (border := pixels(attributes.get("border"))) is not None:
        yield f"border-width:{border}px"
    if "border" in attributes:
        yield "border-style:outset"


def _image(_: str, attributes: Attributes) -> Iterator[str]:
    if space := _dimension(attributes.get("hspace")):
        yield f"margin-left:{space};margin-right:{space}"
    if space := _dimension(attributes.get("vspace")):
        yield f"margin-top:{space};margin-bottom:{space}"
    if (border := pixels(attributes.get("border"))) is not None:
        yield f"border-width:{border}px;border-style:solid"


def _font(_: str, attributes: Attributes) -> Iterator[str]:
    if face := attributes.get("face"):
        yield f'font-family:"{serialize_string_value(face)}"'
    written = attributes.get("size", "").strip()
    if (size := integer(written)) is not None:
        size = {"+": size + 3, "-": -size - 3}.get(written[0], size)
        yield f"font-size:{_FONT_SIZES[max(1, min(7, size)) - 1]}"


def _rule(_: str, attributes: Attributes) -> Iterator[str]:
    size = pixels(attributes.get("size")) or 0
    if "color" in attributes or "noshade" in attributes:
        yield "border-style:solid" + (f";border-width:{size / 2}px" if size else "")
    elif size:
        yield "border-bottom-width:0" if size == 1 else f"height:{size - 2}px"


def _list(tag: str, attributes: Attributes) -> Iterator[str]:
    kind = attributes.get("type", "")
    kind = kind if len(kind) == 1 else kind.lower()
    if kind in _LIST_TYPES and tag != ("ul" if len(kind) == 1 else "ol"):
        yield f"list-style-type:{_LIST_TYPES[kind]}"
    if tag == "ol" and (start := integer(attributes.get("start"))) is not None:
        yield f"counter-reset:list-item {start};counter-increment:list-item -1"
    if tag == "li" and (value := integer(attributes.get("value"))) is not None:
        yield f"counter-reset:list-item {value};counter-increment:none"


_BY_TAG = {"table": _table, "img": _image, "font": _font, "hr": _rule, "ol": _list, "ul": _list, "li": _list}
