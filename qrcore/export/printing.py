"""`qrcore.print_advice`: how large to print a code, from simulated photographs of the print."""

import math
import re
from dataclasses import asdict, dataclass, replace

import numpy as np

from ..errors import QrError, require_range
from ..options.export import Prepress
from ..picture import Pixels
from ..picture.files import PictureSource, open_picture
from ..progress import Progress, silent
from ..scanner.decode.camera import DARK_PAGE, LIGHT_PAGE, Shot, photograph, reduced, to_grey
from ..scanner.decode.decoders import texts, zxing
from ..scanner.decode.reading import framed, read_anywhere
from ..symbol.stream import clean_text
from .lines import thinnest_line

Length = str | float
"""A number of millimetres, or a string with its unit: "40mm", "4 cm", "1.5in", "2m", "6ft"."""

MM_PER_INCH = 25.4
_UNITS = {"mm": 1, "cm": 10, "m": 1000, "in": MM_PER_INCH, '"': MM_PER_INCH, "ft": 12 * MM_PER_INCH}
_WIDTHS = (1, 20_000)
_BLEEDS = (0, 50)
_DISTANCES = (100, 200_000)  # a phone does not focus much nearer
_USUAL_DISTANCE = 300  # millimetres, as for a phone in the hand

_CAMERA_PIXELS, _CAMERA_DEGREES = 1920, 65  # across a phone's main camera, as video, without zoom
_FOCAL_LENGTH = _CAMERA_PIXELS / 2 / math.tan(math.radians(_CAMERA_DEGREES / 2))
# An office printer on plain paper, photographed indoors with a slightly shaking hand. Coated stock does better.
_PRINT = Shot(0, blur=1.0, dot_gain=0.18, contrast=0.85, noise=3.5, grain=0.7)
_LEAST_MODULE = 0.5  # millimetres: a module needs three dots of a 150-line screen to print in its own tone
ASSUMPTIONS = (
    f"Simulated: a camera of {_CAMERA_PIXELS} px over {_CAMERA_DEGREES} degrees without zoom, "
    f"{_PRINT.dot_gain:.0%} dot gain, modules of at least {_LEAST_MODULE} mm."
)

_PITCHES = np.geomspace(3, 12, 16)  # the camera pixels per module to try, in steps of 10%
_VIEWS = [(tilt, page) for tilt in (30, 20, 10, 0) for page in (DARK_PAGE, LIGHT_PAGE)]
_MISSES = 1  # views that may fail, since a phone tries many frames
_STREAK = 3  # pitches in a row that must read, so that one lucky size does not count


@dataclass(frozen=True)
class PrintAdvice:
    """Widths are those of the whole picture. The last three fields are None if it scans in print at no size."""

    width_mm: float | None
    distance_mm: float
    dpi: float | None  # the resolution at which the picture prints `width_mm` wide. None too for vectors
    smallest_width_mm: float | None  # the narrowest print that scans from `distance_mm`
    farthest_mm: float | None  # the range of a print `width_mm` wide. None too if its modules are too small to print
    thinnest_line_mm: float | None = None  # of a picture in one ink, at `width_mm` or else at the smallest width

    @property
    def ok(self) -> bool:
        """Whether it scans from that distance at that width, or at some width if none was given."""
        return self.smallest_width_mm is not None and (self.width_mm or math.inf) >= self.smallest_width_mm

    @property
    def conclusion(self) -> str:
        if self.smallest_width_mm is None:
            return "It does not scan in print at any size. Make or repair it at robustness 0.9."
        distance = spelled(self.distance_mm)
        lines = [f"The smallest print that scans from {distance} is {spelled(self.smallest_width_mm)} wide."]
        if self.width_mm:
            verdict = f"{'scans' if self.ok else 'does NOT scan'} from {distance}"
            reach = f"its range is {spelled(self.farthest_mm)}" if self.farthest_mm else "its modules are too small"
            dpi = f" ({self.dpi:.0f} dpi)" if self.dpi else ""
            lines.insert(0, f"Printed {spelled(self.width_mm)} wide{dpi}, it {verdict}: {reach}.")
        if self.thinnest_line_mm:
            width = spelled(self.width_mm or self.smallest_width_mm)
            lines.append(f"At {width}, its thinnest line or gap is about {self.thinnest_line_mm:g} mm wide.")
        return "\n".join(lines)

    @property
    def summary(self) -> str:
        return f"{self.conclusion}\n{ASSUMPTIONS}"

    def as_dict(self) -> dict[str, object]:
        return {"ok": self.ok, **asdict(self), "summary": self.summary}


def print_advice(
    picture: PictureSource,
    width: Length | None = None,
    distance: Length | None = None,
    text: str | None = None,
    *,
    progress: Progress = silent,
) -> PrintAdvice:
    """Whether a picture printed `width` wide scans from `distance` (30 cm by default), and as `text` if given."""
    width_mm, distance_mm = print_lengths(width, distance)
    pixels = open_picture(picture)
    return advice_at(measure(pixels, None if text is None else clean_text(text), progress), width_mm, distance_mm)


