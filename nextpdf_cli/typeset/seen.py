"""Where a text of the display list ends up on the paper, and how much of it shows."""

from dataclasses import dataclass

from .display import Meaning, Text
from .geometry import EVERYWHERE, IDENTITY, Color, Matrix, Rect

# What is fainter than this is a stamp or a watermark, and leaves text under it readable.
_FAINT = 0.6


@dataclass(slots=True)
class Effects:
    """What the groups around an item do to it."""

    matrix: Matrix = IDENTITY
    # What the author's clipping leaves, on the page.
    visible: Rect = EVERYWHERE
    opacity: float = 1.0
    # The overlays around it, from the outermost.
    overlays: tuple[Meaning, ...] = ()
    # Since the last overlay, with their rectangles on the page.
    spills: tuple[Meaning, ...] = ()
    scrollers: tuple[Meaning, ...] = ()
    # The header or footer that it is part of.
    band: Meaning | None = None
    is_slice: bool = False

    def copy(self) -> "Effects":
        return Effects(
            self.matrix, self.visible, self.opacity, self.overlays, self.spills, self.scrollers, self.band,
            self.is_slice,
        )  # fmt: skip


class Seen:
    """A text that needs a closer look. Its rectangles are on the page."""

    __slots__ = ("_inks", "box", "effects", "order", "text")

    def __init__(self, text: Text, effects: Effects, order: int) -> None:
        self.text = text
        self.effects = effects
        # Its place in the order of painting.
        self.order = order
        x, y, size = text.x, text.y, text.font.size
        # Roughly, and generously.
        self.box = effects.matrix.bounds(
            Rect(x - size / 4, y - size * 1.2, x + text.width + size / 4, y + size / 2)
        )
        self._inks: list[Rect] | None = None

    @property
    def inks(self) -> list[Rect]:
        """What shows of each glyph."""
        if self._inks is None:
            text, effects = self.text, self.effects
            inks = (
                effects.matrix.bounds(ink.moved(text.x, text.y)).within(effects.visible)
                for ink in text.font.inks(text.shaped.text, text.space)
            )
            self._inks = [ink for ink in inks if not ink.is_empty]
        return self._inks

    @property
    def middle(self) -> float:
        """Half way up its small letters, which a tight line height still keeps within the line."""
        return self.effects.matrix.point(self.text.x, self.text.y - self.text.font.size * 0.3).y

    @property
    def is_faint(self) -> bool:
        color = self.text.color
        return self.effects.opacity * (color.alpha if isinstance(color, Color) else 1.0) < _FAINT

    def is_within(self, rect: Rect) -> bool:
        """True only if the middle of each glyph is. This does not look at the glyphs, and so is quick."""
        text = self.text
        line = self.effects.matrix.bounds(Rect(text.x, text.y, text.x + text.width, text.y))
        return (
            rect.left - 1 <= line.left
            and line.right <= rect.right + 1
            and rect.top <= self.middle <= rect.bottom
        )

    def outside(self, rect: Rect) -> list[Rect]:
        """The glyphs that are not within a box."""
        if self.is_within(rect):
            return []
        if not rect.top <= self.middle <= rect.bottom:
            return self.inks
        return [ink for ink in self.inks if not rect.left - 1 <= (ink.left + ink.right) / 2 <= rect.right + 1]

    def __str__(self) -> str:
        return f"the text {self.text.shaped.text.strip()[:60]!r}"
