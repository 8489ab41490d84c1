"""How large a grid's tracks are. The numbers are the sections of CSS Grid 2."""

from collections.abc import Callable
from itertools import groupby
from math import inf
from typing import NamedTuple

from msgspec import Struct

from ..css.values.grids import Flexible, Track
from ..css.values.lengths import Relative
from .grid_placement import Span


class Need(NamedTuple):
    """What an item asks of the tracks that it spans, with its margins."""

    span: Span
    least: float
    most: float
    # 6.6: what it needs at the very least, unless that is `least` for want of a stated minimum.
    minimum: float | None
    # Its margins, border and padding.
    outside: float


class _Track(Struct, eq=False):
    # A length, or "auto", "min-content" or "max-content"; or, for `most`, "fr".
    least: float | str
    most: float | str
    factor: float = 0.0
    # The argument of `fit-content()`.
    cap: float = inf
    # Its base size, and its growth limit.
    base: float = 0.0
    limit: float = inf


def _track(track: Track, room: float | None) -> _Track:
    def resolved(size: float | Relative | str) -> float | str:
        if not isinstance(size, Relative):
            return size
        return "auto" if room is None else max(size.of(room), 0.0)

    if isinstance(track.most, Flexible):
        made = _Track(resolved(track.least), "fr", track.most.factor)
    else:
        made = _Track(resolved(track.least), resolved(track.most))
    cap = None if track.limit is None else resolved(track.limit)
    made.cap = cap if isinstance(cap, float) else inf
    # 12.4.
    made.base = 0.0 if isinstance(made.least, str) else made.least
    made.limit = inf if isinstance(made.most, str) else max(made.most, made.base)
    return made


def track_sizes(
    stated: list[Track],
    needs: list[Need],
    room: float | None,
    gaps: list[float],
    *,
    stretches: bool = False,
    at_least: float = 0.0,
    is_least: bool = False,
) -> list[float]:
    """12.3. `gaps` has the gap after each track.

    Without `room` the grid takes what its content can use, or under `is_least` what it must have.
    """
    tracks = [_track(track, room) for track in stated]
    _fit_content(tracks, needs, gaps)
    total_gaps = sum(gaps)
    if not is_least:
        # 12.6.
        free = inf if room is None else room - total_gaps - sum(track.base for track in tracks)
        for track, more in _shared(free, tracks, lambda one: one.limit - one.base).items():
            track.base += more
        _expand_flexible(tracks, needs, gaps, None if room is None else room - total_gaps)
    if room is None and sum(track.base for track in tracks) + total_gaps < at_least:
        _expand_flexible(tracks, needs, gaps, at_least - total_gaps)
    if stretches:
        # 12.8.
        free = (at_least if room is None else room) - total_gaps - sum(track.base for track in tracks)
        automatic = [track for track in tracks if track.most == "auto"]
        for track, more in _shared(free, automatic, lambda _: inf).items():
            track.base += more
    return [track.base for track in tracks]


def _shared(
    space: float, tracks: list[_Track], headroom: Callable[[_Track], float], weighed: bool = False
) -> dict[_Track, float]:
    """Equal shares, or shares by flex factor, each up to its track's headroom."""
    shares = dict.fromkeys(tracks, 0.0)
    weights = {track: track.factor if weighed else 1.0 for track in tracks}
    weight = sum(weights.values())
    for track in sorted(tracks, key=headroom) if space > 0 else ():
        even = space * weights[track] / weight if weights[track] else 0.0
        shares[track] = max(min(even, headroom(track)), 0.0)
        weight -= weights[track]
        if space < inf:
            space -= shares[track]
    return shares


def _minimum(need: Need, spanned: list[_Track], gap: float) -> float:
    if need.minimum is not None:
        return need.minimum
    # 6.6: the automatic minimum.
    spans_flexible = len(spanned) > 1 and any(one.most == "fr" for one in spanned)
    if spans_flexible or not any(one.least == "auto" for one in spanned):
        return need.outside
    limits = [one.most for one in spanned if isinstance(one.most, float)]
    if len(limits) < len(spanned):
        return need.least
    return max(min(need.least, sum(limits) + gap), need.outside)


