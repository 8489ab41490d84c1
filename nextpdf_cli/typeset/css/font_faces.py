"""`@font-face` (CSS Fonts 4, 4)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from ..cache import Recent
from ..faults import Refused
from ..files import File, Folder, load
from ..text.faces import Face, Overrides, Program, Span, looks_like_font, program_in
from ..text.font import Declared
from ..text.library import Library
from .declarations import Block
from .values import fonts
from .values.lengths import fraction
from .values.tokens import Invalid, Parser, Scope, Tokens, function_name, significant, split, url_in

_FORMATS = ("woff2", "woff", "truetype", "opentype", "collection")


class _Source(NamedTuple):
    address: str
    is_local: bool


@dataclass(frozen=True, slots=True)
class _Rule:
    sources: tuple[_Source, ...]
    # Lacks only its program.
    face: Face


class FontFaces:
    """Reads rules into faces, and keeps the fonts that it has unpacked."""

    def __init__(self, library: Library) -> None:
        self._library = library
        # One for each file, for as long as anything uses it, or a document might embed a font twice.
        self._programs: WeakValueDictionary[str, Program] = WeakValueDictionary()
        self._declared: Recent[tuple[object, ...], Declared] = Recent(64)

    def declared(self, blocks: Sequence[Block], folder: Folder) -> Declared:
        """The same object for the same rules and files."""
        found = [(block, self._source(block, folder)) for block in blocks]
        key = tuple((block, getattr(source, "sha256", source)) for block, source in found)
        return self._declared.get(key) or self._declared.put(key, self._faces(found))

    def _faces(self, found: list[tuple[Block, File | Face | str | None]]) -> Declared:
        faces, faults = [], []
        for block, source in found:
            face: Face = block.read_as.face
            if isinstance(source, str) and face.admits(ord(" ")):
                faults.append((face, source))
            elif isinstance(source, str):
                faces.append(replace(face, program=_missing(source)))
            elif isinstance(source, Face):
                scale = face.scale * source.scale
                faces.append(replace(face, program=source.program, widths_of=source.widths_of, scale=scale))
            elif source is not None:
                faces.append(replace(face, program=self._program(source)))
        return Declared(tuple(faces), tuple(faults))

    def _program(self, file: File) -> Program:
        return self._programs.get(file.sha256) or self._programs.setdefault(file.sha256, program_in(file))

    def _source(self, block: Block, folder: Folder) -> File | Face | str | None:
        """The first that holds a font, or else what is wrong with the files. None if the rule names none."""
        block.read_as = block.read_as or _read(block)
        faults = []
        for address, is_local in block.read_as.sources:
            if is_local:
                if face := self._library.local(address):
                    return face
                continue
            try:
                file = load(folder, address, block.origin.base)
            except Refused as fault:
                faults.append(str(fault))
                continue
            if looks_like_font(file):
                return file
            faults.append(f"the file {file.path!r} is not a readable font")
        family = block.read_as.face.families[0]
        return f"the @font-face {family!r} cannot be loaded: {'; '.join(faults[:3])}" if faults else None


def _missing(fault: str) -> Program:
    """For a part of a split font, which matters only to a character in its range."""

    def read() -> bytes:
        raise Refused(fault)

    return Program(fault, "", read)


def _read(block: Block) -> _Rule:
    given = block.descriptors

    def value(name: str, parser: Parser, default: Any = None) -> Any:
        try:
            return parser(given[name], Scope()) if given.get(name) else default
        except Invalid:
            return default

    def span(parser: Parser) -> Parser:
        def parse(tokens: Tokens, scope: Scope) -> Span:
            ends = [parser([token], scope) for token in tokens]
            if any(isinstance(end, str) for end in ends):
                raise Invalid
            return Span(min(ends), max(ends))

        return parse

    families = value("font-family", fonts.families, ())
    weights = value("font-weight", span(fonts.weight))
    ranges = [token for token in given.get("unicode-range", ()) if token.type == "unicode-range"]
    scale = value("size-adjust", fraction, 1.0)
    overrides = (value(f"{name}-override", fraction) for name in ("ascent", "descent", "line-gap"))
    face = Face(
        program=Program("", "", bytes),
        families=families[:1] or ("",),
        weights=weights or Span(400, 400),
        widths_percent=value("font-stretch", span(fonts.stretch), Span(100, 100)),
        italic=value("font-style", fonts.is_italic, False),
        declared=True,
        any_weight=weights is None,
        ranges=tuple(Span(token.start, token.end) for token in ranges),
        features=value("font-feature-settings", fonts.settings, ()),
        variations=value("font-variation-settings", fonts.settings, ()),
        scale=scale,
        overrides=Overrides(*(size and size * scale for size in overrides)),
    )
    # The last `src` that has a usable entry counts.
    lists = [_sources(node.value) for node in block.written if node.lower_name == "src"]
    return _Rule(next(filter(None, reversed(lists)), ()) if len(families) == 1 else (), face)


def _sources(tokens: Tokens) -> tuple[_Source, ...]:
    found = []
    for part in filter(None, split(tokens)):
        try:
            if function_name(part[0]) == "local":
                found.append(_Source(fonts.families(significant(part[0].arguments), Scope())[0], True))
            elif (address := url_in(part[0])) and all(map(_allows, part[1:])):
                found.append(_Source(address, False))
        except Invalid:
            continue
    return tuple(found)


def _allows(hint: Any) -> bool:
    if function_name(hint) != "format":
        return function_name(hint) == "tech"
    return any(str(getattr(one, "value", "")).lower().startswith(_FORMATS) for one in hint.arguments)
