"""A stylesheet, cut into its rules. Selectors and declarations are parsed only when they are needed."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import tinycss2

from ..faults import Refused
from . import hints
from .conditions import media_matches, supports
from .declarations import Block, Origin
from .selectors import InScope, Selector, parse_selectors
from .values.tokens import Invalid, Tokens, function_name, significant, url_in, within, word

_MAX_NESTING = 32
# What may hold a brace or a semicolon that means nothing.
_OPAQUE = r"""
    "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | /\*.*?(?:\*/|\Z) | \\.?
    | (?<=[uU][rR][lL])\((?!\s*["'])[^)]*+\) | [/(]"""
_to_punctuation = re.compile(rf"""(?:[^{{}};"'/\\(]++|{_OPAQUE})*+""", re.VERBOSE | re.DOTALL).match
_to_brace = re.compile(rf"""(?:[^{{}}"'/\\(]++|{_OPAQUE})*+""", re.VERBOSE | re.DOTALL).match
_blank = re.compile(r"(?:\s++|/\*.*?(?:\*/|\Z)|<!--|-->)*+", re.DOTALL).match
_AT_RULE = re.compile(r"@([\w-]*)(.*)", re.DOTALL)
_FIRST_CLASS = re.compile(r"\s*[\w-]*\.((?:[\w-]|\\[^0-9a-fA-F\s])++)(?!\\)")
_NESTED_COMMA = re.compile(r"""[(\["'/][^)\]]*,|\\,|\([^)]*\(""")
_NAMES = re.compile(r"(\[[^\]]*\])|[.#][\w-]+")


class Around(NamedTuple):
    """The at-rules around a rule that only each element can decide."""

    # The preludes of `@container`.
    queries: tuple[str, ...] = ()
    # The prelude of the nearest `@scope`.
    scope: str = ""
    # One that is not implemented.
    unsure: str = ""


@dataclass(eq=False)
class Rule:
    prelude: str
    quirks: bool
    # The rule that it is nested in.
    parent: "Rule | None" = None
    layer: tuple[str, ...] = ()
    around: Around = Around()  # noqa: RUF009
    # The places of its blocks in `Sheet.blocks`, which are also their order. Nested rules may lie between.
    blocks: list[int] = field(default_factory=list)
    # It stands for the root of an `@scope`; and these are the selectors at which that scope ends.
    is_scope: bool = False
    limits: str = ""

    @cached_property
    def selectors(self) -> tuple[Selector, ...]:
        if self.parent and not self.parent.selectors:
            return ()
        if self.parent and not self.prelude:
            return self.parent.selectors
        parents = self.parent.selectors if self.parent else ()
        root = self.parent
        while root and not root.prelude:
            root = root.parent
        if not (root and root.is_scope):
            return self._parsed(self.prelude, parents)
        # CSS Cascade 6, 2.5: `:scope` is as `&`, with the weight of a pseudo-class.
        found = self._parsed(self.prelude.replace(":scope", "&:defined"), parents)
        if not root.limits:
            return found
        limit = InScope(parents, self._parsed(root.limits.replace(":scope", "&"), parents))
        return tuple(selector.also(limit) for selector in found)

    def _parsed(self, text: str, parents: tuple[Selector, ...]) -> tuple[Selector, ...]:
        if self.quirks:
            # Quirks mode ignores the case of classes and ids.
            text = _NAMES.sub(lambda found: found[1] or found[0].lower(), text)
        return parse_selectors(tinycss2.parse_component_value_list(text), parents)

    def first_classes(self) -> set[str] | None:
        """Classes of which the document must have one, or None if that takes parsing to tell."""
        if self.parent:
            return self.parent.first_classes() if "&" not in self.prelude.removeprefix("&") else None
        if "," in self.prelude and _NESTED_COMMA.search(self.prelude):
            return None
        found = [_FIRST_CLASS.match(part) for part in self.prelude.split(",")]
        names = {re.sub(r"\\(.)", r"\1", one[1]) if "\\" in one[1] else one[1] for one in found if one}
        if None in found:
            return None
        return {name.lower() for name in names} if self.quirks else names


@dataclass(frozen=True, slots=True)
class Import:
    url: str
    layer: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AtRule:
    """One whose body is declarations: `@font-face`, `@property`, `@counter-style`, `@page` or a margin's."""

    name: str
    prelude: str
    block: int
    # For a margin's rule, the selector of its page.
    page: str = ""


@dataclass(eq=False)
class Outline:
    """All of a sheet but its declarations. Sheets that differ only in those share one."""

    rules: list[Rule] = field(default_factory=list)
    at_rules: list[AtRule] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    layers: list[tuple[str, ...]] = field(default_factory=list)

    @cached_property
    def at_rule_names(self) -> frozenset[str]:
        return frozenset(rule.name for rule in self.at_rules)


@dataclass(eq=False)
class Sheet:
    # A variation has its model's.
    text: str
    origin: Origin
    outline: Outline
    blocks: list[Block]
    # Where each block starts in the text. Empty for a variation, which is no model for others.
    starts: list[int]
    # Those that some `attr()` with a type may read.
    typed_attributes: frozenset[str] = frozenset()
    # For a variation, the places of the blocks that are not its model's.
    varied: tuple[int, ...] = ()
    # Its text before the first block that was last varied. The next variation likely begins alike.
    _usual_start: str = ""

    @cached_property
    def layers_alone(self) -> "Sheet":
        return Sheet("", self.origin, Outline(layers=self.outline.layers), [], [])

    def variation(self, text: str, new_block: Callable[[str, Origin, int], Block]) -> "Sheet | None":
        """The sheet of a text that differs from this one's only within blocks.

        That is so where a job's colour is printed into a large stylesheet.
        """
        if not self._usual_start and text == self.text:
            return self
        at = other_at = len(self._usual_start) if text.startswith(self._usual_start) else 0
        blocks, typed = list(self.blocks), self.typed_attributes
        varied: list[int] = []
        for _ in range(256):
            same = _same_length(self.text, at, text, other_at)
            if at + same == len(self.text) and other_at + same == len(text):
                if not varied:
                    return self
                if len(self._usual_start) != self.starts[varied[0]]:
                    self._usual_start = self.text[: self.starts[varied[0]]]
                return Sheet(self.text, self.origin, self.outline, blocks, [], typed, tuple(varied))
            index = bisect_right(self.starts, at + same) - 1
            if index < 0 or self.starts[index] < at:
                return None
            start, block = self.starts[index], blocks[index]
            other_start = start - at + other_at
            at, other_at = start + len(block.text), _end(_to_brace(text, other_start))
            if not self.text.startswith("}", at) or not text.startswith("}", other_at):
                return None
            blocks[index] = new_block(text[other_start:other_at], self.origin, block.line)
            varied.append(index)
            typed |= hints.typed_attributes(blocks[index].text)
        return None


def _end(found: re.Match[str] | None) -> int:
    assert found  # These patterns match the empty text too.
    return found.end()


def _same_length(one: str, at: int, other: str, other_at: int) -> int:
    """How far two texts agree from these offsets."""
    same, step = 0, 1 << 14
    while step:
        piece = one[at + same : at + same + step]
        if len(piece) == step and other.startswith(piece, other_at + same):
            same += step
        else:
            step >>= 1
    return same


def parse_sheet(text: str, origin: Origin) -> Sheet:
    reader = _Reader(text, origin)
    at = 0
    while at < len(text):
        at = reader.read(at, _Context())
    return Sheet(text, origin, reader.outline, reader.blocks, reader.starts, hints.typed_attributes(text))


@dataclass(frozen=True, slots=True)
class _Context:
    depth: int = 0
    applies: bool = True
    layer: tuple[str, ...] = ()
    around: Around = Around()  # noqa: RUF009
    # The rule that declarations here belong to, or the selector of the page that they do.
    rule: Rule | None = None
    page: str | None = None

    def inner(self, **changes: Any) -> "_Context":
        return replace(self, depth=self.depth + 1, **changes)


class _Reader:
    def __init__(self, text: str, origin: Origin) -> None:
        self._text, self._origin = text, origin
        self.outline, self.blocks, self.starts = Outline(), list[Block](), list[int]()
        self._line = 1

    def read(self, at: int, context: _Context) -> int:
        """Reads to the end of the enclosing block, and gives the offset after it."""
        text = self._text
        if context.depth > _MAX_NESTING:
            raise Refused(f"a stylesheet's rules are nested deeper than the limit of {_MAX_NESTING}")
        takes_declarations = context.rule is not None or context.page is not None
        if takes_declarations and not text.startswith("{", end := _end(_to_brace(text, at))):
            self._add_declarations(at, end, context)
            return end + 1
        run_start = at
        while True:
            start = _end(_blank(text, at))
            end = _end(_to_punctuation(text, start))
            is_at_rule = text.startswith("@", start)
            # CSS Syntax 3, 5.4.3: stray punctuation becomes part of the next selector, and spoils it.
            stray = (";",) if context.depth else (";", "}")
            while not (is_at_rule or takes_declarations) and text.startswith(stray, end):
                end = _end(_to_punctuation(text, end + 1))
            mark = text[end : end + 1]
            if mark != ";" and takes_declarations:
                self._add_declarations(run_start, start if mark == "{" else end, context)
            if mark == "{":
                run_start = at = self._read_block(text[start:end], end + 1, context)
                continue
            if is_at_rule and context.applies:
                self._statement(text[start:end], context)
            at = end + 1
            if mark != ";":
                return at

    def _block(self, start: int, end: int) -> int:
        self._line += self._text.count("\n", self.starts[-1] if self.starts else 0, start)
        self.starts.append(start)
        self.blocks.append(Block(self._text[start:end], self._origin, self._line if self._origin.path else 0))
        return len(self.blocks) - 1

    def _add_declarations(self, start: int, end: int, context: _Context) -> None:
        if context.applies and context.rule:
            context.rule.blocks.append(self._block(start, end))
        elif context.applies and context.page is not None:
            self.outline.at_rules.append(AtRule("page", context.page, self._block(start, end)))

    def _rule(self, prelude: str, context: _Context) -> _Context:
        rule = Rule(prelude, self._origin.quirks, context.rule, context.layer, context.around)
        if context.applies:
            self.outline.rules.append(rule)
        return _Context(context.depth + 1, context.applies, context.layer, context.around, rule)

    def _read_block(self, prelude: str, at: int, context: _Context) -> int:
        found = _AT_RULE.match(prelude)
        if not found:
            return self.read(at, self._rule(prelude.strip() or "?", context))
        name, rest = found[1].lower(), found[2].strip()
        if name in ("font-face", "property", "counter-style") or context.page is not None:
            end = _end(_to_brace(self._text, at))
            if context.applies:
                self.outline.at_rules.append(AtRule(name, rest, self._block(at, end), context.page or ""))
            return self.read(end, context.inner(applies=False, rule=None, page=None))
        tokens = tinycss2.parse_component_value_list(rest)
        if name == "page":
            return self.read(at, context.inner(rule=None, page=rest))
        if name == "layer":
            inner = context.inner(layer=self._declare_layer(rest, context))
        elif name == "scope":
            return self.read(at, self._scope(rest, tokens, context))
        elif name == "container":
            around = context.around._replace(queries=(*context.around.queries, rest))
            if any(function_name(token) == "style" for token in within(tokens)):
                around = context.around._replace(unsure="@container style()")
            inner = context.inner(around=around)
        else:
            holds = media_matches(tokens) if name == "media" else name == "supports" and supports(tokens)
            inner = context.inner(applies=context.applies and holds)
        return self.read(at, self._rule("", inner) if context.rule else inner)

    def _scope(self, prelude: str, tokens: Tokens, context: _Context) -> _Context:
        """Its rules are read as nested in one for its root, which adds no specificity."""
        tokens = significant(tokens)
        if not tokens or tokens[0].type != "() block":
            return context.inner(around=context.around._replace(unsure="@scope with no selector"))
        root, *limits = (tinycss2.serialize(token.content) for token in tokens if token.type == "() block")
        inner = self._rule(f":where({root})", context.inner(around=context.around._replace(scope=prelude)))
        assert inner.rule
        inner.rule.is_scope, inner.rule.limits = True, "".join(limits[:1])
        return inner

    def _declare_layer(self, name: str, context: _Context) -> tuple[str, ...]:
        # One without a name is unlike any other.
        path = (
            name.strip().split(".") if name.strip() else [f" {id(self.outline)} {len(self.outline.layers)}"]
        )
        if context.applies:
            self.outline.layers.append((*context.layer, *path))
        return (*context.layer, *path)

    def _statement(self, prelude: str, context: _Context) -> None:
        found = _AT_RULE.match(prelude)
        assert found
        if found[1].lower() == "layer":
            for name in found[2].split(","):
                self._declare_layer(name, context)
        elif found[1].lower() == "import" and not (self.blocks or context.depth):
            try:
                self._import(significant(tinycss2.parse_component_value_list(found[2])), context)
            except (Invalid, IndexError):
                return

    def _import(self, tokens: Tokens, context: _Context) -> None:
        first = tokens.pop(0)
        url, layer = first.value if first.type == "string" else url_in(first), context.layer
        if tokens and "layer" in (word(tokens[0]), function_name(tokens[0])):
            layer = self._declare_layer(tinycss2.serialize(getattr(tokens.pop(0), "arguments", [])), context)
        if tokens and function_name(tokens[0]) == "supports":
            arguments = tokens.pop(0).arguments
            if not supports([tinycss2.ast.ParenthesesBlock(0, 0, arguments)]):
                return
        if url and media_matches(tokens):
            self.outline.imports.append(Import(url, layer))
