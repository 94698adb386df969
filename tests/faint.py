"""A code blended too faintly into a photograph for decoders to read."""

import numpy as np
import segno

from benchmarks.broken import put
from host.samples import URL, photo

BOX = (71, 38, 334, 301)


def symbol(text=URL, **options):
    return np.array(segno.make_qr(text, **options).matrix, bool)


def faint(modules=None, box=BOX, size=(384, 352), opacity=0.15, name="coffee.jpg"):
    modules = symbol() if modules is None else modules
    return put(photo(name, size), modules, box, "blend", opacity, np.random.default_rng(0))
