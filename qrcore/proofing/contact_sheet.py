"""The picture of a sheet of proofs: equal cells in rows of three, each with its number and two lines of text."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

from ..picture import Pixels

COLUMNS = 3

# In pixels.
_PANEL, _MARGIN, _TEXT = 600, 20, 96
_LEAST_WIDTH = 520  # of a panel, for its text
_NUMBER, _TITLE, _DETAIL = 72, 36, 30
_PAGE, _INK, _SOFT_INK = "#e4e2de", "#1c1b1a", "#55524e"


def contact_sheet(panels: Sequence[tuple[Pixels, str, str]]) -> Image.Image:
    """Each panel is a picture, its title and a line of details."""
    pictures = [
        ImageOps.contain(Image.fromarray(pixels), (_PANEL, _PANEL), Image.Resampling.LANCZOS) for pixels, _, _ in panels
    ]
    width, height = max(_LEAST_WIDTH, *(one.width for one in pictures)), max(one.height for one in pictures)
    across, down = width + 2 * _MARGIN, height + _MARGIN + _TEXT
    sheet = Image.new("RGB", (COLUMNS * across, math.ceil(len(panels) / COLUMNS) * down), _PAGE)
    draw = ImageDraw.Draw(sheet)
    for index, (picture, (_, title, details)) in enumerate(zip(pictures, panels, strict=True)):
        left, top = index % COLUMNS * across + _MARGIN, index // COLUMNS * down + _MARGIN
        sheet.paste(picture, (left + (width - picture.width) // 2, top + (height - picture.height) // 2))
        middle = top + height + _TEXT // 2
        draw.text((left, middle), str(index + 1), _INK, ImageFont.load_default(_NUMBER), anchor="lm")
        draw.text((left + 0.8 * _NUMBER, middle - 2), title, _INK, ImageFont.load_default(_TITLE), anchor="ls")
        draw.text((left + 0.8 * _NUMBER, middle + 6), details, _SOFT_INK, ImageFont.load_default(_DETAIL), anchor="lt")
    return sheet
