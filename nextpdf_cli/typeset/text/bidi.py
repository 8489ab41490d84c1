"""The Unicode Bidirectional Algorithm (UAX #9). Comments name its rules.

The libraries that install without a compiler give only the reordered string, where layout needs levels.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

# Anything that can make a level odd.
has_right_to_left = re.compile(
    "[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
).search
_MAX_DEPTH = 125
_ISOLATES = ("LRI", "RLI", "FSI")
_NEUTRAL = frozenset(("B", "S", "WS", "ON", "PDI", *_ISOLATES))
# Numbers count as right-to-left for the neutrals around them.
_STRONG = {"L": "L", "R": "R", "EN": "R", "AN": "R"}
_REMOVED = frozenset(("RLE", "LRE", "RLO", "LRO", "PDF", "BN"))


class _Embedding(NamedTuple):
    level: int
    override: str = ""
    isolates: bool = False


def without_isolates(text: str) -> str:
    """For text that a reader shows outside the page, where these marks would be drawn as boxes."""
    return text if text.isascii() else text.translate(dict.fromkeys(range(0x2066, 0x206A)))


def starts_right_to_left(text: str) -> bool:
    return _first_strong(_classes(text), 0) == "R"


def levels_of(text: str, base_level: int) -> list[int]:
    """Each character's level. Rule L1, for the spaces that end a line, is left to the caller."""
    classes = _classes(text)
    original = list(classes)
    levels = _explicit_levels(classes, base_level)
    kept = [at for at, kind in enumerate(original) if kind not in _REMOVED]
    explicit = list(levels)
    before = dict(zip(kept, [base_level, *(explicit[at] for at in kept)], strict=False))
    after = dict(zip(kept, [*(explicit[at] for at in kept[1:]), base_level], strict=False))
    for sequence in _sequences(kept, explicit, original):
        level, last = explicit[sequence[0]], sequence[-1]
        start = _direction(max(level, before[sequence[0]]))
        end = _direction(max(level, base_level if original[last] in _ISOLATES else after[last]))
        kinds = [classes[at] for at in sequence]
        _resolve_weak(kinds, start)
        _resolve_brackets(kinds, [text[at] for at in sequence], start, _direction(level))
        _resolve_neutral(kinds, start, end, _direction(level))
        for at, kind in zip(sequence, kinds, strict=True):  # I1, I2
            levels[at] += kind != "R" if level % 2 else {"L": 0, "R": 1}.get(kind, 2)
    for at, kind in enumerate(original):
        if kind in ("B", "S"):
            levels[at] = base_level
        elif kind in _REMOVED:
            levels[at] = levels[at - 1] if at else base_level
    return levels


