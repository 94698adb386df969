"""Solving pictures: each gets a `Code` of the text, and a canvas for it to sit on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import QrError
from ..options.making import Colours
from ..picture import Pixels
from ..picture.canvas import GOOD_PITCH, fit, frames, under
from ..picture.masks import painted, resized_mask, with_kept
from ..picture.placement import crowding_notes, place
from ..picture.resize import resize, within
from ..progress import Progress, silent
from ..render.media import MEDIA
from ..scanner.decode.decoders import Read
from ..subject.cutout import on_plain_ground
from ..subject.faces import Face
from ..subject.obstacles import find_obstacles
from ..subject.priority import estimate_priority
from ..subject.thumbnail import samples
from ..symbol.code import Code, Problem
from ..symbol.frame import QUIET_ZONE, Box, Frame, region
from ..symbol.layout import modules_across
from .cutouts import Composed, compose, find_cutout
from .fixed import LEAST_AUTO_VERSION, PRINT_ROBUSTNESS, versions_of
from .locks import SIDE, Subject, face_areas, kept_area, kept_under, surroundings_of
from .other_codes import without_codes_under
from .plans import plans_of
from .refusal import cannot_keep
from .request import Request, Source, sampled
from .search import Plan
from .setting import Setting

_USUAL_VERSION = 4  # In a lower version, the finders cover more of the picture.
_PRINT_VERSION = 3  # Its larger modules survive a small or blurred photograph.
_LONGEST_REDRAWN = 6  # Of a picture that is more than this many times as long as it is wide, only the code is redrawn.
_MOST_ARTWORK = 0.35  # A plain ground under the symbol gets a plain code if artwork covers at most this share of it.
# To keep off heads and kept areas, a covering code may take these sizes, as shares of the picture's shorter side.
_SHRINKING, _GROWTH = (0.88, 0.82, 0.76, 0.7, 0.64, 0.58, 0.52, 0.46), (1.08, 1.16, 1.28, 1.4, 1.55, 1.7, 1.9, 2.1)

_SHRUNK = (
    "The code was made smaller than the picture, to keep off a head or the kept area. Set compose to fill to undo that."
)
_GROWN = "The picture was made smaller than the code, to leave a head whole. Set compose to fill to undo that."
_CROPPED = f"The picture was cropped to the code. Set quiet_zone to {QUIET_ZONE} or less to redraw all of it."
_NOT_CUT_OUT = "subject_size was not used, because the picture was not taken for a cut-out. Set compose to cutout."


@dataclass(frozen=True, eq=False)
class _Placed:
    """A symbol on a picture that keeps its layout. It has no canvas yet, because a batch shares one."""

    frames: Sequence[Pixels]  # the picture, or all the frames of an animation
    box: Box
    subject: Subject
    keep: np.ndarray | None
    plan: Plan
    problem: Problem
    notes: tuple[str, ...]
    redraws_all: bool
    is_cropped: bool

    @property
    def locks_everything(self) -> bool:
        return not self.problem.areas or (self.plan.lock is not None and self.plan.lock.area is self.problem.areas[0])


def solve(source: Source, request: Request) -> tuple[Code, Pixels]:
    """The code for one picture, and the picture on its canvas."""
    [(code, [canvas])] = solve_sources([source], request)
    return code, canvas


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
    is_poster = not all(source.placement.covers for source in sources)
    placed = [one for one in solved if isinstance(one, _Placed)]
    on_canvases = dict(zip(placed, _on_canvases(placed, request, is_poster), strict=True)) if placed else {}
    sides = [(one.wanted_side,) * 2 for one in solved if isinstance(one, Composed)]
    canvas = on_canvases[placed[0]][0].frame.size if placed else max(sides)
    return [one.on(canvas) if isinstance(one, Composed) else on_canvases[one] for one in solved]


def _solve(source: Source, request: Request) -> Composed | _Placed:
    """A cut-out is composed. Any other picture keeps its layout, and the code is placed on it."""
    others, asked = source.codes, request.composition
    may_move = request.extend and source.placement.covers
    if asked.subject_size and not may_move:
        raise QrError("With a placement, or with extend off, a picture keeps its layout. Set subject_size to auto.")
    is_asked = asked.compose == "cutout"
    if (is_asked or (request.finds_cutouts and may_move and not any(others))) and (
        cutout := find_cutout(source, request)
    ):
        if not may_move:  # The subject stays exact where it is.
            kept = (
                cutout.mask
                if source.keep is None
                else cutout.mask | resized_mask(painted(source.keep), cutout.mask.shape[::-1])
            )
            source = replace(source, keep=kept.astype(np.float32), subject=cutout.fullest[1] / np.float32(255))
        elif composed := compose(cutout, kept_area(source.keep), request):
            return composed
    placed = _place(source, request, others)
    return replace(placed, notes=(*placed.notes, _NOT_CUT_OUT)) if asked.subject_size else placed


def _place(source: Source, request: Request, others: list[list[Read]]) -> _Placed:
    """Frame the picture and solve it. If a head cannot be locked, the code grows until the picture is small enough."""
    pixels, kept = source.frames[0], kept_area(source.keep)
    faces = source.faces if request.finds_faces else []
    priority = estimate_priority(pixels, mask=source.subject if source.priority is None else source.priority)
    obstacles = find_obstacles(pixels, source.placement, faces, [read.corners for read in others[0]], kept)
    obstacles = replace(obstacles, is_cropped=_is_cropped(source, request))
    may_frame = source.placement.covers and request.composition.compose != "fill"
    growth = _GROWTH if may_frame and faces and request.extend else ()

    def at(scales: Sequence[float]) -> _Placed:
        def box_for(version: int) -> Box:
            modules = modules_across(version)
            return place(
                pixels,
                priority,
                source.placement,
                modules,
                obstacles,
                extend=request.extend,
                scales=scales,
                quiet_zone=request.quiet_zone,
            )

        box, versions = _box_and_versions(box_for, request)
        placed = _solve_in(box, versions, replace(source, priority=priority), request, faces, others)
        notes = crowding_notes((pixels.shape[1], len(pixels)), box, source.placement, obstacles)
        if may_frame and request.extend and (side := box[2] - box[0]) != (usual := min(pixels.shape[:2])):
            notes.append(_GROWN if side > usual else _SHRUNK)
        return replace(placed, notes=(*placed.notes, *notes))

    placed = first = at((1, *_SHRINKING * (not obstacles.is_cropped), *growth) if may_frame else (1,))
    for scale in growth[1::2]:
        if placed.locks_everything:
            break
        if scale * min(pixels.shape[:2]) > first.box[2] - first.box[0]:
            placed = at((scale,))
    return placed if placed.locks_everything else first


def _solve_in(
    box: Box, versions: range, source: Source, request: Request, faces: Sequence[Face], others: list[list[Read]]
) -> _Placed:
    """Find what to protect under the symbol's `box`, and search. `others` are the codes already in each frame."""
    kept, medium, modules = kept_area(source.keep), request.medium, modules_across(versions[0])
    frames, notes = without_codes_under(source.frames, others, box, modules, request.text, kept)
    size = (frames[0].shape[1], frames[0].shape[0])
    outline = source.subject
    if outline is None and source.alphas and (alpha := source.alphas[0]) is not None and not alpha.all():
        outline = within(alpha, 4 * SIDE) / np.float32(255)
    # One palette serves every frame, so it is taken from their mean.
    visible = [samples(frame[region(np.clip(box, 0, None).tolist())], SIDE) for frame in sampled(frames)]
    covered = np.mean(visible, 0).round().astype(np.uint8)
    assert source.priority is not None
    subject = Subject(
        MEDIA[medium].palette(covered, request.colours),
        medium,
        under(source.priority, box, size, SIDE).clip(0, 1),
        None if outline is None else under(outline, box, size, SIDE).clip(0, 1),
        face_areas(faces, box, size),
        kept=kept_under(kept, box, size),
    )
    if request.finds_cutouts and not MEDIA[medium].redraws and box[2] - box[0] <= min(size):
        frames, subject, more = _as_artwork(frames, box, modules, subject, kept, request.colours)
        notes += more
    redraws_all = MEDIA[medium].redraws and source.placement.covers
    if redraws_all and (obstacle := _obstacle_to_redrawing(size, source, request)):
        redraws_all, notes = False, (*notes, f"Only the code's area was redrawn, because {obstacle}")
    if redraws_all:
        subject = replace(subject, surroundings=surroundings_of(box, size, source.priority, faces, outline))
    fill = None if redraws_all else subject.palette.paper  # A medium carries the scene on past its edge.
    squares = [under(frame, box, size, box[2] - box[0], fill) for frame in sampled(frames)]
    problem = subject.problem(squares, request.text, request.robustness)
    problem = replace(problem, choices=request.choices, versions=versions)
    if (plan := next(plans_of(problem), None)) is None:
        raise cannot_keep(problem)
    return _Placed(frames, box, subject, kept, plan, problem, notes, redraws_all, _is_cropped(source, request))


