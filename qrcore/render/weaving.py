"""The steps that the photo and flat media share: sharp patterns, marks, and the Weaver's change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np
import torch
from torch import Tensor

from ..picture.colour import own_torch_modes, to_tensor
from ..picture.palette import with_more_contrast
from ..scanner.model.grid import CELLS, centres, per_cell, pixel_centres
from ..scanner.model.loss import ScanLoss, Strength
from ..symbol.code import Code
from ..symbol.frame import region
from .drawing import Drawing, Task
from .finders import draw_patterns
from .ground import Ground
from .mark_styles import JOINED
from .marks import Marks, plan_marks
from .occlusion import behind_subject
from .outlines import Shape
from .repaint import Painter, fade
from .scene import Protection, with_shapes, working_pixels, working_tensor
from .weaver import PER_CELL, PITCH, enlarging, trained_weaver, with_fields, working_grid
from .woven import WovenPatterns

_FULL_DEPTH = 0.26  # The Weaver works at full strength where texture hides a change of this much luma.
_FEATHER = 0.2  # Its share is blurred over this many modules.
_FIRST_PASS = 2  # The Weaver's earlier passes do the broad work that the marks and their shift of tone have done.
_MORE_CONTRAST_FROM = 0.15  # Extra strength beyond this also moves the ink and the paper apart.


class Patterned:
    """A picture with its patterns drawn, at the Weaver's pitch. The `previous` frame's patterns are kept, if given."""

    def __init__(self, task: Task, strength: Strength, previous: Drawing | None) -> None:
        self.task = task = _with_contrast_for(task, strength)
        code, device = task.code, task.device
        working, self.protection = working_pixels(task.pixels, code), Protection.of(code)
        self.patterns = patterns = draw_patterns(task, strength.patterns, working, self.protection)
        self.ground = Ground.of(working, self.protection.priority, code.palette.paper)
        self.markable = ~patterns.taken & ~self.protection.locked  # [m, m] bool
        self._strength, self._working = strength.data, working
        self._shapes = previous.patterns if previous else patterns.shapes
        self._loss = ScanLoss(code, strength, device, woven=patterns.in_artwork)
        self._rgb = _painted(to_tensor(working, device), patterns.under, self._shapes, code)
        cells = centres(code.symbol.size, CELLS, device)
        spared = self.ground.plain & ~per_cell(patterns.taken & patterns.in_artwork).astype(bool)
        self._free = self._rgb.new_tensor(self.protection.free * ~spared) * fade(code, cells, cells)

    def marks(self, style: str, hidden: np.ndarray, may_tone: np.ndarray) -> Marks:
        """`plan_marks`, in `style` unless the user chose another."""
        style = style if self.task.look.dots == "auto" else self.task.look.dots
        grid, free = working_grid(self._rgb), self._free * self._rgb.new_tensor(may_tone)
        code, area = self.task.code, self.markable
        marks = plan_marks(code, style, self.ground, grid, self._loss, free, area, hidden, self._strength)
        return marks if style in JOINED else replace(marks, shapes=behind_subject(marks.shapes, self._working, code))

    def weaving(self, marks: Marks, hidden: np.ndarray) -> tuple[Painter]:
        """The marks' shift of tone, and then the Weaver's change, which is as strong as `hidden` allows."""
        tone = self._free.new_zeros(2, *self._free.shape) if marks.tone is None else marks.tone
        rgb = _painted(with_fields(self._rgb, _per_pixel(tone)), [], marks.shapes, self.task.code)
        share = np.where(
            self.patterns.taken, self.patterns.in_artwork, (hidden / _FULL_DEPTH * ~marks.modules).clip(max=1)
        )
        share *= self.patterns.weaving
        free = self._free * rgb.new_tensor(cv2.GaussianBlur(per_cell(share), (0, 0), _FEATHER * CELLS))
        first = 0 if self.patterns.in_artwork else _FIRST_PASS
        fields = _weaver_fields(rgb, free, rgb.new_tensor(self.protection.priority), self._loss, first)
        return (_field_painter(fields + tone * (1 + fields[0])),)

    def drawing(self, marks: Marks, weaving: Sequence[Painter]) -> Drawing:
        retouches = (*self.patterns.under, *weaving)
        return Drawing(self.task.code, self.task.device, retouches, self._shapes, marks)


def weave(rgb: Tensor, code: Code, strength: float) -> Tensor:
    """The canvas [3, H, W] with the whole code woven into it, patterns too. It is not verified.

    This is for guidance during sampling: after the first call for a code, it never waits for the device.
    """
    with own_torch_modes(rgb.device), torch.no_grad():
        plan, result = _guidance(code, strength, rgb.device), rgb.float().clone()
        working, at = working_tensor(result, code), centres(code.symbol.size, PITCH, rgb.device)
        press = plan.patterns.painter(working)
        hide = _field_painter(_weaver_fields(press(working, at, at).clamp(0, 1), plan.free, plan.priority, plan.loss))
        inside = result[(slice(None), *region(code.reach))]
        rows, columns = pixel_centres(code, code.reach, rgb.device)
        inside.copy_(hide(press(inside, rows, columns), rows, columns).clamp(0, 1))
        return result


@dataclass(frozen=True, eq=False)
class _Guidance:
    """What `weave` keeps on the device for one code."""

    loss: ScanLoss
    patterns: WovenPatterns
    free: Tensor
    priority: Tensor


@lru_cache(maxsize=16)
def _guidance(code: Code, strength: float, device: torch.device) -> _Guidance:
    protection, cells = Protection.of(code), centres(code.symbol.size, CELLS, device)
    return _Guidance(
        ScanLoss(code, Strength(strength, strength), device, woven=True),
        WovenPatterns(code, strength, protection.free, device),
        cells.new_tensor(protection.free) * fade(code, cells, cells),
        cells.new_tensor(protection.priority),
    )


def _with_contrast_for(task: Task, strength: Strength) -> Task:
    extra = max(strength.data, strength.patterns) - task.code.robustness
    palette = with_more_contrast(task.code.palette, extra - _MORE_CONTRAST_FROM)
    return replace(task, code=replace(task.code, palette=palette))


def _painted(rgb: Tensor, painters: Sequence[Painter], shapes: Sequence[Shape], code: Code) -> Tensor:
    """A picture at the Weaver's pitch, after each painter and with the shapes over it."""
    at = centres(code.symbol.size, PITCH, rgb.device)
    for painter in painters:
        rgb = painter(rgb, at, at)
    return with_shapes(rgb.clamp(0, 1), shapes, code)


def _weaver_fields(rgb: Tensor, free: Tensor, priority: Tensor, loss: ScanLoss, first: int = 0) -> Tensor:
    """Run the Weaver on a picture at its pitch. `free` is on the working grid, and scales what the Weaver does."""
    with torch.no_grad():
        return free * trained_weaver(rgb.device)(rgb, _per_pixel(free), loss.sign, priority, loss, first)


def _per_pixel(field: Tensor) -> Tensor:
    """A smooth field on the working grid, at the Weaver's pitch."""
    return field.repeat_interleave(PER_CELL, -2).repeat_interleave(PER_CELL, -1)


def _field_painter(fields: Tensor) -> Painter:
    """Applies a gain and an offset, given on the working grid, at any resolution."""

    def paint(rgb: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        down, across = (enlarging(at, fields.shape[1]) for at in (rows, columns))
        return with_fields(rgb, down @ fields @ across.T)

    return paint
