"""Walks one page's fragments in the order of painting (CSS 2, appendix E)."""

from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from ..boxes.model import COLUMNS, TABLE, TURNED, Box, Marks, PageText
from ..display import Anchor, Group, Item, Link, Meaning, Text, TextLines
from ..geometry import Matrix, Point, Rect
from ..layout.columns import ColumnGaps
from ..layout.model import BulletShape, Child, Fragment, InlineBox, Line, Passage, Placeholder, PlainRows, Run
from ..layout.solid import Slice
from ..layout.table import TablePart, border_box
from ..resources import Resources
from . import tables
from .backgrounds import draw_picture
from .borders import draw_column_rules, draw_outline
from .collapsed_borders import draw_collapsed_borders
from .decoration import Decorator, whole_rect
from .layers import Layer, Phases, Scope, Wrap, effects_of, stacked, wrap_of, wrapped
from .shapes import clip_within, radii_of
from .tally import Tally
from .text import draw_bullet, draw_decorated


class Canvas(Struct):
    """Where a painter paints."""

    # The corner that the fragments are placed from, and the page's area.
    origin: Point
    area: Rect
    # The absolute and fixed boxes that have their place in the flow here.
    placed: Mapping[Box, Fragment]
    page_text: Callable[[PageText], str]
    # The box that has given its background to the page.
    background_box: Box | None = None


