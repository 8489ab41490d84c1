"""The order of the steps. The signature comes last, since any later change would break it."""

from functools import cached_property
from importlib.util import find_spec
from io import BytesIO
from typing import TYPE_CHECKING

from nextpdf_cli.assets import Assets
from nextpdf_cli.errors import Code, JobError, Stop, how_to_install
from nextpdf_cli.manifest.combinations import ARCHIVAL, is_factur_x
from nextpdf_cli.manifest.model import Manifest, Signature
from nextpdf_cli.records import RenderSettings
from nextpdf_cli.render.handover import lay_out
from nextpdf_cli.render.source import HtmlSource, Pdf

if TYPE_CHECKING:
    import pikepdf

    from nextpdf_cli.render.finish.sign import Pen
    from nextpdf_cli.render.finish.watermark import Watermark
    from nextpdf_cli.render.fonts import FontBook

MISSING_PYHANKO = f"signing needs pyHanko. {how_to_install('sign')}"


class Finisher:
    def __init__(self, settings: RenderSettings, assets: Assets, fonts: "FontBook") -> None:
        self._settings = settings
        self._assets = assets
        self._fonts = fonts
        self._pens: dict[str, Pen] = {}

    def finish(self, pdf: Pdf, manifest: Manifest) -> bytes:
        """Raises JobError for a fault of this job, and Stop for one of the surroundings."""
        data = self._prepare(pdf.data, manifest)
        return self._sign(data, manifest.signature, manifest.password) if manifest.signature else data

    def _prepare(self, data: bytes, manifest: Manifest) -> bytes:
        must_rewrite = (
            self._settings.watermark
            or manifest.attachments
            or manifest.linearize
            or manifest.password is not None
        )
        if not must_rewrite and manifest.conformance is None:
            return data
        if not must_rewrite and manifest.conformance in ARCHIVAL:
            from nextpdf_cli.render.finish.pdfa_update import append_claim

            if claimed := append_claim(data, manifest.conformance):
                return claimed
        return self._rewrite(data, manifest)

    def _rewrite(self, data: bytes, manifest: Manifest) -> bytes:
        import pikepdf

        from nextpdf_cli.render.finish import pdfa, pdfua

        with pikepdf.open(BytesIO(data)) as pdf:
            if manifest.conformance == "pdfua-1":
                pdfua.conform(pdf)
            if self._settings.watermark:
                self._stamp(pdf)
            factur_x_profile = self._attach(pdf, manifest)
            if manifest.conformance in ARCHIVAL:
                pdfa.conform(pdf, manifest.conformance, factur_x_profile)
            return _save(pdf, manifest)

    @cached_property
    def _watermark(self) -> "Watermark":
        return draw_watermark(self._settings, self._assets, self._fonts)

    def _stamp(self, pdf: "pikepdf.Pdf") -> None:
        from pikepdf import PdfError

        try:
            self._watermark.stamp(pdf)
        except (PdfError, ValueError, ArithmeticError) as error:
            raise JobError(Code.BRANDING_FAILED, f"the watermark cannot be placed: {error}") from None

    def _attach(self, pdf: "pikepdf.Pdf", manifest: Manifest) -> str | None:
        """Returns the Factur-X profile, if an attachment makes this such an invoice."""
        from nextpdf_cli.render.finish.attachments import attach
        from nextpdf_cli.render.finish.facturx import read_invoice

        profile = None
        for attachment in manifest.attachments:
            uri, inline = attachment.uri, attachment.inline or ""
            content = self._assets.load(uri).data if uri else inline.encode()
            invoice = None
            if is_factur_x(attachment, manifest):
                invoice = read_invoice(content, attachment.relationship)
                profile = invoice.profile
            attach(pdf, attachment, content, invoice)
        return profile

    def _sign(self, data: bytes, signature: Signature, password: str | None) -> bytes:
        name, timestamp = signature.signer, signature.level == "b-t"
        signer = self._settings.signers.get(name)
        if signer is None:
            known = ", ".join(sorted(self._settings.signers)) or "none"
            detail = f"signature: the config file has no signer {name!r}; it names {known}"
            raise JobError(Code.MANIFEST_INVALID, detail)
        if timestamp and not signer.timestamp_url:
            raise JobError(Code.MANIFEST_INVALID, f"signature: b-t needs a timestamp_url in [signers.{name}]")
        if not find_spec("pyhanko"):
            raise JobError(Code.ENGINE_UNSUPPORTED, MISSING_PYHANKO)
        from nextpdf_cli.render.finish.keys import UnfitSigner
        from nextpdf_cli.render.finish.sign import Pen

        try:
            if name not in self._pens:
                self._pens[name] = Pen(signer)
            return self._pens[name].sign(data, timestamp=timestamp, password=password)
        except UnfitSigner as error:
            raise Stop(f"The signer {name} cannot sign: {error}.") from None


def draw_watermark(settings: RenderSettings, assets: Assets, fonts: "FontBook") -> "Watermark":
    from nextpdf_cli.render.finish.watermark import Watermark, watermark_html

    try:
        source = HtmlSource(html=watermark_html(settings.watermark or ""), assets=assets, fonts=fonts)
        lettering, _, _ = lay_out(source, settings.engine)
        return Watermark(lettering.data)
    except JobError as error:
        raise JobError(Code.BRANDING_FAILED, f"the watermark cannot be drawn: {error.detail}") from None


def _save(pdf: "pikepdf.Pdf", manifest: Manifest) -> bytes:
    from pikepdf import Encryption, ObjectStreamMode

    # qpdf would keep half of the engine's /ID, and ReportLab's is the same for different documents.
    if "/ID" in pdf.trailer:
        del pdf.trailer.ID
    password = manifest.password
    output = BytesIO()
    pdf.save(
        output,
        min_version="1.7",
        linearize=manifest.linearize,
        # With WeasyPrint's object streams, qpdf writes hint tables that its own check rejects.
        object_stream_mode=ObjectStreamMode.disable if manifest.linearize else ObjectStreamMode.preserve,
        # Revision 6 is AES-256. Whoever can open the document owns it, so there is no second secret.
        encryption=None if password is None else Encryption(user=password, owner=password, R=6),
        deterministic_id=password is None,
        fix_metadata_version=False,
    )
    return output.getvalue()
