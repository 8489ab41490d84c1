"""The display list's items, as the operators of a content stream (ISO 32000-1, 8 and 9)."""

import zlib
from dataclasses import dataclass, field

from msgspec.structs import replace

from ..display import (
    Anchor,
    Content,
    Fill,
    Gradient,
    Group,
    Image,
    Item,
    Link,
    Mask,
    Paint,
    Shape,
    Stroke,
    Text,
    TextLines,
    TextRow,
    Tiling,
)
from ..faults import Refused
from ..geometry import IDENTITY, Color, Matrix, Rect
from ..text.colour import colour_glyph
from ..text.font import Font
from ..text.shaper import NOT_IN_STOCK
from .claims import MAX_STATE_DEPTH
from .operands import known_length, length, path_operators, rgb
from .resources import Resources, numbers
from .structure import Owner, Structure

_CAPS = {"butt": 0, "round": 1, "square": 2}
_JOINS = {"miter": 0, "round": 1, "bevel": 2}
# The largest number that every reader takes is 32,767 (annex C).
_MAX_COORDINATE = 30_000.0
_UPSIDE_DOWN = Matrix(1, 0, 0, -1, 0, 1)
_ARTIFACT = "/Artifact BMC\n"


@dataclass(slots=True)
class PageContext:
    """What all the streams of one page share."""

    resources: Resources
    structure: Structure | None
    # The page's object.
    number: int
    # All of the page, in the display list's space.
    paper: Rect
    # Each with what takes it to that space.
    marks: list[tuple[Link | Anchor, Matrix]] = field(default_factory=list)


