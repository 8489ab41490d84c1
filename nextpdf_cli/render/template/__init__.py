"""A manifest's HTML: its `input` as it stands, or a Jinja2 template filled with its variables."""

import decimal
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from functools import lru_cache
from traceback import walk_tb

from jinja2 import (
    BaseLoader,
    Environment,
    Template,
    TemplateError,
    TemplateNotFound,
    TemplateSyntaxError,
    UndefinedError,
    nodes,
)

from nextpdf_cli.assets import Asset, Assets, MissingFile
from nextpdf_cli.errors import LACK_OF_MEMORY, Code, CommandError, JobError
from nextpdf_cli.manifest.model import Input, Manifest
from nextpdf_cli.render.template import attachments, output
from nextpdf_cli.render.template.catalogs import Catalogs
from nextpdf_cli.render.template.formats import formats_of
from nextpdf_cli.render.template.job import JOB, Job
from nextpdf_cli.render.template.places import IN_TEXT, OUTSIDE_HTML, Position
from nextpdf_cli.render.template.sandbox import Sandbox, WouldChangeVariables
from nextpdf_cli.render.template.translations import Translator
from nextpdf_cli.render.template.values import ARITHMETIC, Refused
from nextpdf_cli.typeset import faults

# Marks a template's frames in a traceback.
_FILE_PREFIX = "<template>/"
_INLINE_NAME = "input.inline"
_MAX_CACHED_INLINE_CHARS = 1 << 20
_JINJAS_OWN = ("loop", "self", "super", "caller", "varargs", "kwargs")
# What Python's and Jinja2's own errors call the kinds of a job's values.
_KINDS = {
    "None": "null", "NoneType": "null", "str": "text", "Literal": "text", "dict": "an object",
    "list": "a list", "int": "a number", "decimal.Decimal": "a number", "Fraction": "a number",
}  # fmt: skip
_PYTHONS_KIND = re.compile(f"'({'|'.join(_KINDS)})(?: object'|' object|')")


class Templates:
    """Several threads may share one."""

    def __init__(self, assets: Assets) -> None:
        self._sandbox = Sandbox(_Loader(assets))
        self._catalogs = Catalogs(assets)
        self._cached_inline = lru_cache(maxsize=32)(self._compile_inline)

    def html_of(self, manifest: Manifest, files: Sequence[Asset]) -> str:
        """`files` are the manifest's `uris`, as loaded."""
        # An unknown locale is refused also where there is nothing to fill in.
        formats_of(manifest.locale)
        if manifest.input is None:
            return self._filled(lambda: self._sandbox.get_template(manifest.template or ""), manifest)
        text = _input_text(manifest.input, files)
        if manifest.variables is None:
            return text
        compiled = self._cached_inline if len(text) <= _MAX_CACHED_INLINE_CHARS else self._compile_inline
        name = manifest.input.uri or _INLINE_NAME
        return self._filled(lambda: compiled(text, name), manifest)

    def attachment_of(self, manifest: Manifest, path: str, media_type: str) -> bytes:
        """A template filled with the job's variables, each escaped as that kind of file needs."""
        if media_type == "text/html":
            return self._filled(lambda: self._sandbox.get_template(path), manifest).encode()
        text = self._filled(lambda: self._sandbox.get_template(path), manifest, OUTSIDE_HTML)
        try:
            return attachments.finished(text, media_type)
        except Refused as refusal:
            raise JobError(Code.RENDER_EXCEPTION, f"{path}: {refusal}") from None

    def variables_in(self, files: Iterable[Asset | None]) -> dict[str, faults.Place]:
        """The names that these templates read without setting or testing them, each where it is first
        read."""
        read: dict[str, faults.Place] = {}
        known = {*self._sandbox.globals, *_JINJAS_OWN}
        for file in filter(None, files):
            try:
                tree = self._sandbox.parse(file.text())
            except (TemplateError, JobError):
                continue
            for name in tree.find_all(nodes.Name):
                if name.ctx == "load":
                    read.setdefault(name.name, faults.Place(file.path, name.lineno))
                else:
                    known.add(name.name)
            known.update(_names_provided_for(tree))
        return {name: place for name, place in read.items() if name not in known}

    def _compile_inline(self, text: str, name: str) -> Template:
        code = self._sandbox.compile(text, name, _FILE_PREFIX + name)
        return self._sandbox.template_class.from_code(self._sandbox, code, self._sandbox.make_globals(None))

    def _filled(self, template: Callable[[], Template], manifest: Manifest, start: Position = IN_TEXT) -> str:
        try:
            with decimal.localcontext(ARITHMETIC):
                try:
                    return self._output(template(), manifest, start, copies=False)
                except WouldChangeVariables:
                    return self._output(template(), manifest, start, copies=True)
        except (CommandError, ImportError):
            raise
        except Exception as error:
            detail = _place(error) + _cause(error)
        raise JobError(Code.RENDER_EXCEPTION, detail)

    def _output(self, template: Template, manifest: Manifest, start: Position, copies: bool) -> str:
        variables = (deepcopy(manifest.variables) if copies else manifest.variables) or {}
        locale = manifest.locale
        before = JOB.set(
            Job(
                locale,
                formats_of(locale),
                Translator(self._catalogs, locale),
                owns_variables=copies,
                start=start,
            )
        )
        try:
            write = output.document if start is IN_TEXT else output.with_marks
            return write(template.generate({"locale": locale, **variables}))
        finally:
            JOB.reset(before)


