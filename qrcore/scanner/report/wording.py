"""A report in words, for a terminal or a node."""

import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .report import Report

# Controls, invisible formatting (which can reorder a link as it is shown), surrogates and line separators.
_UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")


def describe(report: "Report") -> str:
    """The verdict on the first line, then the text and the decoders. It does not ask for the diagnosis."""
    verdict = "PASS" if report.ok else "FAIL"
    lines = [f"{verdict}, score {report.score:.2f}. {report.problem or 'It scans.'}"]
    if report.text is None:
        lines.append(f"Tried: {', '.join(report.decoders)}")
    else:
        shares = ", ".join(f"{name} {share:.0%}" for name, share in report.decoders.items())
        lines += [
            f"Text: {visible(report.text)}",
            f"Read by: {', '.join(report.read_by)}",
            f"Simulated photographs read: {shares}",
        ]
    return "\n".join(lines)


def visible(text: str) -> str:
    """`text` on one line, with every character that would act rather than show written as its escape."""
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in _UNSEEN else char for char in text)
