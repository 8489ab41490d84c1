"""Run the seeds from FIRST up to END, or replay one: python -m tests.crash.simulation FIRST [END]"""

import multiprocessing
import os
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from tests.crash.simulation.scenario import simulate


def attempt(seed):
    with tempfile.TemporaryDirectory() as folder:
        try:
            return simulate(seed, Path(folder))
        except Exception:
            print(f"Seed {seed} fails:\n{traceback.format_exc()}", flush=True)
            return Counter(failures=1)


def main(first, end=None):
    # The user's own settings must not reach the simulated commands.
    os.environ.clear()
    os.environ.update(XDG_CONFIG_HOME=os.devnull, XDG_STATE_HOME=os.devnull)
    seeds, tally = range(first, end or first + 1), Counter()
    with multiprocessing.get_context("fork").Pool() as pool:
        for done, counts in enumerate(pool.imap_unordered(attempt, seeds, 20), 1):
            tally += counts
            if done % 1000 == 0:
                print(f"{done:,} seeds, {tally['failures']} failures", flush=True)
    print(f"{len(seeds) - tally['failures']:,} of {len(seeds):,} seeds passed.")
    print(", ".join(f"{count:,} {what}" for what, count in tally.most_common()))
    return bool(tally["failures"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
