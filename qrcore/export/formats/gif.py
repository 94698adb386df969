"""GIF. All frames share one palette and are not dithered, so a pixel that does not change keeps its colour."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
from PIL import Image

from ...picture import Pixels
from ...picture.raster import to_image
from ..document import Document
from .pillow import animation_options, read

__all__ = ["read", "write"]

_QUANTISER = Image.Quantize.MAXCOVERAGE  # It keeps small bright details, such as stars.
_TRANSPARENT = 255  # the index in a GIF's palette, which leaves 255 for colours
_PALETTE_SAMPLES = 24_000  # The palette is fitted to this many pixels, taken from all frames.
_SETTLED = 500  # It is refined by k-means until fewer than this many of them change their colour.
_EXACT_COLOURS, _EXACT_SHARE = 16, 0.004  # Up to this many colours stay exact, if each covers this share of pixels.
_TICK = 10  # milliseconds


def write(document: Document, file: BinaryIO) -> None:
    shown = [frame.shown(document.background) for frame in document.frames]
    palette, exact = _palette(shown)
    images, is_transparent = [], False
    for frame, pixels in zip(document.frames, shown, strict=True):
        indices = np.array(to_image(pixels, "RGB").quantize(palette=palette, dither=Image.Dither.NONE))
        packed = _packed(pixels)
        for index, colour in enumerate(exact):  # Pillow looks colours up at 6 bits a channel, and can miss these.
            indices[packed == colour] = index
        if frame.alpha is not None and frame.alpha.min() < 128:
            indices[frame.alpha < 128], is_transparent = _TRANSPARENT, True
        images.append(to_image(indices, "P"))
        images[-1].putpalette(_filled(palette))
    options = animation_options(images, document, _TICK)
    if plays := options.get("loop"):  # A GIF counts the plays after the first, and has no count if there are none.
        options["loop"] = plays - 1 or None
    if is_transparent:
        options |= {"transparency": _TRANSPARENT, "disposal": 2}
    images[0].save(file, "GIF", optimize=not is_transparent, **options)


def _palette(frames: Sequence[Pixels]) -> tuple[Image.Image, np.ndarray]:
    """An image that carries the palette, and its first colours, which are the commonest in the frames."""
    random, each = np.random.default_rng(0), _PALETTE_SAMPLES // len(frames)
    flat = (frame.reshape(-1, 3) for frame in frames)
    samples = np.concatenate([pixels[random.integers(len(pixels), size=each)] for pixels in flat])
    packed = _packed(samples)
    colours, first, counts = np.unique(packed, return_index=True, return_counts=True)
    common = np.argsort(-counts)[:_EXACT_COLOURS]
    common = common[counts[common] >= _EXACT_SHARE * len(samples)]
    entries, rest = samples[first[common]].ravel().tolist(), samples[~np.isin(packed, colours[common])]
    if len(rest):
        fitted = to_image(rest[None], "RGB").quantize(_TRANSPARENT - len(common), _QUANTISER, _SETTLED)
        entries += fitted.getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette(entries[: 3 * _TRANSPARENT])
    return palette, colours[common]


def _filled(palette: Image.Image) -> bytes:
    return bytes(palette.getpalette() or ()).ljust(3 * 256, b"\0")


def _packed(pixels: Pixels) -> np.ndarray:
    """Each colour as one number."""
    return pixels[..., 0].astype(np.uint32) << 16 | pixels[..., 1].astype(np.uint32) << 8 | pixels[..., 2]
