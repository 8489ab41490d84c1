"""A run and a drain lose their power. A sync flushes a whole disk, so state and target have one each."""

import random

from tests.crash.disks import Disk
from tests.crash.rig import KILLED
from tests.crash.sites import Site, check_records, note, receipts_in

_JOBS = [
    note(n, output=f"{n % 3}/{n % 2}/{n}.pdf", password="salt" if n % 8 == 0 else None) for n in range(24)
]
# Fewer than a run, its recovery and a drain take, so that the power goes while they are at work.
_RUN_STEPS, _RECOVERY_STEPS, _DRAIN_STEPS = 300, 60, 110


def cut_power(rig, folder, seed, mutation=None):
    """Returns the number of cuts, and of those the number that a command was at work for."""
    chance, site = random.Random(seed), Site(folder / "site", mutation)
    run = site.run_command(_JOBS, "--checkpoint-interval", 6)
    drain = ["outbox", "drain", "--to", site.inbox]
    with Disk(folder / "a.img", site.root / "a") as first, Disk(folder / "b.img", site.root / "b") as second:

        def kill(command, steps):
            code = rig(site, *command, fault="SIGKILL", step=chance.randint(1, steps)).code
            assert code in (KILLED, 0), "a published document is in conflict"
            return code == KILLED

        def cut():
            first.lose_power()
            second.lose_power()
            check_records(site.saved(), documents := site.documents())
            site.edit_template()
            return documents

        at_work = kill(run, _RUN_STEPS)
        published = cut()
        # The next process inherits what this one leaves unsynced.
        kill(run, _RUN_STEPS // 3)
        site.edit_template()
        at_work += kill(run, _RECOVERY_STEPS)
        published = cut() | published
        assert rig(site, *run).code == 0, "a published document is in conflict"
        documents, saved = cut(), site.saved()
        assert saved.checkpoints == {"r": len(_JOBS)}, "a finished run's checkpoint is lost"
        assert documents.keys() == receipts_in(saved.events).keys() and len(documents) == len(_JOBS)
        assert published.items() <= documents.items(), "a document was written again"

        at_work += kill(drain, _DRAIN_STEPS)
        cut()
        received = site.received()
        assert all(event in received for event in site.saved().delivered), "an event is lost"
        assert rig(site, *drain).code == 0
        cut()
        assert sorted(site.received(), key=lambda event: event["source_offset"]) == saved.events
    return 5, at_work
