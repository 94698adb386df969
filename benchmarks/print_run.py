"""The memory and time that a long batch itself takes: `python -m benchmarks.print_run ROWS`.

The work is a stand-in. One code is made, and every row gets its facts and a few bytes in place of a picture. Reading
the table, naming, the journal, the manifest and the JSON reply are the command's own.
"""

import os
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import qrcore
from qrcore.batch import Job, run
from qrcore.batch.jobs import Done
from qrcore.cli import main

_PICTURE = Path(__file__).parent.parent / "examples" / "pictures" / "cat.jpg"
_LINK = "https://example.com/ticket/"


def measure(rows: int, folder: Path) -> None:
    [real] = run([Job(_PICTURE, _LINK)], lambda *_: qrcore.make(_PICTURE, _LINK), folder=folder)
    facts = {name: value for name, value in real.facts.items() if name not in ("output", "comparison")}

    def save(result: object, job: Job, *_: object) -> Done:
        job.outputs[0].write_text(job.text or "")
        return Done(facts | {"text": job.text})

    with (folder / "jobs.csv").open("w") as table:
        table.writelines(f"{_LINK}{row}\n" for row in range(rows))
    command = [
        "make",
        _PICTURE,
        "--csv",
        folder / "jobs.csv",
        "--manifest",
        folder / "all.csv",
        "--workers=1",
        "--json",
    ]
    Path("/proc/self/clear_refs").write_text("5")  # Linux forgets the peak that making the code reached.
    print(f"Before: {_peak()} MB")
    for name, flags in (("First run", []), ("Resumed, with nothing to do", ["--resume"])):
        start = time.process_time()
        with (
            patch("qrcore.cli.commands.make._make", lambda *_: None),
            patch("qrcore.batch.saving.save", save),
            Path(os.devnull).open("w") as nowhere,
            redirect_stdout(nowhere),
        ):
            assert main([*map(str, command), *flags]) == 0
        print(f"{name}: {_peak()} MB, {1000 * (time.process_time() - start) / rows:.2f} ms of CPU a row", flush=True)


def _peak() -> int:
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        measure(int(sys.argv[1]), Path(temporary))
