"""Gives each element its style (CSS Cascade 5, 6). Once a template has been seen, that is a lookup."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from ..faults import Gap, Place
from . import hints
from .compute import Surroundings, compute
from .conditions import container_matches
from .declarations import Block, Declaration, Origin
from .matcher import NOTHING, Hit, Hits, Match, Matcher, Option, Progress, Waiting
from .matching import Question, Tree, children_of
from .properties import FLOW_RELATIVE
from .selectors import Nth
from .sheet import Sheet
from .style import Style

Attributes = dict[str, str | None]
# Ranks below and above every layer.
_HINTS, _STYLE_ATTRIBUTE = -1, 1 << 30
_BROWSER = -2
_FLOW_RELATIVE_OF = {physical: logical for logical, physical in FLOW_RELATIVE["ltr"].items()}


class Ranked(NamedTuple):
    """A block, with its cascade layer or one of the ranks above."""

    layer: int
    block: Block


@dataclass(eq=False)
class State:
    """All that an element passes to its children."""

    style: Style
    progress: Progress
    pseudo: dict[str, Style] = field(default_factory=dict)
    # What `::first-line` and `::first-letter` declare, since what they inherit from is not known yet.
    firsts: dict[str, tuple[Ranked, ...]] = field(default_factory=dict)
    # What the nearest table's attributes give to its cells.
    cell_hints: str = ""
    in_svg: bool = False
    # Rules that might apply, where we cannot tell.
    gaps: tuple[Gap, ...] = ()
    choices: "dict[object, _Choice]" = field(default_factory=dict)
    # Left to the builder of boxes.
    memo: dict[Any, Any] = field(default_factory=dict)


class Top(NamedTuple):
    """What a document's root element inherits from, and what all its styles are computed in."""

    style: Style
    surroundings: Surroundings


class _Step(NamedTuple):
    state: State
    beside: Waiting


@dataclass(eq=False, slots=True)
class _Choice:
    """A child with this tag and these attributes. `steps` are by the answers to its questions."""

    option: Option
    tag: str
    attributes: Attributes
    questions: tuple[Question, ...]
    steps: dict[int, _Step]


class Styles:
    """The styles of documents whose sheets have the same outlines."""

    def __init__(self, matcher: Matcher, quirks: bool) -> None:
        self.matcher, self.quirks = matcher, quirks
        self._styles: dict[tuple[object, ...], Style] = {}
        self._blocks: dict[tuple[str, Origin], Block] = {}
        # What a cascade's states begin as. Sheets that differ in a few blocks have most of them in common.
        self.beginnings: dict[tuple[object, ...], State] = {}
        self.tops: dict[tuple[object, ...], Top] = {}
        # How many choices the cascades have remembered.
        self.choice_count = 0

    @property
    def size(self) -> int:
        return self.matcher.size + 4 * len(self._styles) + len(self.beginnings) + self.choice_count

    def block(self, text: str, origin: Origin) -> Block:
        if (text, origin) not in self._blocks:
            self._blocks[text, origin] = Block(text, origin)
        return self._blocks[text, origin]

    def style(
        self, parent: Style, blocks: tuple[Ranked, ...], surroundings: Surroundings, is_root: bool = False
    ) -> Style:
        key = (parent, blocks, is_root)
        style = self._styles.get(key)
        if style is None:
            style = self._styles[key] = compute(parent, winners(blocks), surroundings, is_root)
        return style


