"""Composing a cut-out: the subject in the middle of the symbol, at the largest size at which it stays whole."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..errors import QrError
from ..options.making import DEFAULT_COMPOSITION
from ..picture import Pixels
from ..picture.canvas import on_canvas
from ..picture.masks import resized_mask
from ..picture.placement import search_size
from ..render.media import MEDIA
from ..render.scene import locked_modules
from ..subject.cutout import Cutout, under_masks
from ..subject.faces import find_faces
from ..subject.priority import estimate_priority, estimate_subject
from ..symbol.code import Code, Problem
from ..symbol.frame import Frame
from ..symbol.layout import Role, layout, modules_across
from .fixed import versions_of
from .locks import SIDE, Subject, face_areas
from .request import Request, Source, sampled
from .search import Search
from .setting import Setting

_LEAST_VERSION = 4  # A lower version has no room for a subject between its finders.
# The next version is not tried if the subject's box covers this share of the symbol, or spans this share of its side.
_ENOUGH_AREA, _ENOUGH_SIZE = 0.16, 0.62
_VERSIONS, _VERSIONS_FOR_GIVEN_SIZE = 2, 5  # This many versions are tried.
_SIZES = [percent / 100 for percent in range(10, 81)]  # The sizes that are searched.
_LEAST_PITCH, _USUAL_MOST_SIDE = 10, 2048  # A subject is scaled only to keep its canvas within these.
_SIDE_STEP = 8  # A canvas's side is a multiple of this, as a VAE needs.


def find_cutout(source: Source, request: Request) -> Cutout | None:
    """The source's subject, if it is to be cut out."""
    frames, is_asked = source.frames, request.composition.compose == "cutout"
    if is_asked and source.subject is not None:
        return under_masks(frames, [source.subject] * len(frames))
    if (found := source.cutout) and ((is_asked and not found.has_own_ground) or source.lone_subject):
        return found
    if not is_asked:
        return None
    found = under_masks(frames, [estimate_subject(frame, request.sam_model) for frame in frames])
    if not found.mask.any():
        raise QrError("No subject was found to cut out. Give a subject mask, or set compose to fill.")
    return found


