"""For the commands that write pictures: turns the command line into jobs, and runs them."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import QrError
from ..export.formats import FORMAT, named_format, output_format
from ..options.batch import OVERWRITE, RESUME, WORKERS
from ..options.declare import options_of
from ..options.export import SHEET, Prepress
from ..progress import Progress
from .flags import add_flag
from .options import add_print
from .replies import batch_reply, single_reply
from .terminal import Reply, announce
from .words import is_folder, is_one_file, named_files, pictures, with_skipped

if TYPE_CHECKING:
    from ..batch import Job, Work

_LONG_TABLE = 1_000_000  # In bytes. Reading more takes over a second.


def add_output(parser: ArgumentParser, many: bool = True) -> None:
    """The flags that `deliver` reads. With `many`, the command takes batches."""
    group = parser.add_argument_group("output")
    meaning = f"A file that ends in one of: {', '.join(FORMAT.choices or ())}."
    meaning += " For several pictures, a folder, or one .pdf for them all." * many
    group.add_argument("-o", "--output", metavar="OUT", required=not many, help=meaning)
    parser.set_defaults(csv=None, encoding=None, format=None, pdf=None, sheet=None, manifest=None, scheduler=None)
    if many:
        group = parser.add_argument_group("batches")
        group.add_argument(
            "--csv",
            type=Path,
            metavar="FILE",
            help="A table of jobs, with the columns picture, text, output and caption.",
        )
        group.add_argument("--encoding", metavar="NAME", help="The table's encoding, such as cp1252. Default: utf-8.")
        group.add_argument(
            "--pdf", metavar="OUT.pdf", help="Writes one PDF of the batch, with a page and crop marks for each code."
        )
        add_flag(group, SHEET)
        add_flag(group, FORMAT)
        add_flag(group, OVERWRITE)
        add_flag(group, RESUME)
        group.add_argument(
            "--manifest", metavar="OUT.csv", help="Lists each row's file, verdict and text, with any password in it."
        )
        add_flag(group, WORKERS)
        group.add_argument(
            "--scheduler", metavar="ADDRESS", help="Does the jobs on this Dask cluster. Use only one that you trust."
        )
    add_print(parser, ", and writes the size into the file")
    group = parser.add_argument_group("for a print shop")
    for option in options_of(Prepress).values():
        add_flag(group, option)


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

    `words` is None for work that paints its own picture. Work that `needs_text` also takes captions.
    `workers` applies unless --workers is given.
    """
    from ..batch import Job, run
    from ..batch.remote import cluster

    files = [None] if words is None else pictures(words)
    _require_complete(args, files)
    is_single = not args.csv and (words is None or is_one_file(words, files)) and _is_file(args.output)
    jobs: Sequence[Job]
    folder: Path | None
    ignored: list[str] = []
    if is_single:
        _require_same_format(args)
        jobs, folder, pdf = [Job(files[0], text, Path(args.output))], Path(), args.pdf
    else:
        jobs, ignored = _jobs(args, files, text, needs_text)
        folder, pdf = _folder_and_pdf(args)
    with nullcontext() if args.scheduler is None else cluster(args.scheduler) as executor:
        outcomes = run(
            jobs,
            work,
            folder=folder,
            pdf=pdf,
            sheet=args.sheet,
            tag=tag,
            format=args.format,
            overwrite=is_single or getattr(args, "overwrite", False),
            inputs=named_files(args),
            width=args.print_width,
            distance=args.distance,
            compare=getattr(args, "compare", False),
            workers=getattr(args, "workers", None) or workers,
            executor=executor,
            resume=getattr(args, "resume", False),
            manifest=args.manifest,
            progress=progress,
            **{name: getattr(args, name) for name in options_of(Prepress) if name in args},
        )
    return single_reply(outcomes[0]) if is_single else with_skipped(batch_reply(outcomes, ignored), words or ())


def _require_complete(args: Namespace, files: Sequence[Path | None]) -> None:
    if args.csv:
        return
    if not files:
        raise QrError("No picture is given. Name one or more, or a table of them with --csv.")
    if not args.output and not args.pdf:
        raise QrError("No output is given. Add -o FILE.png, or -o FOLDER for several pictures.")
    if args.encoding:
        raise QrError("--encoding applies only to the table of --csv. Leave it out.")


def _require_same_format(args: Namespace) -> None:
    if args.format and output_format(Path(args.output)) != named_format(args.format):
        raise QrError(f"--format {args.format} disagrees with the name {args.output!r}. Leave out --format.")


def _jobs(
    args: Namespace, files: Sequence[Path | None], text: str | None, needs_text: bool
) -> tuple[Sequence["Job"], list[str]]:
    """The jobs, and the columns of their table that are ignored."""
    from ..batch import Job
    from ..batch.table import read_table

    if not args.csv:
        return [Job(file, text) for file in files], []
    if len(files) > 1 or not all(file and os.path.lexists(file) for file in files):
        raise QrError("With --csv, name at most one picture, which must exist. Give a text for every row with --text.")
    picture = files[0] if files else None
    is_long = os.path.isfile(args.csv) and args.csv.stat().st_size > _LONG_TABLE  # noqa: PTH113
    if is_long:
        announce(f"Reading {args.csv}...")
    jobs, ignored = read_table(args.csv, picture, text, needs_text, args.encoding, captions=needs_text)
    if is_long:
        announce(f"Working through its {len(jobs):,} rows...")
    return jobs, ignored


def _folder_and_pdf(args: Namespace) -> tuple[Path | None, str | None]:
    """Where a batch's separate files go, and where its one PDF goes."""
    from ..batch.naming import has_extension

    if not args.output:
        return None if args.pdf else args.csv.parent, args.pdf
    if _is_file(args.output) and Path(args.output).suffix.lower() == ".pdf" and not args.pdf:
        return None, args.output
    if _is_file(args.output) and (has_extension(Path(args.output)) or os.path.lexists(args.output)):
        raise QrError(f"{args.output!r} is one file, and this run can have several pictures. Give -o a folder.")
    return Path(args.output), args.pdf


def _is_file(output: str | None) -> bool:
    return bool(output and not output.endswith(("/", os.sep)) and not is_folder(output))
