"""The options of what is added to a finished code, and of its file."""

import os
from dataclasses import dataclass

from ..errors import QrError
from .declare import Option, Options, option
from .sheet import PAGE_SIZES

_LONGEST_SPOT = 127  # bytes, as for any name in a PDF


@dataclass(frozen=True)
class Caption(Options):
    """Text under the code, and the frame that may carry it."""

    caption: str | None = option(
        None, "A text to set under the code, such as Table 7. It may have line breaks.", metavar="TEXT", multiline=True
    )
    font: str | os.PathLike[str] | None = option(  # noqa: RUF009
        None,
        "The caption's font: the name of an installed font, or a .ttf, .otf or .ttc file. "
        "The default, DejaVu Sans, covers Latin, Greek, Cyrillic, Arabic and Hebrew.",
        metavar="FONT",
    )
    border: str = option(
        "plain", "framed draws a frame in the code's ink, with any caption on a tab.", choices=("plain", "framed")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.caption, str | None):
            raise QrError(f"caption cannot be {self.caption!r}. Give a text.")
        if not isinstance(self.font, str | os.PathLike | None):
            raise QrError(f"font cannot be {self.font!r}. Give a font's name or its file.")


@dataclass(frozen=True)
class Prepress(Options):
    """What a print shop may ask of a file."""

    bleed: str | float | None = option(
        None, "Continues the border or the picture this far past the trim, such as 3mm.", metavar="LENGTH"
    )
    bleed_included: bool = option(
        False,
        "The picture already has its bleed, so nothing is added, and the trim lies inside.",
        choices=(False, True),
    )
    crop_marks: bool = option(False, "Marks the trim of a PDF. The PDF of a batch always does.", choices=(False, True))
    spot: str | None = option(
        None, "Prints the ink of a PDF as a spot colour of this name, such as PANTONE 286 C.", metavar="NAME"
    )
    profile: str | os.PathLike[str] | None = option(  # noqa: RUF009
        None, "Your printer's CMYK profile (.icc). A PDF, TIFF or JPEG is converted to it.", metavar="FILE"
    )
    bits: int | None = option(
        None, "1 saves a code in one ink as a 1-bit PNG or TIFF, for lasers, stamps and receipts.", choices=(1,)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bleed_included and not self.bleed:
            raise QrError("bleed_included needs to know how much bleed the picture has. Give bleed too, such as 3mm.")
        if not isinstance(self.profile, str | os.PathLike | None):
            raise QrError(f"profile cannot be {self.profile!r}. Give the path of an ICC profile.")
        if self.spot is not None and not _is_ink_name(self.spot):
            raise QrError(f"spot cannot be {self.spot!r}. Give the name of an ink, such as PANTONE 286 C.")


def _is_ink_name(name: object) -> bool:
    """In a PDF, the name All means every plate, and None means no plate."""
    is_text = isinstance(name, str) and name.isprintable() and len(name.encode()) <= _LONGEST_SPOT
    return is_text and name not in ("All", "None")


SHEET = Option(
    "sheet",
    None,
    "Lays the PDF of a batch out on this paper, as many to a page as fit. auto gives each code a page of its own size.",
    choices=tuple(PAGE_SIZES),
)
