"""The sheet on which a medium redraws a picture: the picture and its masks at one pitch, whatever the canvas."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from ...picture import Pixels
from ...picture.masks import resized_mask
from ...picture.resize import resize, scaled
from ...symbol.code import Code, Surroundings
from ...symbol.frame import QUIET_ZONE
from ..backdrop import Backdrop, Paint
from .medium import Motif

PITCH = 20
"""The sheet's pixels per module."""

_MOST_SIDE = 1600  # In pixels. A symbol of a high version gets a lower pitch, since its strokes could not be seen.
_CENTRE = 0.2, 0.45  # A module's centre ends between these distances.
_USUAL_MODULES = 33


@dataclass(frozen=True, eq=False)
class Sheet:
    """Every array on it is float32 [height, width], and lengths are in modules."""

    pixels: Pixels
    motif: Motif
    modules: int  # across the symbol
    pitch: int
    kept: np.ndarray  # 1 where the picture stays as it is
    corner: tuple[int, int] = (0, 0)  # the symbol's left and top on the sheet, in modules

    @classmethod
    def of_square(cls, square: Pixels, motif: Motif, pitch: int) -> "Sheet":
        """The symbol's square alone, before its version is known."""
        size = (_USUAL_MODULES * pitch,) * 2
        kept = np.zeros(size, np.float32) if motif.kept is None else resize(motif.kept.astype(np.float32), size)
        return cls(resize(square, size), motif, _USUAL_MODULES, pitch, kept)

    @classmethod
    def of(cls, canvas: Pixels, code: Code) -> "Sheet":
        """All of the canvas that the code may change. Its edge is repeated out to a whole quiet zone."""
        n, box, (left, top, right, bottom) = code.symbol.size, np.array(code.frame.box), code.area
        pitch = PITCH if n * PITCH <= _MOST_SIDE else PITCH // 2
        margins = np.rint(np.abs(np.array(code.area) - box) / code.pitch).astype(int).clip(QUIET_ZONE)
        size = (n + margins[:2] + margins[2:]) * pitch

        def on_sheet(array: np.ndarray) -> np.ndarray:
            source = scaled(array[top:bottom, left:right], min(pitch / code.pitch, 1))
            scale = np.array([right - left, bottom - top]) / source.shape[1::-1] * pitch / code.pitch
            shift = ((left, top) - box[:2]) * pitch / code.pitch + margins[:2] * pitch + scale / 2 - 0.5
            matrix = np.c_[np.diag(scale), shift]
            return cv2.warpAffine(source, matrix, size.tolist(), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

        kept = np.zeros(size[::-1], np.float32)
        if code.keep is not None:
            kept += on_sheet(255 * resized_mask(code.keep, code.frame.size).view(np.uint8)) / 255
        sheet = cls(on_sheet(canvas), Motif(code.palette, code.priority), n, pitch, kept, tuple(margins[:2].tolist()))
        return replace(sheet, motif=sheet._motif_of(code))

    def _motif_of(self, code: Code) -> Motif:
        """The code's own masks over the symbol, and those of its surroundings over the rest of the sheet."""
        around = code.surroundings or Surroundings((0, 0, 1, 1), code.priority, code.faces, code.subject)
        start, end = (np.reshape(around.box, (2, 2)) * self.modules + self.corner) * self.pitch

        def joined(inner: np.ndarray | None, outer: np.ndarray) -> np.ndarray:
            scale = (end - start) / outer.shape[::-1]
            matrix = np.c_[np.diag(scale), start + scale / 2 - 0.5]
            whole = cv2.warpAffine(outer.astype(np.float32), matrix, self.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
            return mixed(whole, self.mask(inner), self.in_symbol)

        faces, subject = (
            None if outer is None else joined(inner, outer)
            for inner, outer in ((code.faces, around.faces), (code.subject, around.subject))
        )
        logo = self.mask(code.lock.area) if code.lock and code.lock.exact else None
        return Motif(code.palette, joined(code.priority, around.priority), faces, subject, logo)

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    @cached_property
    def x(self) -> np.ndarray:
        """[1, width]: each column's distance from the symbol's left edge."""
        return ((np.arange(self.shape[1], dtype=np.float32) + 0.5) / self.pitch - self.corner[0])[None]

    @cached_property
    def y(self) -> np.ndarray:
        """[height, 1]: each row's distance from the symbol's top edge."""
        return ((np.arange(self.shape[0], dtype=np.float32) + 0.5) / self.pitch - self.corner[1])[:, None]

    @cached_property
    def from_centre(self) -> np.ndarray:
        """The distance from the nearest module's centre."""
        return np.hypot(self.x % 1 - 0.5, self.y % 1 - 0.5)

    @cached_property
    def off_centre(self) -> np.ndarray:
        """0 at the centre of each module, where decoders sample it, and 1 towards its edges."""
        return ramp(self.from_centre, *_CENTRE)

    @property
    def in_symbol(self) -> np.ndarray:
        """1 over the symbol, and 0 around it."""
        inside = np.zeros(self.shape, np.float32)
        inside[self.around_symbol(0)] = 1
        return inside

    def around_symbol(self, margin: int = QUIET_ZONE, pitch: int | None = None) -> tuple[slice, slice]:
        """The rows and the columns of the symbol and so many modules around it, on the sheet or a copy at `pitch`."""
        pitch = pitch or self.pitch
        across, down = (slice((at - margin) * pitch, (at + self.modules + margin) * pitch) for at in self.corner)
        return down, across

    def lattice(self, spacing: float) -> np.ndarray:
        """[n, 2]: points so far apart over the whole sheet. At a spacing of 1, they are the modules' centres."""
        down, across = (np.arange(spacing / 2, side / self.pitch, spacing) for side in self.shape)
        return np.stack(np.meshgrid(across, down), -1).reshape(-1, 2) - self.corner

    def at(self, array: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The array's values at the points [n, 2]."""
        x, y = ((points + self.corner) * self.pitch).astype(int).clip(0, np.subtract(self.shape[::-1], 1)).T
        return array[y, x]

    def mask(self, over_square: np.ndarray | None) -> np.ndarray:
        """A mask of the symbol's square, with its edge repeated over the rest of the sheet. None is all zeros."""
        if over_square is None:
            return np.zeros(self.shape, np.float32)
        return self.padded(resize(over_square.astype(np.float32), (self.modules * self.pitch,) * 2), "edge")

    def padded(self, square: np.ndarray, mode: Literal["edge", "symmetric"]) -> np.ndarray:
        """An array over the symbol's square, carried on over the rest of the sheet as `np.pad` does it."""
        (down, across), (height, width) = self.around_symbol(0), self.shape
        return np.pad(square, ((down.start, height - down.stop), (across.start, width - across.stop)), mode)

    def stretched(self, mask: np.ndarray | None) -> np.ndarray:
        """One of the motif's masks at the sheet's size. None is all zeros."""
        return np.zeros(self.shape, np.float32) if mask is None else resize(mask.astype(np.float32), self.shape[::-1])

    def blurred(self, array: np.ndarray, sigma: float) -> np.ndarray:
        """A Gaussian blur. A wide one is done on a small copy, so every width takes about the same time."""
        shrink = int(sigma * self.pitch / 2)
        if shrink < 2:
            return cv2.GaussianBlur(array, (0, 0), sigma * self.pitch)
        small = cv2.GaussianBlur(scaled(array, 1 / shrink), (0, 0), sigma * self.pitch / shrink)
        return cv2.resize(small, self.shape[::-1], interpolation=cv2.INTER_LINEAR)

    def mean_nearby(self, values: np.ndarray, weights: np.ndarray, reach: float) -> np.ndarray:
        """The weighted mean of `values`, which may have channels, within about `reach`."""
        total = self.blurred(weights.astype(np.float32), reach) + 1e-4
        if values.ndim == 3:
            weights, total = cv2.merge([weights] * 3), cv2.merge([total] * 3)
        return self.blurred(values * weights, reach) / total

    def distance(self, inside: np.ndarray) -> np.ndarray:
        """The distance from the outline of a bool mask. It is negative inside."""
        away, within = (cv2.distanceTransform(side.view(np.uint8), cv2.DIST_L2, 5) for side in (~inside, inside))
        return (away - within).clip(-1e4, 1e4) / self.pitch

    def noise(self, random: np.random.Generator, size: float) -> np.ndarray:
        """Smooth noise with a deviation of about 1, in features of about that size."""
        knots = random.standard_normal([round(side / self.pitch / size) + 2 for side in self.shape], np.float32)
        return cv2.resize(knots, self.shape[::-1], interpolation=cv2.INTER_CUBIC)

    def backdrop(self, paint: Paint) -> Backdrop:
        """Paint that covers the whole sheet, as what a drawing lays under its shapes."""
        (left, top), (height, width) = self.corner, self.shape
        return Backdrop(paint, (-left, -top, width / self.pitch - left, height / self.pitch - top))


def ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 at `start` and 1 at `end`, with a smooth step between them."""
    share = ((values - start) / (end - start)).clip(0, 1)
    return share * share * (3 - 2 * share)


def mixed(start: np.ndarray | float, end: np.ndarray | float, share: np.ndarray | float) -> np.ndarray:
    return np.asarray(start + share * (end - start))
