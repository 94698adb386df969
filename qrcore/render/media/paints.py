"""Mixing paints: a colour is lightened and darkened as a painter would, and not with white or black."""

import numpy as np

from ...picture import Pixels
from ...picture.palette import luma_of, shade
from ...picture.resize import resize
from ...symbol.code import Palette
from .sheet import mixed

_SAMPLES = 16  # The picture's palette is a grid of this many colours across.
_SAME_TONE, _SAME_HUE = 0.1, 30  # A colour of the palette may serve within this much luma, and these levels of chroma.
_BORROWED = 0.45  # A colour that moves far takes this share of its hue from the palette.
_FAR = 0.25  # That is a move of this much luma.
_MOST_GAIN = 2.5  # Light makes a dark colour stronger, up to this many times, and not greyer.
_OWN_TINT = 0.35  # A finder's paint takes this share of its colour from the picture, unless the ink was named.
_ALIGNMENT_TONES = 0.76, 0.22  # An alignment pattern is at least this light, and this dark.
_PAPER_GRAIN, _INK_GRAIN = 0.012, 0.025  # Their pieces differ by up to this much luma.


def repainted(colours: np.ndarray, tones: np.ndarray, picture: Pixels) -> np.ndarray:
    """`colours`, [n, 3] in 0..255, with these lumas."""
    own = luma_of(colours)
    far = ((tones - own) / _FAR)[:, None]
    # A glaze deepens a colour as more coats of it would, so that yellow turns to amber and not to olive.
    coats = (np.log(tones.clip(0.02, 0.98)) / np.log(own.clip(0.02, 0.98))).clip(0.6, 2.5)
    glazed = 255 * (colours.clip(1, 250) / 255) ** coats[:, None]
    glazed *= (tones / luma_of(glazed)).clip(1, _MOST_GAIN)[:, None]
    palette = resize(picture, (_SAMPLES, _SAMPLES)).reshape(-1, 3).astype(np.float32)
    hues, wanted = (one - 255 * luma_of(one)[:, None] for one in (palette, glazed))
    apart = (wanted**2).sum(1)[:, None] - 2 * wanted @ hues.T + (hues**2).sum(1)
    weights = np.exp(-apart / _SAME_HUE**2 / 2 - ((tones[:, None] - luma_of(palette)) / _SAME_TONE) ** 2 / 2)
    weights *= np.ptp(hues, axis=1) / _SAME_HUE  # A painter would rather take a colour than a grey.
    borrowed = (weights @ hues + wanted) / (weights.sum(1, keepdims=True) + 1)
    return shade(128 + wanted + _BORROWED * np.abs(far).clip(max=1) * (borrowed - wanted), tones)


def pattern_paints(
    colours: np.ndarray, palette: Palette, inks: np.ndarray, in_frame: np.ndarray, grain: np.ndarray
) -> list[np.ndarray]:
    """The colours of each piece where it lies on the paper, and on its `inks`. `grain` varies them, from -1 to 1.

    Pieces that lie `in_frame` can meet only an alignment pattern, which is painted in shades of their own `colours`.
    """
    tinted = mixed(inks, colours, 0 if palette.exact or palette.finder_ink else _OWN_TINT)
    paper = shade(palette.paper, luma_of(palette.paper) + _PAPER_GRAIN * grain)
    ink = shade(tinted, luma_of(inks) + _INK_GRAIN * (1 + grain))
    if not palette.exact:
        own, (light, dark) = luma_of(colours[in_frame]), _ALIGNMENT_TONES
        for paint, tone in ((paper, own.clip(min=light)), (ink, own.clip(max=dark))):
            paint[in_frame] = shade(colours[in_frame], tone + _INK_GRAIN * grain[in_frame])
    return [paper, ink]
