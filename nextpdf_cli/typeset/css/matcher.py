"""Matches selectors from left to right, as a state machine that is built while documents are read.

A `Progress` is the selectors that an element's ancestors have half matched. What a child matches follows
from that, its tag and attributes, the sibling before it, and a few questions about its place.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .matching import CASELESS_ATTRIBUTES, STATE_ATTRIBUTES, Element, Question, element_of, matches
from .selectors import PSEUDO_ELEMENTS, Attribute, Compound, Selector, Specificity
from .sheet import Around, Outline, Rule

_ATTRIBUTE = re.compile(r"\[\s*([\w:-]+)\s*([^\]\s]?)")
_ID = re.compile(r"#([\w-]+)(\\?)")


class Placed(NamedTuple):
    """A sheet's outline, in a document."""

    outline: Outline
    # The layer that `@import` put it in.
    layer: tuple[str, ...] = ()
    is_browsers: bool = False


class Hit(NamedTuple):
    """A block that applies. Hits sort from the weakest to the strongest."""

    is_authors: bool
    layer: int
    specificity: Specificity
    is_scoped: bool
    sheet: int
    block: int
    pseudo_element: str
    around: Around


class Hits:
    """All that applies to an element. There is one for each set of hits, so it is compared by identity."""

    def __init__(self, hits: Sequence[Hit]) -> None:
        self.own = [hit for hit in hits if not (hit.pseudo_element or hit.around.unsure)]
        self.by_pseudo_element: dict[str, list[Hit]] = {}
        for hit in hits:
            if hit.pseudo_element and not hit.around.unsure:
                self.by_pseudo_element.setdefault(hit.pseudo_element, []).append(hit)
        # Each one's sheet and block.
        self.places = frozenset((hit.sheet, hit.block) for hit in hits)
        # It may not be known whether these apply, or whether they win.
        self.doubtful = [hit for hit in hits if hit.is_scoped or hit.around.unsure]


@dataclass(eq=False, slots=True)
class _Link:
    """One compound of a selector, and the way on from it."""

    compound: Compound
    following: "_Link | None"
    hits: tuple[Hit, ...]
    key: str


Waiting = frozenset[_Link]
NOTHING: Waiting = frozenset()


class _Index(dict[str, list[_Link]]):
    def add(self, links: Iterable[_Link]) -> "_Index":
        for link in links:
            self.setdefault(link.key, []).append(link)
        return self


class _Tier(NamedTuple):
    """What one ancestor left waiting for any descendant."""

    links: Waiting
    by_key: _Index


@dataclass(eq=False)
class Progress:
    for_children: _Index
    tiers: tuple[_Tier, ...]
    options: "dict[tuple[object, ...], Option]" = field(default_factory=dict)
    onward: "dict[tuple[Waiting, Waiting], Progress]" = field(default_factory=dict)


class Match(NamedTuple):
    hits: Hits
    progress: Progress
    # What waits for the next sibling.
    beside: Waiting


@dataclass(eq=False)
class Option:
    """What is left to ask about an element before its match is known; mostly nothing."""

    parent: Progress
    beside: Waiting
    element: Element
    candidates: list[_Link]
    questions: tuple[Question, ...]
    # By the answers, with one bit for each question.
    matches: dict[int, Match] = field(default_factory=dict)


