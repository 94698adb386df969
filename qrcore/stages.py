"""The stages of the pipeline, for a host that runs them one at a time, as the ComfyUI nodes do.

The nodes import only this module, `qrcore` itself, `qrcore.options` and `qrcore.diffusion`.
"""

from .export.pdf_set import write_pdf_set
from .export.printing import advice_at, measure, print_lengths
from .export.writing import save_picture
from .loop import first_that_scans
from .payloads import FIELDS, SECURITIES
from .picture import Mask, Pixels
from .picture.animation import Animation, open_animation
from .picture.canvas import align, fit
from .picture.files import (
    READ_SUFFIXES,
    is_animated,
    open_picture,
    opened,
    quantise,
    require_mask_fits,
    require_size,
)
from .picture.original import Original, open_original
from .picture.raster import Raster
from .picture.resize import resize, within
from .progress import Progress, part
from .render.bare import bare_symbol
from .render.candidate import Candidate
from .render.wu.style import stylize
from .scanner.decode.verdict import verdict
from .scanner.report.report import examine
from .scanner.report.wording import describe, visible
from .solving import Request, Source, solve, solve_frames, solve_sources
from .subject.depth import DepthNetwork, depth_network, estimate_depth, require_depth_model
from .subject.priority import ESTIMATORS, estimate_priority, needs_depth_model
from .symbol.stream import clean_text, is_blank

__all__ = [
    "ESTIMATORS",
    "FIELDS",
    "READ_SUFFIXES",
    "SECURITIES",
    "Animation",
    "Candidate",
    "DepthNetwork",
    "Mask",
    "Original",
    "Pixels",
    "Progress",
    "Raster",
    "Request",
    "Source",
    "advice_at",
    "align",
    "bare_symbol",
    "clean_text",
    "depth_network",
    "describe",
    "estimate_depth",
    "estimate_priority",
    "examine",
    "first_that_scans",
    "fit",
    "is_animated",
    "is_blank",
    "measure",
    "needs_depth_model",
    "open_animation",
    "open_original",
    "open_picture",
    "opened",
    "part",
    "print_lengths",
    "quantise",
    "require_depth_model",
    "require_mask_fits",
    "require_size",
    "resize",
    "save_picture",
    "solve",
    "solve_frames",
    "solve_sources",
    "stylize",
    "verdict",
    "visible",
    "within",
    "write_pdf_set",
]
