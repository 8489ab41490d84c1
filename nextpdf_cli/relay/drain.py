"""Delivering pending events in order, at least once."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from typing import Protocol

import orjson

from nextpdf_cli.records import Event
from nextpdf_cli.state import outbox
from nextpdf_cli.state.database import Database
from nextpdf_cli.state.runs import Run

_PAGE_EVENTS = 500
# How much a killed drain may send again. Marking each event alone would cost a sync each.
_MARK_EVERY_S = 0.25


class Relay(Protocol):
    def deliver(self, events: Sequence[Event]) -> Iterator[Sequence[Event]]:
        """Deliver in order, yielding events once they are safely out. Raises Stop when it cannot go on."""


def digest_of_id(event: Event) -> str:
    """A name for the event that is safe in a path and in a header."""
    return hashlib.sha256(orjson.loads(event.body)["event_id"].encode()).hexdigest()


def drain(database: Database, run: Run | None, relay: Relay, *, replay: bool) -> int:
    """Returns the number of events delivered. A second drain waits for the first."""
    count, marked_s = 0, time.monotonic()
    unmarked: list[Event] = []
    with database.lock("drain"):
        # An event must not get out and then be undone by a power cut: its consumer takes the document away.
        database.sync()
        try:
            for page in outbox.pages(database, run, replay=replay, size=_PAGE_EVENTS):
                for delivered in relay.deliver(page):
                    unmarked += delivered
                    count += len(delivered)
                    if time.monotonic() - marked_s > _MARK_EVERY_S:
                        outbox.mark_delivered(database, unmarked)
                        unmarked, marked_s = [], time.monotonic()
        finally:
            if unmarked:
                outbox.mark_delivered(database, unmarked)
    return count
