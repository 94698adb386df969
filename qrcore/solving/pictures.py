"""From pictures and a text to a `Code` for each, and the canvas that it sits on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..errors import QrError
from ..options.making import DEFAULT_CHOICES, DEFAULT_COLOURS, ROBUSTNESS, Choices, Colours
from ..options.placement import Placement
from ..picture import Mask, Pixels
from ..picture.canvas import GOOD_PITCH, fit, fit_mask, frames
from ..picture.masks import resized_mask
from ..picture.palette import is_inverted, named_colours
from ..picture.placement import crowding_notes, place
from ..picture.resize import resize
from ..progress import Progress, silent
from ..scanner.decode.camera import to_grey
from ..scanner.decode.decoders import UNIT_SQUARE, Read
from ..scanner.decode.reading import blur_finders, codes_in
from ..scanner.report.wording import visible
from ..subject.faces import find_faces
from ..subject.obstacles import find_obstacles
from ..subject.priority import estimate_priority
from ..symbol.code import Code, Lock
from ..symbol.frame import QUIET_ZONE, Box, Frame, region
from ..symbol.layout import modules_across
from ..symbol.stream import clean_text
from .budget import LockedReading, spending
from .costs import square_grid
from .fixed import FOR_PRINT, versions_of
from .locks import SIDE, Subject, subject_under
from .refusal import cannot_keep
from .search import Plan, Search

# Lower versions have larger finders, which cover more of the picture. Version 1 also has no alignment pattern, so it
# fails when tilted, and is used only if the user asks for it.
_USUAL_VERSION, _LEAST_VERSION = 4, 2
_PRINT_VERSION = 3
_SAMPLED_FRAMES = 8  # An animation's symbol is solved for this many of its frames, evenly spaced.


@dataclass(frozen=True, eq=False)
class _Solved:
    """One picture, solved, before the batch's canvas is known."""

    pixels: Pixels
    box: Box
    subject: Subject
    keep: np.ndarray | None
    plan: Plan
    fallbacks: Iterator[Plan]
    notes: tuple[str, ...]


def solve(
    pictures: Sequence[Pixels],
    text: str,
    robustness: float = ROBUSTNESS.default,
    priorities: Sequence[Mask | None] | None = None,
    choices: Choices = DEFAULT_CHOICES,
    placements: Sequence[Placement] | None = None,
    progress: Progress = silent,
    *,
    keeps: Sequence[Mask | None] | None = None,
    colours: Colours = DEFAULT_COLOURS,
    extend: bool = True,
) -> list[tuple[Code, Pixels]]:
    """A code and a canvas for each of `pictures`, which share one size and get canvases of one size.

    Priorities and keep masks may have any size. A missing or empty priority is estimated.
    """
    text, solved = require_solvable(text, robustness, choices, colours), []
    for index, pixels in enumerate(pictures):
        priority, keep = (masks[index] if masks else None for masks in (priorities, keeps))
        placement = placements[index] if placements else None
        solved.append(_solve([pixels], text, robustness, priority, choices, placement, keep, colours, extend))
        progress((index + 1) / len(pictures))
    codes = _on_canvases(solved, robustness, extend)
    return [(code, fit(one.pixels, code.frame)) for one, code in zip(solved, codes, strict=True)]


def solve_frames(
    frames: Sequence[Pixels],
    text: str,
    robustness: float = ROBUSTNESS.default,
    priority: Mask | None = None,
    choices: Choices = DEFAULT_CHOICES,
    placement: Placement | None = None,
    *,
    keep: Mask | None = None,
    colours: Colours = DEFAULT_COLOURS,
    extend: bool = True,
) -> Code:
    """One code for all the frames of an animation. `fit` puts each frame on its canvas."""
    text = require_solvable(text, robustness, choices, colours)
    sample = [
        frames[index] for index in np.unique(np.linspace(0, len(frames) - 1, _SAMPLED_FRAMES).round().astype(int))
    ]
    solved = _solve(sample, text, robustness, priority, choices, placement, keep, colours, extend)
    return _on_canvases([solved], robustness, extend)[0]