class Painter:
    """Throughout, x and y are on the page: the corner of the fragment at hand, or of the parent of one."""

    def __init__(self, resources: Resources, canvas: Canvas, tally: Tally) -> None:
        self._findings = resources.findings
        self._canvas = canvas
        self._tally = tally
        self._decorator = Decorator(resources, canvas.area, canvas.background_box)
        # How far the content reaches, which tells whether the document must shrink to fit.
        self.left = canvas.area.left
        self.right = canvas.area.right
        # The links and the anchors.
        self._marks: list[Item] = []
        # An inline box is translucent as a whole, over all its lines.
        self._translucent: dict[Box, Group] = {}

    def paint(self, fragments: Iterable[Fragment], *, is_artifact: bool = False) -> list[Item]:
        scope, phases = Scope([], is_artifact), Phases()
        for fragment in fragments:
            self._box(fragment, *self._canvas.origin, phases, scope, phases.blocks)
        return stacked([], phases, scope.layers) + self._marks

    def _box(
        self, fragment: Fragment, x: float, y: float, phases: Phases, scope: Scope, atomic: list[Item] | None
    ) -> None:
        """A box that is painted as one, such as a flex item or an inline-block, goes into `atomic`."""
        style = fragment.box.style
        x, y = x + fragment.x, y + fragment.y
        if fragment.is_repeat:
            scope = Scope(scope.layers, True, scope.is_contained, scope.wraps, scope.absolute_wraps)
        if style.is_layer:
            self._layer(fragment, x, y, scope)
        elif atomic is not None or style.floats:
            own = Phases()
            self._block(fragment, x, y, own.blocks, own, scope)
            items = phases.floats if atomic is None or style.floats else atomic
            items += own.blocks + own.floats + own.inlines + own.outlines
        else:
            self._block(fragment, x, y, phases.blocks, phases, scope)

    def _layer(self, fragment: Fragment, x: float, y: float, scope: Scope) -> None:
        style = fragment.box.style
        if fragment.shift:
            x, y = x + fragment.shift.x, y + fragment.shift.y
        takes_z_index = style.is_positioned or style.parent.holds_items
        # It is added before its content is painted, so that it lies under the layers within it.
        layer = Layer((style.z_index or 0) if takes_z_index else 0, [])
        scope.layers.append(layer)
        wraps, is_contained = scope.wraps, scope.is_contained
        if style.position == "fixed":
            wraps, is_contained = (), True
        elif style.is_absolute:
            # CSS 2, 11.1.1: it escapes the clips between it and its containing block.
            wraps = scope.absolute_wraps
            is_contained = is_contained and (any(one.clip for one in wraps) or not scope.wraps)
        rect = fragment.rect_at(x, y)
        group = effects_of(fragment, rect, self._findings)
        if style.has_mask:
            whole = whole_rect(fragment, rect).snapped()
            group.mask = self._decorator.mask(fragment.box, whole, fragment.base_width)
        if style.is_stacking:
            inner = Scope([], scope.is_repeat, is_contained or bool(style.transforms))
        else:
            inner_wraps = (*wraps, Wrap(group.clip, group.meaning))
            inner = Scope(scope.layers, scope.is_repeat, is_contained, inner_wraps, inner_wraps)
        behind: list[Item] = []
        phases, first_mark = Phases(), len(self._marks)
        self._block(fragment, x, y, behind, phases, inner)
        group.items = stacked(behind, phases, inner.layers if style.is_stacking else [])
        if group.transform:
            self._marks[first_mark:] = [Group(self._marks[first_mark:], group.transform)]
            if not is_contained:
                bounds = group.transform.bounds(rect)
                self._reach(bounds.left, bounds.right)
        if group.opacity and not (group.transform and abs(group.transform.determinant) < 1e-9):
            layer.items = wrapped([group], wraps)

    def _reach(self, left: float, right: float) -> None:
        self.left, self.right = min(self.left, left), max(self.right, right)

    def _block(
        self, fragment: Fragment, x: float, y: float, behind: list[Item], phases: Phases, scope: Scope
    ) -> None:
        """The box's own decoration goes into `behind`."""
        box = fragment.box
        style = box.style
        if (x + fragment.width > self.right or x < self.left) and not scope.is_contained and fragment.height:
            self._reach(x, x + fragment.width)
        if style.visibility == "visible" and not fragment.has_ended:
            if style.is_decorated or box.kind is TABLE or box.kind is COLUMNS:
                self._decorate(fragment, x, y, behind)
            if box.picture or box.marks or style.outline_style != "none":
                self._adorn(fragment, x, y, phases, scope)
        if not fragment.children:
            return
        if box.kind is TURNED:
            self._turned_content(fragment, x, y, phases, scope)
        elif style.clips or fragment.spills or fragment.has_ended or style.pulls:
            self._wrapped_content(fragment, x, y, phases, scope)
        else:
            self._children(fragment, x, y, phases, scope)
        if box.kind is TABLE and style.visibility == "visible" and isinstance(fragment.detail, TablePart):
            draw_collapsed_borders(phases.blocks, fragment.detail, x, y)

    def _decorate(self, fragment: Fragment, x: float, y: float, items: list[Item]) -> None:
        detail = fragment.detail
        if isinstance(detail, TablePart) and fragment.box.kind is not TABLE:
            tables.draw_rows(items, fragment.box, detail, Point(x, y), self._decorator)
            return
        if fragment.box.style.is_decorated:
            self._decorator.draw_fragment(items, fragment, x, y)
        if isinstance(detail, TablePart) and detail.grid.table.has_column_boxes:
            tables.draw_columns(items, detail, Point(x, y), self._decorator)
        elif isinstance(detail, ColumnGaps):
            draw_column_rules(items, fragment.box.style, [gap.moved(x, y) for gap in detail.rects])

    def _adorn(self, fragment: Fragment, x: float, y: float, phases: Phases, scope: Scope) -> None:
        """A box's picture, its marks and its outline."""
        box, rect = fragment.box, border_box(fragment, x, y)
        if box.picture:
            whole = rect
            if isinstance(part := fragment.detail, Slice):
                whole = Rect(x, y - part.top, rect.right, y - part.top + part.whole_height)
            insets = box.insets_of(fragment.base_width)
            group = Group(draw_picture(box.picture, box.style, whole.inset(insets).snapped()))
            group.content = None if scope.is_repeat else box.content
            if radii := radii_of(box.style, whole):
                group.clip = clip_within(whole.snapped(), radii, insets)
            if whole != rect:
                group = Group([group], clip=rect.snapped(), meaning=Meaning("slice", rect))
            phases.inlines.append(group)
        if box.marks:
            self._mark(box.marks, rect, is_start=fragment.is_first and not scope.is_repeat)
        draw_outline(phases.outlines, box.style, rect)

    def _mark(self, marks: Marks, rect: Rect, *, is_start: bool) -> None:
        if marks.link and not rect.is_empty:
            self._marks.append(Link(rect, marks.link, marks.link_tag, marks.label))
        if is_start and (marks.anchor or marks.bookmark_level):
            corner = Point(rect.left, rect.top)
            self._marks.append(Anchor(corner, marks.anchor, marks.bookmark_level, marks.label, marks.order))

    def _turned_content(self, fragment: Fragment, x: float, y: float, phases: Phases, scope: Scope) -> None:
        box = fragment.box
        content = fragment.rect_at(x, y).inset(box.insets_of(fragment.base_width))
        if box.style.writing_mode == "sideways-lr":
            turn = Matrix(0, -1, 1, 0, content.left, content.bottom)
        else:
            turn = Matrix(0, 1, -1, 0, content.right, content.top)
        own, inner = Phases(), Scope([], scope.is_repeat, is_contained=True)
        first_mark = len(self._marks)
        self._children(fragment, 0.0, 0.0, own, inner)
        phases.inlines.append(Group(stacked([], own, inner.layers), turn))
        if marks := self._marks[first_mark:]:
            self._marks[first_mark:] = [Group(marks, turn)]

    def _wrapped_content(self, fragment: Fragment, x: float, y: float, phases: Phases, scope: Scope) -> None:
        """The content stays in its phases, and each of those is wrapped."""
        style = fragment.box.style
        wrap = wrap_of(fragment, fragment.rect_at(x, y))
        absolute_wraps = scope.absolute_wraps
        if (style.is_positioned or style.is_stacking) and wrap.clip is not None:
            absolute_wraps += (Wrap(wrap.clip, None),)
        is_contained = scope.is_contained or (style.clips and style.overflow_x != "visible")
        own = Phases()
        inner = Scope(scope.layers, scope.is_repeat, is_contained, (*scope.wraps, wrap), absolute_wraps)
        self._children(fragment, x, y, own, inner)
        phases.blocks += wrap.around(own.blocks)
        phases.floats += wrap.around(own.floats)
        phases.inlines += wrap.around(own.inlines)
        phases.outlines += wrap.around(own.outlines)

    def _children(self, parent: Fragment, x: float, y: float, phases: Phases, scope: Scope) -> None:
        for child in parent.children:
            if type(child) is Line:
                if not scope.is_repeat:
                    self._tally.line(child)
                line = child.again(self._canvas.page_text) if child.again else child
                self._inline(line.children, x + child.x, y + child.y, phases, scope)
            elif type(child) is Fragment:
                style = child.box.style
                if parent.box.style.holds_items:
                    # CSS Flexbox 1, 5.4: an item is painted like an inline-block.
                    self._box(child, x, y, phases, scope, phases.inlines)
                elif style.is_layer or style.floats or child.is_repeat:
                    self._box(child, x, y, phases, scope, None)
                else:
                    self._block(child, x + child.x, y + child.y, phases.blocks, phases, scope)
            elif type(child) is PlainRows and isinstance(part := parent.detail, TablePart):
                rows = part.rows[child.start : child.end]
                corner = Point(x, y - part.rows[0].y)
                if not scope.is_repeat:
                    self._tally.finished += sum([row.band.row.text_count for row in rows])
                tables.draw_plain_backgrounds(phases.blocks, rows, part.grid, corner, self._decorator)
                phases.inlines += tables.plain_texts(rows, part.grid, corner, is_repeat=scope.is_repeat)
            else:
                self._inline([child], x, y, phases, scope)

    def _inline(self, children: list[Child], x: float, y: float, phases: Phases, scope: Scope) -> None:
        items = phases.inlines
        for child in children:
            if type(child) is Run:
                style, left = child.style, x + child.x
                if (left + child.width > self.right or left < self.left) and not scope.is_contained:
                    self._reach(left, left + child.width)
                if style.visibility == "visible" and style.font_size:
                    content = None if scope.is_repeat else child.content
                    # Chromium puts a baseline on a whole pixel.
                    baseline = (y + child.y + 0.5) // 1
                    text = Text(
                        left, baseline, child.font, child.shaped, style.text_color, child.space, content
                    )
                    if style.decorations:
                        draw_decorated(items, child, text)
                    else:
                        items.append(text)
            elif type(child) is Passage:
                if (x + child.width > self.right or x < self.left) and not scope.is_contained:
                    self._reach(x, x + child.reach)
                items.append(
                    TextLines(
                        x, y + child.y, child.step, child.font, child.lines, child.style.text_color,
                        child.width, child.is_justified,
                    )
                )  # fmt: skip
            elif type(child) is InlineBox:
                self._inline_box(child, x, y, phases, scope)
            elif type(child) is Fragment:
                self._box(child, x, y, phases, scope, items)
            elif type(child) is BulletShape and child.style.visibility == "visible":
                items.append(draw_bullet(child, x, y))
            elif type(child) is Placeholder and (placed := self._canvas.placed.get(child.box)):
                self._box(placed, *self._canvas.origin, phases, scope, None)

    def _inline_box(self, inline: InlineBox, x: float, y: float, phases: Phases, scope: Scope) -> None:
        box, style = inline.box, inline.box.style
        if inline.shift:
            x, y = x + inline.shift.x, y + inline.shift.y
        if not style.is_layer:
            self._inline_content(inline, x, y, phases, scope)
            return
        layer = Layer((style.z_index or 0) if style.is_positioned else 0, [])
        scope.layers.append(layer)
        is_stacking = style.opacity < 1 or style.z_index is not None
        if is_stacking:
            inner = Scope([], scope.is_repeat, scope.is_contained)
        else:
            inner = replace(scope, absolute_wraps=scope.wraps)
        own = Phases()
        self._inline_content(inline, x, y, own, inner)
        items = stacked([], own, inner.layers if is_stacking else [])
        if style.has_mask:
            items = [Group(items, mask=self._decorator.mask(box, inline.rect.moved(x, y).snapped(), 0.0))]
        if box in self._translucent:
            self._translucent[box].items += items
        elif style.opacity:
            meaning = Meaning("overlay", inline.rect) if inline.shift else None
            group = Group(items, opacity=style.opacity, meaning=meaning)
            if style.opacity < 1:
                self._translucent[box] = group
            layer.items = wrapped([group], scope.wraps)

    def _inline_content(self, inline: InlineBox, x: float, y: float, phases: Phases, scope: Scope) -> None:
        box, style = inline.box, inline.box.style
        has_more_than_text = style.is_decorated or box.marks or style.outline_style != "none"
        if has_more_than_text and style.visibility == "visible":
            rect = inline.rect.moved(x, y)
            if style.is_decorated:
                self._decorator.draw_inline(phases.inlines, inline, rect)
            if box.marks:
                self._mark(box.marks, rect, is_start=inline.has_left and not scope.is_repeat)
            draw_outline(phases.outlines, style, rect)
        self._inline(inline.children, x, y, phases, scope)