class Cascade:
    def __init__(self, styles: Styles, sheets: Sequence[Sheet], top: Top, base: str) -> None:
        self._styles, self._sheets, self.surroundings = styles, sheets, top.surroundings
        self.quirks = styles.quirks
        self._states: dict[tuple[object, ...], State] = {}
        self._base = base
        self.top = State(top.style, styles.matcher.top)
        self._typed = frozenset[str]().union(*(sheet.typed_attributes for sheet in sheets))
        self._varied = {
            (at, block): sheet.blocks[block] for at, sheet in enumerate(sheets) for block in sheet.varied
        }
        # Some element of some document has been a query container.
        self.has_containers = False

    def style_under(self, parent: Style, blocks: tuple[Ranked, ...]) -> Style:
        return self._styles.style(parent, blocks, self.surroundings)

    def choice(self, parent: State, beside: Waiting, tag: str, attributes: Attributes) -> _Choice:
        matcher = self._styles.matcher
        read = matcher.read(attributes)
        hinted = hints.SVG_ATTRIBUTES if parent.in_svg else hints.attributes_of(tag)
        hinted |= self._typed_attributes(attributes)
        relevant = read | {name: value for name, value in attributes.items() if name in hinted}
        is_whole = relevant == attributes
        key = (tag, beside, *(attributes if is_whole else relevant).items())
        choice = parent.choices.get(key)
        if choice is None:
            option = matcher.option(parent.progress, beside, tag, read)
            choice = parent.choices[key] = _Choice(option, tag, relevant, option.questions, {})
            self._styles.choice_count += 1
        if not attributes and not beside:
            parent.choices[tag] = choice
        return choice

    def step(self, parent: State, choice: _Choice, answers: int) -> _Step:
        match = self._styles.matcher.match(choice.option, answers)
        tag, attributes = choice.tag, choice.attributes
        in_svg = parent.in_svg or tag == "svg"
        cell_hints = hints.for_cells(attributes) if tag == "table" else parent.cell_hints
        hinted = (
            hints.for_svg(tag, attributes, parent.in_svg) if in_svg else hints.of(tag, attributes, cell_hints)
        )
        if typed := self._typed_attributes(attributes):
            hinted = hints.for_attr(typed, attributes) + hinted
        own = attributes.get("style") or ""
        key = (parent.style, match.hits, match.progress, hinted, own, cell_hints, in_svg)
        state = self._states.get(key)
        if state is None:
            varied = [(place, block) for place, block in self._varied.items() if place in match.hits.places]
            shared = (key, self._base, *varied)
            first = self._styles.beginnings.get(shared)
            if first is None:
                first = self._styles.beginnings[shared] = self._beginning(parent, match, hinted, own, in_svg)
            state = State(
                first.style, match.progress, first.pseudo, first.firsts, cell_hints, in_svg, first.gaps
            )
            self._states[key] = state
            self.has_containers |= state.style.container_type != "normal"
        step = choice.steps[answers] = _Step(state, match.beside)
        return step

    def _beginning(self, parent: State, match: Match, hinted: str, own: str, in_svg: bool) -> State:
        """`hinted` is the CSS that the element's attributes stand for, and `own` its `style`."""
        blocks = self._ranked(match.hits.own, parent.style)
        if hinted:
            origin = Origin("", self._base, is_svg=in_svg)
            at = sum(one.layer == _BROWSER for one in blocks)
            blocks.insert(at, Ranked(_HINTS, self._styles.block(hinted, origin)))
        if own:
            # Chromium reads the `style` of an SVG element in quirks mode, so `font-size:12` counts.
            origin = Origin("", self._base, quirks=in_svg or self.quirks)
            blocks.append(Ranked(_STYLE_ATTRIBUTE, self._styles.block(own, origin)))
        style = self._styles.style(parent.style, tuple(blocks), self.surroundings, parent is self.top)
        state = State(style, match.progress)
        self._add_pseudo_elements(state, match.hits)
        state.gaps = (*self._unsure(match.hits.doubtful), *(() if in_svg else _svg_effects(state)))
        return state

    def _typed_attributes(self, attributes: Attributes) -> frozenset[str]:
        own = attributes.get("style") or ""
        return self._typed | hints.typed_attributes(own) if "attr(" in own else self._typed

    def _ranked(self, hits: Sequence[Hit], parent: Style) -> list[Ranked]:
        return [
            Ranked(hit.layer if hit.is_authors else _BROWSER, self._sheets[hit.sheet].blocks[hit.block])
            for hit in hits
            if not hit.around.queries
            or all(container_matches(query, parent.containers) for query in hit.around.queries)
        ]

    def _add_pseudo_elements(self, state: State, hits: Hits) -> None:
        for name, own in hits.by_pseudo_element.items():
            if name in ("before", "after"):
                style = self._generated_style(own, state.style)
                if style and style.display != "none" and (style.gaps or not isinstance(style.content, str)):
                    state.pseudo[name] = style
                continue
            blocks = tuple(self._ranked(own, state.style))
            if name.startswith("first-"):
                if any(block.declarations for _, block in blocks):
                    state.firsts[name] = blocks
            elif name == "placeholder" or state.style.display == "list-item":
                state.pseudo[name] = self.style_under(state.style, blocks)

    def _generated_style(self, hits: Sequence[Hit], parent: Style) -> Style | None:
        """None if no rule gives it content. Frameworks give every element a `::before`, for `box-sizing`."""
        giving = [hit for hit in hits if self._sheets[hit.sheet].blocks[hit.block].has_content]
        if not (giving and self._ranked(giving, parent)):
            return None
        return self.style_under(parent, tuple(self._ranked(hits, parent)))

    def _unsure(self, hits: Sequence[Hit]) -> Iterator[Gap]:
        """For each rule of which we cannot tell whether it applies, or whether it wins."""
        scopes: dict[tuple[object, ...], str] = {}
        for hit in hits:
            block, feature = self._sheets[hit.sheet].blocks[hit.block], hit.around.unsure
            # CSS Cascade 6, 6.1: of two scopes, the one whose root is nearer would win.
            for declaration in block.declarations if hit.is_scoped else ():
                tie = (hit.layer, hit.specificity, hit.pseudo_element, declaration.name)
                if scopes.setdefault(tie, hit.around.scope) != hit.around.scope:
                    feature = "@scope that ties with another"
            if feature:
                place = Place(block.origin.path, block.line) if block.line else None
                yield Gap(f"CSS {feature}", feature, place, "use a class")


