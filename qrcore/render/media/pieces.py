"""What oil and mosaic share: the picture is made of pieces of one colour each, and the fit moves their tones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from ...picture import LUMA, Mask, Pixels
from ...picture.palette import luma_of, shade
from ...picture.resize import resize
from ...scanner.model.grid import FINE_CELLS
from ...scanner.model.loss import Strength
from ..drawing import Drawing, Task
from ..fit import Parameter, fit
from .exposure import Exposure
from .inks import print_palette
from .medium import Medium, Motif
from .paints import repainted
from .sheet import Sheet, mixed, ramp
from .take import Take, for_solver, redrawing

_EXPOSED = 0.35  # The picture's own tones move this share of the way to those of its exposure.
_LINES = 0.35  # Its lines darken it by this share.
_CHROMA = 1.15  # Paint is this much more colourful than the picture.
_TONES = 0.04, 0.96  # The darkest and the lightest paint.
_COST, _PRIORITY_COST = (
    2.0,
    4.0,
)  # Of moving a tone, against the scanner loss; and how much more where priority is white.
_ALIGNMENT_TONES = 0.22, 0.76  # The luma of an alignment pattern's dark and light.
_BROKEN_HUE, _BROKEN_TONE = (
    7,
    0.07,
)  # Off the subject, pieces differ by about this many levels, and up to this much luma.
_ON_LOCK = 0.06  # In the locked area a tone moves no further than this, which does not show.
_RATE, _STEPS = 0.09, 24
_FAINT = 0.35  # The surface shows this much where it would mislead a decoder, and on faces.
_PITCHES = (
    32,
    96,
)  # The result is painted at half as many pixels again as the canvas has, within this range to a module.
_MOST_PIXELS = 12_000_000
_FRACTION_BITS = 4  # OpenCV takes points in fixed-point numbers.


class Pieces(NamedTuple):
    """Strokes or tiles, in the order in which they are laid. Positions are in modules."""

    outlines: np.ndarray  # [pieces, points, 2]
    centres: np.ndarray  # [pieces, 2]
    angles: np.ndarray
    colours: np.ndarray  # [pieces, 3] in 0..255


@dataclass(frozen=True)
class Pieced:
    """One medium that is made of pieces."""

    lay: Callable[[Take, Pixels], Pieces]  # It is given the picture to copy, over the sheet.
    # Gives the flat colours their surface. It is also given each pixel's piece, how much of the surface may show there,
    # and the pixels per module.
    finish: Callable[[Take, Pieces, Pixels, np.ndarray, np.ndarray, float], Pixels]
    roughness: float  # in modules: how far each piece may overstep the edge of a pattern

    @property
    def medium(self) -> Medium:
        return replace(redrawing(self._draw, _shown, print_palette), pinpricks=True)

    def _draw(self, task: Task, strength: Strength, previous: Drawing | None) -> Drawing:
        take = Take.of(task)
        sheet, palette = take.sheet, task.code.palette
        model = _model(sheet, take.exposure)
        pieces = self.lay(take, model)
        count = len(pieces.colours)
        overstep, grain = take.random.uniform(-1, 1, (2, count)).astype(np.float32)

        def painted(pitch: float) -> tuple[np.ndarray, np.ndarray]:
            """Each pixel's piece, and its row in a table of every piece as picture, then as paper, then as ink."""
            labels = _labels(sheet, pieces, pitch)
            shift = self.roughness * overstep[labels]
            ink, picture = (resize(field, labels.shape[::-1]) for field in (take.layout.ink, take.layout.picture))
            return labels, labels + count * np.where(ink < shift, 2, picture > 3 * shift).astype(np.int32)

        paper = shade(palette.paper, luma_of(palette.paper) + 0.012 * grain)
        ink = shade(
            mixed(np.array(palette.ink), pieces.colours, 0 if palette.exact else 0.35),
            luma_of(palette.ink) + 0.05 + 0.025 * grain,
        )
        if not palette.exact:  # An alignment pattern is painted in shades of the picture around it.
            within = sheet.at(take.layout.frame, pieces.centres) < -0.5
            ink[within], paper[within] = (
                shade(pieces.colours[within], tone + 0.04 * grain[within]) for tone in _ALIGNMENT_TONES
            )
        varied = (1 - sheet.at(take.exposure.priority, pieces.centres) / 2) * (
            1 - sheet.at(take.finest, pieces.centres) / 2
        )
        colours = np.concatenate(
            [shade(pieces.colours, luma_of(pieces.colours) + _BROKEN_TONE * varied * grain), paper, ink]
        )
        tones = _fitted_tones(take, strength, painted(FINE_CELLS)[1], luma_of(colours), count)
        colours[:count] = shade(
            repainted(pieces.colours, tones, model)
            + _BROKEN_HUE * varied[:, None] * take.random.normal(size=(count, 3)),
            tones,
        )
        most = (_MOST_PIXELS / np.prod(sheet.shape)) ** 0.5 * sheet.pitch
        pitch = min(float(np.clip(1.5 * task.code.pitch, *_PITCHES)), most)
        labels, rows = painted(pitch)
        flat = colours.round().clip(0, 255).astype(np.uint8).take(rows, axis=0)
        textured = sheet.off_centre * (1 - take.exposure.faces) * ramp(take.layout.frame, 0.6, -0.6)
        shows = resize(mixed(_FAINT, 1, textured), labels.shape[::-1])
        return Drawing(
            task.code, task.device, backdrop=sheet.backdrop(self.finish(take, pieces, flat, labels, shows, pitch))
        )


