"""Selectors, as parsed by cssselect2, to chains of tests on one element each."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cssselect2 import parser
from tinycss2.nth import parse_nth

from .values import Invalid, Tokens, word


class Place(NamedTuple):
    """A question about where an element stands: is it the (step * n + offset)th of its siblings?"""

    step: int
    offset: int
    from_end: bool = False
    of_type: bool = False

    def holds(self, position: int) -> bool:
        distance = position - self.offset
        return distance % self.step == 0 and distance // self.step >= 0 if self.step else distance == 0


# Not a position, but like one it is a fact that the tag and attributes do not tell.
EMPTY = Place(0, -1)


class Element(NamedTuple):
    tag: str
    attributes: Mapping[str, str]
    classes: frozenset[str]
    places: Mapping[Place, bool]


# None means that we cannot tell.
Test = Callable[[Element], bool | None]


@dataclass(eq=False)
class Compound:
    """One element's part of a selector. `following` is the next part, after `combinator`."""

    key: str = "*"
    tests: list[Test] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    attributes: set[str] = field(default_factory=set)
    combinator: str = ""
    following: "Compound | None" = None
    outcome: Any = None
    # It follows `~`, so it waits for every later sibling.
    lasts: bool = False
    doubtful: "Compound | None" = None

    def matches(self, element: Element) -> bool | None:
        answers = [test(element) for test in self.tests]
        return False if False in answers else None if None in answers else True


class Selector(NamedTuple):
    compounds: list[Compound]
    specificity: tuple[int, int, int]
    pseudo_element: str | None


_FIRST, _LAST = Place(0, 1), Place(0, 1, from_end=True)
_FIRST_OF_TYPE, _LAST_OF_TYPE = Place(0, 1, of_type=True), Place(0, 1, from_end=True, of_type=True)
PLACES = {
    "first-child": (_FIRST,),
    "last-child": (_LAST,),
    "only-child": (_FIRST, _LAST),
    "first-of-type": (_FIRST_OF_TYPE,),
    "last-of-type": (_LAST_OF_TYPE,),
    "only-of-type": (_FIRST_OF_TYPE, _LAST_OF_TYPE),
    "empty": (EMPTY,),
}
NTH = ("nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type")
# These never hold on paper, or hold only for form controls, which are handed over.
_NEVER = frozenset(
    ("visited", "hover", "active", "focus", "focus-within", "focus-visible", "target", "target-within",
     "current", "past", "future", "playing", "paused", "seeking", "buffering", "stalled", "muted",
     "volume-locked", "user-invalid", "checked", "disabled", "host"),
)  # fmt: skip
_OPERATORS: dict[str, Callable[[str, str], bool]] = {
    "=": lambda found, wanted: found == wanted,
    "~=": lambda found, wanted: wanted in split_words(found),
    "|=": lambda found, wanted: found == wanted or found.startswith(wanted + "-"),
    "^=": lambda found, wanted: bool(wanted) and found.startswith(wanted),
    "$=": lambda found, wanted: bool(wanted) and found.endswith(wanted),
    "*=": lambda found, wanted: bool(wanted) and wanted in found,
}
split_words: Callable[[str], list[str]] = re.compile(r"[^ \t\r\n\f]+").findall


def parse_selectors(prelude: Tokens) -> list[Selector]:
    """Nothing, if any selector of the list is invalid: that drops the whole rule."""
    try:
        return [
            Selector(list(_chain(parsed.parsed_tree)), parsed.specificity, parsed.pseudo_element)
            for parsed in parser.parse(prelude)
        ]
    except (parser.SelectorError, Invalid):
        return []


def _chain(tree: Any) -> Iterator[Compound]:
    compound = Compound()
    if isinstance(tree, parser.CombinedSelector):
        earlier = list(_chain(tree.left))
        earlier[-1].combinator, earlier[-1].following = tree.combinator, compound
        compound.lasts = tree.combinator == "~"
        yield from earlier
        tree = tree.right
    for simple in tree.simple_selectors:
        compound.tests.append(_test(simple, compound))
        if isinstance(simple, parser.ClassSelector):
            compound.key = "." + simple.class_name
        elif isinstance(simple, parser.LocalNameSelector):
            compound.key = simple.lower_local_name
    yield compound


def _test(simple: Any, compound: Compound) -> Test:
    if isinstance(simple, parser.LocalNameSelector):
        return lambda element: bool(element.tag == simple.lower_local_name)
    if isinstance(simple, parser.ClassSelector):
        return lambda element: simple.class_name in element.classes
    if isinstance(simple, parser.IDSelector):
        compound.attributes.add("#" + simple.ident)
        return lambda element: bool(element.attributes.get("id") == simple.ident)
    if isinstance(simple, parser.AttributeSelector):
        compound.attributes.add(simple.lower_name + ("=" if simple.operator else ""))
        return lambda element: _attribute_matches(simple, element.attributes.get(simple.lower_name))
    if isinstance(simple, parser.PseudoClassSelector):
        return _pseudo_class(simple.name, compound)
    if isinstance(simple, parser.FunctionalPseudoClassSelector):
        return _functional(simple, compound)
    if isinstance(simple, parser.NegationSelector):
        inner = _any_of(simple.selector_list, compound)
        return lambda element: None if (answer := inner(element)) is None else not answer
    if isinstance(simple, parser.MatchesAnySelector | parser.SpecificityAdjustmentSelector):
        return _any_of(simple.selector_list, compound)
    return lambda _: None


def _attribute_matches(simple: Any, found: str | None) -> bool:
    if found is None or simple.operator is None:
        return found is not None
    if simple.case_sensitive is False:
        return _OPERATORS[simple.operator](found.lower(), simple.value.lower())
    return _OPERATORS[simple.operator](found, simple.value)


def _pseudo_class(name: str, compound: Compound) -> Test:
    if name in PLACES:
        compound.places += PLACES[name]
        return lambda element: all(element.places[place] for place in PLACES[name])
    if name in ("link", "any-link"):
        compound.attributes.add("href")
        return lambda element: element.tag == "a" and "href" in element.attributes
    if name in ("root", "scope"):
        return lambda element: element.tag == "html"
    if name in ("enabled", "local-link"):
        return lambda element: None if element.tag == "a" else False
    if name in _NEVER:
        return lambda _: False
    raise Invalid


def _functional(simple: Any, compound: Compound) -> Test:
    if simple.name == "lang" or (simple.name in NTH and "of" in map(word, simple.arguments)):
        return lambda _: None
    if simple.name not in NTH or (nth := parse_nth(simple.arguments)) is None:
        raise Invalid
    place = Place(nth[0], nth[1], "last" in simple.name, "type" in simple.name)
    compound.places.append(place)
    return lambda element: element.places[place]


def _any_of(selectors: Any, outer: Compound) -> Test:
    chains = [list(_chain(selector.parsed_tree)) for selector in selectors]
    for chain in chains:
        outer.places += chain[-1].places
        outer.attributes |= chain[-1].attributes

    def test(element: Element) -> bool | None:
        # With a combinator inside the brackets, only a miss on the last part is certain.
        answers = [chain[-1].matches(element) and (len(chain) == 1 or None) for chain in chains]
        return True if True in answers else None if None in answers else False

    return test