def _svg_effects(state: State) -> Iterator[Gap]:
    """An SVG's <mask> and <filter> work only within an SVG."""
    for style in (state.style, *state.pseudo.values()):
        if style.mask_element:
            yield Gap("CSS mask-image: url(#…) on HTML", way_out="name an image file, or a gradient")
        if style.filter:
            yield Gap("CSS filter", only_decoration=True)


def winners(blocks: Sequence[Ranked]) -> dict[str, Declaration]:
    """Each property's declaration, from the weakest to the strongest. So must the blocks run."""
    layers = [list(layer) for _, layer in groupby(blocks, lambda ranked: ranked.layer)]
    own = [layer for layer in layers if layer[0].layer == _STYLE_ATTRIBUTE]
    browsers = [layer for layer in layers if layer[0].layer == _BROWSER]
    authors = [layer for layer in layers if _BROWSER < layer[0].layer < _STYLE_ATTRIBUTE]
    found: dict[str, Declaration] = {}
    defaults: Mapping[str, Declaration] = {}
    for important, ordered in ((False, layers), (True, [*reversed(authors), *own, *browsers])):
        for layer in ordered:
            declarations = [one for ranked in layer for one in ranked.block.by_importance[important]]
            below = dict(found) if "revert-layer" in [one.keyword for one in declarations] else found
            for declaration in declarations:
                name = declaration.name
                found.pop(name, None)
                if declaration.keyword not in ("revert", "revert-layer"):
                    found[name] = declaration
                    continue
                earlier = defaults if declaration.keyword == "revert" else below
                # The default styles say `padding-inline-start` where an author reverts `padding-left`.
                for one in (_FLOW_RELATIVE_OF.get(name, name), name):
                    found.pop(one, None)
                    if one in earlier:
                        found[one] = earlier[one]
            if layer[0].layer == _BROWSER and not important:
                defaults = dict(found)
    return found


class Siblings:
    """Steps through the child elements of one element."""

    beside = NOTHING
    count = 0
    # Whether a step has asked something that the element's position does not answer.
    looked_around = False
    _total = 0

    def __init__(self, cascade: Cascade, tree: Tree, parent: State, node: LexborNode) -> None:
        self._cascade, self._tree, self._parent, self._node = cascade, tree, parent, node

    def enter(self, node: LexborNode, tag: str, attributes: Attributes) -> State:
        self.count += 1
        beside, parent = self.beside, self._parent
        choice = parent.choices.get((tag, beside, *attributes.items()) if attributes or beside else tag)
        if choice is None:
            choice = self._cascade.choice(parent, beside, tag, attributes)
        answers = self._answers(choice.questions, node) if choice.questions else 0
        state, self.beside = choice.steps.get(answers) or self._cascade.step(parent, choice, answers)
        return state

    def _answers(self, questions: tuple[Question, ...], node: LexborNode) -> int:
        answers, bit = 0, 1
        for question in questions:
            if type(question) is not Nth or question.among:
                self.looked_around = True
                holds = self._tree.answer(question, node)
            elif question.of_type:
                holds = self._tree.answer(question, node)
            elif question.from_end:
                self._total = self._total or len(children_of(self._node))
                holds = question.holds(self._total + 1 - self.count)
            else:
                holds = question.holds(self.count)
            answers += bit * holds
            bit <<= 1
        return answers
