"""For the commands that write pictures: turns the command line into jobs, and runs them."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import QrError
from ..options.batch import FORMAT, WORKERS
from ..progress import Progress
from .flags import add_flag
from .options import add_print
from .replies import batch_reply, single_reply
from .terminal import Reply
from .words import is_folder, is_one_file, named_files, pictures

if TYPE_CHECKING:
    from ..batch import Job, Work


def add_output(parser: ArgumentParser, many: bool = True) -> None:
    """The flags that `deliver` reads. With `many`, the command takes batches."""
    group = parser.add_argument_group("output")
    meaning = f"A file that ends in one of: {', '.join(FORMAT.choices or ())}."
    meaning += " For several pictures, a folder." * many
    group.add_argument("-o", "--output", metavar="OUT", required=not many, help=meaning)
    parser.set_defaults(csv=None, encoding=None, format=None)
    if many:
        group = parser.add_argument_group("batches")
        group.add_argument(
            "--csv", type=Path, metavar="FILE", help="A table of jobs, with the columns picture, text and output."
        )
        group.add_argument("--encoding", metavar="NAME", help="The table's encoding, such as cp1252. Default: utf-8.")
        add_flag(group, FORMAT)
        add_flag(group, WORKERS)
    add_print(parser, ", and writes the size into the file")


def deliver(
    args: Namespace,
    words: Sequence[str] | None,
    text: str | None,
    work: "Work",
    progress: Progress,
    *,
    tag: str = "-qr",
    needs_text: bool = True,
    workers: int | None = None,
) -> Reply:
    """Do `work` on the pictures that `words` name, or on the rows of --csv, and save the results where -o says.

    `words` is None for work that paints its own picture. `workers` applies unless --workers is given.
    """
    from ..batch import Job, run

    files = [None] if words is None else pictures(words)
    _require_complete(args, files)
    is_single = not args.csv and (words is None or is_one_file(words, files)) and _is_file(args.output)
    if is_single:
        _require_same_format(args)
        jobs, folder = [Job(files[0], text, Path(args.output))], Path()
    else:
        jobs, folder = _jobs(args, files, text, needs_text), _folder(args)
    outcomes = run(
        jobs,
        work,
        folder=folder,
        tag=tag,
        format=args.format,
        inputs=named_files(args),
        width=args.print_width,
        distance=args.distance,
        compare=getattr(args, "compare", False),
        workers=getattr(args, "workers", None) or workers,
        progress=progress,
    )
    return single_reply(outcomes[0]) if is_single else batch_reply(outcomes)


def _require_complete(args: Namespace, files: Sequence[Path | None]) -> None:
    if args.csv:
        return
    if not files:
        raise QrError("No picture is given. Name one or more, or a table of them with --csv.")
    if not args.output:
        raise QrError("No output is given. Add -o FILE.png, or -o FOLDER for several pictures.")
    if args.encoding:
        raise QrError("--encoding applies only to the table of --csv. Leave it out.")


def _require_same_format(args: Namespace) -> None:
    from ..picture.files import picture_format

    if args.format and picture_format(Path(args.output)) != picture_format(Path(f"code.{args.format}")):
        raise QrError(f"--format {args.format} disagrees with the name {args.output!r}. Leave out --format.")


def _jobs(args: Namespace, files: Sequence[Path | None], text: str | None, needs_text: bool) -> list["Job"]:
    from ..batch import Job, read_jobs

    if not args.csv:
        return [Job(file, text) for file in files]
    if len(files) > 1 or not all(file and os.path.lexists(file) for file in files):
        raise QrError("With --csv, name at most one picture, which must exist. Give a text for every row with --text.")
    picture = files[0] if files else None
    return read_jobs(args.csv, picture=picture, text=text, needs_text=needs_text, encoding=args.encoding)


def _folder(args: Namespace) -> Path:
    from ..picture.files import is_picture_name

    if not args.output:
        return args.csv.parent
    if _is_file(args.output) and (is_picture_name(Path(args.output)) or os.path.lexists(args.output)):
        raise QrError(f"{args.output!r} is one file, and this run can have several pictures. Give -o a folder.")
    return Path(args.output)


def _is_file(output: str) -> bool:
    return not (output.endswith(("/", os.sep)) or is_folder(output))
