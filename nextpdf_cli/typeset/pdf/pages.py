"""A file's pages: the document's own, each on its stationery, and then those that are appended."""

from collections.abc import Callable

from ..display import Group, Page
from ..geometry import Point, Rect
from . import claims
from .content import PageContext, Stream
from .file import PdfFile
from .fonts import Embeddings
from .navigation import POINTS_PER_PX, to_points
from .paper import Paper
from .prepared import AppendedPage, Appendix, Sheet
from .resources import Resources, numbers
from .structure import Structure

# Gives what lies over a page of that size.
Watermark = Callable[[Point], Group]

# A screen reader passes over both (ISO 32000-1, 14.8.2.2).
STATIONERY = "/Artifact<</Type/Pagination>>BDC q {matrix} cm{name} Do Q EMC\n"
WATERMARK = "/Artifact<</Type/Pagination/Subtype/Watermark>>BDC q {matrix} cm{name} Do Q EMC\n"


def in_points(size: Point) -> Point:
    return Point(size.x * POINTS_PER_PX, size.y * POINTS_PER_PX)


class PageTree:
    def __init__(
        self,
        file: PdfFile,
        embeddings: Embeddings,
        archival: str,
        structure: Structure | None,
        watermark: Watermark | None,
    ) -> None:
        self._file, self._structure, self._watermark = file, structure, watermark
        self._number = file.reserve()
        self._resources = Resources(file, embeddings, archival)
        # By object number: the entries of each of the document's own pages, and each appended page.
        self._own: dict[int, str] = {}
        self._appended: dict[int, AppendedPage] = {}
        self._sheet_names: dict[str, str] = {}
        self._watermarks: dict[Point, str] = {}

    def append(self, appendix: Appendix) -> None:
        """Before anything is drawn, so that it has the same numbers in document after document."""
        file, structure = self._file, self._structure
        appendix = appendix.moved(file.count, structure.number if structure else 0)
        self._appended |= {file.reserve(): page for page in appendix.pages}
        file.add_block(appendix.block)
        if structure:
            structure.append(appendix.part)

    def draw(self, pages: list[Page], sheets: list[Sheet]) -> list[PageContext]:
        """`sheets` has one for each page, or none."""
        contexts = [
            PageContext(self._resources, self._structure, self._file.reserve(), Rect(0, 0, *page.size))
            for page in pages
        ]
        for at, (page, context) in enumerate(zip(pages, contexts, strict=True)):
            self._own[context.number] = self._drawn(page, context, sheets[at] if sheets else None)
            # Freeing them later would fetch each from memory again.
            page.items = []
        return contexts

    def write(self, annotations: list[list[str]]) -> str:
        """`annotations` has the references for each of the document's own pages."""
        file, page = self._file, f"/Type/Page/Parent {self._number} 0 R"
        for (number, entries), references in zip(self._own.items(), annotations, strict=True):
            file.add(page + entries + (f"/Annots[{' '.join(references)}]" if references else ""), number)
        for number, appended in self._appended.items():
            file.add(page + self._appended_entries(appended), number)
        self._resources.write()
        kids = [f"{number} 0 R" for number in (*self._own, *self._appended)]
        return file.add(f"/Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]", self._number)

    def _drawn(self, page: Page, context: PageContext, sheet: Sheet | None) -> str:
        size_pt = in_points(page.size)
        claims.check_page_size(self._resources.archival, *size_pt)
        base, owner = to_points(context), self._structure.owner(context.number) if self._structure else None
        items, under = page.items, ""
        if sheet:
            if sheet.form not in self._sheet_names:
                self._sheet_names[sheet.form] = self._resources.add("XObject", sheet.form)
            under = STATIONERY.format(
                matrix=numbers(sheet.placed_on(size_pt)), name=self._sheet_names[sheet.form]
            )
            is_first = not self._own
            items = Paper(page.size, has_letterhead=is_first and not sheet.is_blank).kept(items)
        if self._watermark:
            items = [*items, self._watermark(page.size)]
        operators = Stream(context, base, owner).operators(items)
        content = self._file.add_content("", f"{under}{numbers(base)} cm\n{operators}")
        entries = (
            f"/MediaBox[0 0 {size_pt.x:.4f} {size_pt.y:.4f}]/Resources {self._resources.reference}"
            f"/Contents {content}"
        )
        return f"{entries}/StructParents {owner.key}/Tabs/S" if owner else entries

    def _appended_entries(self, page: AppendedPage) -> str:
        contents, xobjects = page.contents, page.xobjects
        if self._watermark:
            stamp = WATERMARK.format(matrix=numbers(page.upright.inverse()), name=page.free_name)
            contents = f"[{contents} {self._file.add_stream('', stamp.encode())}]"
            xobjects += f"{page.free_name} {self._watermark_form(self._watermark, page.size_pt)}"
        entries = f"{page.entries}/Contents {contents}/Resources<<{page.resources}/XObject<<{xobjects}>>>>"
        if self._structure:
            entries += f"/StructParents {self._structure.appended_page(page.parents)}"
        return entries

    def _watermark_form(self, watermark: Watermark, size_pt: Point) -> str:
        if size_pt not in self._watermarks:
            size = Point(size_pt.x / POINTS_PER_PX, size_pt.y / POINTS_PER_PX)
            context = PageContext(self._resources, None, 0, Rect(0, 0, *size))
            base = to_points(context)
            self._watermarks[size_pt] = self._file.add_content(
                f"/Type/XObject/Subtype/Form/BBox[0 0 {numbers(size_pt)}]"
                f"/Resources {self._resources.reference}",
                f"{numbers(base)} cm\n{Stream(context, base, None).operators([watermark(size)])}",
            )
        return self._watermarks[size_pt]
