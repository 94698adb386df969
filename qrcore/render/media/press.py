"""What the printed media share: a screen cuts the picture's tone into ink and paper, which are traced as outlines."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from ...picture import Mask, Pixels
from ...scanner.model.loss import Strength
from ..backdrop import Wash
from ..drawing import Drawing, Task
from .exposure import Exposure
from .inks import Inks, print_palette
from .medium import Medium, Motif
from .plate import Plate, Screen
from .sheet import Sheet, mixed, ramp
from .take import Take, for_solver, leeway, redrawing

_GAMMA = 1.2  # A lens mixes light, so the share of paper is a power of the tone. Less than 2 keeps a print bright.
_SOLID = 0.07  # A tone this near to black or white is solid, which leaves no hairline that would not print.
_STEEPNESS = 4  # A distance in modules times this is about as steep as the field that a screen gives.
_FLECK, _FLECK_DEPTH = 0.15, 0.15  # The radius of a fleck in modules, and how far past zero it takes the field.
_ON_LOCK = 0.04  # In the locked area a stroke swells no more than this, which does not show.
_DETAIL, _SHARPENING = 0.3, 2  # Fineness scales what is smaller than this many modules, at this rate.
_SMOOTHING = 0.6  # In the sheet's pixels. It rounds the strokes' tips.


@dataclass(frozen=True)
class Press:
    """One printed medium."""

    screen: Callable[[Take], Screen]
    ground: tuple[float, float]  # the least and the greatest share of paper in the ground
    roughness: float = 0  # in modules: how far the edges of the patterns and of the picture wander
    keyline: float = 0  # the width of a line around the picture

    @property
    def medium(self) -> Medium:
        return redrawing(self._draw, self._shown, print_palette, self.roughness)

    def _draw(self, task: Task, strength: Strength, previous: Drawing | None) -> Drawing:
        take = Take.of(task)
        sheet, exposure, inverted = take.sheet, take.exposure, task.code.inverted
        wobble = self.roughness * sheet.noise(take.random, 0.8)
        screen = self.screen(take)
        edge = take.layout.picture + 2 * wobble
        inks = Inks.of(
            sheet, exposure, ramp(take.layout.frame + 2 * wobble, 0.1, -0.1), screen.levels, leeway(strength)
        )
        # Whatever the screen says, there is ink where `inked` is positive, and else paper where `bare` is.
        inked = _STEEPNESS * np.maximum(-take.layout.ink - wobble, self.keyline / 2 - np.abs(edge + self.keyline / 2))
        bare = _STEEPNESS * edge

        on_ink, on_paper = ramp(inked, -0.1, 0.1), ramp(bare, -0.1, 0.1)
        dark, light = inks.dark**2, inks.light**2
        ink, paper = (light, dark) if inverted else (dark, light)
        fixed = take.with_kept(mixed(mixed(dark, paper, on_paper), ink, on_ink))
        gain = (1 - on_ink) * (1 - on_paper) * (light - dark)
        # The picture's lines stay whole, except where they would hide the centre of a module.
        free, most = 1 - exposure.lines * sheet.off_centre, mixed(_ON_LOCK, 1.1, take.free)
        share = self._light_share(exposure)
        share += _SHARPENING * (take.fineness - 1) * (share - sheet.blurred(share, _DETAIL)) * (1 - exposure.lines)
        plate = Plate(take, screen, share, free, most, fixed, gain)
        field = _with_clear_centres(take, plate.fitted(strength) * (1 if inverted else -1))
        field = cv2.GaussianBlur(np.maximum(np.minimum(field, -bare), inked), (0, 0), _SMOOTHING)
        return Drawing(
            task.code, task.device, backdrop=sheet.backdrop(Wash(inks.wash)), strokes=inks.shapes(sheet, field)
        )

    def _shown(self, square: Pixels, motif: Motif) -> tuple[np.ndarray, Mask]:
        def luma(sheet: Sheet, exposure: Exposure) -> np.ndarray:
            inks = Inks.of(sheet, exposure, np.ones(sheet.shape, np.float32))
            return np.sqrt(mixed(inks.dark**2, inks.light**2, self._light_share(exposure).clip(0, 1)))

        return for_solver(square, motif, luma)

    def _light_share(self, exposure: Exposure) -> np.ndarray:
        share = mixed(-_SOLID, 1 + _SOLID, exposure.tone**_GAMMA)
        share = mixed(share.clip(*self.ground), share, ramp(exposure.priority, 0.3, 0.8))
        return mixed(share, -_SOLID, exposure.lines)


def _with_clear_centres(take: Take, inked: np.ndarray) -> np.ndarray:
    """`inked` with a fleck of ink or of paper at each centre that the fit has left wrong, unless that is locked.

    A decoder that is given the file itself takes each module from a single pixel.
    """
    sheet, code = take.sheet, take.task.code
    area, pitch = sheet.around_symbol(0), sheet.pitch
    centres = np.s_[pitch // 2 :: pitch, pitch // 2 :: pitch]
    sign, needed = 2 * code.symbol.modules - 1, ~code.lock.given_up if code.lock else True
    shortfall = (_FLECK_DEPTH - sign * sheet.blurred(inked, _FLECK / 2)[area][centres]).clip(0)
    profile = np.exp(-0.5 * np.square((np.arange(pitch) + 0.5 - pitch / 2) / pitch / _FLECK))
    flecks = np.kron(sign * shortfall * needed, np.outer(profile, profile))
    inked[area] += flecks * take.free[area] * (take.layout.picture[area] < 0)
    return inked
