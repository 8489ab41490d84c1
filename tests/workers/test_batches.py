"""Quick jobs pass through each stage as a batch. None may get another's files, faults, blame or memory."""

import contextlib
import io
import json
import random
import sys
from pathlib import Path

import pikepdf
import pytest
from PIL import Image

from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.records import RenderSettings
from nextpdf_cli.workers import rendering
from nextpdf_cli.workers.backlog import Backlog
from nextpdf_cli.workers.pool import Pool
from nextpdf_cli.workers.protocol import Task
from tests.command import job, jobs, wait_until
from tests.workers.sources import files_for
from tests.workers.test_pool import submit

# Each worker asks for batches of 20. At the text "odd" it notes its batch's size, and has a fault.
SPY = """
import os, sys, time
if "nextpdf_cli.workers.worker" in sys.orig_argv:
    from nextpdf_cli.typeset import typesetter
    from nextpdf_cli.workers.rendering import TaskRenderer

    perform, check, size = TaskRenderer.perform, typesetter.check, [0]

    def noting(renderer, orders):
        size[0] = len(orders)
        results = perform(renderer, orders)
        renderer.batch_size = 20
        return results

    def checking(pages, *rest):
        if pages[0].items[0].shaped.text == "odd":
            with open("sizes", "a") as notes:
                print(size[0], file=notes)
            {fault}
        check(pages, *rest)

    TaskRenderer.perform, typesetter.check = noting, checking
"""


@pytest.fixture
def with_fault(tmp_path, monkeypatch):
    """Gives the codes of the jobs that failed, by offset; and for each fault, whether it was in a batch."""

    def run(pool, entries, start):
        submit(pool, entries, start)
        results = []
        wait_until(lambda: results.extend(pool.collect(0.05)) or not pool.unanswered)
        assert sorted(result.offset for result in results) == list(range(start, start + len(entries)))
        return {each.offset: each.outcome.code for each in results if isinstance(each.outcome, JobError)}

    def with_fault(fault, workers):
        (tmp_path / "sitecustomize.py").write_text(SPY.format(fault=fault))
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        monkeypatch.chdir(tmp_path)
        settings = RenderSettings(templates=tmp_path)
        with contextlib.closing(Pool(settings, files_for(settings), workers=workers, timeout_s=4)) as pool:
            assert not run(pool, jobs(600), 1000)
            failed = run(pool, [job("a"), job("odd", input={"inline": "odd"}), *jobs(10)], 1)
        return failed, [int(size) > 1 for size in (tmp_path / "sizes").read_text().split()]

    return with_fault


@pytest.mark.long
@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(
    ("fault", "code"), [("os._exit(9)", Code.ENGINE_CRASH), ("time.sleep(99)", Code.ENGINE_TIMEOUT)]
)
def test_a_lost_worker_is_charged_to_one_job_of_its_batch(with_fault, fault, code, workers):
    assert with_fault(fault, workers) == ({2: code}, [True, False])


@pytest.mark.long
@pytest.mark.parametrize("fault", ["if size[0] > 1: raise MemoryError", "time.sleep(1)"])
def test_a_job_that_spoils_its_batch_is_rendered_alone(with_fault, fault):
    assert with_fault(fault, workers=1) == ({}, [True, False])


@pytest.mark.long
def test_a_pause_of_seconds_costs_no_worker(with_fault):
    note_process = 'open(f"process-{os.getpid()}", "w").close(); time.sleep(2.5 * (size[0] > 1))'
    assert with_fault(note_process, workers=1) == ({}, [True, False])
    assert len(list(Path().glob("process-*"))) == 1


# Each job leaves a cycle of many objects, and each collection outlasts the time that a job may take.
LITTER = """
import gc, sys, time
if "nextpdf_cli.workers.worker" in sys.orig_argv:
    from nextpdf_cli.typeset import typesetter

    check = typesetter.check

    def littering(*given):
        cycle = [float(number) for number in range(3000)]
        cycle.append(cycle)
        time.sleep(0.005)
        check(*given)

    def note(phase, found):
        if phase == "stop" and found["generation"] == 2:
            with open("collected", "a") as notes:
                print(found["collected"], file=notes)
            time.sleep(2.5)

    typesetter.check = littering
    gc.callbacks.append(note)
"""


