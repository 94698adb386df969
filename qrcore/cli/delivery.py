"""For the commands that write pictures: from the command line to jobs, and from their outcomes to a reply."""

import glob
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import QrError
from ..progress import Progress
from .options import add_print
from .terminal import BAD_INPUT, DOES_NOT_SCAN, SUCCESS, Reply

if TYPE_CHECKING:
    from ..batch import Job, Outcome, Work


def add_output(parser: ArgumentParser, many: bool = True) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        required=not many,
        help="a .png, .jpg, .webp or .tif file" + "; for several pictures, a folder" * many,
    )
    if many:
        group.add_argument(
            "--csv", type=Path, metavar="FILE", help="take the jobs from a table with the columns picture, text, output"
        )
        group.add_argument(
            "--format", choices=("png", "jpg", "webp", "tif"), help="of the files named for you (default: png)"
        )
        group.add_argument("--encoding", metavar="NAME", help="of the table, such as cp1252 (default: utf-8)")
    add_print(parser, ", and write its DPI")


def pictures(words: Sequence[str]) -> list[Path]:
    """The files that `words` name. A folder stands for its pictures; Windows leaves patterns for us to expand."""
    from ..batch.jobs import require_count
    from ..picture.files import pictures_in

    found: list[Path] = []
    for word in words:
        if os.path.isdir(word):  # noqa: PTH112, since Path.is_dir raises on a name that is too long
            found += pictures_in(Path(word))
        else:
            matches = [] if os.path.lexists(word) else sorted(glob.glob(word))  # noqa: PTH207, an absolute pattern
            found += map(Path, matches or [word])
        require_count(len(found))
    return found


def named_files(args: Namespace) -> list[Path]:
    """Every option of type `Path` is an input, which no output may overwrite."""
    return [value for value in vars(args).values() if isinstance(value, Path)]


def deliver(
    args: Namespace,
    words: Sequence[str] | None,
    text: str | None,
    work: "Work",
    progress: Progress,
    *,
    tag: str = "-qr",
    needs_text: bool = True,
) -> Reply:
    """Do `work` on the pictures that `words` name, or on the rows of --csv, and save the results where -o says.

    `words` is None for work that paints its own picture. In a folder, an output is its picture's name and `tag`.
    """
    from ..batch import Job, run

    table, files = getattr(args, "csv", None), [None] if words is None else pictures(words)
    if not table and not files:
        raise QrError("No picture is given. Name one or more, or a table of them with --csv.")
    if not table and not args.output:
        raise QrError("No output is given. Add -o FILE.png, or -o FOLDER for several pictures.")
    single = not table and (words is None or list(map(Path, words)) == files[:1] == files) and _is_file(args.output)
    folder = Path(args.output) if args.output else Path(table or "").parent
    if single:
        jobs = [Job(files[0], text, Path(args.output))]
    elif table:
        from ..batch.table import read_jobs

        jobs = read_jobs(table, folder, _only(files), text, needs_text, args.encoding)
    else:
        jobs = [Job(file, text) for file in files]
    if not single:
        _require_folder(args.output)
    outcomes = run(
        jobs,
        work,
        folder=folder,
        suffix=f"{tag}.{getattr(args, 'format', None) or 'png'}",
        inputs=named_files(args),
        width=args.print_width,
        distance=args.distance,
        progress=progress,
    )
    if not single:
        return _summary(outcomes)
    if outcomes[0].error:
        raise outcomes[0].error
    return Reply(_told(outcomes[0]), outcomes[0].facts, _status(outcomes[0]))


def _only(files: Sequence[Path | None]) -> Path | None:
    if len(files) > 1 or not all(file and os.path.lexists(file) for file in files):
        raise QrError("With --csv, name at most one picture, which must exist. Give a text for every row with --text.")
    return files[0] if files else None


def _is_file(output: str) -> bool:
    return not (output.endswith(("/", os.sep)) or os.path.isdir(output))  # noqa: PTH112


def _require_folder(output: str | None) -> None:
    from ..picture.files import is_picture_name

    if output and _is_file(output) and (is_picture_name(Path(output)) or os.path.lexists(output)):
        raise QrError(f"{output!r} is one file, and this run can have several pictures. Give -o a folder.")


def _told(outcome: "Outcome") -> str:
    facts = outcome.facts
    width, height = facts["size"]
    lines = [
        f"Wrote {facts['output']}: {width} x {height} px, version {facts['version']}-{facts['level']}, "
        f"score {facts['report']['score']:.2f} in simulated photographs.",
        *facts["notes"],
    ]
    if facts["text"] != outcome.job.text:
        lines.append(f"It reads as {facts['text']!r}.")
    if facts["report"]["problem"]:
        lines.append(f"{facts['report']['problem']} Raise --robustness.")
    if facts["print"]:
        lines += facts["print"]["summary"].splitlines()
    return "\n  ".join(lines)


def _status(outcome: "Outcome") -> int:
    return BAD_INPUT if outcome.error else SUCCESS if outcome.ok else DOES_NOT_SCAN


def _summary(outcomes: Sequence["Outcome"]) -> Reply:
    failed = [outcome for outcome in outcomes if outcome.error]
    lines = [_told(outcome) for outcome in outcomes if not outcome.error]
    results = [
        {
            "ok": outcome.ok,
            "picture": str(outcome.job.picture) if outcome.job.picture else None,
            "row": outcome.job.row,
            **({"error": str(outcome.error)} if outcome.error else outcome.facts),
        }
        for outcome in outcomes
    ]
    weak = [outcome.facts["output"] for outcome in outcomes if _status(outcome) == DOES_NOT_SCAN]
    total = f"{len(lines)} written, {len(failed)} failed." + f" These do not scan well: {', '.join(weak)}" * bool(weak)
    return Reply(
        "\n".join([*lines, total]),
        {"written": len(lines), "failed": len(failed), "results": results},
        max(map(_status, outcomes)),
        "\n".join(f"Failed: {_label(outcome.job)}: {outcome.error}" for outcome in failed),
    )


def _label(job: "Job") -> str:
    return str(job.picture) if job.row is None else f"row {job.row}"
