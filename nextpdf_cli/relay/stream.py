"""Events as JSON Lines on an open file, such as stdout."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence

from nextpdf_cli import disk
from nextpdf_cli.errors import Stop
from nextpdf_cli.records import Event


class StreamRelay:
    def __init__(self, descriptor: int, escape: Callable[[bytes], bytes]) -> None:
        self._descriptor = descriptor
        self._escape = escape

    def deliver(self, events: Sequence[Event]) -> Iterator[Sequence[Event]]:
        try:
            # A write for each event, so that a kill leaves no half line in a pipe.
            with open(self._descriptor, "wb", closefd=False) as stream:
                for event in events:
                    stream.write(self._escape(event.body) + b"\n")
                    stream.flush()
            if stat.S_ISREG(os.fstat(self._descriptor).st_mode):
                disk.sync_files([self._descriptor])
        except OSError as error:
            raise Stop(f"Events could not be written out: {error.strerror}.") from None
        yield events
