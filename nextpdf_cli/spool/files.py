"""The bytes of one spool: a file, a `.gz` file, a pipe or stdin."""

import contextlib
import gzip
import io
import os
import stat
import zlib
from collections.abc import Iterator, Sequence

from nextpdf_cli.errors import Stop, UsageError

STDIN = "-"
_CHUNK_BYTES = 256 << 10


def check_spools(spools: Sequence[str]) -> None:
    for spool in spools:
        if spool == STDIN:
            if os.isatty(0):
                raise UsageError("No spool is named and stdin is a terminal. Name a spool, or pipe one in.")
        else:
            _check_file(spool)


def _check_file(spool: str) -> None:
    try:
        status = os.stat(spool)
    except FileNotFoundError:
        raise UsageError(f"The spool {spool} does not exist. Give the path of a JSONL file.") from None
    except OSError as error:
        raise UsageError(f"The spool {spool} cannot be reached: {error.strerror}.") from None
    if stat.S_ISDIR(status.st_mode):
        raise UsageError(f"The spool {spool} is a folder. Name the JSONL files in it.")
    if not os.access(spool, os.R_OK):
        raise UsageError(f"The spool {spool} cannot be read by this user. Check its permissions.")


def remembered_spools(spools: Sequence[str]) -> list[str]:
    """Names that mean the same in another process and folder. A shell's pipe has none."""
    piped = ("/dev/fd/", "/dev/stdin", "/proc/self/fd/")
    return [
        STDIN if spool == STDIN or spool.startswith(piped) else os.path.abspath(spool) for spool in spools
    ]


class SpoolFile:
    def __init__(self, spool: str) -> None:
        self._spool = spool
        self.name = "stdin" if spool == STDIN else os.path.abspath(spool)
        self.bytes_read = 0
        self.size_bytes: int | None = None
        with contextlib.suppress(OSError):
            status = os.stat(0 if spool == STDIN else spool)
            self.size_bytes = status.st_size if stat.S_ISREG(status.st_mode) else None

    def chunks(self) -> Iterator[bytes]:
        """Whatever has arrived, as soon as it arrives."""
        piped = self._spool == STDIN
        try:
            # Unbuffered, so that a thread that waits here holds no lock when the process exits.
            with io.FileIO(0 if piped else self._spool, closefd=not piped) as file:
                if self._spool.lower().endswith(".gz"):
                    yield from self._unpacked(file)
                elif self.size_bytes is not None:
                    yield from self._unchanged(file)
                else:
                    os.set_blocking(file.fileno(), True)
                    yield from iter(lambda: file.read(_CHUNK_BYTES), b"")
        except EOFError:
            raise Stop(f"{self.name} is cut off: its gzip data has no end. Copy it again.") from None
        except (gzip.BadGzipFile, zlib.error):
            raise Stop(f"{self.name} is damaged, or is not gzip. Copy it again, or rename it.") from None
        except OSError as error:
            raise Stop(f"{self.name} cannot be read: {error.strerror}.") from None

    def _unpacked(self, file: io.FileIO) -> Iterator[bytes]:
        if file.seekable():
            # The checksum comes last, which is too late for invoices that are already published.
            with contextlib.suppress(EOFError), gzip.GzipFile(fileobj=file) as trial:
                while trial.read(_CHUNK_BYTES):
                    pass
            file.seek(0)
        with gzip.GzipFile(fileobj=file) as unpacked:
            while chunk := unpacked.read1(_CHUNK_BYTES):
                self.bytes_read = file.tell() if file.seekable() else 0
                yield chunk

    def _unchanged(self, file: io.FileIO) -> Iterator[bytes]:
        """A file may grow. One rewritten in place would give one spool's head and another's tail."""
        descriptor, previous, position = file.fileno(), b"", file.tell()
        opened = os.fstat(descriptor)
        while True:
            chunk = file.read(_CHUNK_BYTES)
            now = os.fstat(descriptor)
            touched = (now.st_mtime_ns, now.st_size) != (opened.st_mtime_ns, opened.st_size)
            if touched and os.pread(descriptor, len(previous), position - len(previous)) != previous:
                raise Stop(
                    f"{self.name} was rewritten while it was being read. Put the first version back, "
                    "or run the new one under a new run id, which skips what is already done."
                )
            if not chunk:
                return
            previous, position = chunk, position + len(chunk)
            self.bytes_read = position
            yield chunk
