"""Opening a run's target, and making sure that it is the right place."""

import contextlib
import hmac
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nextpdf_cli.commit import Reopening, StateNote, Store, StoreOptions, Target, open_store, parse_target
from nextpdf_cli.errors import UsageError, WrongInput
from nextpdf_cli.processor.publishers import Publishers
from nextpdf_cli.schemes import FORMS, Scheme
from nextpdf_cli.settings import Settings
from nextpdf_cli.state import targets
from nextpdf_cli.state.database import Database
from nextpdf_cli.state.outbox import PublicNames
from nextpdf_cli.state.runs import Run
from nextpdf_cli.state.volumes import VolumeGuard

_SECRET_BYTES = 32


@dataclass(slots=True)
class Destination:
    database: Database
    settings: Settings
    target: Target
    store: Store
    options: StoreOptions
    volumes: VolumeGuard | None
    _is_noted: bool = False

    def check_state_folder(self) -> None:
        """Without the marks of the state folder that wrote here, collected documents would come again."""
        database = self.database
        if not self.settings.default_state_dir or targets.has_receipts(database, self.store.identity):
            return
        notes = self.store.state_notes()
        if database.folder is None or not notes or any(note.id == self._note().id for note in notes):
            return
        ours, theirs = self._note(), notes[0]
        where = theirs.folder + ("" if theirs.host == ours.host else f" on {theirs.host}")
        if (theirs.folder, theirs.host) == (ours.folder, ours.host):
            cause = f"an earlier state folder at {where}, which has since been lost"
            cure = "Restore it, or go on without it by naming this one with --state-dir."
        else:
            cause = f"the state folder {where}, and never from {ours.folder}, which is only the default"
            cure = f"Name the one that is meant, such as: --state-dir {shlex.quote(theirs.folder)}"
        raise UsageError(
            f"The target {self.target.container} was written from {cause}. Documents that have been "
            f"collected would be published again. {cure}"
        )

    def check_volume(self, *, accept: bool = False) -> None:
        if self.volumes:
            if accept:
                self.volumes.accept()
            self.volumes.check()

    def check_place(self, writing: Sequence[str]) -> None:
        """Before and after each group."""
        if self.volumes:
            self.volumes.check(writing)
        if writing:
            self._leave_note()

    def prepare(self, run: Run) -> PublicNames:
        """Before the first job. The target's secret beats our copy, which only restores a deleted one."""
        database, retry = self.database, self.settings.retry
        self.store.prepare(retry)
        copy = targets.secret_of(database, run)
        secret = copy or os.urandom(_SECRET_BYTES)
        if database.folder is not None:
            secret = self.store.settle_secret(secret, retry)
        if secret != copy:
            targets.keep_secret(database, run, secret)
        if targets.has_receipts(database, self.store.identity):
            # The state or the target may be from before such records, or the folder was deleted.
            self.check_place([""])
        # A copy of a folder has the secret too, and is another target.
        return PublicNames(
            self.target.locate, hmac.digest(secret, os.fsencode(self.store.identity), "sha256")
        )

    def publishers(self) -> Publishers:
        """After `prepare`. With no workers, a run has no other process at all."""
        reopening = (
            Reopening.of(self.store, self.target, self.options) if self.settings.worker_count else None
        )
        return Publishers(self.store, reopening, self.settings.retry, self.settings.publisher_count)

    def _leave_note(self) -> None:
        if not self._is_noted and self.database.folder is not None:
            self.store.leave_note(self._note())
            self._is_noted = True

    def _note(self) -> StateNote:
        return StateNote(targets.id_of_state(self.database), str(self.database.folder), os.uname().nodename)


def target_of(settings: Settings) -> Target:
    if settings.target is None:
        raise UsageError(f"A new run needs --target: {FORMS}.")
    target = parse_target(settings.target)
    if target.scheme is Scheme.MEMORY and not settings.no_crash_safe:
        raise UsageError(f"{target.uri} keeps nothing, so it cannot be crash-safe. Add --no-crash-safe.")
    return target


@contextlib.contextmanager
def open_destination(database: Database, settings: Settings, run: Run | None) -> Iterator[Destination]:
    """Writes nothing to the target."""
    target = target_of(settings)
    # A flag may name another place, and a symlink or an endpoint may have changed under the same name.
    if run and target.uri != run.settings["target"]:
        raise _moved(run, target.folder or target.uri)
    options = StoreOptions(
        storage_class=settings.storage_class, server_side_encryption=settings.sse, kms_key=settings.kms_key
    )
    with contextlib.closing(open_store(target, options)) as store:
        renamed = _follow_former_identity(database, store, settings)
        if run and run.target_identity not in (store.identity, renamed):
            raise _moved(run, store.identity)
        volumes = VolumeGuard(database, target.folder) if target.folder else None
        yield Destination(database, settings, target, store, options, volumes)


def _follow_former_identity(database: Database, store: Store, settings: Settings) -> str | None:
    """Marks of format 1 must go on skipping at a server that it took for Amazon's. Returns the old name."""
    former = store.former_identity
    if former and targets.can_rename(database, former, store.identity) and store.was_used(settings.retry):
        targets.rename(database, former, store.identity)
        return former
    return None


def _moved(run: Run, given: str) -> WrongInput:
    return WrongInput(
        f"The run {run.run_id} began with the target {run.target_identity}, not {given}. "
        "Nothing was written. Use the first target, or a new --run-id."
    )
