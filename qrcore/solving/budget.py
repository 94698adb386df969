"""How much error correction a locked area uses up.

Nothing is drawn in a locked module, so the picture decides how it reads. Decoders may disagree on that, and so may two
photographs. A codeword that is likely to read wrong is given up: the solver may then use its
bits freely, and the renderer draws none of its modules.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..picture.colour import own_torch_modes
from ..picture.palette import luma_of
from ..render.media import MEDIA
from ..render.scene import locked_modules
from ..scanner.model.grid import CELLS, per_cell, with_quiet_zone, without_quiet_zone
from ..scanner.model.sampling import Thresholds, scanner
from ..symbol.code import Problem, Symbol
from ..symbol.frame import QUIET_ZONE
from ..symbol.layout import Layout, codewords_of
from .costs import CPU

_NOISE = 0.02  # In luma: how much a sample and its threshold differ between shots.
_SCATTER_NOISE = 0.6  # The share of a module's own texture that adds to that noise.
_ZBAR_BIAS = 0.02  # ZBar takes a sample for dark only if it is this much darker than the mean around it.
# The thresholds that apply to a sample from far away, and to one from close up.
_FAR = [Thresholds._fields.index(name) for name in ("light_page", "dark_page", "local")]
_NEAR = [Thresholds._fields.index(name) for name in ("local", "edges")]

_LUCKY_BITS = 8  # By its choice of mask, the solver follows about this many more modules than a block has free bits.
_GIVE_UP = 0.6  # A codeword is given up if it is more likely than this to read wrong.
_RESERVE = 0.055  # Error correction for this share of a block's codewords is kept for ordinary misreads.


@dataclass(frozen=True, eq=False)
class LockedReading:
    """How the locked modules of a symbol's square are likely to read."""

    modules: np.ndarray  # [n, n] bool: which are locked
    dark: np.ndarray  # [views, n, n]: the chance that each reads as a dark module, for each threshold and frame

    @classmethod
    def of(cls, grids: Sequence[Tensor], area: np.ndarray, problem: Problem) -> "LockedReading":
        """`grids` are the working grids of the square in each frame, and `area` is the lock over that square."""
        modules = locked_modules(area, len(grids[0]) // CELLS - 2 * QUIET_ZONE)
        dark = np.concatenate([_chance_of_dark(grid, modules, problem) for grid in grids])
        return cls(modules, 1 - dark if problem.inverted else dark)

    def correction_used(self, symbol: Symbol, given_up: np.ndarray | None = None) -> tuple[float, np.ndarray]:
        """The share of the worst block's error correction that is used, and the modules [n, n] that are given up.

        `given_up` are the modules that were given up earlier.
        """
        misreads = np.where(symbol.modules, 1 - self.dark, self.dark)
        return self._used(symbol.layout, symbol.turns, misreads, given_up)

    def least_correction(self, layout: Layout, turns: int, fixed: np.ndarray) -> tuple[float, np.ndarray]:
        """As `correction_used`, for a symbol that follows the picture in as many codewords as it can.

        The text decides the `fixed` modules. Each of a block's other data bits lets one locked module follow.
        """
        words, by_chance = codewords_of(layout, turns), fixed.flatten()
        is_fixed = by_chance[words.modules]
        needs = (self.modules.ravel()[words.modules] & ~is_fixed).sum(1)
        free_bits = [block.data_bits + _LUCKY_BITS for block in layout.blocks] - words.per_block(is_fixed.sum(1))
        order, of_block = np.lexsort((needs, words.blocks)), words.per_block(needs)
        needed = needs[order].cumsum() - (of_block.cumsum() - of_block)[words.blocks]
        by_chance[words.modules[order[needed > free_bits[words.blocks]]]] = True
        return self._used(layout, turns, np.where(by_chance.reshape(fixed.shape), 0.5, self._followed))

    @cached_property
    def _followed(self) -> np.ndarray:
        return np.where(self.dark.mean(0) > 0.5, 1 - self.dark, self.dark)

    def _used(
        self, layout: Layout, turns: int, misreads: np.ndarray, given_up: np.ndarray | None = None
    ) -> tuple[float, np.ndarray]:
        """`misreads` is [views, n, n]: the chance that each module reads wrong, if it is locked."""
        words = codewords_of(layout, turns)
        given = np.zeros(self.modules.size, bool) if given_up is None else given_up.flatten()
        right = 1 - (misreads * self.modules).reshape(len(misreads), -1)
        wrong = 1 - right.take(words.modules.T, axis=1).prod(1)
        lost = (wrong.mean(0) > _GIVE_UP) | given[words.modules.T].any(0)
        wrong[:, lost], given[words.modules[lost]] = 1, True
        likely = words.per_block(wrong + _RESERVE) + np.sqrt(words.per_block(wrong * (1 - wrong)))  # Mean + deviation.
        return float(likely.max()) / layout.correctable, given.reshape(self.modules.shape)


@own_torch_modes(CPU)
def _chance_of_dark(grid: Tensor, locked: np.ndarray, problem: Problem) -> np.ndarray:
    """[thresholds, n, n]: the chance that each module reads dark.

    Thresholds depend on the modules around the lock. Those are not solved yet, so a chequerboard stands in for them.
    """
    n, palette, contrast = len(locked), problem.palette, MEDIA[problem.medium].contrast
    chequer = np.indices((n, n)).sum(0) % 2 == 0
    if contrast is None:
        drawn = _on_grid(np.where(chequer, *luma_of(np.array([palette.ink, palette.paper]))))
    else:
        drawn = (grid + _on_grid(contrast * (2 * chequer - 1))).clamp(0, 1)
    inside = _on_grid(np.ones_like(locked))
    drawn = inside * drawn + (1 - inside) * float(luma_of(palette.paper))
    seen = scanner(n, CPU).sample(torch.lerp(drawn, grid, _on_grid(locked)))
    far = (seen.thresholds[_FAR] - _ZBAR_BIAS - seen.far) / _NOISE
    near = (seen.thresholds[_NEAR] - seen.near) / (_NOISE**2 + (_SCATTER_NOISE * seen.scatter) ** 2).sqrt()
    return without_quiet_zone(torch.special.ndtr(torch.cat([far, near]))).numpy()


def _on_grid(values: np.ndarray) -> Tensor:
    """A value for each module of the symbol, on the working grid. The quiet zone is 0."""
    return torch.from_numpy(per_cell(with_quiet_zone(values, 0)))
