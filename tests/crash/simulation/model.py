"""What one process that never fails would do, job by job. It shares no code with the product."""

import json
from dataclasses import dataclass

FORBIDDEN = "forbidden.pdf"
FAILURES = {"broken": "SPEC-RENDER-EXCEPTION", "hangs": "SPEC-ENGINE-TIMEOUT"}


@dataclass(frozen=True)
class Job:
    job_id: str
    output: str
    text: str
    # plain; salted (other bytes on each render); flaky (its first attempt dies); broken or hangs (until
    # mended); invalid (a wrong field); garbage (not JSON).
    kind: str
    key: str | None
    tenant: str
    overwrite: bool

    @property
    def line(self):
        manifest = {
            "job_id": self.job_id,
            "output": self.output,
            "input": {"inline": f"{self.kind} {self.text}"},
            "idempotency_key": self.key,
            "overwrite": self.overwrite,
            "metadata": {"tenant_id": self.tenant},
            **({"linearize": "yes"} if self.kind == "invalid" else {}),
        }
        return json.dumps(manifest)[: -1 if self.kind == "garbage" else None]


class Model:
    def __init__(self, name_of):
        # What the target takes a key for: some ignore case.
        self.name_of = name_of
        self.mended = False
        self.objects = {}
        self.marks = {}
        self.outcomes = {}
        self.events = []
        # By run and offset: the job, its code, and its place in the order of all outcomes.
        self.dead_letters = {}
        self.last_commit = {}

    def run(self, run_id, jobs, emit_skipped):
        for offset, job in enumerate(jobs, 1):
            if (run_id, offset) not in self.outcomes:
                place = len(self.outcomes)
                self._note((run_id, offset), job, self._attempt(job, job.overwrite), place, emit_skipped)

    def redrive(self, run_id, emit_skipped):
        for where in sorted(where for where in self.dead_letters if where[0] == run_id):
            job, _, place = self.dead_letters.pop(where)
            result = self._attempt(job, job.overwrite and self.last_commit.get(job.output, -1) < place)
            if result.startswith("SPEC"):
                self.dead_letters[where] = job, result, place
            else:
                self._note(where, job, result, place, emit_skipped)

    def _attempt(self, job, may_replace):
        if job.kind in ("invalid", "garbage"):
            return "SPEC-MANIFEST-INVALID"
        request = (job.output, job.kind, job.text, job.overwrite)
        key = (job.tenant, job.key or request) if job.key or not job.overwrite else None
        if key in self.marks:
            return "skipped" if self.marks[key] == request else "SPEC-IDEMPOTENCY-MISMATCH"
        if job.kind in FAILURES and not self.mended:
            return FAILURES[job.kind]
        name, document = self.name_of(job.output), f"{job.kind} {job.text}"
        nested = any(name.startswith(f"{other}/") or other.startswith(f"{name}/") for other in self.objects)
        if nested or (name == FORBIDDEN and not self.mended):
            return "SPEC-COMMIT-REFUSED"
        equal = self.objects.get(name) == document and job.kind != "salted"
        if name in self.objects and not equal and not may_replace:
            return "SPEC-COMMIT-409"
        self.objects[name] = document
        if key:
            self.marks[key] = request
        return "committed"

    def _note(self, where, job, result, place, emit_skipped):
        code = result if result.startswith("SPEC") else None
        self.outcomes[where] = status = "dead_lettered" if code else result
        if status != "skipped" or emit_skipped:
            self.events.append((*where, status, code))
        if code:
            self.dead_letters[where] = job, code, place
        if status == "committed":
            self.last_commit[job.output] = max(place, self.last_commit.get(job.output, -1))
            for other, (failed, _, earlier) in list(self.dead_letters.items()):
                same = (failed.tenant, failed.job_id, failed.output) == (job.tenant, job.job_id, job.output)
                if same and earlier < place and failed.kind != "garbage":
                    del self.dead_letters[other]
