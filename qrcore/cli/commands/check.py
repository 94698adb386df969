"""Say whether any picture scans, as what, and how well.

The score is the share of simulated photographs that real decoders read, against a plain code of the same text.

examples:
  qr-atelier check code.png
  qr-atelier check code.png --text https://example.com --overlay why.png
  qr-atelier check variants/ --rank
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...errors import QrError
from ...progress import Progress, part
from .. import options
from ..terminal import BAD_INPUT, DOES_NOT_SCAN, SUCCESS, Reply
from ..words import add_text, add_words, given_text, is_one_file, named_files, pictures


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PICTURE... [options]"
    add_words(parser, "PICTURE...", "Pictures, or folders of them.")
    add_text(parser, "The text that the code must hold.")
    parser.add_argument("--rank", action="store_true", help="Lists several pictures best first.")
    parser.add_argument("--overlay", metavar="OUT", help="Writes a picture of the wrong and weak modules.")
    options.add_print(parser)


def run(args: Namespace, progress: Progress) -> Reply:
    from ...export.printing import print_lengths

    print_lengths(args.print_width, args.distance)
    files, text = pictures(args.words), given_text(args)
    if not files:
        raise QrError("No picture is given. Name one or more.")
    if is_one_file(args.words, files):
        return _one(files[0], text, args, progress)
    if args.overlay:
        raise QrError("--overlay writes one file. Check one picture at a time with it.")
    replies = []
    for index, file in enumerate(files):
        try:
            replies.append(_one(file, text, args, part(progress, index / len(files), (index + 1) / len(files))))
        except QrError as error:
            replies.append(Reply("", {"picture": str(file), "ok": False, "error": str(error)}, BAD_INPUT))
    if args.rank:
        replies.sort(key=lambda reply: (reply.status, -reply.data.get("score", 0)))
    passed = sum(reply.status == SUCCESS for reply in replies)
    return Reply(
        "\n".join([*map(_line, replies), f"{passed} of {len(replies)} scan."]),
        {"passed": passed, "failed": len(replies) - passed, "results": [reply.data for reply in replies]},
        max(reply.status for reply in replies),
    )


def _one(file: Path, text: str | None, args: Namespace, progress: Progress) -> Reply:
    from ...batch.outputs import Outputs
    from ...checking import check
    from ...export.printing import print_advice
    from ...picture.files import picture_format
    from ...scanner.report.wording import describe

    if args.overlay:
        picture_format(Outputs([file, *named_files(args)]).claim(Path(args.overlay)))
    in_print = (args.print_width, args.distance) != (None, None)
    report = check(file, text, progress=part(progress, 0, 0.6 if in_print else 1))
    lines, data = [describe(report)], {"picture": str(file), **report.as_dict(), "print": None}
    if in_print:
        advice = print_advice(file, args.print_width, args.distance, text, progress=part(progress, 0.6, 1))
        lines.append(advice.summary)
        data["print"] = advice.as_dict()
        if report.ok and not advice.ok:
            lines[0] = f"FAIL in print. On a screen: {lines[0]}"
            data |= {"ok": False, "problem": advice.summary.splitlines()[0]}
    if args.overlay and (diagnosis := report.diagnosis):
        from PIL import Image

        from ...picture.files import save_picture

        save_picture(Image.fromarray(diagnosis.overlay), Path(args.overlay))
        lines += [diagnosis.summary, f"Wrote {args.overlay}."]
        data |= {"diagnosis": diagnosis.as_dict(), "overlay": args.overlay}
    elif args.overlay:
        lines.append("No symbol can be made out, so there is no overlay.")
        data |= {"diagnosis": None, "overlay": None}
    return Reply("\n".join(lines), data, SUCCESS if data["ok"] else DOES_NOT_SCAN)


def _line(reply: Reply) -> str:
    data = reply.data
    if reply.status == BAD_INPUT:
        return f"ERROR      {data['picture']}: {data['error']}"
    verdict = "PASS" if data["ok"] else "FAIL"
    return f"{verdict} {data['score']:.2f}  {data['picture']}: {data['problem'] or repr(data['text'])}"
