"""Reads jobs from a CSV file, as spreadsheets save it."""

import codecs
import os
from pathlib import Path

from ..errors import QrError
from ..symbol.stream import is_blank, is_url
from .jobs import Job, require_count
from .layout import Layout, Row, names_picture, split_table
from .spoiled import remedy_if_spoiled

_MOST_BYTES = 32 << 20


def read_jobs(
    path: str | os.PathLike[str],
    *,
    picture: Path | None = None,
    text: str | None = None,
    needs_text: bool = True,
    encoding: str | None = None,
) -> list[Job]:
    """A job for each row. Pictures are relative to the table, and outputs to the folder that is given to `run`.

    `picture` and `text` are used for the rows that have none. A bad row becomes a job with a `problem`.
    """
    path, text = Path(path), None if text is None or is_blank(text) else text
    needed = {column for column, needs in (("picture", not picture), ("text", needs_text and not text)) if needs}
    layout, rows = split_table(_read(path, encoding), needed, repr(str(path)))
    jobs = []
    for row in rows:
        cells = {column: cell for column, index in layout.columns.items() if (cell := row.cell(index))}
        problem = _split_problem(row, layout) or _cell_problem(cells, needed, layout, path.parent)
        jobs.append(
            Job(
                path.parent / _path(cells["picture"]) if "picture" in cells else picture,
                cells.get("text", text),
                _path(cells["output"]) if "output" in cells else None,
                row.number,
                problem,
                cells.get("caption", "").strip() or None,
            )
        )
        require_count(len(jobs))
    if not jobs:
        raise QrError(f"{str(path)!r} has no rows under its headings. Add a row for each code.")
    return jobs


def _read(path: Path, encoding: str | None) -> str:
    name = repr(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise QrError(f"{name} cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > _MOST_BYTES:
        raise QrError(f"{name} is over the limit of {_MOST_BYTES >> 20} MB. Split it into several tables.")
    # Only a byte-order mark is trusted. Guessing any other encoding could put a wrong text into the codes.
    encoding = encoding or ("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise QrError(
            f'{name} is not {encoding} text. Save it as "CSV UTF-8", or name its encoding, as in --encoding cp1252.'
        ) from None
    except LookupError:
        raise QrError(f"{encoding!r} is not an encoding. Give one such as utf-8, cp1252 or shift_jis.") from None


def _path(cell: str) -> Path:
    """Accepts what Windows' Copy as Path gives: quotes around the name, and backslashes."""
    return Path(cell.strip().strip('"').replace("\\", "/"))


def _split_problem(row: Row, layout: Layout) -> str | None:
    """Why the row's cells may not be the ones that its author meant."""
    if row.has_stray_quote:
        return 'The row has a stray quote. Put quotes around the whole cell, and write a " inside it as "".'
    if layout.repeats_headings(row):
        return "The row repeats the heading. Delete it, or, if it is a job, give the column another of its headings."
    remedy = f"Put quotes around a text that contains {layout.separator!r}."
    if not all(map(is_blank, row.cells[layout.width :])):
        return f"The row has more cells than there are columns. {remedy}"
    if (index := layout.columns.get("text")) is not None:
        text, following = row.cell(index), row.cell(index + 1)
        if text and following and following.startswith(" ") and not is_url(text):
            return f"The text {text!r} seems to go on in the next cell, {following!r}. {remedy}"
    return None


def _cell_problem(cells: dict[str, str], needed: set[str], layout: Layout, folder: Path) -> str | None:
    if missing := needed - set(cells):
        return f"The {min(missing)} is empty. Fill it in."
    for column, cell in cells.items():
        if remedy := remedy_if_spoiled(cell.strip()):
            return f"The {column} is {cell!r}, which the spreadsheet put in place of the real one. {remedy}"
    order = "Check the order of the columns against their headings: picture, text, output."
    if is_url(cells.get("output", "")):
        return f"The output is a link, {cells['output']!r}, and not a file name. {order}"
    text = cells.get("text", "")
    if names_picture(text) and (os.path.lexists(folder / _path(text)) or not (layout.headings or "/" in text)):
        return f"The text is the name of a picture, {text!r}. {order}"
    return None
