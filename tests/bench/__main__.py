"""The benchmark behind docs/performance.md. It needs Linux and an otherwise idle machine.

Each comparison times whole processes in turns, and gives the median of the ratios within each round.
"""

import argparse
import compileall
import platform
import tempfile
from pathlib import Path

import nextpdf_cli
from tests.bench import bundling, cores, features, growth, makers, peers, real
from tests.bench.harness import WORKERS, Bench, table

PARTS = {
    part.__name__: part
    for part in (
        *(makers.peers, makers.designed, real.templates, features.features),
        *(cores.overheads, cores.buckets, cores.latency, cores.cluster, cores.waiting, cores.one_job),
        *(cores.repeats, growth.long_tables, growth.long_spools, growth.memory, bundling.bundling),
    )
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default, all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of documents")
    parser.add_argument("--folder", help="on the disk to measure; it needs 70 GB and 3 million inodes")
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, for a machine that is busy")
    parser.add_argument(
        "--templates",
        type=Path,
        metavar="DIR",
        help="for the part `templates`: each folder under DIR with an index.html, and the fonts in DIR/fonts",
    )
    parser.add_argument("--only", default="", metavar="TEXT", help="the features or templates of such a name")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}")
    if "templates" in options.parts and not options.templates:
        parser.error("the part `templates` needs --templates DIR")
    # As an installed package has. PYTHONDONTWRITEBYTECODE would have each process compile the sources anew.
    for package in (nextpdf_cli, peers):
        compileall.compile_dir(package.__path__[0], quiet=1)
    clock = "CPU time" if options.cpu else "the clock"
    print(f"{platform.machine()}, Python {platform.python_version()}, {WORKERS} workers, by {clock}")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        bench = Bench(Path(folder).resolve(), options)
        for name in options.parts or [name for name in PARTS if options.templates or name != "templates"]:
            PARTS[name](bench)
        table("Measure", "Result", "Target", "")
        print(*bench.targets, sep="\n", flush=True)


if __name__ == "__main__":
    main()