class Stream:
    """Sets a colour or a font only when it changes."""

    def __init__(
        self, page: PageContext, base: Matrix, owner: Owner | None, to_page: Matrix = IDENTITY
    ) -> None:
        """`base` takes the items to the stream's own space, which patterns are placed in. With an `owner`,
        each item is marked as content or as an artifact."""
        self._page = page
        self._resources = page.resources
        self._fonts = page.resources.fonts
        self._matrix = base
        self._to_page = to_page
        self._owner = owner
        self._parts: list[str] = []
        # What the graphics state has now. None is not known.
        self._color: Paint | None = None
        self._alpha: float | None = 1.0
        self._font: Font | None = None
        self._in_text = False
        self._depth = 0

    def operators(self, items: list[Item]) -> str:
        self._draw(items)
        self._end_text()
        return "".join(self._parts)

    def _draw(self, items: list[Item]) -> None:
        is_tagged = self._owner is not None
        for item in items:
            if type(item) is Text:
                if is_tagged:
                    self._marked_text(item)
                else:
                    self._text(item)
            elif type(item) is Fill and not is_tagged:
                self._fill(item)
            elif type(item) is TextRow:
                self._row(item)
            elif type(item) is TextLines:
                self._lines(item)
            elif type(item) is Group:
                self._group(item)
            elif isinstance(item, (Link, Anchor)):
                self._page.marks.append((item, self._to_page))
            else:
                self._end_text()
                self._parts.append(_ARTIFACT if is_tagged else "")
                if type(item) is Fill:
                    self._fill(item)
                elif type(item) is Shape:
                    self._shape(item)
                elif type(item) is Image:
                    self._image(item)
                self._parts.append("EMC\n" if is_tagged else "")

    def _fill(self, fill: Fill) -> None:
        if self._in_text:
            self._end_text()
        if fill.color is not self._color:
            self._fill_with(fill.color)
        self._parts.append(
            f"{known_length(fill.x) or length(fill.x)} {known_length(fill.y) or length(fill.y)} "
            f"{known_length(fill.width) or length(fill.width)} "
            f"{known_length(fill.height) or length(fill.height)} re f\n"
        )

    def _begin_text(self) -> None:
        self._parts.append("BT\n")
        self._in_text = True

    def _end_text(self) -> None:
        if self._in_text:
            self._parts.append("ET\n")
            self._in_text = False

    def _fill_with(self, paint: Paint) -> None:
        # Whether two equal colours are one object may depend on what was cached.
        before, self._color = self._color, paint
        if isinstance(paint, Color):
            if paint == before:
                return
            self._parts.append(f"{rgb(paint)} rg ")
            alpha = paint.alpha
        else:
            self._parts.append(f"/Pattern cs{self._pattern(paint)} scn ")
            alpha = 1.0
        if alpha != self._alpha:
            self._set_alpha(alpha)

    def _set_alpha(self, alpha: float) -> None:
        if alpha != self._alpha:
            self._parts.append(f"{self._resources.alpha(alpha, alpha)} gs ")
            self._alpha = alpha

    def _begin(self, content: Content | None) -> None:
        structure, owner = self._page.structure, self._owner
        self._parts.append(structure.mark(owner, content) if content and structure and owner else _ARTIFACT)

    def _marked_text(self, text: Text) -> None:
        self._end_text()
        self._begin(text.content)
        self._text(text)
        self._end_text()
        self._parts.append("EMC\n")

    def _text(self, text: Text) -> None:
        """The page's space has y running down, so the text matrix turns glyphs upright again."""
        font, code = text.font, text.shaped.code
        if text.stroke:
            self._end_text()
            self._save()
            self._stroke_with(text.stroke)
            self._parts.append("2 Tr ")
        if not self._in_text:
            self._begin_text()
        if text.color is not self._color:
            self._fill_with(text.color)
        if NOT_IN_STOCK in code:
            self._text_beyond_stock(text)
        elif code:
            if font is not self._font:
                self._select(font)
            x, y = known_length(text.x) or length(text.x), known_length(text.y) or length(text.y)
            if text.space:
                self._parts.append(f"{text.space:.3f} Tw 1 0 0 -1 {x} {y} Tm[({code})]TJ 0 Tw\n")
            else:
                self._parts.append(f"1 0 0 -1 {x} {y} Tm[({code})]TJ\n")
        if text.stroke:
            self._restore()

    def _select(self, font: Font) -> None:
        before, self._font = self._font, font
        if before is None or before.shaper is not font.shaper or before.size != font.size:
            size = known_length(font.size) or length(font.size)
            self._parts.append(f"{self._fonts[font.shaper]} {size} Tf ")

    def _text_beyond_stock(self, text: Text) -> None:
        font = text.font
        if not font.size:
            return
        operators = self._fonts.operators(font.shaper, text.shaped.text, font.size, text.space / font.size)
        self._parts.append(f"1 0 0 -1 {length(text.x)} {length(text.y)} Tm{operators or ' '}")
        self._font = None
        if self._fonts.has_colour:
            self._colour_glyphs(text)

    def _colour_glyphs(self, text: Text) -> None:
        """Their glyphs in the font are blank, and are there to be copied."""
        shaper, size = text.font.shaper, text.font.size
        for start, _, glyphs in shaper.placed(text.shaped.text, text.space / size):
            for x, cluster in zip(glyphs.xs, glyphs.clusters, strict=True):
                typeface = cluster.typeface
                for number, left, up in (one for one in cluster.glyphs if typeface.is_coloured(one.number)):
                    if number not in typeface.pictures:
                        typeface.pictures[number] = colour_glyph(typeface, number)
                    if picture := typeface.pictures[number]:
                        rect = Rect(*(side * size for side in picture.rect.moved(start + x + left, -up)))
                        self._end_text()
                        self._image(Image(picture.raster, rect.moved(text.x, text.y)))

    def _row(self, row: TextRow) -> None:
        """The same as `_text` for each of `row.apart()`, without making them."""
        if self._owner:
            for text in row.apart():
                self._marked_text(text)
            return
        if not self._in_text:
            self._begin_text()
        parts, columns, xs = self._parts, row.columns, row.xs
        left, top = row.x, row.y + 0.5
        for at, shaped in enumerate(row.texts):
            column, code = columns[at], shaped.code
            if not code:
                continue
            x = left + xs[at] - column.pull * shaped.width
            y = (top + column.baseline) // 1
            if column.font is self._font and column.color is self._color and NOT_IN_STOCK not in code:
                parts.append(
                    f"1 0 0 -1 {known_length(x) or length(x)} {known_length(y) or length(y)} Tm[({code})]TJ\n"
                )
            else:
                self._text(Text(x, y, column.font, shaped, column.color))

    def _lines(self, item: TextLines) -> None:
        """The same as `_text` for each of `item.apart()`, without making them."""
        if self._owner or NOT_IN_STOCK in "".join([line.code for line in item.lines]):
            self._draw([*item.apart()])
            return
        if not self._in_text:
            self._begin_text()
        if item.color is not self._color:
            self._fill_with(item.color)
        if item.font is not self._font:
            self._select(item.font)
        parts, x, top = self._parts, length(item.x), item.y + 0.5
        for at, line in enumerate(item.lines):
            y = (top + at * item.step) // 1
            shown = f"1 0 0 -1 {x} {known_length(y) or length(y)} Tm[({line.code})]TJ"
            space = item.is_justified and item.space_in(line)
            parts.append(f"{space:.3f} Tw {shown} 0 Tw\n" if space else f"{shown}\n")

    def _save(self) -> None:
        self._depth += 1
        if self._depth >= MAX_STATE_DEPTH and self._resources.archival:
            raise Refused(
                f"{self._resources.archival} does not allow clipped or transformed boxes nested this deeply"
            )
        self._parts.append("q ")

    def _restore(self) -> None:
        self._end_text()
        self._parts.append("Q\n")
        self._depth -= 1
        self._color = self._alpha = self._font = None

    def _stroke_with(self, stroke: Stroke) -> None:
        color = stroke.color
        paint = f"{rgb(color)} RG" if isinstance(color, Color) else f"/Pattern CS{self._pattern(color)} SCN"
        self._parts.append(
            f"{paint} {stroke.width:.4f} w {_CAPS[stroke.cap]} J {_JOINS[stroke.join]} j "
            f"{stroke.miter_limit:.2f} M[{numbers(stroke.dashes)}]{stroke.dash_offset:.3f} d "
        )

    def _shape(self, shape: Shape) -> None:
        if not shape.path.verbs:
            return
        if shape.fill is not None:
            self._paint_path(shape, shape.fill, "f*\n" if shape.even_odd else "f\n")
        if shape.stroke:
            self._paint_path(shape, shape.stroke.color, "S\n", shape.stroke)

    def _paint_path(self, shape: Shape, paint: Paint, operator: str, stroke: Stroke | None = None) -> None:
        if isinstance(paint, Color) and not paint.alpha:
            return
        # 11.6.5.2: a shading has no opacity of its own, so that comes from a soft mask.
        is_faded = isinstance(paint, Gradient) and any(stop.color.alpha < 1 for stop in paint.stops)
        if is_faded and isinstance(paint, Gradient):
            self._save()
            self._fade(paint)
        if stroke:
            self._stroke_with(stroke)
            self._set_alpha(paint.alpha if isinstance(paint, Color) else 1.0)
            self._color = None
        elif paint is not self._color:
            self._fill_with(paint)
        path = path_operators(shape.path)
        if shape.x or shape.y:
            self._parts.append(f"q 1 0 0 1 {length(shape.x)} {length(shape.y)} cm {path}{operator}Q\n")
        else:
            self._parts += (path, operator)
        if is_faded:
            self._restore()

    def _image(self, image: Image) -> None:
        left, top, right, bottom = image.rect
        # An image's unit square has its first row at the top, where y is 1.
        placed = Matrix(right - left, 0, 0, bottom - top, left, top)
        matrix = placed @ image.raster.upright @ _UPSIDE_DOWN
        self._set_alpha(1.0)
        self._color = None
        self._parts.append(f"q {numbers(matrix)} cm{self._resources.image(image.raster)} Do Q\n")

    def _pattern(self, paint: Gradient | Tiling) -> str:
        resources = self._resources
        if isinstance(paint, Gradient):
            return resources.shading_pattern(paint, self._matrix)
        entries = (
            "/Type/Pattern/PatternType 1/PaintType 1/TilingType 1"
            f"/BBox[{numbers(paint.cell)}]/XStep {paint.step.x:.4f}"
            f"/YStep {paint.step.y:.4f}/Matrix[{numbers(self._matrix @ paint.matrix)}]"
            f"/Resources {resources.reference}"
        )
        operators = Stream(self._page, IDENTITY, None).operators(paint.items)
        return resources.add("Pattern", resources.file.add_content(entries, operators))

    def _bounds(self) -> Rect:
        """The whole page, in the space of the items that are being drawn."""
        paper = self._to_page.inverse().bounds(self._page.paper)
        return Rect(*(max(-_MAX_COORDINATE, min(side, _MAX_COORDINATE)) for side in paper))

    def _form(self, operators: str, entries: str = "", number: int = 0) -> str:
        """An isolated transparency group (11.6.6)."""
        entries += (
            f"/Type/XObject/Subtype/Form/BBox[{numbers(self._bounds())}]"
            f"/Resources {self._resources.reference}"
        )
        return self._resources.file.add_content(
            f"{entries}/Group<</S/Transparency/CS/DeviceRGB/I true>>", operators, number
        )

    def _set_mask(self, operators: str, by_luminance: bool) -> None:
        mask = f"<</SMask<</S/{'Luminosity' if by_luminance else 'Alpha'}/G {self._form(operators)}>>>>"
        self._parts.append(f"{self._resources.add('ExtGState', mask)} gs ")

    def _fade(self, gradient: Gradient) -> None:
        pattern = self._resources.shading_pattern(gradient, IDENTITY, of_alpha=True)
        self._set_mask(f"/Pattern cs{pattern} scn {path_operators(self._bounds())}f", by_luminance=True)

    def _group(self, group: Group) -> None:
        owner, matrix, to_page = self._owner, self._matrix, self._to_page
        if group.transform and abs((to_page @ group.transform).determinant) < 1e-12:
            return
        is_figure = group.content is not None and owner is not None
        saves = (
            group.transform is not None
            or group.clip is not None
            or group.opacity < 1
            or group.mask is not None
        )
        if saves or is_figure:
            self._end_text()
        if is_figure:
            self._begin(group.content)
            self._owner = None
        if saves:
            self._save()
        if group.transform:
            self._parts.append(f"{numbers(group.transform)} cm ")
            self._matrix = matrix @ group.transform
            self._to_page = to_page @ group.transform
            # A pattern is placed by the matrix under which it was chosen.
            self._color = None
        if group.clip is not None:
            outline = path_operators(group.clip) or "0 0 0 0 re "
            self._parts += (outline, "W* n\n" if group.clip_even_odd else "W n\n")
        if group.opacity < 1 or group.mask:
            self._translucent(group.items, group.opacity, group.mask)
        elif group.is_kept and self._owner is None:
            self._kept(group)
        else:
            self._draw(group.items)
        if saves:
            self._restore()
        if is_figure:
            self._end_text()
            self._parts.append("EMC\n")
        self._owner, self._matrix, self._to_page = owner, matrix, to_page

    def _kept(self, group: Group) -> None:
        if not group.written:
            operators = Stream(self._page, IDENTITY, None).operators(group.items)
            group.written = zlib.compress(operators.encode("ascii"), 1)
        self._end_text()
        self._set_alpha(1.0)
        self._color = None
        self._parts.append(f"{self._resources.form(group.written)} Do\n")

    def _translucent(self, items: list[Item], opacity: float, mask: Mask | None) -> None:
        if len(items) == 1 and not mask and (faded := _faded(items[0], opacity)):
            self._draw([faded])
            return
        page, structure = self._page, self._page.structure
        if mask:
            self._set_mask(
                Stream(page, IDENTITY, None, self._to_page).operators(mask.items), mask.by_luminance
            )
        number = self._resources.file.reserve()
        owner = structure.owner(page.number, number) if structure and self._owner else None
        operators = Stream(page, IDENTITY, owner, self._to_page).operators(items)
        form = self._form(operators, f"/StructParents {owner.key}" if owner else "", number)
        self._set_alpha(opacity)
        self._parts.append(f"{self._resources.add('XObject', form)} Do\n")


def _faded(item: Item, opacity: float) -> Item | None:
    """One thing of one colour needs no group to be translucent."""
    if isinstance(item, Text | Shape) and item.stroke:
        return None
    if isinstance(item, Fill | Text) and isinstance(item.color, Color):
        return replace(item, color=item.color._replace(alpha=item.color.alpha * opacity))
    if isinstance(item, Shape) and isinstance(item.fill, Color):
        return replace(item, fill=item.fill._replace(alpha=item.fill.alpha * opacity))
    return None
