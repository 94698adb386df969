"""The setting of a cut-out: the code's colours, the ground behind the subject, and the weight of the marks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..options.making import Colours
from ..picture import Pixels
from ..picture.grounds import best_ground, hides
from ..picture.masks import filled, flat, grown, over
from ..picture.palette import artwork_palette, as_colour, luma_of, named_colours, shade
from ..picture.resize import resize
from ..subject.cutout import Cutout
from ..symbol.code import Palette
from ..symbol.frame import Colour

# In modules.
_GAP = 0.15  # The subject's own margin.
_CLOSED_GAP = 2.5  # A gap in the subject gets no marks if it is narrower than this.
_PLATE = 0.9  # A plate reaches this far beyond the subject.
_FADE = 0.3  # The picture's own ground stays for this distance around the subject, and fades out over as much again.
_THIN_LINE = 0.7  # Artwork of thinner lines than this would be outweighed by the usual dots.

_LINE_INK = 0.22  # The ink around such artwork has at least this luma.

_HIDDEN = "Part of the subject hardly shows on this paper. Choose another paper, or leave it on auto."


@dataclass(frozen=True)
class Setting:
    palette: Palette
    ground: Colour
    plate: Colour | None = None  # behind the subject alone, if neither of the code's colours would show it
    notes: tuple[str, ...] = ()
    medium: str = "flat"

    @classmethod
    def of(cls, cutout: Cutout, colours: Colours) -> "Setting":
        """The ground is one of the code's two colours, so that no third colour shows."""
        outline, (ink, paper) = cutout.outline(), named_colours(colours)
        own = cutout.ground if cutout.has_own_ground else best_ground(outline)
        palette = artwork_palette(cutout.main_colours(), own, colours)
        if not (ink or paper):
            return cls(palette, own)
        grounds = [palette.paper] if palette.gradient else [palette.paper, palette.ink]
        if cutout.has_own_ground:
            grounds.sort(key=lambda colour: abs(float(luma_of(colour) - luma_of(own))))
        ground = grounds[0] if paper else best_ground(outline, grounds)
        if not hides(ground, outline) or hides(own, outline):
            return cls(palette, ground)
        return cls(palette, ground, notes=(_HIDDEN,)) if paper else cls(palette, grounds[0], plate=own)

    def for_lines(self, width: float) -> "Setting":
        """The setting for artwork whose lines are `width` modules wide. Thin ones get finer dots, in a softer ink."""
        if width >= _THIN_LINE or self.ground != self.palette.paper:
            return self
        ink = self.palette.ink
        ink = ink if self.palette.named else as_colour(shade(ink, max(float(luma_of(ink)), _LINE_INK)))
        return replace(self, palette=replace(self.palette, ink=ink), medium="line")

    def area(self, mask: np.ndarray, pitch: float) -> np.ndarray:
        """The area to lock for a subject's bool `mask`, in which a module is `pitch` pixels wide."""
        return grown(filled(mask, _CLOSED_GAP * pitch), (_GAP + _PLATE * bool(self.plate)) * pitch)

    def behind(
        self,
        frames: Iterable[tuple[Pixels, np.ndarray]],
        old: Colour,
        mask: np.ndarray,
        pitch: float,
        size: tuple[int, int],
    ) -> Iterator[Pixels]:
        """Each frame and alpha of `size`, taken off the ground `old` and put on this one. The rest is as in `area`."""
        body = filled(mask, _CLOSED_GAP * pitch)
        apart = cv2.distanceTransform((~body).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        distance = cv2.GaussianBlur(apart, (0, 0), _FADE * pitch / 2) / pitch
        near = _opacity(resize(2 - distance / _FADE, size))
        ground = flat(near, self.ground)
        if self.plate:
            inside = resize((_PLATE - distance) * pitch * len(near) / len(mask), size)
            ground = over(flat(near, self.plate), ground, _opacity(inside))
        change = cv2.subtract(ground, flat(near, old), dtype=cv2.CV_16S)
        for pixels, alpha in frames:
            showing = cv2.multiply(change, cv2.merge([255 - alpha] * 3), scale=1 / 255, dtype=cv2.CV_16S)
            yield over(cv2.add(pixels, showing, dtype=cv2.CV_8U), ground, np.maximum(alpha, near))


def _opacity(shares: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(shares.clip(0, 1), alpha=255)
