"""Relative, absolute and fixed positioning (CSS 2, sections 9.4.3, 10.3.7 and 10.6.4)."""

from collections.abc import Iterable

from nextpdf_cli.errors import HandOver

from ..boxes.model import IMAGE, INLINE, TEXT, WRAPPER, Box
from . import block, intrinsic
from .fragments import LINE, PLACEHOLDER, Area, Flow, Fragment
from .sizes import image_size, optional, sizes_of

Rectangle = tuple[float, float, float, float]


def shift_relative(children: Iterable[Fragment], width: float, height: float) -> None:
    for child in children:
        style = child.style
        if style.relative and child.kind not in (LINE, TEXT):
            left, right = optional(style.left, width), optional(style.right, width)
            top, bottom = optional(style.top, height), optional(style.bottom, height)
            child.move(-(right or 0.0) if left is None else left, -(bottom or 0.0) if top is None else top)
        if child.kind in (LINE, INLINE):
            shift_relative(child.children, width, height)


def padding_box(fragment: Fragment) -> Rectangle:
    top, right, bottom, left = fragment.borders
    return fragment.x + left, fragment.y + top, fragment.width - left - right, fragment.height - top - bottom


def settle(
    flow: Flow, holder: Fragment, frame: Rectangle, bottom: float, *, fixed: bool = False
) -> list[Fragment]:
    """Lays out the boxes inside `holder` that wait for a containing block. Returns their placeholders."""
    settled = []
    for fragment, dx, dy in holder.descendants():
        position = fragment.style.position
        if (
            fragment.kind == PLACEHOLDER
            and not fragment.children
            and position in ("absolute", fixed and "fixed")
        ):
            fragment.children = [
                place_absolute(flow, fragment.box, (fragment.x + dx, fragment.y + dy), frame, bottom)
            ]
            fragment.dx, fragment.dy = -dx, -dy
            settled.append(fragment)
    return settled


def place_absolute(
    flow: Flow, box: Box, static: tuple[float, float], frame: Rectangle, bottom: float
) -> Fragment:
    x, y, frame_width, frame_height = frame
    style, sizes = box.style, sizes_of(box.style, frame_width, frame_height)
    left, right = optional(style.left, frame_width), optional(style.right, frame_width)
    top, below = optional(style.top, frame_height), optional(style.bottom, frame_height)
    room = frame_width - sizes.sides - sizes.margins - (left or 0.0) - (right or 0.0)
    width, height = sizes.width, sizes.height
    if box.kind == IMAGE:
        width, height = image_size(box.image, style, sizes)
    elif width is None:
        width = intrinsic.shrink_to_fit(box, room) if left is None or right is None else room
    if height is None and top is not None and below is not None:
        height = frame_height - top - below - sizes.ends - sizes.margin_top - sizes.margin_bottom
    if box.kind == WRAPPER and (right is not None or below is not None):
        raise HandOver("a table positioned from the right or bottom")
    area = Area(0.0, frame_width, frame_height, float("inf"))
    fragment = block.place_sized(flow, box, sizes, area, 0.0, sizes.clamp_width(width), height)
    if fragment.resume is not None:
        raise HandOver("a page break inside a positioned box")
    margins = (style.margin_left is None, style.margin_right is None)
    fragment.move(_start(left, right, frame_width - fragment.outer_width, static[0] - x, margins) + x, 0.0)
    margins = (
        (style.margin_top is None, style.margin_bottom is None)
        if sizes.height is not None
        else (False, False)
    )
    fragment.move(0.0, _start(top, below, frame_height - fragment.outer_height, static[1] - y, margins) + y)
    settle(flow, fragment, padding_box(fragment), bottom)
    if (top is not None or below is None or height is not None) and _splits(fragment, bottom):
        raise HandOver("a positioned box that reaches past the bottom of the page")
    return fragment


def _start(
    near: float | None, far: float | None, spare: float, static: float, auto: tuple[bool, bool]
) -> float:
    """Where the margin box begins on one axis."""
    if near is None:
        return static if far is None else spare - far
    if far is None or not auto[0]:
        return near
    return near + (max(0.0, spare - near - far) / 2 if auto[1] else spare - near - far)


def _splits(fragment: Fragment, bottom: float) -> bool:
    """Whether the other engine would carry some of it to the next page. It keeps the first line."""
    if fragment.y + fragment.height <= bottom + 0.01:
        return False
    parts = [
        (one, dy) for one, _, dy in fragment.descendants() if one.kind in (LINE, IMAGE) or not one.children
    ]
    leaves = [one.y + one.height + dy for one, dy in parts if one.kind != TEXT and not one.box.inline_level]
    return len(leaves) > 1 and max(leaves) + fragment.insets[2] > bottom
