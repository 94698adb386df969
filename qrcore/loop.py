"""The one loop: candidates in order, each stronger or safer than the last, until one is accepted.

Callers differ only in what they accept: a still, every frame, a code warped back into its artwork, or a saved file.
"""

from collections.abc import Callable, Generator
from dataclasses import replace
from itertools import count
from typing import TypeVar

from .errors import QrError, Rejected
from .progress import Progress, part, silent
from .render.animation import verified_frames
from .render.candidate import Candidate
from .render.drawing import Rendering
from .render.driver import remedy, verified_still
from .render.methods import METHODS
from .solving import fallbacks_of

Accepted = TypeVar("Accepted")

_RUNGS_BEFORE_FALLBACK = 2  # If the data fail this many times, a symbol with a smaller locked area is tried.
_PROGRESS_LEFT = 0.25  # Most pictures pass at once, so a candidate uses all but this share of the remaining progress.


def first_accepted(
    first: Candidate, accept: Callable[[Candidate, Progress], Accepted], progress: Progress = silent
) -> Accepted:
    """What `accept` returns for the first candidate that it does not reject. If it rejects all, that is raised."""
    candidates, tried = _candidates(first), count()
    candidate = next(candidates)
    while True:
        left = _PROGRESS_LEFT ** next(tried)
        step = part(progress, 1 - left, 1 - left * _PROGRESS_LEFT)
        step(0)
        try:
            accepted = accept(candidate, step)
        except Rejected as rejection:
            try:
                candidate = candidates.send(rejection)
            except StopIteration:
                raise rejection from None
        else:
            progress(1)
            return accepted


def _candidates(first: Candidate) -> Generator[Candidate, Rejected, None]:
    """Each symbol at rising strengths. It is sent the rejection of each candidate, and chooses the next by it."""
    fallbacks = fallbacks_of(first.code)
    # Strokes that were painted for one symbol do not fit another.
    stylized = None if METHODS[first.look.method].styled else first.stylized
    candidate: Candidate | None = first
    while candidate:
        rejection = yield candidate
        data_keep_failing = rejection.found and candidate.rung + 1 >= _RUNGS_BEFORE_FALLBACK
        candidate = candidate.stronger(finders_failed=not rejection.found)
        if (data_keep_failing or not candidate) and (code := next(fallbacks, None)):
            candidate = replace(first, code=code, stylized=stylized)


def verified(candidate: Candidate, progress: Progress = silent) -> Rendering:
    """Draw one candidate. It is rejected unless it passes the verdict, in every frame if it has several."""
    return verified_frames(candidate, progress) if len(candidate.pictures) > 1 else verified_still(candidate)


def first_that_scans(first: Candidate, progress: Progress = silent) -> Rendering:
    """The first drawing that passes the verdict. Its code may be a fallback of the one given."""
    try:
        return first_accepted(first, verified, progress)
    except Rejected as last:
        raise QrError(f"The code could not be made to scan, even at full strength. {last} {remedy(first)}") from None
