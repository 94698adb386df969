"""A take: what every medium that redraws a picture starts from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from torch import Tensor

from ...options.making import Colours
from ...picture import Mask, Pixels
from ...picture.resize import resize
from ...scanner.decode.camera import to_grey
from ...scanner.model.grid import CELLS, centres, gaussian_rows
from ...scanner.model.loss import ScanLoss, Strength
from ...symbol.code import Palette
from ..drawing import Task
from .exposure import Exposure, expose
from .layout import Layout, lay_out
from .medium import Draw, Medium, Motif, Shown
from .sheet import PITCH, Sheet, mixed, ramp

_FINENESS = 0.65, 1, 1.45  # At detail 0, 0.5 and 1.
_SOLVING_PITCH = 10  # The solver is shown the picture at this many pixels per module.
_LEAST_PITCH = 16  # A result with fewer pixels per module would blur the strokes.
_CONTRAST = 0.25  # About the luma by which the fit moves a module.
_LOCK_BUDGET = 0.6  # Strokes make a locked module less certain than the solver sees it.
_THUMBNAIL_BLUR = 1.0  # In modules.
_FULL_STRENGTHS = 0.5, 1.3  # Over this range of strength, the look gives way to the code.
_ECHO = 14  # Beyond the symbol, the code's texture fades out over this many modules.
_SPARED = 0.5  # A medium favours the subject by this share of what a photograph does.


@dataclass(frozen=True, eq=False)
class Take:
    task: Task
    sheet: Sheet
    exposure: Exposure
    layout: Layout
    fineness: float  # a factor on the number of strokes to a module
    random: np.random.Generator

    @classmethod
    def of(cls, task: Task) -> "Take":
        look, sheet = task.look, Sheet.of(task.pixels, task.code)
        fineness = float(np.interp(look.detail, (0, 0.5, 1), _FINENESS)) * sheet.pitch / PITCH
        layout = lay_out(sheet, task.code, look.finders)
        return cls(task, sheet, expose(sheet), layout, fineness, np.random.default_rng(look.seed))

    @cached_property
    def free(self) -> np.ndarray:
        """1 where the fit may change a tone, and 0 in the locked area."""
        lock = self.task.code.lock
        return 1 - self.sheet.blurred(self.sheet.mask(lock.area if lock else None), 0.2)

    @cached_property
    def finest(self) -> np.ndarray:
        """1 on the fine parts that carry no code. They get the finest strokes, in which it would be a blotch."""
        return self.exposure.fine * (1 - self.free * self.sheet.in_symbol)

    @cached_property
    def module_signs(self) -> np.ndarray:
        """1 over each module that is shown dark, and -1 over a light one. A screen that follows them fits easily."""
        signs, pitch = np.where(self.task.code.shown_dark, np.float32(1), np.float32(-1)), self.sheet.pitch
        return self.echoed(signs.repeat(pitch, 0).repeat(pitch, 1))

    def echoed(self, over_symbol: np.ndarray) -> np.ndarray:
        """What the code does to the symbol's square, mirrored around it and fading out, so that no square shows."""
        return self.sheet.padded(over_symbol, "symmetric") * self._echo

    @cached_property
    def _echo(self) -> np.ndarray:
        sheet = self.sheet
        across, down = (np.maximum(-at, at - sheet.modules) for at in (sheet.x, sheet.y))
        fading = ramp(np.maximum(across, down), _ECHO, 0) * (1 - self.exposure.priority**2)
        return np.maximum(fading, sheet.in_symbol)

    def loss(self, strength: Strength, unfitted: Tensor, likeness: float) -> Callable[[Tensor], Tensor]:
        """The scanner loss of a grid, plus `likeness` times how far its thumbnail is from the `unfitted` one's.

        So where one module must be lighter, the space around it gets darker, and a thumbnail keeps its tones.
        """
        code, device = self.task.code, self.task.device
        priority = np.sqrt(_SPARED) * self.exposure.priority[self.sheet.around_symbol(0)]
        scan = ScanLoss(replace(code, priority=priority), strength, device)
        modules, cells = (centres(code.symbol.size, count, device) for count in (1, CELLS))
        blur = gaussian_rows(modules, cells, _THUMBNAIL_BLUR)
        weight = likeness * leeway(strength)
        return lambda grid: scan.of_strokes(grid) + weight * (blur @ (grid - unfitted) @ blur.T).square().sum()

    def with_kept(self, light: np.ndarray) -> np.ndarray:
        """The light that each pixel of the sheet gives, with the picture's own where that is kept."""
        return mixed(light, np.square(to_grey(self.sheet.pixels) / np.float32(255)), self.sheet.kept)


def leeway(strength: Strength) -> float:
    """1 up to the usual strength, falling to 0 at the highest: how much of its look a medium may insist on."""
    return float(np.interp(strength.data, _FULL_STRENGTHS, (1, 0)))


def redrawing(draw: Draw, shown: Shown, palette: Callable[[Pixels, Colours], Palette], roughness: float) -> Medium:
    return Medium(
        draw,
        shown,
        palette,
        redraws=True,
        without_code=lambda task, strength: draw(task, strength, None).on(task.pixels),
        has_marks=False,
        least_pitch=_LEAST_PITCH,
        contrast=_CONTRAST,
        lock_budget=_LOCK_BUDGET,
        roughness=roughness,
    )


def for_solver(square: Pixels, motif: Motif, luma: Callable[[Sheet, Exposure], np.ndarray]) -> tuple[np.ndarray, Mask]:
    """`Medium.shown`, for a medium that shows an exposure with that `luma`."""
    sheet = Sheet.of_square(square, motif, _SOLVING_PITCH)
    exposure = expose(sheet)
    grey = mixed(255 * luma(sheet, exposure), to_grey(sheet.pixels), sheet.kept)
    return resize(cv2.convertScaleAbs(grey), (len(square),) * 2), exposure.priority
