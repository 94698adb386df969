"""What oil and mosaic share: the picture is made of pieces of one colour each, and the fit moves their tones."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...errors import QrError
from ...picture import LUMA, Mask, Pixels
from ...picture.palette import luma_of, shade
from ...picture.resize import resize
from ...scanner.model.grid import CELLS
from ...scanner.model.loss import Strength
from ...symbol.frame import QUIET_ZONE
from ..drawing import Drawing, Task
from ..fit import Parameter, fit
from ..inking import inks_at
from .exposure import Exposure
from .inks import print_palette
from .medium import Medium, Motif
from .painting import Arrangement, Finish, Painting, Pieces
from .paints import pattern_paints, repainted
from .sheet import Sheet, mixed, ramp
from .take import Take, for_solver, leeway, redrawing

_EXPOSED = 0.35  # The picture's own tones move this share of the way to those of its exposure.
_LINES = 0.35  # Its lines darken it by this share.
_CHROMA = 1.15  # Paint is this much more colourful than the picture.
_TONES = 0.04, 0.96  # The darkest and the lightest paint.
_BROKEN_HUE, _BROKEN_TONE = 7, 0.08  # Pieces differ by about this many levels, and by up to this much luma.
_FAINT = 0.45  # The surface shows only this much on the subject, and where it would mislead a decoder.

_COST, _PRIORITY_COST = 11.0, 1.5  # Of moving a tone, against the scanner loss. It is this much more on the subject.
_LIKENESS = 3.0  # The cost of changing the picture's thumbnail. More would show the modules as a weave.
_ON_LOCK = 0.06  # In the locked area a tone moves no further than this, which does not show.
_RATE, _STEPS = 0.09, 18
_FINE = 2 * CELLS  # The fit finds the piece at this many points to a module.


@dataclass(frozen=True)
class Pieced:
    """One medium that is made of pieces."""

    lay: Callable[[Take, Pixels], Pieces]  # It is given the picture to copy, over the sheet.
    finish: Finish
    roughness: float  # in modules: how far each piece may overstep the edge of a pattern

    @property
    def medium(self) -> Medium:
        return redrawing(self._draw, _shown, print_palette, self.roughness / 2)

    def _draw(self, task: Task, strength: Strength, previous: Drawing | None) -> Drawing:
        if task.code.palette.transparent:
            raise QrError(f"The paper of {task.code.medium} is painted, so it cannot be transparent. Give it a colour.")
        take = Take.of(task)
        sheet, exposure, layout, model = take.sheet, take.exposure, take.layout, _model(take.sheet, take.exposure)
        pieces = self.lay(take, model)
        count, size = len(pieces.colours), (sheet.shape[1] / sheet.pitch, sheet.shape[0] / sheet.pitch)
        overstep, grain = take.random.uniform(-1, 1, (2, count)).astype(np.float32)
        arrangement = Arrangement(pieces, sheet.corner, size, layout.ink, layout.picture, self.roughness * overstep)
        pitch = arrangement.pitch_for(task.pitch)
        rows = arrangement.rows(pitch)

        varied = (1 - sheet.at(exposure.priority, pieces.centres) / 2) * (1 - sheet.at(take.finest, pieces.centres) / 2)
        in_frame = sheet.at(layout.frame, pieces.centres) < -0.5
        paints = pattern_paints(pieces.colours, task.code.palette, inks_at(pieces.centres, task.code), in_frame, grain)
        colours = np.concatenate([pieces.colours, *paints])
        tones = luma_of(colours)
        tones[:count] = (tones[:count] + _BROKEN_TONE * varied * grain).clip(*_TONES)  # Black has no slope to fit.
        tones = _fitted(take, strength, rows, tones, pieces.centres)
        broken = _BROKEN_HUE * varied[:, None] * take.random.normal(size=(count, 3))
        colours[:count] = shade(repainted(pieces.colours, tones, model) + broken, tones)

        textured = sheet.off_centre * (1 - exposure.subject) * ramp(layout.frame, 0.6, -0.6)
        table = colours.round().clip(0, 255).astype(np.uint8)
        # In a sharp picture, ZBar takes any surface across a finder for more edges, and misses the finder.
        shows = mixed(_FAINT * leeway(strength), 1, textured) * ramp(layout.scan_lines, 0, 0.5)
        painting = Painting(arrangement, table, shows, self.finish, task.look.seed)
        painting.ready[pitch] = painting.painted(rows, pitch)
        return Drawing(task.code, task.device, backdrop=sheet.backdrop(painting))


def _shown(square: Pixels, motif: Motif) -> tuple[np.ndarray, Mask]:
    return for_solver(square, motif, _luma)


def _luma(sheet: Sheet, exposure: Exposure) -> np.ndarray:
    own = cv2.transform(exposure.colours, np.array([LUMA]))
    exposed = mixed(own, exposure.tone, _EXPOSED * (1 - exposure.fine / 2))
    return mixed(*_TONES, exposed * (1 - _LINES * exposure.lines))


def _model(sheet: Sheet, exposure: Exposure) -> Pixels:
    """The picture that the pieces copy."""
    chroma = cv2.transform(exposure.colours, _CHROMA * (np.eye(3) - LUMA))
    return cv2.convertScaleAbs((_luma(sheet, exposure)[..., None] + chroma).clip(0, 1), alpha=255)


def _fitted(take: Take, strength: Strength, rows: np.ndarray, tones: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The tones of the pieces at `centres`, moved so that the code scans.

    They come first in the table of `tones`. `rows` of that table cover the sheet, at any pitch.
    """
    sheet, device, count = take.sheet, take.task.device, len(centres)
    size = [side * _FINE // sheet.pitch for side in sheet.shape[::-1]]
    area = sheet.around_symbol(pitch=_FINE)
    rows = cv2.resize(rows, size, interpolation=cv2.INTER_NEAREST_EXACT)[area].ravel()
    start, index = torch.tensor(tones, dtype=torch.float32, device=device), torch.tensor(rows, device=device).long()

    def sampled(array: np.ndarray) -> np.ndarray:
        return resize(array, (size[0], size[1]))[area]

    def total(array: np.ndarray) -> Tensor:
        """The sum over each row of the table."""
        return start.new_tensor(np.bincount(rows, sampled(array).ravel(), len(tones)))

    kept = start.new_tensor(sampled(take.with_kept(np.zeros_like(sheet.kept)))) + 1e-6
    painted = start.new_tensor(sampled(1 - sheet.kept))
    weights = _COST * total(1 + _PRIORITY_COST * take.exposure.priority**2) / _FINE**2
    most = torch.where(total(take.free - 0.5) > 0, 1, _ON_LOCK).to(start)
    is_inside = total(sheet.in_symbol) > total(1 - sheet.in_symbol)
    most *= is_inside
    most[count:] = 0

    def grid(moves: Tensor) -> Tensor:
        light = torch.addcmul(kept, painted, (start + moves).square().index_select(0, index).view_as(kept))
        return F.avg_pool2d(light[None], _FINE // CELLS)[0].sqrt()

    low, high = (_TONES[0] - start).clamp(-most, most), (_TONES[1] - start).clamp(-most, most)
    parameters = [Parameter(low, high, _RATE)]
    loss = take.loss(strength, grid(0 * start), _LIKENESS)
    [moves] = fit(loss, grid, lambda moves: (weights * moves.square()).sum(), parameters, _STEPS)
    zone, side = QUIET_ZONE * _FINE, sheet.modules * sheet.pitch
    moved = moves[index].view_as(kept)[zone:-zone, zone:-zone].cpu().numpy()
    echoes = sheet.at(take.echoed(resize(moved, (side, side))) * (1 - sheet.in_symbol), centres)
    return ((start + moves)[:count].cpu().numpy() + echoes * ~is_inside[:count].cpu().numpy()).clip(*_TONES)
