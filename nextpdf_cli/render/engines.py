"""Lays a document out with the engine that the settings ask for."""

from dataclasses import dataclass, field, replace
from time import perf_counter

from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.records import EngineName, RenderSettings
from nextpdf_cli.render.folder import TemplatesFolder
from nextpdf_cli.typeset.faults import Findings, Refused, Unsupported
from nextpdf_cli.typeset.pdf.claims import ACCESSIBLE
from nextpdf_cli.typeset.pdf.writer import Output
from nextpdf_cli.typeset.steps import Steps, timed
from nextpdf_cli.typeset.typesetter import Source, Typesetter
from nextpdf_cli.typeset.watermark import Watermark


@dataclass(frozen=True, slots=True, kw_only=True)
class Pdf:
    data: bytes = field(repr=False)
    page_count: int
    engine: EngineName
    # Why `auto` took WeasyPrint. It names a feature, and never quotes the document.
    handover_reason: str | None = None
    timings_s: dict[str, float]


class Engines:
    def __init__(self, settings: RenderSettings, folder: TemplatesFolder) -> None:
        self._settings, self._folder = settings, folder
        self._typesetter: Typesetter | None = None

    @property
    def typesetter(self) -> Typesetter:
        library = self._folder.library()
        if self._typesetter is None or self._typesetter.library is not library or self._typesetter.is_full:
            self._typesetter = Typesetter(library)
        return self._typesetter

    def lay_out(self, source: Source, output: Output, findings: Findings) -> Steps[Pdf]:
        """Raises `Refused`, or `JobError` where the cause is not in the document."""
        typesetter, engine = self.typesetter, self._settings.engine
        reason = None
        if watermark := self.watermark(typesetter):
            output = replace(output, watermark=watermark.over)
        if engine is not EngineName.WEASYPRINT:
            try:
                return (yield from _typeset(typesetter, source, output, findings))
            except Unsupported as lack:
                if engine is EngineName.REPORTLAB or not lack.gap.may_hand_over:
                    raise
                reason = lack.gap.feature
        from nextpdf_cli.render import weasy

        findings.left_out.clear()
        started = perf_counter()
        data, page_count = weasy.render(source, output, typesetter, reason)
        return Pdf(
            data=data,
            page_count=page_count + output.appended_pages,
            engine=EngineName.WEASYPRINT,
            handover_reason=reason,
            timings_s={"layout": perf_counter() - started},
        )

    def watermark(self, typesetter: Typesetter) -> Watermark | None:
        try:
            return typesetter.watermark(self._settings.watermark) if self._settings.watermark else None
        except Refused as refusal:
            raise JobError(Code.BRANDING_FAILED, f"the watermark cannot be drawn: {refusal}") from None


def _typeset(typesetter: Typesetter, source: Source, output: Output, findings: Findings) -> Steps[Pdf]:
    document = yield from typesetter.typeset(source, findings, is_tagged=ACCESSIBLE in output.conformance)
    timings_s = document.timings_s
    data = yield from timed(typesetter.write(document, output), timings_s, "write")
    page_count = len(document.pages) + output.appended_pages
    return Pdf(data=data, page_count=page_count, engine=EngineName.REPORTLAB, timings_s=timings_s)
