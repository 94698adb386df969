"""Simulated photographs: what a phone's camera would hand its decoder. No phone was used to make or tune them."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...picture import Pixels
from ...picture.resize import scaled

LIGHT_PAGE, DARK_PAGE = 0.9, 0.1  # luma of what lies around the picture

_FRAME = 1.5  # the camera's frame, in picture widths
_DISTANCE = 3.5  # from the lens, in picture widths
_FLARE = 0.02  # stray light, which keeps black from being black


@dataclass(frozen=True)
class Shot:
    pitch: float  # camera pixels per module: 3 is far away, 15 fills the frame
    tilt: float = 0  # degrees off the page's axis
    page: float = LIGHT_PAGE
    blur: float = 0.7  # the lens, in camera pixels
    exposure: float = 0.75
    dot_gain: float = 0  # printing: how much more of the paper a 50% tint covers
    contrast: float = 1  # printing: the share of the tonal range that the paper keeps
    seed: int = 0  # direction of the tilt, roll, uneven light, noise


def to_grey(pixels: Pixels) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def printed(tones: np.ndarray, dot_gain: float, contrast: float) -> np.ndarray:
    """Tones in 0..1 after ink has spread, most in the mid-tones, on paper whose black is not black."""
    spread = (tones - 4 * dot_gain * tones * (1 - tones)).clip(0, 1)
    return 0.7 * (1 - contrast) + contrast * spread


def photograph(grey: np.ndarray, pitch: float, shot: Shot) -> np.ndarray:
    """A photograph of `grey`, a uint8 picture with `pitch` pixels per module."""
    rng = np.random.default_rng(shot.seed)
    tones = printed(np.linspace(0, 1, 256), shot.dot_gain, shot.contrast)
    # Optics mix light, not sRGB values. Shrinking to the camera's scale first keeps the warp from aliasing.
    light = scaled(cv2.LUT(grey, (tones**2.2).astype(np.float32)), shot.pitch / pitch)
    height, width = light.shape
    frame = max(round(_FRAME * max(width, height)), 16)
    warp = _view(width, height, frame, shot.tilt, rng)
    light = cv2.warpPerspective(light, warp, (frame, frame), borderValue=shot.page**2.2)
    light = cv2.GaussianBlur(light, (0, 0), max(shot.blur**2 - 0.1, 0.1) ** 0.5)  # the warp has blurred a little
    down, across = (np.linspace(-slope, slope, frame, dtype=np.float32) for slope in rng.uniform(-0.12, 0.12, 2))
    light = (light + _FLARE) * (shot.exposure * (1 + down[:, None]) * (1 + across))
    seen = cv2.addWeighted(
        light.clip(0, 1) ** (1 / 2.2), 255, rng.standard_normal(light.shape, np.float32), 2.5, 0, dtype=cv2.CV_8U
    )
    return through_jpeg(seen, 85)


def through_jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))


def _view(width: int, height: int, frame: int, tilt: float, rng: np.random.Generator) -> np.ndarray:
    """The homography of a pinhole camera that looks at the picture's middle."""
    axis, roll = rng.uniform(0, 2 * np.pi), rng.uniform(-0.25, 0.25)
    lean = cv2.Rodrigues(np.radians(tilt) * np.array([np.cos(axis), np.sin(axis), 0]))[0]
    turn = cv2.Rodrigues(np.array([0, 0, roll]))[0] @ lean
    distance = _DISTANCE * max(width, height)
    middle = frame / 2 + rng.uniform(-1, 1, 2)
    lens = np.array([[distance, 0, middle[0]], [0, distance, middle[1]], [0, 0, 1]])
    return lens @ np.c_[turn[:, :2], (0, 0, distance)] @ np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