def _is_cropped(source: Source, request: Request) -> bool:
    """A wide quiet zone is plain all round, so it would leave a redrawn picture's sides as detached strips."""
    redraws = MEDIA[request.medium].redraws and not _obstacle_to_redrawing(source.frames[0].shape[:2], source, request)
    may_crop = source.placement.covers and request.extend and kept_area(source.keep) is None
    return redraws and may_crop and request.quiet_zone > QUIET_ZONE


def _obstacle_to_redrawing(size: tuple[int, ...], source: Source, request: Request) -> str | None:
    """Why a medium cannot redraw the whole picture, with the remedy."""
    if max(size) > _LONGEST_REDRAWN * min(size):
        return f"the picture is over {_LONGEST_REDRAWN} times as long as it is wide. Crop it to redraw all of it."
    if (source.placement.room_below or source.placement.room_around) and not request.extend:
        return "the caption or the frame needs room beside the code. Turn extend on to redraw all of the picture."
    return None


def _as_artwork(
    frames: Sequence[Pixels], box: Box, modules: int, subject: Subject, keep: np.ndarray | None, colours: Colours
) -> tuple[Sequence[Pixels], Subject, tuple[str, ...]]:
    """If a plain ground lies under the symbol, whatever stands on it is set like a cut-out, without being moved."""
    cutout = on_plain_ground([frame[region(box)] for frame in frames])
    if cutout is None:
        return frames, subject, ()
    setting, mask, pitch = Setting.of(cutout, colours), resized_mask(cutout.mask, (SIDE, SIDE)), SIDE / modules
    if (area := setting.area(mask, pitch)).mean() > _MOST_ARTWORK:
        return frames, subject, ()
    if setting.ground != cutout.ground:
        squares = setting.behind(
            zip(cutout.frames, cutout.alphas, strict=True), cutout.ground, mask, pitch, cutout.mask.shape
        )
        changed = [frame.copy() for frame in frames]
        for frame, square in zip(changed, squares, strict=True):
            frame[region(box)] = square
        frames = [with_kept(new, old, keep) for new, old in zip(changed, frames, strict=True)]
    subject = replace(subject, palette=setting.palette, medium=setting.medium)
    if mask.any():
        outline = resize(cutout.fullest[1], (SIDE, SIDE)) / np.float32(255)
        subject = replace(subject, logo=area, outline=outline)
    return frames, subject, setting.notes


