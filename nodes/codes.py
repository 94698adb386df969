"""The value that a QR_CODE link carries."""

from collections.abc import Iterable, Sequence

from ..qrcore import Code, Result
from ..qrcore.stages import Original


class Codes(list[Code]):
    """One `Code` for each picture of a batch, with what QR Save needs to know about the earlier stages."""

    def __init__(
        self,
        codes: Iterable[Code],
        *,
        is_animation: bool = False,
        originals: Sequence[Original | None] = (None,),
        results: Sequence[Result] = (),
    ) -> None:
        super().__init__(codes)
        self.is_animation = is_animation  # The pictures are the frames of one animation, and share one code.
        self.originals = originals  # The pictures that were solved, if they had transparency.
        self.results = results  # What a renderer drew, including the outlines for vector files.

    @classmethod
    def of(cls, value: list[Code]) -> "Codes":
        """The value of a QR_CODE input, which may be a plain list."""
        return value if isinstance(value, cls) else cls(value)
