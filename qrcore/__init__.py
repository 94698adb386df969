"""Picture QR codes that look like the picture and scan like a plain code."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import QrError

if TYPE_CHECKING:
    from .checking import check
    from .comparing import before_and_after
    from .dreaming import dream
    from .export.printing import print_advice
    from .making import make
    from .options.placement import Placement
    from .payloads import payload
    from .proofing import proofs
    from .repairing import repair
    from .result import Result
    from .scanner.report.report import Report
    from .symbol.code import Code

# The module of each public name. It is imported on first use, so that `--help` and `check` do not wait for torch.
_MODULES = {
    "Code": ".symbol.code",
    "Placement": ".options.placement",
    "Report": ".scanner.report.report",
    "Result": ".result",
    "before_and_after": ".comparing",
    "check": ".checking",
    "dream": ".dreaming",
    "make": ".making",
    "payload": ".payloads",
    "print_advice": ".export.printing",
    "proofs": ".proofing",
    "repair": ".repairing",
}
_SUBMODULES = ("batch", "sheet")

__all__ = [
    "Code",
    "Placement",
    "QrError",
    "Report",
    "Result",
    "before_and_after",
    "check",
    "dream",
    "make",
    "payload",
    "print_advice",
    "proofs",
    "repair",
]


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return import_module(f".{name}", __name__)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
