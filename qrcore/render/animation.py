"""Drawing one code on every frame of an animation, without flicker.

Each frame tries these in turn, and takes the first that reads well: the last frame's drawing, one shared with the next
frame, a new one with the old marks, and a wholly new one. Where the source has not moved, the result does not change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import cv2
import torch

from ..errors import QrError
from ..options.making import DEFAULT_LOOK, Look
from ..picture import Pixels
from ..picture.animation import require_frames
from ..picture.canvas import align
from ..picture.resize import resize
from ..progress import Progress, silent
from ..scanner.decode.camera import to_grey
from ..scanner.decode.verdict import verdict
from ..scanner.model.margins import inspect
from ..symbol.code import Code
from ..symbol.frame import region
from .drawing import Drawing
from .driver import draw
from .methods import METHODS
from .pinpricks import add_pinpricks
from .stillness import StillPixels, scenery_of

# Each pass over the frames adds this much to the robustness. The first is above 0, since every frame must pass.
_EXTRA_STRENGTHS = (0.08, 0.3, 0.7, 1.3)
_PASSES_WITH_FALLBACK = 2  # Strength cannot fix a locked area, so a fallback is tried after this many passes.
_MOVING_STRENGTH = 0.3  # A frame that fails gets this much more strength, before all frames are drawn again.
_MOSTLY_STILL = 0.8  # If this share of the code is still, the last frame's drawing is tried before a new one is made.
_ALIKE = 8  # Two frames share one drawing if their modules differ by fewer levels than this, on average.
_MOST_FAILED_SHARES = 2  # Sharing is given up for the clip once it has failed this many times in a row.
_CORRECTION_KEPT = 0.6  # An old drawing or old marks must leave this share of the error correction that new ones did.
_SAFE_MARGIN = 0.04  # For that share, a module with a smaller margin than this, in luma, counts as wrong.


def render_frames(
    frames: Sequence[Pixels],
    code: Code,
    look: Look = DEFAULT_LOOK,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> tuple[list[Pixels], Code]:
    """Frames that have each passed the verdict, and their code, which may be a fallback of the one given.

    `frames` have the size of the picture that was solved, or of its canvas.
    """
    require_animatable(look)
    left, top, right, bottom = align(frames[0], code)[1].frame.picture  # Small frames have been enlarged.
    require_frames(len(frames), right - left, bottom - top)
    done = 0.0
    while True:
        for attempt, extra in enumerate(_EXTRA_STRENGTHS, 1):
            drawn: list[Pixels] = []
            for frame in _drawn_frames(frames, code, look, code.robustness + extra, device):
                drawn.append(frame)
                progress(done := max(done, len(drawn) / len(frames)))
            if len(drawn) == len(frames):
                return drawn, align(frames[0], code)[1]
            progress(done)
            if attempt == _PASSES_WITH_FALLBACK and code.fallback and (following := code.fallback()):
                code = following
                break
        else:
            raise QrError(
                f"Frame {len(drawn) + 1} could not be made to scan, even at full strength. "
                "Shorten the text, use larger frames, or keep a smaller area."
            )


def require_animatable(look: Look, has_style: bool = False) -> None:
    if has_style or METHODS[look.method].styled:
        raise QrError(
            "Style transfer and the wu method cannot draw an animation, because each frame would differ and flicker. "
            "Use the default method with no style, or give a single frame."
        )


def _drawn_frames(
    frames: Sequence[Pixels], solved: Code, look: Look, strength: float, device: torch.device | None
) -> Iterator[Pixels]:
    """Yield each frame once it has passed the verdict, and stop at the first that cannot."""
    scenery, code = align(scenery_of(frames), solved)
    previous = draw(scenery, code, look, strength, device)
    result = add_pinpricks(previous.raster(scenery), code)
    stills = StillPixels(scenery, result, code, (align(frame, solved)[0] for frame in frames))
    correction = _correction_left(result, code)
    is_shared, failed_shares = False, 0  # `is_shared` says that `previous` was drawn for this frame too.
    for frame, following in zip_longest(frames, frames[1:]):
        canvas, shared = align(frame, solved)[0], None
        may_reuse = stills.compare(canvas) > _MOSTLY_STILL or is_shared
        if not may_reuse and following is not None and failed_shares < _MOST_FAILED_SHARES:
            between = _between(canvas, align(following, solved)[0], code)
            shared = None if between is None else draw(between, code, look, strength, device, previous)
        ready = previous if may_reuse else shared
        for drawing in chain([ready] if ready else [], _attempts(canvas, code, look, strength, device, previous)):
            result = stills.hold(add_pinpricks(drawing.raster(canvas), code))
            left, has_new_marks = _correction_left(result, code), drawing.marks is not previous.marks
            is_strong_enough = has_new_marks or left >= min(correction, _CORRECTION_KEPT * correction)
            if is_strong_enough and verdict(result, code).ok:
                break
        else:
            return
        stills.remember()
        previous, correction = drawing, left if has_new_marks else correction
        is_shared = drawing is shared
        if shared:
            failed_shares = 0 if is_shared else failed_shares + 1
        yield result


def _attempts(
    canvas: Pixels, code: Code, look: Look, strength: float, device: torch.device | None, previous: Drawing
) -> Iterator[Drawing]:
    """New drawings to try in turn: with the last frame's marks, then with new marks, then stronger."""
    yield draw(canvas, code, look, strength, device, previous)
    for extra in (0, _MOVING_STRENGTH):
        yield replace(draw(canvas, code, look, strength + extra, device), patterns=previous.patterns)


def _between(one: Pixels, other: Pixels, code: Code) -> Pixels | None:
    """The mean of two frames, if they are so alike that one drawing may serve both."""
    squares = (to_grey(canvas[region(code.frame.box)]) for canvas in (one, other))
    first, second = (resize(square, (code.symbol.size, code.symbol.size)) for square in squares)
    return cv2.addWeighted(one, 0.5, other, 0.5, 0) if cv2.absdiff(first, second).mean() < _ALIKE else None


def _correction_left(pixels: Pixels, code: Code) -> float:
    return inspect(pixels, code).correction_left(_SAFE_MARGIN)
