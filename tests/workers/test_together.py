"""Quick jobs pass through each stage together. None may get another's files, faults or blame."""

import io
import json

import pikepdf
import pytest
from PIL import Image

from nextpdf_cli.records import RenderSettings
from nextpdf_cli.workers.backlog import Order
from nextpdf_cli.workers.protocol import Task
from nextpdf_cli.workers.rendering import TaskRenderer
from tests.command import job, jobs
from tests.processes import endless_job
from tests.workers.sources import files_for

# Each worker notes how many jobs it was given at a time, and has a fault when it checks the text "deadly".
SPY = """
import os, sys
if "nextpdf_cli.workers.worker" in sys.orig_argv:
    from nextpdf_cli.typeset import typesetter
    from nextpdf_cli.workers.rendering import TaskRenderer

    perform, check, company = TaskRenderer.perform, typesetter.check, [0]

    def noting(renderer, orders):
        company[0] = len(orders)
        return perform(renderer, orders)

    def checking(pages, *rest):
        if pages[0].items[0].shaped.text == "deadly":
            with open("company", "a") as notes:
                print(company[0], file=notes)
            {fault}
        check(pages, *rest)

    TaskRenderer.perform, typesetter.check = noting, checking
"""


def run_with_fault(nextpdf, fault, *options, code):
    """Gives the summary, and how many jobs were rendered together each time that the fault was met."""
    (nextpdf.folder / "sitecustomize.py").write_text(SPY.format(fault=fault))
    entries = [*jobs(300), job("deadly", input={"inline": "deadly"}), *jobs(50, start=301)]
    summary = nextpdf.run(
        entries, "--workers", 1, *options, env={"PYTHONPATH": str(nextpdf.folder)}, code=code
    )
    return summary, [int(count) for count in (nextpdf.folder / "company").read_text().split()]


@pytest.mark.long
def test_a_death_among_several_jobs_is_charged_to_its_cause_alone(nextpdf):
    summary, company = run_with_fault(nextpdf, "os._exit(9)", "--max-attempts", 2, code=3)
    assert company[-2:] == [1, 1] and all(count > 1 for count in company[:-2]) and len(company) <= 3
    [dead] = nextpdf.dead_letters()
    assert (dead["job_id"], dead["attempts"], dead["last_error_code"]) == ("deadly", 2, "SPEC-ENGINE-CRASH")
    assert (summary["commit_receipts"], summary["render_retries"]) == (350, 1)


def test_a_job_that_lacks_memory_beside_others_is_tried_alone(tmp_path, monkeypatch):
    from nextpdf_cli.typeset import typesetter

    faults, check = [MemoryError()], typesetter.check

    def checking(*arguments):
        if faults:
            raise faults.pop()
        check(*arguments)

    monkeypatch.setattr(typesetter, "check", checking)
    assert [result.outcome.page_count for result in perform(renderer_for(tmp_path), jobs(3))] == [1, 1, 1]


@pytest.mark.long
def test_a_timeout_among_several_jobs_is_charged_to_its_cause_alone(nextpdf):
    entries = [*jobs(300), endless_job("slow"), *jobs(50, start=301)]
    summary = nextpdf.run(entries, "--workers", 1, "--job-timeout", 2, "--max-attempts", 1, code=3)
    assert (summary["commit_receipts"], summary["render_retries"]) == (350, 0)
    assert [(dead["job_id"], dead["attempts"]) for dead in nextpdf.dead_letters()] == [("slow", 1)]


def renderer_for(templates):
    settings = RenderSettings(templates=templates)
    return TaskRenderer(settings, files_for(settings))


def perform(renderer, entries):
    return renderer.perform([Order(Task(at, json.dumps(each).encode())) for at, each in enumerate(entries)])


def test_each_job_has_its_own_files_and_faults(tmp_path):
    entries = []
    for at in range(6):
        Image.new("RGB", (10 + at, 10)).save(tmp_path / f"{at}.png")
        (tmp_path / f"{at}.css").write_text(f"p {{ background: url({at}.png) }}")
        missing = "<img src=missing.png>" * (at == 2)
        (tmp_path / f"{at}.html").write_text(
            "\n" * at + f"<link rel=stylesheet href={at}.css><p>{at}{missing}"
        )
        entries.append({"job_id": at, "template": f"{at}.html", "output": f"{at}.pdf"})
    results = perform(renderer_for(tmp_path), entries)
    assert "2.html" in results[2].outcome.detail and "missing.png" in results[2].outcome.detail
    for at, result in enumerate(results):
        assert {path for path in result.files if not path.endswith(".png")} == {f"{at}.html", f"{at}.css"}
        if at != 2:
            with pikepdf.open(io.BytesIO(result.outcome.data)) as pdf:
                assert [image.Width for image in pdf.pages[0].Resources.XObject.values()] == [10 + at]


def test_only_quick_and_sound_jobs_are_taken_together(tmp_path):
    renderer = renderer_for(tmp_path)
    assert renderer.appetite == 1
    for _ in range(10):
        perform(renderer, jobs(4))
    assert renderer.appetite > 1
    perform(renderer, [job("broken", input={"inline": "<img src=missing.png>"})])
    assert renderer.appetite == 1
