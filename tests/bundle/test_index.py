"""nextpdf index"""

import csv
import hashlib
import io
import json

import pytest

from tests.bundle.shop import letter, run, texts_of
from tests.command import job, json_lines
from tests.crash.formats.keep import unpack


def index(nextpdf, *arguments, **options):
    return json_lines(nextpdf("index", *arguments, "--json", **options).stdout)


def receipt_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_size


def test_every_outcome_is_listed_with_its_own_receipt(nextpdf):
    run(nextpdf, [letter("old", 2)], run_id="before")
    old = receipt_of(nextpdf.out / "old.pdf")
    run(nextpdf, [job("other", output="old.pdf", overwrite=True)], run_id="between")
    exact = json.dumps(job("n", job_id=12345678901234567890123, metadata={"due": 1.1})).replace("1.1", "1.10")
    batch = [
        letter("old", 2, to="Jane Roe"),
        exact,
        "not JSON",
        letter("bad", a=1) | {"local": 1},
        letter("gone"),
    ]
    run(nextpdf, batch, code=3)
    nextpdf("withdraw", "r", "--job-id", "gone")
    before = (nextpdf.state / "state.db").read_bytes()
    rows = index(nextpdf, "r")
    assert rows[0] == {
        "source_offset": 1,
        "job_id": "old",
        "status": "skipped",
        "key": "old.pdf",
        "sha256": old[0],
        "size_bytes": old[1],
        "page_count": 2,
        "template_digest": nextpdf.events()[0]["receipt"]["template_digest"],
        "metadata": {"to": "Jane Roe"},
    }
    assert [(row["job_id"], row["status"], row["page_count"], row["metadata"]) for row in rows[1:]] == [
        (12345678901234567890123, "committed", 1, {"due": 1.1}),
        (None, "dead_lettered", None, None),
        ("bad", "dead_lettered", None, {"a": 1}),
        ("gone", "withdrawn", 1, {}),
    ]
    assert '{"due":1.10}' in nextpdf("index", "r").stdout
    assert (nextpdf.state / "state.db").read_bytes() == before and not nextpdf.state_holds(b"Jane Roe")


def test_no_cell_can_become_a_formula(nextpdf):
    hostile = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1", "a;=1", "a\n=1", "＝1"]
    fields = {"city": 'Köln, "Süd"', "total": -12.5, "tags": ["=1"], "=name": True}
    run(nextpdf, [letter("=id", **fields), *(letter(str(at), note=text) for at, text in enumerate(hostile))])
    with open(path := nextpdf.folder / "index.csv", "wb") as file:
        nextpdf("index", "r", "--csv", stdout=file)
    text = path.read_bytes().decode()
    assert text.startswith(
        "\ufeffsource_offset,job_id,status,key,sha256,size_bytes,page_count,template_digest,"
    )
    first, *rest = csv.DictReader(io.StringIO(text, newline=""))
    assert [first[f"metadata.{name}"] for name in fields] == ['Köln, "Süd"', "-12.5", '["=1"]', "true"]
    assert [row["metadata.note"].replace("'", "") for row in rest] == hostile
    for separator in ",;":
        cells = [
            cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row
        ]
        assert [cell for cell in cells if cell.strip().startswith(tuple("=+-@＝"))] in ([], ["-12.5"])


def test_no_nul_hides_a_formula(nextpdf):
    run(nextpdf, [letter("a", note="\0=1+1")])
    assert nextpdf("index", "r", "--csv").stdout.endswith(",\ufffd=1+1\n")


def test_the_metadata_comes_only_from_the_runs_own_input(nextpdf):
    batch = [letter("a", n=1), letter("b", n=2)]
    run(nextpdf, batch, "--expect", 1, code=4)
    assert [row["job_id"] for row in index(nextpdf, "r", code=3)] == ["a"]
    nextpdf("resume", "r", "--expect", 2)
    lines = (nextpdf.folder / "r.jsonl").read_text()
    nextpdf.spool([letter("a", n=3), batch[1]], "r.jsonl")
    assert nextpdf("index", "r", "--json", code=6).stdout == ""
    (nextpdf.folder / "r.jsonl").unlink()
    assert "name it after the run id" in nextpdf("index", "r", code=2).stderr
    assert [row["metadata"] for row in index(nextpdf, "r", "-", stdin=lines)] == [{"n": 1}, {"n": 2}]


@pytest.mark.long
@pytest.mark.parametrize("events", ["kept", "pruned"])
def test_receipts_of_format_1_are_listed_and_bundled(nextpdf, tmp_path, events):
    state = unpack(1, tmp_path, events=events)
    nextpdf.env["NEXTPDF_STATE_DIR"], out = str(state), tmp_path / "b" / "out"
    nextpdf("run", "done.jsonl", "--target", out, "--run-id", "again")
    # Without its event, only its password could tell how many pages the first document has.
    pages = [1 if events == "kept" else None, 1]
    for run_id in ("done", "again"):
        rows = index(nextpdf, run_id)
        assert [(row["sha256"], row["size_bytes"]) for row in rows] == [
            receipt_of(out / f"{n}.pdf") for n in (1, 2)
        ]
        assert [(row["page_count"], row["template_digest"]) for row in rows] == [
            (each, None) for each in pages
        ]
    nextpdf("bundle", "done", "--to", "print", "--where", "job_id=2", "--split-sheets", "1")
    assert texts_of(tmp_path / "print" / "bundle-00001-sheets-1.pdf") == ["Note 2, edition 1"]


def test_after_a_run_from_a_pipe_the_error_says_why_its_input_is_needed(nextpdf):
    nextpdf("run", "--target", "out", "--run-id", "r", "--workers", 0, stdin='{"job_id": 1}\n', code=3)
    assert "write_spool" in nextpdf("index", "r", stdin="", code=4).stderr
