"""Filling shapes into a picture in the picture's own colour space, as a press would."""

from dataclasses import replace

import numpy as np

from ..picture.palette import as_colour
from ..picture.raster import Raster, strips
from .document import Document
from .formats.svg import painted
from .inks import ink_values
from .paths import without_seams
from .shapes import colours_of, recoloured


def filled(document: Document) -> Raster:
    """A copy of the document's picture with its shapes over it."""
    picture, shapes = document.picture, without_seams(document.shapes)
    values, (width, height) = picture.values.copy(), document.size
    alpha = None if picture.alpha is None else picture.alpha.copy()
    inks = {one: ink_values(one, picture.space, document.palette) for one in colours_of(*shapes)}
    for first in range(0, values.shape[2], 3):  # The rasteriser knows only RGB, so it draws three channels at a time.
        channels = values[..., first : first + 3]
        in_channels = {one: as_colour(np.resize(255 * shares[first : first + 3], 3)) for one, shares in inks.items()}
        layer = [recoloured(shape, in_channels.__getitem__) for shape in shapes]
        image = painted(layer, document.size, document.origin, document.pitch)
        for rows in strips(height, width):
            strip = np.array(image.crop((0, rows.start, width, rows.stop)))
            if alpha is not None and picture.alpha is not None:
                top, cover = np.iinfo(alpha.dtype).max, strip[..., 3] / np.float32(255)
                total = cover + (1 - cover) * picture.alpha[rows] / top
                alpha[rows], strip[..., 3] = (top * total).round(), (strip[..., 3] / total.clip(1e-6)).round()
            _blend(channels[rows], strip)
    return replace(picture, values=values, alpha=alpha)


def _blend(values: np.ndarray, layer: np.ndarray) -> None:
    """Put an 8-bit RGBA layer over up to three channels of 8 or 16 bits, in place."""
    alpha, per_level = layer[..., 3].astype(np.uint32), np.iinfo(values.dtype).max // 255
    clear, weight = 255 - alpha, alpha * per_level
    for channel in range(values.shape[2]):
        values[..., channel] = (values[..., channel] * clear + layer[..., channel] * weight + 127) // 255
