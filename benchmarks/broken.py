"""Broken picture codes: four encoders' symbols, put faintly and off-centre into a picture in six ways.

They stand in for what diffusion tools make. No trained model made any of them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import segno
import zxingcpp

from qrcore.picture import Pixels
from qrcore.picture.resize import resize
from qrcore.scanner.decode.camera import to_grey
from qrcore.symbol import qart
from qrcore.symbol.frame import Box, region
from qrcore.symbol.layout import LEVELS, Role, layout
from qrcore.symbol.stream import smallest_version

_FINE = 12  # pixels a module, at which a symbol is drawn before it is scaled


@dataclass(frozen=True, eq=False)
class Broken:
    pixels: Pixels
    text: str
    box: Box
    modules: np.ndarray  # as shown, True = dark


def through_jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))


def _by_segno(text: str, level: str, under: Pixels) -> np.ndarray:
    return np.array(segno.make_qr(text, error=level).matrix, bool)


def _by_zxing(text: str, level: str, under: Pixels) -> np.ndarray:
    made = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, ec_level=level)
    return np.array(made.to_image(scale=1, add_quiet_zones=False)) < 128


def _by_opencv(text: str, level: str, under: Pixels) -> np.ndarray:
    settings = cv2.QRCodeEncoder.Params()
    settings.correction_level = LEVELS.index(level)
    return cv2.QRCodeEncoder.create(settings).encode(text)[2:-2, 2:-2] < 128


def _by_qart(text: str, level: str, under: Pixels) -> np.ndarray:
    """This package's solver, at level L, with padding that follows the picture."""
    plan = layout(smallest_version(text, "L") + 1, "L")
    grey = resize(to_grey(under).astype(np.float32), plan.roles.shape)
    return qart.solve(text, plan, cv2.GaussianBlur(grey, (0, 0), 4) - grey).modules


ENCODERS: dict[str, Callable[[str, str, Pixels], np.ndarray]] = {
    "segno": _by_segno,
    "zxing-cpp": _by_zxing,
    "opencv": _by_opencv,
    "ours": _by_qart,
}
WAYS = ("blend", "blurred", "soft light", "dots", "patchy", "jpeg")


def random_link(rng: np.random.Generator) -> str:
    return "https://example.com/" + "".join(rng.choice(list("abcdefghijkmnpqrstuvwxyz0123456789"), rng.integers(2, 10)))


