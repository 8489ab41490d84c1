"""A pool of spawned workers, with a socket each.

A worker answers in order, so its first unanswered task is the one that it is on: a timeout or a death is
charged to that job alone. If it has said that it is on a batch, none is charged, and they are tried again one
by one. Nor is one charged if it has said that it is short of memory. The pools of the standard library fail
every task, or hang, when one worker is killed.
"""

import contextlib
import math
import resource
import select
import socket
import time
from collections import deque

from nextpdf_cli.errors import Code, CommandError, JobError, Stop
from nextpdf_cli.records import RenderSettings
from nextpdf_cli.workers.channel import Child, Signal
from nextpdf_cli.workers.files import FileSource, Question
from nextpdf_cli.workers.held import MemoryFile
from nextpdf_cli.workers.protocol import Reader, Result, Task
from nextpdf_cli.workers.results import ResultReceiver, Setup

_START_TIMEOUT_S = 120
# A worker leaves off a slow batch by itself, unless one job's stage holds it up.
_BATCH_TIMEOUT_S = 10
_MAX_FAILED_STARTS = 5
# Work is sent ahead, so that the parent wakes for many results at a time and no worker waits for it.
_AHEAD_S = 0.55
_MAX_AHEAD = 256
_MAX_NAP_S = 0.1
# Each time that it wakes, the parent looks at every worker. So with more of them it wakes less often.
_NAP_PER_WORKER_S = 0.0004
# Documents that are not held in shared memory soon fill a socket.
_MAX_NAP_FOR_BYTES_S = 0.012
# Tasks that wait this long behind a slow one go to an idle worker instead.
_RECALL_AFTER_S = 0.05
# Questions come in runs, and a worker that asks one would wait out a nap.
_AWAKE_AFTER_QUESTION_S = 0.1
# What the parent may need to keep open, if documents stay in shared memory.
_DESCRIPTORS, _DESCRIPTORS_PER_WORKER = 512, 4


class Worker(Child):
    def __init__(self, module: str, setup: object) -> None:
        super().__init__(module)
        self.channel.socket.setblocking(False)
        self.channel.send(setup)
        self.descriptor = self.channel.socket.fileno()
        self.results = ResultReceiver()
        self.ready = False
        self.since = time.monotonic()
        # By offset. None stands for a recalled task, which the worker may start before it reads the recall.
        self.tasks: dict[int, Task | None] = {}
        self.recalling = False
        self.is_on_a_batch = False
        self.is_cramped = False


