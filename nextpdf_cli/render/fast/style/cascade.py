"""Matches selectors and cascades, as a state machine that is built while documents are read.

A state is all that an element passes to its children: its style, and the selectors that its ancestors
have half matched. The state of a child follows from its parent's, its tag and attributes, its place
and the sibling before it. So once a template has been seen, styling an element is a lookup.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from nextpdf_cli.errors import HandOver, JobError
from nextpdf_cli.render.faces import Face
from nextpdf_cli.render.fonts import FontBook, family_key

from ..text.font import Font
from . import hints
from .computed import Style, compute, root_parent
from .declarations import Declaration, Refusal, Value, parse_block
from .selectors import Compound, Element, Place, split_words
from .sheet import Rule, Sheet

MAX_STATES = 5000
Pending = frozenset[Compound]
NOTHING: Pending = frozenset()
_BROWSER, _HINT, _AUTHOR, _ATTRIBUTE = range(4)
_UNDECIDED = [Declaration("?", Refusal("a selector with :has(), :lang() or a combinator in brackets"), True)]
_parse_attribute = lru_cache(maxsize=1024)(parse_block)


class State:
    def __init__(self, style: Style, inside: Pending, below: Pending, cell_padding: int | None) -> None:
        self.style = style
        # Selectors that wait for a child, and for any descendant.
        self.inside, self.below = inside, below
        self.cell_padding = cell_padding
        self.pseudo: dict[str, Style] = {}
        self.children: dict[Any, Choice] = {}
        # Left to the builder of boxes.
        self.rows: dict[Any, Any] = {}


class Step(NamedTuple):
    state: State
    # Selectors that wait for the next sibling.
    beside: Pending


class Choice:
    """What is left to ask about an element's place before its state is known; mostly nothing."""

    def __init__(self, parent: State, beside: Pending, element: Element, candidates: list[Compound]) -> None:
        self.parent, self.beside, self.element, self.candidates = parent, beside, element, candidates
        self.places = tuple(dict.fromkeys(place for compound in candidates for place in compound.places))
        self.steps: dict[tuple[bool, ...], Step] = {}


class Fonts(NamedTuple):
    book: FontBook
    declared: tuple[Face, ...]
    # Families of `@font-face` that text cannot use, with the reason.
    faults: tuple[tuple[str, type[HandOver | JobError], tuple[Any, ...]], ...]


