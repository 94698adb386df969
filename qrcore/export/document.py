"""What a format is given to write."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..picture.raster import Background, Raster
from ..render.outlines import Shape
from ..symbol.code import Palette
from ..symbol.frame import Colour


@dataclass(frozen=True)
class Cut:
    """Where a print is trimmed. Lengths are in pixels."""

    margin: float = 0  # from each edge of the picture to the trim
    bleed: float = 0  # how far the print runs past the trim, which is at most the margin
    crop_marks: bool = False


@dataclass(frozen=True, eq=False)
class Document:
    """A picture that holds only what its format can store, so that a writer has nothing to convert or to leave out."""

    frames: tuple[Raster, ...]  # A still has one. In a vector format, it lies under the shapes.
    dpi: float | None = None
    background: Background = "white"  # what a viewer is taken to show behind any transparency
    metadata: Mapping[str, str] = field(default_factory=dict)
    cut: Cut = field(default_factory=Cut)
    two_colours: tuple[Colour, Colour] | None = None  # in a 1-bit file, what the black and the white pixels stand for

    durations: tuple[float, ...] = ()  # of an animation's frames, in milliseconds
    plays: int = 1  # 0 is forever

    shapes: tuple[Shape, ...] = ()
    is_vector: bool = False  # True if the shapes hold every detail, so that the picture's resolution does not show
    is_ink_alone: bool = False  # True for one ink on white, whose paper a vector file need not paint
    origin: tuple[float, float] = (0, 0)  # the symbol's top left corner, in pixels
    pitch: float = 1
    palette: Palette = field(default_factory=Palette)
    spot: str | None = None  # the name of the separation that the palette's ink prints on

    @property
    def picture(self) -> Raster:
        return self.frames[0]

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.values.shape[1], self.picture.values.shape[0]

    def inset(self, margin: float) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of the picture without this margin."""
        return margin, margin, self.size[0] - margin, self.size[1] - margin
