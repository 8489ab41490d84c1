"""What becomes of a run that stopped or crashed, and that nobody resumes."""

import json

from tests.crash import stories
from tests.crash.sites import Site, note


def prune(rig, site, *options):
    assert rig(site, "outbox", "drain").code == 0
    pruned = json.loads(rig(site, "prune", "--older-than", "0s", "--json", *options).stdout)
    return pruned["runs"], pruned["kept"]


def test_an_unfinished_run_is_pruned_only_on_request(rig, tmp_path):
    site = Site(tmp_path / "site")
    assert rig(site, *site.run_command([], run_id="never-began")).code == 4
    assert rig(site, *site.run_command([note(1)], "--expect", 2)).code == 4
    assert prune(rig, site) == (["never-began"], {"r": "it is not finished"})
    assert prune(rig, site, "--unfinished") == (["r"], {})


def test_a_run_with_unannounced_documents_is_never_pruned(rig, tmp_path):
    stories.Run(rig, site := Site(tmp_path / "site")).crash_at_the_worst_moment()
    removed, kept = prune(rig, site, "--unfinished")
    assert not removed and "only a resume would announce" in kept["r"]


def test_a_refused_stream_does_not_change_the_advice(rig, tmp_path):
    site = Site(tmp_path / "site")
    assert rig(site, *site.run_command([note(1)])).code == 0
    ending = rig(site, "resume", "r", "-")
    assert ending.code == 4 and "To resume: nextpdf resume r" in ending.stderr
