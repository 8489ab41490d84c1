"""The text of a stylesheet to its rules for print."""

import re
from collections import OrderedDict, defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import tinycss2

from nextpdf_cli.errors import HandOver

from .declarations import Declaration, parse_block
from .properties import font_family, font_weight
from .selectors import Compound, parse_selectors
from .values import Invalid, Token, Tokens, Units, significant, split_commas, word

MAX_CACHED_SHEETS = 128
MAX_CACHED_CSS_CHARS = 2 << 20
MAX_SPLIT_CHARS = 50_000
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.S)
_STRUCTURE = re.compile(
    rf"""{_COMMENT.pattern}|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\\.|[{{}}]|@page\b""", re.S | re.I
)
_PSEUDO_ELEMENTS = (
    None, "before", "after", "marker", "first-line", "first-letter",
    "footnote-call", "footnote-marker", "note-call", "note-marker", "note-callback",
)  # fmt: skip
_PAGE_SPECIFICITY = {"first": (1, 0), "blank": (1, 0), "left": (0, 1), "right": (0, 1)}


@dataclass(eq=False)
class Block:
    """Most rules of a framework match nothing, so their declarations are read on first use."""

    tokens: Tokens

    @cached_property
    def declarations(self) -> list[Declaration]:
        return parse_block(self.tokens)


class Rule(NamedTuple):
    specificity: tuple[int, ...]
    order: int
    pseudo_element: str | None
    block: Block


class PageRule(NamedTuple):
    specificity: tuple[int, ...]
    conditions: frozenset[str]
    margin_box: str
    block: Block


class FontFace(NamedTuple):
    family: str
    urls: tuple[str, ...]
    weight: int | None
    style: str | None
    # It has a descriptor that we do not implement.
    refined: bool


@dataclass(eq=False)
class Sheet:
    # The first part of each selector, by a tag or class that it needs.
    starts: dict[str, list[Compound]] = field(default_factory=lambda: defaultdict(list))
    # What its selectors read: "name" for presence, "name=" for a value, and "#id".
    attributes: set[str] = field(default_factory=set)
    imports: list[str] = field(default_factory=list)
    page_rules: list[PageRule] = field(default_factory=list)
    font_faces: list[FontFace] = field(default_factory=list)
    rule_count: int = 0


_sheets: OrderedDict[str | bytes, Sheet] = OrderedDict()


def sheet_of(css: str | bytes) -> Sheet:
    sheet = _sheets[css] = _sheets.pop(css) if css in _sheets else parse_sheet(css)
    while len(_sheets) > MAX_CACHED_SHEETS or (
        len(_sheets) > 8 and sum(map(len, _sheets)) > MAX_CACHED_CSS_CHARS
    ):
        _sheets.popitem(last=False)
    return sheet


@lru_cache(maxsize=16)
def split_page_rules(css: str) -> tuple[str, str]:
    """The sheet without its @page rules, and those. Templates often put a job's data in them."""
    if "@page" not in css or "@import" in css or len(css) > MAX_SPLIT_CHARS:
        return css, ""
    rest, pages, depth, start, last_end = "", "", 0, None, 0
    for token in _STRUCTURE.finditer(css):
        if token[0].lower() == "@page":
            if depth or _COMMENT.sub("", css[last_end : token.start()]).strip():
                return css, ""
            start = token.start()
        depth += (token[0] == "{") - (token[0] == "}")
        if token[0] == "}" and depth == 0:
            rest += css[last_end : token.end()] if start is None else ""
            pages += "" if start is None else css[start : token.end()]
            start, last_end = None, token.end()
    return (rest + css[last_end:], pages) if depth == 0 and start is None else (css, "")


def without_strings(css: str) -> str:
    return _STRUCTURE.sub(lambda token: "''" if token[0][0] in "'\"" else token[0], css)


def parse_sheet(css: str | bytes) -> Sheet:
    options = {"skip_comments": True, "skip_whitespace": True}
    if isinstance(css, bytes):
        rules = tinycss2.parse_stylesheet_bytes(css, **options)[0]
    else:
        rules = tinycss2.parse_stylesheet(css, **options)
    sheet = Sheet()
    _add_rules(sheet, rules, may_import=True)
    return sheet


