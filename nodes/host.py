"""Access to the host: its device, folders and progress bar, and the status box on a node."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import comfy.model_management
import comfy.utils
import folder_paths
import torch
from comfy_api.latest import io, ui

from ..qrcore import Code, QrError, Result
from ..qrcore.progress import Progress, part
from ..qrcore.scanner.report.wording import visible
from ..qrcore.subject.download import DownloadError
from ..qrcore.symbol.stream import clean_text, is_blank

_PROGRESS_STEPS = 1000

_Value = TypeVar("_Value")


def host_device() -> torch.device:
    return comfy.model_management.get_torch_device()


def model_folder(typed: str) -> Path | None:
    """The folder that a widget names, either absolute or within the host's models folder. None if it is empty."""
    return Path(folder_paths.models_dir, Path(typed.strip()).expanduser()) if typed.strip() else None


@contextmanager
def offering_folder(widget: str, name: str) -> Iterator[None]:
    """To the refusal for a model that cannot be downloaded, add where it goes in the host's models folder."""
    try:
        yield
    except QrError as refusal:
        if not isinstance(refusal.__cause__, DownloadError):
            raise
        raise QrError(
            f"{refusal} In ComfyUI, use the folder {model_folder(name)} and type {name} in `{widget}`."
        ) from None


def input_file(name: str) -> Path:
    """The file that a widget names. A workflow from someone else must not read outside the host's own folders."""
    relative, folder = folder_paths.annotated_filepath(name)
    if Path(relative).anchor or ".." in Path(relative).parts:
        raise QrError(f"{name!r} is outside ComfyUI's input folder. Put the file there, and give only its name.")
    return Path(folder or folder_paths.get_input_directory(), relative)


def output_file(prefix: str, number: int, size: tuple[int, int], suffix: str) -> tuple[Path, ui.SavedResult]:
    """An unused path in the output folder, named as Save Image names its files, and the editor's reference to it."""
    folder, name, counter, subfolder, _ = folder_paths.get_save_image_path(
        prefix.replace("%batch_num%", str(number)), folder_paths.get_output_directory(), *size
    )
    path = Path(folder, f"{name}_{counter:05}_{suffix}")
    return path, ui.SavedResult(path.name, subfolder, io.FolderType.output)


def host_progress() -> Progress:
    """The running node's progress bar. It raises once the user has pressed Cancel."""
    bar = comfy.utils.ProgressBar(_PROGRESS_STEPS)

    def progress(done: float) -> None:
        # The bar checks for Cancel too, but it skips updates that come in quick succession.
        comfy.model_management.throw_exception_if_processing_interrupted()
        bar.update_absolute(round(done * _PROGRESS_STEPS))

    return progress


def with_progress(rows: Sequence[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Each row, followed by its own share of the node's progress bar."""
    progress = host_progress()
    for index, row in enumerate(rows):
        progress(index / len(rows))
        yield *row, part(progress, index / len(rows), (index + 1) / len(rows))
    progress(1)


def expected_text(text: str, code: Code | None) -> str | None:
    """The text of a node that takes a `text`, a `code` or neither. It refuses two that disagree."""
    typed = None if is_blank(text) else clean_text(text)
    if code and typed not in (None, code.text):
        raise QrError(
            f"`text` is “{visible(text)}”, but the wired `code` holds “{visible(code.text)}”. "
            "Clear `text`, or disconnect `code`."
        )
    return code.text if code else typed


def refusal_of(check: Callable[[], object]) -> bool | str:
    """For `validate_inputs`: the message with which `check` refuses, or else True."""
    try:
        check()
    except QrError as refusal:
        return str(refusal)
    return True


def status(*lines: str, files: Sequence[ui.SavedResult] = ()) -> dict[str, list[Any]]:
    """For `NodeOutput(ui=...)`: plain text that web/status.js shows on the node, with a link to each of `files`."""
    return {"qr_status": list(lines), "qr_files": list(files)}


def symbol_in_words(code: Code) -> str:
    return f"version {code.symbol.version}, level {code.symbol.level}"


def drawn_status(solved: Iterable[Code], results: Sequence[Result]) -> list[str]:
    """The symbols that were drawn, which may be safer than the solver's first choice, and what it has not yet said."""
    symbols = [f"Drawn as {symbol_in_words(result.code)}." for result in results]
    said = {note for code in solved for note in code.notes}
    return list(dict.fromkeys(symbols + [note for result in results for note in result.notes if note not in said]))


def batch_report(aim: str, reports: Sequence[tuple[int, str | None, str]]) -> str:
    """One text from each picture's number, outcome and report. An outcome is `aim`, other words, or None for a failure.

    A batch's first line counts the outcomes, and names the pictures that failed.
    """
    if len(reports) == 1:
        return reports[0][2]
    counts = Counter(outcome for _, outcome, _ in reports if outcome) or {aim: 0}
    headline = " ".join(f"{count} of {len(reports)} {outcome}." for outcome, count in counts.items())
    if failed := sorted(number for number, outcome, _ in reports if not outcome):
        headline += f" Failed: picture{'s' * (len(failed) > 1)} {', '.join(map(str, failed))}."
    return "\n\n".join([headline, *(f"Picture {number}: {report}" for number, _, report in reports)])


def each_picture(
    aim: str,
    rows: Sequence[tuple[Any, ...]],
    work: Callable[..., tuple[_Value, str]],
    outcome_of: Callable[[_Value], str] | None = None,
) -> tuple[list[_Value | None], str]:
    """Call `work(*row, progress)` for each row, and return its values and a report made of its texts.

    A refused picture gets None and does not stop the others. Only if all are refused does the node fail.
    """
    values: list[_Value | None] = []
    reports = []
    for number, row in enumerate(with_progress(rows), 1):
        try:
            value, text = work(*row)
        except QrError as refusal:
            value, text = None, str(refusal)
        values.append(value)
        reports.append((number, None if value is None else outcome_of(value) if outcome_of else aim, text))
    if all(value is None for value in values):
        raise QrError(batch_report(aim, reports))
    return values, batch_report(aim, reports)
