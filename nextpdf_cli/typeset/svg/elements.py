"""Elements with their styles. They are made as they are asked for, so what is never drawn costs nothing."""

from dataclasses import replace
from functools import cached_property

from selectolax.lexbor import LexborNode

from ..css.cascade import Attributes, Cascade, Siblings, State
from ..css.matching import Tree
from . import limits
from .values import exact, length_in

# The properties that a style may set in place of an attribute, and on what (SVG 2, 7).
_GEOMETRY = {
    "rect": ("x", "y", "width", "height", "rx", "ry"),
    "image": ("x", "y", "width", "height"),
    "foreignObject": ("x", "y", "width", "height"),
    "circle": ("cx", "cy", "r"),
    "ellipse": ("cx", "cy", "rx", "ry"),
}


class Element:
    __slots__ = ("attributes", "depth", "node", "parent", "state", "style", "tag")

    def __init__(
        self, node: LexborNode, tag: str, attributes: Attributes, state: State, parent: "Element | None"
    ) -> None:
        self.node, self.tag, self.attributes = node, tag, attributes
        self.state, self.style = state, state.style
        # Within the SVG. For a copy it is the <use>.
        self.parent: Element | None = parent if parent and parent.state.in_svg else None
        self.depth: int = self.parent.depth + 1 if self.parent else 0

    @property
    def href(self) -> str:
        attributes = self.attributes
        return (attributes.get("href" if "href" in attributes else "xlink:href") or "").strip()

    def length(self, name: str, base: float, default: float = 0.0) -> float:
        """`base` is 100%."""
        length = getattr(self.style, name) if name in _GEOMETRY.get(self.tag, ()) else None
        if length is None or type(length) is str:
            length = length_in(self.attributes[name], self.style) if name in self.attributes else None
        if length is None:
            return default
        return length if type(length) is float else exact(length, base)


class Elements:
    """Those under one root, which is an <svg> or a whole page."""

    def __init__(self, root: Element, cascade: Cascade, tree: Tree) -> None:
        self.root, self._cascade, self._tree = root, cascade, tree
        self._known = {root.node.mem_id: root}
        # Kept here, so that elements have no cycles, and their document is freed at once.
        self._children: dict[Element, list[Element]] = {}
        # Some style may depend on what lies outside the root.
        self.looked_around = False

    @classmethod
    def from_top(cls, node: LexborNode, cascade: Cascade, tree: Tree) -> "Elements":
        tag, attributes = node.tag or "", node.attributes
        state = Siblings(cascade, tree, cascade.top, node.parent or node).enter(node, tag, attributes)
        return cls(Element(node, tag, attributes, state, None), cascade, tree)

    def children(self, parent: Element) -> list[Element]:
        if parent not in self._children:
            limits.check_depth(parent.depth)
            siblings, children = Siblings(self._cascade, self._tree, parent.state, parent.node), []
            for node in parent.node.iter():
                tag = node.tag
                if tag and tag[0] != "-":
                    attributes = node.attributes
                    children.append(
                        Element(node, tag, attributes, siblings.enter(node, tag, attributes), parent)
                    )
                    if len(children) > limits.MAX_ELEMENTS and parent.state.in_svg:
                        raise limits.too_much(f"{limits.MAX_ELEMENTS:,} elements")
            self._children[parent] = children
            self.looked_around |= siblings.looked_around
        return self._children[parent]

    def by_id(self, name: str) -> Element | None:
        node = self._ids.get(name)
        path = []
        while node is not None and node.mem_id not in self._known:
            path.append(node)
            node = node.parent
        if node is None:
            return None
        element = self._known[node.mem_id]
        for step in reversed(path):
            self._known.update((child.node.mem_id, child) for child in self.children(element))
            element = self._known[step.mem_id]
        return element

    def copy(self, original: Element, use: Element) -> Element:
        """SVG 2, 5.5.3: it inherits from the <use>, and no selector reaches it from outside."""
        limits.check_depth(use.depth)
        top = self._cascade.top
        if "use" not in top.memo:
            top.memo["use"] = replace(top.progress, options={}, onward={})
        if "use" not in use.state.memo:
            use.state.memo["use"] = State(use.style, top.memo["use"], in_svg=True)
        node, tag, attributes = original.node, original.tag, original.attributes
        siblings = Siblings(self._cascade, self._tree, use.state.memo["use"], node.parent or node)
        state = siblings.enter(node, tag, attributes)
        self.looked_around |= siblings.looked_around
        return Element(node, tag, attributes, state, use)

    @cached_property
    def _ids(self) -> dict[str, LexborNode]:
        return {node.id or "": node for node in reversed(self.root.node.css("[id]"))}
