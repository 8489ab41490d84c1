"""Compares the engines on random documents, and shrinks what differs to a small case.

python -m tests.render.random_runner 0 200                     seeds 0 to 199
python -m tests.render.random_runner 0 50 --features tables,spans --shrink 5
python -m tests.render.random_runner --file page.html --shrink 1 --keep /tmp/cases
"""

import argparse
import hashlib
import re
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageChops
from selectolax.lexbor import LexborHTMLParser

from nextpdf_cli.errors import HandOver, JobError
from nextpdf_cli.render import library_versions, weasy
from nextpdf_cli.render.source import default_css
from tests.render import oracle
from tests.render.random_documents import BASIC, FEATURES, document

# Neither a match nor a hand-over; the gravest first.
FAULTS = ("crash", "refusal", "lost", "overlap", "pages", "size", "missing", "extra", "moved", "pixels")


@dataclass(frozen=True)
class Verdict:
    kind: str
    detail: str = ""


class Judge:
    def __init__(self, cache=None, templates=oracle.WORKLOAD_TEMPLATES, pixels=True, checks_source=True):
        """`checks_source` suits documents that hide none of their text."""
        self._checks_source = checks_source
        self._cache, self._templates, self._pixels = cache, templates, pixels
        self._salt = f"{library_versions()['weasyprint']}{default_css()}{templates}{_engine_code()}"

    def expected(self, html):
        """WeasyPrint's PDF, or its refusal as text."""
        path = self._cache and self._cache / hashlib.sha256((self._salt + html).encode()).hexdigest()
        if path and path.exists():
            return path.read_bytes()
        try:
            result = oracle.weasy_pdf(html, self._templates)
        except Exception as error:
            result = repr(error).encode()
        if path:
            path.write_bytes(result)
        return result

    def verdict(self, html):
        try:
            pdf = oracle.fast_pdf(html, self._templates)
        except HandOver as handover:
            return Verdict("hand-over", handover.reason)
        except JobError as error:
            both = self.expected(html).startswith(b"JobError")
            return Verdict("both refuse") if both else Verdict("refusal", f"only the fast path: {error}")
        except Exception as error:
            return Verdict("crash", repr(error))
        expected = self.expected(html)
        if not expected.startswith(b"%PDF"):
            kind = "refusal" if expected.startswith(b"JobError") else "no oracle"
            return Verdict(kind, f"only WeasyPrint: {expected.decode()}")
        if self._checks_source and (lost := _lost_from(html, pdf)):
            return Verdict("lost", f"{lost}{' (by WeasyPrint too)' if _lost_from(html, expected) else ''}")
        return _compare(pdf, expected, self._pixels)

    def shrink(self, html, budget_s=20):
        """Drops pieces for as long as the engines still differ in much the same way."""
        kind, deadline = self.verdict(html).kind, time.process_time() + budget_s
        wanted = {kind} if kind in (*FAULTS[:4], "pixels") else set(FAULTS[4:-1])
        before = None
        while before != html and time.process_time() < deadline:
            before = html
            for pieces in (_without_element, _without_rule, _without_declaration, _unwrapped, _without_words):
                index = 0
                while time.process_time() < deadline and (smaller := pieces(html, index)) is not None:
                    if len(smaller) < len(html) and self.verdict(smaller).kind in wanted:
                        html = smaller
                    else:
                        index += 1
        return re.sub(r"\s*\n\s*", "\n", html)

    def keep(self, html, path):
        """Saves the HTML, and a picture of the first page that differs: fast, WeasyPrint, difference."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html)
        if self.verdict(html).kind not in FAULTS[2:]:
            return
        pdfs = oracle.fast_pdf(html, self._templates), self.expected(html)
        pairs = list(zip(*map(oracle.images, pdfs), strict=False))
        one, other = max(
            pairs, key=lambda pair: sum(ImageChops.difference(*pair).convert("L").histogram()[99:]) > 99
        )
        sheet = Image.new("RGB", (one.width * 3, one.height))
        for column, image in enumerate((one, other, ImageChops.invert(ImageChops.difference(one, other)))):
            sheet.paste(image, (column * one.width, 0))
        sheet.save(path.with_suffix(".png"))


def _engine_code():
    return hashlib.sha256(
        b"".join(map(Path.read_bytes, sorted(Path(weasy.__path__[0]).glob("*.py"))))
    ).hexdigest()


def _lost_from(html, pdf):
    """The Latin letters and digits that the body has more often than the PDF."""
    written, shown = (
        Counter(re.findall("[a-z0-9]", text.lower()))
        for text in (LexborHTMLParser(html).body.text(), oracle.text_of(pdf))
    )
    return "".join((written - shown).elements())[:60]


def _compare(pdf, expected, pixels):
    found = oracle.differences(pdf, expected, pixels)
    if not found:
        return Verdict("match")
    # With other page breaks, heads and feet repeat another number of times.
    same_pages = not found[0].startswith("pages")
    if same_pages and (lost := oracle.lost_characters(pdf, expected)):
        return Verdict("lost", "".join(lost.elements())[:60])
    if (overlaps := oracle.overlapping_words(pdf)) and not oracle.overlapping_words(expected):
        return Verdict("overlap", str(overlaps[0]))
    kind, _, detail = found[0].partition(": ")
    return Verdict(kind, detail)


def _nth_element(html, index):
    """Breadth first, so that large pieces go first."""
    tree = LexborHTMLParser(html)
    nodes = list(tree.body.iter())
    for node in nodes:
        if len(nodes) > index:
            break
        nodes += node.iter()
    return tree, nodes[index] if index < len(nodes) else None


def _without_element(html, index):
    tree, node = _nth_element(html, index)
    return node and (node.decompose() or tree.html)


def _unwrapped(html, index):
    tree, node = _nth_element(html, index)
    return node and (node.unwrap() or tree.html)


def _cutter(pattern):
    def cut(html, index):
        matches = list(re.finditer(pattern, html))
        return html[: matches[index].start()] + html[matches[index].end() :] if index < len(matches) else None

    return cut


_without_rule = _cutter(r"(?<=[\n};])[^{}<\n;]+\{[^{}]*\}")
_without_declaration = _cutter(
    r"""(?<=[{;"])\s*[a-z-]+: [^;{}"<>]+(;|(?=[}"]))| [a-z]+="[^"]*"(?<!logo.png")"""
)


def _without_words(html, index):
    """The later half of a text, then the earlier."""
    texts = [text for text in re.finditer(r"(?<=>)[^<>{}]+(?=<)", html) if len(text[0].split()) > 1]
    if index >= 2 * len(texts):
        return None
    text = texts[index // 2]
    words = text[0].split(" ")
    half = words[len(words) // 2 :] if index % 2 else words[: len(words) // 2]
    return html[: text.start()] + " ".join(half) + html[text.end() :]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("first", type=int, nargs="?", default=0)
    parser.add_argument("end", type=int, nargs="?")
    parser.add_argument("--file", type=Path, nargs="+", default=[], help="instead of random documents")
    parser.add_argument("--templates", type=Path, default=oracle.WORKLOAD_TEMPLATES)
    parser.add_argument("--features", help=f"basic, or some of {','.join(FEATURES)}")
    parser.add_argument("--shrink", type=int, default=0, metavar="N", help="shrink the first N faults")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save each fault as HTML and PNG")
    parser.add_argument("--no-pixels", action="store_true")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "nextpdf-oracle-cache"))
    options = parser.parse_args()
    options.cache.mkdir(exist_ok=True)
    judge = Judge(options.cache, options.templates, not options.no_pixels, checks_source=not options.file)
    features = {None: FEATURES, "basic": BASIC}.get(options.features) or options.features.split(",")
    seeds = range(options.first, options.end or options.first + 1)
    cases = [(path.stem, path.read_text()) for path in options.file] or (
        (n, document(n, features)) for n in seeds
    )
    kinds, reasons = Counter(), Counter()
    for name, html in cases:
        verdict = judge.verdict(html)
        kinds[verdict.kind] += 1
        if verdict.kind == "hand-over":
            reasons[verdict.detail] += 1
        if verdict.kind in FAULTS:
            print(f"{name}: {verdict.kind}: {verdict.detail}", flush=True)
            if sum(kinds[kind] for kind in FAULTS) <= options.shrink:
                html = judge.shrink(html)
                print(f"{html}\n-> {judge.verdict(html)}\n", flush=True)
            if options.keep:
                judge.keep(html, options.keep / f"{name}.html")
    for reason, count in reasons.most_common():
        print(f"handed over {count}: {reason}")
    print(", ".join(f"{kind} {count}" for kind, count in kinds.most_common()))
    return any(kinds[kind] for kind in FAULTS)


if __name__ == "__main__":
    raise SystemExit(main())
