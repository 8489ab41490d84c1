"""The program of a `SoloWorker`. It answers one request at a time."""

import gc
import os
import sys
import threading
import time
from multiprocessing.connection import Connection

from nextpdf_cli.errors import CommandError, JobError, Stop
from nextpdf_cli.manifest import parse_manifest
from nextpdf_cli.render import Renderer
from nextpdf_cli.render.explanation import Explanation, Refusal, Remark
from nextpdf_cli.render.finish import check_settings
from nextpdf_cli.workers import memory
from nextpdf_cli.workers.channel import socket_to_parent
from nextpdf_cli.workers.files import TodaysFiles
from nextpdf_cli.workers.solo import Reply


def main() -> None:
    connection = Connection(socket_to_parent().detach())
    threading.Thread(target=_end_with, args=(int(sys.argv[2]),), daemon=True).start()
    settings, memory_bytes = connection.recv()
    try:
        memory.limit(memory_bytes)
        check_settings(settings)
        renderer = Renderer(settings, TodaysFiles(settings.templates))
        renderer.warm_up()
    except CommandError as error:
        connection.send(error)
        return
    except Exception as error:
        connection.send(Stop(f"A worker cannot start: {type(error).__name__}: {error}"))
        return
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    room, is_new = memory.Room(), True
    connection.send(None)
    while True:
        line, explain = connection.recv()
        outcome = _attempt(renderer, line, explain)
        failures = (
            [outcome] if isinstance(outcome, CommandError) else [one.remark for one in outcome.refusals]
        )
        reply = Reply(
            outcome,
            renderer.paths,
            is_last=memory.has_grown_too_large(),
            is_cramped=room.has_been_tight(),
            is_in_doubt=not is_new and any(room.may_explain(str(each)) for each in failures),
        )
        connection.send(reply)
        is_new = False


def _attempt(renderer: Renderer, line: bytes, explain: bool) -> Explanation | CommandError:
    try:
        manifest = parse_manifest(line)
        if explain:
            return renderer.explain(manifest)
        return Explanation(document=renderer.render(manifest), refusals=[])
    except JobError as error:
        return Explanation(document=None, refusals=[Refusal(error.code, Remark(error.detail))])
    except CommandError as error:
        return Stop(str(error))


def _end_with(parent_id: int) -> None:
    """Linux's own signal for this comes when the thread that started us ends, which may be much sooner."""
    while os.getppid() == parent_id:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    main()
