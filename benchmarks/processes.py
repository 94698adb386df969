"""Running this checkout, or another copy of qrcore, in a process of its own. For Linux and macOS."""

import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from qrcore.picture import Pixels

from .scoring import ROOT, Sample

_LAST_RELEASE = "ac5f1f4"  # The commit of release 0.2.0.
_MEGABYTE = 1 << (20 if sys.platform == "darwin" else 10)  # In the unit of ru_maxrss.

# A process inherits its parent's peak memory, so the command is started by this small one.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_MAKER = """
import pickle, sys, qrcore
from PIL import Image
def make(pixels, text, robustness):
    try:
        result = qrcore.make(Image.fromarray(pixels), text, robustness)
    except qrcore.QrError:
        return None
    return result.pixels, text, result.box, result.code.symbol.size, result.picture_box
pickle.dump([make(*job) for job in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
"""
_LINKS = """
import sys, time, qrcore
picture, output, first, *links = sys.argv[1:]
qrcore.make(picture, first).save(output)
start = time.perf_counter()
for link in links:
    qrcore.make(picture, link).save(output)
print((time.perf_counter() - start) / len(links))
"""


class Cost(NamedTuple):
    seconds: float  # from the start of the process to its exit
    megabytes: float  # the peak of its largest process


@contextmanager
def last_release() -> Iterator[Path]:
    """A temporary folder that holds release 0.2.0, taken from this repository's history."""
    archive = subprocess.run(["git", "archive", _LAST_RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    with TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def command(*words: str | Path, root: Path = ROOT) -> Cost:
    """Run `qr-atelier` with these words, from the copy of qrcore in `root`."""
    seconds, peak = _python(root, _LAUNCHER, sys.executable, "-m", "qrcore", *words).split()
    return Cost(float(seconds), int(peak) / _MEGABYTE)


def seconds_per_link(root: Path, picture: Path, output: Path, links: Iterable[str]) -> float:
    """How long the copy of qrcore in `root` takes to make and save `picture` with each link after the first."""
    return float(_python(root, _LINKS, picture, output, *links))


def made_in(root: Path, jobs: Iterable[tuple[Pixels, str, float]]) -> list[Sample | None]:
    """What the copy of qrcore in `root` makes of each picture, text and robustness. A refusal gives None."""
    return [made and Sample(*made) for made in pickle.loads(_python(root, _MAKER, given=pickle.dumps(list(jobs))))]


def _python(root: Path, program: str, *arguments: str | Path, given: bytes = b"") -> bytes:
    """Python imports from its working folder first, so `root` decides which qrcore runs."""
    ran = subprocess.run([sys.executable, "-c", program, *arguments], cwd=root, input=given, capture_output=True)
    if ran.returncode:
        raise RuntimeError(ran.stderr.decode())
    return ran.stdout
