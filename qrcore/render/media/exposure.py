"""Exposing a picture for a medium, as an illustrator would: the subject stands clear of a quieter ground."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from ...picture import LUMA
from ...picture.memo import memos
from ...picture.resize import resize
from .outline import subject_distance
from .sheet import Sheet, mixed, ramp

_SMOOTHING = 0.12, 44  # Noise is smoothed away within this many modules, across steps of up to this many levels.
_HUE_WEIGHT = 0.5  # This share of the hue difference between subject and ground is added to their tone difference.
_DISTINCT = 0.2  # Hue is left out if their lumas already differ by this much.
_EQUALISED = 0.7  # The share by which tones are spread evenly.
_LEAST_RANGE = 0.3  # A picture with a narrower range of luma is stretched only as if it had this one.

_OWN_EXPOSURE = 0.6  # The share by which the subject is exposed for itself.
_CLARITY, _CLARITY_REACH = 0.9, 1.4  # Its differences from the mean within this many modules grow by this share.
_SHADOWS = 0.8  # Its tones are raised to this power, which opens the shadows.
_MIDDLE_TONES, _BOLDNESS = (0.17, 0.67), 0.3  # These tones are spread from black to white, by this share.
_FACE_QUANTILES, _FACE_RANGE = (0.04, 0.6), (0.1, 0.95)  # These quantiles of a face's tones are moved to these tones.
_LOGO_TONES = -0.05, 1.02  # A cut-out's black and white are moved to these tones, so that both are solid.
_DARKEST_CHANNEL = 0.25  # This share of its tone is that of its darkest channel, so that yellow shows in one ink.

# A ground that is nearly paper or nearly ink carries the code in a few clean strokes. A middle grey would be mottled.
_GROUND_SPLIT, _GROUND_TONES = (0.25, 0.65), (0.05, 0.95)  # Broad tones go from the first range towards the second,
_GROUND_PUSH = 0.65  # by this share.
_GROUND_GRAIN, _GROUND_DETAIL = 0.3, 0.45  # Of its detail that is finer than this many modules, it keeps this share.

_LINE_WIDTHS = 0.05, 0.1, 0.2  # A line is darker at one of these scales than at the next: on a face, and elsewhere.
_LINE_STEPS = 0.014, 0.075  # Over this range of that difference, a line goes from unseen to solid.
_GROUND_LINES = 0.4  # The ground's lines count this much.
_SHORTEST_LINE = 0.7  # Except on a face, a line of fewer modules would be a speck.
_OUTLINE, _AIR = 0.15, 1.0  # The width of the subject's outline, and of the clear space around it.
_DARK_AIR = 0.25, 0.45  # That space is dark if the subject is lighter than its ground by about this much.
_SUBJECT_PRIORITY = 0.8  # Its outline and its faces come first.


@dataclass(frozen=True, eq=False)
class Exposure:
    """Each covers the sheet, in 0..1."""

    colours: np.ndarray  # [height, width, 3]: the picture without its noise
    tone: np.ndarray  # 1 is the paper
    lines: np.ndarray  # the picture's own dark lines, and the subject's outline
    subject: np.ndarray
    inside: np.ndarray  # bool: within the subject's outline
    fine: np.ndarray  # faces and a cut-out, which get finer strokes
    priority: np.ndarray


_memo_of = memos(3)  # The solver has a sheet of its own, and a portrait may be drawn in two versions.


def expose(sheet: Sheet) -> Exposure:
    """It does not depend on the medium, the colours or the text, so a picture is exposed once for all of them."""
    motif = sheet.motif
    memo = _memo_of(sheet.pixels, motif.priority, motif.faces, motif.subject, motif.logo)
    if (key := (sheet.modules, sheet.corner)) not in memo:
        memo[key] = _exposure(sheet)
    return memo[key]


def _exposure(sheet: Sheet) -> Exposure:
    reach, levels = _SMOOTHING[0] * sheet.pitch, _SMOOTHING[1]
    colours = cv2.bilateralFilter(sheet.pixels, 2 * round(reach) + 1, levels, reach) / np.float32(255)
    faces = sheet.blurred(sheet.stretched(sheet.motif.faces), 0.35)
    logo = ramp(sheet.blurred(sheet.stretched(sheet.motif.logo), 0.35), 0.1, 0.4)
    fine = np.maximum(faces, logo)
    salient = sheet.stretched(sheet.motif.priority)
    away, certain = subject_distance(sheet, colours)
    subject = np.maximum(ramp(away, _OUTLINE, -_OUTLINE) * mixed(0.6, 1, certain), salient**2)
    subject = np.maximum(subject, fine)

    grey = _grey(sheet, colours, subject)
    plain = _levelled(grey, grey[sheet.around_symbol(0)])
    figure, around = _figure(sheet, grey, plain, subject, faces), sheet.mean_nearby(plain, 1 - subject, 1.5)
    tone = mixed(_ground(sheet, plain, around), figure, subject)
    # A cut-out keeps its own tones, and gets no outline. Either would spoil its lettering.
    own = mixed(grey, reduce(np.minimum, cv2.split(colours)), _DARKEST_CHANNEL)
    tone = mixed(tone, mixed(*_LOGO_TONES, own), logo * (1 - faces))

    air = ramp(away, _AIR, _AIR / 3) * (away > 0) * certain * (1 - logo)
    lines = _lines(sheet, tone, mixed(_GROUND_LINES, 1, np.maximum(subject, salient)), fine) * (1 - air)
    outline = ramp(np.abs(away), _OUTLINE, _OUTLINE / 3) * certain * (1 - logo)
    tone = mixed(tone, 1 - ramp(sheet.mean_nearby(tone, subject, 1) - around, *_DARK_AIR), air).clip(0, 1)
    priority = np.maximum(
        np.maximum(_SUBJECT_PRIORITY * subject, fine), certain * ramp(np.abs(away - _AIR / 4), 1.5, 0.7)
    )
    return Exposure(colours, tone, np.maximum(lines, outline), subject, away < 0, fine, priority)


def _lines(sheet: Sheet, tone: np.ndarray, weight: np.ndarray, fine: np.ndarray) -> np.ndarray:
    narrow, middle, broad = (sheet.blurred(tone, width) for width in _LINE_WIDTHS)
    lines = ramp(weight * mixed(broad - middle, middle - narrow, fine), *_LINE_STEPS)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((lines > 0.25).view(np.uint8))
    is_long = boxes[:, 2:4].max(1) >= _SHORTEST_LINE * sheet.pitch
    return lines * np.maximum(is_long.take(labels), fine)


def _grey(sheet: Sheet, colours: np.ndarray, subject: np.ndarray) -> np.ndarray:
    """Luma, plus the hue in which the subject differs from its ground. So red on grey does not merge."""
    sample, weights = (resize(array[sheet.around_symbol(0)], (32, 32)) for array in (colours, subject))
    step = np.average(sample, (0, 1), weights + 1e-3) - np.average(sample, (0, 1), 1.001 - weights)
    lighter, hue = float(step @ LUMA), step - step.mean()
    weight = np.copysign(_HUE_WEIGHT * max(1 - abs(lighter) / _DISTINCT, 0), lighter)
    return cv2.transform(colours, (LUMA + weight * hue / (np.linalg.norm(hue) + 0.05))[None])


def _levelled(grey: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Stretched over the range of `sample`, and partly equalised."""
    knots = np.quantile(sample.ravel()[::17], np.linspace(0.01, 0.99, 9))
    own, table = knots[-1] - knots[0], np.linspace(-0.5, 1.5, 512)
    span = max(own, _LEAST_RANGE)
    start = knots[0] * (1 - (span - own) / max(1 - own, 1e-3))  # A narrow range keeps its place: white stays white.
    # The ranks rise smoothly, since a plain area has many equal tones, which must not be spread into noise.
    ranks = (1 / (1 + np.exp((knots - table[:, None]) / (0.08 * span)))).mean(1)
    curve = mixed((table - start) / span, ranks, _EQUALISED * own / span).astype(np.float32)
    return curve.take(((grey + 0.5) * 256).astype(np.int32), mode="clip")


