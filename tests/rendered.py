"""Drawing a code that a test has solved or changed by itself."""

from qrcore.loop import first_that_scans
from qrcore.progress import silent
from qrcore.render.candidate import Candidate


def render(pixels, code, *arguments, progress=silent, **keywords):
    """The further arguments are a `Candidate`'s."""
    return first_that_scans(Candidate([pixels], code, *arguments, **keywords), progress)
