"""Divides a text into lines at its spaces, in one walk over its words."""

from msgspec import Struct

from .breaks import is_one_piece
from .shaper import Shaped, Shaper, gap_code

# About a page. More would be wasted on a block that turns out not to fit.
_CHARS_AT_ONCE = 8192
NO_WORD = Shaped("", 0.0, "")


class Wrapped(Struct):
    # Each lacks the space that it ends at. The first is `NO_WORD` if none fits in its room.
    full: list[Shaped]
    # None where it has left off, before a line that may end within a word or would overflow.
    rest: Shaped | None = None


def wrap(shaper: Shaper, text: str, start: int, first_room_em: float, room_em: float) -> Wrapped:
    """A word begins at `start`, and no space follows another."""
    pieces = text[start : start + _CHARS_AT_ONCE].split(" ")
    if is_cut := len(text) - start > _CHARS_AT_ONCE:
        pieces[-1] = ""
    words = list(map(shaper.words.__getitem__, pieces))
    space, join = shaper.space.width, shaper.space_code.join
    full: list[Shaped] = []
    # The open line has these codes, of the words from `first`. `x` is after the space that follows them.
    codes: list[str] = []
    first, lead = 0, words[0].lead
    x, room = -lead, first_room_em
    for word in words:
        x += word.advance
        if x > room and x - word.trail - space > room and word.text:
            # Not by `word.longest`, which an earlier document may or may not have worked out.
            if not is_one_piece(word.text):
                return Wrapped(full)
            if codes:
                after = first + len(codes)
                last = words[after - 1]
                width = x - word.advance - last.trail - space
                if width > room:
                    return Wrapped(full)
                code = join(codes)[len(gap_code(lead)) :] if lead else join(codes)
                full.append(Shaped(" ".join(pieces[first:after]), width, code) if len(codes) > 1 else last)
                first, codes = after, []
            else:
                full.append(NO_WORD)
            lead = word.lead
            x, room = word.advance - lead, room_em
        codes.append(word.between)
    last = words[-1]
    width = x - last.trail - space
    # A last space hangs.
    if is_cut or (width if last.text else width - space) > room:
        return Wrapped(full)
    code = join(codes)[len(gap_code(lead)) :] if lead else join(codes)
    rest = " ".join(pieces[first:]) if first or start else text
    return Wrapped(full, Shaped(rest, width, code) if len(codes) > 1 else last)
