"""Linear algebra over GF(2), with the bits of each row packed into 64-bit words."""

import numpy as np


def eliminate(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Jordan elimination of a stack of 0/1 matrices [count, rows, columns], all at once.

    Returns the reduced matrices and each row's pivot column, which is the leftmost possible one.
    A row that reduces to zero has pivot -1.
    """
    count, rows, columns = matrices.shape
    packed = np.packbits(np.pad(matrices, ((0, 0), (0, 0), (0, -columns % 64))), axis=2, bitorder="little")
    words = np.ascontiguousarray(np.ascontiguousarray(packed).view("<u8").transpose(0, 2, 1))
    each = np.arange(count)
    for index in range(rows):
        row = words[:, :, index].copy()
        first = (row != 0).argmax(1)
        word = row[each, first]
        holds_pivot = (words[each, first] & (word & -word)[:, None]) != 0
        holds_pivot[:, index] = False
        words ^= row[:, :, None] * holds_pivot[:, None]
    packed = np.ascontiguousarray(words.transpose(0, 2, 1)).view(np.uint8)
    reduced = np.unpackbits(packed, axis=2, count=columns, bitorder="little")
    return reduced, np.where(reduced.any(2), reduced.argmax(2), -1)
