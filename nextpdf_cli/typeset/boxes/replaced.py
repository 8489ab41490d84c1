"""Elements whose content is not CSS's: images and form controls (HTML, 15.4 and 15.5)."""

import math
import re

import tinycss2
from msgspec import Struct
from selectolax.lexbor import LexborNode

from ..css.cascade import Attributes
from ..css.conditions import media_matches
from ..css.hints import integer
from ..css.style import Style
from ..css.values.pictures import Url
from ..display import Item, Shape, Stroke
from ..faults import Gap, Refused
from ..geometry import WHITE, Color, Path, Point, Radii, Rect
from ..picture import Blank, Natural, Picture
from ..resources import Resources

_DENSITY = re.compile(r"([0-9]{0,3}\.?[0-9]{1,3})x")
EMBEDDED = frozenset(("img", "object", "embed", "video", "iframe", "canvas", "input", "progress", "meter"))
CONTROLS = frozenset(("input", "textarea", "select", "button"))
_GREY, _BLUE, _PALE = Color(0.463, 0.463, 0.463), Color(0, 0.459, 1), Color(0.937, 0.937, 0.937)
_GREEN = Color(0.063, 0.486, 0.063)
_TRACK_EDGE = Stroke(Color(0.7, 0.7, 0.7), 1)
_DEFAULT_LABELS = {"submit": "Submit", "reset": "Reset"}
_SELECT_ARROW_PX = 20
_SCROLLBAR_PX = 15
# Of Liberation Sans.
_WIDEST_EM = 1.846
_TICK_SIZE = Natural(13, 13)


def is_tick(attributes: Attributes) -> bool:
    return (attributes.get("type") or "").lower() in ("checkbox", "radio")


def picture_of(
    node: LexborNode, tag: str, attributes: Attributes, style: Style, resources: Resources
) -> Picture | None:
    """None if the element shows its children, or is a control that shows text."""
    kind = (attributes.get("type") or "").lower()
    if tag == "img" or (tag == "input" and kind == "image"):
        return _image(_source_for_print(node) or attributes, resources)
    if tag == "input":
        if is_tick(attributes):
            if style.appearance == "none":
                return Blank(Natural(0, 0))
            return _Tick(is_round=kind == "radio", is_checked="checked" in attributes, style=style)
        if kind == "range":
            return _Bar(_share(attributes, most=100, value=50), style.accent_color or _BLUE, Natural(129, 16))
        return None
    if tag in ("progress", "meter"):
        color = _GREEN if tag == "meter" else style.accent_color or _BLUE
        return _Bar(_share(attributes, most=1, value=0), color, Natural(160, 16))
    address = (attributes.get({"object": "data", "video": "poster"}.get(tag, "src")) or "").strip()
    if tag == "iframe" and (address or attributes.get("srcdoc")):
        resources.findings.refuse(Refused("an <iframe> cannot be drawn; use {% include %}"))
    elif address:
        return resources.picture(Url(address, resources.base))
    if tag == "canvas":
        resources.findings.meet(Gap("<canvas>, which only a script can fill", only_decoration=True))
        width, height = integer(attributes.get("width"), 300), integer(attributes.get("height"), 150)
        return Blank(Natural(width, height, width / height if width and height else None))
    return None if tag == "object" else Blank(Natural(300, 150))


def _source_for_print(image: LexborNode) -> Attributes | None:
    """HTML, 4.8.2. A <source> with no `media` is the same picture in another format."""
    parent = image.parent
    for source in parent.css("source[media][srcset]") if parent and parent.tag == "picture" else ():
        if media_matches(tinycss2.parse_component_value_list(source.attributes["media"] or "")):
            return {"srcset": source.attributes["srcset"]}
    return None


def _image(attributes: Attributes, resources: Resources) -> Picture:
    address, density = (attributes.get("src") or "").strip(), 1.0
    if not address and (candidate := (attributes.get("srcset") or "").split()):
        address = candidate[0].rstrip(",")
        if candidate[1:] and (stated := _DENSITY.match(candidate[1])):
            density = float(stated[1]) or 1.0
    if not address:
        resources.findings.refuse(Refused("an <img> has no src"))
        return Blank(Natural(16, 16))
    return resources.picture(Url(address, resources.base, density))


class ControlText(Struct, frozen=True):
    text: str
    is_placeholder: bool = False
    # Of the content box. A height of 0 leaves it to the text.
    size: Point | None = None


