"""How much of its rate a run keeps when each request to the bucket takes 30 ms longer.

    PATH=.tools/bin:$PATH python -m tests.bench.latency [--jobs N] [--rounds N] [SERVER...]

Times whole processes on the invoice workload, with default settings, into a new bucket each time. Both
arms go through the same proxy, and take turns. The proxy and the server share the cores with the run.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from tests.bench.measure import measure
from tests.command import PROGRAM, WORKLOAD_TEMPLATES, as_lines
from tests.commit import places
from tests.workloads.make_spool import manifests

DELAY_S = 0.030
TARGET_RATIO = 0.70


def run_into_bucket(server, spool, count, delay_s):
    with places.bucket_on(server) as bucket, tempfile.TemporaryDirectory() as state:
        bucket.proxy.delay_s = delay_s
        command = [PROGRAM, "run", spool, "--target", bucket.uri, "--quiet"]
        timed = measure([*command, "--templates", WORKLOAD_TEMPLATES, "--state-dir", state])
        assert len(bucket.keys()) == count + 1, "the bucket should hold each invoice, and the probe"
    return timed


def compare(server, spool, count, rounds):
    runs = [[run_into_bucket(server, spool, count, delay) for delay in (0, DELAY_S)] for _ in range(rounds)]
    pairs = [[count / timed.seconds for timed in pair] for pair in runs]
    parent_ms = statistics.median(timed.parent_cpu_s for timed, _ in runs) / count * 1000
    direct, delayed = (statistics.median(rates) for rates in zip(*pairs, strict=True))
    ratios = sorted(slow / fast for fast, slow in pairs)
    print(
        f"{server}: {direct:.0f} invoices/s, and {delayed:.0f} with the delay; "
        f"median ratio {statistics.median(ratios):.0%} ({ratios[0]:.0%} to {ratios[-1]:.0%}); "
        f"{parent_ms:.2f} ms of the parent's CPU for each"
    )
    return statistics.median(ratios)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("servers", nargs="*", default=["seaweedfs", "fake_gcs_server"], metavar="SERVER")
    parser.add_argument("--jobs", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        spool = Path(folder, "invoices.jsonl")
        spool.write_text(as_lines(manifests("invoice", options.jobs)))
        ratios = [compare(server, spool, options.jobs, options.rounds) for server in options.servers]
    if min(ratios) < TARGET_RATIO:
        sys.exit(f"below the target of {TARGET_RATIO:.0%}")


if __name__ == "__main__":
    main()
