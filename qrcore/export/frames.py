"""Writing animations as APNG, WebP or GIF. A still GIF is an animation of one frame."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from ..picture import Pixels
from ..picture.animation import Animation
from ..picture.encoding import WEBP_OPTIONS, exif_resolution, png_text
from ..picture.raster import Background, Raster, to_image

# The first keeps small bright details, such as stars. The second is tried if a frame does not scan with the first.
GIF_QUANTISERS = (Image.Quantize.MAXCOVERAGE, Image.Quantize.MEDIANCUT)

_TRANSPARENT = 255  # the index in a GIF's palette, which leaves 255 for colours
_PALETTE_SAMPLES = 24_000  # The palette is fitted to this many pixels, taken from all frames.
_SETTLED = 500  # It is refined by k-means until fewer than this many of them change their colour.
_EXACT_COLOURS, _EXACT_SHARE = 16, 0.004  # Up to this many colours stay exact, if each covers this share of pixels.
_GIF_TICK = 10  # milliseconds
_SHORTEST_GIF_FRAME = 20  # milliseconds. Browsers show a shorter frame for a tenth of a second.


def write_lossless(
    rasters: Iterable[Raster], timing: Animation, file: BinaryIO, kind: str, metadata: Mapping[str, str] | None
) -> None:
    """APNG or WebP. Lossy WebP would make still areas flicker."""
    mode, images, dpi = "RGBA" if timing.transparent else "RGB", [], None
    for raster in rasters:
        images.append(raster.image().convert(mode))
        dpi = raster.dpi
    options: dict[str, Any] = {"pnginfo": png_text(metadata), "dpi": dpi, "compress_level": 1}
    if kind == "WEBP":
        options = WEBP_OPTIONS | exif_resolution(dpi) | {"kmin": 0, "kmax": 0, "background": (0, 0, 0, 0)}
    plays = 1 if timing.plays is None else timing.plays
    durations = _whole(timing.durations, 1)
    images[0].save(file, kind, save_all=True, append_images=images[1:], duration=durations, loop=plays, **options)


def write_gif(
    rasters: Iterable[Raster], timing: Animation, file: BinaryIO, background: Background, quantiser: Image.Quantize
) -> None:
    """All frames share one palette and are not dithered, so a pixel that does not change keeps its colour."""
    palette, exact = _palette(timing.frames, quantiser)
    images, is_transparent = [], False
    for raster in rasters:
        pixels = raster.shown(background)
        indices = np.array(to_image(pixels, "RGB").quantize(palette=palette, dither=Image.Dither.NONE))
        packed = _packed(pixels)
        for index, colour in enumerate(exact):  # Pillow looks colours up at 6 bits a channel, and can miss these.
            indices[packed == colour] = index
        if raster.alpha is not None and raster.alpha.min() < 128:
            indices[raster.alpha < 128], is_transparent = _TRANSPARENT, True
        images.append(to_image(indices, "P"))
        images[-1].putpalette(_filled(palette))
    options: dict[str, Any] = {} if timing.plays is None else {"loop": timing.plays}
    if is_transparent:
        options |= {"transparency": _TRANSPARENT, "disposal": 2}
    if len(images) > 1:
        options["duration"] = _whole([max(time, _SHORTEST_GIF_FRAME) for time in timing.durations], _GIF_TICK)
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], optimize=not is_transparent, **options)


def _whole(durations: Sequence[float], tick: int) -> list[int]:
    """Durations in whole ticks. The times at which frames end are rounded, so that the error does not add up."""
    ends = np.round(np.cumsum([0, *durations]) / tick)
    return (np.diff(ends).clip(1) * tick).astype(int).tolist()


def _palette(frames: Sequence[Pixels], quantiser: Image.Quantize) -> tuple[Image.Image, np.ndarray]:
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
        fitted = to_image(rest[None], "RGB").quantize(_TRANSPARENT - len(common), quantiser, _SETTLED)
        entries += fitted.getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette(entries[: 3 * _TRANSPARENT])
    return palette, colours[common]


def _filled(palette: Image.Image) -> bytes:
    return bytes(palette.getpalette() or ()).ljust(3 * 256, b"\0")


def _packed(pixels: Pixels) -> np.ndarray:
    """Each colour as one number."""
    return pixels[..., 0].astype(np.uint32) << 16 | pixels[..., 1].astype(np.uint32) << 8 | pixels[..., 2]
