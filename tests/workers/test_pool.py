import contextlib
import json
import os
import signal
import sys

import pytest

from nextpdf_cli.records import RenderSettings
from nextpdf_cli.workers.pool import Pool
from nextpdf_cli.workers.protocol import Task
from tests.command import job, jobs, wait_until
from tests.processes import busy_worker, endless_job, has_ended, workers_of
from tests.workers.sources import files_for


@pytest.mark.long
def test_a_hanging_job_is_retried_and_then_dead_lettered_alone(nextpdf):
    entries = [job("a"), endless_job("slow"), job("b")]
    summary = nextpdf.run(entries, "--workers", 1, "--job-timeout", 2, "--max-attempts", 2, code=3)
    assert (summary["commit_receipts"], summary["render_retries"]) == (2, 1)
    [dead] = nextpdf.dead_letters()
    assert (dead["job_id"], dead["attempts"], dead["last_error_code"]) == ("slow", 2, "SPEC-ENGINE-TIMEOUT")


@pytest.mark.long
def test_a_dying_worker_is_charged_to_the_job_that_it_was_on(nextpdf):
    spool = nextpdf.spool([*jobs(30), endless_job("deadly"), *jobs(30, start=31)])
    # With no batches, each death is an attempt.
    nextpdf.patch_python("from nextpdf_cli.workers import rendering\nrendering._MAX_BATCH = 1\n")
    process = nextpdf.start("run", spool, "--target", "out", "--workers", 2, "--max-attempts", 2)
    for _ in range(2):
        worker = busy_worker(process.pid)
        worker.kill()
        wait_until(lambda worker=worker: has_ended(worker))
    assert process.wait(60) == 3
    [dead] = nextpdf.dead_letters()
    assert (dead["job_id"], dead["attempts"], dead["last_error_code"]) == ("deadly", 2, "SPEC-ENGINE-CRASH")
    assert {event["attempts"] for event in nextpdf.events() if event["receipt"]} == {1}


def test_no_worker_outlives_a_killed_parent(nextpdf):
    process = nextpdf.start(
        "run", nextpdf.spool([endless_job("a"), job("b")]), "--target", "out", "--workers", 2
    )
    busy_worker(process.pid)
    workers = workers_of(process.pid)
    process.kill()
    wait_until(lambda: all(map(has_ended, workers)))


def test_a_worker_that_cannot_start_stops_the_run_and_blames_no_job(nextpdf, tmp_path):
    (tmp_path / "jinja2.py").write_text("raise ImportError('broken on purpose')")
    spool = nextpdf.spool(jobs(3))
    stopped = nextpdf(
        "run", spool, "--target", "out", "--run-id", "r", env={"PYTHONPATH": str(tmp_path)}, code=4
    )
    assert "A worker cannot start" in stopped.stderr
    assert nextpdf.dead_letters() == []
    assert nextpdf.json("resume", "r")["commit_receipts"] == 3


@pytest.fixture
def pool(tmp_path):
    settings = RenderSettings(templates=tmp_path)
    with contextlib.closing(Pool(settings, files_for(settings), workers=2, timeout_s=0)) as pool:
        yield pool


def submit(pool, entries, start=1):
    for offset, manifest in enumerate(entries, start):
        pool.submit(Task(offset, json.dumps(manifest).encode()))


def collect(pool, count):
    results = []
    wait_until(lambda: results.extend(pool.collect(0.05)) or len(results) >= count)
    return sorted(result.offset for result in results)


def test_jobs_sent_ahead_to_a_slow_worker_go_to_an_idle_one(pool):
    submit(pool, jobs(200))
    collect(pool, 200)
    submit(pool, [endless_job("slow"), *jobs(40)], start=201)
    assert collect(pool, 40) == list(range(202, 242))
    assert pool.unanswered == 1


def test_a_frozen_worker_does_not_block_the_parent(pool):
    submit(pool, jobs(1))
    collect(pool, 1)
    [worker] = workers_of(os.getpid())
    worker.send_signal(signal.SIGSTOP)
    submit(pool, [job("large", metadata={"padding": "x" * 8_000_000})], start=2)
    assert pool.collect(0.05) == pool.collect(0.05) == []
    worker.send_signal(signal.SIGCONT)
    assert collect(pool, 1) == [2]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_whose_memory_has_grown_is_replaced_and_no_job_pays(nextpdf, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "if 'nextpdf_cli.workers.worker' in sys.orig_argv:\n"
        "    leak = b'x' * (520 << 20)\n"
        "    open(f'started-{os.getpid()}', 'w').close()\n"
    )
    summary = nextpdf.run(jobs(3), "--workers", 1, env={"PYTHONPATH": str(tmp_path)})
    assert (summary["commit_receipts"], summary["render_retries"]) == (3, 0)
    assert len(list(tmp_path.glob("started-*"))) == 3
