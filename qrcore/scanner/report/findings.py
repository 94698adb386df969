"""What is reported of one code: the verdict, the scores, who can read it, and what may stop some phones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np

from ...progress import Progress
from ...symbol.frame import Box
from ..decode.decoders import Read, available
from ..decode.verdict import verdict_on
from ..locate.grid import Grid, close_up
from ..locate.soft_bits import has_round_finders
from .inventory import Candidate
from .scores import Scores, scores_of
from .wording import decoder_names, quoted

_LUCKY_SCORE = 0.15  # Below this score, ordinary decoders read a code only by luck.


@dataclass(frozen=True, eq=False)
class Findings:
    ok: bool = False  # the verdict
    text: str | None = None  # what the code holds, if that can be read or recovered
    score: float = 0.0  # the share of simulated photographs that were read, where a plain code scores 1
    screen_score: float = 0.0  # the same, in the photographs of a screen or a good print
    paper_score: float = 0.0  # the same, in those of a small print in poor light, against the smallest plain code
    decoders: dict[str, float] = field(default_factory=lambda: dict.fromkeys(available(), 0.0))  # each one's score
    read_by: tuple[str, ...] = ()  # the decoders that read the file as it is, at its own size
    readers: Literal["ordinary", "tolerant", "none"] = "none"  # the kind of reader that can read it at all
    problem: str | None = None  # why it is not ok
    remedy: str | None = None
    notes: tuple[str, ...] = ()  # what may stop some phones, whatever the verdict
    box: Box | None = None  # left, top, right and bottom of the symbol
    version: int | None = None
    mirrored: bool = False
    inverted: bool = False  # light on dark
    round_finders: bool = False

    def as_dict(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(Findings)}


def findings_on(
    grey: np.ndarray, candidate: Candidate, in_file: Mapping[str, Sequence[Read]], progress: Progress
) -> Findings:
    """`in_file` is what each decoder reads in `grey` as it is."""
    read, located = candidate.read, candidate.located
    grid = located.grid if located else Grid.of(read)
    seen = Findings(
        box=grid.bounds(grey.shape),
        version=read.version if candidate.measured else None,
        mirrored=read.mirrored,
        inverted=read.inverted,
        round_finders=candidate.measured and has_round_finders(close_up(grey, grid)),
    )
    if located and not read.text:
        problem = "It holds a code that is too faint or damaged for our decoders, and its text could not be recovered."
        return replace(seen, problem=problem, remedy="Repair it, and give its text.", notes=tuple(_form_notes(seen)))
    verdict, scores = verdict_on(grey, read, in_file["zxing"]), scores_of(grey, read, available(), progress)
    texts = {name: other.text for name, found in in_file.items() for other in found if other.overlaps(read.corners)}
    findings = replace(
        seen,
        ok=verdict.ok,
        text=read.text,
        score=scores.overall,
        screen_score=scores.screen,
        paper_score=scores.paper,
        decoders=scores.decoders,
        read_by=tuple(name for name, text in texts.items() if text),
        readers="ordinary",
        problem=verdict.reason or None,
        remedy=verdict.remedy or None,
        notes=(*_form_notes(seen, scores), *_decoder_notes(read.text, texts, verdict.ok)),
    )
    if located is None or verdict.ok or texts or scores.overall >= _LUCKY_SCORE:
        return findings
    if located.tolerant:
        problem = "Only a tolerant reader, such as WeChat's, is likely to read it. Most decoders will not."
        return replace(findings, readers="tolerant", problem=problem)
    if scores.overall > 0:
        return findings
    return replace(findings, readers="none", problem="No decoder is likely to read it: too many modules are wrong.")


def _form_notes(code: Findings, scores: Scores | None = None) -> Iterator[str]:
    """Notes on the kinds of code that some phones refuse."""
    if code.mirrored:
        yield "The code is mirrored, which some phones refuse."
    if code.inverted:
        yield "The code is light on dark (inverted), which some phones refuse."
    if code.inverted and scores and scores.unable:
        yield f"{decoder_names(scores.unable)} cannot read any light-on-dark code, so the score leaves that out."
    if code.round_finders:
        yield "The code has round finders, which some phones refuse."


def _decoder_notes(text: str, texts: Mapping[str, str], ok: bool) -> Iterator[str]:
    """`texts` is what each decoder makes of this code in the file as it is."""
    if ok and "zxing" not in texts:
        yield "zxing-cpp reads photographs of it, but not the file itself, so scanning from a saved image may fail."
    for name, other in texts.items():
        if not other:
            cause = "one part of a structured-append sequence" if name == "zbar" else "this character set"
            yield f"{decoder_names([name])} decodes it, but returns no text for {cause}."
        elif other != text:
            yield f"{decoder_names([name])} spells its text differently: {quoted(other)}."
