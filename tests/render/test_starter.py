import json
from importlib.resources import files
from pathlib import Path

import pytest

from tests.render.jobs import job, renderer
from tests.render.oracle import differences, text_of

STARTER = Path(str(files("nextpdf_cli") / "starter"))
LINES = [json.loads(line) for line in (STARTER / "jobs.jsonl").read_text("utf-8").splitlines()]


def rendered(line, engine):
    manifest = job(variables=line["variables"], template=line["template"], locale=line["locale"])
    return renderer(engine, STARTER / "templates").render(manifest)


@pytest.mark.parametrize("line", LINES, ids=lambda line: line["job_id"])
def test_each_job_takes_the_fast_path_and_looks_the_same_on_both_engines(line):
    document = rendered(line, "reportlab")
    assert document.page_count == 1
    assert differences(document.data, rendered(line, "weasyprint").data) == []


def test_the_invoice_adds_up():
    assert "Subtotal £6,646.40 Tax 20% £1,329.28 Total due £7,975.68" in text_of(
        rendered(LINES[0], "auto").data
    )
