"""The second half of a story: its runs are reissued, withdrawn and repeated, with the same faults."""

import hashlib
from collections import Counter
from dataclasses import replace

from nextpdf_cli.errors import Stop
from nextpdf_cli.processor.destination import open_destination
from nextpdf_cli.processor.withdraw import Choice, Withdrawal
from nextpdf_cli.settings import Sources
from nextpdf_cli.state import runs
from nextpdf_cli.state.database import Database
from tests.crash.simulation.world import Process

_FAULTY_TRIES = 6


class Corrections:
    def __init__(self, story):
        self.story, self.random = story, story.random
        self.world, self.model, self.database = story.world, story.model, story.database
        self.world.mended = self.model.mended = True

    def take_turns(self):
        """Each step is repeated until it ends, and must then equal the model's."""
        story, stopped = self.story, []
        for _ in range(self.random.randint(1, 4)):
            if self.random.random() < 0.45:
                run_id = self.random.choice([each for each in story.spools if each not in stopped])
                choice, is_chosen = self._random_choice(run_id)
                self._withdraw_to_the_end(run_id, choice)
                self.model.withdraw(run_id, story.spools[run_id], is_chosen)
            else:
                run_id = self._new_run()
                # It is then resumed only after whatever follows.
                stop_after = story.where_to_stop(story.spools[run_id])
                stopped += [run_id] if stop_after else []
                self._run(run_id, stop_after)
            story.compare()
            story.consume()
        for run_id in stopped:
            self._run(run_id, None)
            story.compare()
        if self.random.random() < 0.3:
            story.redrive_all()
        replacing = {(e["run_id"], e["source_offset"]): e["receipt"]["replaces"] for e in self._commits()}
        assert {at for at in replacing if replacing[at]} == {
            at for at, replaced in self.model.replacements.items() if replaced
        }, "the replacements are not the model's"
        self._check_replacements()

    def overlap(self):
        """Withdrawals come in the middle of runs, and one that dies is finished only at the end."""
        story, finished = self.story, list(self.story.spools)

        def interject():
            if len(self.world.processes) == 1 and self.random.random() < 0.05:
                run_id = self.random.choice(finished)
                self._withdraw(run_id, self._random_choice(run_id)[0], story.fault_rate)

        self.world.meanwhile = interject
        for _ in range(self.random.randint(1, 3)):
            story.finish(run_id := self._new_run())
            finished.append(run_id)
        self.world.meanwhile = lambda: None
        self._withdraw_to_the_end("r1", Choice(job_ids=["none"]))
        self._check_replacements()
        self._check_erasure()

    def _run(self, run_id, stop_after):
        self.story.finish(run_id, stop_after=stop_after)
        self.model.run(run_id, self.story.spools[run_id], self.story.emit_skipped, stop_after)

    def _new_run(self):
        """An earlier spool again: as it was, with `overwrite`, or with some lines corrected."""
        spools, random = self.story.spools, self.random
        run_id, jobs = f"c{len(spools)}", random.choice(list(spools.values()))
        if random.random() < 0.3:
            jobs = [replace(job, overwrite=True) for job in jobs]
        if random.random() < 0.3:
            jobs = [replace(job, text="z") if random.random() < 0.3 else job for job in jobs]
        spools[run_id] = jobs
        if random.random() < 0.6:
            self.model.reissues.add(run_id)
        if random.random() < 0.7:
            self.world.revision = self.model.revision = f" {run_id}"
        return run_id

    def _random_choice(self, run_id):
        job = self.random.choice(self.story.spools[run_id])
        return self.random.choice(
            [
                (Choice(), lambda _: True),
                (Choice(tenants=[job.tenant]), lambda it: it.tenant == job.tenant and it.kind != "garbage"),
                (Choice(job_ids=[job.job_id]), lambda it: it.job_id == job.job_id and it.kind != "garbage"),
            ]
        )

    def _withdraw_to_the_end(self, run_id, choice):
        self.world.mounted = True
        rates = [self.story.fault_rate * 2] * _FAULTY_TRIES + [0]
        assert any(self._withdraw(run_id, choice, rate) for rate in rates), "a withdrawal does not finish"

    def _withdraw(self, run_id, choice, fault_rate):
        run = runs.find(self.database, run_id)
        settings = Sources({"state_dir": str(self.story.folder / "unused")}).settings(run.settings)
        with self.world.running(Process(run_id, False, fault_rate)), Database.temporary() as scratch:
            try:
                with open_destination(self.database, settings, run) as destination:
                    withdrawal = Withdrawal(self.database, scratch, run, destination, dry_run=False)
                    withdrawal.withdraw(choice, lambda *_: None)
                return True
            except Stop:
                pass
        return False

    def _commits(self):
        return [event for event in self.story.events() if event["status"] == "committed"]

    def _check_replacements(self):
        store, events = self.story.store, self.story.events()
        assert max(Counter(event["event_id"] for event in events).values(), default=1) == 1, (
            "an event is doubled"
        )
        announced = {
            (event["run_id"], event["source_offset"]): event["receipt"]["replaces"]
            for event in self._commits()
        }
        for write in store.writes:
            # A withdrawal may have taken a document that was published just before a crash.
            if write.replaced and write.maker[0] in self.model.reissues and write.maker[:2] in announced:
                assert announced[write.maker[:2]] == write.replaced, "a replacement is not announced"

    def _check_erasure(self):
        """Whatever has happened, withdrawing every run leaves nothing of ours, and nothing comes back."""
        story = self.story
        for run_id in story.spools:
            self._withdraw_to_the_end(run_id, Choice())
        story.store.lose_power()
        for run_id in list(story.spools):
            story.spools[f"again-{run_id}"] = story.spools[run_id]
        held = dict(story.store.objects)
        assert set(held.values()) <= {b"foreign|"}, "a withdrawn document is left"
        # Two jobs may have the same bytes, so a document is known by its name too.
        withdrawn = {
            (story.store.name_of(event["receipt"]["target"]["key"]), event["receipt"]["sha256"])
            for event in story.events()
            if event["status"] == "withdrawn" and event["receipt"]
        }
        story.finish(self.random.choice([each for each in story.spools if each.startswith("again-")]))
        stored = {(name, hashlib.sha256(data).hexdigest()) for name, data in story.store.objects.items()}
        assert not stored & withdrawn or story.clash_rate, "a withdrawn document has come back"