@dataclass(frozen=True, eq=False)
class Composed:
    """A cut-out in the middle of a symbol. It has no canvas yet, because a batch shares one."""

    cutout: Cutout
    sketch: Cutout  # a small copy of the frames that the symbol is solved for
    keep: np.ndarray | None  # the user's own mask, of the picture's size
    request: Request
    setting: Setting
    version: int
    size: float  # the subject's longer side, as a share of the symbol's

    @property
    def modules(self) -> int:
        return modules_across(self.version)

    @property
    def is_exact(self) -> bool:
        """A medium that redraws a picture redraws a cut-out too, unless the user asked for one."""
        return self.request.composition.compose == "cutout" or not MEDIA[self.request.medium].redraws

    @property
    def is_prominent(self) -> bool:
        left, top, right, bottom = np.multiply(self.cutout.box, self.size / self.cutout.longer_side)
        return bool(self.size >= _ENOUGH_SIZE or (right - left) * (bottom - top) >= _ENOUGH_AREA)

    @property
    def wanted_side(self) -> int:
        """The side of a canvas on which the subject keeps its own pixels, within limits."""
        across, source = self.modules + 2 * self.request.quiet_zone, self.cutout.mask.shape
        own = self.cutout.longer_side / self.size * across / self.modules
        most = max(*source, _USUAL_MOST_SIDE / len(self.cutout.frames) ** 0.5)
        least = max(_LEAST_PITCH, MEDIA[self.request.medium].least_pitch) * across
        side = int(np.ceil(max(min(own, most), least) / _SIDE_STEP)) * _SIDE_STEP
        return side + _SIDE_STEP * (source == (side, side))  # `align` tells a canvas from its source by size.

    def scans(self, solve: bool = True) -> bool:
        """Whether the subject is clear of the corners, and leaves enough of the code. Without `solve`, it may err."""
        in_corners = np.isin(layout(self.version, "L").roles, (Role.FINDER, Role.FORMAT))
        locked = locked_modules(self._area, self.modules)
        if any(locked[np.rot90(in_corners, turn)].any() for turn in range(4)):
            return False
        if not self._is_locked and self.keep is None:
            return True
        problem = self._problem if solve else self._posed(is_rough=True)
        search = self._search if solve else Search(problem)
        area = problem.areas[0] if self._is_locked else problem.areas[-1]  # The whole subject, or only what is kept.
        return search.fits_logo(area, solve)

    def on(self, canvas: tuple[int, int]) -> tuple[Code, Sequence[Pixels]]:
        """The code on a canvas of this width and height, and each frame there."""
        frame = self._frame(canvas, int(min(canvas) * self.modules / (self.modules + 2 * self.request.quiet_zone)))
        keep = self.cutout.mask if self.is_exact and MEDIA[self.request.medium].redraws else self.keep
        chosen = f"The subject was cut out, with a subject_size of {self.size:g}. Set compose to fill to cover it."
        notes = (*[chosen] * self._is_locked, *self.setting.notes)
        code = self._subject.code(self._problem, next(self._search.plans()), frame, keep, notes)
        code = replace(code, redraws_all=MEDIA[self.request.medium].redraws)
        return code, self._shown(self.cutout, frame, clean=self.cutout.has_own_ground)

    @property
    def _is_locked(self) -> bool:
        """A bold subject that is redrawn can carry the code in its strokes, and so may be larger."""
        return self.is_exact or self.sketch.is_delicate

    @cached_property
    def _setting(self) -> Setting:
        return self.setting.for_lines(self.cutout.line_width * self.size * self.modules)

    @cached_property
    def _area(self) -> np.ndarray:
        return self.setting.area(self._over_square(self.cutout.small_mask) > 0, SIDE / self.modules)

    @cached_property
    def _squares(self) -> list[Pixels]:
        side = _LEAST_PITCH * self.modules
        return self._shown(self.sketch, self._frame((side, side), side))

    @cached_property
    def _subject(self) -> Subject:
        request, square = self.request, self._squares[0]
        outline = self._over_square(self.sketch.fullest[1]) / np.float32(255)
        priority = estimate_priority(square, mask=outline)
        is_required = self.keep is not None or request.composition != DEFAULT_COMPOSITION
        if not MEDIA[request.medium].redraws:
            kept = self._area if is_required else None
            return Subject(self._setting.palette, self._setting.medium, priority, outline, logo=self._area, kept=kept)
        palette = MEDIA[request.medium].palette(square, request.colours)
        if self.is_exact:
            return Subject(palette, request.medium, priority, outline, logo=self._area, kept=self._area)
        faces = face_areas(find_faces(square) if request.finds_faces else [], (0, 0, SIDE, SIDE), (SIDE, SIDE))
        kept = None if self.keep is None else self._over_square(self.keep.view(np.uint8) * np.uint8(255)) > 0
        return Subject(palette, request.medium, priority, outline, faces, self._area if self._is_locked else None, kept)

    @cached_property
    def _problem(self) -> Problem:
        return self._posed()

    @cached_property
    def _search(self) -> Search:
        return Search(self._problem)

    def _posed(self, is_rough: bool = False) -> Problem:
        request = self.request
        problem = self._subject.problem(self._squares, request.text, request.robustness, is_rough)
        versions = range(self.version, versions_of(request.text, request.choices).stop)
        return replace(problem, choices=request.choices, versions=versions)

    def _frame(self, canvas: tuple[int, int], side: int) -> Frame:
        (height, width), middle = self.cutout.mask.shape, np.reshape(self.cutout.box, (2, 2)).mean(0)
        scale = self.size * side / self.cutout.longer_side
        if 0 < (scale - 1) * side < 2 * _SIDE_STEP:  # It is only the rounding of the canvas that would scale it.
            scale = 1
        corner = (np.array(canvas) - side) // 2
        origin = np.round(corner + side / 2 - scale * middle)
        picture = np.r_[origin, origin + np.round(scale * np.array([width, height])).clip(1)].astype(int)
        box = np.r_[corner, corner + side]
        frame = Frame(canvas, tuple(box.tolist()), tuple(picture.tolist()), (width, height), self.setting.ground)
        return replace(frame, quiet_zone=self.request.quiet_zone)

    def _over_square(self, levels: np.ndarray) -> np.ndarray:
        return on_canvas(levels, self._frame((SIDE, SIDE), SIDE), (0,))

    def _shown(self, cutout: Cutout, frame: Frame, clean: bool = False) -> list[Pixels]:
        """Each frame in its setting. `clean` takes the noise off a ground that is otherwise right as it is."""
        small = search_size(frame.size, 2 * SIDE)
        if self.setting.ground == cutout.ground and not (self.setting.plate or clean):
            return [on_canvas(pixels, frame, cutout.ground) for pixels in cutout.frames]
        frames = (
            (on_canvas(pixels, frame, cutout.ground), on_canvas(alpha, frame, (0,)))
            for pixels, alpha in zip(cutout.frames, cutout.alphas, strict=True)
        )
        mask = resized_mask(on_canvas(self.cutout.small_mask, frame, (0,)) > 0, small)
        pitch = frame.side / self.modules * small[0] / frame.size[0]
        return list(self.setting.behind(frames, cutout.ground, mask, pitch, frame.size))


def compose(cutout: Cutout, keep: np.ndarray | None, request: Request) -> Composed | None:
    """The cut-out at the size that the user gave, or else the largest. None if the code has no room for it."""
    if keep is not None:
        keep = resized_mask(keep, cutout.mask.shape[::-1])
        cutout = cutout.with_kept(keep)
    allowed, size = versions_of(request.text, request.choices), request.composition.subject_size
    first = min(max(_LEAST_VERSION, allowed[0] + 1), allowed[-1])  # The lowest version has no bits to spare.
    versions = range(first, allowed.stop)[: _VERSIONS_FOR_GIVEN_SIZE if size else _VERSIONS]
    sketch = cutout.small(sampled(range(len(cutout.frames))))
    at = partial(Composed, cutout, sketch, keep, request, Setting.of(cutout, request.colours))
    if size and (composed := next(filter(Composed.scans, (at(version, size) for version in versions)), None)):
        return composed
    best = None
    for version in versions:
        sizes = [one for one in _SIZES if (best.size if best else 0) < one < (size or 1)]
        options = [at(version, one) for one in sizes]
        if version != versions[-1] and not size:  # A subject that cannot be prominent here gets the next version.
            options = [one for one in options if one.is_prominent]
            options = options if options[0].scans(solve=False) else []
        best = _largest(options) or best
        if best and not size:
            break
    if best is None and request.composition != DEFAULT_COMPOSITION:
        raise QrError("The code has no room for a cut-out. Shorten the text, or set the version and the level to auto.")
    if best and size:
        raise QrError(f"The code cannot scan with a subject_size of {size:g}. The largest that can is {best.size:g}.")
    return best


def _largest(options: list[Composed]) -> Composed | None:
    """The last of `options` that scans. They are in order of size, and only the most hopeful are solved."""
    hopeful = options[: bisect_left(options, True, key=lambda one: not one.scans(solve=False))]
    return next(filter(Composed.scans, reversed(hopeful)), None)
