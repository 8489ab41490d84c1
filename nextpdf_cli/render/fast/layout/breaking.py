"""Going back to an earlier page break, when the one at hand is to be avoided."""

from collections.abc import Sequence

from ..boxes.model import BLOCK, GROUP, TABLE, WRAPPER, Box, Table
from ..style.computed import AVOID
from .fragments import LINE, Fragment, Token


def between(before: Box, after: Box) -> int:
    return before.after if before.after > after.before else after.before


def earlier_break(
    children: Sequence[Fragment], table: Table | None = None
) -> tuple[list[Fragment], Token] | None:
    """What stays on this page if it breaks at the last place allowed, and where the rest goes on."""
    if children and children[0].kind == LINE:
        style = children[0].style
        kept = len(children) - style.widows
        return (
            (list(children[:kept]), children[kept - 1].resume or (0, None)) if kept >= style.orphans else None
        )
    repeated = (table.header, table.footer) if table else ()
    footers = [child for child in children if table and child.box is table.footer]
    following = None
    for at in reversed(range(len(children))):
        child = children[at]
        if not child.style.in_flow or child.box in repeated:
            continue
        if following and between(child.box, following.box) != AVOID:
            return [*children[: at + 1], *footers], (children[at + 1].index, None)
        following = child
        if child.style.inside == AVOID or child.kind not in (BLOCK, WRAPPER, TABLE, GROUP):
            continue
        if found := earlier_break(child.children, child.box if isinstance(child.box, Table) else None):
            return [*children[:at], child.with_children(found[0]), *footers], (child.index, found[1])
    return None
