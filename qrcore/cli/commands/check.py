"""Say whether any picture scans, as what, and how well.

The score is the share of simulated photographs that real decoders read, against a plain code of the same text.

examples:
  qr-atelier check code.png
  qr-atelier check code.png --text https://example.com --overlay why.png
  qr-atelier check variants/ --rank
"""

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import QrError, message_of
from ...options.batch import WORKERS
from ...progress import Progress, part
from .. import options
from ..flags import add_flag
from ..terminal import BAD_INPUT, DOES_NOT_SCAN, SUCCESS, Reply
from ..words import add_text, add_words, given_text, is_one_file, named_files, pictures, with_skipped

_REPORT_SHARE = 0.6  # Of the progress, when print advice follows the report.


@dataclass(frozen=True)
class _Request:
    text: str | None
    width: str | None
    distance: str | None
    overlay: str | None


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PICTURE... [options]"
    add_words(parser, "PICTURE...", "Pictures, or folders of them.")
    add_text(parser, "The text that the code must hold.")
    parser.add_argument("--rank", action="store_true", help="Lists several pictures best first.")
    parser.add_argument("--overlay", metavar="OUT", help="Writes a picture of the wrong and weak modules.")
    add_flag(parser, WORKERS)
    options.add_print(parser)


def run(args: Namespace, progress: Progress) -> Reply:
    from ...batch.sizing import worker_count
    from ...export.printing import print_lengths
    from ...symbol.stream import clean_text
    from ...workers import in_order

    print_lengths(args.print_width, args.distance)
    files, text = pictures(args.words), given_text(args)
    request = _Request(None if text is None else clean_text(text), args.print_width, args.distance, args.overlay)
    if not files:
        raise QrError("No picture is given. Name one or more.")
    if is_one_file(args.words, files):
        if args.overlay:
            _require_overlay(Path(args.overlay), [*files, *named_files(args)])
        return _check(request, files[0], progress)
    if args.overlay:
        raise QrError("--overlay writes one file. Check one picture at a time with it.")
    workers = min(getattr(args, "workers", None) or worker_count(files, len(files)), len(files))
    replies: list[Reply] = []

    def step(share: float) -> None:
        progress((len(replies) + share) / len(files))

    for checked in in_order(partial(_check_in_batch, request), files, workers, step, _failed):
        replies.append(checked)
    if args.rank:
        replies.sort(key=lambda reply: (reply.status, -reply.data.get("score", 0)))
    passed = sum(reply.status == SUCCESS for reply in replies)
    reply = Reply(
        "\n".join([*map(_summary, replies), f"{passed} of {len(replies)} scan."]),
        {"passed": passed, "failed": len(replies) - passed, "results": [reply.data for reply in replies]},
        max(reply.status for reply in replies),
    )
    return with_skipped(reply, args.words)


def _require_overlay(path: Path, inputs: list[Path]) -> None:
    from ...batch.outputs import Outputs
    from ...export.writing import picture_format

    picture_format(Outputs(inputs).claim(path))


def _check_in_batch(request: _Request, file: Path, progress: Progress) -> Reply:
    try:
        return _check(request, file, progress)
    except Exception as error:  # Whatever went wrong with this picture, the others are still wanted.
        return _failed(file, error)


def _failed(file: Path, error: Exception) -> Reply:
    return Reply("", {"picture": str(file), "ok": False, "error": message_of(error)}, BAD_INPUT)


def _check(request: _Request, file: Path, progress: Progress) -> Reply:
    from ...checking import check
    from ...export.printing import print_advice
    from ...scanner.report.wording import describe

    in_print = (request.width, request.distance) != (None, None)
    report = check(file, request.text, progress=part(progress, 0, _REPORT_SHARE if in_print else 1))
    lines, data = [describe(report)], {"picture": str(file), **report.as_dict(), "print": None}
    if in_print:
        text = request.text or report.text
        advice = print_advice(file, request.width, request.distance, text, progress=part(progress, _REPORT_SHARE, 1))
        lines.append(advice.summary)
        data["print"] = advice.as_dict()
        if report.ok and not advice.ok:
            lines[0] = f"FAIL in print. On a screen: {lines[0]}"
            data |= {"ok": False, "problem": advice.summary.splitlines()[0]}
    if request.overlay and (diagnosis := report.diagnosis):
        from PIL import Image

        from ...export.writing import save_picture

        save_picture(Image.fromarray(diagnosis.overlay), Path(request.overlay))
        lines += [diagnosis.summary, f"Wrote {request.overlay}."]
        data |= {"diagnosis": diagnosis.as_dict(), "overlay": request.overlay}
    elif request.overlay:
        lines.append("No code was found, so there is no overlay.")
        data |= {"diagnosis": None, "overlay": None}
    return Reply("\n".join(lines), data, SUCCESS if data["ok"] else DOES_NOT_SCAN)


def _summary(reply: Reply) -> str:
    """One line for a picture in a batch, and an indented one for each further code in it."""
    data = reply.data
    if reply.status == BAD_INPUT:
        return f"ERROR      {data['picture']}: {data['error']}"
    others = (f"  {_verdict(code)}  also {code['text']!r}" for code in data["codes"][1:])
    return "\n".join([f"{_verdict(data)}  {data['picture']}: {data['problem'] or repr(data['text'])}", *others])


def _verdict(findings: dict[str, Any]) -> str:
    return f"{'PASS' if findings['ok'] else 'FAIL'} {findings['score']:.2f}"
