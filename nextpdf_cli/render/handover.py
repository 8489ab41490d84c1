"""Which engine takes a document: the fast path if it may and can, and else WeasyPrint."""

from typing import TYPE_CHECKING

from nextpdf_cli.errors import Code, CommandError, HandOver, JobError
from nextpdf_cli.records import EngineName

if TYPE_CHECKING:
    from nextpdf_cli.render.source import HtmlSource, Pdf


def lay_out(source: "HtmlSource", engine: EngineName) -> tuple["Pdf", EngineName, str | None]:
    """The PDF, the engine that made it, and the reason for a hand-over if there was one."""
    tagged = source.conformance == "pdfua-1"
    if tagged:
        from nextpdf_cli.render.finish import check_accessible

        check_accessible(source.html)
    reason = None
    if engine is not EngineName.WEASYPRINT:
        from nextpdf_cli.render import fast

        try:
            if tagged:
                raise HandOver("tagged PDF (pdfua-1)")
            return fast.render_html(source), EngineName.REPORTLAB, None
        except HandOver as handover:
            reason = handover.reason
        except (JobError, CommandError, MemoryError, OSError, ImportError):
            raise
        except Exception as error:
            # A bug of ours need not cost the document, and the summary still shows it.
            if engine is EngineName.REPORTLAB:
                raise
            reason = f"a fault in the fast path ({type(error).__name__})"
        if engine is EngineName.REPORTLAB:
            detail = f"the reportlab engine does not implement {reason}; --engine auto renders it"
            raise JobError(Code.ENGINE_UNSUPPORTED, detail)
    from nextpdf_cli.render import weasy

    if reason and not weasy.is_available():
        raise weasy.missing_pango(reason)
    return weasy.render_html(source), EngineName.WEASYPRINT, reason
