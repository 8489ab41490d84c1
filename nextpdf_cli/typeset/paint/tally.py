"""Counts that each paragraph is painted once, from its start to its end.

Layout tries places, takes them back, and resumes from tokens. If a fault there ever lost or doubled a line of
an invoice, the document is refused here and not sent out.
"""

from ..boxes.inventory import Inventory
from ..boxes.model import Paragraph
from ..faults import Refused
from ..layout.model import START, Line, Place


class Tally:
    def __init__(self) -> None:
        # How many paragraphs have ended, and where each of the others has got to.
        self.finished = 0
        self._reached: dict[Paragraph, Place] = {}
        self._is_in_order = True

    def line(self, line: Line) -> None:
        if line.start is not START:
            reached = self._reached.pop(line.paragraph, START)
            if reached is not line.start and reached != line.start:
                self._is_in_order = False
        if line.end is None:
            self.finished += 1
        else:
            self._reached[line.paragraph] = line.end

    def check(self, inventory: Inventory, may_be_cut: bool) -> None:
        """`may_be_cut` says that the author has asked for a part of something only."""
        expected = len(inventory.paragraphs) + inventory.plain_text_count
        if not self._is_in_order or self.finished > expected or (self.finished < expected and not may_be_cut):
            raise Refused(
                "the layout would lose or repeat some text, which is a fault of nextpdf; please report it "
                "with the template"
            )