class Matcher:
    def __init__(self, sheets: Sequence[Placed], quirks: bool) -> None:
        self._sheets, self._quirks = sheets, quirks
        self._layers = _layer_ranks(sheets)
        self._starts = _Index()
        self._unparsed: dict[str, list[tuple[int, Rule]]] = {}
        self._parsed: set[tuple[int, Rule]] = set()
        for at, sheet in enumerate(sheets):
            for rule in sheet.outline.rules:
                classes = rule.first_classes()
                if classes is None:
                    self._add_rule(at, rule)
                for name in classes or ():
                    self._unparsed.setdefault(name, []).append((at, rule))
        preludes = " ".join(rule.prelude for sheet in sheets for rule in sheet.outline.rules)
        tested = _ATTRIBUTE.findall(preludes)
        # Attributes whose values a selector reads, and those of which it asks only that they be there.
        self.valued = {"class", *(name.lower() for name, operator in tested if operator)}
        self.named = {*STATE_ATTRIBUTES, *(name.lower() for name, _ in tested)}
        ids = _ID.findall(preludes)
        self.ids = {name.lower() for name, _ in ids}
        if any(escape for _, escape in ids) or "#\\" in preludes:
            self.valued.add("id")
        self._hits: dict[frozenset[Hit], Hits] = {}
        self.top = Progress(_Index(), ())
        self.size = 0

    def read(self, attributes: Mapping[str, str | None]) -> dict[str, str | None]:
        """The attributes that some selector can tell apart."""
        found = {}
        for name, value in attributes.items():
            if name.lower() in self.valued or (name == "id" and (value or "").lower() in self.ids):
                found[name] = value
            elif name.lower() in self.named:
                found[name] = ""
        return found

    def option(
        self, parent: Progress, beside: Waiting, tag: str, attributes: Mapping[str, str | None]
    ) -> Option:
        key = (tag, beside, *attributes.items())
        option = parent.options.get(key)
        if option is None:
            element = element_of(tag, attributes, parent is self.top, self._quirks)
            for name in element.classes:
                for at, rule in self._unparsed.pop(name, ()):
                    self._add_rule(at, rule)
            indexes = (
                self._starts,
                parent.for_children,
                _Index().add(beside),
                *(tier.by_key for tier in parent.tiers),
            )
            questions: dict[Question, None] = {}
            candidates = []
            for link in (one for key in _keys_of(element) for index in indexes for one in index.get(key, ())):
                asked: list[Question] = []
                if matches(link.compound, element, asked.append) is not False:
                    candidates.append(link)
                    questions.update(dict.fromkeys(asked))
            option = parent.options[key] = Option(parent, beside, element, candidates, tuple(questions))
            self.size += 1
        return option

    def match(self, option: Option, answers: int) -> Match:
        if answers in option.matches:
            return option.matches[answers]
        known = {question: bool(answers >> at & 1) for at, question in enumerate(option.questions)}
        waiting: dict[str, set[_Link]] = {" ": set(), ">": set(), "+": set(), "~": set()}
        hits: set[Hit] = set()
        for link in option.candidates:
            if matches(link.compound, option.element, known.get):
                hits.update(link.hits)
                if link.following:
                    waiting[link.following.compound.combinator].add(link.following)
        lasting = (link for link in option.beside if link.compound.combinator == "~")
        beside = frozenset((*waiting["+"], *waiting["~"], *lasting)) or NOTHING
        progress = self._onward(option.parent, frozenset(waiting[">"]), waiting[" "])
        if (key := frozenset(hits)) not in self._hits:
            self._hits[key] = Hits(sorted(hits))
        match = option.matches[answers] = Match(self._hits[key], progress, beside)
        self.size += 1
        return match

    def _onward(self, parent: Progress, for_children: Waiting, for_descendants: set[_Link]) -> Progress:
        added = frozenset(
            one for one in for_descendants if not any(one in tier.links for tier in parent.tiers)
        )
        if not (added or for_children or parent.for_children or parent is self.top):
            return parent
        if (for_children, added) not in parent.onward:
            tiers = (*parent.tiers, _Tier(added, _Index().add(added))) if added else parent.tiers
            parent.onward[for_children, added] = Progress(_Index().add(for_children), tiers)
        return parent.onward[for_children, added]

    def _add_rule(self, at: int, rule: Rule) -> None:
        if (at, rule) in self._parsed or not rule.blocks:
            return
        self._parsed.add((at, rule))
        self._starts.add(
            self._chain(at, rule, selector)
            for selector in rule.selectors
            if selector.pseudo_element in ("", *PSEUDO_ELEMENTS)
        )

    def _chain(self, at: int, rule: Rule, selector: Selector) -> _Link:
        sheet = self._sheets[at]
        layer, is_scoped = self._layers[sheet.layer + rule.layer], bool(rule.around.scope)
        rank = (not sheet.is_browsers, layer, selector.specificity, is_scoped, at)
        hits = tuple(Hit(*rank, block, selector.pseudo_element, rule.around) for block in rule.blocks)
        *earlier, last = selector.compounds
        link = _Link(last, None, hits, _key_of(last))
        for compound in reversed(earlier):
            link = _Link(compound, link, (), _key_of(compound))
        return link


def _key_of(compound: Compound) -> str:
    """One of the keys of each element that can match, and the rarest."""
    if compound.ids or compound.classes:
        return f"#{compound.ids[0]}" if compound.ids else f".{compound.classes[0]}"
    tested = next((one for one in compound.conditions if isinstance(one, Attribute)), None)
    if (
        tested
        and tested.operator == "="
        and not tested.ignores_case
        and tested.name not in CASELESS_ATTRIBUTES
    ):
        return f"[{tested.name}={tested.value}"
    return compound.tag or (f"[{tested.name}" if tested else "*")


def _keys_of(element: Element) -> list[str]:
    keys = [
        "*",
        element.tag,
        f"#{element.attributes.get('id', '')}",
        *(f".{name}" for name in element.classes),
    ]
    return keys + [
        key for name, value in element.attributes.items() for key in (f"[{name}", f"[{name}={value}")
    ]


def _layer_ranks(sheets: Sequence[Placed]) -> dict[tuple[str, ...], int]:
    """CSS Cascade 5, 6.4.3: in the order of their first mention, and each after its own sublayers."""
    first: dict[tuple[str, ...], int] = {(): 0}
    for sheet in sheets:
        for path in (sheet.layer, *(sheet.layer + layer for layer in sheet.outline.layers)):
            for length in range(len(path)):
                first.setdefault(path[: length + 1], len(first))
    ordered = sorted(first, key=lambda path: [*(first[path[: n + 1]] for n in range(len(path))), len(first)])
    return {path: rank for rank, path in enumerate(ordered)}
