"""Solving pictures: each gets a `Code` of the text, and a canvas for it to sit on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..options.making import DEFAULT_CHOICES, DEFAULT_COLOURS, MEDIUM, ROBUSTNESS, Choices, Colours, Composition
from ..options.placement import Placement
from ..picture import Mask, Pixels
from ..picture.canvas import GOOD_PITCH, fit, fit_mask, frames
from ..picture.palette import as_colour, is_inverted
from ..picture.placement import crowding_notes, place
from ..picture.resize import resize
from ..progress import Progress, silent
from ..render.media import MEDIA
from ..scanner.decode.decoders import Read
from ..scanner.decode.reading import codes_in
from ..subject.faces import find_faces
from ..subject.obstacles import find_obstacles
from ..subject.priority import estimate_priority
from ..symbol.code import Code, Problem
from ..symbol.frame import Box, Colour, Frame, region
from ..symbol.layout import modules_across
from .fallbacks import with_plan
from .fixed import LEAST_AUTO_VERSION, PRINT_ROBUSTNESS, versions_of
from .locks import SIDE, Subject, kept_area, subject_under
from .logos import MARGIN_NOTE, margin_for, on_named_ground
from .other_codes import without_codes_under
from .plans import plans_of
from .refusal import cannot_keep
from .request import Request, Source
from .search import Plan

_USUAL_VERSION = 4  # In a lower version, the finders cover more of the picture.
_PRINT_VERSION = 3  # Its larger modules survive a small or blurred photograph.
_SAMPLED_FRAMES = 8  # An animation's symbol is solved for this many of its frames, evenly spaced.


@dataclass(frozen=True, eq=False)
class _Solved:
    """One solved picture. It has no canvas yet, because a batch shares one."""

    frames: Sequence[Pixels]  # the picture, or all the frames of an animation
    box: Box
    subject: Subject
    keep: np.ndarray | None
    plan: Plan
    problem: Problem
    notes: tuple[str, ...]
    fill: Colour  # the colour of any canvas that is added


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
    medium: str = MEDIUM.default,
    logos: bool = True,
) -> list[tuple[Code, Pixels]]:
    """A code and a canvas for each of `pictures`, which share one size and get canvases of one size.

    Priorities and keep masks may have any size. A missing or empty priority is estimated. Without `logos`, flat artwork
    is taken for a photograph.
    """
    request = Request(text, robustness, choices, colours, extend, medium, Composition("auto" if logos else "fill"))
    sources = [
        Source(
            [pixels],
            priorities[at] if priorities else None,
            keeps[at] if keeps else None,
            None,
            placements[at] if placements else Placement(),
        )
        for at, pixels in enumerate(pictures)
    ]
    return [(code, frames[0]) for code, frames in solve_sources(sources, request, progress)]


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
    medium: str = MEDIUM.default,
) -> tuple[Code, Sequence[Pixels]]:
    """One code for all the frames of an animation, and the frames to draw it on. `fit` puts each on its canvas."""
    source = Source(frames, priority, keep, None, placement or Placement())
    return solve_sources([source], Request(text, robustness, choices, colours, extend, medium))[0]


def solve_sources(
    sources: Sequence[Source], request: Request, progress: Progress = silent
) -> list[tuple[Code, Sequence[Pixels]]]:
    """A code for each source, and the frames to draw it on. The sources share one size, and so do their canvases.

    A still is on its canvas. An animation's frames may not be yet, and `align` puts them there.
    """
    solved = []
    for source in sources:
        solved.append(_solve(source, request))
        progress(len(solved) / len(sources))
    codes = _on_canvases(solved, request.robustness, request.extend)
    return [
        (code, one.frames if len(one.frames) > 1 else [fit(one.frames[0], code.frame)])
        for one, code in zip(solved, codes, strict=True)
    ]


def _solve(source: Source, request: Request) -> _Solved:
    """Solve a picture, or the frames of an animation. A tightly cropped logo is first given a margin."""
    frames, priority, keep = source.frames, source.priority, source.keep
    others = [codes_in(frame) for frame in frames]
    may_grow = _finds_logos(request) and request.extend and source.placement.covers and not any(others)
    if not (may_grow and (margin := margin_for(frames[0]))):
        return _solve_as_given(source, request, others)
    (height, width), (x, y, _, _) = frames[0].shape[:2], margin.sides
    wider = [margin.around(frame, margin.ground) for frame in _sampled(frames)]
    wider_priority, wider_keep = (margin.around_mask(mask, (width, height)) for mask in (priority, keep))
    solved = _solve_as_given(Source(wider, wider_priority, wider_keep), request, [[]] * len(wider))
    left, top, right, bottom = solved.box
    return replace(
        solved,
        frames=[solved.frames[0][region((x, y, x + width, y + height))].copy(), *frames[1:]],
        box=(left - x, top - y, right - x, bottom - y),  # It reaches past the picture, so the canvas is extended to it.
        keep=kept_area(keep),
        notes=(*solved.notes, MARGIN_NOTE),
        fill=as_colour(solved.frames[0][0, 0]),
    )


def _finds_logos(request: Request) -> bool:
    return request.finds_cutouts and not MEDIA[request.medium].redraws


def _solve_as_given(source: Source, request: Request, others: list[list[Read]]) -> _Solved:
    """Place the symbol, find what to protect under it, and search. `others` are the codes already in each frame."""
    frames, kept, placement = source.frames, kept_area(source.keep), source.placement
    pixels, outline = frames[0], source.subject if source.subject is not None and source.subject.any() else None
    size = (pixels.shape[1], pixels.shape[0])
    faces = [face for frame in _sampled(frames) for face in find_faces(frame)] if request.finds_faces else []
    priority = estimate_priority(pixels, mask=outline if source.priority is None else source.priority)
    obstacles = find_obstacles(pixels, placement, faces, [read.corners for read in others[0]], kept)
    box, versions = _box_and_versions(
        lambda version: place(pixels, priority, placement, modules_across(version), obstacles, extend=request.extend),
        versions_of(request.text, request.choices),
        request.robustness,
        request.extend,
    )
    frames, notes = without_codes_under(frames, others, box, modules_across(versions[0]), request.text, kept)
    notes += tuple(crowding_notes(size, box, placement, obstacles))
    if _finds_logos(request) and len(frames) == 1:
        frames = [on_named_ground(frames[0], box, request.colours, kept)]
    squares = [frame[region(box)] for frame in _sampled(frames)]
    subject = subject_under(
        squares[0],
        box,
        size,
        _within_box(priority, box, size),
        faces,
        kept,
        request.colours,
        _finds_logos(request),
        request.medium,
    )
    subject = replace(
        subject, outline=None if outline is None else resize(resize(outline, size)[region(box)], (SIDE, SIDE))
    )
    problem = subject.problem(squares, request.text, request.robustness)
    problem = replace(problem, choices=request.choices, versions=versions)
    if (plan := next(plans_of(problem), None)) is None:
        raise cannot_keep(problem)
    return _Solved(frames, box, subject, kept, plan, problem, notes, subject.palette.paper)


def _sampled(frames: Sequence[Pixels]) -> list[Pixels]:
    return [frames[index] for index in np.unique(np.linspace(0, len(frames) - 1, _SAMPLED_FRAMES).round().astype(int))]


def _on_canvases(solved: Sequence[_Solved], robustness: float, extend: bool) -> list[Code]:
    size = (solved[0].frames[0].shape[1], solved[0].frames[0].shape[0])
    is_poster = any(one.box[2] - one.box[0] < min(size) for one in solved)  # A poster keeps its size if it can.
    least_pitch = GOOD_PITCH if is_poster else MEDIA[solved[0].subject.medium].least_pitch
    placed = frames(size, [one.box for one in solved], [one.plan.symbol.size for one in solved], extend, least_pitch)
    codes = []
    for one, frame in zip(solved, placed, strict=True):
        palette = one.subject.palette
        code = Code(
            one.plan.symbol,
            replace(frame, fill=one.fill),
            one.subject.priority,
            float(robustness),
            notes=(*one.notes, *_enlargement_notes(frame)),
            keep=None if one.keep is None else fit_mask(one.keep, frame),
            inverted=is_inverted(palette),
            palette=palette,
            faces=one.subject.faces,
            subject=one.subject.outline,
            medium=one.subject.medium,
            problem=one.problem,
        )
        codes.append(with_plan(code, one.problem, one.plan))
    return codes


def _box_and_versions(
    box_for: Callable[[int], Box], versions: range, robustness: float, extend: bool
) -> tuple[Box, range]:
    """The symbol's box, and the versions to try in it.

    They start at the usual version, or at a lower one if the picture then needs no enlarging.
    """
    wanted = _PRINT_VERSION if robustness >= PRINT_ROBUSTNESS else _USUAL_VERSION
    usual, least = (min(max(versions[0], version), versions[-1]) for version in (wanted, LEAST_AUTO_VERSION))
    for first in range(usual, least - 1, -1):
        box = box_for(first)
        if box[2] - box[0] >= GOOD_PITCH * modules_across(first):
            return box, range(first, versions.stop)
    first = usual if extend else least  # The picture is too small for any of them. With `extend`, it will be enlarged.
    return box_for(first), range(first, versions.stop)


def _enlargement_notes(frame: Frame) -> list[str]:
    scale = (frame.picture[2] - frame.picture[0]) // frame.source[0]
    note = f"The picture was enlarged {scale} times, since the code had too few pixels to scan."
    return [note] if scale > 1 else []


def _within_box(priority: Mask, box: Box, size: tuple[int, int]) -> Mask:
    """The part of a picture's priority that lies under the symbol."""
    scale = np.array(priority.shape[::-1]) / size
    corners = np.r_[np.floor(box[:2] * scale), np.ceil(box[2:] * scale)].astype(int)
    return resize(priority[region(tuple(corners.tolist()))], (SIDE, SIDE))
