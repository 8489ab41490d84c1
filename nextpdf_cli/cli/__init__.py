"""The commands: the only code that prints or exits. Errors become exit codes here."""

import gc
import io
import logging
import os
import signal
import sys
import threading
import traceback
from types import FrameType
from typing import NoReturn

from nextpdf_cli.errors import CommandError, Interrupted, UsageError

_log = logging.getLogger(__name__)
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def main() -> NoReturn:
    for number in _SIGNALS:
        signal.signal(number, _interrupt)
    _fill_closed_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Start-up and each job make many objects and hardly any cycles, so frequent collections are wasted.
    gc.set_threshold(20_000)
    try:
        code = _dispatch()
        _ignore_signals()
    except Interrupted as interrupted:
        code = interrupted.exit_code
    _log.debug("exit %d", code)
    if code and threading.active_count() > 1:
        # A thread may be stuck in storage, and Python would wait for it. Ending now is as safe as a crash.
        os._exit(code)
    # Python would search all that is loaded for garbage, just before it ends.
    gc.freeze()
    sys.exit(code)


def _dispatch() -> int:
    # Imported here, so that a signal during start-up already finds its handler.
    from nextpdf_cli.cli import output
    from nextpdf_cli.cli.app import app

    try:
        try:
            _check_working_folder()
            app(prog_name="nextpdf")
        finally:
            output.flush()
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except output.ReaderGone:
        return 128 + signal.SIGPIPE
    except CommandError as error:
        output.warn(f"nextpdf: {output.sentence(error)}")
        return error.exit_code
    except Exception as error:
        # The exception's own text may quote a job's data, so only its type and its place are shown.
        for line in "".join(traceback.format_tb(error.__traceback__)).splitlines():
            output.warn(line)
        output.warn(
            f"nextpdf: {type(error).__name__}: this is a bug. A run is safe to resume. "
            "Please report it, with what the command prints under --verbose."
        )
        return 1
    return 0


def _fill_closed_streams() -> None:
    """A file opened later would take a closed stream's number, and be read as input or written over."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # Writing to stdout must still fail, or a drain would deliver its events to nowhere.
            os.dup2(os.open(os.devnull, os.O_WRONLY if name == "stderr" else os.O_RDONLY), descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w" if descriptor else "r", closefd=False))


def _check_working_folder() -> None:
    try:
        os.getcwd()
    except OSError:
        raise UsageError("The working folder no longer exists. Change to another one.") from None


def _interrupt(number: int, _: FrameType | None) -> None:
    # A second signal must not break into the clean-up, which takes seconds at most.
    _ignore_signals()
    raise Interrupted(number)


def _ignore_signals() -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)
