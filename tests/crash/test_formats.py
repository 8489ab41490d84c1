"""Every later version must open and resume the state folders kept under formats/. Never make them anew."""

import contextlib
import sqlite3

import pytest

from nextpdf_cli.state import database, runs
from nextpdf_cli.state.database import Database
from nextpdf_cli.state.schema import FORMAT_VERSION, MIGRATIONS
from tests.command import job, text_of
from tests.crash.formats.keep import unpack
from tests.crash.sites import check_records, documents_in, read_state


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def state(request, tmp_path):
    return unpack(request.param, tmp_path)


@pytest.mark.long
def test_a_kept_run_resumes(nextpdf, state, tmp_path, request):
    nextpdf.env["NEXTPDF_STATE_DIR"], out = str(state), tmp_path / "b" / "out"
    published = documents_in(out)
    assert published.keys() == {"1.pdf", "2.pdf", "3.pdf", "5.pdf"}
    nextpdf.template("note.html", "<p>Edited {{ number }}")
    summary = nextpdf.json("resume", "r", code=3)
    counts = (
        "fast_forwarded_by_checkpoint",
        "commit_receipts",
        "idempotent_reuses",
        "skipped_by_idempotency",
    )
    assert [summary[name] for name in counts] == [2, 2, 1, 1]
    kept_its_files = request.node.callspec.params["state"] > 1
    assert text_of(out / "6.pdf") == ("Note 6, edition 1" if kept_its_files else "Edited 6")
    nextpdf.template("late.html", "<p>Late")
    assert nextpdf.json("dlq", "redrive", code=3)["commit_receipts"] == 1
    check_records(saved := read_state(state), documents := documents_in(out))
    assert saved.dead_letters == {("r", 6): "SPEC-IDEMPOTENCY-MISMATCH"}
    assert len(documents) == 6 and published.items() <= documents.items()
    assert len(nextpdf("outbox", "drain").stdout.splitlines()) == len(saved.events) - 2 == 6
    nextpdf("verify", "done")


def test_saved_events_keep_their_ids(nextpdf, state):
    nextpdf.env["NEXTPDF_STATE_DIR"], saved = str(state), read_state(state).events
    nextpdf("resume", "r", code=3)
    assert nextpdf.events()[: len(saved)] == saved


def test_format_1_knows_which_of_its_jobs_are_older(nextpdf, tmp_path):
    """Monday stopped after one of three jobs, and Tuesday replaced 2.pdf. July has two dead letters."""
    unpack("1-nights", tmp_path, nextpdf.state)
    nextpdf("resume", "mon", "--expect", "", code=3)
    assert [text_of(nextpdf.out / name) for name in ("1.pdf", "2.pdf")] == ["Monday again", "Tuesday"]
    nextpdf.run([job(name, idempotency_key=f"aug-{name}") for name in ("keyed", "keyless")], run_id="aug")
    assert [each["job_id"] for each in nextpdf.dead_letters("--run-id", "july")] == ["keyed"]


def schema_of(folder):
    Database.open(folder, create=True).close()
    with contextlib.closing(sqlite3.connect(folder / "state.db")) as connection:
        return connection.execute("SELECT name, sql FROM sqlite_schema ORDER BY name").fetchall()


def test_a_released_migration_is_never_edited(state, tmp_path):
    assert schema_of(state) == schema_of(tmp_path / "new")


def test_a_later_migration_keeps_the_runs(state, monkeypatch):
    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, "CREATE TABLE later (a);"))
    monkeypatch.setattr(database, "FORMAT_VERSION", FORMAT_VERSION + 1)
    for _ in range(2):
        with Database.open(state) as opened:
            assert opened.value("SELECT count(*) FROM later") == 0
            assert runs.find(opened, "r").checkpoint.offset == 2


@pytest.mark.long
@pytest.mark.parametrize("events", ["kept", "pruned"])
def test_documents_of_format_1_are_reissued_and_withdrawn(nextpdf, tmp_path, events):
    state = unpack(1, tmp_path, events=events)
    nextpdf.env["NEXTPDF_STATE_DIR"], out = str(state), tmp_path / "b" / "out"
    before, command = documents_in(out), ["run", "done.jsonl", "--target", out, "--workers", 0]
    nextpdf.template("note.html", "<p>Edited {{ number }}")
    nextpdf("withdraw", "done", "--job-id", 1)
    nextpdf("prune", "--older-than", "3650d", "--forget-marks")
    assert nextpdf.json(*command, "--run-id", "again")["skipped_as_withdrawn"] == 1
    assert not (out / "1.pdf").exists()
    nextpdf(*command, "--run-id", "fix", "--reissue")
    replaced = [event["receipt"]["replaces"] for event in nextpdf.events("--run-id", "fix")]
    assert replaced == [before["1.pdf"][0], before["2.pdf"][0]]
    assert text_of(out / "2.pdf") == "Edited 2"


def test_a_withdrawal_takes_what_a_killed_run_had_not_yet_counted(nextpdf, state, tmp_path):
    nextpdf.env["NEXTPDF_STATE_DIR"] = str(state)
    nextpdf("withdraw", "r", "--all", code=3)
    assert documents_in(tmp_path / "b" / "out").keys() == {"1.pdf", "2.pdf"}
