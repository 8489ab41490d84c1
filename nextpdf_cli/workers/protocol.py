"""What the processor asks of its workers. They have no side effects and never retry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from nextpdf_cli.assets import Assets
from nextpdf_cli.errors import JobError, Stop
from nextpdf_cli.manifest import Manifest
from nextpdf_cli.records import Document, Request
from nextpdf_cli.workers.held import Held


class Task(NamedTuple):
    """One attempt at a job. Unless the workers have a reader, the line is known to be a valid manifest."""

    offset: int
    line: bytes
    # It may have spoiled a batch or ended a worker, so no other job is rendered beside it.
    alone: bool = False


@dataclass(slots=True)
class Result:
    offset: int
    # None if the reader found that the job needs no rendering.
    outcome: Document | JobError | Stop | None
    # The paths of the shared files that the job has used, or has found missing.
    files: frozenset[str] = frozenset()
    # The rest comes only from workers that have a reader. After a timeout or a crash, it is missing.
    request: Request | None = None
    uris: tuple[str, ...] = ()
    read_s: float = 0
    # Where the document's bytes are, if they are not in it.
    held: Held | None = None


@dataclass(slots=True)
class Reading:
    """What a line asks for."""

    request: Request
    fault: JobError | Stop | None = None
    # Given only if the job must be rendered.
    manifest: Manifest | None = None
    # The job's own files, and the digests of theirs that went into the fingerprint.
    uris: tuple[str, ...] = ()
    uri_digests: tuple[str, ...] = ()


class Reader(Protocol):
    """Parses and fingerprints in a worker, which gets a pickled copy."""

    def read(self, tasks: Sequence[Task], files: Assets) -> list[Reading]: ...

    def as_rendered(self, task: Task, reading: Reading, document: Document) -> Request:
        """If a `uri` file changed after it was fingerprinted, the request is the one that was rendered."""


class Workers(Protocol):
    """One thread drives them; only `wake` may be called from others."""

    @property
    def handoffs(self) -> int:
        """How many times tasks were handed to workers."""

    @property
    def unanswered(self) -> int:
        """Tasks submitted whose results have not been collected."""

    def use_reader(self, reader: Reader) -> None:
        """Before the first task."""

    def submit(self, task: Task) -> None:
        """Queue a task without waiting. Each gets exactly one result, in any order."""

    def collect(self, timeout_s: float) -> list[Result]:
        """Let the work go on until there are results, `wake` is called or the time is up.

        It may return early with nothing. Raises `Stop` when none of them can go on.
        """

    def wake(self) -> None:
        """Make the current or the next `collect` return soon. Harmless after `close`."""

    def close(self) -> None:
        """Abandon unfinished tasks and leave no worker behind."""