@pytest.mark.long
def test_garbage_is_collected_as_it_grows_and_no_job_pays(nextpdf):
    nextpdf.patch_python(LITTER)
    summary = nextpdf.run(jobs(250), "--workers", 1, "--job-timeout", 2)
    assert (summary["commit_receipts"], summary["render_retries"]) == (250, 0)
    assert sum(map(int, (nextpdf.folder / "collected").read_text().split())) > 100


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="the limit on memory holds only on Linux")
def test_large_documents_after_small_ones_have_all_the_memory(nextpdf):
    nextpdf.template("large.html", "<img src=large.jpg width=99>{{ number }}")
    noise = Image.frombytes("RGB", (2400, 2400), random.Random(1).randbytes(3 * 2400 * 2400))
    noise.save(nextpdf.folder / "templates" / "large.jpg", quality=100)
    large = [job(f"large{at}", template="large.html", variables={"number": at}) for at in range(25)]
    summary = nextpdf.run([*jobs(300), *large], "--workers", 1, "--job-memory-mb", 200)
    assert (summary["commit_receipts"], summary["render_retries"]) == (325, 0)


def renderer_for(templates):
    settings = RenderSettings(templates=templates)
    return rendering.TaskRenderer(settings, files_for(settings))


def advances(renderer, entries):
    """The results, as they come."""
    backlog = Backlog(None, renderer.files.todays, renderer.perform)
    backlog.add(Task(at, json.dumps(each).encode()) for at, each in enumerate(entries))
    while backlog:
        yield backlog.advance(len(entries))


@pytest.fixture
def unhurried(monkeypatch):
    for limit in ("_BATCH_CPU_S", "_BATCH_S", "_MAX_BATCH_S"):
        monkeypatch.setattr(rendering, limit, 60)
    monkeypatch.setattr(rendering, "_MAX_GROWTH_BYTES", 1 << 40)


def test_each_job_has_its_own_files_and_faults(tmp_path, unhurried):
    entries = []
    for at in range(6):
        Image.new("RGB", (10 + at, 10)).save(tmp_path / f"{at}.png")
        (tmp_path / f"{at}.css").write_text(f"p {{ background: url({at}.png) }}")
        missing = "<img src=missing.png>" * (at == 4)
        (tmp_path / f"{at}.html").write_text(f"<link rel=stylesheet href={at}.css><p>{at}{missing}")
        entries.append({"job_id": at, "template": f"{at}.html", "output": f"{at}.pdf"})
    batch, [failed], [last] = advances(renderer_for(tmp_path), entries)
    assert "4.html" in failed.outcome.detail and "missing.png" in failed.outcome.detail
    for at, result in enumerate([*batch, failed, last]):
        assert {path for path in result.files if not path.endswith(".png")} == {f"{at}.html", f"{at}.css"}
        if result is not failed:
            with pikepdf.open(io.BytesIO(result.outcome.data)) as pdf:
                assert [image.Width for _, image in pdf.pages[0].Resources.XObject.items()] == [10 + at]


def test_a_batch_is_filled_up_with_lines_that_came_later(tmp_path, unhurried):
    renderer = renderer_for(tmp_path)
    backlog = Backlog(None, renderer.files.todays, renderer.perform)
    tasks = [Task(at, json.dumps(each).encode()) for at, each in enumerate(jobs(8))]
    backlog.add(tasks[:5])
    first = backlog.advance(4)
    backlog.add(tasks[5:])
    assert [[each.offset for each in batch] for batch in (first, backlog.advance(4))] == [
        [0, 1, 2, 3],
        [4, 5, 6, 7],
    ]


def test_batches_grow_only_while_jobs_are_sound(tmp_path, unhurried):
    renderer = renderer_for(tmp_path)
    assert renderer.batch_size == 1
    list(advances(renderer, jobs(10)))
    assert renderer.batch_size > 1
    list(advances(renderer, [job("broken", input={"inline": "<img src=missing.png>"})]))
    assert renderer.batch_size == 1


@pytest.mark.parametrize(
    ("cpu_s", "clock_s", "size"),
    [(0.25, 0.25, 40), (0.25, 0.45, 40), (0.5, 0.5, 20), (0.1, 0.72, 25), (0.1, 0.8, 1)],
    ids=["full", "on shared cores", "heavy", "waiting", "late"],
)
def test_the_next_batch_goes_by_the_time_of_the_last(tmp_path, monkeypatch, cpu_s, clock_s, size):
    renderer, now = renderer_for(tmp_path), {"cpu": 0, "clock": 0}
    monkeypatch.setattr(rendering, "process_time", lambda: now["cpu"])
    monkeypatch.setattr(rendering, "perf_counter", lambda: now["clock"])
    in_turns = rendering.in_turns

    def timed(*given):
        results = in_turns(*given)
        now.update(cpu=cpu_s, clock=clock_s)
        return results

    monkeypatch.setattr(rendering, "in_turns", timed)
    renderer._streak = 1000
    list(advances(renderer, jobs(40)))
    assert renderer.batch_size == pytest.approx(size, abs=1)
