"""Real decoders have the last word."""

from collections.abc import Callable

from ..errors import QrError
from ..picture import Pixels
from ..progress import Progress, part, silent
from ..scanner.decode.verdict import verdict
from ..scanner.model.loss import Demand
from ..scanner.model.margins import inspect
from ..symbol.code import Code

_ATTEMPTS = 7
_MODEL_ATTEMPTS = 2  # that the model may turn down, speaking for ZBar. It alone never makes a refusal
_FIRST_STEP = 0.12  # of robustness, added to what failed; each later step is larger


def until_it_scans(code: Code, attempt: Callable[[Demand, Progress], Pixels], progress: Progress = silent) -> Pixels:
    """The first picture from `attempt` that passes, asking more each time of the part that failed."""
    demand = Demand(code.robustness, code.robustness)
    for index in range(_ATTEMPTS):
        pixels = attempt(demand, part(progress, 1 - 0.25**index, 1 - 0.25 ** (index + 1)))
        judged = verdict(pixels, code)
        weak = None if judged.ok else Demand(1, 0.3) if judged.found else Demand(0.5, 1)
        if weak is None and index < _MODEL_ATTEMPTS and inspect(pixels, code).correction_left() < 0:
            weak = Demand(1, 0)
        if weak is None:
            progress(1)
            return pixels
        step = _FIRST_STEP * 1.4**index
        demand = Demand(demand.data + step * weak.data, demand.patterns + step * weak.patterns)
    raise QrError(
        f"Real decoders could not read this picture at robustness {code.robustness:g}, even strengthened "
        f"{_ATTEMPTS - 1} times. Use the default method and shapes, a shorter text or a calmer picture."
    )
