"""A picture as a file stores it: its own colour space, bit depth, transparency and resolution."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from . import Pixels

Background = str | tuple[int, int, int]
"""A CSS colour, or its red, green and blue."""

Dpi = tuple[float, float] | None
"""Dots per inch across and down, or None if the picture has no print size."""

_STRIP_PIXELS = 1 << 19  # Large pictures are converted in strips of this many pixels, to bound the temporary arrays.
_SAME_AS_SRGB = 1  # A profile that moves no colour by more than this many levels is treated as sRGB.


def strips(height: int, width: int) -> Iterator[slice]:
    """The rows of a picture, a strip at a time."""
    rows = max(_STRIP_PIXELS // width, 1)
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))


def to_array(image: Image.Image) -> np.ndarray:
    """An 8-bit image as [height, width, channels]. `np.array` would hold two more copies while it works."""
    values = np.empty((image.height, image.width, len(image.getbands())), np.uint8)
    for rows in strips(image.height, image.width):
        values[rows] = np.atleast_3d(np.asarray(image.crop((0, rows.start, image.width, rows.stop))))
    return values


def to_image(values: np.ndarray, mode: str) -> Image.Image:
    return Image.frombuffer(mode, values.shape[1::-1], np.ascontiguousarray(values), "raw", mode, 0, 1)  # type: ignore[arg-type]


def eight_bit(values: np.ndarray) -> np.ndarray:
    return values if values.dtype == np.uint8 else (values >> 8).astype(np.uint8)


def largest_difference(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each pixel of two uint8 RGB arrays, the largest difference in any channel."""
    difference = np.maximum(one, other) - np.minimum(one, other)
    return np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2])  # `max` is far slower.


@dataclass(frozen=True)
class ColourSpace:
    """What a file's values mean. Conversions take and give 8-bit arrays of [height, width, channels]."""

    mode: str = "RGB"  # RGB, L or CMYK
    profile: bytes | None = None  # ICC

    @classmethod
    def of(cls, mode: str, profile: bytes | None) -> "ColourSpace":
        """Like a viewer, ignore a profile that is broken or is meant for other channels."""
        try:
            if profile:
                _transform(mode, profile, to_srgb=True)
        except ImageCms.PyCMSError:
            return cls(mode)
        return cls(mode, profile or None)

    @property
    def is_srgb(self) -> bool:
        return self.mode == "RGB" and (self.profile is None or _matches_srgb(self.profile))

    def to_srgb(self, values: np.ndarray) -> Pixels:
        if self.is_srgb:
            return values
        pixels = np.empty((*values.shape[:2], 3), np.uint8)
        for rows in strips(*values.shape[:2]):
            image = to_image(values[rows], self.mode)
            if self.profile:
                image = _transform(self.mode, self.profile, to_srgb=True).apply(image)
            pixels[rows] = np.asarray(image.convert("RGB"))
        return pixels

    def from_srgb(self, pixels: Pixels) -> np.ndarray:
        if self.is_srgb:
            return pixels
        if self.profile:
            return to_array(_transform(self.mode, self.profile, to_srgb=False).apply(to_image(pixels, "RGB")))
        if self.mode == "L":
            return to_array(to_image(pixels, "RGB").convert("L"))
        # Pillow would print black as 100% of three inks. This puts all the grey on the black plate.
        brightest = pixels.max(-1, keepdims=True)
        inks = (brightest - pixels) * (255 / np.maximum(brightest, 1, dtype=np.float32))
        return np.concatenate([inks.round().astype(np.uint8), 255 - brightest], axis=-1)


@lru_cache(maxsize=8)
def _transform(mode: str, profile: bytes, *, to_srgb: bool) -> ImageCms.ImageCmsTransform:
    own, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
    if to_srgb:
        return ImageCms.buildTransform(own, srgb, mode, "RGB")
    black_point_compensation = 0x2000  # Pillow's name for this flag differs between the supported versions.
    intent = ImageCms.Intent.RELATIVE_COLORIMETRIC
    return ImageCms.buildTransform(srgb, own, "RGB", mode, intent, black_point_compensation)  # type: ignore[arg-type]


@lru_cache(maxsize=8)
def _matches_srgb(profile: bytes) -> bool:
    levels = np.linspace(0, 255, 9).astype(np.uint8)
    colours = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    shown = to_array(_transform("RGB", profile, to_srgb=True).apply(to_image(colours, "RGB")))
    return bool(np.abs(shown.astype(int) - colours).max() <= _SAME_AS_SRGB)


@dataclass(frozen=True, eq=False)
class Raster:
    values: np.ndarray  # uint8 or uint16, [height, width, channels]
    space: ColourSpace = ColourSpace()
    alpha: np.ndarray | None = None  # [height, width], of the same type as `values`
    dpi: Dpi = None

    @property
    def is_deep(self) -> bool:
        """Whether it has 16 bits a channel."""
        return self.values.dtype == np.uint16

    @property
    def channels(self) -> np.ndarray:
        """The values, with alpha as the last channel if there is one."""
        return self.values if self.alpha is None else np.dstack([self.values, self.alpha])

    def shown(self, background: Background = "white") -> Pixels:
        """As a viewer shows it. For opaque 8-bit sRGB, that is `values` itself and not a copy."""
        pixels = self.space.to_srgb(eight_bit(self.values))
        if self.alpha is None:
            return pixels
        page = Image.new("RGB", pixels.shape[1::-1], background)
        page.paste(to_image(pixels, "RGB"), mask=to_image(eight_bit(self.alpha), "L"))
        return to_array(page)

    def in_eight_bits(self) -> "Raster":
        alpha = None if self.alpha is None else eight_bit(self.alpha)
        return replace(self, values=eight_bit(self.values), alpha=alpha)

    def in_srgb(self) -> "Raster":
        """Untagged RGB. Only a conversion that needs no colour management keeps 16 bits."""
        if self.space.is_srgb:
            return replace(self, space=ColourSpace())
        if self.space == ColourSpace("L"):
            return replace(self, values=self.values.repeat(3, axis=-1), space=ColourSpace())
        narrow = self.in_eight_bits()
        return replace(narrow, values=self.space.to_srgb(narrow.values), space=ColourSpace())

    def image(self) -> Image.Image:
        """As an 8-bit Pillow image. The profile and the DPI are not attached."""
        return to_image(self.in_eight_bits().channels, self.space.mode + "A" * (self.alpha is not None))