class _Loader(BaseLoader):
    def __init__(self, assets: Assets) -> None:
        self._assets = assets

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        try:
            asset = self._assets.load(template)
        except MissingFile as error:
            raise TemplateNotFound(template, error.detail) from None

        def is_current() -> bool:
            try:
                return self._assets.load(template).sha256 == asset.sha256
            except JobError:
                return False

        return asset.text(), _FILE_PREFIX + template, is_current


def _names_provided_for(tree: nodes.Template) -> Iterator[str]:
    """Those of macros and imports, and those that the template knows may be missing."""
    for node in tree.find_all((nodes.Macro, nodes.Import, nodes.FromImport, nodes.Test, nodes.Filter)):
        match node:
            case nodes.Macro(name=name) | nodes.Import(target=name):
                yield name
            case nodes.FromImport():
                yield from (one if isinstance(one, str) else one[1] for one in node.names)
            case nodes.Test(node=nodes.Name(name=name)) | nodes.Filter(node=nodes.Name(name=name)):
                if node.name in ("defined", "undefined", "default", "d"):
                    yield name


def _input_text(source: Input, files: Sequence[Asset]) -> str:
    if source.content_hash:
        found = files[0].sha256 if source.uri else hashlib.sha256((source.inline or "").encode()).hexdigest()
        if found != source.content_hash:
            detail = f"input.content_hash is {source.content_hash}, but the content's sha-256 is {found}"
            raise JobError(Code.MANIFEST_INVALID, detail)
    return files[0].text() if source.uri else (source.inline or "").removeprefix("\ufeff")


def _place(error: Exception) -> str:
    if isinstance(error, TemplateSyntaxError):
        return f"{error.name}, line {error.lineno}: "
    # A value is printed outside its template's frame, so it brings its own line.
    if notes := getattr(error, "__notes__", None):
        return f"{notes[0]}: "
    place = ""
    for frame, line in walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(_FILE_PREFIX):
            place = f"{frame.f_code.co_filename.removeprefix(_FILE_PREFIX)}, line {line}: "
    return place


def _cause(error: Exception) -> str:
    match error:
        case UndefinedError():
            missing = (error.message or "")[:400]
            missing = _in_plain_words(missing) if " has no attribute " in missing else missing
            return f'{missing}; add it to the variables, or use | default("")'
        case TemplateError() if (error.message or "").startswith("No filter named"):
            unknown = (error.message or "")[:400].removesuffix(".")
            return f"{unknown}; use Jinja2's filters, or ours, such as money, number, percent, date and qr"
        case TemplateError():
            return (error.message or type(error).__name__)[:400]
        case Refused() | JobError() | faults.Refused():
            return str(error)
        case RecursionError():
            return "the template calls or includes itself without end, or is nested too deeply"
        case MemoryError():
            return f"the template {LACK_OF_MEMORY}"
        case ZeroDivisionError():
            return "division by zero"
        case decimal.DecimalException():
            return "a calculation has no result, or one that is too large"
    return f"{type(error).__name__}: {_in_plain_words(str(error)[:300])}"


def _in_plain_words(message: str) -> str:
    return _PYTHONS_KIND.sub(lambda kind: _KINDS[kind[1]], message)
