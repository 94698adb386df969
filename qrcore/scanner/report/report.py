"""The report on any picture: the codes in it, the verdict on each, and how well each scans."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any

from ...picture import Pixels
from ...progress import Progress, part, silent
from ...symbol.code import Code
from ...threads import cores
from ..decode.camera import to_grey
from ..decode.decoders import available
from ..decode.reading import as_it_is
from ..decode.verdict import WRONG_TEXT
from .findings import Findings, findings_on
from .inventory import list_codes
from .wording import missing_zbar

if TYPE_CHECKING:
    from .diagnosis import Diagnosis


_OPENCV_PIXELS = 6_000_000  # on a larger file, OpenCV would take longer than all the rest of the report
_TOO_LARGE_FOR_OPENCV = f"OpenCV was not given the file itself, since it is over {_OPENCV_PIXELS // 10**6} megapixels."


@dataclass(frozen=True, eq=False, kw_only=True)
class Report(Findings):
    """The findings on a picture's main code: the one with the expected text, or else the one that scans best."""

    codes: tuple[Findings, ...]  # every code in the picture, the main one first
    _subject: tuple[Pixels, str | None, Code | None] = field(repr=False)

    @cached_property
    def diagnosis(self) -> "Diagnosis | None":
        """The main code's wrong and weak modules, its error correction, and an overlay. None if no code was found."""
        from .diagnosis import diagnose

        return diagnose(*self._subject) if self.codes or self._subject[2] else None

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"codes": [code.as_dict() for code in self.codes]}


def examine(pixels: Pixels, text: str | None = None, code: Code | None = None, progress: Progress = silent) -> Report:
    """Report on a picture that should read as `text`, or hold `code`, or read as anything if neither is given."""
    expected, grey = code.text if code else text, to_grey(pixels)
    asked = {name: decoder for name, decoder in available().items() if name != "opencv" or grey.size <= _OPENCV_PIXELS}
    with ThreadPoolExecutor(cores()) as pool:
        in_file = dict(zip(asked, pool.map(as_it_is, repeat(grey), asked.values()), strict=True))
    candidates = list_codes(grey, expected, in_file, thorough=code is None)
    codes = [
        findings_on(grey, candidate, in_file, part(progress, index / len(candidates), (index + 1) / len(candidates)))
        for index, candidate in enumerate(candidates)
    ]
    codes.sort(key=lambda one: (_mismatch(one, expected), not one.ok, -one.score, one.text is None))
    main = _main_findings(codes, expected)
    left_out = {"zbar": missing_zbar(), "opencv": _TOO_LARGE_FOR_OPENCV}
    main = replace(main, notes=(*main.notes, *(note for name, note in left_out.items() if name not in asked)))
    progress(1)
    return Report(**main.as_dict(), codes=tuple(codes), _subject=(pixels, expected or main.text, code))


def _mismatch(code: Findings, expected: str | None) -> int:
    """0 if the code holds the expected text, 1 if its text is unknown, and 2 if it holds another."""
    return 0 if expected in (None, code.text) else 1 if code.text is None else 2


def _main_findings(codes: list[Findings], expected: str | None) -> Findings:
    if not codes:
        remedy = "If it holds a very faint one, repair it and give its text."
        return Findings(problem="No QR code was found in it.", remedy=remedy)
    main = codes[0]
    if main.text is not None and _mismatch(main, expected):
        failed = replace(main, ok=False, problem=WRONG_TEXT.reason, remedy=WRONG_TEXT.remedy)
        return replace(failed, score=0.0, screen_score=0.0, paper_score=0.0)
    if main.ok and not all(other.ok for other in codes):
        return replace(main, notes=(*main.notes, "Another code in this picture does not scan."))
    return main
