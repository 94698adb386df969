"""The options of what is added to a finished code."""

import os
from dataclasses import dataclass

from ..errors import QrError
from .declare import Options, option


@dataclass(frozen=True)
class Caption(Options):
    """A line of text under the code."""

    caption: str | None = option(None, "A line of text to set under the code, such as Table 7.", metavar="TEXT")
    font: str | os.PathLike[str] | None = option(  # noqa: RUF009
        None,
        "The caption's font: the name of an installed font, or a .ttf, .otf or .ttc file. "
        "The default, DejaVu Sans, covers Latin, Greek, Cyrillic, Arabic and Hebrew.",
        metavar="FONT",
    )

    def __post_init__(self) -> None:
        if not isinstance(self.caption, str | None):
            raise QrError(f"caption cannot be {self.caption!r}. Give a text.")
        if not isinstance(self.font, str | os.PathLike | None):
            raise QrError(f"font cannot be {self.font!r}. Give a font's name or its file.")
