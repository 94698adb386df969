"""The media in which a code can be drawn. A new one is a file here, a row of `MEDIA` and a choice of `medium`."""

from . import flat, photo
from .medium import Medium

MEDIA: dict[str, Medium] = {
    "photo": photo.MEDIUM,
    "flat": flat.MEDIUM,  # The solver chooses this in place of photo for a logo.
}
