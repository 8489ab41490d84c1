"""The three kinds of document that the benchmark uses."""

import json
import subprocess
import sys

import pytest

from nextpdf_cli.assets import Assets
from nextpdf_cli.manifest import parse_manifest
from nextpdf_cli.render.fast.boxes import build
from nextpdf_cli.render.template import Templates
from tests.render.oracle import WORKLOAD_TEMPLATES, assert_same, differences, fast_pdf, text_of, weasy_pdf
from tests.workloads.make_spool import KINDS, manifests


def documents(kind, count, rows=None):
    templates = Templates(Assets(WORKLOAD_TEMPLATES))
    return [
        templates.html_of(parse_manifest(json.dumps(one).encode()), [])
        for one in manifests(kind, count, rows)
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_they_match_weasyprint(kind):
    for html in documents(kind, 2):
        assert_same(html)


def test_invoices_are_at_most_a_quarter_larger_than_weasyprints():
    for html in documents("invoice", 10):
        assert len(fast_pdf(html)) <= 1.25 * len(weasy_pdf(html))


def test_copied_rows_look_like_rows_that_are_laid_out_one_by_one(monkeypatch):
    (html,) = documents("statement", 1, rows=70)
    copied = fast_pdf(html)
    monkeypatch.setattr(build, "plain_row", lambda *_: None)
    assert differences(copied, fast_pdf(html)) == []


def test_a_long_statement_shows_every_row_once_and_in_order():
    (html,) = documents("statement", 1, rows=1000)
    references = [word for word in text_of(fast_pdf(html)).split() if word.startswith("TX")]
    assert references == [f"TX{row:06}" for row in range(1, 1001)]


def test_bytes_do_not_depend_on_what_was_rendered_before():
    script = """
import hashlib, sys
from nextpdf_cli.errors import HandOver, JobError
from tests.render.fast.test_workloads import KINDS, documents, fast_pdf
from tests.render.random_documents import document
pages = [html for kind in KINDS for html in documents(kind, 6)] + [document(seed) for seed in range(30)]
digests = {}
for at in range(len(pages))[:: int(sys.argv[1])]:
    try:
        digests[at] = hashlib.sha256(fast_pdf(pages[at])).hexdigest()
    except (HandOver, JobError) as error:
        digests[at] = str(error)
print(sorted(digests.items()))
"""
    root = WORKLOAD_TEMPLATES.parents[2]
    forwards, backwards = (
        subprocess.check_output([sys.executable, "-c", script, step], cwd=root) for step in ("1", "-1")
    )
    assert forwards == backwards
