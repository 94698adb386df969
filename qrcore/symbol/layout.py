"""The position of every pattern and codeword in an upright symbol (ISO/IEC 18004), built from segno's tables."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from typing import cast

import numpy as np
import reedsolo
from segno import consts

VERSIONS = range(1, 41)
LEVELS = ("L", "M", "Q", "H")
MASKS = range(8)
TURNS = range(4)


class Role(IntEnum):
    DATA = 0
    FINDER = 1
    SEPARATOR = 2
    ALIGNMENT = 3
    TIMING = 4
    FORMAT = 5  # format and version information, and the module that is always dark


@dataclass(frozen=True, eq=False)
class Block:
    """One Reed-Solomon block."""

    modules: np.ndarray  # the flat module index of each bit: data first, then error correction
    data: slice  # the part of the data bit stream that this block holds

    @property
    def data_bits(self) -> int:
        return self.data.stop - self.data.start

    @property
    def parity_codewords(self) -> int:
        return (len(self.modules) - self.data_bits) // 8

    @property
    def check(self) -> np.ndarray:
        """The binary parity-check matrix, with a row for each bit. In a valid block, the rows of 1 bits XOR to 0."""
        return _check_matrix(len(self.modules) // 8, self.parity_codewords)


@dataclass(frozen=True, eq=False)
class Layout:
    version: int
    level: str
    roles: np.ndarray  # [n, n] of Role
    blanks: np.ndarray  # [8, n, n], True = dark: for each mask, the symbol whose codewords are all zero
    blocks: tuple[Block, ...]
    remainder: np.ndarray  # flat indices of the data modules that belong to no codeword

    @property
    def size(self) -> int:
        return len(self.roles)

    @property
    def correctable(self) -> int:
        """The number of wrong codewords that a block can correct. It is the same for all the blocks."""
        return self.blocks[0].parity_codewords // 2

    @property
    def data_modules(self) -> np.ndarray:
        """The flat module index of each bit of the data stream, in order."""
        return np.concatenate([block.modules[: block.data_bits] for block in self.blocks])


def modules_across(version: int) -> int:
    return 17 + 4 * version


def version_across(modules: int) -> int:
    """The largest version that is at most this many modules across."""
    return (modules - modules_across(0)) // 4


def block_sizes(version: int, level: str) -> list[tuple[int, int]]:
    """The number of data codewords and of error-correction codewords in each block (clause 7.5.1)."""
    groups = cast(dict, consts.ECC[version])[consts.ERROR_MAPPING[level]]
    return [(g.num_data, g.num_total - g.num_data) for g in groups for _ in range(g.num_blocks)]


@cache
def capacity(version: int, level: str) -> int:
    """The number of data bits that a symbol holds."""
    return 8 * sum(data for data, _ in block_sizes(version, level))


@cache
def layout(version: int, level: str) -> Layout:
    roles, dark = _patterns(version)
    path = _placement(roles)
    sizes = np.array(block_sizes(version, level))
    # The blocks' codewords are interleaved: first all the data, then all the error correction (clause 7.6).
    longest = sizes.max(0)
    dealt = np.concatenate([np.arange(longest[part])[:, None] < sizes[:, part] for part in (0, 1)])
    position = np.cumsum(dealt).reshape(dealt.shape) - 1
    codewords = path[: 8 * dealt.sum()].reshape(-1, 8)
    ends = 8 * np.cumsum(sizes[:, 0])
    blocks = tuple(
        Block(codewords[position[dealt[:, b], b]].ravel(), slice(int(end - 8 * sizes[b, 0]), int(end)))
        for b, end in enumerate(ends)
    )
    blanks = np.where(roles == Role.DATA, _mask_patterns(len(roles)), dark)
    for mask in MASKS:
        word = consts.FORMAT_INFO[consts.ERROR_MAPPING[level] * 8 + mask]
        for rows, columns in _format_positions(len(roles)):
            blanks[mask, rows, columns] = word >> np.arange(15) & 1
    return Layout(version, level, roles, blanks, blocks, path[codewords.size :])


@dataclass(frozen=True, eq=False)
class Codewords:
    """All the codewords of a symbol, block after block."""

    modules: np.ndarray  # [codewords, 8] flat indices into the symbol as it is shown
    blocks: np.ndarray  # [codewords]: the block of each
    starts: np.ndarray  # [blocks]: the first codeword of each

    def per_block(self, values: np.ndarray) -> np.ndarray:
        """The sum over each block of `values`, which are [..., codewords]."""
        return np.add.reduceat(values, self.starts, axis=-1)


@lru_cache(maxsize=256)
def codewords_of(layout: Layout, turns: int) -> Codewords:
    shown_at = np.rot90(np.arange(layout.size**2).reshape(layout.roles.shape), -turns).ravel()
    lengths = np.array([len(block.modules) // 8 for block in layout.blocks])
    modules = shown_at[np.concatenate([block.modules for block in layout.blocks])].reshape(-1, 8)
    return Codewords(modules, np.arange(len(lengths)).repeat(lengths), lengths.cumsum() - lengths)


@cache
def pattern_centres(version: int, turns: int) -> tuple[tuple[int, int, bool], ...]:
    """For each finder and alignment pattern: its centre's row and column after `turns`, and whether it is a finder."""
    last = modules_across(version) - 1
    steps = consts.ALIGNMENT_POS[version - 2] if version > 1 else ()
    found = [(3, 3, True), (3, last - 3, True), (last - 3, 3, True)]
    under_finders = ((6, 6), (6, last - 6), (last - 6, 6))
    found += [(row, column, False) for row in steps for column in steps if (row, column) not in under_finders]
    for _ in range(turns):
        found = [(last - column, row, is_finder) for row, column, is_finder in found]
    return tuple(found)


