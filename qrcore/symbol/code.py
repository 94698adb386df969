"""The values that pass between the stages."""

from dataclasses import dataclass

import numpy as np

from .frame import Frame
from .layout import Layout, Role, layout


@dataclass(frozen=True, eq=False)
class Symbol:
    """A valid QR symbol. Its arrays are [n, n] as it is shown, after `turns` quarter turns anticlockwise."""

    text: str
    version: int
    level: str
    mask: int
    turns: int
    modules: np.ndarray  # True = dark

    @property
    def size(self) -> int:
        return len(self.modules)

    @property
    def layout(self) -> Layout:
        return layout(self.version, self.level)

    @property
    def roles(self) -> np.ndarray:
        return np.rot90(self.layout.roles, self.turns)

    @property
    def solid(self) -> np.ndarray:
        """The modules that detectors find by their outline, where data is read at a point."""
        return np.isin(self.roles, (Role.FINDER, Role.SEPARATOR, Role.ALIGNMENT))

    def codewords(self) -> list[np.ndarray]:
        """For each block, [codewords, 8] flat indices into `modules`."""
        shown_at = np.rot90(np.arange(self.size**2).reshape(self.modules.shape), -self.turns).ravel()
        return [shown_at[block.modules].reshape(-1, 8) for block in self.layout.blocks]

    def data_bits(self) -> np.ndarray:
        unmasked = (np.rot90(self.modules, -self.turns) ^ self.layout.blanks[self.mask]).ravel()
        return np.concatenate([unmasked[block.modules[: block.data_bits]] for block in self.layout.blocks])


@dataclass(frozen=True, eq=False)
class Code:
    """A symbol, where it sits, and what it was solved for: all that a renderer needs beside the picture."""

    symbol: Symbol
    frame: Frame
    priority: np.ndarray  # float32, square, over the symbol's box at any resolution; 1 = protect
    robustness: float
    notes: tuple[str, ...] = ()  # what solving did to the picture that the user would want to be told
    keep: np.ndarray | None = None  # bool, over the canvas at any resolution; True = no pixel may change
    inverted: bool = False  # light on dark: the symbol's dark modules are shown light

    @property
    def text(self) -> str:
        return self.symbol.text

    @property
    def pitch(self) -> float:
        """Pixels per module, which need not be whole."""
        return self.frame.side / self.symbol.size
