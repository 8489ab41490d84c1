"""The operator that moves, turns and scales a box."""

from functools import reduce

from nextpdf_cli.errors import HandOver

from ..layout.fragments import Fragment, RowCopy, Run
from ..layout.sizes import pixels

Matrix = tuple[float, float, float, float, float, float]


def _then(first: Matrix, second: Matrix) -> Matrix:
    a, b, c, d, x, y = first
    return (*_turned(a, b, second), *_turned(c, d, second), *_moved(x, y, second))


def _turned(x: float, y: float, matrix: Matrix) -> tuple[float, float]:
    return x * matrix[0] + y * matrix[2], x * matrix[1] + y * matrix[3]


def _moved(x: float, y: float, matrix: Matrix) -> tuple[float, float]:
    x, y = _turned(x, y, matrix)
    return x + matrix[4], y + matrix[5]


def transformation(fragment: Fragment, dx: float, dy: float, paper: tuple[float, float]) -> str:
    style, width, height = fragment.style, fragment.width, fragment.height
    x = fragment.x + dx + pixels(style.transform_origin[0], width)
    y = fragment.y + dy + pixels(style.transform_origin[1], height)
    steps: list[Matrix] = [
        (*step[:4], pixels(step.x, width), pixels(step.y, height)) for step in style.transform
    ]
    matrix = reduce(_then, [(1, 0, 0, 1, -x, -y), *reversed(steps), (1, 0, 0, 1, x, y)])
    if not all(abs(value) < 1e6 for value in matrix):
        raise HandOver("an extreme transform")
    _check_content(fragment, dx, dy, matrix, paper)
    a, b, c, d, x, y = matrix
    return f"{a:.6f} {-b:.6f} {-c:.6f} {d:.6f} {x:.3f} {-y:.3f} cm "


def _check_content(
    fragment: Fragment, dx: float, dy: float, matrix: Matrix, paper: tuple[float, float]
) -> None:
    """Links and the check for text that leaves the paper both go by places before any transform."""
    for one, x, y in [(fragment, dx, dy), *fragment.descendants(dx, dy)]:
        if isinstance(one, Run):
            size = one.style.font_size
            corners = [
                (one.x + x + at, one.y + y + up) for at in (0, one.width) for up in (-0.7 * size, 0.1 * size)
            ]
            places = [_moved(*corner, matrix) for corner in corners]
            if not all(0 <= left <= paper[0] and 0 <= top <= paper[1] for left, top in places):
                raise HandOver("transformed text at the edge of the paper")
        elif (
            isinstance(one, RowCopy)
            or (one.box.marks and one.box.marks.link)
            or (one.box.style.transform and one.box is not fragment.box)
        ):
            raise HandOver("a link, a table or another transform inside a transformed box")
