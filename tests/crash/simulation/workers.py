"""Simulated processes around the parent: workers that read, render and hold, and publishers."""

import contextlib
import hashlib
import json
import threading
from dataclasses import dataclass, replace

from nextpdf_cli.commit import commit_group
from nextpdf_cli.errors import Code, JobError, Stop
from nextpdf_cli.records import Document
from nextpdf_cli.workers.backlog import Backlog
from nextpdf_cli.workers.files import Question, Wanted
from nextpdf_cli.workers.protocol import Result
from tests.crash.simulation.model import FAILURES

TEMPLATE = "t.html"


class Death(BaseException):
    """A publisher is gone, and its parent lives."""


@dataclass
class Held:
    data: bytes

    @property
    def size_bytes(self):
        return len(self.data)

    def read(self):
        return self.data


class Workers:
    """Answers in any order. A document is its manifest's text, and for some a salt."""

    handoffs = 0

    def __init__(self, world, files):
        self._world, self._files, self._tasks, self._tried = world, files, [], set()

    @property
    def unanswered(self):
        return len(self._tasks)

    def use_reader(self, reader):
        self._backlog = Backlog(reader, None, self._perform)

    def submit(self, task):
        self._tasks.append(task)

    def collect(self, timeout_s):
        world, random = self._world, self._world.random
        world.sleep(random.choice([0.001, 0.001, 0.01, 0.3]))
        world.meanwhile()
        if random.random() < 0.1:
            world.step(Stop)
        random.shuffle(self._tasks)
        self._backlog.add([self._tasks.pop() for _ in range(random.randint(0, len(self._tasks)))])
        results = []
        while self._backlog:
            results += map(self._as_heard, self._backlog.advance(1))
        return results

    def _as_heard(self, result):
        outcome = result.outcome
        if isinstance(outcome, JobError) and outcome.code.retried:
            # A worker that has died, or was killed, says nothing about its job.
            return Result(result.offset, outcome)
        if isinstance(outcome, Document) and self._world.random.random() < 0.8:
            return replace(result, outcome=replace(outcome, data=b""), held=Held(outcome.data))
        return result

    def _perform(self, orders):
        return [Result(task.offset, self._render(task), frozenset([TEMPLATE])) for task, _ in orders]

    def _render(self, task):
        world, process = self._world, self._world.process
        text = json.loads(task.line)["input"]["inline"]
        kind = text.split()[0]
        edition = self._files.answer(Question(Wanted.TEMPLATE, TEMPLATE)).content.data
        world.begun.add(process.run_id)
        if kind == "flaky" and task.offset not in self._tried:
            self._tried.add(task.offset)
            return JobError(Code.ENGINE_CRASH, "simulated")
        if kind in FAILURES and not world.mended:
            return JobError(Code(FAILURES[kind]), "simulated")
        # The template may have been broken since the crash: a published document must stand all the same.
        if world.store.holds_work_of(process.run_id, task.offset) and world.random.random() < 0.3:
            return JobError(Code.RENDER_EXCEPTION, "simulated")
        if world.random.random() < process.fault_rate / 10:
            return Stop("simulated")
        data = f"{text}{world.revision}|{world.random.getrandbits(64) if kind == 'salted' else ''}".encode()
        process.makers[id(data)] = (process.run_id, task.offset, process.redriving, edition), data
        return Document(data=data, sha256=hashlib.sha256(data).hexdigest(), page_count=1, engine="simulated")

    def wake(self):
        pass

    def close(self):
        pass


class Publisher:
    """May die holding its share, die in mid-write, or outlive its parent and write long after."""

    def __init__(self, world, _reopening, retry):
        self._world, self._retry, self.parent = world, retry, world.process
        self._share = self._results = self.lock = None
        self.parent.publishers.append(self)

    def order(self, share, lock):
        self._share, self.lock = share, lock

    def results(self, stopping):
        # They work side by side, so any of them may be first.
        busy = [each for each in self.parent.publishers if each._share is not None]
        for publisher in self._world.random.sample(busy, len(busy)):
            publisher._work(stopping)
        return self._results

    def close(self):
        self.parent.publishers.remove(self)
        if self._share and self.parent.dead and self._world.random.random() < 0.8:
            self._world.orphans.append(self)
            self._world.happened["publishers that outlived their parent"] += 1

    def finish_alone(self):
        with contextlib.suppress(Death):
            self._commit(threading.Event())

    def _work(self, stopping):
        world, writes = self._world, len(self._world.store.writes)
        try:
            self._results = self._commit(stopping)
        except Death:
            self._results = None
            when = "in mid-write" if len(world.store.writes) > writes else "holding bytes"
            world.happened[f"publishers that died {when}"] += 1
        self._share = None

    def _commit(self, stopping):
        process = self._world.process
        process.own_faults = [Death]
        try:
            return commit_group(
                self._world.store, [each.whole() for each in self._share], self._retry, stopping
            )
        finally:
            process.own_faults = []