def _figure(sheet: Sheet, grey: np.ndarray, plain: np.ndarray, subject: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """The tones of the subject. Each face is exposed for itself, with the light on it made more even."""
    tone = mixed(plain, _levelled(grey, grey[subject >= subject.max() / 2]), _OWN_EXPOSURE)
    tone = tone.clip(0) ** _SHADOWS
    tone += _CLARITY * (tone - sheet.blurred(tone, _CLARITY_REACH))
    tone = mixed(tone, ramp(tone, *_MIDDLE_TONES), _BOLDNESS)
    count, parts = cv2.connectedComponents((faces > 0.01).view(np.uint8))
    even = grey - 0.4 * sheet.mean_nearby(grey, faces, 1.5) if count > 1 else grey
    for part in (parts == index for index in range(1, count)):
        low, high = np.quantile(even[part & (faces >= faces[part].max() / 2)], _FACE_QUANTILES).tolist()
        exposed = mixed(*_FACE_RANGE, (even[part] - low) / max(high - low, _LEAST_RANGE / 2))
        tone[part] = mixed(tone[part], exposed, faces[part])
    return tone


def _ground(sheet: Sheet, tone: np.ndarray, around: np.ndarray) -> np.ndarray:
    """The tones of the ground, whose mean nearby is `around`."""
    levels = cv2.convertScaleAbs(tone.clip(0, 1), alpha=255)
    calm = cv2.medianBlur(levels, 2 * round(_GROUND_GRAIN * sheet.pitch) + 1) / np.float32(255)
    push = mixed(*_GROUND_TONES, ramp(around, *_GROUND_SPLIT)) - around
    return mixed(calm, tone, _GROUND_DETAIL) + _GROUND_PUSH * push
