"""A state database that is damaged, foreign or newer gets a clear message, and is left as it is."""

import contextlib
import shutil
import sqlite3

import pytest

from tests.crash import stories
from tests.crash.sites import Site, note

COMMANDS = [
    ["resume", "r"],
    ["checkpoint", "list"],
    ["dlq", "redrive"],
    ["dlq", "discard", "--all"],
    ["outbox", "drain"],
    ["verify", "r", "--repair"],
    ["prune", "--older-than", "0s"],
]
PAGE_BYTES = 4096


def execute(path, sql):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(sql).fetchall()


def zero_a_table(path):
    [(page,)] = execute(path, "SELECT rootpage FROM sqlite_schema WHERE name = 'receipts'")
    with open(path, "r+b") as file:
        file.seek((page - 1) * PAGE_BYTES)
        file.write(bytes(PAGE_BYTES))


def put_a_foreign_database(path):
    path.unlink()
    execute(path, "CREATE TABLE theirs (a)")


def overwrite_the_start(path):
    path.write_bytes(b"no database" * 20 + path.read_bytes()[220:])


def refused_by_every_command(rig, site, message):
    def contents():
        files = [site.state / "state.db", site.state / "state.db-wal"]
        return [path.read_bytes() if path.exists() else b"" for path in files], site.documents()

    before = contents()
    for command in (site.run_command([note(9)], run_id="new"), *COMMANDS):
        ending = rig(site, *command)
        assert ending.code == 2, (command, ending.stderr)
        assert str(site.state) in ending.stderr
        assert message in ending.stderr and "left untouched" in ending.stderr
        assert contents() == before, command


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[: 5 * PAGE_BYTES]), "is damaged"),
        (overwrite_the_start, "is damaged"),
        (zero_a_table, "is damaged"),
        (put_a_foreign_database, "is not nextpdf's"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "format version 99"),
    ],
    ids=["empty", "cut short", "header", "one table", "foreign", "newer"],
)
def test_damage_is_refused(rig, tmp_path, damage, message):
    story = stories.Run(rig, site := Site(tmp_path / "site"))
    story.do(*story.command, code=3)
    damage(site.state / "state.db")
    refused_by_every_command(rig, site, message)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[: 5 * PAGE_BYTES]), "is damaged"),
        (lambda path: path.unlink(), "no state.db"),
    ],
    ids=["empty", "cut short", "missing"],
)
def test_the_log_of_a_crashed_run_is_kept_too(rig, tmp_path, damage, message):
    stories.Run(rig, site := Site(tmp_path / "site")).crash_at_the_worst_moment()
    assert (site.state / "state.db-wal").stat().st_size
    damage(site.state / "state.db")
    refused_by_every_command(rig, site, message)


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_restored_backup_is_no_damage(rig, tmp_path, command):
    site = Site(tmp_path / "site")
    assert rig(site, *site.run_command([note(1)])).code == 0
    execute(site.state / "state.db", f"VACUUM INTO '{tmp_path}/backup.db'")
    shutil.rmtree(site.state)
    site.state.mkdir()
    (tmp_path / "backup.db").rename(site.state / "state.db")
    ending = rig(site, *command)
    assert ending.code == 0, ending.stderr
