"""Where a line ends (CSS Text 3, 5)."""

from collections.abc import Callable

from msgspec import Struct

from ..boxes.model import (
    Atomic,
    Bullet,
    Close,
    Floated,
    Item,
    LineBreak,
    Open,
    Outside,
    Paragraph,
    Tab,
    TextItem,
)
from ..css.style import Style
from ..css.values.fonts import Multiple
from .floats import SLACK
from .model import Constraints, Context, Fragment, Place
from .sizes import margins_of, used_width


class End(Struct):
    """Of a line."""

    # Where the next line begins.
    place: Place
    # By a <br>, or the paragraph's end.
    is_forced: bool = False
    overflows: bool = False


# Is told of a float's index and of the line's width before it, and gives the room that the line then has.
MeetFloat = Callable[[int, float], float]


def edge_width(item: Open | Close, base: float) -> float:
    """The margin, border and padding at an inline box's start or end."""
    if item.style.is_bare or not item.has_edge:
        return 0.0
    insets, margins = item.box.insets_of(base), margins_of(item.style, base)
    is_left = (type(item) is Open) == (item.style.direction == "ltr")
    return insets.left + margins.left if is_left else insets.right + margins.right


def is_phantom_from(paragraph: Paragraph, start: Place, base: float) -> bool:
    """CSS 2, 9.4.2: nothing is left that makes a line, as with an empty <span> after a <br>."""
    items = paragraph.items
    if paragraph.is_phantom or not (start.item and paragraph.has_boxes):
        return paragraph.is_phantom
    for at in range(start.item, len(items)):
        item = items[at]
        if (
            edge_width(item, base)
            if isinstance(item, (Open, Close))
            else not isinstance(item, (Floated, Outside))
        ):
            return False
    return True


def tab_width(style: Style, x: float) -> float:
    """CSS Text 3, 4.1.2: to the next stop that is at least half a space away."""
    size = style.tab_size
    space = style.font.space_width + style.word_spacing
    step = size.factor * space if isinstance(size, Multiple) else size
    if step <= 0:
        return 0.0
    width = step - x % step
    return width + step if width < space / 2 else width


def bullet_width(style: Style) -> float:
    """Chromium's: the bullet, and a font size's room after it."""
    return (style.font.extent.above * 2 // 3 + 1) // 2 + 1 + style.font_size


class Breaker:
    def __init__(self, context: Context, width: float, base_height: float | None) -> None:
        """`width` is that of the block's content, and with `base_height` is what percentages are of."""
        self._context = context
        self.width = width
        self.base_height = base_height
        self._atomics: dict[Item, Fragment] = {}

    def atomic(self, item: Atomic) -> Fragment:
        if item not in self._atomics:
            margins = margins_of(item.style, self.width)
            available = self.width - margins.left - margins.right
            width = used_width(self._context, item.box, available, self.width, self.base_height, shrinks=True)
            constraints = Constraints(width, self.width, self.base_height)
            self._atomics[item] = self._context.whole(item.box, constraints)
        return self._atomics[item]

    def item_width(self, item: Item, x: float) -> float:
        """For all but text. `x` is how far along the line it is."""
        if isinstance(item, (Open, Close)):
            return edge_width(item, self.width)
        if isinstance(item, Atomic):
            margins = margins_of(item.style, self.width)
            return self.atomic(item).width + margins.left + margins.right
        if type(item) is Tab:
            return tab_width(item.style, x)
        return bullet_width(item.style) if type(item) is Bullet else 0.0

    def end_of_line(
        self, items: list[Item], start: Place, x: float, room: float, meet_float: MeetFloat | None
    ) -> End:
        """The line begins at `x`, and may reach to `room`."""
        # Where each item would begin if all of it were on the line.
        origins: list[float] = []
        # The spaces at the end so far, which may reach past the room (4.1.2).
        hanging = 0.0
        offset = start.offset
        for index in range(start.item, len(items)):
            item = items[index]
            if type(item) is TextItem:
                measure = item.measured()
                if offset:
                    x -= measure.x(offset)
                    offset = 0
                origins.append(x)
                x += measure.width
                if item.text[-1] != " " or item.style.white_space_collapse == "break-spaces":
                    hanging = 0.0
                elif kept := len(item.text.rstrip(" ")):
                    hanging = (len(item.text) - kept) * (item.font.space_width + item.style.word_spacing)
                else:
                    hanging += measure.width
            else:
                origins.append(x)
                if type(item) is LineBreak:
                    return End(Place(_past_closes(items, index + 1)), is_forced=True)
                if type(item) is Floated and meet_float:
                    room = meet_float(index, x - hanging)
                x += self.item_width(item, x)
                hanging = 0.0 if type(item) is Atomic else hanging
            if x - hanging > room + SLACK:
                found = _fitting_break(items, start, origins, room)
                return End(found) if found else self._overflowing(items, start, origins, room, meet_float)
        return End(Place(len(items)), is_forced=True)

    def _overflowing(
        self, items: list[Item], start: Place, origins: list[float], room: float, meet_float: MeetFloat | None
    ) -> End:
        """No break fits, so a word is broken if it may be, and else the line ends at the first."""
        last = start.item + len(origins) - 1
        item = items[last]
        offset = start.offset if last == start.item else 0
        style = item.style
        if (
            type(item) is TextItem
            and style.wraps
            and (style.overflow_wrap != "normal" or style.breaks_anywhere)
        ):
            is_first = not any(type(one) in (TextItem, Atomic) for one in items[start.item : last])
            cut = item.measured().last_grapheme(offset, room - origins[-1] + SLACK, at_least_one=is_first)
            if cut < len(item.text.rstrip(" ")):
                while not cut and last > start.item and type(items[last - 1]) is Open:
                    last -= 1
                return End(Place(last, cut), overflows=True)
        for index in range(last, len(items)):
            item = items[index]
            if index > last and item.may_begin_line:
                return End(Place(index), overflows=True)
            if type(item) is LineBreak:
                return End(Place(_past_closes(items, index + 1)), is_forced=True, overflows=True)
            if type(item) is Floated and meet_float:
                meet_float(index, room + 1)
            after = offset if index == last else 0
            if type(item) is TextItem and (found := item.measured().first_break(after)):
                return End(Place(index, found), overflows=True)
        return End(Place(len(items)), is_forced=True, overflows=True)


def _past_closes(items: list[Item], index: int) -> int:
    """The ends of boxes stay on the line of a <br>."""
    while index < len(items) and type(items[index]) is Close:
        index += 1
    return index


def _fitting_break(items: list[Item], start: Place, origins: list[float], room: float) -> Place | None:
    """The last place before which all fits. `origins` has one x for each item from the line's first."""
    for index in range(start.item + len(origins) - 1, start.item - 1, -1):
        item = items[index]
        if type(item) is TextItem:
            after = start.offset if index == start.item else 0
            if found := item.measured().last_break(after, room + SLACK - origins[index - start.item]):
                return Place(index, found)
        if index > start.item and item.may_begin_line:
            return Place(index)
    return None