def break_into(picture: Pixels, encoder: str, way: str, rng: np.random.Generator, strength: float = 1) -> Broken:
    """A code of a random link and level over 65-85% of the picture, at about 20% opacity times `strength`."""
    side = round(rng.uniform(0.65, 0.85) * min(picture.shape[:2]))
    left, top = (int(rng.integers(side // 14, length - side - side // 14 + 1)) for length in picture.shape[1::-1])
    box, text = (left, top, left + side, top + side), random_link(rng)
    modules = ENCODERS[encoder](text, str(rng.choice(LEVELS)), picture[region(box)])
    if encoder != "ours":  # Our solver has chosen its own turn.
        modules = np.rot90(modules, rng.integers(4))
    return Broken(put(picture, modules, box, way, strength * rng.uniform(0.15, 0.25), rng), text, box, modules)


def put(picture: Pixels, modules: np.ndarray, box: Box, way: str, opacity: float, rng: np.random.Generator) -> Pixels:
    """The picture with `modules` in `box`, and no quiet zone."""
    under, n = picture[region(box)].astype(np.float32) / 255, len(modules)
    light = np.kron(~modules, np.ones((_FINE, _FINE), np.float32))
    cover = np.full_like(light, opacity)
    if way == "blurred":
        light, cover = cv2.GaussianBlur(light, (0, 0), 0.3 * _FINE), 1.5 * cover
    elif way == "dots":
        dot = cv2.circle(np.zeros((_FINE, _FINE), np.float32), (_FINE - 1,) * 2, round(0.6 * _FINE), 1, -1, shift=1)
        cover *= 1.5 * np.maximum(np.tile(dot, (n, n)), np.kron(_finders(modules), np.ones_like(dot)))
    elif way == "patchy":  # Outlines wander and the strength varies, as in a diffusion model's work.
        rows, columns = np.indices(light.shape, np.float32) + [0.1 * _FINE * _noise(n, 2, rng) for _ in range(2)]
        light = cv2.GaussianBlur(
            cv2.remap(light, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), (0, 0), 2
        )
        cover *= (1.6 + 0.9 * _noise(n, 4, rng)).clip(0)
    light, cover = (resize(layer, under.shape[1::-1])[..., None] for layer in (light, cover.clip(0, 1)))
    if way == "soft light":
        light, cover = np.where(light > 0.5, under**0.5, under**2), 2.5 * cover
    result = picture.copy()
    result[region(box)] = (255 * (under + cover * (light - under))).round().clip(0, 255)
    return through_jpeg(result, 50) if way == "jpeg" else result


def _finders(modules: np.ndarray) -> np.ndarray:
    """1 over the three finders and their separators."""
    finder, covered = layout(1, "L").blanks[0, :8, :8], np.zeros(modules.shape, np.float32)
    for turn in range(4):
        np.rot90(covered, turn)[:8, :8] = (np.rot90(modules, turn)[:8, :8] == finder).all()
    return covered


def _noise(modules: int, grain: int, rng: np.random.Generator) -> np.ndarray:
    """A smooth field of about unit spread that changes every `grain` modules."""
    coarse = rng.standard_normal((modules // grain,) * 2, np.float32)
    return cv2.resize(coarse, (modules * _FINE,) * 2, interpolation=cv2.INTER_CUBIC)


POSES = ("mirrored", "inverted", "turned", "perspective", "stretched", "mirrored, inverted and turned")


def posed(picture: Pixels, pose: str) -> Pixels:
    """The picture as an artist might have drawn its code: flipped, light on dark, at an angle, or on a wall."""
    picture = picture[:, ::-1] if "mirrored" in pose else picture
    picture = 255 - picture if "inverted" in pose else picture
    height, width = picture.shape[:2]
    if "turned" in pose:
        picture = cv2.copyMakeBorder(picture, *(max(width, height) // 5,) * 4, cv2.BORDER_REPLICATE)
        height, width = picture.shape[:2]
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), 33, 1)
        picture = cv2.warpAffine(picture, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
    elif pose == "perspective":
        square, wall = np.float32([[(0, 0), (1, 0), (1, 1), (0, 1)], [(0, 0), (0.95, 0.1), (0.95, 0.88), (0, 1)]])
        tilt = cv2.getPerspectiveTransform(*np.float32([square, wall] * np.array([width, height])))
        picture = cv2.warpPerspective(picture, tilt, (width, height), borderMode=cv2.BORDER_REPLICATE)
    elif pose == "stretched":
        picture = resize(picture, (round(1.25 * width), height))
    return np.ascontiguousarray(picture)


DECOYS = ("picture", "random modules", "stripes", "noise", "flat")


def decoy(picture: Pixels, kind: str, rng: np.random.Generator) -> Pixels:
    """A picture that holds no text. Some kinds have a code's patterns, to tempt a decoder into a guess."""
    if kind == "picture":
        return picture
    if kind == "noise":
        return resize(rng.integers(0, 256, (40, 40, 3), np.uint8), picture.shape[1::-1])
    plan, side = layout(int(rng.integers(1, 5)), str(rng.choice(LEVELS))), 3 * min(picture.shape[:2]) // 4
    # True patterns and format information, around data that is random, the mask itself (all zeros), or blank.
    blank = plan.blanks[rng.integers(8)]
    data = {"random modules": rng.random(blank.shape) < 0.5, "stripes": blank, "flat": False}[kind]
    modules = np.where(plan.roles == Role.DATA, data, blank)
    return put(picture, modules, (side // 6, side // 6, side // 6 + side, side // 6 + side), "blend", 0.7, rng)
