"""Operators for text and its decorations."""

from typing import NamedTuple

from nextpdf_cli.errors import HandOver
from nextpdf_cli.render import limits

from ..boxes.model import Row
from ..layout.fragments import Fragment, RowCopy, Run
from ..layout.inline import ALIGNMENTS
from ..style.computed import Border, Style
from .fonts import DocumentFonts, Encoder, needs_encoding
from .shapes import ink, line

Edges = tuple[float, float, float, float]


class Pen(NamedTuple):
    """The operators that select a style's font, spacing and colour."""

    select: str
    encoder: Encoder


class Slot(NamedTuple):
    """Where the text of one cell goes, in each copy of a row."""

    column: int
    x: float
    # The room in the cell, and the share of what the text leaves of it that goes before the text.
    room: float
    share: float
    baseline: float
    pen: Pen


class Foreground:
    """The text and images of one layer, which remembers its pen so as not to repeat it."""

    def __init__(self) -> None:
        self.operators: list[str] = []
        self.pen: str | None = None

    def add(self, operators: str) -> None:
        if operators:
            self.operators.append(operators)
            self.pen = None


class TextPainter:
    paper = (0.0, 0.0)
    page_number = 0

    def __init__(self) -> None:
        self.fonts = DocumentFonts()
        self._pens: dict[Style, Pen] = {}
        self._slots: dict[Fragment, list[Slot]] = {}

    def _pen(self, style: Style) -> Pen:
        encoder = self.fonts.encoder(style.font, style.font.primary)
        pen = self._pens[style] = Pen(
            f"{encoder.select}{style.font.painted_spacing:.4f} Tc {ink(style.color)}", encoder
        )
        return pen

    def run(self, run: Run, x: float, y: float, out: Foreground, clip: Edges | None) -> None:
        style, text = run.style, run.text
        if not style.visible or not text:
            return
        size = style.font_size
        if x < 0 or y < size or x + run.width > self.paper[0] or y + size > self.paper[1]:
            self._check_on_paper(text, x, y, run.width, size, clip)
        if style.text_decoration_line:
            out.add(_decorations(run, x, y, ("overline", "underline")))
        if run.box.mixed or style.color.alpha < 1:
            self._unusual(run, x, y, out)
        elif text != " ":
            select, encoder = self._pens.get(style) or self._pen(style)
            if select != out.pen:
                out.operators.append(select)
                out.pen = select
            if run.word_spacing:
                shown = encoder.encode(text.replace("\xa0", " ")) if needs_encoding(text) else text
                out.operators.append(f"BT {run.word_spacing:.4f} Tw {x:.3f} {-y:.3f} Td({shown})Tj 0 Tw ET\n")
            else:
                shown = encoder.encode(text) if needs_encoding(text) else text
                out.operators.append(f"BT {x:.3f} {-y:.3f} Td({shown})Tj ET\n")
        if style.text_decoration_line:
            out.add(_decorations(run, x, y, ("line-through",)))

    def _unusual(self, run: Run, x: float, y: float, out: Foreground) -> None:
        style, font = run.style, run.style.font
        # Word spacing widens only the plain space.
        text = run.text.replace("\xa0", " ") if run.word_spacing else run.text
        shown = ""
        for typeface, part in font.runs(text) if run.box.mixed else ((font.primary, text),):
            encoder = self.fonts.encoder(font, typeface)
            shown += f"{encoder.select}({encoder.encode(part) if needs_encoding(part) else part})Tj "
        spacing = f"{style.font.painted_spacing:.4f} Tc {run.word_spacing:.4f} Tw"
        out.operators.append(f"q {ink(style.color)}BT {spacing} {x:.3f} {-y:.3f} Td {shown}ET Q\n")

    def row(self, row: RowCopy, dx: float, dy: float, out: Foreground, clip: Edges | None) -> None:
        original = row.original
        slots = self._slots.get(original)
        if slots is None:
            slots = self._slots[original] = self._find_slots(original)
        box: Row = row.box  # type: ignore[assignment]
        texts, widths, top = box.texts or (), box.text_widths, row.y + dy
        inside = original.x + dx >= 0 and original.x + original.width + dx <= self.paper[0]
        inside = inside and top >= 0 and top + row.height <= self.paper[1]
        current, add = out.pen, out.operators.append
        last_baseline, y = None, ""
        for column, x, room, share, baseline, (select, encoder) in slots:
            text = texts[column]
            x += dx + (room - widths[column]) * share
            if not inside:
                size = box.cell_styles[column].font_size
                self._check_on_paper(text, x, top + baseline, widths[column], size, clip)
            if baseline != last_baseline:
                last_baseline, y = baseline, f"{-top - baseline:.3f}"
            if select != current:
                add(current := select)
            add(f"BT {x:.2f} {y} Td({encoder.encode(text) if needs_encoding(text) else text})Tj ET\n")
        out.pen = current

    def _find_slots(self, row: Fragment) -> list[Slot]:
        slots = []
        for column, cell in enumerate(row.children):
            style = cell.style
            for text_line in cell.children:
                x, room = cell.x + cell.insets[3], cell.width - cell.insets[1] - cell.insets[3]
                pen = self._pens.get(style) or self._pen(style)
                slots.append(
                    Slot(column, x, room, ALIGNMENTS[style.last_align], text_line.dy + cell.dy - row.y, pen)
                )
        return slots

    def _check_on_paper(
        self, text: str, x: float, y: float, width: float, size: float, clip: Edges | None
    ) -> None:
        top, bottom = limits.text_extent(y, size)
        edges = overlap((x, top, x + width, bottom), clip)
        if edges[0] < edges[2] and edges[1] < edges[3]:
            limits.check_on_paper(text, edges, self.paper, self.page_number)


def overlap(one: Edges, other: Edges | None) -> Edges:
    if other is None:
        return one
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def _decorations(run: Run, x: float, y: float, kinds: tuple[str, ...]) -> str:
    style, font = run.style, run.style.font
    face = font.primary
    thin, struck = face.underline_thickness * font.size, face.strike_thickness * font.size
    places = {
        "overline": (thin / 2 - font.ascent, thin),
        "underline": (face.underline_depth * font.size + thin / 2, thin),
        "line-through": (-face.strike_height * font.size, struck),
    }
    operators = ""
    for kind in kinds:
        if kind in style.text_decoration_line:
            depth, thickness = places[kind]
            if thickness <= 0:
                raise HandOver("text decoration in a font that gives no thickness for it")
            border = Border(
                thickness, style.text_decoration_style, style.text_decoration_color or style.color
            )
            operators += line(border, x, y + depth, run.width)
    return operators
