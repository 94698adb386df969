"""Soft-decision decoding of a faint or damaged symbol. It returns nothing unless the message is proven.

A block counts as recovered only with enough evidence. The evidence is the number of parity bits, minus log2 of the
number of corrections that would have cost no more than the one that was made. Random modules pass the parity checks
that cheaply with a chance of at most 2 ** -evidence. The bound holds at any scale of the readings, and modules that
read as zero, as in a flat picture, add no evidence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import comb, log2

import numpy as np
import reedsolo

from . import qart
from .code import Symbol
from .encodings import message_length, own_message
from .layout import LEVELS, MASKS, Block, Layout, Role, layout
from .stream import Stream, padding

EVIDENCE = 32
"""Bits that a block needs. A picture gets about a thousand tries, so under one in a million yields a wrong block."""

_FORMATS = 2  # Of the 32 pairs of a level and a mask, this many are tried.
_ERASED = (0, 0.4, 0.7)  # shares of a block's parity that are spent on erasing its least certain codewords
_WORTH_ASSUMING = 3.5  # standard deviations of agreement, above which standard padding or a link's start is assumed
_PADDING_PENALTY = 0.3  # Each bit of a run of padding costs this share of its weight, so no run grows by chance.
_SCHEME = "https://"
_TILTS = np.geomspace(0.2, 60, 40)[:, None]  # where the Chernoff bound is evaluated, for costs of mean 1


@dataclass(frozen=True, eq=False)
class Recovered:
    symbol: Symbol  # upright, and without its text. A block that holds only padding may be a guess
    message: np.ndarray  # its data bits up to the terminator, all proven


def recover(readings: Sequence[np.ndarray], version: int) -> Recovered | None:
    """The symbol behind several `readings` of one grid, or None where its message cannot be proven.

    A reading is [n, n] of the upright symbol: positive for dark, and larger where it is more certain.
    """
    combined = consensus(readings)
    for plan, mask in _formats(combined, version):
        blank = plan.blanks[mask].ravel()
        bits, proven = np.zeros(blank.shape, bool), np.zeros(len(plan.blocks), bool)
        bits[plan.remainder] = ((combined.ravel() > 0) ^ blank)[plan.remainder]  # These belong to no block.
        for reading in readings:
            for index, block_bits, evidence in _attempts(reading, plan, mask, proven):
                if not proven[index]:
                    bits[plan.blocks[index].modules], proven[index] = block_bits, evidence >= EVIDENCE
            symbol = Symbol("", version, plan.level, mask, 0, (bits ^ blank).reshape(reading.shape))
            data = symbol.data_bits()
            sure = len(data) if proven.all() else plan.blocks[proven.argmin()].data.start - 4
            if sure > 0 and (length := message_length(data, version)) and length <= sure:
                return Recovered(symbol, data[:length])
    return None


def consensus(readings: Sequence[np.ndarray]) -> np.ndarray:
    """Readings added with equal weight."""
    return np.sum([_relative(reading) for reading in readings], axis=0)


def _relative(soft: np.ndarray) -> np.ndarray:
    return soft / (np.abs(soft).mean() + 1e-9)


def _formats(reading: np.ndarray, version: int) -> list[tuple[Layout, int]]:
    """The levels and masks whose format information agrees best."""
    where = layout(version, LEVELS[0]).roles == Role.FORMAT
    every = [(layout(version, level), mask) for level, mask in product(LEVELS, MASKS)]
    return sorted(every, key=lambda pair: -reading[where][pair[0].blanks[pair[1]][where]].sum())[:_FORMATS]


def _attempts(
    reading: np.ndarray, plan: Layout, mask: int, proven: np.ndarray
) -> Iterator[tuple[int, np.ndarray, float]]:
    """Each try at decoding a block, as its index, its bits and their evidence. It stops once all are `proven`."""
    blank = plan.blanks[mask].ravel()
    soft = np.where(blank, -reading.ravel(), reading.ravel())  # positive for a 1 bit
    # With every bit free, the QArt solver is an ordered-statistics decoder, which suits scattered errors.
    for stream in _streams(soft[plan.data_modules], plan.version):
        bits = qart.nearest("", stream, plan, reading, masks=[mask], turns=[0]).modules.ravel() ^ blank
        for index, block in enumerate(plan.blocks):
            unknown = block.modules[np.r_[stream.free[block.data], np.ones(8 * block.parity_codewords, bool)]]
            yield index, bits[block.modules], _evidence(soft[unknown], bits[unknown], 8 * block.parity_codewords)
        if proven.all():
            return
    # Algebraic decoding suits errors that come in patches, such as a logo.
    for index in np.flatnonzero(~proven).tolist():
        if (found := _with_erasures(soft[plan.blocks[index].modules], plan.blocks[index])) is None:
            return  # the message runs through the blocks in order, so later ones are of no use
        yield index, *found


def _streams(soft: np.ndarray, version: int) -> Iterator[Stream]:
    """Data bits to assume: first none, then the standard's padding and the start of a link, where `soft` agrees.

    An assumed bit cannot be misread. It adds no evidence, so a wrong assumption only fails the parity checks.
    """
    stream = Stream(np.zeros(len(soft), bool), np.ones(len(soft), bool))
    yield stream
    for at, bits in (_likely_padding(soft), _link_start(version, len(soft))):
        if np.where(bits, soft[at], -soft[at]).sum() > _WORTH_ASSUMING * np.linalg.norm(soft[at]):
            stream.bits[at], stream.free[at] = bits, False
            yield stream


def _likely_padding(soft: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions and bits of the run of pad codewords, up to the end, that agrees best."""
    pads = np.stack([padding(len(soft)), padding(len(soft) + 8)[8:]])
    gains = np.where(pads, soft, -soft) - _PADDING_PENALTY * np.abs(soft)
    from_each = np.cumsum(gains[:, ::-1], axis=1)[:, ::-1][:, ::8]
    phase, start = np.unravel_index(from_each.argmax(), from_each.shape)
    at = np.arange(8 * (start + 1), len(soft))  # one codeword late, in case the run's start was misjudged
    return at, pads[phase, at]


