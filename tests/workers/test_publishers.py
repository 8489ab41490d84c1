"""Runs that are long enough for other processes to publish, and what befalls those processes."""

import contextlib
import fcntl
import hashlib
import json
import resource
import subprocess
import threading
from collections import Counter
from dataclasses import replace

import psutil
import pytest

from nextpdf_cli.commit import Reopening, StoreOptions, open_store, parse_target
from nextpdf_cli.errors import Stop
from tests.command import job, jobs, text_of, wait_until
from tests.commit import places
from tests.commit.proxy import HANG, Error, in_turn
from tests.processes import endless_job, has_ended, workers_of

# The parent publishes the first hundred.
COUNT = 160
RUN = ("run", "jobs.jsonl", "--target", "out", "--run-id", "r", "--workers", 2, "--checkpoint-interval", 20)
AT_EACH_LINK = """
import os, signal, sys, time
real_link = os.link
def link(source, name, **folders):
    is_publisher = "nextpdf_cli.processor.publisher" in sys.orig_argv
    if is_publisher and name == "j130.pdf":
        {}
    real_link(source, name, **folders)
    with open("links", "a") as log:
        log.write(f"{{name}} {{is_publisher}}\\n")
os.link = link
"""
# As one that hangs in the kernel, it neither goes on nor ends with its parent.
PAUSE = "os._exit = lambda _: time.sleep(60); open('paused', 'w').close(); wait_for_go()"
WAIT_FOR_GO = "def wait_for_go():\n    while not os.path.exists('go'): time.sleep(0.01)\n"


def links(nextpdf):
    """Who gave each document its name. None got one twice."""
    pairs = [line.split() for line in (nextpdf.folder / "links").read_text().splitlines()]
    assert len(dict(pairs)) == len(pairs)
    return {name: "publisher" if by == "True" else "parent" for name, by in pairs}


def assert_whole(nextpdf, count=COUNT):
    events = nextpdf.events("--run-id", "r")
    assert [(event["source_offset"], event["attempts"]) for event in events] == [
        (n + 1, 1) for n in range(count)
    ]
    for event in events:
        stored = (nextpdf.out / f"{event['job_id']}.pdf").read_bytes()
        assert hashlib.sha256(stored).hexdigest() == event["receipt"]["sha256"]
        assert len(stored) == event["receipt"]["bytes_written"]
    assert len(nextpdf.pdfs()) == count


def publisher_of(process):
    children = psutil.Process(process.pid).children()
    return next(each for each in children if "nextpdf_cli.processor.publisher" in each.cmdline())


def is_target_locked(nextpdf):
    with next(nextpdf.state.glob("locks/target-*")).open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.long
@pytest.mark.parametrize("surroundings", ["usual", "no shared memory", "few descriptors"])
def test_a_publisher_writes_what_the_parent_would(nextpdf, surroundings):
    lack = "from nextpdf_cli.workers import held; held.Holder.hold = lambda *_: None"
    nextpdf.patch_python(AT_EACH_LINK.format("pass") + lack * (surroundings == "no shared memory"))
    nextpdf.spool(jobs(COUNT))
    few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))}
    nextpdf(*RUN, **few if surroundings == "few descriptors" else {})
    assert_whole(nextpdf)
    assert Counter(links(nextpdf).values())["publisher"] >= COUNT - 100
    assert not list(nextpdf.out.glob(".nextpdf/staging-*"))


@pytest.mark.long
def test_a_large_group_is_shared_out_and_each_job_gets_its_own_outcome(nextpdf):
    nextpdf.out.mkdir()
    for number in (7, 150, 299):
        (nextpdf.out / f"j{number}.pdf").write_bytes(b"theirs")
    entries = [each | {"overwrite": each["job_id"] == "j150"} for each in jobs(300)]
    entries[199]["output"] = "j7.pdf/under.pdf"
    # Nothing is gathered until the first job has timed out, and by then all the others are ready.
    options = ("--workers", 3, "--job-timeout", 4, "--max-attempts", 1, "--checkpoint-interval", 400)
    nextpdf.run([endless_job("slow"), *entries], *options, code=3)
    failed = {each["job_id"]: each["last_error_code"] for each in nextpdf.dead_letters()}
    assert failed == {
        "slow": "SPEC-ENGINE-TIMEOUT",
        "j7": "SPEC-COMMIT-409",
        "j200": "SPEC-COMMIT-REFUSED",
        "j299": "SPEC-COMMIT-409",
    }
    nextpdf("verify", "r")


