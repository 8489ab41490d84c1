"""Events as files in a folder, each named by the sha-256 of its id."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from nextpdf_cli import disk
from nextpdf_cli.errors import Stop
from nextpdf_cli.records import Event
from nextpdf_cli.relay.drain import digest_of_id

# All of a group's files are open at once.
_GROUP_FILES = 100


class FolderRelay:
    def __init__(self, path: Path, writer: str) -> None:
        """`writer` is the same for drains that exclude each other, and different for others."""
        self._path = path
        # Fixed names, so that the next drain removes whatever a killed one left.
        self._staged = [f".nextpdf-{writer}-{index}.tmp" for index in range(_GROUP_FILES)]

    def deliver(self, events: Sequence[Event]) -> Iterator[Sequence[Event]]:
        try:
            disk.make_folders(self._path)
            folder = os.open(self._path, disk.OPEN_FOLDER)
            try:
                for name in self._staged:
                    with contextlib.suppress(FileNotFoundError):
                        os.unlink(name, dir_fd=folder)
                for start in range(0, len(events), _GROUP_FILES):
                    group = events[start : start + _GROUP_FILES]
                    self._write(folder, group)
                    yield group
            finally:
                os.close(folder)
        except OSError as error:
            raise Stop(f"Events could not be written to {self._path}: {error.strerror}.") from None

    def _write(self, folder: int, events: Sequence[Event]) -> None:
        staged = list(zip(self._staged, events, strict=False))
        disk.write_new_files(folder, [(name, event.body + b"\n") for name, event in staged])
        for name, event in staged:
            disk.rename(folder, name, folder, f"{digest_of_id(event)}.json")
        disk.sync_open_folder(folder)