def _on_canvases(
    placed: Sequence[_Placed], request: Request, is_poster: bool
) -> Iterator[tuple[Code, Sequence[Pixels]]]:
    size = (placed[0].frames[0].shape[1], placed[0].frames[0].shape[0])
    least_pitch = GOOD_PITCH if is_poster else MEDIA[request.medium].least_pitch  # A poster keeps its size if it can.
    boxes, modules = [one.box for one in placed], [one.plan.symbol.size for one in placed]
    crop = all(one.is_cropped for one in placed)
    for one, frame in zip(
        placed, frames(size, boxes, modules, request.extend, least_pitch, request.quiet_zone, crop), strict=True
    ):
        frame = replace(frame, fill=None if one.redraws_all else one.subject.palette.paper)
        notes = (*one.notes, *_enlargement_notes(frame), *[_CROPPED] * (crop and max(size) > one.box[2] - one.box[0]))
        code = one.subject.code(one.problem, one.plan, frame, one.keep, notes)
        code = replace(code, redraws_all=one.redraws_all)
        yield code, one.frames if len(one.frames) > 1 else [fit(one.frames[0], frame)]


def _box_and_versions(box_for: Callable[[int], Box], request: Request) -> tuple[Box, range]:
    """The symbol's box, and the versions to try in it.

    They start at the usual version, or at a lower one if the picture then needs no enlarging.
    """
    versions = versions_of(request.text, request.choices)
    wanted = _PRINT_VERSION if request.robustness >= PRINT_ROBUSTNESS else _USUAL_VERSION
    usual, least = (min(max(versions[0], version), versions[-1]) for version in (wanted, LEAST_AUTO_VERSION))
    for first in range(usual, least - 1, -1):
        box = box_for(first)
        if box[2] - box[0] >= GOOD_PITCH * modules_across(first):
            return box, range(first, versions.stop)
    first = (
        usual if request.extend else least
    )  # The picture is too small for any of them. With `extend`, it will be enlarged.
    return box_for(first), range(first, versions.stop)


def _enlargement_notes(frame: Frame) -> list[str]:
    scale = (frame.picture[2] - frame.picture[0]) // frame.source[0]
    note = f"The picture was enlarged {scale} times, since it had too few pixels for the code."
    return [note] if scale > 1 else []