@dataclass(frozen=True)
class Legibility:
    """The measurements of a picture that advice for any width and distance is calculated from."""

    width: int  # in pixels
    pitch: float | None = None  # its pixels per module
    least_pitch: float | None = None  # the fewest camera pixels per module at which its print reads
    thinnest_line: float | None = None  # in modules, if it is in one ink


def may_be_too_small(module_mm: float) -> bool:
    """Whether `measure` could find that a print needs larger modules than these, to scan from the usual distance."""
    return module_mm < _PITCHES[-1] * _USUAL_DISTANCE / _FOCAL_LENGTH


def measure(pixels: Pixels, text: str | None = None, progress: Progress = silent) -> Legibility:
    """Photograph the print from nearer and nearer. Only zxing-cpp reads, so the advice is the same on every machine."""
    grey, width = to_grey(pixels), pixels.shape[1]
    read = next((read for read in read_anywhere(zxing, grey) if text in (None, read.text)), None)
    if read is None:
        return Legibility(width)
    grey, pitch = framed(grey, read), read.pitch
    shrink = min(2 * _PITCHES[-1] / pitch, 1)  # finer detail would only slow the shots
    line = thinnest_line(grey, pitch)
    grey, streak = reduced(grey, shrink), 0
    for index, tried in enumerate(_PITCHES):
        streak = streak + 1 if _reads(grey, pitch * shrink, float(tried), read.text) else 0
        progress((index + 1) / len(_PITCHES))
        if streak == _STREAK:
            return Legibility(width, pitch, float(_PITCHES[index + 1 - _STREAK]), line)
    return Legibility(width, pitch)


def _reads(grey: np.ndarray, pitch: float, camera_pitch: float, text: str) -> bool:
    misses = 0
    for seed, (tilt, page) in enumerate(_VIEWS):
        shot = replace(_PRINT, pitch=camera_pitch, tilt=tilt, page=page, seed=200 + seed)
        misses += text not in texts(zxing, photograph(grey, pitch, shot))
        if misses > _MISSES:
            return False
    return True


def advice_at(picture: Legibility, width_mm: float | None, distance_mm: float = _USUAL_DISTANCE) -> PrintAdvice:
    dpi = picture.width * MM_PER_INCH / width_mm if width_mm else None
    if picture.pitch is None or picture.least_pitch is None:
        return PrintAdvice(width_mm, distance_mm, dpi, None, None)
    modules = picture.width / picture.pitch
    smallest = _rounded(modules * max(picture.least_pitch * distance_mm / _FOCAL_LENGTH, _LEAST_MODULE), up=True)
    module, farthest = (width_mm or 0) / modules, None
    if module >= _LEAST_MODULE:
        farthest = module * _FOCAL_LENGTH / picture.least_pitch
        # Both figures are rounded to the safe side, but never so far that they contradict `ok`.
        smallest = min(smallest, width_mm or 0) if farthest >= distance_mm else smallest
        farthest = max(_rounded(farthest, up=False), distance_mm * (farthest >= distance_mm))
    line = picture.thinnest_line and float(f"{picture.thinnest_line * (width_mm or smallest) / modules:.2g}")
    return PrintAdvice(width_mm, distance_mm, dpi, smallest, farthest, line)


def _rounded(length: float, up: bool) -> float:
    """Round to two significant figures, since the simulation is no more exact than that."""
    step = 10 ** max(math.floor(math.log10(length)) - 1, 0)
    return float((math.ceil if up else math.floor)(length / step) * step)


def print_lengths(width: Length | None, distance: Length | None) -> tuple[float | None, float]:
    """The width and the distance in millimetres. A length that is out of range is refused."""
    return (
        None if width is None else print_width(width),
        _USUAL_DISTANCE if distance is None else _millimetres("The scanning distance", distance, *_DISTANCES),
    )


def print_width(width: Length) -> float:
    return _millimetres("The print width", width, *_WIDTHS)


def bleed_width(prepress: Prepress) -> float:
    return _millimetres("The bleed", prepress.bleed or 0, *_BLEEDS)


def _millimetres(name: str, length: Length, low: float, high: float) -> float:
    if not isinstance(length, str):
        require_range(f"{name} in mm", length, low, high)
        return float(length)
    # A comma before three digits is refused, since it could be a decimal point or mark thousands.
    found = re.fullmatch(r"(\d*\.?\d+|\d+,\d{1,2})\s*(\D+)", length.strip().lower())
    if not found or found[2] not in _UNITS:
        raise QrError(f"{name} cannot be {length!r}. Give a number and a unit (mm, cm, m, in or ft), such as 40mm.")
    value = round(float(found[1].replace(",", ".")) * _UNITS[found[2]], 6)
    if not low <= value <= high:
        raise QrError(f"{name} cannot be {length!r}. Give from {spelled(low)} to {spelled(high)}.")
    return value


def spelled(millimetres: float) -> str:
    unit = "mm" if millimetres < 100 else "cm" if millimetres < 1000 else "m"
    return f"{millimetres / _UNITS[unit]:.4g} {unit}"