def test_a_worker_that_dies_holding_bytes_costs_no_other_job_a_render(nextpdf):
    nextpdf.patch_python(
        "from nextpdf_cli.render import Renderer\n"
        "real = Renderer.steps\n"
        "def render(self, manifest):\n"
        "    print(manifest.job_id, file=open('renders', 'a'), flush=True)\n"
        "    return real(self, manifest)\n"
        "Renderer.steps = render\n"
    )
    spool = nextpdf.spool([endless_job("slow"), *jobs(30)])
    run = nextpdf.start("run", spool, "--target", "out", "--workers", 2, "--max-attempts", 1)
    renders = nextpdf.folder / "renders"
    wait_until(lambda: renders.exists() and len(set(renders.read_text().split())) == 31)
    assert nextpdf.pdfs() == []
    for worker in workers_of(run.pid):
        worker.kill()
    assert run.wait(60) == 3
    assert (len(nextpdf.pdfs()), len(renders.read_text().split())) == (30, 31)


def test_what_a_publisher_leaves_in_mid_write_is_finished_once(nextpdf):
    nextpdf.patch_python(AT_EACH_LINK.format("os.kill(os.getpid(), signal.SIGKILL)"))
    nextpdf.spool(jobs(COUNT))
    nextpdf(*RUN)
    assert_whole(nextpdf)
    assert [links(nextpdf)[f"j{number}.pdf"] for number in (129, 130, COUNT)] == [
        "publisher",
        "parent",
        "publisher",
    ]
    assert not list(nextpdf.out.glob(".nextpdf/staging-*"))


def test_the_parent_does_without_a_publisher_that_cannot_start(nextpdf):
    nextpdf.patch_python("import os, sys\nif 'nextpdf_cli.processor.publisher' in sys.orig_argv: os._exit(1)")
    nextpdf.spool(jobs(COUNT))
    nextpdf(*RUN)
    assert_whole(nextpdf)


def test_a_low_limit_on_open_files_only_makes_batches_smaller(nextpdf):
    few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))}
    nextpdf.run(jobs(COUNT), "--workers", 1, **few)
    assert_whole(nextpdf)


def test_a_signal_stops_a_run_whose_publisher_takes_no_order(nextpdf):
    # Without shared memory, an order is more than its socket holds.
    nextpdf.patch_python(
        "import sys, time\n"
        "if 'nextpdf_cli.processor.publisher' in sys.orig_argv:\n"
        "    open('paused', 'w').close(); time.sleep(600)\n"
        "from nextpdf_cli.processor import committer, publishers\n"
        "from nextpdf_cli.workers import channel, held\n"
        "held.Holder.hold = lambda *_: None\n"
        "channel._BUFFER_BYTES, committer._GRACE_S, publishers._OWN_DOCUMENTS = 4096, 0.1, 0\n"
    )
    run = nextpdf.start("run", nextpdf.spool(jobs(9)), "--target", "out", "--workers", 1)
    wait_until((nextpdf.folder / "paused").exists)
    publisher = publisher_of(run)
    run.terminate()
    assert run.wait(60) == 143
    assert has_ended(publisher) and not is_target_locked(nextpdf)


def test_a_publisher_ends_with_a_killed_parent(nextpdf):
    nextpdf.patch_python(AT_EACH_LINK.format("open('paused', 'w').close(); time.sleep(600)"))
    nextpdf.spool(jobs(COUNT))
    run = nextpdf.start(*RUN)
    wait_until((nextpdf.folder / "paused").exists)
    publisher = publisher_of(run)
    run.kill()
    wait_until(lambda: has_ended(publisher) and not is_target_locked(nextpdf))


