"""The way from a manifest to its bytes."""

import hashlib
import posixpath
import re
import unicodedata
from functools import cached_property
from time import perf_counter
from traceback import extract_tb
from typing import TYPE_CHECKING

from nextpdf_cli.assets import Asset, Assets
from nextpdf_cli.errors import LACK_OF_MEMORY, Code, CommandError, JobError, Stop
from nextpdf_cli.manifest.model import Manifest
from nextpdf_cli.records import Document, EngineName, RenderSettings
from nextpdf_cli.render import explanation, stand_ins
from nextpdf_cli.render.authored import Authored
from nextpdf_cli.render.explanation import Explanation, Refusal, Remark
from nextpdf_cli.render.used_files import UsedFiles
from nextpdf_cli.typeset.cache import Recent
from nextpdf_cli.typeset.faults import Findings, Refused
from nextpdf_cli.typeset.steps import Steps, at_once, each_after

if TYPE_CHECKING:
    from nextpdf_cli.render.engines import Engines
    from nextpdf_cli.render.finish.finisher import Finisher
    from nextpdf_cli.render.folder import TemplatesFolder
    from nextpdf_cli.render.template import Templates

_DISTRIBUTIONS = (
    "nextpdf-cli", "babel", "fontpkg-arimo", "fontpkg-ibm-plex-serif", "fonttools", "icu4py", "jinja2",
    "pikepdf", "pillow", "pymupdf-fonts", "pypdfium2", "pyphen", "reportlab", "selectolax", "tinycss2",
    "uharfbuzz", "zlib-ng", "zxing-cpp",
)  # fmt: skip
# Of the extra `weasyprint`.
_OPTIONAL_DISTRIBUTIONS = ("weasyprint", "cssselect2", "pydyf", "tinyhtml5")
_DEFAULT_LOCALE = "en"
_MAX_TIMED_RENDERS, _TIMING_S = 5, 0.1
_MAX_LACKING_KINDS = 20
_PIECE_CHARS = 4096
_FONT_OF_A_JOB = "one that a job names"
_STATED_LANGUAGE = re.compile(r"""<html\b[^<>]*?\slang\s*=\s*["']?([a-z]{2,3}(?:-[a-z0-9]{1,8})*)\b""", re.I)


def library_versions() -> dict[str, str]:
    """The installed versions of what decides a document's bytes."""
    from importlib.metadata import PackageNotFoundError, version

    versions = {}
    for name in (*_DISTRIBUTIONS, *_OPTIONAL_DISTRIBUTIONS):
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            versions |= {} if name in _OPTIONAL_DISTRIBUTIONS else {name: "missing"}
    return versions


