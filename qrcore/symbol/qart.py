"""The QArt solver: the valid symbol nearest to a wanted pattern.

Cox's construction, turned into soft-decision decoding. Start from the wanted pattern, which breaks each block's
parity checks, and mend them by giving up the cheapest modules. Eliminating on the parity-check matrix finds those
modules, and one elimination serves all eight masks, since a mask changes only the syndrome.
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

_CANDIDATES = 96  # further modules that may be given up to spare costlier pivots: more is slower and a little nearer
_BATCH = 32  # eliminations done at once: enough to hide NumPy's call overhead, few enough to stay in cache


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
        # 1000..1023 are the numbers whose top five bits are set. Holding one of those at 0 rules them out for good.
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

    `preference` is [n, n] as the picture is seen: positive wants dark, negative wants light, and its size is the
    cost of the opposite. It may also be [turns, n, n], with one for each turn.
    `greedy` fills modules in plain order of that cost, as Cox does.
    """
    each = np.broadcast_to(preference, (len(turns), *layout.roles.shape))
    upright = np.stack([np.rot90(one, -turn).ravel() for one, turn in zip(each, turns, strict=True)]).astype(np.float32)
    wanted, cost = upright > 0, np.abs(upright)
    blanks = layout.blanks[list(masks)].reshape(len(masks), -1)
    bits = np.zeros((len(turns), *blanks.shape), bool)  # [turn, mask, module], before masking
    if stream.free.any() and not stream.digit_groups.size:  # the standard has them at 0, and a digit tail conforms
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
    """Flip the cheapest `bits` that make each block valid. A system is a block, a turn and its free bits by cost."""
    rows, masks = 8 * systems[0][0].parity_codewords, bits.shape[1]
    width = rows + spare
    matrices = np.zeros((len(systems), rows, width + masks), np.uint8)
    for matrix, (block, turn, order) in zip(matrices, systems, strict=True):
        matrix[:, : len(order[:width])] = block.check[order[:width]].T
        syndromes = bits[turn][:, block.modules].astype(np.float32) @ block.check.astype(np.float32)
        matrix[:, width:] = syndromes.T.astype(np.int32) & 1
    reduced, pivots = eliminate(matrices)
    if pivots.max() >= width:  # the cheapest bits alone cannot satisfy every check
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
    """For each mask, the change to `flips` from giving up the best none, one or two of `others`.

    Giving up a module toggles the pivots in its column of `effects`. With toggles written as signs, the cost of
    every pair is one matrix product.
    """
    moves = np.zeros((1 + len(others), len(cost)), bool)  # the first move does nothing
    moves[1:, pivots] = effects.T
    moves[1 + np.arange(len(others)), others] = True
    signs = 1 - 2 * moves[:, pivots].astype(np.float32)
    gains = np.where(flips[:, pivots], -0.5, 0.5).astype(np.float32) * cost[pivots]
    own = np.r_[np.float32(0), cost[others]]
    totals = own[:, None] + own - (signs * gains[:, None]) @ signs.T
    first, second = np.divmod(totals.reshape(len(flips), -1).argmin(1), len(moves))
    return moves[first] ^ moves[second]
