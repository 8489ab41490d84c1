"""Gives each child of an element its state in the cascade."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from selectolax.lexbor import LexborNode

from ..style.cascade import NOTHING, Cascade, Choice, Pending, State, Step
from ..style.selectors import EMPTY, Place

Attributes = dict[str, str | None]


class Siblings:
    """Steps through the child elements of one element."""

    beside: Pending = NOTHING
    count = 0
    # Whether the last step asked something that the element's position does not answer.
    looked_inside = False

    def __init__(self, cascade: Cascade, parent: State, node: LexborNode) -> None:
        self._cascade, self._parent, self._node = cascade, parent, node

    def enter(self, node: LexborNode, tag: str, attributes: Attributes) -> State:
        self.count += 1
        choice = None if attributes or self.beside else self._parent.children.get(tag)
        if choice is None:
            choice = self._choice(tag, attributes)
        answers = tuple([self._holds(place, node) for place in choice.places]) if choice.places else ()
        step: Step = choice.steps.get(answers) or self._cascade.step(choice, answers)
        self.beside = step.beside
        return step.state

    def _choice(self, tag: str, attributes: Attributes) -> Choice:
        known = self._parent.children
        if not attributes and not self.beside:
            key: object = tag
        elif len(attributes) == 1 and "class" in attributes:
            key = (tag, attributes["class"], self.beside, None)
        else:
            return self._cascade.choice(self._parent, self.beside, tag, attributes)
        if key not in known:
            known[key] = self._cascade.choice(self._parent, self.beside, tag, attributes)
        return known[key]

    def _holds(self, place: Place, node: LexborNode) -> bool:
        if place == EMPTY:
            self.looked_inside = True
            return all(child.is_comment_node for child in node.iter(include_text=True))
        if place.of_type:
            position, total = self._typed[self.count - 1]
        elif place.from_end:
            position, total = self.count, len(self._tags)
        else:
            return place.holds(self.count)
        return place.holds(total + 1 - position if place.from_end else position)

    @cached_property
    def _tags(self) -> list[str | None]:
        return [child.tag for child in self._node.iter() if child.is_element_node]

    @cached_property
    def _typed(self) -> list[tuple[int, int]]:
        """Each element's position among those with its tag, and how many of them there are."""
        totals, seen = Counter(self._tags), Counter[str | None]()

        def positions() -> Iterator[tuple[int, int]]:
            for tag in self._tags:
                seen[tag] += 1
                yield seen[tag], totals[tag]

        return list(positions())