def visual_order(levels: Sequence[int]) -> list[int]:
    """L2: the indexes of a line's parts, from left to right."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        runs = [(high, list(run)) for high, run in groupby(order, lambda at: levels[at] >= level)]  # noqa: B023
        order = [at for high, run in runs for at in (reversed(run) if high else run)]
    return order


def _classes(text: str) -> list[str]:
    return [unicodedata.bidirectional(character) or "L" for character in text]


def _direction(level: int) -> str:
    return "R" if level % 2 else "L"


def _first_strong(classes: list[str], start: int) -> str:
    """P2."""
    depth = 0
    for at in range(start, len(classes)):
        kind = classes[at]
        depth += (kind in _ISOLATES) - (kind == "PDI" and bool(depth or start))
        if depth < 0 or kind == "B":
            break
        if not depth and kind in ("L", "R", "AL"):
            return "L" if kind == "L" else "R"
    return "L"


def _explicit_levels(classes: list[str], base_level: int) -> list[int]:
    """X1 to X8. An override changes `classes`."""
    stack, levels, too_deep = [_Embedding(base_level)], [], 0
    for at, kind in enumerate(classes):
        if kind in ("PDI", "PDF") and too_deep:
            too_deep -= 1
        elif kind == "PDI" and any(entry.isolates for entry in stack):
            while not stack.pop().isolates:
                pass
        elif kind == "PDF" and len(stack) > 1 and not stack[-1].isolates:
            stack.pop()
        elif kind == "B":
            del stack[1:]
        top = stack[-1]
        levels.append(top.level)
        if top.override and kind not in _REMOVED:
            classes[at] = top.override
        if kind in (*_ISOLATES, "RLE", "LRE", "RLO", "LRO"):
            side = _first_strong(classes, at + 1) if kind == "FSI" else kind[0]
            level = (top.level + 1) | 1 if side == "R" else (top.level + 2) & ~1
            if level > _MAX_DEPTH:
                too_deep += 1
            else:
                stack.append(_Embedding(level, side if kind[2] == "O" else "", kind in _ISOLATES))
    return levels


def _sequences(kept: list[int], levels: list[int], classes: list[str]) -> list[list[int]]:
    """BD13: runs of one level, joined across what an isolate holds."""
    sequences: list[list[int]] = []
    waiting: list[list[int]] = []
    for level, group in groupby(kept, levels.__getitem__):
        run = list(group)
        while waiting and levels[waiting[-1][0]] > level:
            waiting.pop()
        if classes[run[0]] == "PDI" and waiting and levels[waiting[-1][0]] == level:
            sequence = waiting.pop()
            sequence += run
        else:
            sequences.append(sequence := run)
        if classes[run[-1]] in _ISOLATES:
            waiting.append(sequence)
    return sequences


def _resolve_weak(kinds: list[str], start: str) -> None:
    strong = start
    for at, kind in enumerate(kinds):
        if kind == "NSM":  # W1
            previous = kinds[at - 1] if at else start
            kinds[at] = "ON" if previous in (*_ISOLATES, "PDI") else previous
        elif kind in ("L", "R", "AL"):
            strong = kind
            kinds[at] = "L" if kind == "L" else "R"  # W3
        elif kind == "EN" and strong == "AL":  # W2
            kinds[at] = "AN"
    for at in range(1, len(kinds) - 1):  # W4
        side = kinds[at - 1]
        if side == kinds[at + 1] and (side, kinds[at]) in (("EN", "ES"), ("EN", "CS"), ("AN", "CS")):
            kinds[at] = side
    for first, end in _runs_of(kinds, frozenset(("ET",))):  # W5
        if "EN" in kinds[max(first - 1, 0) : end + 1]:
            kinds[first:end] = ["EN"] * (end - first)
    strong = start
    for at, kind in enumerate(kinds):
        if kind in ("ES", "ET", "CS"):  # W6
            kinds[at] = "ON"
        elif kind in ("L", "R"):
            strong = kind
        elif kind == "EN" and strong == "L":  # W7
            kinds[at] = "L"


def _strong(kind: str) -> str:
    return _STRONG.get(kind, "")


def _resolve_brackets(kinds: list[str], characters: list[str], start: str, embedding: str) -> None:
    """BD16 and N0."""
    opened: list[tuple[str, int]] = []
    pairs = []
    for at, character in enumerate(characters):
        if kinds[at] != "ON" or not unicodedata.mirrored(character):
            continue
        if unicodedata.category(character) == "Ps" and len(opened) < 63:
            opened.append((chr(ord(character) + (2 if character in "[{［｛" else 1)), at))
        elif closed := [depth for depth, (closer, _) in enumerate(opened) if closer == character]:
            pairs.append((opened[closed[-1]][1], at))
            del opened[closed[-1] :]
    for opening, closing in sorted(pairs):
        inside = set(map(_strong, kinds[opening + 1 : closing])) - {""}
        if inside:
            context = next(filter(None, (_strong(kinds[at]) for at in range(opening - 1, -1, -1))), start)
            for bracket in (opening, closing):
                # Its marks go with it.
                end = bracket + 1
                while end < len(kinds) and kinds[end] == "ON" and _classes(characters[end]) == ["NSM"]:
                    end += 1
                kinds[bracket:end] = [embedding if embedding in inside else context] * (end - bracket)


def _resolve_neutral(kinds: list[str], start: str, end: str, embedding: str) -> None:
    """N1 and N2."""
    for first, stop in _runs_of(kinds, _NEUTRAL):
        before = _strong(kinds[first - 1]) if first else start
        after = _strong(kinds[stop]) if stop < len(kinds) else end
        kinds[first:stop] = [before if before == after else embedding] * (stop - first)


def _runs_of(kinds: list[str], wanted: frozenset[str]) -> list[tuple[int, int]]:
    runs = [list(run) for found, run in groupby(range(len(kinds)), lambda at: kinds[at] in wanted) if found]
    return [(run[0], run[-1] + 1) for run in runs]
