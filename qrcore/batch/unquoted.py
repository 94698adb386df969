"""Recognises a text that was cut in two because it holds the table's separator and has no quotes around it."""

import re

from ..symbol.stream import is_url
from .naming import has_extension
from .rows import Row, as_path, is_payload

_RECORD = re.compile(r"\s*(wifi|mecard|matmsg):\w+:", re.IGNORECASE)  # Each of its fields ends in a semicolon.
_ENDED = re.compile(r"(?<!\\);\s*$")
_NEEDS_COMMA = re.compile(r"(geo|data):[^\s,]+", re.IGNORECASE)

# Each pattern matches a text and the next cell, with a line break where the separator was.
_CUTS = re.compile(
    r""".*[=@/:,][+-]?\d{1,3}\.\d+ \n [+-]?\d{1,3}\.\d+\S*       # latitude and longitude
      | .*[=@][+-]?\d{1,2}\.\d+ \n [+-]?\d{1,3}                  # the same, with a whole-number longitude
      | (sms|smsto):\+?\d+ \n \+\d{3,}\S*                        # a second telephone number
      | .* \n \S*[\w\]]=\S*                                      # more of a link's parameters
      | .* \n (_|\+[^\W\d]|%[0-9a-f]{2})\S*                      # an encoded space, as in wiki/Paris,_Texas
      | mailto:[^?]* \n \S+@\S+                                  # a second recipient
    """,
    re.VERBOSE | re.IGNORECASE,
)


def has_cut_text(row: Row, text_column: int | None, separator: str) -> bool:
    """A record is looked for in every column, since its password would otherwise slide into the next one."""
    for index, cell in enumerate(row.cells[:-1]):
        following = row.cell(index + 1)
        if not row.cell(index) or row.is_quoted(index):
            continue
        if _RECORD.match(cell):
            if separator == ";" or (following and not _ENDED.search(cell)):
                return True
        elif index == text_column and _goes_on(cell.strip(), following):
            return True
    return False


def _goes_on(text: str, following: str) -> bool:
    if following.startswith(" ") and not is_url(text):  # as in: Hello, world
        return True
    if _NEEDS_COMMA.fullmatch(text):
        return bool(following)
    # A caption or a file is often named after the end of its link, as in /room/2.1,2.1.
    label = as_path(following).stem if has_extension(as_path(following)) else following.strip()
    if not is_payload(text) or is_payload(following) or text.endswith(label):
        return False
    return bool(_CUTS.fullmatch(f"{text}\n{following.strip()}"))
