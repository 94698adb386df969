"""A one-page PDF of a code at several sizes and robustness values, to try on one's own printer and phone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .batch.outputs import Outputs
from .errors import QrError
from .export.book import Book
from .export.formats import PDF, SUFFIXES
from .export.page import Page
from .export.printing import ASSUMPTIONS, Length, advice_at, measure, print_width, spelled
from .export.writing import write_file
from .options.making import ROBUSTNESS
from .options.sheet import PAGE, PAGE_SIZES, ROWS, WIDTHS
from .picture.files import PictureSource, require_picture
from .progress import Progress, part, silent
from .symbol.stream import clean_text

if TYPE_CHECKING:
    from .result import Result

# The page's layout, in millimetres.
_MARGIN, _HEADER, _GAP = 12, 27, 9
_ROW_TITLE, _CAPTION, _CAPTION_WIDTH = 6, 10, 22
_RULER, _TICK_SPACING, _TICK = 100, 10, 2
_TITLE_TYPE, _ROW_TYPE, _BODY_TYPE, _CAPTION_TYPE = 5, 3.2, 2.8, 2.4

_LONGEST_TEXT_SHOWN = 60
_MAKING_SHARE = 0.7  # Of a row's progress. Estimating its ranges takes the rest.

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
    if SUFFIXES.get(Path(output).suffix.lower()) is not PDF:
        raise QrError(f"The sheet is a PDF, so it cannot be called {str(output)!r}. End the name with .pdf.")
    sources = (Path(source) for source in (picture, *options.values()) if isinstance(source, str | Path))
    path = Outputs(sources).claim(Path(output))
    require_picture(picture)
    from .making import make

    sheet, samples = Page(*PAGE_SIZES[page]), []
    for row, (value, top) in enumerate(zip(robustness, tops, strict=True)):
        step = part(progress, row / len(tops), (row + 1) / len(tops))
        result = make(picture, text, value, paper=paper, progress=part(step, 0, _MAKING_SHARE), **options)
        samples += _draw_row(sheet, result, list(zip(lefts, sides, strict=True)), top, part(step, _MAKING_SHARE, 1))
    _draw_header(sheet, clean_text(text))
    with Book() as book:
        book.add(sheet)
        write_file(path, book.content())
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
    page: Page, result: "Result", columns: list[tuple[float, float]], top: float, progress: Progress
) -> list[Sample]:
    code, samples = result.code, []
    across, down = code.reach[2] - code.reach[0], code.reach[3] - code.reach[1]
    legibility = measure(result.pixels, code.text, progress)
    title = f"Robustness {code.robustness:g}, version {code.symbol.version}-{code.symbol.level}"
    page.write(_MARGIN, top - _ROW_TITLE + 1, title, _ROW_TYPE)
    page.place(result, [(left, top, side) for left, side in columns])
    for left, side in columns:
        whole = side * result.size[0] / across
        farthest = advice_at(legibility, whole).farthest_mm
        caption = f"{spelled(side)}, " + (f"up to {spelled(farthest)}" if farthest else "may not scan")
        caption += f"\nwhole picture {spelled(round(whole))}" * (across < result.size[0])
        page.write(left, top + side * down / across + 1.5, caption, _CAPTION_TYPE)
        samples.append(Sample(code.robustness, left, top, side, round(whole, 1), farthest))
    return samples


def _draw_header(page: Page, text: str) -> None:
    lines = [
        "Print at actual size, then scan each code while you cover its neighbours.",
        f"Each should read as {ascii(text)[:_LONGEST_TEXT_SHOWN]}{'...' * (len(ascii(text)) > _LONGEST_TEXT_SHOWN)}",
        f"Distances are estimates. {ASSUMPTIONS}",
    ]
    page.write(_MARGIN, _MARGIN, "QR Atelier test sheet", _TITLE_TYPE)
    page.write(_MARGIN, _MARGIN + 7, "\n".join(lines), _BODY_TYPE)
    y = _MARGIN + _HEADER - 4
    page.line((_MARGIN, y), (_MARGIN + _RULER, y))
    for x in range(_MARGIN, _MARGIN + _RULER + 1, _TICK_SPACING):
        page.line((x, y - _TICK), (x, y))
    page.write(_MARGIN + _RULER + 3, y - _BODY_TYPE, f"At actual size this ruler is {_RULER} mm long.", _BODY_TYPE)
