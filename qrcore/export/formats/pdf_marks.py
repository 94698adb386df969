"""Crop marks on a PDF page. Lengths are in points."""

import pydyf

from ..printing import MM_PER_INCH
from .pdf_colours import separation

MM = 72 / MM_PER_INCH

_WEIGHT = 0.25


def crop_marks(trim: tuple[float, float, float, float], gap: float, length: float, spaces: pydyf.Dictionary) -> str:
    """The operators that draw marks `gap` outside a trim of (left, bottom, right, top).

    They are in the registration colour, which prints on every plate. It is added to the page's colour `spaces`.
    """
    spaces["Registration"] = separation("All", "/DeviceCMYK", (0, 0, 0, 0), (1, 1, 1, 1))
    (left, bottom, right, top), lines, far = trim, [], gap + length
    for x, outward_x in ((left, -1), (right, 1)):
        for y, outward_y in ((bottom, -1), (top, 1)):
            lines.append(f"{x + outward_x * gap:f} {y:f} m {x + outward_x * far:f} {y:f} l")
            lines.append(f"{x:f} {y + outward_y * gap:f} m {x:f} {y + outward_y * far:f} l")
    return "\n".join([f"q /Registration CS 1 SCN {_WEIGHT} w", *lines, "S Q"])