class Pool:
    def __init__(
        self,
        settings: RenderSettings,
        files: FileSource,
        *,
        workers: int,
        timeout_s: float,
        memory_bytes: int = 0,
    ) -> None:
        self.handoffs = 0
        self.unanswered = 0
        self._settings = settings
        self._files = files
        self._size = workers
        self._timeout_s = timeout_s
        self._memory_bytes = memory_bytes
        self._reader: Reader | None = None
        self._workers: list[Worker] = []
        self._waiting: deque[Task] = deque()
        self._failed_starts = 0
        self._task_s = _AHEAD_S
        self._asked_at_s = 0.0
        self._wakes, self._waker = socket.socketpair()
        self._waker.setblocking(False)

    def use_reader(self, reader: Reader) -> None:
        self._reader = reader

    def submit(self, task: Task) -> None:
        self._waiting.append(task)
        self.unanswered += 1

    def collect(self, timeout_s: float) -> list[Result]:
        while self._waiting and len(self._workers) < min(self._size, self.unanswered):
            self._add_worker()
        self._recall_for_idle_workers()
        self._hand_out()
        soonest = min(map(self._deadline, self._workers), default=math.inf)
        readable = self._wait(timeout_s, soonest)
        results: list[Result] = []
        may_be_late = time.monotonic() > soonest
        for worker in list(self._workers):
            if worker.channel.has_unsent:
                worker.channel.flush()
            if worker.descriptor in readable:
                results += self._hear(worker)
            elif may_be_late and time.monotonic() > self._deadline(worker):
                results += self._time_out(worker)
        self.unanswered -= len(results)
        return results

    def wake(self) -> None:
        with contextlib.suppress(OSError):
            self._waker.send(b".")

    def close(self) -> None:
        # All at once, since each takes a moment to die.
        for worker in self._workers:
            worker.process.kill()
        while self._workers:
            self._workers.pop().end()
        self._wakes.close()
        self._waker.close()

    def _add_worker(self) -> Worker:
        try:
            self._workers.append(worker := self._new_worker())
        except OSError as error:
            raise Stop(f"A worker cannot start: {error.strerror}.") from None
        return worker

    def _new_worker(self) -> Worker:
        return Worker("nextpdf_cli.workers.worker", self._setup())

    def _setup(self) -> Setup:
        allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        needed = _DESCRIPTORS + _DESCRIPTORS_PER_WORKER * self._size
        return Setup(
            settings=self._settings,
            memory_bytes=self._memory_bytes,
            maybe_shared=self._files.maybe_shared,
            reader=self._reader,
            # Only a run has a reader, and only a run can do without the bytes.
            holds=self._reader is not None and (allowed >= needed or allowed == resource.RLIM_INFINITY),
        )

    def _depth(self) -> int:
        return min(_MAX_AHEAD, 1 + int(_AHEAD_S / self._task_s))

    def _hand_out(self) -> None:
        if not self._waiting:
            return
        takers = [worker for worker in self._workers if worker.ready and not worker.recalling]
        depth = min(self._depth(), math.ceil(self.unanswered / len(self._workers)))
        for worker in sorted(takers, key=lambda worker: len(worker.tasks)):
            count = min(len(self._waiting), depth - len(worker.tasks))
            # A message for a task or two costs both ends more than the tasks' share.
            if count > len(worker.tasks) // 8:
                self._give(worker, [self._waiting.popleft() for _ in range(count)])

    def _give(self, worker: Worker, tasks: list[Task]) -> None:
        if not worker.tasks:
            worker.since = time.monotonic()
        worker.tasks |= {task.offset: task for task in tasks}
        worker.channel.send([*map(tuple, tasks)])
        self.handoffs += 1

    def _recall_for_idle_workers(self) -> None:
        if self._waiting or not self._has_idle_worker():
            return
        for worker in self._workers:
            slow = time.monotonic() - worker.since > _RECALL_AFTER_S
            # The slow job of a batch may be any, and would be passed from worker to worker.
            if slow and len(worker.tasks) > 1 and not (worker.recalling or worker.is_on_a_batch):
                _, *behind = worker.tasks.values()
                self._waiting.extend(filter(None, behind))
                worker.tasks |= {task.offset: None for task in behind if task}
                worker.recalling = True
                worker.channel.send(Signal.RECALL)

    def _has_idle_worker(self) -> bool:
        return any(worker.ready and not worker.tasks for worker in self._workers)

    def _nap_s(self) -> float:
        """How long results may gather without any worker running dry."""
        if time.monotonic() - self._asked_at_s < _AWAKE_AFTER_QUESTION_S:
            return 0
        if any(worker.channel.has_unsent for worker in self._workers):
            return 0
        shortest_s = min(_NAP_PER_WORKER_S * len(self._workers), self._task_s)
        if not all(worker.ready for worker in self._workers):
            return shortest_s
        least_queued = min((len(worker.tasks) for worker in self._workers if worker.tasks), default=0)
        in_sockets = any(worker.results.file is None for worker in self._workers)
        nap_s = max(shortest_s, (least_queued - 1) * self._task_s / 3)
        return min(_MAX_NAP_FOR_BYTES_S if in_sockets else _MAX_NAP_S, nap_s)

    def _wait(self, timeout_s: float, deadline: float) -> set[int]:
        poll = select.poll()
        poll.register(self._wakes, select.POLLIN)
        if (nap_s := min(timeout_s, self._nap_s())) >= 0.001:
            poll.poll(nap_s * 1000)
            timeout_s -= nap_s
        if self.unanswered and self._has_idle_worker():
            timeout_s = min(timeout_s, _RECALL_AFTER_S)
        for worker in self._workers:
            writing = select.POLLOUT if worker.channel.has_unsent else 0
            poll.register(worker.descriptor, select.POLLIN | writing)
        events = poll.poll(max(0, min(timeout_s, deadline - time.monotonic())) * 1000)
        readable = {descriptor for descriptor, event in events if event != select.POLLOUT}
        if self._wakes.fileno() in readable:
            self._wakes.recv(4096)
        return readable

    def _deadline(self, worker: Worker) -> float:
        if not worker.ready:
            return worker.since + _START_TIMEOUT_S
        timeout_s = self._timeout_s if worker.tasks and self._timeout_s else math.inf
        return worker.since + (min(timeout_s, _BATCH_TIMEOUT_S) if worker.is_on_a_batch else timeout_s)

    def _hear(self, worker: Worker) -> list[Result]:
        results, answered = [], 0
        for message in worker.channel.receive():
            if type(message) is list:
                answered += len(message)
                if worker.is_on_a_batch and not message:
                    # The batch has left off, and its time is not the next job's.
                    worker.since = time.monotonic()
                worker.is_on_a_batch = False
                results += [
                    each for each in map(worker.results.unpack, message) if worker.tasks.pop(each.offset)
                ]
            else:
                self._follow(worker, message)
        if answered:
            now = time.monotonic()
            self._task_s = (self._task_s + max(1e-5, (now - worker.since) / answered)) / 2
            worker.since, self._failed_starts = now, 0
        if worker.channel.ended:
            results += self._remove_dead(worker)
        return results

    def _follow(self, worker: Worker, message: object) -> None:
        if isinstance(message, Question):
            self._answer(worker, message)
        elif isinstance(message, CommandError):
            raise message
        elif message == Signal.BATCH:
            worker.is_on_a_batch = True
        elif message == Signal.MEMORY_FILE:
            worker.results.file = MemoryFile(worker.channel.descriptors.popleft())
        elif message in (Signal.STARTING, Signal.READY):
            worker.ready, worker.since = message == Signal.READY, time.monotonic()
            # Its first job will ask for the shared files.
            self._asked_at_s = worker.since
        elif message == Signal.RECALLED:
            self._take_back(worker)
        elif message == Signal.RETIRING:
            self._remove(worker)
        elif message == Signal.CRAMPED:
            worker.is_cramped = True

    def _answer(self, worker: Worker, question: Question) -> None:
        started = time.monotonic()
        worker.channel.send(self._files.answer(question))
        self._asked_at_s = time.monotonic()
        # The wait is not the job's fault, so it does not count towards its timeout.
        worker.since += self._asked_at_s - started

    def _remove_dead(self, worker: Worker) -> list[Result]:
        task = _take_culprit(worker) if worker.ready else None
        how = self._remove(worker)
        if not worker.ready:
            self._failed_starts += 1
            if self._failed_starts >= _MAX_FAILED_STARTS:
                raise Stop(f"A worker cannot start: it {how}. Check the memory and the installation.")
        if task and worker.is_cramped:
            # It must be a new worker's first job, since any other may be as cramped.
            self._give(self._add_worker(), [task])
            return []
        return [Result(task.offset, JobError(Code.ENGINE_CRASH, f"the worker {how}"))] if task else []

    def _time_out(self, worker: Worker) -> list[Result]:
        if not worker.ready:
            raise Stop(f"A worker did not start within {_START_TIMEOUT_S} s.")
        task = _take_culprit(worker)
        self._remove(worker)
        error = JobError(Code.ENGINE_TIMEOUT, f"not done after {self._timeout_s:g} s (--job-timeout)")
        return [Result(task.offset, error)] if task else []

    def _take_back(self, worker: Worker) -> None:
        self._waiting.extendleft(filter(None, reversed(worker.tasks.values())))
        worker.tasks.clear()
        worker.recalling = False

    def _remove(self, worker: Worker) -> str:
        self._take_back(worker)
        self._workers.remove(worker)
        return worker.end()


def _take_culprit(worker: Worker) -> Task | None:
    """The task that the worker is on, if that is known. Or else the next worker will show which it was."""
    if worker.is_on_a_batch:
        worker.tasks = {offset: task and task._replace(alone=True) for offset, task in worker.tasks.items()}
        return None
    return worker.tasks.pop(next(iter(worker.tasks))) if worker.tasks else None
