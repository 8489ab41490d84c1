"""The objects of a PDF: its pages and what they use, links, bookmarks and metadata."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from ..boxes.model import Box
from .file import PdfFile, text_string
from .painter import PaintedPage, Painter

POINTS_PER_PX = 0.75
_ALPHAS = re.compile(r"/Alpha([0-9]{1,5}) gs ").findall


@dataclass
class _Bookmark:
    level: int
    number: int
    entries: str = ""
    children: "list[_Bookmark]" = field(default_factory=list)


def write(pages: list[PaintedPage], painter: Painter, language: str, metadata: Mapping[str, str]) -> bytes:
    file = PdfFile()
    tree, resources = file.reserve(), file.reserve()
    numbers = [file.reserve() for _ in pages]
    anchors: dict[str, str] = {}
    for page, number in zip(pages, numbers, strict=True):
        for _, marks, shape in page.marks:
            if marks.anchor:
                anchors.setdefault(marks.anchor, _destination(page, number, shape.x, shape.y))
    digest = hashlib.sha256(repr(metadata).encode("utf-8", "replace"))
    for page, number in zip(pages, numbers, strict=True):
        width, height = (side * POINTS_PER_PX for side in page.size)
        content = file.add_content(
            "", f"{POINTS_PER_PX} 0 0 {POINTS_PER_PX} 0 {height:.4f} cm\n{page.operators}"
        )
        digest.update(page.operators.encode("latin-1"))
        entries = (
            f"/Type/Page/Parent {tree} 0 R/MediaBox[0 0 {width:.4f} {height:.4f}]/Resources {resources} 0 R"
        )
        file.add(f"{entries}/Contents {content}{_links(file, page, anchors)}", number)
    file.add(f"/Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{number} 0 R' for number in numbers)}]", tree)
    file.add(_resources(file, pages, painter, resources), resources)
    catalog = f"/Type/Catalog/Pages {tree} 0 R/Lang{text_string(language)}{_outline(file, pages, numbers)}"
    info = "".join(f"/{name}{text_string(value)}" for name, value in metadata.items() if value)
    return file.finish(
        file.add(catalog), file.add(f"{info}/Producer(nextpdf, with ReportLab)"), digest.hexdigest()[:32]
    )


def _resources(file: PdfFile, pages: list[PaintedPage], painter: Painter, number: int) -> str:
    fonts = objects = ""
    for embedded in painter.text.fonts.embedded.values():
        for name, subset in embedded.subsets().items():
            descriptor = file.add(f"{subset.descriptor}/FontFile2 {file.add_stream(*subset.program)}")
            to_unicode = file.add_stream("/Filter/FlateDecode", subset.to_unicode)
            fonts += f"{name} {file.add(f'{subset.font}/FontDescriptor {descriptor}/ToUnicode {to_unicode}')}"
    for name, image in painter.images.values():
        entries = f"/Type/XObject/Subtype/Image/Width {image.width}/Height {image.height}"
        mask = f"/SMask {file.add_stream(entries + image.alpha[0], image.alpha[1])}" if image.alpha else ""
        objects += f"{name} {file.add_stream(entries + image.pixels[0] + mask, image.pixels[1])}"
    for at, (operators, (width, height)) in enumerate(painter.groups):
        entries = f"/Type/XObject/Subtype/Form/BBox[0 {-height:.3f} {width:.3f} 0]/Resources {number} 0 R"
        objects += f"/G{at} {file.add_content(entries + '/Group<</S/Transparency/I true>>', operators)}"
    streams = [*(page.operators for page in pages), *(operators for operators, _ in painter.groups)]
    alphas = sorted({alpha for operators in streams if "/Alpha" in operators for alpha in _ALPHAS(operators)})
    states = "".join(
        f"/Alpha{alpha}<</ca {int(alpha) / 10000:.4f}/CA {int(alpha) / 10000:.4f}>>" for alpha in alphas
    )
    return f"/Font<<{fonts}>>/XObject<<{objects}>>/ExtGState<<{states}>>"


def _point(page: PaintedPage, x: float, y: float) -> str:
    return f"{x * POINTS_PER_PX:.2f} {(page.size[1] - y) * POINTS_PER_PX:.2f}"


def _destination(page: PaintedPage, number: int, x: float, y: float) -> str:
    return f"[{number} 0 R/XYZ {_point(page, x, y)} 0]"


def _links(file: PdfFile, page: PaintedPage, anchors: Mapping[str, str]) -> str:
    links = []
    for _, marks, (x, y, width, height, _) in page.marks:
        if marks.link[:1] == "#" and marks.link[1:] in anchors:
            target = f"/Dest{anchors[marks.link[1:]]}"
        elif marks.link[:1] not in ("", "#"):
            target = f"/A<</S/URI/URI{text_string(marks.link)}>>"
        else:
            continue
        area = f"[{_point(page, x, y + height)} {_point(page, x + width, y)}]"
        links.append(file.add(f"/Type/Annot/Subtype/Link/F 4/Border[0 0 0]/Rect{area}{target}"))
    return f"/Annots[{' '.join(links)}]" if links else ""


def _outline(file: PdfFile, pages: list[PaintedPage], numbers: list[int]) -> str:
    seen: set[Box] = set()
    path: list[_Bookmark] = []
    for page, number in zip(pages, numbers, strict=True):
        for box, marks, shape in page.marks:
            if marks.bookmark and box not in seen:
                seen.add(box)
                level, label = marks.bookmark
                path = path or [_Bookmark(0, file.reserve(), "/Type/Outlines")]
                while path[-1].level >= level or len(path) > 32:
                    path.pop()
                entries = f"/Title{text_string(label)}/Dest{_destination(page, number, shape.x, shape.y)}"
                path.append(_Bookmark(level, file.reserve(), f"{entries}/Parent {path[-1].number} 0 R"))
                path[-2].children.append(path[-1])
    if not path:
        return ""
    _add_bookmark(file, path[0])
    return f"/Outlines {path[0].number} 0 R"


def _add_bookmark(file: PdfFile, bookmark: _Bookmark) -> int:
    """Returns how many bookmarks lie under it."""
    children = bookmark.children
    for one, following in pairwise(children):
        one.entries += f"/Next {following.number} 0 R"
        following.entries += f"/Prev {one.number} 0 R"
    count = sum(1 + _add_bookmark(file, child) for child in children)
    family = (
        f"/First {children[0].number} 0 R/Last {children[-1].number} 0 R/Count {count}" if children else ""
    )
    file.add(bookmark.entries + family, bookmark.number)
    return count