class Renderer:
    """For one thread at a time. What it keeps between documents saves time and changes no byte."""

    def __init__(self, settings: RenderSettings, assets: Assets | None = None) -> None:
        """A run gives its own `assets`. Without them, files are read as they are at each document."""
        self._settings = settings
        self._assets = UsedFiles(assets or Assets(settings.templates))
        self._written_fonts: Recent[tuple[str, str], str] = Recent(256)

    def warm_up(self) -> None:
        """Load the libraries that every job needs, so that no job's time limit pays for them."""
        _ = self._templates, self._engines, self._finisher
        if self._settings.engine is EngineName.WEASYPRINT:
            from nextpdf_cli.render import weasy

            weasy.lack()

    @property
    def paths(self) -> tuple[str, ...]:
        """The files that the last document asked for."""
        return tuple(self._assets.asked)

    def render(self, manifest: Manifest) -> Document:
        """Raises only JobError, for a fault of this job, or Stop, for one that would hit every job."""
        return at_once(self.steps(manifest))

    def steps(self, manifest: Manifest) -> Steps[Document]:
        """The same as `render`. Other documents' steps may come between its own."""
        try:
            return (yield from self._attempt(manifest, Findings(), {}))
        except Refused as refused:
            raise explanation.refusals_of(refused, self._authored(manifest))[0].as_error() from None

    def explain(self, manifest: Manifest) -> Explanation:
        """Goes on after a refusal where it can, to find them all."""
        # With `auto`, what the typesetter lacks must still hand the document over.
        findings = Findings(exhaustive=self._settings.engine is EngineName.REPORTLAB)
        whole = stand_ins.completed(manifest, self._html_of)
        document, refusals = None, list(map(explanation.refusal_from, whole.errors))
        try:
            document = self._in_spite_of_glyphs(whole.manifest, findings)
        except JobError as error:
            refusals += [explanation.refusal_from(error), *self._missing_variables(whole.manifest, error)]
        authored = self._authored(manifest)
        refusals += [one for each in findings.refusals for one in explanation.refusals_of(each, authored)]
        left_out = [one for gap in findings.left_out for one in explanation.remarks_on(gap, authored)]
        if whole.errors:
            # Nobody should be handed a document with figures that we made up.
            document = None
        return Explanation(
            document=document,
            refusals=sorted(dict.fromkeys(refusals), key=lambda one: explanation.reading_order(one.remark)),
            left_out=sorted(dict.fromkeys(left_out), key=explanation.reading_order),
            fonts=findings.fonts,
            missing_fonts=list(findings.missing_fonts),
            embedded_fonts=explanation.embedded_fonts(document.data, manifest.password) if document else [],
            timings_s=self._least_times_s(manifest) if document and not refusals else {},
        )

    def _in_spite_of_glyphs(self, manifest: Manifest, findings: Findings) -> Document | None:
        lacking: set[str] = set()
        while True:
            try:
                return at_once(self._attempt(manifest, findings, {}, lacking))
            except Refused as refused:
                findings.refusals.append(refused)
                kind = stand_ins.lacking_kind(refused)
                if kind is None or kind in lacking or len(lacking) == _MAX_LACKING_KINDS:
                    return None
                lacking.add(kind)

    def _html_of(self, manifest: Manifest) -> str:
        return self._templates.html_of(manifest, [self._assets.load(uri) for uri in manifest.uris])

    def _authored(self, manifest: Manifest) -> Authored:
        inline = manifest.input and manifest.input.inline
        own = {"input.inline": inline.encode()} if inline else {}
        return Authored(own | self._assets.texts(), manifest.variables)

    def _least_times_s(self, manifest: Manifest) -> dict[str, float]:
        """By stage, over a few more renders. The first has filled the caches."""
        least: dict[str, float] = {}
        started = perf_counter()
        for _ in range(_MAX_TIMED_RENDERS):
            stages_s: dict[str, float] = {}
            at_once(self._attempt(manifest, Findings(), stages_s))
            least = {stage: min(seconds, least.get(stage, seconds)) for stage, seconds in stages_s.items()}
            if perf_counter() - started > _TIMING_S:
                break
        return least

    def _missing_variables(self, manifest: Manifest, error: JobError) -> list[Refusal]:
        """Past one that has no stand-in, the others are found by reading the template."""
        if " is undefined" not in error.detail:
            return []
        given = {"locale", *(manifest.variables or ())}
        return [
            Refusal(error.code, Remark(f"{name!r} is not in the variables either", place))
            for name, place in self._templates.variables_in(self._assets.asked.values()).items()
            if name not in given and repr(name) not in error.detail
        ]

    def _attempt(
        self,
        manifest: Manifest,
        findings: Findings,
        stages_s: dict[str, float],
        lacking: set[str] | None = None,
    ) -> Steps[Document]:
        """`lacking` has the kinds of character to replace, since no font has them."""
        asked: dict[str, Asset | None] = {}

        def take_turn() -> None:
            self._assets.asked = asked

        try:
            return (yield from each_after(take_turn, self._render(manifest, findings, stages_s, lacking)))
        except (JobError, CommandError, Refused):
            raise
        except MemoryError:
            failure = f"the document {LACK_OF_MEMORY}"
        except RecursionError:
            failure = "the document is nested too deeply to be laid out"
        except ImportError as error:
            raise Stop(f"The module {error.name} cannot be loaded; reinstall nextpdf-cli.") from None
        except Exception as error:
            if isinstance(error, OSError) and error.errno is not None:
                raise Stop(f"Rendering is not possible on this machine now: {error.strerror}.") from None
            failure = f"the engine failed on this document: {_for_a_report(error)}"
        # Raised out here, so that it does not keep the failed attempt's frames and their memory.
        raise JobError(Code.RENDER_EXCEPTION, failure)

    @cached_property
    def _templates(self) -> "Templates":
        from nextpdf_cli.render.process import prepare_process
        from nextpdf_cli.render.template import Templates

        prepare_process()
        return Templates(self._assets)

    @cached_property
    def _folder(self) -> "TemplatesFolder":
        from nextpdf_cli.render.folder import TemplatesFolder

        return TemplatesFolder(self._assets)

    @cached_property
    def _engines(self) -> "Engines":
        from nextpdf_cli.render.engines import Engines

        return Engines(self._settings, self._folder)

    @cached_property
    def _finisher(self) -> "Finisher":
        from nextpdf_cli.render.finish.finisher import Finisher

        return Finisher(self._settings, self._assets, self._templates)

    def _render(
        self, manifest: Manifest, findings: Findings, stages_s: dict[str, float], lacking: set[str] | None
    ) -> Steps[Document]:
        from nextpdf_cli.render.finish.finisher import linearized
        from nextpdf_cli.typeset.typesetter import Source

        templates, engines = self._templates, self._engines
        started = perf_counter()
        files = [self._assets.load(uri) for uri in manifest.uris]
        html = _normalized(templates.html_of(manifest, files))
        if lacking:
            html = stand_ins.without_kinds(html, lacking)
        output = self._finisher.output_of(manifest, dict(zip(manifest.uris, files, strict=True)))
        path = manifest.template or (manifest.input and manifest.input.uri) or ""
        base = posixpath.dirname(posixpath.normpath(path))
        source = Source(html=html, folder=self._folder, base=base, language=_language(manifest.locale, html))
        timings_s = {"template": perf_counter() - started}
        yield
        pdf = yield from engines.lay_out(source, output, findings)
        timings_s["layout"] = sum(pdf.timings_s.values())
        data = pdf.data
        if manifest.linearize:
            started = perf_counter()
            data = linearized(data, manifest.password)
            timings_s["finish"] = perf_counter() - started
        # The typesetter divides its own part further.
        stages_s |= {"template": 0.0, **pdf.timings_s} | timings_s | pdf.timings_s
        return Document(
            data=data,
            sha256=hashlib.sha256(data).hexdigest(),
            page_count=pdf.page_count,
            engine=pdf.engine.value,
            handover_reason=pdf.handover_reason,
            left_out=tuple(dict.fromkeys([gap.feature for gap in findings.left_out])),
            missing_fonts=tuple(
                dict.fromkeys([self._font_to_name(name, manifest) for name in findings.missing_fonts])
            ),
            uri_digests=tuple(file.sha256 for file in files),
            timings_s=timings_s,
        )

    def _font_to_name(self, name: str, manifest: Manifest) -> str:
        """A summary may name a font that a template names, but not one that came with a job."""
        if manifest.template is None:
            return _FONT_OF_A_JOB
        key = (manifest.template, name)
        known = self._written_fonts.get(key)
        return known or self._written_fonts.put(key, name if self._assets.has_text(name) else _FONT_OF_A_JOB)


