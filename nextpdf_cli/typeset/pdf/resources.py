"""What a document's content names: images, patterns, forms and graphics states. All its pages share them."""

import zlib
from functools import lru_cache
from itertools import pairwise

from ..display import Gradient, Stop
from ..faults import Refused
from ..geometry import Matrix, Rect
from ..images import Plane, Raster
from .file import PdfFile
from .fonts import Embeddings, Fonts

_SPACES = {1: "/DeviceGray", 3: "/DeviceRGB", 4: "/DeviceCMYK"}


@lru_cache(maxsize=512)
def numbers(values: Matrix | Rect | tuple[float, ...]) -> str:
    # The cache takes -0.0 for 0.0, and the sum makes them one.
    return " ".join([f"{value + 0.0:.6f}".rstrip("0").rstrip(".") for value in values])


class Resources:
    def __init__(self, file: PdfFile, embeddings: Embeddings, archival: str) -> None:
        """`archival` is the part of PDF/A that the file claims, or ""."""
        self.file = file
        self.archival = archival
        self._number = file.reserve()
        self.reference = f"{self._number} 0 R"
        self.fonts = Fonts(embeddings)
        self._images: dict[Raster, str] = {}
        self._forms: dict[bytes, str] = {}
        self._alphas: dict[str, str] = {}
        self._entries: dict[str, list[str]] = {"XObject": [], "ExtGState": [], "Pattern": []}

    def add(self, kind: str, value: str) -> str:
        """Gives the name by which content refers to it."""
        entries = self._entries[kind]
        name = f"/{kind[0]}{len(entries)}x"
        entries.append(f"{name} {value}")
        return name

    def alpha(self, fill: float, stroke: float) -> str:
        state = f"<</ca {fill:.3f}/CA {stroke:.3f}>>"
        if state not in self._alphas:
            self._alphas[state] = self.add("ExtGState", state)
        return self._alphas[state]

    def form(self, compressed: bytes) -> str:
        """Of operators that name no resource."""
        if compressed not in self._forms:
            entries = (
                "/Type/XObject/Subtype/Form/BBox[-30000 -30000 30000 30000]/Resources<<>>/Filter/FlateDecode"
            )
            self._forms[compressed] = self.add("XObject", self.file.add_stream(entries, compressed))
        return self._forms[compressed]

    def image(self, raster: Raster) -> str:
        if raster not in self._images:
            space = self._colour_space(raster)
            mask = f"/SMask {self._plane(raster, raster.alpha, _SPACES[1])}" if raster.alpha else ""
            self._images[raster] = self.add("XObject", self._plane(raster, raster.pixels, space + mask))
        return self._images[raster]

    def _colour_space(self, raster: Raster) -> str:
        components = raster.pixels.components
        if raster.profile:
            profile = zlib.compress(raster.profile, 1)
            return f"[/ICCBased {self.file.add_stream(f'/N {components}/Filter/FlateDecode', profile)}]"
        if components == 4 and self.archival:
            raise Refused(
                f"{self.archival} does not allow a CMYK image without a profile beside sRGB; "
                "convert it to RGB"
            )
        return _SPACES[components]

    def _plane(self, raster: Raster, plane: Plane, space: str) -> str:
        entries = (
            f"/Type/XObject/Subtype/Image/Width {raster.width}"
            f"/Height {raster.height}/BitsPerComponent {plane.bits}"
        )
        entries += f"/ColorSpace{space}/Filter/{'DCTDecode' if plane.encoding == 'jpeg' else 'FlateDecode'}"
        if plane.encoding == "png":
            entries += (
                f"/DecodeParms<</Predictor 15/Colors {plane.components}"
                f"/BitsPerComponent {plane.bits}/Columns {raster.width}>>"
            )
        if plane.inverted:
            entries += f"/Decode[{'1 0 ' * plane.components}]"
        return self.file.add_stream(entries, plane.data)

    def shading_pattern(self, gradient: Gradient, matrix: Matrix, of_alpha: bool = False) -> str:
        """8.7.4.5. With `of_alpha`, its greys are the gradient's opacities."""

        def color(stop: Stop) -> str:
            return numbers((stop.color.alpha,) * 3 if of_alpha else stop.color[:3])

        spans = [(start, end) for start, end in pairwise(gradient.stops) if end.offset - start.offset > 1e-5]
        functions = "".join(
            f"<</FunctionType 2/Domain[0 1]/N 1/C0[{color(start)}]/C1[{color(end)}]>>" for start, end in spans
        )
        if len(spans) > 1:
            bounds = numbers(tuple(start.offset for start, _ in spans[1:]))
            functions = (
                f"<</FunctionType 3/Domain[0 1]/Functions[{functions}]"
                f"/Bounds[{bounds}]/Encode[{'0 1 ' * len(spans)}]>>"
            )
        start, end, radii = gradient.start, gradient.end, gradient.radii
        coordinates = (*start, radii[0], *end, radii[1]) if radii else (*start, *end)
        shading = (
            f"<</ShadingType {3 if radii else 2}/ColorSpace/DeviceRGB"
            f"/Coords[{numbers(coordinates)}]/Function{functions}/Extend[true true]>>"
        )
        entries = f"/Type/Pattern/PatternType 2/Matrix[{numbers(matrix @ gradient.matrix)}]/Shading{shading}"
        return self.add("Pattern", self.file.add(entries))

    def write(self) -> None:
        fonts = self.fonts.write(self.file)
        dictionary = f"/Font<<{fonts}>>" if fonts else ""
        for kind, entries in self._entries.items():
            if entries:
                dictionary += f"/{kind}<<{''.join(entries)}>>"
        self.file.add(dictionary, self._number)
