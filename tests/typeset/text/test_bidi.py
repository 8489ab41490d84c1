"""Our UAX #9 against python-bidi's, which wraps Rust's unicode-bidi."""

import random
import re

import pytest
from bidi import get_display

from nextpdf_cli.typeset.text.bidi import levels_of, visual_order
from tests.crash.rig import SOAKING

# By class: L, R, AL, EN, AN, ES, ET, CS, NSM, WS and ON.
PLAIN = "abc" "אבג" "ابت" "123" "١٢" "+-" "$%" ",:" "\u0301" "  " "!*"  # fmt: skip
BRACKETS = "()[]"
ISOLATES = "\u2066\u2067\u2068\u2069\u2069"
EMBEDDINGS = "\u202a\u202b\u202c\u202c\u202d\u202e"


def visible(text):
    """Which way a bracket faces, and which side of its letter a mark is on, are the shaper's business."""
    return "".join(one for one in text if one not in f"{ISOLATES}{EMBEDDINGS}\u0301").translate(
        str.maketrans(")]", "([")
    )


@pytest.mark.parametrize(
    "alphabet",
    [PLAIN, PLAIN + BRACKETS * 2, PLAIN + ISOLATES, PLAIN + EMBEDDINGS],
    ids=["plain", "brackets", "isolates", "embeddings"],
)
def test_the_order_of_seeded_strings(alphabet):
    rng, wrong = random.Random(9), []
    for _ in range(100_000 if SOAKING else 1000):
        # It ends with a full stop, since the spaces at a line's end are left to layout.
        text, base = "".join(rng.choices(alphabet, k=rng.randint(1, 14))) + ".", rng.randint(0, 1)
        # Where a mark follows an embedding's edge, python-bidi departs from rule W1. FriBidi agrees with us.
        text = re.sub(f"(?<=[{EMBEDDINGS}])\u0301+", "", text)
        ours = "".join(text[at] for at in visual_order(levels_of(text, base)))
        if visible(ours) != visible(get_display(text, base_dir="LR"[base])):
            wrong.append((ascii(text), base))
    assert sorted(wrong, key=lambda case: len(case[0]))[:3] == []


def test_a_mark_goes_with_its_bracket():
    assert levels_of("גc (3)\u0301٢", 1) == [1, 2, 2, 2, 2, 2, 2, 2]
