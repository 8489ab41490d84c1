"""An SVG file. It is a small document of its own, which the page's CSS does not reach."""

import posixpath
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from ..cache import Recent
from ..css.matching import Tree
from ..css.stylist import DocumentFacts, Stylist
from ..css.values.pictures import Url
from ..faults import Findings, Gap, Refused, Unsupported
from ..files import File, Folder, is_data, load
from ..geometry import Point
from ..images import raster_in
from ..picture import Natural, Picture, RasterPicture
from ..resources import Resources
from . import limits
from .codes import code_in
from .drawer import Drawer, check_animation
from .drawing import Drawing, SvgPicture, with_kept_shapes
from .elements import Element, Elements
from .inline import Inlines
from .markup import looks_like_svg, markup_of
from .scene import Outlines, Scene
from .values import hides_all, natural_of, view_box_in

_LANGUAGE = "en"


class _Source(NamedTuple):
    file: File
    markup: str
    natural: Natural


@dataclass(slots=True, kw_only=True)
class _FileDrawing(Drawing):
    # Of the files that it read. None is for one that could not be.
    hashes: dict[str, str | None] = field(default_factory=dict)


class _Noting(NamedTuple):
    """A folder that notes what is read from it."""

    folder: Folder
    hashes: dict[str, str | None]

    def load(self, path: str) -> File:
        self.hashes[path] = None
        file = self.folder.load(path)
        self.hashes[path] = file.sha256
        return file


class Files:
    def __init__(self, stylist: Stylist, inlines: Inlines, outlines: Outlines) -> None:
        self._stylist, self._inlines, self._outlines = stylist, inlines, outlines
        self._sources: Recent[tuple[str, str], _Source] = Recent(
            128, 16 << 20, lambda one: len(one.markup) + len(one.file.data)
        )
        self._drawings: Recent[tuple[str, str, Point], _FileDrawing] = Recent(
            128, 16 << 20, lambda one: one.size_bytes
        )

    def picture(
        self, file: File, folder: Folder, findings: Findings, outer: limits.Budget | None = None
    ) -> Picture:
        """`outer` is the budget of the SVG file that shows this one, which is then kept as a part of that."""
        name = (file.sha256, file.path)
        source = self._sources.get(name)
        if source is None:
            if code := code_in(file.data):
                return code
            source = self._sources.put(name, _source_in(file))

        def drawing_at(size: Point) -> Drawing:
            if outer:
                return self._drawn(source, size, folder, outer)
            known = self._drawings.get((*name, size))
            if known and all(_hash(folder, path) == sha256 for path, sha256 in known.hashes.items()):
                return known
            return self._drawings.put((*name, size), self._drawn(source, size, folder, limits.Budget()))

        return SvgPicture(source.natural, len(source.markup), True, findings, drawing_at)

    def _drawn(self, source: _Source, size: Point, folder: Folder, budget: limits.Budget) -> _FileDrawing:
        drawing, path = _FileDrawing(), source.file.path
        findings = Findings(exhaustive=True)
        try:
            with budget.file(len(source.markup)):
                scene, resources = self._scene(source, _Noting(folder, drawing.hashes), findings, budget)
                _stretch(scene.elements.root, source.natural, size)
                check_animation(findings, source.markup)
                drawing.items = with_kept_shapes(Drawer(scene).root(size))
            resources.note_fonts()
        except Refused as refusal:
            findings.refuse(refusal)
        drawing.size_bytes = budget.size_bytes
        drawing.findings = replace(
            findings,
            refusals=[_named(refusal, path) for refusal in findings.refusals],
            left_out={_placed(gap, path): None for gap in findings.left_out},
        )
        return drawing

    def _scene(
        self, source: _Source, folder: Folder, findings: Findings, budget: limits.Budget
    ) -> tuple[Scene, Resources]:
        def load_picture(url: Url) -> Picture:
            file = load(folder, url.address, url.base)
            if looks_like_svg(file.data):
                return self.picture(file, folder, findings, budget)
            picture = RasterPicture(raster_in(file))
            budget.hold(picture.size_bytes)
            return picture

        base = "" if is_data(source.file.path) else posixpath.dirname(source.file.path)
        root = LexborHTMLParser(source.markup).css_first("svg")
        assert root is not None  # The markup begins with one.
        resources = Resources(
            styling=self._stylist.styling(
                root.css("style"), DocumentFacts(base, _LANGUAGE), folder, findings
            ),
            tree=Tree(_LANGUAGE, False),
            findings=findings,
            base=base,
            load_picture=load_picture,
            load_inline_svg=self._inlines.picture,
        )
        cascade = resources.styling.cascade
        scene = Scene(
            elements=Elements.from_top(root, cascade, resources.tree),
            surroundings=cascade.surroundings,
            findings=findings,
            fonts=resources.fonts,
            load_picture=lambda address: resources.picture(Url(address, base)),
            outlines=self._outlines,
            budget=budget,
            is_file=True,
        )
        return scene, resources


def _source_in(file: File) -> _Source:
    try:
        markup = markup_of(file.data)
    except Refused as refusal:
        raise _named(refusal, file.path) from None
    return _Source(file, markup.text, natural_of(markup.attributes))


def _hash(folder: Folder, path: str) -> str | None:
    try:
        return folder.load(path).sha256
    except Refused:
        return None


def _stretch(root: Element, natural: Natural, size: Point) -> None:
    """Chromium scales a file that has a size and no view box as it would a raster image."""
    stated = root.attributes.get("viewBox")
    if not (view_box_in(stated) or hides_all(stated)):
        box = f"0 0 {natural.width or size.x} {natural.height or size.y}"
        root.attributes = root.attributes | {"viewBox": box, "preserveAspectRatio": "none"}


def _placed(gap: Gap, path: str) -> Gap:
    return gap if gap.place else replace(gap, quote=f"{gap.quote or gap.feature} in the image {path!r}")


def _named(refusal: Refused, path: str) -> Refused:
    if isinstance(refusal, Unsupported):
        return Unsupported(_placed(refusal.gap, path))
    return Refused(f"in the image {path!r}, {refusal}")
