"""What a document says of itself: its doctype, its metadata, its stylesheets and its base address."""

import re

from selectolax.lexbor import LexborCSSSelector, LexborNode

from .text.bidi import without_isolates

_METADATA = {"author": "Author", "description": "Subject", "keywords": "Keywords", "generator": "Creator"}
_DOCTYPE = re.compile(
    r"(?:\s|\ufeff|<!--.*?-->|<\?[^>]*>)*+<!doctype\s*html\b([^>]*)>", re.IGNORECASE | re.DOTALL
)
# HTML, 13.2.6.4.1, for the doctypes that are still met.
_OLD_DOCTYPE = re.compile(
    r'"-//(?:W3C//DTD HTML (?:3|4\.0 [TF]|4\.01 [TF][^"]*"\s*$)|IETF|W3O|Netscape|Microsoft)', re.IGNORECASE
)
_ALMOST_STANDARD = re.compile(r"(?:XHTML 1\.0|HTML 4\.01) (?:Transitional|Frameset)", re.IGNORECASE)
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")


class Head:
    """Its elements may stand anywhere in the document."""

    def __init__(self, html: str, root: LexborNode, selector: LexborCSSSelector) -> None:
        """`root.css` would make a new selector for each document."""
        doctype = _DOCTYPE.match(html)
        self.quirks = not doctype or bool(_OLD_DOCTYPE.search(doctype[1]))
        self.has_line_quirk = self.quirks or bool(doctype and _ALMOST_STANDARD.search(doctype[1]))
        # Its <style> and <link> elements.
        self.sheets: list[LexborNode] = []
        # The address of its first <base>.
        self.base = ""
        self.has_script = self.has_attachment = False
        self._values: dict[str, list[str]] = {"Title": []}
        for element in selector.find("style,link,title,meta,base,script,a[rel]", root):
            self._read(element)

    def _read(self, element: LexborNode) -> None:
        tag, parent = element.tag, element.parent and element.parent.tag
        if tag == "a" or tag == "link":
            self.has_attachment |= "attachment" in (element.attributes.get("rel") or "").lower().split()
        if tag == "style" or tag == "link":
            if parent != "noscript":
                self.sheets.append(element)
        elif tag == "title":
            if parent in ("head", "body"):
                self._values["Title"].append(" ".join(element.text().split()))
        elif tag == "meta":
            attributes = element.attributes
            if key := _METADATA.get((attributes.get("name") or "").lower()):
                self._values.setdefault(key, []).append(attributes.get("content") or "")
        elif tag == "base":
            self.base = self.base or element.attributes.get("href") or ""
        elif tag == "script":
            self.has_script |= (element.attributes.get("type") or "").lower() in _SCRIPT_TYPES

    def info(self) -> dict[str, str]:
        """By the keys of a PDF's document information."""
        return {
            key: without_isolates(", ".join(texts if key in ("Author", "Keywords") else texts[:1]))
            for key, texts in self._values.items()
        }
