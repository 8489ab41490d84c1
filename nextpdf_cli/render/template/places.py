"""Where in the HTML a value is printed, and how it is kept from becoming markup there.

Jinja2's escaping suits text and quoted attributes. It lets a space end an unquoted attribute and a semicolon
begin a declaration, and within `<style>` it would print `AT&amp;T`.
"""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from markupsafe import Markup, escape

from nextpdf_cli.render.template.values import Refused


class Place(StrEnum):
    TEXT = "text"
    AFTER_ANGLE = "after <"
    TAG = "tag"
    UNQUOTED = "unquoted attribute"
    CSS = "css"
    QUOTED_CSS = "css in a quoted attribute"
    UNQUOTED_CSS = "css in an unquoted attribute"
    CSS_STRING = "css string"


_CSS_PLACES = (Place.CSS, Place.QUOTED_CSS, Place.UNQUOTED_CSS)
_TEXT_END = re.compile(r"<!--|<(/?[a-zA-Z][^\s/>]*)|</?\Z")
_IN_TAG = re.compile(r""">|([^\s=>/]*)\s*=\s*(["']?)""")
_CSS_OPENING = re.compile(r"""\\.|/\*|["']|url\((?!\s*["'])""", re.I | re.S)
_CSS_VALUE = re.compile(
    r"""(?:(?:rgba?|hsla?|calc)\([\w %.,+/-]*\)|[\w #%.,+/-]|"[\w .-]*"|'[\w .-]*')*+""", re.I
)
_NAME = re.compile(r"[\w-]*")
_ASCII_SIGN = re.compile(r"[^A-Za-z0-9\x80-\U0010ffff]")


@dataclass(frozen=True, slots=True)
class Position:
    """Just enough of an HTML tokenizer's state to follow a template's literal text."""

    state: str = "text"
    tag: str = ""
    # What ends the present attribute value or raw text, as a pattern.
    end: str = ""
    is_css: bool = False
    # What ends the present CSS string, comment or url(), if any.
    css_end: str = ""

    @property
    def place(self) -> Place:
        if self.state == "unquoted":
            return Place.UNQUOTED_CSS if self.is_css else Place.UNQUOTED
        if self.is_css and self.css_end:
            return Place.CSS_STRING
        if self.is_css:
            return Place.QUOTED_CSS if self.state == "quoted" else Place.CSS
        return {"angle": Place.AFTER_ANGLE, "tag": Place.TAG}.get(self.state, Place.TEXT)

    def after(self, text: str) -> "Position":
        position, at = self, 0
        while at < len(text):
            position, at = position._step(text, at)
        return position

    def _step(self, text: str, at: int) -> tuple["Position", int]:
        if self.state == "angle":
            return Position("tag" if text[at].isalpha() or text[at] == "/" else "text"), at
        if self.state == "text":
            match = _TEXT_END.search(text, at)
            return (_opened_by(match), match.end()) if match else (self, len(text))
        if self.state == "tag":
            match = _IN_TAG.search(text, at)
            return (self._within_tag(match), match.end()) if match else (self, len(text))
        if self.state == "unquoted" and text[at] in "\"'" and at == 0:
            # The quote of `name={% if … %}"…"{% endif %}`.
            return replace(self, state="quoted", end=text[at]), 1
        if not (match := re.compile(self.end, re.I).search(text, at)):
            return self._after_css(text[at:]) if self.is_css else self, len(text)
        if self.state == "raw":
            return Position(), match.end()
        return Position("tag", self.tag), match.end() if self.state == "quoted" else match.start()

    def _within_tag(self, match: re.Match[str]) -> "Position":
        if match[0] != ">":
            state, end = ("quoted", match[2]) if match[2] else ("unquoted", r"[\s>]")
            return Position(state, self.tag, end, is_css=match[1].lower() == "style")
        if self.tag in ("style", "script", "title", "textarea"):
            return Position("raw", end=f"</{self.tag}", is_css=self.tag == "style")
        return Position()

    def _after_css(self, text: str) -> "Position":
        end, at = self.css_end, 0
        while match := (re.compile(rf"\\.|{end}", re.S) if end else _CSS_OPENING).search(text, at):
            at = match.end()
            if match[0].startswith("\\"):
                continue
            end = "" if end else {"/*": r"\*/", "url(": r"\)"}.get(match[0].lower(), match[0] + r"|\n")
        return replace(self, css_end=end)


IN_STYLESHEET = Position("raw", end="</style", is_css=True)


def _opened_by(match: re.Match[str]) -> Position:
    if match[0] == "<!--":
        return Position("raw", end="-->")
    return Position("angle") if match[0] == "<" else Position("tag", (match[1] or "").lower())


def start_of(template_name: str | None) -> Position:
    """A `.css` file is a template only when it is included within `<style>`."""
    return IN_STYLESHEET if (template_name or "").lower().endswith(".css") else Position()


def escape_for(place: Place, text: str, name: str, is_authors: bool) -> Markup:
    """`is_authors` says that the text is a literal of the template, which may hold names and declarations."""
    if isinstance(text, Markup):
        return text
    if place in _CSS_PLACES and not (is_authors or _CSS_VALUE.fullmatch(text)):
        raise _would_add(name, text, "CSS beyond one value")
    match place:
        case Place.CSS_STRING:
            return Markup(_ASCII_SIGN.sub(lambda sign: f"\\{ord(sign[0]):x} ", text))
        case Place.CSS:
            return Markup(text)
        case Place.UNQUOTED | Place.UNQUOTED_CSS:
            # Were it empty, the next attribute would be taken for the value.
            return Markup(_ASCII_SIGN.sub(lambda sign: f"&#{ord(sign[0])};", text or " "))
        case Place.AFTER_ANGLE if not (is_authors or _NAME.fullmatch(text)):
            # As in `<{{ email }}>`: a tag cannot begin with a character reference.
            return Markup(f"&#{ord(text[0])};") + escape(text[1:])
        case Place.AFTER_ANGLE if not is_authors and text[:1].isalpha():
            raise _would_add(name, text, "a tag")
        case Place.TAG if is_authors:
            return Markup(text)
        case Place.TAG if not _NAME.fullmatch(text):
            raise _would_add(name, text, "markup within a tag")
    return escape(text)


def _would_add(name: str, text: str, what: str) -> Refused:
    return Refused(f"{name} is {text[:60]!r}, which would add {what}; if it is trusted, add | safe")