def protect(canvas: Pixels, code: Code, keep: Mask | None = None, colours: Colours = DEFAULT_COLOURS) -> Code:
    """Give a code that was found in `canvas` its colours, and lock as much as its error correction can pay for."""
    square, kept = canvas[region(code.frame.box)], _painted(keep)
    priority = resize(code.priority, (SIDE, SIDE))
    subject = subject_under(square, code.frame.box, code.frame.size, priority, find_faces(canvas), kept, colours, False)
    palette = subject.palette
    if is_inverted(palette) != code.inverted:
        if palette.exact:
            lighter = "lighter" if code.inverted else "darker"
            raise QrError(f"This code needs an ink that is {lighter} than its paper. Swap the two colours.")
        palette = replace(palette, ink=palette.paper, paper=palette.ink)
    grids, locks = [square_grid(to_grey(square), code.symbol.size)], []
    for area in subject.areas:
        spent, given_up = spending(
            code.symbol, LockedReading.of(grids, area, palette, code.inverted).misreads(code.symbol)
        )
        if spent <= 1 or (area is subject.areas[-1] and subject.kept is not None):
            locks.append(Lock(area, given_up & (spent <= 1)))
    plans = iter([Plan(code.symbol, lock, 0) for lock in (*locks, *[None] * (subject.kept is None))])
    return _chained(
        replace(code, priority=subject.priority, keep=kept, palette=palette, faces=subject.faces),
        subject,
        next(plans),
        plans,
    )


def require_solvable(text: str, robustness: float, choices: Choices, colours: Colours = DEFAULT_COLOURS) -> str:
    """The text as it will be encoded. Call this before slow work, to refuse at once what `solve` would."""
    text = clean_text(text)
    ROBUSTNESS.check(robustness)
    versions_of(text, choices)
    named_colours(colours)
    return text


def _solve(
    views: Sequence[Pixels],
    text: str,
    robustness: float,
    priority: Mask | None,
    choices: Choices,
    placement: Placement | None,
    keep: Mask | None,
    colours: Colours,
    extend: bool,
) -> _Solved:
    """`views` is one picture, or several frames of one animation."""
    pixels, kept = views[0], _painted(keep)
    size, others = (pixels.shape[1], pixels.shape[0]), codes_in(pixels)
    # The papers' target stands for their methods, which know neither faces nor flat artwork.
    is_ours = choices.target == "scanner"
    faces = [face for view in views for face in find_faces(view)] if is_ours else []
    priority = estimate_priority(pixels, mask=priority)
    placement = placement or Placement()
    obstacles = find_obstacles(pixels, placement, faces, [read.corners for read in others], kept)
    box, versions = _placed(
        lambda version: place(pixels, priority, placement, modules_across(version), obstacles, extend=extend),
        versions_of(text, choices),
        robustness,
        extend,
    )
    pixels, notes = _without_codes_under(pixels, others, box, modules_across(versions[0]), text, kept)
    notes += tuple(crowding_notes(size, box, placement, obstacles))
    squares = [view[region(box)] for view in (pixels, *views[1:])]
    subject = subject_under(squares[0], box, size, _within_box(priority, box, size), faces, kept, colours, is_ours)

    def search(text: str) -> Search:
        greys, palette = [to_grey(square) for square in squares], subject.palette
        return Search(greys, subject.priority, text, robustness, choices, palette, is_inverted(palette))

    plans = search(text).plans(subject.areas, versions, must_lock=subject.kept is not None)
    if (plan := next(plans, None)) is None:
        raise cannot_keep(search, text, subject.areas[-1], versions, choices)
    return _Solved(pixels, box, subject, kept, plan, plans, notes)


