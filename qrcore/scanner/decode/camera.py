"""Simulated photographs: what a phone's camera would hand to its decoder.

The ranges of blur, noise, exposure and shadow come from photographs of printed codes among zxing-cpp's samples.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeVar

import cv2
import numpy as np

from ...picture import Pixels
from ...picture.resize import resize, scaled

if TYPE_CHECKING:
    from torch import Tensor

_Tones = TypeVar("_Tones", np.ndarray, "Tensor")

LIGHT_PAGE, DARK_PAGE = 0.9, 0.1  # luma of what lies around the picture

_GAMMA = 2.2
_FRAME = 1.3  # the camera's frame, in picture widths
_DISTANCE = 3.5  # from the lens, in picture widths
_MOST_ROLL = 0.2  # radians about the lens's axis
_FLARE = 0.02  # stray light, as a share of white
_LIGHT_SLOPE = 0.12  # the most that even light varies from the frame's middle to its edge
_PENUMBRA = 0.11  # the width of a shadow's edge, in frames
_NOISE_TILE = 384  # pixels
_LIFTED_BLACK = 0.7  # the share of a print's lost tonal range that is lost at the dark end
_WARP_VARIANCE = 0.1  # the blur that warping adds, in square pixels
_SHADOW_OFFSET = 0.1  # the furthest that a shadow's edge lies from the middle, in frames


@dataclass(frozen=True)
class Shot:
    """The conditions of one photograph."""

    pitch: float  # camera pixels per module: 3 is far away, 15 fills the frame
    tilt: float = 0  # degrees off the page's axis
    page: float = LIGHT_PAGE
    blur: float = 0.7  # of the lens, in camera pixels
    exposure: float = 0.75  # the light from white paper, where 1 saturates the sensor
    dot_gain: float = 0  # in print: how much more of the paper a 50% tint covers
    contrast: float = 1  # in print: the share of the tonal range that the paper keeps
    seed: int = 0  # chooses the direction of the tilt and the light, the roll and the noise
    shadow: float = 0  # the share of the light that a hand or phone blocks, over about half of the code
    noise: float = 2.5  # its standard deviation, in grey levels
    grain: float = 0  # the radius of the noise in camera pixels. A phone's processing makes neighbours alike


def to_grey(pixels: Pixels) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def printed(tones: _Tones, dot_gain: float, contrast: float) -> _Tones:
    """Tones in 0..1 as printed: ink spreads, most of all in the mid-tones, and black is only dark grey."""
    spread = (tones - 4 * dot_gain * tones * (1 - tones)).clip(0, 1)
    return _LIFTED_BLACK * (1 - contrast) + contrast * spread


def photograph(grey: np.ndarray, pitch: float, shot: Shot) -> np.ndarray:
    """A photograph of `grey`, a uint8 picture with `pitch` pixels per module."""
    size = max(round(grey.shape[1] * shot.pitch / pitch), 1), max(round(len(grey) * shot.pitch / pitch), 1)
    warp, lighting, noise = _conditions(*size, shot)
    # Optics mix light, not sRGB values. Shrinking to the camera's scale first keeps the warp from aliasing.
    light = cv2.LUT(grey, _light_of_levels(shot.dot_gain, shot.contrast))
    while len(light) >= 3 * size[1]:  # OpenCV halves much faster than it shrinks by any other factor.
        light = cv2.resize(light, (max(light.shape[1] // 2, 1), len(light) // 2), interpolation=cv2.INTER_LINEAR)
    light = cv2.warpPerspective(resize(light, size), warp, noise.shape, borderValue=shot.page**_GAMMA)
    light = cv2.GaussianBlur(light, (0, 0), max(shot.blur**2 - _WARP_VARIANCE, _WARP_VARIANCE) ** 0.5)
    light = (light + _FLARE) * lighting
    return cv2.addWeighted(light.clip(0, 1) ** (1 / _GAMMA), 255, noise, shot.noise, 0, dtype=cv2.CV_8U)


@lru_cache(maxsize=32)
def _conditions(width: int, height: int, shot: Shot) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The homography, the lighting and the noise of a shot, for a picture of this size in the camera's pixels."""
    rng, frame = np.random.default_rng(shot.seed), max(round(_FRAME * max(width, height)), 16)
    return _view(width, height, frame, shot.tilt, rng), _lighting(frame, shot, rng), _noise(frame, shot.grain, rng)


@cache
def _light_of_levels(dot_gain: float, contrast: float) -> np.ndarray:
    return (printed(np.linspace(0, 1, 256), dot_gain, contrast) ** _GAMMA).astype(np.float32)


def reduced(grey: np.ndarray, factor: float) -> np.ndarray:
    """`grey` shrunk as a lens would shrink it, by averaging light. Photographs of the copy are quicker to take."""
    if factor >= 1:
        return grey
    light = scaled(cv2.LUT(grey, (65535 * np.linspace(0, 1, 256) ** _GAMMA).astype(np.uint16)), factor)
    return cv2.convertScaleAbs((light / np.float32(65535)) ** (1 / _GAMMA), alpha=255)


def _lighting(frame: int, shot: Shot, rng: np.random.Generator) -> np.ndarray:
    """The light that falls on each pixel of the frame: a gentle slope, and a shadow with a soft straight edge."""
    y, x = np.mgrid[-0.5:0.5:32j, -0.5:0.5:32j]
    down, across = rng.uniform(-2 * _LIGHT_SLOPE, 2 * _LIGHT_SLOPE, 2)
    direction, offset = rng.uniform(0, 2 * np.pi), rng.uniform(-_SHADOW_OFFSET, _SHADOW_OFFSET)
    depth = x * np.cos(direction) + y * np.sin(direction) - offset
    lit = 1 - shot.shadow * (1 + np.tanh(depth / (2 * _PENUMBRA))) / 2
    return cv2.resize((shot.exposure * (1 + down * y + across * x) * lit).astype(np.float32), (frame, frame))


def _noise(frame: int, grain: float, rng: np.random.Generator) -> np.ndarray:
    """Noise with a standard deviation of 1. Cutting it from a stored tile is much quicker than drawing it."""
    rows, columns = (np.arange(start, start + frame) for start in rng.integers(_NOISE_TILE, size=2))
    return _noise_tile(grain).take(rows, 0, mode="wrap").take(columns, 1, mode="wrap")


@cache
def _noise_tile(grain: float) -> np.ndarray:
    noise: np.ndarray = np.random.default_rng(0).standard_normal((_NOISE_TILE, _NOISE_TILE), np.float32)
    noise = cv2.GaussianBlur(noise, (0, 0), grain) if grain else noise
    return noise / noise.std()


def _view(width: int, height: int, frame: int, tilt: float, rng: np.random.Generator) -> np.ndarray:
    """The homography of a pinhole camera that looks at the picture's middle."""
    axis, roll = rng.uniform(0, 2 * np.pi), rng.uniform(-_MOST_ROLL, _MOST_ROLL)
    lean = cv2.Rodrigues(np.radians(tilt) * np.array([np.cos(axis), np.sin(axis), 0]))[0]
    turn = cv2.Rodrigues(np.array([0, 0, roll]))[0] @ lean
    distance = _DISTANCE * max(width, height)
    middle = frame / 2 + rng.uniform(-1, 1, 2)
    lens = np.array([[distance, 0, middle[0]], [0, distance, middle[1]], [0, 0, 1]])
    return lens @ np.c_[turn[:, :2], (0, 0, distance)] @ np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
