"""Run a peer over a spool in a multiprocessing.Pool, writing plain files with no sync and no state.

python -m tests.bench.peers PEER SPOOL OUT FONTS WORKERS
"""

import importlib
import json
import multiprocessing
import sys
from decimal import Decimal
from pathlib import Path


def start(peer, fonts, folder):
    global render, out
    render, out = importlib.import_module(f"tests.bench.peers.{peer}_peer").renderer(fonts), folder


def work(line):
    manifest = json.loads(line, parse_float=Decimal)
    path = out / manifest["output"]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(render(manifest))


if __name__ == "__main__":
    peer, spool, folder, fonts, workers = sys.argv[1:]
    lines = Path(spool).read_bytes().splitlines()
    chunk = max(1, min(16, len(lines) // 50))
    with multiprocessing.get_context("fork").Pool(
        int(workers), start, (peer, Path(fonts), Path(folder))
    ) as pool:
        for _ in pool.imap_unordered(work, lines, chunk):
            pass