def _fit_content(tracks: list[_Track], needs: list[Need], gaps: list[float]) -> None:
    """12.5."""
    spanning = []
    for need in needs:
        track = tracks[need.span.start]
        if need.span.end - need.span.start > 1:
            spanning.append(need)
            continue
        if track.least == "auto":
            track.base = max(track.base, _minimum(need, [track], 0.0))
        elif isinstance(track.least, str):
            track.base = max(track.base, need.least if track.least == "min-content" else need.most)
        if isinstance(track.most, str) and track.most != "fr":
            size = need.least if track.most == "min-content" else min(need.most, track.cap)
            track.limit = size if track.limit == inf else max(track.limit, size)
    for track in tracks:
        track.limit = max(track.limit, track.base)

    def order(need: Need) -> float:
        """Shorter spans come first, and last all those that cross a flexible track."""
        spanned = tracks[slice(*need.span)]
        return inf if any(one.most == "fr" for one in spanned) else len(spanned)

    for length, group in groupby(sorted(spanning, key=order), order):
        _fit_spanning(tracks, list(group), gaps, is_flexible=length == inf)
    for track in tracks:
        track.limit = track.base if track.limit == inf else max(track.limit, track.base)


def _fit_spanning(tracks: list[_Track], needs: list[Need], gaps: list[float], is_flexible: bool) -> None:
    def gap(need: Need) -> float:
        return sum(gaps[need.span.start : need.span.end - 1])

    def grow(
        is_affected: Callable[[_Track], bool],
        size: Callable[[Need], float],
        headroom: Callable[[_Track], float],
        *,
        limits: bool = False,
    ) -> None:
        """12.5.1: grows the tracks' base sizes, or with `limits` their growth limits."""

        def current(track: _Track) -> float:
            return track.limit if limits and track.limit < inf else track.base

        planned: dict[_Track, float] = {}
        for need in needs:
            spanned = tracks[slice(*need.span)]
            affected = [one for one in spanned if is_affected(one) and (one.most == "fr") == is_flexible]
            space = size(need) - gap(need) - sum(map(current, spanned))
            shares = _shared(space, affected, headroom, is_flexible and any(one.factor for one in affected))
            beyond = [one for one in affected if isinstance(one.most, str)] or affected
            more = _shared(
                space - sum(shares.values()), beyond, lambda one: one.cap - current(one) if limits else inf
            )
            for track, share in shares.items():
                planned[track] = max(planned.get(track, 0.0), share + more.get(track, 0.0))
        for track, share in planned.items():
            if limits:
                track.limit = current(track) + share
            else:
                track.base += share
                track.limit = max(track.limit, track.base)

    def below_limit(track: _Track) -> float:
        return min(track.limit, track.cap) - track.base

    def minimum(need: Need) -> float:
        return _minimum(need, tracks[slice(*need.span)], gap(need))

    grow(lambda one: isinstance(one.least, str), minimum, below_limit)
    grow(lambda one: one.least in ("min-content", "max-content"), lambda need: need.least, below_limit)
    grow(lambda one: one.least == "max-content", lambda need: need.most, below_limit)
    if not is_flexible:
        unlimited = {track for need in needs for track in tracks[slice(*need.span)] if track.limit == inf}

        def if_unlimited(track: _Track) -> float:
            return track.cap - track.base if track in unlimited else 0.0

        grow(lambda one: isinstance(one.most, str), lambda need: need.least, if_unlimited, limits=True)
        grow(
            lambda one: one.most in ("auto", "max-content"), lambda need: need.most, if_unlimited, limits=True
        )


def _fraction(tracks: list[_Track], space: float) -> float:
    """12.7.1."""
    flexible = [track for track in tracks if track.most == "fr"]
    space -= sum(track.base for track in tracks if track.most != "fr")
    while True:
        fraction = space / max(sum(track.factor for track in flexible), 1.0)
        too_large = [track for track in flexible if track.base > fraction * track.factor + 1e-9]
        if not too_large:
            return fraction
        space -= sum(track.base for track in too_large)
        flexible = [track for track in flexible if track.base <= fraction * track.factor + 1e-9]


def _expand_flexible(tracks: list[_Track], needs: list[Need], gaps: list[float], space: float | None) -> None:
    """12.7."""
    flexible = [track for track in tracks if track.most == "fr"]
    if not flexible:
        return
    if space is not None:
        fraction = _fraction(tracks, space)
    else:
        fraction = max(track.base / max(track.factor, 1.0) for track in flexible)
        for need in needs:
            spanned = tracks[slice(*need.span)]
            if any(track.most == "fr" for track in spanned):
                between = sum(gaps[need.span.start : need.span.end - 1])
                fraction = max(fraction, _fraction(spanned, need.most - between))
    for track in flexible:
        track.base = max(track.base, fraction * track.factor)
