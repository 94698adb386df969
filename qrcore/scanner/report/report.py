"""The report on any picture: the codes in it, the verdict on each, and how well each scans."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...picture import Pixels
from ...progress import Progress, part, silent
from ...symbol.code import Code
from ...symbol.frame import Box
from ...symbol.layout import modules_across
from ..decode.camera import to_grey
from ..decode.decoders import Read, available, zxing
from ..decode.reading import as_it_is, read_anywhere
from ..decode.verdict import REPAIR_IT, verdict_on
from .scores import scores_of
from .wording import visible

if TYPE_CHECKING:
    from .diagnosis import Diagnosis

PASS_SCORE = 0.4


@dataclass(frozen=True, eq=False)
class Findings:
    """What is reported both of one code and of a whole picture."""

    ok: bool = False  # the verdict
    text: str | None = None  # what it reads as
    score: float = 0.0  # reads in simulated photographs, as a share of a plain code's
    screen_score: float = 0.0  # the same, in those of a screen or a good print
    paper_score: float = 0.0  # the same, in those of a small print in poor light
    decoders: dict[str, float] = field(default_factory=dict)  # each decoder that ran, and its own share
    read_by: tuple[str, ...] = ()  # the decoders that read the file as it is, at its own size
    problem: str | None = None  # why it is not ok
    remedy: str | None = None
    notes: tuple[str, ...] = ()  # what does not stop it from passing, but may stop some phones
    box: Box | None = None  # left, top, right and bottom of the symbol
    version: int | None = None
    mirrored: bool = False
    inverted: bool = False  # light on dark

    def as_dict(self) -> dict[str, object]:
        return {one.name: getattr(self, one.name) for one in fields(Findings)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Report(Findings):
    """The findings on a picture's main code: the one with the expected text, or else the one that scans best."""

    codes: tuple[Findings, ...]  # every code in the picture, the main one first
    _subject: tuple[Pixels, str | None, Code | None] = field(repr=False)

    @cached_property
    def diagnosis(self) -> "Diagnosis | None":
        """Wrong and weak modules, error correction left, and an overlay. None if no symbol can be made out."""
        from .diagnosis import diagnose

        return diagnose(*self._subject)

    def as_dict(self) -> dict[str, object]:
        return super().as_dict() | {"codes": [code.as_dict() for code in self.codes]}


def examine(pixels: Pixels, text: str | None = None, code: Code | None = None, progress: Progress = silent) -> Report:
    """Report on a picture that should read as `text`, or hold `code`, or read as anything if neither is given."""
    expected, grey = code.text if code else text, to_grey(pixels)
    reads = read_anywhere(zxing, grey)
    codes = [
        _findings(grey, read, part(progress, index / len(reads), (index + 1) / len(reads)))
        for index, read in enumerate(reads)
    ]
    codes.sort(key=lambda one: (one.text != expected, not one.ok, -one.score))
    main = _main(codes, expected).as_dict()
    progress(1)
    return Report(**main, codes=tuple(codes), _subject=(pixels, expected, code))  # type: ignore[arg-type]


def _main(codes: list[Findings], expected: str | None) -> Findings:
    nothing = dict.fromkeys(available(), 0.0)
    if not codes:
        return Findings(decoders=nothing, problem="No decoder can read it.", remedy=REPAIR_IT)
    if expected not in (None, codes[0].text):
        return Findings(
            text=codes[0].text,
            decoders=codes[0].decoders,
            read_by=codes[0].read_by,
            problem="It reads as another text.",
        )
    return codes[0]


def _findings(grey: np.ndarray, read: Read, progress: Progress) -> Findings:
    verdict, scores = verdict_on(grey, read), scores_of(grey, read, available(), progress)
    spellings = {
        name: other.text
        for name, decoder in available().items()
        for other in as_it_is(decoder, grey)
        if other.overlaps(read.corners)
    }
    (left, top), (right, bottom) = read.corners.min(0).round(), read.corners.max(0).round()
    return Findings(
        ok=verdict.ok,
        text=read.text,
        score=scores.overall,
        screen_score=scores.screen,
        paper_score=scores.paper,
        decoders=scores.decoders,
        read_by=tuple(spellings),
        problem=verdict.reason or None,
        remedy=verdict.remedy or None,
        notes=tuple(f"{name} reads “{visible(text)}”." for name, text in spellings.items() if text != read.text),
        box=(int(left), int(top), int(right), int(bottom)),
        version=(read.modules - modules_across(0)) // 4,
        mirrored=read.mirrored,
        inverted=read.inverted,
    )
