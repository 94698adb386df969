"""The QArt solver: the valid symbol nearest to a wanted pattern.

This is Russ Cox's QArt construction, recast as soft-decision decoding. The wanted pattern fails each block's parity
checks, so the solver flips the cheapest modules that make the checks pass. Gaussian elimination on the parity-check
matrix finds those modules. One elimination serves all eight masks, because a mask changes only the syndrome.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..threads import one_blas_thread
from .code import Symbol
from .gf2 import eliminate
from .layout import MASKS, TURNS, Block, Layout
from .layout import layout as layout_of
from .stream import Stream, data_stream, text_with_tail

# This many modules besides the pivots may be flipped, if that saves flipping costlier pivots. More are slower, and
# bring the symbol only a little closer to the wanted pattern.
_CANDIDATES = 96
_BATCH = 32  # Eliminations are batched to hide NumPy's call overhead. A batch of this size stays in the CPU's cache.


def solve(
    text: str,
    layout: Layout,
    preference: np.ndarray,
    *,
    free_space: str = "padding",
    masks: Sequence[int] = MASKS,
    turns: Sequence[int] = TURNS,
    greedy: bool = False,
) -> Symbol:
    """The symbol of `text` that follows `preference` best. See `nearest` for the arguments."""
    stream = data_stream(text, layout.version, layout.level, free_space)
    symbol = nearest(text, stream, layout, preference, masks=masks, turns=turns, greedy=greedy)
    if free_space != "digits":
        return symbol
    while True:
        bits = symbol.data_bits()
        # Ten bits hold three digits, so 1000 to 1023 are invalid. Each of these values has its top five bits set, so
        # fixing the first bit at 0 keeps the group valid when the symbol is solved again.
        overflowing = stream.digit_groups[bits[stream.digit_groups[:, :5]].all(1)]
        if not overflowing.size:
            return replace(symbol, text=text_with_tail(text, stream, bits))
        stream.free[overflowing[:, 0]] = False
        own = preference if preference.ndim == 2 else preference[turns.index(symbol.turns)]
        symbol = nearest(text, stream, layout, own, masks=[symbol.mask], turns=[symbol.turns], greedy=greedy)


def plain_symbol(text: str, version: int, level: str, mask: int = 0) -> Symbol:
    """The ordinary symbol that any encoder makes."""
    layout = layout_of(version, level)
    return solve(text, layout, np.zeros(layout.roles.shape), free_space="none", masks=[mask], turns=[0])


@one_blas_thread()
def nearest(
    text: str,
    stream: Stream,
    layout: Layout,
    preference: np.ndarray,
    *,
    masks: Sequence[int] = MASKS,
    turns: Sequence[int] = TURNS,
    greedy: bool = False,
) -> Symbol:
    """The valid symbol with the fixed bits of `stream` that costs least.

    `preference` is [n, n], in the picture's orientation. A positive value asks for a dark module and a negative one
    for a light module, and its magnitude is the cost of getting the opposite. It may also be [turns, n, n], with one
    preference for each turn. `greedy` assigns modules strictly in order of cost, as Cox does, with no further search.
    """
    each = np.broadcast_to(preference, (len(turns), *layout.roles.shape))
    upright = np.stack([np.rot90(one, -turn).ravel() for one, turn in zip(each, turns, strict=True)]).astype(np.float32)
    wanted, cost = upright > 0, np.abs(upright)
    blanks = layout.blanks[list(masks)].reshape(len(masks), -1)
    bits = np.zeros((len(turns), *blanks.shape), bool)  # [turn, mask, module], before masking
    # The standard sets the remainder bits to 0. They follow the picture only if the padding is not standard either.
    if stream.free.any() and not stream.digit_groups.size:
        bits[..., layout.remainder] = wanted[:, None, layout.remainder] ^ blanks[:, layout.remainder]
    systems = []
    for block in layout.blocks:
        free = np.r_[stream.free[block.data], np.ones(8 * block.parity_codewords, bool)]
        bits[..., block.modules[: block.data_bits]] = stream.bits[block.data]
        movable = block.modules[free]
        bits[..., movable] = wanted[:, None, movable] ^ blanks[:, movable]
        order = np.flatnonzero(free)[np.argsort(cost[:, movable], axis=1, kind="stable")]
        systems += [(block, turn, order[turn]) for turn in range(len(turns))]
    for start in range(0, len(systems), _BATCH):
        _mend_parity(bits, cost, systems[start : start + _BATCH], _CANDIDATES, greedy)
    modules = bits ^ blanks
    totals = np.einsum("tmk,tk->tm", modules != wanted[:, None], cost)
    turn, mask = np.unravel_index(totals.argmin(), totals.shape)
    shown = np.rot90(modules[turn, mask].reshape(layout.roles.shape), turns[turn]).copy()
    return Symbol(text, layout.version, layout.level, masks[mask], turns[turn], shown)


def _mend_parity(
    bits: np.ndarray, cost: np.ndarray, systems: list[tuple[Block, int, np.ndarray]], spare: int, greedy: bool
) -> None:
    """Flip the cheapest `bits` that make each block valid.

    Each of `systems` is a block, a turn, and the block's free bits from the cheapest to the costliest.
    """
    rows, masks = 8 * systems[0][0].parity_codewords, bits.shape[1]
    width = rows + spare
    matrices = np.zeros((len(systems), rows, width + masks), np.uint8)
    for matrix, (block, turn, order) in zip(matrices, systems, strict=True):
        matrix[:, : len(order[:width])] = block.check[order[:width]].T
        syndromes = bits[turn][:, block.modules].astype(np.float32) @ block.check.astype(np.float32)
        matrix[:, width:] = syndromes.T.astype(np.int32) & 1
    reduced, pivots = eliminate(matrices)
    if pivots.max() >= width:  # The cheapest bits alone cannot satisfy every check, so try again with more.
        return _mend_parity(bits, cost, systems, 2 * width, greedy)
    for matrix, pivot, (block, turn, order) in zip(reduced, pivots, systems, strict=True):
        matrix, pivot = matrix[pivot >= 0], pivot[pivot >= 0]
        modules = block.modules[order[:width]]
        flips = np.zeros((masks, len(modules)), bool)
        flips[:, pivot] = matrix[:, width:].T
        others = np.delete(np.arange(len(modules)), pivot)[:_CANDIDATES]
        if len(others) and not greedy:
            flips ^= _best_pair(matrix[:, others], pivot, others, flips, cost[turn, modules])
        bits[turn][:, modules] ^= flips


def _best_pair(
    effects: np.ndarray, pivots: np.ndarray, others: np.ndarray, flips: np.ndarray, cost: np.ndarray
) -> np.ndarray:
    """For each mask, the cheapest change to `flips` that flips at most two of the modules `others`.

    Flipping such a module toggles the pivots in its column of `effects`. When toggles are written as signs, one
    matrix product gives the cost of every pair.
    """
    moves = np.zeros((1 + len(others), len(cost)), bool)  # The first move changes nothing.
    moves[1:, pivots] = effects.T
    moves[1 + np.arange(len(others)), others] = True
    signs = 1 - 2 * moves[:, pivots].astype(np.float32)
    gains = np.where(flips[:, pivots], -0.5, 0.5).astype(np.float32) * cost[pivots]
    own = np.r_[np.float32(0), cost[others]]
    totals = own[:, None] + own - (signs * gains[:, None]) @ signs.T
    first, second = np.divmod(totals.reshape(len(flips), -1).argmin(1), len(moves))
    return moves[first] ^ moves[second]
