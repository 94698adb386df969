"""Pictures and links to measure on. Each is a new random crop or link, so that no cache can help."""

import string
from collections.abc import Iterable
from itertools import count, cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from qrcore.picture import Pixels
from qrcore.picture.files import open_picture

from .broken import break_into
from .held_out import LOGOS, held_out
from .scoring import SIDE, photographs, square

_LEAST_CROP = 0.7  # The share of a picture's side that a crop keeps, at least.
_GRAIN = 8  # An enlarged picture gets this many levels of grain, so that it is as hard to compress as a photograph.
_PAN = 0.01  # An animation pans by this share of its side in each frame.
_BALL, _ORBIT = 0.09, 0.28  # Radii, as shares of the side.


class Inputs:
    """Writes inputs into `folder`. The sequence is the same in every run."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._rng = folder, np.random.default_rng(0)
        self._photographs, self._numbers = cycle(photographs()), count()

    def link(self) -> str:
        """A link of 24 to 30 bytes."""
        return "https://example.org/" + "".join(self._rng.choice(list(string.ascii_letters), self._rng.integers(4, 11)))

    def path(self, suffix: str = "") -> Path:
        return self.folder / f"{next(self._numbers)}{suffix}"

    def pixels(self, size: tuple[int, int]) -> Pixels:
        side = round(SIDE * self._rng.uniform(_LEAST_CROP, 1))
        top, left = self._rng.integers(SIDE - side + 1, size=2)
        crop = Image.fromarray(next(self._photographs)[top : top + side, left : left + side][:, ::-1])
        pixels = np.array(ImageOps.fit(crop, size))
        if min(size) <= SIDE:
            return pixels
        return np.minimum(pixels, 256 - _GRAIN) + self._rng.integers(_GRAIN, size=(*size[::-1], 1), dtype=np.uint8)

    def picture(self, size: tuple[int, int] = (SIDE, SIDE)) -> Path:
        Image.fromarray(self.pixels(size)).save(path := self.path(".jpg"), quality=92)
        return path

    def logo(self) -> Path:
        """A held-out logo on white, a little turned."""
        logo = ImageOps.expand(Image.fromarray(square(open_picture(held_out(LOGOS[0])), SIDE // 2)), SIDE // 4, "white")
        turned = logo.rotate(self._rng.uniform(-10, 10), Image.Resampling.BICUBIC, fillcolor=logo.getpixel((0, 0)))
        turned.save(path := self.path(".png"))
        return path

    def batch(self, length: int, picture: Path | None = None) -> Path:
        """A table of jobs, each with its own link, and with its own picture unless one is given."""
        rows = [f"{picture or self.picture()},{self.link()}" for _ in range(length)]
        (path := self.path(".csv")).write_text("\n".join(["picture,text", *rows]), encoding="utf-8")
        return path

    def pan(self, frames: int) -> Path:
        """A GIF in which every pixel moves."""
        step = round(_PAN * SIDE)
        wide = Image.fromarray(self.pixels((SIDE + step * frames, SIDE))).quantize()
        return self._gif(wide.crop((step * index, 0, step * index + SIDE, SIDE)) for index in range(frames))

    def ball(self, frames: int) -> Path:
        """A GIF of a ball that circles over a still picture."""
        ground = Image.fromarray(self.pixels((SIDE, SIDE))).quantize(255)

        def frame(angle: float) -> Image.Image:
            image, centre = ground.copy(), SIDE * (0.5 + _ORBIT * np.array([np.cos(angle), np.sin(angle)]))
            ImageDraw.Draw(image).ellipse((*(centre - _BALL * SIDE), *(centre + _BALL * SIDE)), "darkorange")
            return image

        return self._gif(map(frame, np.linspace(0, 2 * np.pi, frames, endpoint=False)))

    def _gif(self, frames: Iterable[Image.Image]) -> Path:
        first, *rest = frames
        first.save(path := self.path(".gif"), save_all=True, append_images=rest, duration=80)
        return path

    def faint_code(self, side: int) -> tuple[Path, str]:
        """A picture with a code that is too faint to scan, and its text."""
        broken = break_into(self.pixels((side, side)), "segno", "blend", self._rng)
        Image.fromarray(broken.pixels).save(path := self.path(".png"), compress_level=1)
        return path, broken.text
