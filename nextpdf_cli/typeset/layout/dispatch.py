"""The one place that knows every algorithm."""

from collections.abc import Callable, Hashable

from msgspec import Struct

from ..boxes.model import BLOCK, COLUMNS, FLEX, GRID, REPLACED, TABLE, TURNED, Box, Widths
from . import block, columns, flex, grid, solid, table
from .floats import SLACK
from .model import CONTENT, GIVEN, GIVEN_INDEFINITE, OWN, Constraints, Context, Fragment
from .plain_blocks import plain_block
from .plain_lines import plain_widths
from .sizes import relative_shift


class _Algorithm(Struct, frozen=True):
    lay_out: Callable[[Context, Box, Constraints], Fragment]
    content_widths: Callable[[Context, Box], Widths]


_ALGORITHMS = {
    BLOCK: _Algorithm(block.lay_out, block.content_widths),
    FLEX: _Algorithm(flex.lay_out, flex.content_widths),
    GRID: _Algorithm(grid.lay_out, grid.content_widths),
    TABLE: _Algorithm(table.lay_out, table.content_widths),
    COLUMNS: _Algorithm(columns.lay_out, columns.content_widths),
    REPLACED: _Algorithm(solid.lay_out_replaced, solid.replaced_widths),
    TURNED: _Algorithm(solid.lay_out_turned, solid.turned_widths),
}


class Dispatcher:
    def __init__(self, quirks: bool, has_line_quirk: bool) -> None:
        self.quirks = quirks
        self.has_line_quirk = has_line_quirk
        self.has_cut = False
        # These are kept here and not with the boxes, so that a document has no cycles and is freed at once.
        self.memo: dict[Hashable, object] = {}
        self._wholes: dict[Hashable, Fragment] = {}

    def forget(self) -> None:
        """When the document is painted. A line that has a page number in it refers back to this."""
        self.memo.clear()
        self._wholes.clear()

    def lay_out(self, box: Box, constraints: Constraints) -> Fragment:
        paragraph, fragment = box.paragraph, None
        if paragraph is not None and paragraph.is_plain:
            fragment = plain_block(self, box, paragraph, constraints)
        if fragment is None:
            algorithm = block.lay_out if box.kind is BLOCK else _ALGORITHMS[box.kind].lay_out
            fragment = algorithm(self, box, constraints)
        if box.style.position == "relative":
            fragment.shift = relative_shift(box.style, constraints.base_width, constraints.base_height)
        return fragment

    def whole(self, box: Box, constraints: Constraints) -> Fragment:
        style, sizing = box.style, constraints.sizing
        if sizing is OWN and style.has_auto_height:
            sizing = CONTENT
        needs_base = style.uses_parent_height or box.uses_height or self.quirks
        base_height = constraints.base_height if needs_base else None
        key = (box, constraints.width, constraints.base_width, base_height, sizing, constraints.height)
        fragment = self._wholes.get(key)
        if fragment is None:
            if sizing is GIVEN or sizing is GIVEN_INDEFINITE:
                fragment = self._resized(box, constraints)
            fragment = self._wholes[key] = fragment or self.lay_out(box, constraints)
        return fragment

    def _resized(self, box: Box, given: Constraints) -> Fragment | None:
        """A box whose content does not depend on the height that it is given need not be laid out again."""
        if box.uses_height or self.quirks:
            return None
        natural = self.whole(box, Constraints(given.width, given.base_width, given.base_height, CONTENT))
        if natural.height == given.height and box.kind is not GRID:
            return natural
        if box.kind is not BLOCK or box.is_control or box.style.align_content.keyword != "normal":
            return None
        fragment = natural.at(0.0, 0.0)
        fragment.height = given.height
        fragment.spills |= natural.height - box.insets_of(given.base_width).bottom > given.height + SLACK
        return fragment

    def content_widths(self, box: Box) -> Widths:
        if box.widths is not None:
            return box.widths
        paragraph, widths = box.paragraph, None
        if box.style.contains_width and box.kind is not TABLE:
            widths = Widths(0.0, 0.0)
        elif paragraph is not None and paragraph.is_plain and not box.control_size:
            widths = plain_widths(paragraph)
        box.widths = widths or _ALGORITHMS[box.kind].content_widths(self, box)
        return box.widths