def _shown(square: Pixels, motif: Motif) -> tuple[np.ndarray, Mask]:
    return for_solver(square, motif, _luma)


def _luma(sheet: Sheet, exposure: Exposure) -> np.ndarray:
    own = cv2.transform(exposure.colours, np.array([LUMA]))
    return mixed(
        *_TONES, mixed(own, exposure.tone, _EXPOSED * (1 - exposure.faces / 2)) * (1 - _LINES * exposure.lines)
    )


def _model(sheet: Sheet, exposure: Exposure) -> Pixels:
    """The picture that the pieces copy."""
    own = cv2.transform(exposure.colours, np.array([LUMA]))
    chroma = _CHROMA * (exposure.colours - own[..., None])
    return cv2.convertScaleAbs((_luma(sheet, exposure)[..., None] + chroma).clip(0, 1), alpha=255)


def _labels(sheet: Sheet, pieces: Pieces, pitch: float) -> np.ndarray:
    """The number of the topmost piece at each pixel of the sheet, at another pitch."""
    labels = np.full([round(side * pitch / sheet.pitch) for side in sheet.shape], -1, np.int32)
    points = (((pieces.outlines + sheet.corner) * pitch - 0.5) * 2**_FRACTION_BITS).round().astype(np.int32)
    for index, outline in enumerate(points):
        cv2.fillPoly(labels, [outline], (index,), cv2.LINE_4, _FRACTION_BITS)
    if (gaps := labels < 0).any():  # A gap goes to the nearest piece.
        _, nearest = cv2.distanceTransformWithLabels(
            gaps.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        labels = labels[~gaps][nearest.astype(int) - 1]
    return labels


def _fitted_tones(take: Take, strength: Strength, rows: np.ndarray, tones: np.ndarray, count: int) -> np.ndarray:
    """The tones of the first `count` rows of the table, moved so that the code scans."""
    sheet, device = take.sheet, take.task.device
    area = sheet.around_symbol(pitch=FINE_CELLS)
    rows = rows[area].ravel()

    def sampled(array: np.ndarray) -> np.ndarray:
        return resize(array[sheet.around_symbol()], (area[0].stop - area[0].start,) * 2)

    def total(array: np.ndarray) -> Tensor:
        """The sum over each piece."""
        return start.new_tensor(np.bincount(rows, sampled(array).ravel(), len(tones)))

    start, index = torch.tensor(tones, dtype=torch.float32, device=device), torch.tensor(rows, device=device).long()
    kept, open_ = (
        start.new_tensor(sampled(array)) for array in (take.with_kept(np.zeros_like(take.free)), 1 - sheet.kept)
    )
    weights = total(1 + _PRIORITY_COST * take.exposure.priority**2) / FINE_CELLS**2
    most = torch.where(total(take.free - 0.5) > 0, 1, _ON_LOCK) * (torch.arange(len(tones), device=device) < count)

    def grid(moves: Tensor) -> Tensor:
        return torch.addcmul(kept + 1e-6, open_, (start + moves).square().index_select(0, index).view_as(kept)).sqrt()

    low, high = (
        torch.clamp(end - start, *limits)
        for end, limits in zip(_TONES, ((-most, 0 * most), (0 * most, most)), strict=True)
    )
    [moves] = fit(
        take.loss(strength),
        grid,
        lambda moves: _COST * (weights * moves.square()).sum(),
        [Parameter(low, high, _RATE)],
        _STEPS,
    )
    return (start + moves)[:count].cpu().numpy()
