"""The objects of a whole file: its pages, its catalog and its attachments."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from .. import limits
from ..display import Page, Tag
from ..steps import Steps
from . import claims
from .file import PdfFile, name_of, text_string, wide_string
from .fonts import Embeddings
from .navigation import Navigation
from .pages import PageTree, Watermark, in_points
from .prepared import Appendix, Sheet, Stationery
from .seal import NO_SEAL, SIGNATURE_FIELD, SIGNATURE_FLAGS, Seal
from .structure import Structure

PRODUCER = "nextpdf, with ReportLab"


@dataclass(frozen=True, slots=True, kw_only=True)
class Attached:
    """An embedded file (ISO 32000-1, 7.11.4)."""

    name: str
    data: bytes = field(repr=False)
    media_type: str
    relationship: str = "Unspecified"
    description: str = ""
    # A date in PDF's form.
    modified: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Output:
    """What a file has besides its pages."""

    conformance: tuple[str, ...] = ()
    attachments: tuple[Attached, ...] = ()
    schemas: tuple[claims.Schema, ...] = ()
    # These two were prepared for that conformance.
    stationery: Stationery | None = None
    appendices: tuple[Appendix, ...] = ()
    watermark: Watermark | None = None
    seal: Seal = NO_SEAL

    @property
    def appended_pages(self) -> int:
        return sum(len(appendix.pages) for appendix in self.appendices)


def write(
    pages: list[Page],
    info: Mapping[str, str],
    language: str,
    tags: Tag | None,
    output: Output,
    embeddings: Embeddings,
) -> Steps[bytes]:
    """`info` has entries of the Info dictionary, by name. The pages are left empty."""
    limits.check_pages(len(pages) + output.appended_pages)
    file = PdfFile()
    sheets = _add_stationery(file, output.stationery, pages) if output.stationery else []
    structure = Structure(file, tags) if tags else None
    tree = PageTree(file, embeddings, claims.archival_in(output.conformance), structure, output.watermark)
    for appendix in output.appendices:
        tree.append(appendix)
    contexts = tree.draw(pages, sheets)
    yield
    navigation = Navigation(file, contexts)
    annotations = [navigation.links(context) for context in contexts]
    form, signature = "", 0
    if output.seal.signer:
        signature = file.reserve()
        widget = file.add(f"{SIGNATURE_FIELD}/P {contexts[0].number} 0 R/V {signature} 0 R")
        annotations[0].append(widget)
        form = f"/AcroForm<</Fields[{widget}]/SigFlags {SIGNATURE_FLAGS}>>"
    catalog = f"/Type/Catalog/Pages {tree.write(annotations)}/Lang{text_string(language)}{form}"
    catalog += navigation.outline()
    if structure:
        catalog += (
            f"/StructTreeRoot {structure.write()}/MarkInfo<</Marked true>>"
            "/ViewerPreferences<</DisplayDocTitle true>>"
        )
    info = {name: claims.NOT_XML.sub(" ", text)[:8000] for name, text in info.items() if text}
    info = {**info, "Producer": PRODUCER}
    catalog += _claims(file, output, info) + _attachments(file, output.attachments)
    if output.seal != NO_SEAL:
        catalog += f"/Extensions{output.seal.extensions}"
    entries = "".join(f"/{name}{text_string(text)}" for name, text in info.items())
    return file.finish(file.add(catalog), file.add(entries), output.seal, signature)


def _add_stationery(file: PdfFile, stationery: Stationery, pages: list[Page]) -> list[Sheet]:
    """Gives the sheet under each page."""
    sheets = [stationery.under(at, in_points(page.size)) for at, page in enumerate(pages)]
    for sheet in stationery.sheets[: max(map(stationery.sheets.index, sheets)) + 1]:
        file.add_block(sheet.block)
    return sheets


def _claims(file: PdfFile, output: Output, info: Mapping[str, str]) -> str:
    if not output.conformance:
        return ""
    packet = claims.packet(output.conformance, info, output.schemas)
    entries = f"/Metadata {file.add_stream('/Type/Metadata/Subtype/XML', packet)}"
    if claims.archival_in(output.conformance):
        profile = file.add_stream("/N 3", claims.srgb_profile())
        entries += f"/OutputIntents[<<{claims.INTENT}/DestOutputProfile {profile}>>]"
    return entries


def _attachments(file: PdfFile, attachments: tuple[Attached, ...]) -> str:
    specifications = {}
    # A name tree is sorted by its strings' bytes, and qpdf searches it by their letters. With one encoding
    # for all names, the two agree.
    is_plain = all(text_string(one.name)[0] == "(" for one in attachments)
    for one in sorted(attachments, key=lambda one: one.name.encode("utf-16-be", "replace")):
        date = f"/ModDate{text_string(one.modified)}" if one.modified else ""
        entries = (
            f"/Type/EmbeddedFile/Subtype{name_of(one.media_type)}"
            f"/Params<</Size {len(one.data)}{date}>>/Filter/FlateDecode"
        )
        stream = file.add_stream(entries, zlib.compress(one.data, 1 if len(one.data) > 1 << 16 else 6))
        name = text_string(one.name)
        specifications[name if is_plain else wide_string(one.name)] = file.add(
            f"/Type/Filespec/F{name}/UF{name}/Desc{text_string(one.description or one.name)}"
            f"/EF<</F {stream}/UF {stream}>>/AFRelationship/{one.relationship}"
        )
    if not specifications:
        return ""
    names = "".join(name + reference for name, reference in specifications.items())
    return f"/Names<</EmbeddedFiles<</Names[{names}]>>>>/AF[{' '.join(specifications.values())}]"
