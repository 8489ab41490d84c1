"""A real disk fills under the target, and under the state: the run stops, blames no job, and resumes."""

import pytest

from tests.crash.disks import filled, small_disk
from tests.crash.sites import Site, check_records, note

JOBS = [note(number, output=f"{number % 3}/{number}.pdf") for number in range(40)]


@pytest.mark.parametrize("free_kb", [0, 40, 120, 300])
@pytest.mark.parametrize("disk", ["a", "b"], ids=["state", "target"])
def test_a_full_disk_stops_the_run_resumably(rig, tmp_path, disk, free_kb):
    site = Site(tmp_path / "site")
    command = site.run_command(JOBS, "--checkpoint-interval", 4)
    with small_disk(site.root / disk, 4096) as folder:
        with filled(folder, free_kb):
            for _ in range(2):
                ending = rig(site, *command)
                assert ending.code == 4, ending.stderr
                assert any(cause in ending.stderr for cause in ("No space left", "disk")), ending.stderr
                check_records(saved := site.saved(), published := site.documents())
                assert not saved.dead_letters
        site.edit_template()
        assert rig(site, *command).code == 0
        check_records(saved := site.saved(), documents := site.documents())
        assert len(documents) == len(saved.events) == len(JOBS)
        assert published.items() <= documents.items()
        assert not site.leftovers()
