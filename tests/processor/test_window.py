"""The window, against workers that answer as no real one should."""

import pytest

from nextpdf_cli.errors import Stop
from nextpdf_cli.processor.job import Job
from nextpdf_cli.processor.window import Window
from nextpdf_cli.records import Document, Line, Request
from nextpdf_cli.retry import RetryPolicy
from nextpdf_cli.settings import Settings
from nextpdf_cli.workers.protocol import Result


class ScriptedWorkers:
    def __init__(self, answer, size_bytes=10):
        self.answer = answer
        self.document = Document(data=bytes(size_bytes), sha256="", page_count=1, engine="scripted")
        self.offsets = []
        self.most_held = 0

    @property
    def unanswered(self):
        return len(self.offsets)

    def submit(self, task):
        self.offsets.append(task.offset)
        self.most_held = max(self.most_held, len(self.offsets))

    def collect(self, timeout_s):
        offsets, self.offsets = self.offsets, []
        return [Result(offset, self.document) for offset in self.answer(offsets)]


def rendered(workers, count):
    request = Request(job_id=None, idempotency_key="")
    jobs = (Job(Line(offset, b"{}", "", offset), request) for offset in range(1, count + 1))
    return [job.line.offset for job in Window(workers, Settings(workers=2)).render_in_order(jobs)]


def test_jobs_come_out_in_source_order_and_the_window_fills():
    workers = ScriptedWorkers(reversed)
    assert rendered(workers, 1000) == list(range(1, 1001))
    assert workers.most_held == Settings(workers=2).window_size


def test_large_documents_narrow_the_window():
    workers = ScriptedWorkers(reversed, size_bytes=20 << 20)
    assert rendered(workers, 100) == list(range(1, 101))
    assert workers.most_held <= 8


@pytest.mark.parametrize(
    "answer",
    [lambda offsets: [*offsets, 99], lambda offsets: offsets * 2, lambda offsets: offsets[1:]],
    ids=["unknown", "repeated", "missing"],
)
def test_a_wrong_set_of_results_stops_the_run(answer):
    with pytest.raises(Stop, match="The workers"):
        rendered(ScriptedWorkers(answer), 3)


def test_delays_double_up_to_the_longest():
    policy = RetryPolicy(base_ms=100, max_ms=500)
    assert [policy.delay_s(attempt) for attempt in (1, 2, 3, 4, 999)] == [0.1, 0.2, 0.4, 0.5, 0.5]
