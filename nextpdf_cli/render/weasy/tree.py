"""Checks the parsed HTML, and mends what WeasyPrint would read otherwise than a browser."""

import re
from typing import Any
from xml.etree import ElementTree

from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.render import limits
from nextpdf_cli.render.weasy.bidi import direction_of
from nextpdf_cli.render.weasy.fetcher import check_svg


def prepare_tree(root: Any, language: str) -> None:
    # With no language, Pango would shape text by the host's locale.
    if not root.get("lang"):
        root.set("lang", language)
    level, depth = [root], 1
    while level:
        limits.check_depth(depth)
        for element in level:
            _prepare_element(element)
        level = [child for element in level for child in element if isinstance(child.tag, str)]
        depth += 1


def _prepare_element(element: Any) -> None:
    if element.tag == "img" and not element.get("src", "").strip():
        raise JobError(Code.RENDER_EXCEPTION, "an <img> has no src")
    if element.tag == "{http://www.w3.org/2000/svg}svg":
        check_svg(ElementTree.tostring(element))
    for name in ("colspan", "span"):
        # HTML's own limit, which browsers apply and WeasyPrint does not.
        if re.fullmatch(r"\s*\+?0*[1-9]\d{3,}\s*", element.get(name, "")):
            element.set(name, "1000")
    if element.get("lang") == "":
        element.set("lang", "und")
    if element.get("dir", "auto" if element.tag == "bdi" else "").lower() == "auto":
        element.set("dir", direction_of("".join(element.itertext())))
    if element.tag == "ol" and "reversed" in element.attrib:
        _count_down(element)


def _count_down(numbered_list: Any) -> None:
    items = numbered_list.findall("li")
    number = _integer(numbered_list.get("start", ""), default=len(items))
    for item in items:
        number = _integer(item.get("value", ""), default=number)
        item.set("value", str(number))
        number -= 1


def _integer(text: str, default: int) -> int:
    found = re.match(r"\s*[+-]?[0-9]{1,9}", text)
    return int(found[0]) if found else default
