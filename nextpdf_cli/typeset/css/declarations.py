"""A block of declarations, as the longhands that it sets. What browsers drop is dropped here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import tinycss2

from ..faults import Gap, Place
from .properties import ALIASES, ONLY_PREFIXED, PARSERS
from .shorthands import SHORTHANDS
from .unimplemented import LACKS
from .values.tokens import Invalid, Scope, Tokens, Unimplemented, has_references, only_word, significant

WIDE_KEYWORDS = ("inherit", "initial", "unset", "revert", "revert-layer")
# Quirks Mode, 3.2: these take a number without a unit.
_BARE_PIXELS = (
    *("margin", "padding", "border", "width", "height", "min-", "max-", "top", "right", "bottom", "left"),
    *("font-size", "letter-spacing", "word-spacing", "text-indent", "vertical-align", "clip"),
)
_is_hexadecimal = re.compile("(?:[0-9a-fA-F]{3}){1,2}").fullmatch


@dataclass(frozen=True, slots=True)
class Origin:
    """Where some CSS stands."""

    # The file, or "" for the document itself.
    path: str = ""
    # The folder that its addresses are relative to.
    base: str = ""
    quirks: bool = False
    # SVG's presentation attributes, where every length may be a bare number.
    is_svg: bool = False
    is_browsers: bool = False


@dataclass(slots=True, eq=False)
class Declaration:
    name: str
    tokens: Tokens
    important: bool
    block: "Block"
    # tinycss2's node, for messages.
    written: Any
    # One of `WIDE_KEYWORDS`, or "".
    keyword: str = ""
    # It has `var()`, so the tokens are those of this property, which may be a shorthand, and are unchecked.
    waits_as: str = ""
    # The computed value, if it is the same for every element. It is in a tuple, since it may be None.
    constant: tuple[Any] | None = None

    def gap(self, lack: Unimplemented) -> Gap:
        quote = " ".join(self.written.serialize().split())[:120]
        place = Place(self.block.origin.path, self.block.line + self.written.source_line - 1)
        return Gap(
            lack.feature, quote, place if self.block.line else None, lack.way_out, lack.only_decoration
        )

    @property
    def takes_bare_pixels(self) -> bool:
        return _takes_bare_pixels(self.written.lower_name, self.block.origin)


def _takes_bare_pixels(name: str, origin: Origin) -> bool:
    return origin.is_svg or (origin.quirks and name.startswith(_BARE_PIXELS) and "radius" not in name)


class Block:
    """Parsed when a rule first matches, since most rules of a stock stylesheet never do."""

    def __init__(self, text: str, origin: Origin, line: int = 0) -> None:
        # `line` is that of the text's first character, or 0 if it is not known.
        self.text, self.origin, self.line = text, origin, line
        # What the reader of an at-rule has made of it.
        self.read_as: Any = None

    @cached_property
    def declarations(self) -> list[Declaration]:
        found: list[Declaration] = []
        for node in self.written:
            try:
                found += list(self._longhands(node))
            except Invalid:
                continue
        return found

    @cached_property
    def by_importance(self) -> dict[bool, list[Declaration]]:
        return {kind: [one for one in self.declarations if one.important == kind] for kind in (False, True)}

    @cached_property
    def has_content(self) -> bool:
        return any(declaration.name == "content" for declaration in self.declarations)

    @cached_property
    def descriptors(self) -> dict[str, Tokens]:
        """For the block of an at-rule, whose names are no properties."""
        return {node.lower_name: significant(node.value) for node in self.written}

    @property
    def written(self) -> list[Any]:
        nodes = tinycss2.parse_blocks_contents(self.text, skip_comments=True, skip_whitespace=True)
        return [node for node in nodes if node.type == "declaration"]

    def _longhands(self, node: Any) -> Iterator[Declaration]:
        tokens = significant(node.value)
        keyword = only_word(tokens) if only_word(tokens) in WIDE_KEYWORDS else ""
        if node.name.startswith("--"):
            yield Declaration(node.name, tokens, node.important, self, node, keyword)
            return
        name = ALIASES.get(node.lower_name, node.lower_name)
        if (
            not tokens
            or node.lower_name in ONLY_PREFIXED
            or not (name in PARSERS or name in SHORTHANDS or name in LACKS)
        ):
            raise Invalid
        if keyword or name in LACKS or has_references(tokens):
            waits_as = "" if keyword else name
            for longhand in SHORTHANDS[name].longhands if name in SHORTHANDS else (name,):
                yield Declaration(longhand, tokens, node.important, self, node, keyword, waits_as)
            return
        if self.origin.quirks and name.endswith("color") and _is_hexadecimal(tinycss2.serialize(tokens)):
            # Quirks Mode, 3.1.
            tokens = tinycss2.parse_component_value_list(f"#{tinycss2.serialize(tokens)}")
        bare_pixels = _takes_bare_pixels(name, self.origin)
        for longhand, part in divided(name, tokens).items():
            declaration = Declaration(longhand, part or [], node.important, self, node)
            if part is None:
                declaration.keyword = "initial"
            else:
                scope = Scope(base=self.origin.base, bare_pixels=bare_pixels)
                try:
                    value = PARSERS[longhand](part, scope)
                    declaration.constant = None if scope.consulted else (value,)
                except Unimplemented:
                    pass
            yield declaration


def divided(name: str, tokens: Tokens) -> dict[str, Tokens | None]:
    """Each longhand's tokens, or None for its initial value."""
    if not tokens:
        raise Invalid
    if name not in SHORTHANDS:
        return {name: tokens}
    parts = SHORTHANDS[name].divide(tokens)
    if not all(parts.values()):
        raise Invalid
    return {longhand: parts.get(longhand) for longhand in SHORTHANDS[name].longhands}


def is_supported(text: str) -> bool:
    """For `@supports (name: value)`, so that a stylesheet's own fallback is taken for what we lack."""
    declarations = Block(text, Origin()).declarations
    try:
        for one in declarations:
            if one.name in PARSERS and not (one.keyword or one.waits_as):
                PARSERS[one.name](one.tokens, Scope())
    except Unimplemented:
        return False
    return bool(declarations) and declarations[0].name not in LACKS
