"""To be deleted once the renderer's node derives its widgets from `Look`."""

from ..options.declare import options_of
from ..options.making import Look

DOTS, FINDERS = (options_of(Look)[name].choices or () for name in ("dots", "finders"))
