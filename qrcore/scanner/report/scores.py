"""Scores: the share of simulated photographs that decoders read, out of those in which they read a plain code.

On a screen, that code has the same version. On paper, where the width is what limits a code, it is the smallest one
that holds the text, and both are printed equally wide.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ...errors import QrError
from ...progress import Progress, silent
from ...symbol.stream import smallest_version
from ...threads import cores
from ..decode.camera import Shot
from ..decode.decoders import Decoder, Read, opencv, zxing
from ..decode.photographs import Photographs
from ..decode.shots import PAPER_SHOTS, SCREEN_SHOTS

_PAPER_WEIGHT = 1 / 3  # of the overall score

# OpenCV is far stricter than the decoders that apps are built on, and so slow that it gets only small shots.
_OPENCV_WEIGHT = 0.25
_OPENCV_SHOTS = tuple(shot for shot in SCREEN_SHOTS if shot.pitch < 5)

Outcomes = dict[str, dict[Shot, bool]]
"""For each decoder, whether it read the code in each shot. Shots in which it misses a plain code too are left out."""


@dataclass(frozen=True)
class Scores:
    overall: float
    screen: float  # in the shots of a screen or a good print
    paper: float  # in the shots of a small print in poor light
    decoders: dict[str, float]  # each decoder's own score
    unable: tuple[str, ...]  # the decoders that do not count, because they cannot read even a plain code of this kind


def scores_of(grey: np.ndarray, read: Read, decoders: Mapping[str, Decoder], progress: Progress = silent) -> Scores:
    """How well the code at `read` scans. Any decoders may be given, so that benchmarks can add their own."""
    outcomes = _outcomes(grey, read, decoders, progress)
    weights = {name: _OPENCV_WEIGHT if decoder is opencv else 1 for name, decoder in decoders.items()}

    def share(shots: Sequence[Shot], weights: Mapping[str, float]) -> float:
        tried = [(outcomes[name][shot], weights[name]) for name in weights for shot in shots if shot in outcomes[name]]
        return round(sum(hit * weight for hit, weight in tried) / (sum(weight for _, weight in tried) or 1), 3)

    def overall(weights: Mapping[str, float]) -> float:
        return round(
            (1 - _PAPER_WEIGHT) * share(SCREEN_SHOTS, weights) + _PAPER_WEIGHT * share(PAPER_SHOTS, weights), 3
        )

    each = {
        name: share(_OPENCV_SHOTS, {name: 1}) if decoders[name] is opencv else overall({name: 1}) for name in decoders
    }
    unable = tuple(name for name in decoders if not outcomes[name])
    return Scores(overall(weights), share(SCREEN_SHOTS, weights), share(PAPER_SHOTS, weights), each, unable)


def _outcomes(grey: np.ndarray, read: Read, decoders: Mapping[str, Decoder], progress: Progress) -> Outcomes:
    on_screen, shots = Photographs(grey, read), SCREEN_SHOTS + PAPER_SHOTS
    on_paper = on_screen.against(_least_version(read))
    outcomes: Outcomes = {name: {} for name in decoders}

    def try_decoders(shot: Shot) -> None:
        photographs = on_paper if shot in PAPER_SHOTS else on_screen
        for name, decoder in decoders.items():
            if decoder is opencv and shot not in _OPENCV_SHOTS:
                continue
            texts = photographs.texts(decoder, shot)
            # Decoders spell the same bytes differently when a code names no character set, so any text counts.
            hit = texts == {read.text} if decoder is zxing else bool(texts)
            if hit or photographs.is_fair(decoder, shot):
                outcomes[name][shot] = hit

    with ThreadPoolExecutor(cores()) as pool:  # the camera and the decoders release the GIL
        for done, _ in enumerate(pool.map(try_decoders, shots), 1):
            progress(done / len(shots))
    return outcomes


def _least_version(read: Read) -> int:
    """Another encoder may have packed the text tighter than ours can, as Kanji mode does."""
    try:
        return min(smallest_version(read.text, "L"), read.version)
    except QrError:
        return read.version
