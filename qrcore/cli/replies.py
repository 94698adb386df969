"""Describes the outcomes of the commands that write pictures."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .terminal import BAD_INPUT, DOES_NOT_SCAN, SUCCESS, Reply

if TYPE_CHECKING:
    from ..batch import Job, Outcome, Outcomes

_MOST_LISTED = 1000  # Of each kind of outcome. A terminal shows no more, and the manifest has them all.


def single_reply(outcome: "Outcome") -> Reply:
    if outcome.error:
        raise outcome.error
    return Reply(_description(outcome), outcome.facts, SUCCESS if outcome.ok else DOES_NOT_SCAN)


def batch_reply(outcomes: "Outcomes", ignored_columns: Sequence[str]) -> Reply:
    from ..batch.table import ignored_note

    counts: Counter[str] = Counter()
    listed: dict[str, list[str]] = {"written": [], "failed": [], "resumed": [], "weak": []}
    for outcome in outcomes:
        for kind, line in _lines(outcome).items():
            counts[kind] += 1
            if counts[kind] <= _MOST_LISTED:
                listed[kind].append(line)
    for kind, lines in listed.items():
        if counts[kind] > _MOST_LISTED:
            lines.append(f"... and {counts[kind] - _MOST_LISTED} more. --manifest lists them all.")
    notes = [ignored_note(ignored_columns)] if ignored_columns else []
    total = f"{counts['written']} written, {counts['failed']} failed."
    if counts["resumed"]:
        total += f" {counts['resumed']} kept from an earlier run."
    if counts["weak"]:
        total += f" These do not scan well: {', '.join(listed['weak'])}"
    if outcomes.leftovers:
        total += f" {len(outcomes.leftovers)} left over from an earlier run."
    totals = {kind: counts[kind] for kind in ("written", "failed", "resumed")}
    return Reply(
        "\n".join([*listed["written"], *notes, total]),
        {
            **totals,
            "ignored_columns": ignored_columns,
            "leftovers": map(str, outcomes.leftovers),
            "results": map(_result, outcomes),
        },
        BAD_INPUT if counts["failed"] else DOES_NOT_SCAN if counts["weak"] else SUCCESS,
        "\n".join([*listed["failed"], *_leftover_lines(outcomes.leftovers)]),
    )


def _leftover_lines(paths: Sequence[Path]) -> list[str]:
    if not paths:
        return []
    more = [f"... and {len(paths) - _MOST_LISTED} more. --json lists them all."] * (len(paths) > _MOST_LISTED)
    remedy = "An earlier run wrote these files, and they belong to no finished job of this one. Before you print, move:"
    return [remedy, *(f"  {path}" for path in paths[:_MOST_LISTED]), *more]


def _lines(outcome: "Outcome") -> dict[str, str]:
    """What is said about the outcome, in each list that it belongs to."""
    if outcome.error:
        return {"failed": f"Failed: {_label(outcome.job)}: {outcome.error}"}
    lines = {"resumed": ""} if outcome.resumed else {"written": _description(outcome)}
    return lines if outcome.ok else lines | {"weak": _destination(outcome)}


def _result(outcome: "Outcome") -> dict[str, Any]:
    return {
        "ok": outcome.ok,
        "picture": str(outcome.job.picture) if outcome.job.picture else None,
        "row": outcome.job.row,
        **({"error": str(outcome.error)} if outcome.error else outcome.facts),
    }


def _description(outcome: "Outcome") -> str:
    facts = outcome.facts
    width, height = facts["size"]
    frames = f"{facts['frames']} frames of " * (facts["frames"] > 1)
    lines = [
        f"Wrote {_destination(outcome)}: {frames}{width} x {height} px, version {facts['version']}-{facts['level']}, "
        f"score {facts['report']['score']:.2f} in simulated photographs.",
        *facts["notes"],
    ]
    if facts["text"].strip() != (outcome.job.text or "").strip():
        lines.append(f"It reads as {facts['text']!r}.")
    report = facts["report"]
    lines += [*report["notes"], *filter(None, (report["problem"], report["remedy"]))]
    if facts["comparison"]:
        lines.append(f"Wrote {facts['comparison']}, which shows what changed.")
    if facts["print"]:
        lines += facts["print"]["summary"].splitlines()
    return "\n  ".join(lines)


def _destination(outcome: "Outcome") -> str:
    facts = outcome.facts
    page = f"page {facts['page']} of {facts['pdf']}" if "page" in facts else None
    return " and ".join(filter(None, (facts["output"], page)))


def _label(job: "Job") -> str:
    return str(job.picture) if job.row is None else f"row {job.row}"