def control_text(node: LexborNode, tag: str, attributes: Attributes, style: Style) -> ControlText:
    """What an <input>, a <textarea> or a <select> shows."""
    font, kind = style.font, (attributes.get("type") or "").lower()
    line = sum(style.line)
    if tag == "select":
        options = node.css("option")
        labels = [" ".join((one.attributes.get("label") or one.text()).split()) for one in options]
        chosen = [label for one, label in zip(options, labels, strict=True) if "selected" in one.attributes]
        widest = max((font.shaper.texts[label].width * font.size for label in labels), default=0.0)
        is_list = "multiple" in attributes or integer(attributes.get("size"), 1) > 1
        shown = "\n".join(labels) if is_list else (chosen[-1:] or labels or [""])[0]
        arrow = 0 if style.appearance == "none" else _SELECT_ARROW_PX
        return ControlText(shown, size=Point(math.ceil(widest) + arrow, 0.0))
    value = node.text() if tag == "textarea" else attributes.get("value") or ""
    if kind in ("button", "submit", "reset"):
        return ControlText(value if "value" in attributes else _DEFAULT_LABELS.get(kind, ""))
    # Chromium sizes a field by its font's average character, and leaves room for its widest.
    average = font.shaper.primary.average_width * font.size
    character = max(average, round(average))
    if tag == "textarea":
        columns = max(integer(attributes.get("cols"), 20), 1)
        rows = max(integer(attributes.get("rows"), 2), 1)
        size = Point(math.ceil(character * columns) + _SCROLLBAR_PX, line * rows)
    else:
        others = max(integer(attributes.get("size"), 20), 1) - 1
        size = Point(math.ceil(character * others) + round(font.size * _WIDEST_EM), 0.0)
        value = "•" * len(value) if kind == "password" else value.replace("\n", "").replace("\r", "")
    return ControlText(value or attributes.get("placeholder") or "", not value, size)


def _rounded(rect: Rect, radius: float) -> Path:
    corner = Point(radius, radius)
    return Path().box(rect, Radii(corner, corner, corner, corner))


class _Tick(Struct, frozen=True):
    """A checkbox or a radio button."""

    is_round: bool
    is_checked: bool
    style: Style
    natural: Natural = _TICK_SIZE
    size_bytes: int = 0

    def draw(self, rect: Rect) -> list[Item]:
        side = min(rect.width, rect.height)
        x, y = rect.left + (rect.width - side) / 2, rect.top + (rect.height - side) / 2
        square, accent = Rect(x, y, x + side, y + side), self.style.accent_color or _BLUE
        outline = _rounded(square.grown(-0.5), (side - 1) / 2 if self.is_round else 2)
        if not self.is_checked:
            return [Shape(outline, WHITE, Stroke(_GREY, 1))]
        if self.is_round:
            return [
                Shape(outline, WHITE, Stroke(accent, 1)),
                Shape(Path().ellipse(square.grown(-0.2 * side)), accent),
            ]
        tick = Path().move(x + 0.2 * side, y + 0.5 * side).line(x + 0.4 * side, y + 0.7 * side)
        tick.line(x + 0.8 * side, y + 0.2 * side)
        return [Shape(outline, accent, Stroke(accent, 1)), Shape(tick, None, Stroke(WHITE, 0.16 * side))]


class _Bar(Struct, frozen=True):
    share: float
    color: Color
    natural: Natural
    size_bytes: int = 0

    def draw(self, rect: Rect) -> list[Item]:
        track = rect._replace(top=rect.top + rect.height / 4, bottom=rect.bottom - rect.height / 4)
        filled = track._replace(right=track.left + track.width * self.share)
        return [
            Shape(_rounded(track, min(track.height, track.width) / 2), _PALE, _TRACK_EDGE),
            Shape(_rounded(filled, min(filled.height, filled.width) / 2), self.color),
        ]


def _share(attributes: Attributes, most: float, value: float) -> float:
    """How full a bar is. `most` and `value` are for an element that does not state them."""

    def number(name: str, default: float) -> float:
        try:
            return float(attributes.get(name) or default)
        except ValueError:
            return default

    least = number("min", 0)
    share = (number("value", value) - least) / ((number("max", most) - least) or 1)
    return min(share, 1.0) if share > 0 else 0.0
