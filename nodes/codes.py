"""The value that a QR_CODE link carries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from torch import Tensor

from ..qrcore import Code, Result
from ..qrcore.picture.animation import Animation
from ..qrcore.stages import Solved
from .tensors import from_image, matched


@dataclass(frozen=True, eq=False)
class Codes:
    """What the last stage made of each picture of a batch. Iterating over it gives their codes."""

    made: Sequence[Solved | Result]

    def __iter__(self) -> Iterator[Code]:
        return (one.code for one in self.made)

    def __len__(self) -> int:
        return len(self.made)

    @property
    def is_animation(self) -> bool:
        """Whether the pictures are the frames of one animation, and share one code."""
        return self.made[0].animation is not None

    def on_pictures(self, image: Tensor, stylized: Tensor | None = None) -> list[Solved]:
        """Each picture of an IMAGE with its code. Other nodes may have edited or upscaled it since it was solved."""
        rows = matched(
            image=from_image(image),
            stylized=[None] if stylized is None else from_image(stylized, "stylized"),
            code=self.made[:1] if self.is_animation else self.made,
        )
        return [Solved([pixels], one.code, one.original, stylized=styled) for pixels, styled, one in rows]

    def on_frames(self, image: Tensor) -> Solved:
        """The pictures of an IMAGE as one animation."""
        frames, first = from_image(image), self.made[0]
        return Solved(frames, first.code, first.original, Animation.untimed(frames))