def _link_start(version: int, room: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions and bits of the byte mode and the scheme, without the length between them."""
    message = own_message(_SCHEME, version)
    at = np.r_[:4, len(message) - 8 * len(_SCHEME) : min(len(message), room)]
    return at, message[at]


def _evidence(soft: np.ndarray, bits: np.ndarray, checks: int) -> float:
    """The block's evidence in bits. Chernoff's bound counts the corrections that cost no more than that to `bits`."""
    cost = np.abs(_relative(soft))
    spent = cost[bits != (soft > 0)].sum()
    return checks - float((_TILTS[:, 0] * spent + np.log1p(np.exp(-_TILTS * cost)).sum(1)).min()) / np.log(2)


def _with_erasures(soft: np.ndarray, block: Block) -> tuple[np.ndarray, float] | None:
    """Reed-Solomon decoding, with more and more of the least certain codewords erased."""
    received, parity = np.packbits(soft > 0), block.parity_codewords
    doubtful = np.argsort(np.abs(soft).reshape(-1, 8).min(1), kind="stable")
    for erased in (round(share * parity) for share in _ERASED):
        try:
            _, whole, _ = reedsolo.RSCodec(parity).decode(received.tobytes(), erase_pos=doubtful[:erased].tolist())
        except reedsolo.ReedSolomonError:
            continue
        codewords, kept = np.frombuffer(whole, np.uint8), doubtful[erased:]
        errors = int((codewords != received)[kept].sum())
        evidence = 8 * (parity - erased - errors) - log2(comb(len(kept), errors))
        if evidence >= EVIDENCE:
            return np.unpackbits(codewords).astype(bool), evidence
    return None
