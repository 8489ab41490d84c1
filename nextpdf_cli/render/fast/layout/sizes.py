"""A style's lengths in pixels, for a given containing block (CSS 2, section 10)."""

from math import inf

from ..boxes.images import Image
from ..style.computed import Style, Widths
from ..style.values import Length, Percent


class Sizes:
    """`width`, `height` and their limits are those of the content. None is `auto`."""

    def __init__(self, style: Style, across: float, down: float | None, borders: Widths | None) -> None:
        self.margin_top = optional(style.margin_top, across) or 0.0
        self.margin_bottom = optional(style.margin_bottom, across) or 0.0
        self.margin_left = optional(style.margin_left, across)
        self.margin_right = optional(style.margin_right, across)
        self.borders = borders = borders or style.border_widths
        self.top = borders[0] + pixels(style.padding_top, across)
        self.right = borders[1] + pixels(style.padding_right, across)
        self.bottom = borders[2] + pixels(style.padding_bottom, across)
        self.left = borders[3] + pixels(style.padding_left, across)
        self.insets = (self.top, self.right, self.bottom, self.left)
        self.sides = self.left + self.right
        self.ends = self.top + self.bottom
        self.margins = (self.margin_left or 0.0) + (self.margin_right or 0.0)
        sides, ends = (self.sides, self.ends) if style.box_sizing == "border-box" else (0.0, 0.0)
        self.width = _less(optional(style.width, across), sides)
        self.min_width = _less(optional(style.min_width, across), sides) or 0.0
        self.max_width = max(0.0, pixels(style.max_width, across) - sides)
        self.height = _less(_vertical(style.height, down), ends)
        self.min_height = _less(_vertical(style.min_height, down), ends) or 0.0
        limit = _vertical(style.max_height, down)
        self.max_height = inf if limit is None else max(0.0, limit - ends)

    def clamp_width(self, width: float) -> float:
        return max(self.min_width, min(self.max_width, width))

    def clamp_height(self, height: float) -> float:
        return max(self.min_height, min(self.max_height, height))

    def block_width(self, available: float) -> float:
        return self.clamp_width(available - self.sides - self.margins if self.width is None else self.width)

    def block_margins(self, available: float, width: float) -> tuple[float, float]:
        """The left and right margin of a block whose content has this width."""
        left, right = self.margin_left, self.margin_right
        if left is not None and right is not None:
            return left, right
        spare = max(0.0, available - self.sides - self.margins - width)
        if left is None and right is None:
            return spare / 2, spare / 2
        return (spare if left is None else left), (spare if right is None else right)


def sizes_of(style: Style, across: float, down: float | None, borders: Widths | None = None) -> Sizes:
    key = (across, down, borders)
    sizes: Sizes = style.memo.get(key) or style.remember(key, Sizes(style, across, down, borders))
    return sizes


def pixels(length: Length, whole: float) -> float:
    return length.of(whole) if isinstance(length, Percent) else length


def optional(length: Length | None, whole: float) -> float | None:
    return length.of(whole) if isinstance(length, Percent) else length


def _vertical(length: Length | None, whole: float | None) -> float | None:
    if isinstance(length, Percent):
        return None if whole is None else length.of(whole)
    return length


def _less(length: float | None, amount: float) -> float | None:
    return None if length is None else max(0.0, length - amount)


def image_size(image: Image, style: Style, sizes: Sizes) -> tuple[float, float]:
    ratio = image.width / image.height
    if style.width is None and style.height is None:
        return _constrained(image.width, image.height, sizes)
    natural = image.width if sizes.height is None else sizes.height * ratio
    width = sizes.clamp_width(natural if sizes.width is None else sizes.width)
    return width, sizes.clamp_height(width / ratio if sizes.height is None else sizes.height)


def _constrained(width: float, height: float, sizes: Sizes) -> tuple[float, float]:
    """Keeps the ratio as far as the limits allow (CSS 2, section 10.4)."""
    scales = sizes.clamp_width(width) / width, sizes.clamp_height(height) / height
    if min(scales) < 1 < max(scales):
        return width * scales[0], height * scales[1]
    scale = min(scales) if min(scales) < 1 else max(scales)
    return sizes.clamp_width(width * scale), sizes.clamp_height(height * scale)
