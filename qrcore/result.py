"""What `make`, `repair` and `dream` give back."""

from dataclasses import dataclass, field
from functools import cached_property

from PIL import Image

from .picture import Pixels
from .scanner.report.report import Report, examine
from .symbol.code import Code
from .symbol.frame import Box


@dataclass(frozen=True, eq=False)
class Result:
    """A picture that real decoders have read."""

    pixels: Pixels = field(repr=False)
    code: Code = field(repr=False)
    notes: tuple[str, ...] = ()  # what was done that the user would want to be told

    @cached_property
    def image(self) -> Image.Image:
        """The picture, quiet zone included."""
        return Image.fromarray(self.pixels)

    @property
    def box(self) -> Box:
        """Left, top, right and bottom of the symbol in `image`."""
        return self.code.frame.box

    @cached_property
    def report(self) -> Report:
        """The full check, which takes longer than making the picture, so it runs when first asked for."""
        return examine(self.pixels, code=self.code)
