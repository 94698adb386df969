"""The colours of a print: one ink on its paper, or a key ink and a few of the picture's own over a wash of its hues."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...options.making import Colours
from ...picture import Pixels
from ...picture.palette import as_colour, is_inverted, luma_of, named_colours, photograph_palette, shade
from ...picture.resize import resize
from ...symbol.code import Palette
from ...symbol.frame import Colour
from ..outlines import Shape
from .exposure import Exposure
from .sheet import Sheet, mixed
from .tints import KEY_LUMA, tints
from .tracing import trace

_PAPER = "#faf6ec"  # The paper of a picture in colour, unless the user names one.
_KEY_CHROMA = 0.1  # The most that the key ink may span across its channels.
_SAMPLES = 32  # Its tint is taken from a copy of this size.
_MOST_INKS = 6
_SAME_INK = 18  # Colours within this many levels share an ink.
_HATCHING = 28  # Where two inks meet, they interlock along the strokes, over colours about this many levels apart.
_OVERLAP = 0.03  # An ink reaches this much further into the field than the key ink under it, which hides that.


@dataclass(frozen=True, eq=False)
class Inks:
    dark: np.ndarray  # over the sheet: the luma of the darker of ink and paper
    light: np.ndarray
    wash: Pixels  # what lies under the ink, at any resolution
    colours: tuple[Colour, ...]  # of the inks. The first is the key ink, of the patterns and the lines
    areas: tuple[np.ndarray, ...] = ()  # for each further ink: a field over the sheet that is positive where it is used

    @classmethod
    def of(
        cls, sheet: Sheet, exposure: Exposure, pictured: np.ndarray, levels: np.ndarray | float = 0.5, leeway: float = 1
    ) -> "Inks":
        """`pictured` is 1 where the sheet shows the picture, and 0 on its border and its patterns.

        `levels` are the screen's, and `leeway` is as for `tints`.
        """
        palette, size = sheet.motif.palette, sheet.shape[::-1]
        if palette.exact:
            dark, light = (
                np.full(sheet.shape, luma, np.float32)
                for luma in sorted(luma_of(np.array([palette.ink, palette.paper])))
            )
            return cls(dark, light, np.array([[palette.paper]], np.uint8), (palette.ink,))
        wash, wanted = tints(sheet, exposure, pictured, leeway)
        wash = cv2.convertScaleAbs(mixed(np.array(palette.paper, np.float32), resize(wash, size), pictured[..., None]))
        inks = _few(wanted, palette.ink)
        errors = np.stack([cv2.GaussianBlur(np.linalg.norm(wanted - ink, axis=2), (0, 0), 1) for ink in inks])
        not_key = np.minimum(0.45 - exposure.lines, sheet.blurred(pictured, 0.1) - 0.45)
        lumas = luma_of(inks).astype(np.float32)
        leads = (resize(errors[:at].min(0) - errors[at], size) for at in range(1, len(inks)))
        areas = tuple(np.minimum(lead / _HATCHING + 0.5 - levels, not_key) for lead in leads)
        dark = np.where(not_key > 0, resize(lumas[errors.argmin(0)], size), lumas[0])
        return cls(
            dark, cv2.cvtColor(wash, cv2.COLOR_RGB2GRAY) / np.float32(255), wash, tuple(map(as_colour, inks)), areas
        )

    def shapes(self, sheet: Sheet, inked: np.ndarray) -> tuple[Shape, ...]:
        """`inked` is positive where there is ink. The key ink goes under all of it, so that no hairline shows."""
        fields = [inked, *(np.minimum(inked + _OVERLAP, area) for area in self.areas)]
        traced = (Shape(trace(sheet, field), colour) for field, colour in zip(fields, self.colours, strict=True))
        return tuple(shape for shape in traced if shape.contours)


def print_palette(square: Pixels, colours: Colours) -> Palette:
    """With a named ink, or on a dark or a transparent paper, the palette is exact. The print then has one ink."""
    ink, paper = named_colours(colours)
    palette = photograph_palette(square, colours if ink or paper else replace(colours, paper=_PAPER))
    palette = replace(palette, asked=colours)
    if not ink and not is_inverted(palette):  # The key ink is a deep tint of the picture's own colours.
        colours_used = resize(square, (_SAMPLES, _SAMPLES)).reshape(-1, 3)
        tint = np.average(colours_used, 0, np.ptp(colours_used, axis=1) * (1 - luma_of(colours_used)) ** 4 + 1e-3)
        palette = replace(palette, ink=as_colour(shade(tint, KEY_LUMA, _KEY_CHROMA)))
    if ink and not paper and not is_inverted(palette):
        return replace(palette, paper=(255, 255, 255))
    return replace(palette, exact=bool(ink) or is_inverted(palette) or palette.transparent, named=bool(ink or paper))


def _few(wanted: np.ndarray, key: Colour) -> np.ndarray:
    """[inks, 3]: the `key` ink, and others for the `wanted` colours. Each starts at one that is still unmatched."""
    samples, inks = wanted[::3, ::3].reshape(-1, 3), np.array([key], np.float32)
    for _ in range(_MOST_INKS - 1):
        errors = np.linalg.norm(samples[:, None] - inks, axis=2).min(1)
        worst = np.argsort(errors)[len(errors) * 99 // 100]
        if errors[worst] < _SAME_INK:
            break
        inks = np.r_[inks, samples[worst][None]]
        nearest = np.linalg.norm(samples[:, None] - inks, axis=2).argmin(1)
        for index in np.unique(nearest[nearest > 0]):
            inks[index] = samples[nearest == index].mean(0)
    return inks
