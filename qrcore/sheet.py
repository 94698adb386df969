"""A one-page PDF of a code at several sizes and robustness values, to try on one's own printer and phone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from .batch.outputs import Outputs
from .errors import QrError
from .export.printing import ASSUMPTIONS, MM_PER_INCH, Length, advice_at, measure, print_width, spelled
from .options.making import ROBUSTNESS
from .options.sheet import PAGE, PAGE_SIZES, ROWS, WIDTHS
from .picture.files import PictureSource, replacing, require_picture
from .progress import Progress, part, silent
from .result import Result

# Pillow writes a page as one JPEG. At a printer's own resolution and this quality, its errors are a few grey levels.
_DPI, _QUALITY = 600, 95
# The page's layout, in millimetres.
_MARGIN, _HEADER, _GAP = 12, 27, 9
_ROW_TITLE, _CAPTION, _CAPTION_WIDTH = 6, 10, 22
_RULER = 100

_PAGE_NAME = re.compile(r"[ab]\d|letter|legal", re.IGNORECASE)


@dataclass(frozen=True)
class Sample:
    """One code on the sheet: the symbol and its quiet zone, cut from the picture. Lengths are in millimetres."""

    robustness: float
    left_mm: float
    top_mm: float
    width_mm: float
    picture_width_mm: float  # The width of the whole picture at this scale.
    farthest_mm: float | None  # The greatest distance that it should scan from.


def write_sheet(
    picture: PictureSource,
    text: str,
    output: str | Path,
    widths: Sequence[Length] = WIDTHS,
    robustness: Sequence[float] = ROWS,
    paper: str | None = None,
    *,
    page: str = PAGE.default,
    progress: Progress = silent,
    **options: Any,
) -> list[Sample]:
    """Write a row for each robustness and a column for each width. `options` are those of `qrcore.make`.

    `paper` is a colour, as in `make`, or else the name of a page size.
    """
    if isinstance(paper, str) and _PAGE_NAME.fullmatch(paper):
        page, paper = paper.lower(), None
    PAGE.check(page)
    for value in robustness:
        ROBUSTNESS.check(value)
    sides = [print_width(width) for width in widths]
    lefts, tops = _grid(sides, len(robustness), page)
    if Path(output).suffix.lower() != ".pdf":
        raise QrError(f"The sheet is a PDF, so it cannot be called {str(output)!r}. End the name with .pdf.")
    sources = (Path(source) for source in (picture, *options.values()) if isinstance(source, str | Path))
    path = Outputs(sources).claim(Path(output))
    require_picture(picture)
    from .making import make

    sheet, samples = Image.new("RGB", (_dots(PAGE_SIZES[page][0]), _dots(PAGE_SIZES[page][1])), "white"), []
    for row, (value, top) in enumerate(zip(robustness, tops, strict=True)):
        step = part(progress, row / len(tops), (row + 1) / len(tops))
        result = make(picture, text, value, paper=paper, progress=part(step, 0, 0.7), **options)
        samples += _draw_row(sheet, result, list(zip(lefts, sides, strict=True)), top, part(step, 0.7, 1))
    _draw_header(sheet, text)
    with replacing(path) as temporary:
        undated = {"creationDate": None, "modDate": None}  # The same inputs then give the same file.
        sheet.save(temporary, "PDF", resolution=_DPI, quality=_QUALITY, subsampling=0, title="QR test sheet", **undated)
    return samples


def _grid(sides: list[float], rows: int, page: str) -> tuple[list[float], list[float]]:
    """The left edge of each column and the top of each row."""
    if not sides or not rows:
        raise QrError("The sheet would be empty. Give at least one width and one robustness.")
    steps = [max(side, _CAPTION_WIDTH) + _GAP for side in sides]
    row = _ROW_TITLE + max(sides) + _CAPTION
    across, down = sum(steps) - _GAP, _HEADER + rows * row
    room = [length - 2 * _MARGIN for length in PAGE_SIZES[page]]
    if across > room[0] or down > room[1]:
        raise QrError(
            f"These codes need {across:.0f} x {down:.0f} mm, and {page} paper has room for {room[0]:.0f} x "
            f"{room[1]:.0f}. Give fewer or smaller widths, or fewer robustness values."
        )
    lefts = [_MARGIN + sum(steps[:column]) for column in range(len(sides))]
    return lefts, [_MARGIN + _HEADER + _ROW_TITLE + index * row for index in range(rows)]


def _draw_row(
    page: Image.Image, result: Result, columns: list[tuple[float, float]], top: float, progress: Progress
) -> list[Sample]:
    code, samples = result.code, []
    cut = result.image.crop(code.frame.reach(code.symbol.size))
    legibility = measure(result.pixels, code.text, progress)
    title = f"Robustness {code.robustness:g}, version {code.symbol.version}-{code.symbol.level}"
    _write(page, _MARGIN, top - _ROW_TITLE + 1, title, 3.2)
    for left, side in columns:
        size = (_dots(side), _dots(side * cut.height / cut.width))
        page.paste(cut.resize(size, Image.Resampling.BICUBIC), (_dots(left), _dots(top)))
        whole = side * result.image.width / cut.width
        farthest = advice_at(legibility, whole).farthest_mm
        caption = f"{spelled(side)}, " + (f"up to {spelled(farthest)}" if farthest else "may not scan")
        caption += f"\nwhole picture {spelled(round(whole))}" * (cut.width < result.image.width)
        _write(page, left, top + side * cut.height / cut.width + 1.5, caption, 2.4)
        samples.append(Sample(code.robustness, left, top, side, round(whole, 1), farthest))
    return samples


def _draw_header(page: Image.Image, text: str) -> None:
    shown = ascii(text)  # Pillow's built-in font covers few characters.
    lines = [
        "Print at actual size, then scan each code while you cover its neighbours.",
        f"Each should read as {shown[:60]}{'...' * (len(shown) > 60)}",
        f"Distances are estimates. {ASSUMPTIONS}",
    ]
    _write(page, _MARGIN, _MARGIN, "QR Atelier test sheet", 5)
    _write(page, _MARGIN, _MARGIN + 7, "\n".join(lines), 2.8)
    pen, y = ImageDraw.Draw(page), _MARGIN + _HEADER - 4
    pen.line([_dots(at) for at in (_MARGIN, y, _MARGIN + _RULER, y)], "black", _dots(0.25))
    for x in range(_MARGIN, _MARGIN + _RULER + 1, 10):
        pen.line([_dots(at) for at in (x, y - 2, x, y)], "black", _dots(0.25))
    _write(page, _MARGIN + _RULER + 3, y - 2.6, f"At actual size this ruler is {_RULER} mm long.", 2.8)


def _write(page: Image.Image, left: float, top: float, text: str, height: float) -> None:
    font = ImageFont.load_default(_dots(height))
    ImageDraw.Draw(page).text((_dots(left), _dots(top)), text, "black", font, spacing=_dots(0.3 * height))


def _dots(millimetres: float) -> int:
    return round(millimetres * _DPI / MM_PER_INCH)