def _on_canvases(solved: Sequence[_Solved], robustness: float, extend: bool) -> list[Code]:
    size = (solved[0].pixels.shape[1], solved[0].pixels.shape[0])
    placed = frames(size, [one.box for one in solved], [one.plan.symbol.size for one in solved], extend)
    codes = []
    for one, frame in zip(solved, placed, strict=True):
        palette = one.subject.palette
        code = Code(
            one.plan.symbol,
            replace(frame, fill=palette.paper),
            one.subject.priority,
            float(robustness),
            (*one.notes, *_enlargement(frame)),
            None if one.keep is None else fit_mask(one.keep, frame),
            is_inverted(palette),
            palette,
            faces=one.subject.faces,
        )
        codes.append(_chained(code, one.subject, one.plan, one.fallbacks))
    return codes


def _chained(code: Code, subject: Subject, plan: Plan, fallbacks: Iterator[Plan]) -> Code:
    """`code` with the symbol and the lock of `plan`. Each fallback is solved only when it is first asked for."""

    @cache
    def fallback() -> Code | None:
        following = next(fallbacks, None)
        return None if following is None else _chained(code, subject, following, fallbacks)

    is_whole = not subject.areas or (plan.lock is not None and plan.lock.area is subject.areas[0])
    notes = code.notes if is_whole else (*code.notes, subject.too_large)
    return replace(code, symbol=plan.symbol, lock=plan.lock, notes=notes, fallback=fallback)


def _painted(keep: Mask | None) -> np.ndarray | None:
    """Where a keep mask is nearer white than black. None if that is nowhere."""
    return None if keep is None or not (painted := keep >= 0.5).any() else painted


def _placed(box_for: Callable[[int], Box], versions: range, robustness: float, extend: bool) -> tuple[Box, range]:
    """The symbol's box, and the versions to try in it. They start lower where that spares enlarging the picture."""
    wanted = _PRINT_VERSION if robustness >= FOR_PRINT else _USUAL_VERSION
    usual, least = (min(max(versions[0], version), versions[-1]) for version in (wanted, _LEAST_VERSION))
    for first in (*range(usual, least - 1, -1), usual if extend else least):
        box = box_for(first)
        if box[2] - box[0] >= GOOD_PITCH * modules_across(first):
            break
    return box, range(first, versions.stop)


def _without_codes_under(
    pixels: Pixels, codes: Sequence[Read], box: Box, modules: int, text: str, keep: np.ndarray | None
) -> tuple[Pixels, tuple[str, ...]]:
    """Blur the finders of each code of another text that the new one overlaps, and say what became of every code."""
    zone = QUIET_ZONE * (box[2] - box[0]) / modules
    corners = UNIT_SQUARE * (box[2] - box[0] + 2 * zone) + box[:2] - zone
    original, notes = pixels, []
    for read in codes:
        if not read.overlaps(corners):
            notes.append(f"The picture holds another code, which was left as it is: “{visible(read.text)}”.")
            continue
        if read.text != text:
            pixels = blur_finders(pixels, read)
            notes.append(f"A code of “{visible(read.text)}” lay under the new one, so its finders were blurred.")
        notes.append("To strengthen or rewrite a code that is already in a picture, use repair.")
    if keep is not None and pixels is not original:
        pixels = np.where(resized_mask(keep, (pixels.shape[1], pixels.shape[0]))[..., None], original, pixels)
    return pixels, tuple(dict.fromkeys(notes))


def _enlargement(frame: Frame) -> list[str]:
    scale = (frame.picture[2] - frame.picture[0]) // frame.source[0]
    return [f"The picture was enlarged {scale} times, since the code had too few pixels to scan."] * (scale > 1)


def _within_box(priority: Mask, box: Box, size: tuple[int, int]) -> Mask:
    """The part of a picture's priority that lies under the symbol."""
    scale = np.array(priority.shape[::-1]) / size
    corners = np.r_[np.floor(box[:2] * scale), np.ceil(box[2:] * scale)].astype(int)
    return resize(priority[region(tuple(corners.tolist()))], (SIDE, SIDE))
