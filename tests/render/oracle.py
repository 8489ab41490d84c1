"""Renders HTML on both engines and compares the PDFs with an independent reader (PDFium).

assert_same(html)                      pages, line breaks, words within 1 pt, and pixels
assert_same(html, templates=tmp_path)  with files
differences(one_pdf, other_pdf)        the same comparison, as a list of sentences
"""

import ctypes
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import ImageChops, ImageFilter

from nextpdf_cli.assets import Assets
from nextpdf_cli.render import weasy
from nextpdf_cli.render.fonts import FontBook
from nextpdf_cli.render.process import prepare_process
from nextpdf_cli.render.source import HtmlSource
from tests.needs import need

WORKLOAD_TEMPLATES = Path(__file__).parents[1] / "workloads" / "templates"
TOLERANCE_PT = 1


@dataclass(frozen=True)
class Word:
    """In points from the top left corner of the page."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


@lru_cache(maxsize=8)
def _files(templates):
    assets = Assets(Path(templates))
    return assets, FontBook(assets)


def source_of(html, templates=WORKLOAD_TEMPLATES, **fields):
    prepare_process()
    assets, fonts = _files(templates)
    return HtmlSource(html=html, assets=assets, fonts=fonts.refreshed(), **fields)


def need_weasyprint():
    need(weasy.is_available(), "Pango")


def weasy_pdf(html, templates=WORKLOAD_TEMPLATES, **fields):
    need_weasyprint()
    return weasy.render_html(source_of(html, templates, **fields)).data


def fast_pdf(html, templates=WORKLOAD_TEMPLATES, **fields):
    from nextpdf_cli.render import fast

    return fast.render_html(source_of(html, templates, **fields)).data


def assert_same(html, templates=WORKLOAD_TEMPLATES, pixels=True, **fields):
    expected = weasy_pdf(html, templates, **fields)
    found = differences(fast_pdf(html, templates, **fields), expected, pixels)
    assert not found, "\n".join(found)


def words(pdf):
    """For each page, its words."""
    with pypdfium2.PdfDocument(pdf) as document:
        return [_words_of(page) for page in document]


def text_of(pdf):
    return " ".join(word.text for page in words(pdf) for word in page)


def images(pdf, scale=1.5):
    with pypdfium2.PdfDocument(pdf) as document:
        return [page.render(scale=scale).to_pil().convert("RGB") for page in document]


def differences(fast, expected, pixels=True):
    """What a reader would see differ between two PDFs, the gravest first; empty if nothing."""
    sizes, expected_sizes = _page_sizes(fast), _page_sizes(expected)
    if len(sizes) != len(expected_sizes):
        return [f"pages: {len(sizes)}, expected {len(expected_sizes)}"]
    found = []
    for number, (size, wanted) in enumerate(zip(sizes, expected_sizes, strict=True), 1):
        if any(abs(one - other) > 0.1 for one, other in zip(size, wanted, strict=True)):
            found.append(f"size: page {number} is {size}, expected {wanted}")
    for number, pair in enumerate(zip(words(fast), words(expected), strict=True), 1):
        found += _word_differences(number, *pair)
    if pixels and not found:
        with pypdfium2.PdfDocument(fast) as one, pypdfium2.PdfDocument(expected) as other:
            for number, pair in enumerate(zip(one, other, strict=True), 1):
                found += _pixel_differences(number, *pair)
    return found[:12]


def lost_characters(pdf, expected):
    """The characters that `expected` shows more often than `pdf`."""
    return Counter(text_of(expected).replace(" ", "")) - Counter(text_of(pdf).replace(" ", ""))


def overlapping_words(pdf):
    """Pairs of words that are printed over each other."""
    pairs = []
    for page in words(pdf):
        ordered = sorted(page, key=lambda word: word.baseline)
        for index, one in enumerate(ordered):
            for other in ordered[index + 1 :]:
                if other.baseline - one.baseline > 0.5 * one.size:
                    break
                if min(one.right, other.right) - max(one.left, other.left) > 0.3 * one.size:
                    pairs.append((one, other))
    return pairs


def _page_sizes(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return [page.get_size() for page in document]


def _characters_of(page):
    text, height = page.get_textpage(), page.get_height()
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    for index in range(text.count_chars()):
        character = chr(pdfium.FPDFText_GetUnicode(text, index))
        if character.isspace() or pdfium.FPDFText_IsGenerated(text, index):
            continue
        pdfium.FPDFText_GetCharOrigin(text, index, x, y)
        pdfium.FPDFText_GetLooseCharBox(text, index, box)
        pdfium.FPDFText_GetMatrix(text, index, matrix)
        size = pdfium.FPDFText_GetFontSize(text, index) * abs(complex(matrix.a, matrix.b))
        # PDFium reports a hyphen at the end of a line as U+0002.
        yield Word(character.replace("\x02", "-"), x.value, box.right, height - y.value, size)


def _words_of(page):
    """Words are found from the glyphs' places alone, since the engines paint in different pieces."""
    lines = []
    for character in sorted(_characters_of(page), key=lambda character: character.baseline):
        if lines and character.baseline - lines[-1][-1].baseline < 0.02:
            lines[-1].append(character)
        else:
            lines.append([character])
    found = []
    for line in lines:
        last = None
        for character in sorted(line, key=lambda character: character.left):
            if last and character.left - last.right < 0.13 * character.size:
                right = max(last.right, character.right)
                last = found[-1] = Word(
                    last.text + character.text, last.left, right, last.baseline, last.size
                )
            else:
                found.append(last := character)
    return found


