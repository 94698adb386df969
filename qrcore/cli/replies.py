"""Describes the outcomes of the commands that write pictures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .terminal import BAD_INPUT, DOES_NOT_SCAN, SUCCESS, Reply

if TYPE_CHECKING:
    from ..batch import Job, Outcome


def single_reply(outcome: "Outcome") -> Reply:
    if outcome.error:
        raise outcome.error
    return Reply(_description(outcome), outcome.facts, _status(outcome))


def batch_reply(outcomes: Sequence["Outcome"], ignored_columns: Sequence[str]) -> Reply:
    from ..batch.table import ignored_note

    notes = [ignored_note(ignored_columns)] if ignored_columns else []
    failed = [outcome for outcome in outcomes if outcome.error]
    written = [_description(outcome) for outcome in outcomes if not outcome.error]
    results = [
        {
            "ok": outcome.ok,
            "picture": str(outcome.job.picture) if outcome.job.picture else None,
            "row": outcome.job.row,
            **({"error": str(outcome.error)} if outcome.error else outcome.facts),
        }
        for outcome in outcomes
    ]
    total = f"{len(written)} written, {len(failed)} failed."
    if weak := [_destination(outcome) for outcome in outcomes if _status(outcome) == DOES_NOT_SCAN]:
        total += f" These do not scan well: {', '.join(weak)}"
    return Reply(
        "\n".join([*written, *notes, total]),
        {"written": len(written), "failed": len(failed), "ignored_columns": ignored_columns, "results": results},
        max(map(_status, outcomes)),
        "\n".join(f"Failed: {_label(outcome.job)}: {outcome.error}" for outcome in failed),
    )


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


def _status(outcome: "Outcome") -> int:
    return BAD_INPUT if outcome.error else SUCCESS if outcome.ok else DOES_NOT_SCAN


def _label(job: "Job") -> str:
    return str(job.picture) if job.row is None else f"row {job.row}"
