"""What a run costs beside rendering, and so how many cores it can feed."""

import contextlib
import json
import os
from pathlib import Path
from statistics import median

import psutil

from tests.bench.harness import WORKERS, row, table
from tests.commit import places
from tests.workers.dask_cluster import dask_cluster
from tests.workloads.make_spool import manifests

# Enough that the start-up of a process, which is counted, does not hide what each job costs it.
_INVOICES = 30_000
_SERVERS = {"S3": "seaweedfs", "GCS": "fake_gcs_server_on_disk"}
_DELAY_S = 0.030
_PARENTS_SHARE = 0.05
_CPU_HEADINGS = ("CPU for an invoice, ms", "The parent", "Its workers", "Both")


def overheads(bench):
    """What durability, the pool and the parent cost."""
    spool = bench.workload("invoice", _INVOICES)
    arms = ((), ("--target", "memory://", "--no-crash-safe"), ("--workers", 0))
    rounds = [[bench.nextpdf(spool, *options) for options in arms] for _ in bench.rounds]
    kept = median(bench.seconds(memory) / bench.seconds(durable) for durable, memory, _ in rounds)
    bench.judge("a durable run against memory://", kept, least=0.9, form="{:.0%}")
    gained = median(inline.seconds / durable.seconds for durable, _, inline in rounds)
    bench.judge("2 workers against --workers 0", gained, least=1.7)
    table(*_CPU_HEADINGS)
    _judge_parent(bench, "into a folder", spool, [durable for durable, *_ in rounds])


def buckets(bench):
    """The servers run on this machine, and their CPU is not counted."""
    spool = bench.workload("invoice", _INVOICES)
    runs = {name: [] for name in ("a folder", *_SERVERS)}
    for _ in bench.rounds:
        runs["a folder"].append(bench.nextpdf(spool))
        for name, server in _SERVERS.items():
            with places.bucket_on(server) as bucket:
                direct = dict.fromkeys(("AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST"), bucket.server_url)
                runs[name].append(bench.nextpdf(spool, "--target", bucket.uri, environment=direct))
    table(*_CPU_HEADINGS)
    _show_cpu("into a folder", spool, folder := runs.pop("a folder"))
    for name, timed in runs.items():
        _judge_parent(bench, f"into {name}", spool, timed)
        dearer = median(a.total_cpu_s / b.total_cpu_s for a, b in zip(timed, folder, strict=True))
        bench.judge(f"all our CPU into {name} against a folder", dearer, most=1.25)


def latency(bench):
    """Both arms go through one proxy, which shares the cores with the server and the run."""
    spool = bench.workload("invoice", 3000)

    def seconds(server, delay_s):
        with places.bucket_on(server) as bucket:
            bucket.proxy.delay_s = delay_s
            timed = bench.nextpdf(spool, "--target", bucket.uri)
            assert sum(key.endswith(".pdf") for key in bucket.keys()) == spool.count  # noqa: SIM118
        return timed.seconds

    for name, server in _SERVERS.items():
        kept = median(seconds(server, 0) / seconds(server, _DELAY_S) for _ in bench.rounds)
        bench.judge(f"the rate into {name} with 30 ms more for each request", kept, least=0.7, form="{:.0%}")


def cluster(bench):
    """Into a folder. The scheduler and two Dask workers run on this machine. One round."""
    spool = bench.workload("invoice", _INVOICES)
    with dask_cluster(bench.place() / "dask") as dask:
        workers = dask.add_workers(WORKERS)
        idle_s = [_cpu_s([dask.scheduler]), _cpu_s(workers)]
        timed = bench.nextpdf(spool, "--cluster", dask.address)
        scheduler_s, workers_s = _cpu_s([dask.scheduler]) - idle_s[0], _cpu_s(workers) - idle_s[1]
    table("CPU for an invoice, ms", "The parent", "Its local workers", "The scheduler", "The Dask workers")
    spent_s = (timed.parent_cpu_s, timed.children_cpu_s, scheduler_s, workers_s)
    row("on a cluster", *(f"{seconds / spool.count * 1000:.3f}" for seconds in spent_s))
    share = timed.parent_cpu_s / workers_s
    bench.judge(
        "the parent's CPU against the workers', on a cluster", share, most=_PARENTS_SHARE, form="{:.1%}"
    )


