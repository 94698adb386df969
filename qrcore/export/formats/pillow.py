"""What the formats that Pillow writes or reads have in common."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from ...picture import Pixels
from ...picture.animation import frames_of
from ..document import Document

_MOST_PLAYS = 65_535
_TEXT_TAGS = (Base.Model, Base.Make, Base.ImageDescription, Base.DocumentName, Base.PageName, Base.HostComputer)


def read(data: bytes, document: Document) -> Iterator[Pixels]:
    with closing(Image.open(BytesIO(data))) as image:
        frames = (raster.shown(document.background) for raster, _ in frames_of(image))
        yield from islice(frames, len(document.frames) - 1)
        last = list(frames)
    yield from last  # Pillow's own copy of a large picture has been freed by now.


def animation_options(images: Sequence[Image.Image], document: Document, tick: int = 1) -> dict[str, Any]:
    """Pillow's options for saving `images` in one file, whose durations are whole ticks of milliseconds."""
    if len(images) == 1:
        return {}
    ends = np.floor(np.cumsum([0, *document.durations]) / tick + 0.5)  # Rounding each duration would add errors up.
    durations = (np.diff(ends) * tick).astype(int).tolist()
    loop = min(document.plays, _MOST_PLAYS)
    return {"save_all": True, "append_images": images[1:], "duration": durations, "loop": loop}


def frame_images(document: Document) -> list[Image.Image]:
    """The frames, all in one colour mode."""
    has_alpha = any(frame.alpha is not None for frame in document.frames)
    return [frame.image().convert("RGBA" if has_alpha else "RGB") for frame in document.frames]


def one_bit(document: Document) -> Image.Image:
    return document.picture.image().convert("1", dither=Image.Dither.NONE)


def exif_of(document: Document) -> Image.Exif:
    """The metadata as ComfyUI stores it: each entry is "name:value", in a tag that holds text."""
    exif = Image.Exif()
    exif.update(
        zip(_TEXT_TAGS, (f"{name}:{value}".encode() for name, value in document.metadata.items()), strict=False)
    )
    return exif


def dpi_option(document: Document) -> dict[str, Any]:
    return {"dpi": (document.dpi, document.dpi)} if document.dpi else {}
