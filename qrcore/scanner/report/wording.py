"""A report in words, for a terminal or a node."""

import re
import sys
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .findings import Findings
    from .report import Report

# Controls, invisible formatting (which can reorder a link as it is shown), surrogates and line separators.
_UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")
_SECRETS = (
    r"((?:WIFI:|;)P:)(?:\\.|[^;])*",  # a Wi-Fi password
    r"(://[^/:@\s]*:)[^/\s]*(?=@)",  # a password before a link's host
    r"([?&#](?:pass\w*|pwd?|psk|auth|secret|\w*token|\w*key)=)[^&\s]*",  # a link's parameter
    r"(\bpassword:[ \t]*)[^\n]+",  # a line of plain text
)
_DECODER_NAMES = {"zxing": "zxing-cpp", "zbar": "ZBar", "opencv": "OpenCV"}
_ZBAR_REMEDIES = {
    "win32": "Its DLL needs Microsoft's Visual C++ 2013 Redistributable: install vcredist_x64.exe.",
    "darwin": "Install it with: brew install zbar",
}


def describe(report: "Report") -> str:
    """The verdict on the first line, then the details of the main code, then a line for each other code.

    It leaves out the diagnosis, which is slow to make.
    """
    lines = [" ".join(filter(None, [_headline(report), report.remedy]))]
    if report.text is None:
        lines.append(f"Tried: {', '.join(report.decoders)}")
    else:
        shares = ", ".join(f"{name} {share:.0%}" for name, share in report.decoders.items())
        lines += [
            f"Text: {visible(report.text)}",
            f"Read by: {', '.join(report.read_by) or 'no decoder'} (given the file itself)",
            f"Simulated photographs read: {shares}",
            f"On a screen {report.screen_score:.2f}, on paper in poor light {report.paper_score:.2f}",
        ]
    lines += report.notes
    for other in report.codes[1:]:
        name = "Another code" if other.text is None else f"Another code, “{visible(other.text)}”,"
        place = "at x {}, y {}".format(*other.box or ())
        lines.append(" ".join([f"{name} {place}: {_headline(other)}", *other.notes]))
    return "\n".join(lines)


def _headline(code: "Findings") -> str:
    return f"{'PASS' if code.ok else 'FAIL'}, score {code.score:.2f}. {code.problem or 'It scans.'}"


def other_code_note(text: str) -> str:
    return f"The picture holds another code, which was left as it is: {quoted(text)}."


def quoted(text: str) -> str:
    """A code's text for a note or an error. These get logged and shared, so any password in it is hidden."""
    for secret in _SECRETS:
        text = re.sub(secret, r"\1…", text, flags=re.IGNORECASE | re.DOTALL)
    return f"“{visible(text)}”"


def missing_zbar() -> str:
    remedy = _ZBAR_REMEDIES.get(sys.platform, "Install the libzbar0 or zbar package.")
    return f"ZBar could not be loaded, so the score leaves it out. The verdict is the same without it. {remedy}"


def decoder_names(names: Sequence[str]) -> str:
    """The decoders as their makers spell them, for use in a sentence."""
    return " and ".join(_DECODER_NAMES[name] for name in names)


def visible(text: str) -> str:
    """`text` on one line, with control and invisible characters written as escapes, so that it is safe to print."""
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in _UNSEEN else char for char in text)
