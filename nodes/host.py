"""Access to the host: its device, folders and progress bar, and the status box on a node."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import comfy.model_management
import comfy.utils
import folder_paths
import torch
from comfy_api.latest import io, ui

from ..qrcore import Code, QrError
from ..qrcore.progress import Progress, part
from ..qrcore.scanner.report.wording import visible
from ..qrcore.symbol.stream import clean_text, is_blank

_PROGRESS_STEPS = 1000

_Value = TypeVar("_Value")


def host_device() -> torch.device:
    return comfy.model_management.get_torch_device()


def model_folder(typed: str) -> Path | None:
    """The folder that a widget names, either absolute or within the host's models folder. None if it is empty."""
    return Path(folder_paths.models_dir, Path(typed.strip()).expanduser()) if typed.strip() else None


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


def status(*lines: str) -> dict[str, list[str]]:
    """For `NodeOutput(ui=...)`: plain text that web/status.js shows on the node."""
    return {"qr_status": list(lines)}


def batch_report(outcome: str, reports: Sequence[tuple[int, bool, str]]) -> str:
    """One text from each picture's number, success and report. A batch's first line names the pictures that failed."""
    if len(reports) == 1:
        return reports[0][2]
    failed = sorted(number for number, succeeded, _ in reports if not succeeded)
    headline = f"{len(reports) - len(failed)} of {len(reports)} {outcome}."
    if failed:
        headline += f" Failed: picture{'s' * (len(failed) > 1)} {', '.join(map(str, failed))}."
    return "\n\n".join([headline, *(f"Picture {number}: {report}" for number, _, report in reports)])


def each_picture(
    outcome: str, rows: Sequence[tuple[Any, ...]], work: Callable[..., tuple[_Value, str]]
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
        reports.append((number, value is not None, text))
    if all(value is None for value in values):
        raise QrError(batch_report(outcome, reports))
    return values, batch_report(outcome, reports)
