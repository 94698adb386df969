"""The verdict on any picture: what it reads as, and how well it stands up to simulated photographs."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ...picture import Pixels
from ...progress import Progress, silent
from ...symbol.code import Code
from ..decode.baseline import passes
from ..decode.camera import DARK_PAGE, LIGHT_PAGE, Shot, photograph, to_grey
from ..decode.decoders import Decoder, Read, available
from ..decode.reading import framed, read_anywhere

if TYPE_CHECKING:
    from .diagnosis import Diagnosis

PASS_SCORE = 0.4

_WIDTHS = (165, 250, 390, 600)  # camera pixels across the code, from far away to filling the frame
_LEAST_PITCH = 3.6  # a larger version is taken to be printed larger
_CLOSE_PITCH = 6  # and not to be approached beyond this


@dataclass(frozen=True, eq=False)
class Report:
    ok: bool  # it reads as one text, the expected one if given, with a score of at least PASS_SCORE
    text: str | None  # what it reads as
    score: float  # reads in simulated photographs, as a share of a plain code's
    decoders: dict[str, float]  # each decoder that ran, and its own share
    read_by: tuple[str, ...]  # the decoders that read the picture itself
    problem: str | None  # why it is not ok
    _subject: tuple[Pixels, str | None, Code | None] = field(repr=False)

    @cached_property
    def diagnosis(self) -> "Diagnosis | None":
        """Wrong and weak modules, error correction left, and an overlay. None if no symbol can be made out."""
        from .diagnosis import diagnose

        return diagnose(*self._subject)

    def as_dict(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("ok", "text", "score", "decoders", "read_by", "problem")}


def examine(pixels: Pixels, text: str | None = None, code: Code | None = None, progress: Progress = silent) -> Report:
    """Report on a picture that should read as `text`, or as `code`, whose canvas it is, or as anything."""
    expected = code.text if code else text
    grey = to_grey(pixels)
    reads = {name: read_anywhere(decoder, grey) for name, decoder in available().items()}
    every = [read for found in reads.values() for read in found]
    best = next((read for read in every if read.text == expected), every[0] if every else None)
    shares = dict.fromkeys(reads, 0.0)
    if best:
        shares = shares_read(grey, best, available(), progress)
    score = _score(shares) if best and expected in (None, best.text) else 0.0
    read_by = tuple(name for name, found in reads.items() if best and any(read.text == best.text for read in found))
    # Decoders guess the charset of a foreign code differently, so only one decoder's word counts for "several".
    several = any(len({read.text for read in found}) > 1 for found in reads.values())
    problem = _problem(best, expected, several, score)
    progress(1)
    return Report(
        problem is None, best.text if best else None, score, shares, read_by, problem, (pixels, expected, code)
    )


def shares_read(
    grey: np.ndarray, read: Read, decoders: dict[str, Decoder], progress: Progress = silent
) -> dict[str, float]:
    """For each decoder, the simulated photographs that it reads of the code at `read`, as a share of a plain code's."""
    grey, pitch = framed(grey, read), read.pitch
    shots = _shots(max(grey.shape) / pitch)
    outcomes: dict[str, list[bool | None]] = {name: [] for name in decoders}
    for index, shot in enumerate(shots):
        photo = photograph(grey, pitch, shot)
        for name, decoder in decoders.items():
            outcomes[name].append(passes(decoder, photo, shot, read.text, read.modules))
        progress(index / len(shots))
    fair = {name: [passed for passed in tried if passed is not None] for name, tried in outcomes.items()}
    return {name: round(sum(tried) / len(tried), 3) for name, tried in fair.items() if tried}


def _shots(across: float) -> list[Shot]:
    pitches = [
        max(width / across, least)
        for width, least in zip(_WIDTHS, np.linspace(_LEAST_PITCH, _CLOSE_PITCH, 4), strict=True)
    ]
    views = product(pitches, ((8, LIGHT_PAGE), (15, DARK_PAGE), (30, LIGHT_PAGE), (33, DARK_PAGE)))
    return [Shot(round(pitch, 1), tilt, page, seed=100 + index) for index, (pitch, (tilt, page)) in enumerate(views)]


def _score(shares: dict[str, float]) -> float:
    """OpenCV counts for less: it is far stricter than the decoders that apps are built on."""
    weights = [0.25 if name == "opencv" else 1 for name in shares]
    return round(float(np.average(list(shares.values()), weights=weights)), 3) if shares else 0.0


def _problem(read: Read | None, expected: str | None, several: bool, score: float) -> str | None:
    if read is None:
        return "No decoder can read it."
    if expected not in (None, read.text):
        return "It reads as another text."
    if several:
        return "It holds more than one code."
    return "It reads in too few simulated photographs." if score < PASS_SCORE else None
