"""The frames and timing of an animation, and reading them from a GIF, WebP or APNG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from ..errors import QrError
from ..options.making import DEFAULT_COLOURS, Colours
from . import Pixels
from .files import PictureSource, decode, opened
from .original import Original
from .raster import Raster
from .sources import path_of

MOST_FRAMES = 1000
MOST_FRAME_PIXELS = 250_000_000  # in all frames together

_TOO_SHORT, _USUAL_DURATION = 10, 100  # milliseconds. Browsers show a frame of at most the first for the second.


@dataclass(frozen=True, eq=False)
class Animation:
    frames: Sequence[Pixels]
    durations: Sequence[float]  # milliseconds, one for each frame
    plays: int = 0  # how many times it is played; 0 is forever
    transparent: Sequence[Raster] = ()  # the source's own frames, if any of them has transparency

    def __post_init__(self) -> None:
        if len(self.frames) != len(self.durations) or len({frame.shape for frame in self.frames}) != 1:
            raise QrError("An animation needs frames of one size, and a duration for each frame.")

    @classmethod
    def untimed(cls, frames: Sequence[Pixels]) -> "Animation":
        return cls(frames, [0] * len(frames))


def require_frames(count: int, width: int, height: int) -> None:
    if count > MOST_FRAMES or count * width * height > MOST_FRAME_PIXELS:
        raise QrError(
            f"The animation has {count} frames of {width} x {height} pixels. The limit is {MOST_FRAMES} frames, and "
            f"{MOST_FRAME_PIXELS // 10**6} megapixels in all. Shorten it or scale it down."
        )


def open_animation(source: PictureSource, colours: Colours = DEFAULT_COLOURS) -> tuple[Animation, Original]:
    """The animation as a viewer shows it on the code's paper, and its first frame as the file stores it."""
    rasters, durations = [], []
    with opened(source) as (image, name):
        require_frames(getattr(image, "n_frames", 1), *image.size)
        plays, path = _plays(image), path_of(source)
        for raster, duration in frames_of(image, name):
            is_opaque = raster.alpha is None or raster.alpha.min() == np.iinfo(raster.alpha.dtype).max
            rasters.append(replace(raster, alpha=None) if is_opaque else raster)
            durations.append(duration)
    fullest = max(rasters, key=lambda raster: np.inf if raster.alpha is None else raster.alpha.mean())
    background = Original(fullest.shown(), fullest).on_paper(colours).background
    first = Original(rasters[0].shown(background), rasters[0], background, path)
    transparent = rasters if any(raster.alpha is not None for raster in rasters) else ()
    return Animation([raster.shown(first.background) for raster in rasters], durations, plays, transparent), first


def _plays(image: Image.Image) -> int:
    """A GIF counts the plays after the first, and has no count if there are none. Other formats count them all."""
    loop = image.info.get("loop")
    if image.format != "GIF":
        return loop or 0
    return 1 if loop is None else loop and loop + 1


def paced(durations: Sequence[float], shortest: float) -> dict[int, float]:
    """The frames to keep, and their durations, so that none is shorter than `shortest` and the whole takes as long."""
    kept, last = {0: 0.0}, 0
    for index, duration in enumerate(durations):
        last = index if kept[last] >= shortest else last
        kept[last] = kept.get(last, 0) + duration
    if kept[last] < shortest and last:
        remainder = kept.pop(last)
        kept[max(kept)] += remainder
    return kept


def frames_of(image: Image.Image, name: str = "The picture") -> Iterator[tuple[Raster, float]]:
    """Each frame with its duration, decoded one at a time. The image is left at the frame where it was."""
    position = image.tell()
    try:
        image.seek(0)
        first = int(bool(image.info.get("default_image")))  # An APNG may start with a still for other viewers.
        for index in range(first, getattr(image, "n_frames", 1)):
            image.seek(index)
            raster = decode(image, name)
            duration = image.info.get("duration", 0)
            yield raster, duration if duration > _TOO_SHORT else _USUAL_DURATION
    finally:
        image.seek(position)
