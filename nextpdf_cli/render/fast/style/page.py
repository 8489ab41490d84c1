"""The styles of a page and of its margin boxes (CSS Paged Media 3)."""

from functools import cache
from typing import NamedTuple

from nextpdf_cli.errors import HandOver

from .cascade import winners
from .computed import Style, compute
from .declarations import Declaration, parse_block
from .document import Stylesheets

# Each margin box, with how it aligns its content across and down.
MARGIN_BOXES = {
    **{f"{edge}-{at}": (at, "middle") for edge in ("top", "bottom") for at in ("left", "center", "right")},
    **{f"{edge}-{at}": ("center", at) for edge in ("left", "right") for at in ("top", "middle", "bottom")},
    **{f"{edge}-left-corner": ("right", "middle") for edge in ("top", "bottom")},
    **{f"{edge}-right-corner": ("left", "middle") for edge in ("top", "bottom")},
}


_OWN_CONTEXT = parse_block("display: flow-root")[0].value


@cache
def _defaults(across: str, down: str) -> list[Declaration]:
    return parse_block(f"text-align: {across}; vertical-align: {down}")


class PageStyle(NamedTuple):
    page: Style
    margin_boxes: dict[str, Style]


def page_style(sheets: Stylesheets, root: Style, number: int) -> PageStyle:
    facts = frozenset(("right" if number % 2 else "left", "first" if number == 1 else ""))
    known: PageStyle | None = root.memo.get((facts, sheets.paged))
    if known:
        return known
    origins = enumerate((sheets.cascade.defaults, sheets.paged))
    ranked = [(origin, rule) for origin, group in origins for sheet in group for rule in sheet.page_rules]
    ranked.sort(key=lambda pair: (pair[0], pair[1].specificity))
    rules = [rule for _, rule in ranked if rule.conditions <= facts]
    page = compute(root, winners(rule.block.declarations for rule in rules if not rule.margin_box))
    boxes = {}
    for name, (across, down) in MARGIN_BOXES.items():
        if blocks := [rule.block.declarations for rule in rules if rule.margin_box == name]:
            style = compute(page, {**winners([_defaults(across, down), *blocks]), "display": _OWN_CONTEXT})
            if style.content or style.refusal:
                boxes[name] = style
    for style in (page, *boxes.values()):
        _check(style)
    if any(page.border_widths) or (page.width, page.height, page.min_width, page.min_height) != (None,) * 4:
        raise HandOver("a border, width or height on @page")
    if any(rule.margin_box == "note-area" for rule in rules):
        raise HandOver("CSS @note-area")
    return PageStyle(*root.remember((facts, sheets.paged), PageStyle(page, boxes)))


def _check(style: Style) -> None:
    if style.refusal:
        raise HandOver(style.refusal)
    if style.counts or not style.in_flow or style.relative or style.transform:
        raise HandOver("counters, positioning or a transform in @page")