def _add_rules(sheet: Sheet, rules: list[Any], *, may_import: bool) -> None:
    for rule in rules:
        keyword = rule.lower_at_keyword if rule.type == "at-rule" else ""
        if rule.type == "qualified-rule":
            _add_style_rule(sheet, rule)
        elif keyword == "import":
            if may_import and not (sheet.rule_count or sheet.page_rules or sheet.font_faces):
                _add_import(sheet, significant(rule.prelude))
        elif keyword in ("layer", "counter-style", "color-profile"):
            raise HandOver(f"CSS @{keyword}")
        elif not keyword or rule.content is None:
            continue
        elif keyword == "media" and _is_for_print(significant(rule.prelude)):
            _add_rules(sheet, tinycss2.parse_rule_list(rule.content), may_import=False)
        elif keyword == "page":
            _add_page_rule(sheet, rule)
        elif keyword == "font-face":
            _add_font_face(sheet, rule)


def _is_for_print(query: Tokens) -> bool:
    """As in the other engine, a query that asks for more than a media type never holds."""
    if not query:
        return True
    parts = split_commas(query[1:] if word(query[0]) == "only" else query)
    types = [word(part[0]) if len(part) == 1 else "" for part in parts]
    return all(types) and ("print" in types or "all" in types)


def _add_style_rule(sheet: Sheet, rule: Any) -> None:
    if "&" in rule.prelude or any(token.type == "{} block" for token in rule.content):
        raise HandOver("nested CSS rules")
    block = Block(rule.content)
    for selector in parse_selectors(rule.prelude):
        if selector.pseudo_element not in _PSEUDO_ELEMENTS:
            break
        sheet.rule_count += 1
        first, last = selector.compounds[0], selector.compounds[-1]
        last.outcome = (sheet, Rule(selector.specificity, sheet.rule_count, selector.pseudo_element, block))
        sheet.starts[first.key].append(first)
        for compound in selector.compounds:
            sheet.attributes |= compound.attributes


def _url(token: Token) -> str | None:
    if token.type == "function" and token.lower_name == "url" and token.arguments:
        token = significant(token.arguments)[0]
    return str(token.value) if token.type in ("url", "string") else None


def _add_import(sheet: Sheet, prelude: Tokens) -> None:
    if any("layer" in (word(token), getattr(token, "lower_name", "")) for token in prelude):
        raise HandOver("CSS @layer")
    if prelude and (url := _url(prelude[0])) is not None and _is_for_print(prelude[1:]):
        sheet.imports.append(url)


def _add_page_rule(sheet: Sheet, rule: Any) -> None:
    for selector in split_commas(rule.prelude):
        conditions = [word(token) for token in selector[1::2]]
        if selector and word(selector[0]):
            continue  # A named page, which only `page` leads to; that is handed over.
        if selector[::2] != [":"] * len(conditions) or not set(conditions) <= set(_PAGE_SPECIFICITY):
            raise HandOver("this kind of @page selector")
        specificity = tuple(sum(_PAGE_SPECIFICITY[name][at] for name in conditions) for at in (0, 1))
        blocks = [("", rule.content)]
        for item in tinycss2.parse_blocks_contents(rule.content):
            if item.type == "at-rule" and item.content and not significant(item.prelude):
                blocks.append((item.lower_at_keyword, item.content))
        sheet.page_rules += [
            PageRule(specificity, frozenset(conditions), name, Block(tokens)) for name, tokens in blocks
        ]


def _add_font_face(sheet: Sheet, rule: Any) -> None:
    items = tinycss2.parse_blocks_contents(rule.content)
    found = {item.lower_name: significant(item.value) for item in items if item.type == "declaration"}
    if not found.get("src") or not found.get("font-family"):
        return
    refined = not {"font-feature-settings", "font-stretch", "font-variant", "unicode-range"}.isdisjoint(found)
    try:
        family = font_family(found["font-family"], Units())[0]
    except Invalid:
        return
    try:
        weight = font_weight(found["font-weight"], Units()) if "font-weight" in found else None
    except Invalid:
        weight = None
    style = word(found["font-style"][0]) if found.get("font-style") else None
    urls = tuple(url for part in split_commas(found["src"]) if part and (url := _url(part[0])))
    if isinstance(weight, str) or style not in (None, "normal", "italic", "oblique"):
        weight, style, refined = None, None, True
    sheet.font_faces.append(FontFace(family, urls, weight, style, refined))
