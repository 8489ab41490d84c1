"""What a document's boxes hold, as flat lists."""

from msgspec import Struct

from ..css.values.boxes import Running
from .model import Atomic, Box, Floated, Outside, Paragraph
from .tables import Row, Table


class Inventory(Struct):
    paragraphs: list[Paragraph]
    # Each comes before those within it.
    tables: list[Table]
    # The texts of plain rows, which have no paragraphs.
    plain_text_count: int


def inventory_of(root: Box) -> Inventory:
    """A running element is left out, since only the margins show it."""
    paragraphs, tables, plain_text_count = [], [], 0
    boxes = [root]
    for box in boxes:
        if type(box) is Row and box.pattern:
            plain_text_count += box.text_count
        elif type(box.style.position) is not Running:
            boxes += box.children
            if paragraph := box.paragraph:
                paragraphs.append(paragraph)
                if paragraph.has_boxes:
                    boxes += [
                        one.box for one in paragraph.items if isinstance(one, (Atomic, Floated, Outside))
                    ]
            elif type(box) is Table:
                tables.append(box)
            if box.marker and box.marker.text:
                boxes.append(box.marker.text)
            if box.legend:
                boxes.append(box.legend)
    return Inventory(paragraphs, tables, plain_text_count)
