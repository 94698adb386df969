"""Laying prints out several to a sheet of paper. Lengths are in millimetres."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import QrError
from ..options.sheet import PAGE_SIZES
from .page import Page, trim_and_bleed

_MARGIN = 4  # An office printer cannot print nearer to the edge.
_MARK_GAP, _MARK_LENGTH = 1.5, 3  # from the trim to a crop mark, unless the bleed is wider, and its length
_ROUNDING = 0.001


@dataclass(frozen=True)
class _Piece:
    """A page's place on a sheet. Lengths are those of its trim."""

    pdf: bytes
    left: float
    top: float
    width: float
    height: float
    gap: float  # from the trim to its crop marks


def sheets(pages: Iterable[bytes], sheet: str) -> Iterator[Page]:
    """Sheets of this paper that hold the one-page PDFs in order, each with its bleed and its crop marks."""
    return (_sheet_of(pieces, sheet) for pieces in _laid_out(pages, sheet))


def require_fit(page: bytes, sheet: str) -> None:
    """Refuse a page that is too large for the sheet even alone."""
    next(_laid_out([page], sheet))


def _laid_out(pages: Iterable[bytes], sheet: str) -> Iterator[list[_Piece]]:
    """The pieces on each sheet, in rows. Neighbours share the space for their crop marks."""
    start = _MARGIN + _MARK_LENGTH
    right, bottom = (side - start + _ROUNDING for side in PAGE_SIZES[sheet])
    pieces: list[_Piece] = []
    x = y = next_row = float(start)
    for page in pages:
        width, height, bleed = trim_and_bleed(page)
        gap = max(_MARK_GAP, bleed)
        across, down = width + 2 * gap, height + 2 * gap
        if start + across > right or start + down > bottom:
            raise QrError(
                f"A print of {width:.0f} x {height:.0f} mm does not fit on {sheet} paper, which has room for "
                f"{right - start - 2 * gap:.0f} x {bottom - start - 2 * gap:.0f} mm. Give a smaller print width."
            )
        if x + across > right:
            x, y = start, next_row
        if y + down > bottom:
            yield pieces
            pieces, x, y, next_row = [], start, start, start
        pieces.append(_Piece(page, x + gap, y + gap, width, height, gap))
        x, next_row = x + across + _MARK_LENGTH, max(next_row, y + down + _MARK_LENGTH)
    if pieces:
        yield pieces


def _sheet_of(pieces: list[_Piece], sheet: str) -> Page:
    page = Page(*PAGE_SIZES[sheet])
    spare = PAGE_SIZES[sheet][0] - _MARGIN - _MARK_LENGTH - max(one.left + one.width + one.gap for one in pieces)
    for piece in pieces:
        left = piece.left + spare / 2
        page.place_pdf(piece.pdf, [(left, piece.top, piece.width)])
        page.crop_marks((left, piece.top, left + piece.width, piece.top + piece.height), piece.gap, _MARK_LENGTH)
    return page
