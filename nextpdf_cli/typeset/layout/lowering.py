"""Moves a fragment's content down within it, as `vertical-align` does in a cell."""

from msgspec.structs import replace

from .model import BulletShape, Child, Fragment, Line, Placeholder


def lower(fragment: Fragment, by: float) -> None:
    if not by:
        return
    fragment.children = lowered(fragment.children, by)
    if fragment.baseline is not None:
        fragment.baseline += by
    if fragment.last_baseline is not None:
        fragment.last_baseline += by


def lowered(children: list[Child], by: float) -> list[Child]:
    """Copies, since the children may be those of a fragment that is remembered."""
    moved: list[Child] = []
    for child in children:
        if type(child) is Line:
            moved.append(child.lowered(by))
        elif type(child) is Fragment:
            moved.append(child.at(child.x, child.y + by))
        else:
            assert isinstance(child, Placeholder | BulletShape)
            moved.append(replace(child, y=child.y + by))
    return moved
