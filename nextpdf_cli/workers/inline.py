"""Rendering in the calling process: no timeout and no crash isolation."""

import threading

from nextpdf_cli.records import RenderSettings
from nextpdf_cli.workers.backlog import Backlog
from nextpdf_cli.workers.files import FileSource
from nextpdf_cli.workers.protocol import Reader, Result, Task
from nextpdf_cli.workers.rendering import TaskRenderer


class Inline:
    def __init__(self, settings: RenderSettings, files: FileSource) -> None:
        self.handoffs = 0
        self._renderer = TaskRenderer(settings, files)
        self._woken = threading.Event()
        self.use_reader(None)

    @property
    def unanswered(self) -> int:
        return len(self._backlog)

    def use_reader(self, reader: Reader | None) -> None:
        self._backlog = Backlog(reader, self._renderer.files.todays, self._renderer.perform)

    def submit(self, task: Task) -> None:
        self._backlog.add([task])

    def collect(self, timeout_s: float) -> list[Result]:
        if not self._backlog:
            self._woken.wait(timeout_s)
            self._woken.clear()
            return []
        self.handoffs += 1
        return self._backlog.advance(self._renderer.batch_size)

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        self._backlog.clear()