def waiting(bench):
    """Two cores cannot run many workers, so here, and only here, each waits instead of rendering."""
    folders = [str(Path(__file__).with_name("waiting")), os.environ.get("PYTHONPATH")]
    environment = {"PYTHONPATH": os.pathsep.join(filter(None, folders))}
    spool, costs_ms = bench.workload("invoice", _INVOICES), {}
    table("Workers that wait 40 ms for each invoice", "Documents/s", "The parent's CPU for one, ms")
    for count in (16, 64):
        runs = [bench.nextpdf(spool, "--workers", count, environment=environment) for _ in bench.rounds]
        assert all(json.loads(each.stdout)["engines"] == {"waiting": spool.count} for each in runs)
        costs_ms[count] = median(each.parent_cpu_s for each in runs) / spool.count * 1000
        row(count, f"{spool.count / median(each.seconds for each in runs):,.0f}", f"{costs_ms[count]:.3f}")
    bench.judge("the parent's CPU under 64 waiting workers against 16", costs_ms[64] / costs_ms[16], most=1.1)


def one_job(bench):
    spool = bench.spool(manifests("invoice", 1))
    runs = [bench.nextpdf(spool) for _ in range(5 * len(bench.rounds))]
    seconds, cpu_s = median(each.seconds for each in runs), median(each.total_cpu_s for each in runs)
    print(f"\nA run of one invoice takes {seconds:.2f} s, and {cpu_s:.2f} s of CPU.")


def repeats(bench):
    """Skipping and fast-forwarding, on a spool long enough that start-up does not hide them."""
    spool, place = bench.workload("invoice", 100_000), bench.place()
    rendering = bench.nextpdf(spool, place=place)
    skips = [bench.nextpdf(spool, place=place, run_id=f"again-{n}") for n in bench.rounds]
    forwards = [bench.nextpdf(spool, place=place) for _ in bench.rounds]
    assert all(json.loads(each.stdout)["commit_receipts"] == 0 for each in skips + forwards)

    def seconds(timed):
        # The parent alone may be the limit, however many cores are free.
        return max(bench.seconds(timed), timed.parent_cpu_s if bench.options.cpu else 0)

    table(*_CPU_HEADINGS)
    _show_cpu("that is skipped", spool, skips)
    for what, runs, least in (("skipping", skips, 20), ("fast-forwarding", forwards, 200)):
        speed = seconds(rendering) / median(map(seconds, runs))
        bench.judge(f"{what} against rendering, {spool.count:,} invoices", speed, least=least, form="{:.1f}×")


def _show_cpu(what, spool, runs):
    parts = zip(*((each.parent_cpu_s, each.children_cpu_s, each.total_cpu_s) for each in runs), strict=True)
    row(what, *(f"{median(seconds) / spool.count * 1000:.3f}" for seconds in parts))


def _judge_parent(bench, where, spool, runs):
    _show_cpu(where, spool, runs)
    share = median(each.parent_cpu_s / each.children_cpu_s for each in runs)
    bench.judge(f"the parent's CPU against the workers', {where}", share, most=_PARENTS_SHARE, form="{:.1%}")


def _cpu_s(processes):
    """With their children, whether those have ended or not."""
    total = 0
    for root in (psutil.Process(each.pid) for each in processes):
        total += sum(root.cpu_times()[:4])
        for child in root.children():
            with contextlib.suppress(psutil.NoSuchProcess):
                total += sum(child.cpu_times()[:2])
    return total