def _word_differences(number, found, expected):
    """A word that moved to another line, or broke elsewhere, is not within a point of its place."""
    unmatched = defaultdict(list)
    for word in found:
        unmatched[word.text].append(word)
    missing = []
    for word in expected:
        match = next((other for other in unmatched[word.text] if _is_near(word, other)), None)
        if match:
            unmatched[word.text].remove(match)
        else:
            missing.append(word)
    extra = [word for group in unmatched.values() for word in group]
    if _same_ink(missing, extra):
        return []
    sentences = []
    for word in missing:
        place = f"page {number}: {word.text!r} belongs at {_place(word)}"
        if others := unmatched[word.text]:
            nearest = min(others, key=lambda w: abs(w.left - word.left) + abs(w.baseline - word.baseline))
            sentences.append(f"moved: {place}, and is at {_place(nearest)}")
        else:
            sentences.append(f"missing: {place}")
    return sentences or [f"extra: page {number}: {word.text!r} at {_place(word)}" for word in extra]


def _same_ink(missing, extra):
    """Whether the words differ only in how a gap near the threshold for a space was read."""

    def rejoined(pieces):
        joined = []
        for word in sorted(pieces, key=lambda word: (round(word.baseline / 2), word.left)):
            last = joined[-1] if joined else None
            if (
                last
                and abs(word.baseline - last.baseline) < 1
                and abs(word.left - last.right) < word.size / 5
            ):
                joined[-1] = Word(last.text + word.text, last.left, word.right, last.baseline, last.size)
            else:
                joined.append(word)
        return joined

    one, other = rejoined(missing), rejoined(extra)
    return len(one) == len(other) and all(
        a.text == b.text and _is_near(a, b) for a, b in zip(one, other, strict=True)
    )


def _is_near(one, other):
    gaps = (one.left - other.left, one.right - other.right, one.baseline - other.baseline)
    return max(map(abs, gaps)) <= TOLERANCE_PT and abs(one.size - other.size) < 0.1


def _place(word):
    return f"x {word.left:.1f}–{word.right:.1f}, y {word.baseline:.1f}, {word.size:.1f} pt"


def _pixel_differences(number, page, expected):
    """A thin line is smoothed one way if stroked and another if clipped, so suspects get a closer look."""
    width, height = expected.get_size()
    area = (0, 0, width, height)
    for scale, reach_px in ((1.5, 1), (4, 2)):
        crop = (area[0], height - area[3], width - area[2], area[1])
        pair = [one.render(scale=scale, crop=crop).to_pil().convert("RGB") for one in (page, expected)]
        if not (box := _wrong_area(*pair, scale, reach_px)):
            return []
        left, top, right, bottom = (area[axis % 2] + box[axis] / scale for axis in range(4))
        area = (max(left - 12, 0), max(top - 12, 0), min(right + 12, width), min(bottom + 12, height))
    return [f"pixels: page {number} differs within x {left:.0f}–{right:.0f}, y {top:.0f}–{bottom:.0f}"]


def _wrong_area(found, expected, scale, reach_px):
    """A pixel is wrong if its colour lies outside the range of the other image's pixels around it.

    That forgives a small shift, and finds a missing hairline or a pale background.
    """
    found = found.crop((0, 0, *expected.size))
    if not (area := ImageChops.difference(found, expected).getbbox()):
        return None
    area = (max(area[0] - 9, 0), max(area[1] - 9, 0), *map(min, (area[2] + 9, area[3] + 9), found.size))
    found, expected = found.crop(area), expected.crop(area)
    worst = None
    for one, other in ((found, expected), (expected, found)):
        darkest, lightest = _range_around(other, reach_px)
        excess = ImageChops.lighter(ImageChops.subtract(darkest, one), ImageChops.subtract(one, lightest))
        worst = ImageChops.lighter(worst, excess) if worst else excess
    red, green, blue = worst.split()
    wrong = ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda level: 255 * (level > 5))
    # Glyphs are smoothed differently at different offsets, which gives scattered pixels and never a line.
    runs = ImageChops.lighter(_runs(wrong, (6 * scale, 0)), _runs(wrong, (0, 9 * scale)))
    box = runs.getbbox()
    return box and tuple(box[axis] + area[axis % 2] for axis in range(4))


def _range_around(image, reach_px):
    darkest = lightest = image
    for x, y in ((1, 0), (0, 1)) * reach_px:
        dark, light = darkest, lightest
        for sign in (1, -1):
            darkest = ImageChops.darker(darkest, ImageChops.offset(dark, sign * x, sign * y))
            lightest = ImageChops.lighter(lightest, ImageChops.offset(light, sign * x, sign * y))
    return darkest, lightest


def _runs(mask, radius):
    return mask.filter(ImageFilter.BoxBlur(radius)).point(lambda level: 255 * (level > 250))
