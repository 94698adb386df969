"""The rendering methods. A new one is an entry in `METHODS` and a choice of `Look.method`."""

from dataclasses import dataclass

from ..errors import QrError
from ..scanner.model.loss import Strength
from .drawing import Drawing, Task
from .media import MEDIA
from .media.medium import Draw


@dataclass(frozen=True)
class Method:
    draw: Draw
    target: str  # the `Choices.target` that its symbol is solved for
    estimator: str  # how the subject is found, unless the user chooses
    styled: bool = False  # whether it takes the shapes of its modules from a style transfer of the symbol


def require_method_suits(method: str, medium: str) -> None:
    if METHODS[method].styled and MEDIA[medium].redraws:
        raise QrError(f"The {method} method cannot draw in {medium}. Set medium to photo, or method to scanner.")


def _in_medium(task: Task, strength: Strength, previous: Drawing | None) -> Drawing:
    return MEDIA[task.code.medium].draw(task, strength, previous)


def _by_wu(task: Task, strength: Strength, previous: Drawing | None) -> Drawing:
    from .wu.method import draw  # It needs kornia, which is slow to import.

    require_method_suits(task.look.method, task.code.medium)
    return draw(task, strength)


METHODS = {
    "scanner": Method(_in_medium, target="scanner", estimator="saliency"),
    "wu": Method(_by_wu, target="threshold", estimator="centre", styled=True),
}
