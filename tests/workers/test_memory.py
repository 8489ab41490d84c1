"""What a worker keeps of earlier jobs counts against its limit, and must cost no later job its document."""

import io
import sys

import pikepdf
import pytest
from PIL import Image

from nextpdf_cli import api
from tests.command import job, jobs
from tests.render.jobs import need_weasyprint

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(sys.platform != "linux", reason="the limit on memory holds only on Linux"),
]
LIMIT_MB = 200
# Each rendering process notes its start, and keeps so much from the first page that says "keep".
KEEPER = """
import os, sys
if "nextpdf_cli.workers.worker" in sys.orig_argv or "nextpdf_cli.workers.solo_program" in sys.orig_argv:
    from nextpdf_cli.typeset import typesetter

    open(f"process-{{os.getpid()}}", "w").close()
    check, kept = typesetter.check, []

    def keeping(pages, *rest):
        if not kept and pages[0].items[0].shaped.text == "keep":
            kept.append(bytes({kept_mb} << 20))
        check(pages, *rest)

    typesetter.check = keeping
"""


def saying(name, html):
    return job(name, input={"inline": html})


def with_picture(nextpdf, name, file_name, mode="RGB", side=3000, **options):
    nextpdf.templates.mkdir(exist_ok=True)
    Image.new(mode, (side, side), "red").save(nextpdf.templates / file_name, **options)
    return saying(name, f"<p>{name}<img src={file_name} width=99>")


def widths_in(data):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        return [image.Width for _, image in pdf.pages[0].Resources.XObject.items()]


def test_a_large_picture_after_batches_of_invoices(nextpdf):
    invoices = (nextpdf.folder / nextpdf.workload("invoice", 900)).read_text().splitlines()
    large = with_picture(nextpdf, "large", "a.png", "RGBA", 2600)
    summary = nextpdf.run([*invoices, large], "--workers", 1, "--job-memory-mb", LIMIT_MB)
    assert (summary["commit_receipts"], summary["render_retries"]) == (901, 0)


# Short of memory, Pillow raises MemoryError, crashes, or finds damage.
@pytest.mark.parametrize(
    ("file_name", "side", "options"),
    [("a.gif", 3000, {}), ("a.webp", 2000, {}), ("a.jpg", 4500, {"progressive": True})],
)
@pytest.mark.parametrize("workers", [1, 3])
def test_a_job_that_lacked_memory_gets_a_new_worker(nextpdf, file_name, side, options, workers):
    nextpdf.patch_python(KEEPER.format(kept_mb=130))
    large = with_picture(nextpdf, "large", file_name, side=side, **options)
    entries = [saying(f"keep{at}", "keep") for at in range(600)]
    entries.insert(400, large)
    summary = nextpdf.run(entries, "--workers", workers, "--job-memory-mb", LIMIT_MB, "--max-attempts", 1)
    assert (summary["commit_receipts"], summary["render_retries"]) == (601, 0)
    assert widths_in((nextpdf.folder / "out" / "large.pdf").read_bytes()) == [side]


def test_one_large_request_in_a_worker_that_is_not_half_full(nextpdf):
    nextpdf.patch_python(KEEPER.format(kept_mb=60))
    large = with_picture(nextpdf, "large", "a.jpg", "L", 7900, progressive=True)
    summary = nextpdf.run([saying("keep", "keep"), large], "--workers", 1, "--job-memory-mb", LIMIT_MB)
    assert summary["commit_receipts"] == len(list(nextpdf.folder.glob("process-*"))) == 2


def test_a_picture_that_can_never_fit_is_not_called_damaged(nextpdf):
    large = with_picture(nextpdf, "large", "a.jpg", side=6000, progressive=True, subsampling=0)
    nextpdf.run([*jobs(1), large], "--workers", 1, "--job-memory-mb", LIMIT_MB, code=3)
    assert ["more memory" in letter["last_error_message"] for letter in nextpdf.dead_letters()] == [True]


def test_address_space_that_is_only_reserved_costs_no_worker(nextpdf):
    """WeasyPrint's libraries and threads reserve hundreds of megabytes."""
    need_weasyprint()
    nextpdf.patch_python(KEEPER.format(kept_mb=0))
    nextpdf.template("unused.html", "")
    entries = [saying(f"j{at}", "<p>Text" + "<img src=missing.png>" * (at % 2)) for at in range(6)]
    summary = nextpdf.run(entries, "--workers", 1, "--job-memory-mb", 300, "--engine", "weasyprint", code=3)
    assert (summary["commit_receipts"], len(list(nextpdf.folder.glob("process-*")))) == (3, 1)


def test_broken_jobs_cost_a_full_worker_once(nextpdf):
    nextpdf.patch_python(KEEPER.format(kept_mb=130))
    nextpdf.template("unused.html", "")
    broken = [saying(f"broken{at}", "<img src=missing.png>") for at in range(20)]
    entries = [saying("keep", "keep"), *broken, *jobs(5)]
    summary = nextpdf.run(entries, "--workers", 1, "--job-memory-mb", LIMIT_MB, code=3)
    assert (summary["commit_receipts"], summary["render_retries"]) == (6, 0)
    assert ["missing.png" in letter["last_error_message"] for letter in nextpdf.dead_letters()] == [True] * 20
    assert len(list(nextpdf.folder.glob("process-*"))) == 2


@pytest.mark.parametrize(
    ("kept_mb", "file_name", "side"), [(65, "a.gif", 3700), (130, "a.gif", 3700), (130, "a.webp", 2000)]
)
def test_the_api_too_turns_to_a_new_process(nextpdf, monkeypatch, kept_mb, file_name, side):
    nextpdf.patch_python(KEEPER.format(kept_mb=kept_mb))
    monkeypatch.setenv("PYTHONPATH", nextpdf.env["PYTHONPATH"])
    monkeypatch.chdir(nextpdf.folder)
    (config := nextpdf.folder / "limit.toml").write_text(f"job_memory_mb = {LIMIT_MB}")
    large = with_picture(nextpdf, "large", file_name, side=side)
    with api.Renderer(nextpdf.templates, workers=1, config=config) as renderer:
        renderer.render(saying("keep", "keep"))
        assert widths_in(renderer.render(large).data) == [side]
    assert len(list(nextpdf.folder.glob("process-*"))) == 2