def _for_a_report(error: Exception) -> str:
    """With the last line of ours that it passed."""
    ours = [frame for frame in extract_tb(error.__traceback__) if "/nextpdf_cli/" in frame.filename]
    place = f"{ours[-1].filename.rpartition('/nextpdf_cli/')[2]}:{ours[-1].lineno}"
    return f"{type(error).__name__}: {str(error)[:300]} (at {place}); please report it with the template"


def _language(locale: str, html: str) -> str:
    """A manifest that names no locale leaves the language to the document."""
    stated = _STATED_LANGUAGE.search(html, 0, 4096) if locale == _DEFAULT_LOCALE else None
    return stated[1] if stated else locale


def _normalized(html: str) -> str:
    """Decomposed accents then render like composed ones, and a word processor's line ends like any other."""
    if _is_normalized(html):
        return html
    html = html.replace("\u2028", "\n").replace("\u2029", "\n")
    if unicodedata.is_normalized("NFC", html):
        return html
    # A combining stroke would fuse with the markup before it, and make `>` into `≯`.
    return unicodedata.normalize("NFC", html.replace("\u0338", "&#x338;"))


def _is_normalized(html: str) -> bool:
    """Piece by piece, since one of ASCII needs no look. Nothing fuses with a space that follows it."""
    start = 0
    while start < len(html):
        end = html.find(" ", start + _PIECE_CHARS)
        piece = html[start:] if end < 0 else html[start:end]
        if "\u2028" in piece or "\u2029" in piece or not unicodedata.is_normalized("NFC", piece):
            return False
        start += len(piece)
    return True
