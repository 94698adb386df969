"""Drawing one code on every frame of an animation, without flicker.

Each frame tries these in turn, and takes the first that reads well: the last frame's drawing, one shared with the next
frame, a new one with the old marks, and a wholly new one. Where the source has not moved, the result does not change.
After a cut, nothing of the earlier scene is reused.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest

import cv2

from ..errors import QrError, Rejected
from ..options.making import Look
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
from .candidate import Candidate
from .drawing import Drawing, Rendering
from .driver import draw
from .methods import METHODS
from .pinpricks import add_pinpricks
from .stillness import StillPixels, scenery_of

_NEW_SCENE = 20  # Marks and patterns are drawn anew once the broad colours under them have moved by this many levels.
_BROAD = 4  # Those colours are taken on a grid of this many cells across the symbol.
_MOSTLY_STILL = 0.8  # If this share of the code is still, the last frame's drawing is tried before a new one is made.
_ALIKE = 8  # Two frames share one drawing if their modules differ by fewer levels than this, on average.
_MOST_FAILED_SHARES = 2  # Sharing is given up for the clip once it has failed this many times in a row.
_CORRECTION_KEPT = 0.6  # An old drawing or old marks must leave this share of the error correction that new ones did.
_SAFE_MARGIN = 0.04  # For that share, a module with a smaller margin than this, in luma, counts as wrong.


def verified_frames(candidate: Candidate, progress: Progress = silent) -> Rendering:
    """The candidate's frames with its code drawn in. It is rejected unless each of them passes the verdict."""
    frames = candidate.pictures
    require_animatable(candidate.look)
    code = align(frames[0], candidate.code)[1]
    left, top, right, bottom = code.frame.picture  # Small frames have been enlarged.
    require_frames(len(frames), right - left, bottom - top)
    drawn: list[Pixels] = []
    for frame in _drawn_frames(candidate):
        drawn.append(frame)
        progress(len(drawn) / len(frames))
    return Rendering(drawn[0], code, drawn[0], frames=drawn, candidate=candidate)


def require_animatable(look: Look, has_style: bool = False) -> None:
    if has_style or METHODS[look.method].styled:
        raise QrError(
            "Style transfer and the wu method cannot draw an animation, because each frame would differ and flicker. "
            "Use the default method with no style, or give a single frame."
        )


def steadied(drawn: Iterator[Pixels], candidate: Candidate) -> Iterator[Pixels]:
    """Frames that were drawn one by one from the candidate's, made to stay as they were wherever those are still."""
    frames, first = candidate.pictures, next(drawn)
    canvas, code = align(frames[0], candidate.code)
    stills = StillPixels(canvas, first, code, (align(frame, candidate.code)[0] for frame in frames))
    for frame, pixels in zip(frames, chain([first], drawn), strict=True):
        stills.compare(align(frame, candidate.code)[0])
        yield stills.hold(pixels.copy())
        stills.remember()


def _drawn_frames(candidate: Candidate) -> Iterator[Pixels]:
    """Yield each frame once it has passed the verdict. Since every frame must pass, they start a rung higher."""
    frames, solved, usual = candidate.pictures, candidate.code, candidate.stronger() or candidate
    scenery, code = align(scenery_of(frames), solved)
    strength = max(usual.strength.data, usual.strength.patterns)

    def drawn(canvas: Pixels, previous: Drawing | None = None) -> Drawing:
        return draw(canvas, code, candidate.look, strength, candidate.device, previous)

    def new_drawings(canvas: Pixels, previous: Drawing | None) -> Iterator[Drawing]:
        """With the last frame's marks, then with new marks. The patterns last as long as the scene."""
        if previous and previous.marks:
            yield drawn(canvas, previous)
        drawing = drawn(canvas)
        yield replace(drawing, patterns=previous.patterns) if previous else drawing

    previous, scene = drawn(scenery), _broad_colours(scenery, code)
    result = add_pinpricks(previous.raster(scenery), code)
    stills = StillPixels(scenery, result, code, (align(frame, solved)[0] for frame in frames))
    correction = inspect(result, code).correction_left(_SAFE_MARGIN)
    is_shared, failed_shares = False, 0  # `is_shared` says that `previous` was drawn for this frame too.
    for number, (frame, following) in enumerate(zip_longest(frames, frames[1:]), 1):
        canvas, shared = align(frame, solved)[0], None
        shows_picture = previous.backdrop is None  # A drawing that replaces the picture suits no other frame.
        still = stills.compare(canvas)
        may_reuse = still == 1 or (shows_picture and (still > _MOSTLY_STILL or is_shared))
        if is_cut := cv2.absdiff(colours := _broad_colours(canvas, code), scene).mean() > _NEW_SCENE:
            scene, may_reuse = colours, False
        elif shows_picture and not may_reuse and following is not None and failed_shares < _MOST_FAILED_SHARES:
            between = _between(canvas, align(following, solved)[0], code)
            shared = None if between is None else drawn(between, previous)
        ready = previous if may_reuse else shared
        for drawing in chain([ready] if ready else [], new_drawings(canvas, None if is_cut else previous)):
            result = stills.hold(add_pinpricks(drawing.raster(canvas), code))
            left = inspect(result, code).correction_left(_SAFE_MARGIN)
            has_new_marks = not drawing.marks or drawing.marks is not previous.marks
            is_strong_enough = has_new_marks or left >= _CORRECTION_KEPT * correction
            if is_strong_enough and (judged := verdict(result, code)).ok:
                break
        else:
            raise Rejected(f"Frame {number} fails. {judged.reason}", judged.found)
        stills.remember()
        previous, correction = drawing, left if has_new_marks else correction
        is_shared = drawing is shared
        if shared:
            failed_shares = 0 if is_shared else failed_shares + 1
        yield result


def _broad_colours(canvas: Pixels, code: Code) -> Pixels:
    return resize(canvas[region(code.frame.box)], (_BROAD, _BROAD))


def _between(one: Pixels, other: Pixels, code: Code) -> Pixels | None:
    """The mean of two frames, if they are so alike that one drawing may serve both."""
    squares = (to_grey(canvas[region(code.frame.box)]) for canvas in (one, other))
    first, second = (resize(square, (code.symbol.size, code.symbol.size)) for square in squares)
    return cv2.addWeighted(one, 0.5, other, 0.5, 0) if cv2.absdiff(first, second).mean() < _ALIKE else None