@pytest.mark.long
@pytest.mark.parametrize("command", [("resume", "r"), ("withdraw", "r", "--all")], ids=lambda each: each[0])
def test_nothing_goes_on_while_a_publisher_outlives_its_parent(nextpdf, command):
    nextpdf.patch_python(AT_EACH_LINK.format(PAUSE) + WAIT_FOR_GO)
    nextpdf.spool(jobs(COUNT))
    run = nextpdf.start(*RUN)
    wait_until((nextpdf.folder / "paused").exists)
    orphan = publisher_of(run)
    try:
        run.kill()
        run.wait()
        assert is_target_locked(nextpdf)
        before, later = nextpdf.pdfs(), nextpdf.start(*command)
        wait_until(
            lambda: any("locks/target-" in each.path for each in psutil.Process(later.pid).open_files())
        )
        with pytest.raises(subprocess.TimeoutExpired):
            later.wait(0.5)
        assert nextpdf.pdfs() == before
        (nextpdf.folder / "go").touch()
        # A withdrawal says that the run is unfinished.
        assert later.wait(60) == (0 if command[0] == "resume" else 3)
    finally:
        orphan.kill()
    assert links(nextpdf)["j130.pdf"] == "publisher"
    if command[0] == "resume":
        assert_whole(nextpdf)
    else:
        assert nextpdf.pdfs() == []


def test_a_publisher_writes_to_no_other_file_system_than_its_parent(tmp_path):
    target = parse_target(str(tmp_path / "out"))
    with contextlib.closing(open_store(target, StoreOptions())) as store:
        store.prepare()
        reopening = Reopening.of(store, target, StoreOptions())
    moved = replace(reopening, device=reopening.device + 1)
    with contextlib.closing(moved.open(places.QUICK, threading.Event())) as store:
        [result] = places.publish(store, places.upload("a.pdf"))
    assert isinstance(result, Stop)
    assert "another file system" in str(result)


@pytest.mark.long
@pytest.mark.parametrize("server", ["moto", "gcs_stand_in"])
def test_a_bucket_that_fails_or_hangs_under_a_publisher_stops_the_run(nextpdf, server):
    nextpdf.spool(jobs(250))
    with places.bucket_on(server) as bucket:
        run = [bucket.uri if each == "out" else each for each in RUN]
        bucket.proxy.rule = lambda request: Error(403) if request.key.endswith("/j130.pdf") else None
        assert "--give-up 130" in nextpdf(*run, code=4).stderr + nextpdf(*run, code=4).stderr

        bucket.proxy.rule = lambda request: (
            resume.terminate() or HANG if request.key.endswith("/j250.pdf") else None
        )
        resume = nextpdf.start(*run)
        assert resume.wait(60) == 143
        assert not is_target_locked(nextpdf)

        bucket.proxy.rule = in_turn()
        nextpdf(*run)
        assert set(bucket.proxy.writes_by_key().values()) == {1}
        assert len(bucket.documents()) == len(nextpdf.events()) == 250


def test_a_run_that_only_skips_loads_no_renderer(nextpdf, tmp_path):
    nextpdf.run(jobs(3))
    (tmp_path / "jinja2.py").write_text("raise ImportError('broken on purpose')")
    summary = nextpdf.run(jobs(3), run_id="again", env={"PYTHONPATH": str(tmp_path)})
    assert summary["skipped_by_idempotency"] == 3


def test_a_new_job_among_skipped_ones_has_its_exact_numbers(nextpdf):
    def line(number):
        return json.dumps(job(f"j{number}", input={"inline": "{{ n * 2 }}"}, variables={"n": 0})).replace(
            ": 0}", ": 1.10}"
        )

    nextpdf.run([line(number) for number in range(40)], "--workers", 1)
    summary = nextpdf.run([line(number) for number in range(41)], "--workers", 1, run_id="again")
    assert (summary["skipped_by_idempotency"], text_of(nextpdf.out / "j40.pdf")) == (40, "2.20")
