"""Embedded files (ISO 32000-1, 7.11.4), each with its relationship to the document."""

from functools import cache
from mimetypes import MimeTypes

import pikepdf
from pikepdf import Dictionary, Name, NameTree

from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.manifest.model import Attachment
from nextpdf_cli.render.finish.facturx import Invoice


def attach(pdf: pikepdf.Pdf, attachment: Attachment, content: bytes, invoice: Invoice | None) -> None:
    names = pdf.Root.Names = pdf.Root.get("/Names", Dictionary())
    if "/EmbeddedFiles" not in names:
        names.EmbeddedFiles = NameTree.new(pdf).obj
    files = NameTree(names.EmbeddedFiles)
    if attachment.name in files:
        raise JobError(Code.MANIFEST_INVALID, f"attachments: the HTML attaches {attachment.name} already")
    mime_type = "text/xml" if invoice else attachment.mime_type or _guess_type(attachment.name)
    relationship = invoice.relationship if invoice else attachment.relationship or "Unspecified"
    stream = pdf.make_stream(content, Type=Name.EmbeddedFile, Subtype=Name(f"/{mime_type}"))
    if invoice:
        stream.Params = Dictionary(Size=len(content), ModDate=invoice.issued)
    files[attachment.name] = pdf.make_indirect(
        Dictionary(
            Type=Name.Filespec,
            F=attachment.name,
            UF=attachment.name,
            Desc="Factur-X invoice" if invoice else attachment.name,
            EF=Dictionary(F=stream, UF=stream),
            AFRelationship=Name(f"/{relationship}"),
        )
    )


def _guess_type(name: str) -> str:
    extension = "." + name.rpartition(".")[2].lower()
    return _types_by_extension().get(extension, "application/octet-stream")


@cache
def _types_by_extension() -> dict[str, str]:
    # A new table holds Python's own list alone, where the module's also holds the host's.
    return MimeTypes().types_map[True]
