"""What each module would cost to draw light or dark. This is the solver's input."""

import numpy as np
import torch
from torch import Tensor

from ..picture import Mask, Pixels
from ..picture.colour import own_torch_modes
from ..picture.masks import grown
from ..picture.resize import resize, within
from ..scanner.decode.camera import to_grey
from ..scanner.model.grid import CELLS, centres, gaussian_rows, without_quiet_zone
from ..scanner.model.sampling import scanner
from ..symbol.frame import QUIET_ZONE

CPU = torch.device("cpu")

_MARGIN = 0.09  # The luma by which the renderer takes a module past the threshold.
_POWER = 2.7  # A cost grows faster than the square of a move, since a large move shifts its neighbours' thresholds.
# Drawing the code moves each threshold by about this share of the way towards this luma.
_THRESHOLD_PULL, _MIDDLE = 0.03, 0.45
_PRIORITY, _PRIORITY_POWER = 2.0, 3.0  # A cost is multiplied by (1 + _PRIORITY x priority) to this power.
_MASKING = 30.0  # Texture hides a change, so a cost is divided by (1 + _MASKING x the texture's amplitude in luma).
_GRAIN = 0.2  # Detail finer than this many modules is texture.
_MASKING_REACH = 2.0  # Texture hides a change within about this many modules.
_LINING_COST = 4.0  # A module beside a cut-out matters this many times more than another.

_WINDOW = 2.0  # In modules: a Gaussian as wide as ZBar's narrowest window.
_LEAST_CONTRAST = 0.05  # A module this near to that window's mean, or within half the medium's contrast, is even.
_EVEN_SHARE = 0.3  # An area is even if more than this share of its modules is.
# At most these shares of an even area are released from following the picture. Most decoders read an even area as
# light, so a dark one needs more.
_MOST_RELEASED_DARK, _MOST_RELEASED_LIGHT = 0.5, 0.35
_R2_STEPS = 0.7549, 0.5698  # The R2 low-discrepancy sequence, which spreads the released modules evenly.


def preference(square: Pixels, priority: Mask, modules: int) -> np.ndarray:
    """[n, n]: each module's cost of being light, minus its cost of being dark. `square` is the picture under it."""
    light, dark = module_costs(square_grid(to_grey(square), modules), priority)
    return light - dark


def square_grid(grey: np.ndarray, modules: int) -> Tensor:
    """The working grid of a symbol's square in uint8 grey. The square's edge is repeated over the quiet zone."""
    light = np.square(within(grey, 4 * CELLS * modules) / np.float32(255))  # A lens averages light, not luma.
    return torch.from_numpy(np.pad(np.sqrt(resize(light, (CELLS * modules,) * 2)), CELLS * QUIET_ZONE, "edge"))


@own_torch_modes(CPU)
def module_costs(grid: Tensor, priority: Mask, contrast: float | None = None) -> np.ndarray:
    """[2, n, n]: the cost of showing each module light, and of showing it dark. `contrast` is the medium's."""
    n = len(grid) // CELLS - 2 * QUIET_ZONE
    seen = scanner(n, CPU).sample(grid)
    lead = seen.far - (1 - _THRESHOLD_PULL) * seen.usual_threshold - _THRESHOLD_PULL * _MIDDLE
    costs = torch.stack([_MARGIN - lead, _MARGIN + lead]).relu() ** _POWER / (1 + _MASKING * _texture(grid, n))
    protected = torch.from_numpy(np.pad(resize(priority, (n, n)), QUIET_ZONE, "edge"))
    costs *= (
        ~_released(seen.far, lead < 0, protected, max(_LEAST_CONTRAST, (contrast or 0) / 2))
        * (1 + _PRIORITY * protected) ** _PRIORITY_POWER
    )
    return without_quiet_zone(costs).numpy()


def framing_costs(locked: np.ndarray, dark: np.ndarray) -> np.ndarray:
    """As `module_costs`, for a plain code of even density whose marks line the `locked` modules.

    `dark` is [views, n, n]: the chance that each locked module reads as a dark one.
    """
    rim, lining = locked & grown(~locked, 1), grown(locked, 1) & ~locked
    wants_dark = np.where(lining, dark[:, rim].mean() < 0.5, np.random.default_rng(0).random(locked.shape) < 0.5)
    return np.stack([wants_dark, ~wants_dark]) * np.where(lining, _LINING_COST, 1.0)


def _texture(grid: Tensor, modules: int) -> Tensor:
    """[m, m]: the root mean square of the fine detail around each module."""
    cells, middles = (centres(modules, count) for count in (CELLS, 1))
    blur, around = gaussian_rows(cells, cells, _GRAIN), gaussian_rows(middles, cells, _MASKING_REACH)
    return (around @ (grid - blur @ grid @ blur.T).square() @ around.T).sqrt()


def _released(tones: Tensor, wants_dark: Tensor, priority: Tensor, least: float) -> Tensor:
    """[m, m] bool: scattered modules in each wide, even area, which need not follow the picture.

    Without contrast, a decoder reads only noise in such an area. These modules cost nothing in either colour, so the
    solver uses them for error correction, and about half of them end up with the opposite colour.
    """
    at = torch.arange(len(tones), dtype=torch.float32)
    window = gaussian_rows(at, at, _WINDOW)
    is_even = (tones - window @ tones @ window.T).abs() < least
    even_share = window @ torch.stack([is_even & wants_dark, is_even & ~wants_dark]).float() @ window.T
    dark, light = ((even_share - _EVEN_SHARE) / (1 - _EVEN_SHARE)).relu().square()
    evenly = (_R2_STEPS[0] * at[:, None] + _R2_STEPS[1] * at) % 1
    return evenly < _MOST_RELEASED_DARK * dark * (1 - priority / 2) + _MOST_RELEASED_LIGHT * light * (1 - priority)
