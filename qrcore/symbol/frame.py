"""Where a symbol and its picture sit on the canvas."""

from dataclasses import dataclass

Box = tuple[int, int, int, int]
"""Left, top, right, bottom, in pixels."""

QUIET_ZONE = 2
"""Modules of light border in every result. Half the standard's four, which the decoders that we run do not need."""


@dataclass(frozen=True)
class Frame:
    size: tuple[int, int]  # width and height of the canvas
    box: Box  # the symbol
    picture: Box  # the user's picture; the rest of the canvas was added for the quiet zone
    source: tuple[int, int]  # width and height of that picture before any enlarging

    @property
    def side(self) -> int:
        return self.box[2] - self.box[0]

    def reach(self, modules: int) -> Box:
        """The symbol and its quiet zone: all that a renderer may change. It takes in a sliver left at the edge."""
        pitch = self.side / modules
        gaps = (self.box[0], self.box[1], self.size[0] - self.box[2], self.size[1] - self.box[3])
        zone = [gap if gap <= (QUIET_ZONE + 1) * pitch else int(QUIET_ZONE * pitch) for gap in gaps]
        return self.box[0] - zone[0], self.box[1] - zone[1], self.box[2] + zone[2], self.box[3] + zone[3]


def region(box: Box) -> tuple[slice, slice]:
    """Rows and columns of a box, to index an array with."""
    return slice(box[1], box[3]), slice(box[0], box[2])
