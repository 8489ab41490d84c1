"""Other people's PDF files, made ready for the writer to copy. `foreign/` prepares them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from ..cache import Recent
from ..faults import Refused
from ..geometry import Matrix, Point
from .objects import Block, PdfObject, renumbered

# Programs round a paper's size differently: A4 is 595 pt wide, or 595.28, or 595.32.
_SAME_SIZE_PT = 2
# A4 and Letter are this much alike in shape. With less, a letterhead would land among the text.
_LEAST_LIKENESS = 0.9
_MM_PER_PT = 25.4 / 72

# Under PDF/A: a digest of each spot colour, by its name.
Inks = Mapping[str, bytes]


@dataclass(frozen=True, slots=True, eq=False)
class Sheet:
    """A page of stationery, as a form that stands upright on the origin."""

    form: str
    size_pt: Point
    # What it needs beyond the sheets before it.
    block: Block
    is_blank: bool

    def suits(self, page_pt: Point) -> bool:
        ratio = (page_pt.x / page_pt.y) / (self.size_pt.x / self.size_pt.y)
        return self.is_blank or min(ratio, 1 / ratio) >= _LEAST_LIKENESS

    def placed_on(self, page_pt: Point) -> Matrix:
        """Centred, and as large as fits."""
        size = self.size_pt
        across, up = page_pt.x / size.x, page_pt.y / size.y
        if max(abs(page_pt.x - size.x), abs(page_pt.y - size.y)) > _SAME_SIZE_PT:
            across = up = min(across, up)
        return Matrix(across, 0, 0, up, (page_pt.x - size.x * across) / 2, (page_pt.y - size.y * up) / 2)


@dataclass(frozen=True, slots=True)
class Stationery:
    """Its objects are the first of a file, so they are the same bytes in every document."""

    sheets: tuple[Sheet, ...]
    inks: Inks

    @property
    def size_bytes(self) -> int:
        return sum(sheet.block.size_bytes for sheet in self.sheets)

    def under(self, page_index: int, page_pt: Point) -> Sheet:
        """A page of another shape than its own sheet, such as a landscape one, gets the last that suits."""
        own = self.sheets[min(page_index, len(self.sheets) - 1)]
        for sheet in (own, *reversed(self.sheets)):
            if sheet.suits(page_pt):
                return sheet
        raise Refused(
            f"stationery: page {page_index + 1} is {_in_mm(page_pt)}, and the stationery "
            f"{_in_mm(own.size_pt)}; set @page {{ size }}, or give the stationery a page of that shape"
        )


def _in_mm(size_pt: Point) -> str:
    return f"{size_pt.x * _MM_PER_PT:.0f} x {size_pt.y * _MM_PER_PT:.0f} mm"


@dataclass(frozen=True, slots=True, kw_only=True)
class AppendedPage:
    """The parts of a page's dictionary. Each document writes its own, which names the page's parent."""

    # Boxes, rotation and such.
    entries: str
    contents: str
    # The entries of its resources but for XObject, and the entries within that.
    resources: str
    xobjects: str
    # A name that is not among them.
    free_name: str
    # What a reader shows, and the way there from the page's own space.
    size_pt: Point
    upright: Matrix
    # If it is tagged: its entry in the parent tree.
    parents: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Appendix:
    """Its pages have the numbers before the block's. Object 0 stands for the document's structure."""

    pages: tuple[AppendedPage, ...]
    block: Block
    # If it is tagged: the element that holds all of it.
    part: str
    inks: Inks
    _moved: "Recent[tuple[int, int], Appendix]" = field(default_factory=lambda: Recent(4))

    @property
    def size_bytes(self) -> int:
        return self.block.size_bytes

    def moved(self, by: int, parent: int) -> "Appendix":
        """For a file that has `by` objects already, and whose structure is under the object `parent`."""
        known = self._moved.get((by, parent))
        return known or self._moved.put(
            (by, parent), self._renumbered(lambda old: old + by if old else parent)
        )

    def _renumbered(self, new_number: Callable[[int], int]) -> "Appendix":
        def moved(text: str) -> str:
            return renumbered(text.encode("ascii"), new_number).decode("ascii")

        names = ("entries", "contents", "resources", "xobjects", "parents")
        pages = tuple(
            replace(page, **{name: moved(getattr(page, name)) for name in names})  # type: ignore[arg-type]
            for page in self.pages
        )
        objects = tuple(PdfObject(renumbered(one.text, new_number), one.data) for one in self.block.objects)
        return Appendix(pages, Block(new_number(self.block.first), objects), moved(self.part), self.inks)
