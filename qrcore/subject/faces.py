"""Finding faces with YuNet, and masks of their skin and features."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from ..errors import require_choice
from ..picture import Mask, Pixels
from ..picture.memo import remembered
from ..picture.resize import scaled
from ..threads import opencv_silenced
from .polygons import polygon_mask
from .thumbnail import thumbnail

Part = Literal["head", "features"]

_MODEL = Path(__file__).parent / "weights" / "yunet.onnx"
# Each pass is a thumbnail's side and the border added around it. The first finds faces down to about 4% of the
# picture's side. The second finds close-ups, which the network recognises only when they are small and surrounded.
_PASSES = ((384, 0), (96, 32))
_SMALL_PICTURE = 256  # A picture smaller than this is doubled first, which places the landmarks better.
_SMALLEST_FACE = 8  # The network finds no face that is fewer pixels across than this.
_STRIDE = 32  # The network takes sides that are multiples of this.
_SMALLEST_INPUT = 64  # With a shorter side, some versions of OpenCV 4 return hundreds of false faces.
_MIN_SCORE = 0.78  # A lower score finds more blurred and turned faces, and more animals and patterns too.
# A real face that covers much of the picture scores high. A weak one of that size is a flower or an animal.
_MIN_SCORE_BY_AREA = (0.04, 0.12, 0.5), (_MIN_SCORE, 0.87, 0.89)
_SAME_FACE_OVERLAP = 0.3  # Two boxes whose intersection over union passes this show the same face.

_HEAD_SCALE = 1.06  # The head's outline is this much larger than the detector's box.
_HEAD_SQUARENESS = 2.6  # The exponent of the outline's superellipse: 2 is an ellipse, and more fills the corners.
_FOREHEAD = 0.05  # The outline is raised by this share of the box's height, since the box can stop below the hairline.
_FEATURE_RADIUS = 0.14  # The features reach this share of the face's size beyond the landmarks.

_detector_lock = threading.Lock()  # A detector keeps its buffers between calls, so only one thread may use it.


@dataclass(frozen=True)
class Face:
    """A face. Its coordinates are shares of the picture's width and height, and can lie a little outside 0..1."""

    box: tuple[float, float, float, float]  # left, top, right, bottom
    landmarks: tuple[tuple[float, float], ...]  # (x, y) of both eyes, the nose's tip and both corners of the mouth
    score: float  # the detector's confidence, in 0..1
    aspect: float  # the picture's width divided by its height

    @property
    def area(self) -> float:
        """The share of the picture that the box covers."""
        left, top, right, bottom = self.box
        return (right - left) * (bottom - top)

    def mask(self, size: tuple[int, int], part: Part = "head") -> Mask:
        """Return a mask of the whole picture at `size` (width, height) that is 1 on `part` and 0 elsewhere.

        "head" is all the facial skin, and "features" is the eyes, nose and mouth.
        """
        return face_mask([self], size, part)

    def outline(self, part: Part) -> np.ndarray:
        """Return the corners [n, 2] of a convex polygon around `part`, as shares of the picture's sides."""
        require_choice("part", part, ("head", "features"))
        angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
        circle = np.c_[np.cos(angles), np.sin(angles)]
        corners = np.reshape(self.box, (2, 2))
        if part == "head":
            corners[0, 1] -= _FOREHEAD * (corners[1, 1] - corners[0, 1])
            superellipse = np.sign(circle) * np.abs(circle) ** (2 / _HEAD_SQUARENESS)
            return corners.mean(0) + superellipse * _HEAD_SCALE * (corners[1] - corners[0]) / 2
        radii = _FEATURE_RADIUS * np.sqrt(self.area * np.array([1 / self.aspect, self.aspect]))
        discs = np.array(self.landmarks)[:, None] + circle * radii
        return cv2.convexHull(discs.reshape(-1, 2).astype(np.float32))[:, 0]


def face_mask(faces: Sequence[Face], size: tuple[int, int], part: Part = "head") -> Mask:
    """Return one mask of `part` of all the `faces`, as `Face.mask` does for one."""
    return polygon_mask((face.outline(part) * size for face in faces), size)


def find_faces(pixels: Pixels) -> list[Face]:
    """Return the roughly upright faces in a picture of any size, the largest first."""
    small = scaled(pixels, 2) if max(pixels.shape[:2]) < _SMALL_PICTURE else pixels
    return _faces_in(thumbnail(small, _PASSES[0][0]), pixels.shape[1] / pixels.shape[0])


@remembered
def _faces_in(small: Pixels, aspect: float) -> list[Face]:
    found = []
    for side, border in _PASSES:
        small = thumbnail(small, side)
        found.append(_detect(small, border))
    rows = np.concatenate(found)
    distinct = cv2.dnn.NMSBoxes(rows[:, :4].tolist(), rows[:, -1].tolist(), 0, _SAME_FACE_OVERLAP)
    faces = [_face(rows[index].tolist(), aspect) for index in distinct]
    faces = [face for face in faces if face.score >= np.interp(face.area, *_MIN_SCORE_BY_AREA)]
    return sorted(faces, key=lambda face: -face.area)


def _face(row: list[float], aspect: float) -> Face:
    left, top, width, height, *landmarks, score = row
    points = tuple(zip(landmarks[::2], landmarks[1::2], strict=True))
    return Face((left, top, left + width, top + height), points, score, aspect)


def _detect(pixels: Pixels, border: int) -> np.ndarray:
    """Return a row for each face: x, y, width, height, five landmarks and the score, in shares of the sides."""
    size = np.array(pixels.shape[1::-1])
    if size.min() < _SMALLEST_FACE:
        return np.empty((0, 15))
    input_size = np.maximum(np.ceil((size + 2 * border) / _STRIDE) * _STRIDE, _SMALLEST_INPUT)
    right, bottom = input_size - size - border
    padded = cv2.copyMakeBorder(pixels, border, int(bottom), border, int(right), cv2.BORDER_CONSTANT)
    with _detector_lock:
        _, rows = _detector(padded.shape[1], padded.shape[0]).detect(cv2.cvtColor(padded, cv2.COLOR_RGB2BGR))
    if rows is None:
        return np.empty((0, 15))
    points = rows[:, :-1].reshape(-1, 7, 2) - border
    points[:, 1] += border  # The second pair is the box's size, which the border does not move.
    return np.c_[(points / size).reshape(-1, 14), rows[:, -1]]


@lru_cache(maxsize=6)
def _detector(width: int, height: int) -> "cv2.FaceDetectorYN":
    """Return a detector for one input size. Resizing a detector costs as much as running it."""
    settings = ((width, height), _MIN_SCORE, _SAME_FACE_OVERLAP)
    if cv2.__version__.startswith("4.8."):  # This version can load the model only from a path.
        return cv2.FaceDetectorYN.create(str(_MODEL), "", *settings)
    # The model is passed as bytes because OpenCV cannot open paths beyond ASCII on Windows.
    model, no_config = np.fromfile(_MODEL, np.uint8), np.empty(0, np.uint8)
    with opencv_silenced():  # OpenCV 5 warns of a target that we never set.
        return cv2.FaceDetectorYN.create("onnx", model, no_config, *settings)
