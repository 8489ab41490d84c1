"""Where a folder target's documents wait, whole and synced, until they get their names.

Each process has a folder of its own under `.nextpdf/`, and holds a lock in it for as long as it lives.
Staged files are numbered, so none matches `*.pdf`.
"""

import contextlib
import itertools
import os
import shutil
from collections.abc import Sequence

from nextpdf_cli import disk
from nextpdf_cli.commit.target import OWN_FOLDER
from nextpdf_cli.records import Upload

_PREFIX = "staging-"
_LOCK = "lock"
# A process may open only 256 files by default on macOS.
_MAX_OPEN_FILES = 100


def open_subfolder(parent: int, name: str, *, create: bool = False) -> int:
    """Never through a symlink, which is how a write is kept under the root."""
    try:
        return os.open(name, disk.OPEN_FOLDER | os.O_NOFOLLOW, dir_fd=parent)
    except FileNotFoundError:
        if not create:
            raise
    with contextlib.suppress(FileExistsError):
        os.mkdir(name, dir_fd=parent)
    return open_subfolder(parent, name)


class Staging:
    def __init__(self, root: int) -> None:
        self._numbers = itertools.count()
        # Staged files by the sha-256 and key of their upload.
        self._files: dict[tuple[str, str], str] = {}
        self._hard_links = True
        with contextlib.ExitStack() as cleanup:
            self._own_folder = open_subfolder(root, OWN_FOLDER, create=True)
            cleanup.callback(os.close, self._own_folder)
            # Without this lock, a sweep could take a folder whose maker has yet to lock it.
            with disk.locked(self._own_folder, _LOCK):
                self._sweep()
                name = _PREFIX + os.urandom(8).hex()
                self._folder = open_subfolder(self._own_folder, name, create=True)
                cleanup.callback(self._remove, name)
                cleanup.callback(os.close, self._folder)
                cleanup.enter_context(disk.locked(self._folder, _LOCK))
            self._cleanup = cleanup.pop_all()

    def add(self, uploads: Sequence[Upload]) -> None:
        for start in range(0, len(uploads), _MAX_OPEN_FILES):
            batch = {str(next(self._numbers)): upload for upload in uploads[start : start + _MAX_OPEN_FILES]}
            try:
                disk.write_new_files(self._folder, ((file, upload.data) for file, upload in batch.items()))
            except OSError:
                for file in batch:
                    self._unlink(file)
                raise
            self._files.update(((upload.sha256, upload.key), file) for file, upload in batch.items())

    def create(self, upload: Upload, folder: int, name: str) -> None:
        """Give the upload a name that is free, or raise FileExistsError."""
        if self._hard_links:
            with contextlib.suppress(disk.NoHardLinks):
                disk.link(self._folder, self._file_of(upload), folder, name)
                self._unlink(self._files.pop((upload.sha256, upload.key)))
                return
        # A rename replaces, so looking and renaming must be one step for every nextpdf on this root.
        with disk.locked(self._own_folder, _LOCK):
            with contextlib.suppress(FileNotFoundError):
                os.lstat(name, dir_fd=folder)
                raise FileExistsError
            self.replace(upload, folder, name)
        # Only now is it certain that the link failed for want of support, and not of permission.
        self._hard_links = False

    def replace(self, upload: Upload, folder: int, name: str) -> None:
        disk.rename(self._folder, self._file_of(upload), folder, name)
        del self._files[upload.sha256, upload.key]

    def holds(self, upload: Upload) -> bool:
        """Whether the upload's staged file is still there."""
        file = self._files.get((upload.sha256, upload.key))
        return file is not None and os.access(file, os.F_OK, dir_fd=self._folder)

    def sync(self) -> None:
        """Without a journal, a staged name could outlive a power cut, and its sweep free a document."""
        disk.sync_open_folder(self._folder)

    def clear(self) -> None:
        while self._files:
            self._unlink(self._files.popitem()[1])

    def close(self) -> None:
        self._cleanup.close()

    def _file_of(self, upload: Upload) -> str:
        if (upload.sha256, upload.key) not in self._files:
            self.add([upload])
        return self._files[upload.sha256, upload.key]

    def _unlink(self, file: str) -> None:
        # What stays behind goes with the folder.
        with contextlib.suppress(OSError):
            os.unlink(file, dir_fd=self._folder)

    def _sweep(self) -> None:
        """Remove the folders of dead processes. One that is locked, or is another user's, stays."""
        for name in os.listdir(self._own_folder):
            if name.startswith(_PREFIX):
                with contextlib.suppress(OSError), contextlib.ExitStack() as held:
                    folder = open_subfolder(self._own_folder, name)
                    held.callback(os.close, folder)
                    held.enter_context(disk.locked(folder, _LOCK, wait=False))
                    held.close()
                    self._remove(name)

    def _remove(self, name: str) -> None:
        shutil.rmtree(name, dir_fd=self._own_folder, ignore_errors=True)
