"""What a replaced element or a background shows (CSS Images 3, 4)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from .display import Image, Item
from .geometry import Point, Rect
from .images import Raster


@dataclass(frozen=True, slots=True)
class Natural:
    """A picture's own dimensions, of which it may lack any."""

    width: float | None = None
    height: float | None = None
    # Width over height.
    ratio: float | None = None

    def zoomed(self, zoom: float) -> "Natural":
        if zoom == 1:
            return self
        return Natural(self.width and self.width * zoom, self.height and self.height * zoom, self.ratio)

    def fitted(self, area: Point, cover: bool = False) -> Point:
        """The size that `contain` or `cover` gives."""
        if not self.ratio:
            return area
        width = (max if cover else min)(area.x, area.y * self.ratio)
        return Point(width, width / self.ratio)

    def sized(self, width: float | None, height: float | None, default: Point) -> Point:
        """The default sizing algorithm, 4.3.1."""
        if width is None and height is None:
            width, height = self.width, self.height
        if width is None:
            if height is None:
                return self.fitted(default)
            width = height * self.ratio if self.ratio else default.x if self.width is None else self.width
        if height is None:
            height = width / self.ratio if self.ratio else default.y if self.height is None else self.height
        return Point(width, height)


class Picture(Protocol):
    @property
    def natural(self) -> Natural: ...

    @property
    def size_bytes(self) -> int:
        """About how much memory it holds."""

    def draw(self, rect: Rect) -> list[Item]:
        """Raises `Refused` for a part that cannot be drawn."""


@dataclass(frozen=True)
class RasterPicture:
    raster: Raster
    # Its pixels to a CSS pixel.
    density: float = 1.0

    @cached_property
    def natural(self) -> Natural:
        width, height = self.raster.shown_size
        return Natural(width / self.density, height / self.density, width / height)

    @property
    def size_bytes(self) -> int:
        return self.raster.size_bytes

    def draw(self, rect: Rect) -> list[Item]:
        return [Image(self.raster, rect)]


@dataclass(frozen=True, slots=True)
class Blank:
    """For an element that takes room and shows nothing, such as a `<canvas>`."""

    natural: Natural
    size_bytes: int = 0

    def draw(self, rect: Rect) -> list[Item]:
        return []
