"""Keep a state folder of the current format for all later versions: python -m tests.crash.formats.keep

It holds a finished run with delivered events, and a run that was killed while it was publishing.
"""

import contextlib
import shutil
import sqlite3
import tempfile
from pathlib import Path

from nextpdf_cli.state.schema import FORMAT_VERSION
from tests.crash.rig import KILLED, open_rig
from tests.crash.sites import Site, note

FORMATS = Path(__file__).parent
KEPT_ROOT = "/srv/site"
_HOLDING_PATHS = [
    ("targets", "identity", "BLOB"),
    ("runs", "spools", "TEXT"),
    ("runs", "settings", "TEXT"),
    ("dead_letters", "spool", "BLOB"),
    ("events", "body", "BLOB"),
]


def relocate(state, old_root, new_root):
    with contextlib.closing(sqlite3.connect(state / "state.db", isolation_level=None)) as database:
        for table, column, kind in _HOLDING_PATHS:
            moved = f"CAST(replace(CAST({column} AS TEXT), ?, ?) AS {kind})"
            database.execute(f"UPDATE {table} SET {column} = {moved}", (str(old_root), str(new_root)))
        database.execute("VACUUM")


def unpack(name, root, state="a/state", events="kept"):
    """Copy a kept site to `root`, and give its state folder. Delivered `events` may be "pruned"."""
    shutil.copytree(FORMATS / str(name), root, dirs_exist_ok=True)
    relocate(folder := root / state, KEPT_ROOT, root.resolve())
    if events == "pruned":
        with contextlib.closing(sqlite3.connect(folder / "state.db", isolation_level=None)) as database:
            database.execute("DELETE FROM events WHERE delivered_at IS NOT NULL")
    return folder


def fill(rig, site):
    secret, keyed = note(1, password="open sesame"), note(2, idempotency_key="k", metadata={"tenant_id": "t"})
    assert rig(site, *site.run_command([secret, keyed], run_id="done")).code == 0
    assert rig(site, "outbox", "drain").code == 0
    jobs = [note(3), note(4, template="late.html"), note(5), note(6), secret, keyed | {"output": "other.pdf"}]
    command, restore = site.run_command(jobs, "--checkpoint-interval", 2), site.snapshot()
    last = next(step for step in rig(site, *command).steps if step.path.endswith("5.pdf"))
    restore()
    assert rig(site, *command, fault="SIGKILL", step=last.number + 1).code == KILLED


def main():
    with tempfile.TemporaryDirectory() as folder, open_rig(Path(folder)) as rig:
        fill(rig, site := Site(Path(folder, "site")))
        relocate(site.state, site.root, KEPT_ROOT)
        shutil.copytree(
            site.root, FORMATS / str(FORMAT_VERSION), ignore=shutil.ignore_patterns(".*", "locks")
        )


if __name__ == "__main__":
    main()
