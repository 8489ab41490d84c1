"""How a worker gets the files of a document.

It asks the command for each shared file, once, so that all workers of a run have one version of it. A job's
own files are read as they are at that moment: by the worker itself if it can, and else by the command.
"""

import os
import posixpath
import time
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from nextpdf_cli.assets import Asset, Assets, MissingFile, NoTemplates, SizedCache
from nextpdf_cli.errors import Code, JobError, Stop
from nextpdf_cli.manifest import Manifest
from nextpdf_cli.writers import age_s

# Files of these kinds are always shared, unless a manifest names them by `uri`.
STYLE_SUFFIXES = (".css", ".po", ".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2")
TEMPLATE_SUFFIXES = (".html", ".htm", ".xhtml", ".j2", ".jinja", ".jinja2", ".tpl", ".txt", ".xml")

_SETTLE_S = 0.1
# Copying over a file empties it first, and the first bytes can be slow to follow.
_SETTLE_EMPTY_S = 1
_MAX_REREADS = 30


class Wanted(Enum):
    TEMPLATE = auto()
    # What the manifest names by `uri`.
    OWN_FILE = auto()
    OTHER_FILE = auto()
    LISTING = auto()


# A path may come from a job's data, so these two have no telling repr.
@dataclass(frozen=True, slots=True, repr=False)
class Question:
    wanted: Wanted
    path: str


@dataclass(frozen=True, slots=True, repr=False)
class Answer:
    content: Asset | list[str] | JobError | Stop
    # It holds for the rest of the run, also if it says that the file is missing.
    shared: bool = False


class FileSource(Protocol):
    @property
    def maybe_shared(self) -> frozenset[str] | None:
        """The pictures and such that a worker must ask about. None if it cannot read any file for itself."""

    def answer(self, question: Question) -> Answer: ...


def is_shared_kind(path: str) -> bool:
    return path.lower().endswith(STYLE_SUFFIXES + TEMPLATE_SUFFIXES)


@lru_cache(maxsize=256)
def plain_path(path: str) -> str:
    """One spelling for each file. A path that climbs stays as it is, to be refused."""
    return path if ".." in path.split("/") else posixpath.normpath(path)


class TodaysFiles(Assets):
    """The files as they are now, once nobody is writing them."""

    def load(self, path: str) -> Asset:
        asset = self._load(path)
        for _ in range(_MAX_REREADS):
            if not (wait_s := self._unsettled_s(asset)):
                return asset
            time.sleep(wait_s)
            earlier, asset = asset, self._load(path)
            if asset.sha256 == earlier.sha256:
                return asset
        raise JobError(Code.RENDER_EXCEPTION, f"the file {path[:200]!r} keeps changing")

    def _unsettled_s(self, asset: Asset) -> float:
        enough_s = _SETTLE_S if asset.data else _SETTLE_EMPTY_S
        try:
            # A file server whose clock is ahead must not make every job wait.
            return max(0, enough_s - abs(age_s(os.stat(self.root / asset.path))))
        except OSError:
            return enough_s

    def _load(self, path: str) -> Asset:
        try:
            return super().load(path)
        except MissingFile:
            if self._is_empty():
                raise NoTemplates(
                    f"The templates folder {self.root} is empty, as an unmounted volume or a failed deploy "
                    "would leave it. Fill it, or add --templates DIR."
                ) from None
            raise

    def _is_empty(self) -> bool:
        try:
            with os.scandir(self.root) as entries:
                return all(entry.name.startswith(".") or entry.name == "lost+found" for entry in entries)
        except OSError:
            return False


@dataclass(slots=True, repr=False)
class JobFiles:
    """What one job's manifest names, and the answers that the job has had. Both are by path."""

    named: dict[str, Wanted] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)

    @classmethod
    def of(cls, manifest: Manifest) -> "JobFiles":
        # What is appended may be a customer's own file, so it is judged like any other.
        shared = (manifest.template, manifest.stationery, *(one.template for one in manifest.attachments))
        named = {plain_path(path): Wanted.TEMPLATE for path in shared if path}
        return cls(named | {plain_path(uri): Wanted.OWN_FILE for uri in manifest.uris})


class WorkerFiles(Assets):
    """What a worker's renderer reads from. It notes which shared files each job has used."""

    def __init__(self, root: Path, source: FileSource) -> None:
        super().__init__(root)
        self._source = source
        self.todays = TodaysFiles(root)
        self._shared: SizedCache[Answer] = SizedCache()
        self._listings: dict[str, list[str]] = {}
        # A renderer may load these only once, as it may fonts, so they count for every later job too.
        self._listed: set[str] = set()
        self._job = JobFiles()

    def turn_to(self, job: JobFiles) -> None:
        self._job = job

    def end_job(self) -> frozenset[str]:
        """The shared files that the job has used, or has found missing."""
        answers, self._job = self._job.answers, JobFiles()
        return frozenset([*self._listed, *(path for path, answer in answers.items() if answer.shared)])

    def load(self, path: str) -> Asset:
        plain, job = plain_path(path), self._job
        if plain not in job.answers:
            job.answers[plain] = self._fetch(job.named.get(plain, Wanted.OTHER_FILE), plain)
        asset = _unwrapped(job.answers[plain])
        assert isinstance(asset, Asset)
        return asset if asset.path == path else Asset(path, asset.data, asset.sha256)

    def list(self, folder: str = "") -> list[str]:
        if folder not in self._listings:
            paths = _unwrapped(self._source.answer(Question(Wanted.LISTING, folder)))
            assert not isinstance(paths, Asset)
            self._listings[folder] = paths
            self._listed.update(paths)
        return self._listings[folder].copy()

    def _fetch(self, wanted: Wanted, path: str) -> Answer:
        if wanted is not Wanted.OWN_FILE and (answer := self._shared.get(path)):
            return answer
        question = Question(wanted, path)
        if self._can_read_alone(question):
            return Answer(self.todays.load(path))
        answer = self._source.answer(question)
        if answer.shared:
            size_bytes = len(answer.content.data) if isinstance(answer.content, Asset) else 0
            self._shared.put(path, answer, size_bytes)
        return answer

    def _can_read_alone(self, question: Question) -> bool:
        if (maybe_shared := self._source.maybe_shared) is None or question.wanted is Wanted.TEMPLATE:
            return False
        if question.wanted is Wanted.OWN_FILE:
            return True
        return question.path not in maybe_shared and not is_shared_kind(question.path)


def _unwrapped(answer: Answer) -> Asset | list[str]:
    if isinstance(answer.content, JobError | Stop):
        # A copy, or the cached error would hold every job's traceback.
        raise type(answer.content)(*answer.content.args)
    return answer.content