class Cascade:
    def __init__(self, defaults: Sequence[Sheet], hint: Sheet, author: Sequence[Sheet], fonts: Fonts) -> None:
        self.defaults = defaults
        self.sheets = [*defaults, hint, *author]
        origins = [_BROWSER] * len(defaults) + [_HINT] + [_AUTHOR] * len(author)
        self._ranks = {
            sheet: pair for sheet, *pair in zip(self.sheets, origins, range(len(origins)), strict=True)
        }
        self._read = {"class=", "style=", *(f"{name}=" for name in hints.ATTRIBUTES)}
        self._read.update(*(sheet.attributes for sheet in self.sheets))
        self._fonts = fonts
        self._sized_fonts: dict[tuple[object, ...], Font] = {}
        self._states: dict[tuple[object, ...], State] = {}
        self._styles: dict[tuple[object, ...], Style] = {}
        self.size = 0
        self.top = State(root_parent(self._find_font), NOTHING, NOTHING, None)

    def choice(
        self, parent: State, beside: Pending, tag: str, attributes: Mapping[str, str | None]
    ) -> Choice:
        read = self._read
        relevant = tuple(
            (name, value or "")
            if f"{name}=" in read or (name == "id" and f"#{value}" in read)
            else (name, "")
            for name, value in attributes.items()
            if f"{name}=" in read or name in read or (name == "id" and f"#{value}" in read)
        )
        key = (tag, beside, relevant)
        choice = parent.children.get(key)
        if choice is None:
            known = dict(relevant)
            element = Element(tag, known, frozenset(split_words(known.get("class", ""))), {})
            keys = {"*", tag, *(f".{name}" for name in element.classes)}
            candidates = [one for one in (*parent.inside, *parent.below, *beside) if one.key in keys]
            candidates += [
                one for sheet in self.sheets for key_ in keys for one in sheet.starts.get(key_, ())
            ]
            candidates = [compound for compound in candidates if _may_match(compound, element)]
            choice = parent.children[key] = Choice(parent, beside, element, candidates)
            self.size += 1
        return choice

    def step(self, choice: Choice, answers: tuple[bool, ...]) -> Step:
        parent = choice.parent
        element = choice.element._replace(places=dict(zip(choice.places, answers, strict=True)))
        waiting: dict[str, set[Compound]] = {" ": set(), ">": set(), "+": set(), "~": set()}
        matched: list[tuple[Sheet, Rule, bool]] = []
        for compound in choice.candidates:
            answer = compound.matches(element)
            if answer is not False and compound.following:
                following = compound.following if answer else _undecided(compound.following)
                waiting[compound.combinator].add(following)
            elif answer is not False:
                sheet, rule = compound.outcome
                matched.append((sheet, rule, bool(answer)))
        beside = frozenset((*waiting["+"], *waiting["~"], *(one for one in choice.beside if one.lasts)))
        state = self._state(
            parent, element, frozenset(matched), frozenset(waiting[">"]), parent.below | waiting[" "]
        )
        step = choice.steps[answers] = Step(state, beside or NOTHING)
        self.size += 1
        return step

    def _state(
        self, parent: State, element: Element, matched: frozenset[tuple[Sheet, Rule, bool]], *pending: Pending
    ) -> State:
        padding = hints.pixels(element.attributes.get("cellpadding")) if element.tag == "table" else None
        padding = parent.cell_padding if padding is None else padding
        written = (hints.hints(element.tag, element.attributes, padding), element.attributes.get("style", ""))
        style_key = (parent.style, matched, written)
        key = (*style_key, *pending, padding)
        if key not in self._states:
            if style_key not in self._styles:
                declared = self._cascade(matched, None, *written)
                self._styles[style_key] = compute(parent.style, declared, is_root=parent is self.top)
            state = self._states[key] = State(self._styles[style_key], pending[0], pending[1], padding)
            for name in sorted({rule.pseudo_element for _, rule, _ in matched if rule.pseudo_element}):
                if name != "marker" or state.style.display == "list-item":
                    self._add_pseudo(state, name, self._cascade(matched, name))
        return self._states[key]

    def _add_pseudo(self, state: State, name: str, declared: dict[str, Value]) -> None:
        if name.startswith("first-") and declared:
            state.style.refusal = f"CSS ::{name}"
        elif name == "marker" or "content" in declared:
            style = compute(state.style, declared)
            if name == "marker" or (style.display != "none" and (style.content or style.refusal)):
                state.pseudo[name] = style

    def _cascade(
        self,
        matched: Iterable[tuple[Sheet, Rule, bool]],
        pseudo: str | None,
        hinted: str = "",
        inline: str = "",
    ) -> dict[str, Value]:
        blocks: list[tuple[tuple[Any, ...], list[Declaration]]] = [
            ((_HINT, (), 0, 0), _parse_attribute(hinted)),
            ((_ATTRIBUTE, (), 0, 0), _parse_attribute(inline)),
        ]
        for sheet, rule, certain in matched:
            if rule.pseudo_element == pseudo and rule.block.declarations:
                origin, position = self._ranks[sheet]
                rank = (origin, rule.specificity, position, rule.order)
                blocks.append((rank, rule.block.declarations if certain else _undecided_block(pseudo)))
        return winners(block for _, block in sorted(blocks, key=lambda pair: pair[0]))

    def _find_font(self, style: Style) -> tuple[Font, HandOver | JobError | None]:
        key = (style.font_family, style.font_weight, style.font_style, style.font_size, style.letter_spacing)
        fault = None
        for family, kind, arguments in self._fonts.faults:
            if family in map(family_key, style.font_family):
                fault = kind(*arguments)
        if key not in self._sized_fonts:
            faces = self._fonts.book.chain(*key[:3], declared=self._fonts.declared)
            self._sized_fonts[key] = Font(faces, style.font_size, style.letter_spacing)
        font = self._sized_fonts[key]
        if style.font_variant_numeric != "normal" and not font.primary.even_digits:
            fault = fault or HandOver("tabular figures in a font that has others by default")
        return font, fault


def winners(blocks: Iterable[list[Declaration]]) -> dict[str, Value]:
    """The value that wins for each property, given blocks from the weakest to the strongest."""
    normal: dict[str, Value] = {}
    important: dict[str, Value] = {}
    for block in blocks:
        for name, value, is_important in block:
            (important if is_important else normal)[name] = value
    return normal | important


def _undecided_block(pseudo: str | None) -> list[Declaration]:
    refusal = _UNDECIDED[0].value
    # It might also be what displays the element, or what gives a pseudo-element its content.
    return [*_UNDECIDED, Declaration("content" if pseudo else "display", refusal, True)]


def _undecided(compound: Compound) -> Compound:
    """The same part of a selector, for when we cannot tell whether the parts before it matched."""
    if compound.doubtful is None:
        compound.doubtful = Compound(**{**vars(compound), "tests": [*compound.tests, lambda _: None]})
    return compound.doubtful


class _Unknown(dict[Place, Any]):
    def __missing__(self, _: Place) -> None:
        raise LookupError


def _may_match(compound: Compound, element: Element) -> bool:
    """Whether some place could make it match."""
    unplaced = element._replace(places=_Unknown())
    for test in compound.tests:
        try:
            if test(unplaced) is False:
                return False
        except LookupError:
            continue
    return True