def _patterns(version: int) -> tuple[np.ndarray, np.ndarray]:
    """Each module's role, and which modules of the function patterns are dark (clause 6.3)."""
    n = modules_across(version)
    roles, dark = np.zeros((n, n), np.uint8), np.zeros((n, n), bool)
    y, x = np.ogrid[:n, :n]
    roles[6], roles[:, 6] = Role.TIMING, Role.TIMING
    dark[6, ::2] = dark[::2, 6] = True
    for row, column, is_finder in pattern_centres(version, 0):
        ring = np.maximum(abs(y - row), abs(x - column))
        if is_finder:
            roles[ring <= 3], roles[ring == 4] = Role.FINDER, Role.SEPARATOR
            dark[ring <= 4] = np.isin(ring[ring <= 4], (0, 1, 3))
        else:
            roles[ring <= 2], dark[ring <= 2] = Role.ALIGNMENT, ring[ring <= 2] != 1
    for rows, columns in _format_positions(n):
        roles[rows, columns] = Role.FORMAT
    roles[-8, 8], dark[-8, 8] = Role.FORMAT, True
    if version >= 7:
        bits = (consts.VERSION_INFO[version - 7] >> np.arange(18) & 1).reshape(6, 3)
        roles[:6, -11:-8] = roles[-11:-8, :6] = Role.FORMAT
        dark[:6, -11:-8], dark[-11:-8, :6] = bits, bits.T
    return roles, dark


def _format_positions(n: int) -> list[tuple[list[int], list[int]]]:
    """Rows and columns of both copies of the format information, lowest bit first (clause 7.9)."""
    return [
        ([0, 1, 2, 3, 4, 5, 7, 8] + [8] * 7, [8] * 8 + [7, 5, 4, 3, 2, 1, 0]),
        ([8] * 8 + list(range(n - 7, n)), list(range(n - 1, n - 9, -1)) + [8] * 7),
    ]


def _placement(roles: np.ndarray) -> np.ndarray:
    """The data modules in the order that bits fill them, up and down columns two modules wide (clause 7.7.3)."""
    n = len(roles)
    strips = np.delete(np.arange(n * n).reshape(n, n), 6, axis=1)[:, ::-1].reshape(n, -1, 2).transpose(1, 0, 2).copy()
    strips[::2] = strips[::2, ::-1]
    path = strips.ravel()
    return path[roles.ravel()[path] == Role.DATA]


def _mask_patterns(n: int) -> np.ndarray:
    """The eight data masks (clause 7.8.2)."""
    i, j = np.mgrid[:n, :n]
    rules = [i + j, i, j % 3 != 0, (i + j) % 3 != 0, i // 2 + j // 3]
    rules += [i * j % 6 != 0, i * j + i * j % 3, i + j + i * j % 3]
    return np.stack(rules) % 2 == 0


@lru_cache(maxsize=64)
def _check_matrix(codewords: int, parity_codewords: int) -> np.ndarray:
    """The Reed-Solomon checks in binary form.

    Syndrome i is the block's polynomial evaluated at alpha^i, and bit b of a codeword stands for alpha^b.
    """
    powers = np.array(reedsolo.init_tables(0x11D)[1][:255], np.uint8)
    degree, bit, root = np.ogrid[codewords - 1 : -1 : -1, 7:-1:-1, :parity_codewords]
    return np.unpackbits(powers[(bit + root * degree) % 255].reshape(8 * codewords, -1), axis=1)
