"""Colour in a PDF: which plates each shape prints on, and which press the file is meant for."""

import io
import zlib
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pydyf
from PIL import ImageCms

from ...picture.raster import ColourSpace, eight_bit
from ...symbol.code import Gradient
from ...symbol.frame import Colour
from ..document import Document
from ..inks import BLACK, WHITE, ink_values

DEVICE_SPACES = {"L": "/DeviceGray", "RGB": "/DeviceRGB", "CMYK": "/DeviceCMYK"}


class PageColours:
    """The colour spaces of a document's page, and the operators that choose a fill in them."""

    def __init__(self, pdf: pydyf.PDF, document: Document) -> None:
        self._pdf, self._space, self._palette = pdf, document.picture.space, document.palette
        self.spaces = pydyf.Dictionary({"Own": _colour_space(pdf, self._space)})
        process = {colour: np.divide(cmyk, 100) for colour, cmyk in self._palette.process}
        # A press prints plain grey with black ink alone, and a screen still shows its black as black.
        self._fixed = {} if self._space.mode == "CMYK" else {BLACK: "0 g", WHITE: "1 g"}
        self._fixed |= {colour: f"{_numbers(inks)} k" for colour, inks in process.items()}
        if document.spot:
            ink = self._palette.ink
            self.spaces["Spot"] = (
                separation(document.spot, "/DeviceCMYK", (0, 0, 0, 0), process[ink])
                if ink in process
                else separation(document.spot, "/DeviceRGB", (1, 1, 1), np.divide(ink, 255))
            )
            self._fixed[ink] = "/Spot cs 1 scn"

    def fill(self, colour: Colour) -> str:
        return self._fixed.get(colour) or f"/Own cs {_numbers(ink_values(colour, self._space, self._palette))} sc"

    def own_fill(self, values: np.ndarray) -> str:
        """The fill for one of the picture's own pixels. It matches a shape that has the same colour."""
        shares = values / np.iinfo(values.dtype).max
        for colour, operator in self._fixed.items():
            if np.array_equal((255 * ink_values(colour, self._space, self._palette)).round(), eight_bit(values)):
                return operator
        return f"/Own cs {_numbers(shares)} sc"

    def shading(self, gradient: Gradient) -> pydyf.Dictionary:
        """It is in process inks if every stop was named as cmyk()."""
        colours = [colour for _, colour in gradient.stops]
        is_process = dict(self._palette.process).keys() >= set(colours)
        space, name = (ColourSpace("CMYK"), DEVICE_SPACES["CMYK"]) if is_process else (self._space, self.spaces["Own"])
        return _shading(gradient, [ink_values(colour, space, self._palette) for colour in colours], name)

    def soft_mask(self, gradient: Gradient, contours: tuple[np.ndarray, ...]) -> pydyf.Dictionary:
        """A gradient's transparency, in the gradient's own units. PDF holds it as a second gradient, in grey."""
        matrix = np.reshape(gradient.matrix, (3, 2))
        points = (np.concatenate(contours).reshape(-1, 2) - matrix[2]) @ np.linalg.pinv(matrix[:2])
        grey = _shading(gradient, np.reshape(gradient.opacities, (-1, 1)), DEVICE_SPACES["L"])
        form = {
            "Subtype": "/Form",
            "BBox": f"[{_numbers([*points.min(0) - 1, *points.max(0) + 1])}]",
            "Group": pydyf.Dictionary({"S": "/Transparency", "CS": DEVICE_SPACES["L"]}),
            "Resources": pydyf.Dictionary({"Shading": pydyf.Dictionary({"Grey": grey})}),
        }
        return pydyf.Dictionary({"S": "/Luminosity", "G": add_stream(self._pdf, zlib.compress(b"/Grey sh"), **form)})


def _shading(gradient: Gradient, values: Iterable[np.ndarray], space: Any) -> pydyf.Dictionary:
    stops = zip((round(offset, 6) for offset, _ in gradient.stops), values, strict=True)
    steps = [(start, first, last) for (start, first), (end, last) in pairwise(stops) if end > start]
    blend = {
        "FunctionType": 3,
        "Domain": "[0 1]",
        "Functions": pydyf.Array(_ramp(first, last) for _, first, last in steps),
        "Bounds": f"[{_numbers(start for start, _, _ in steps[1:])}]",
        "Encode": f"[{'0 1 ' * len(steps)}]",
    }
    kind = {
        "ShadingType": 3 if gradient.is_radial else 2,
        "Coords": f"[{_numbers(gradient.ends)}]",
        "Extend": "[true true]",
    }
    return pydyf.Dictionary({**kind, "ColorSpace": space, "Function": pydyf.Dictionary(blend)})


def separation(name: str, stand_in: str, no_ink: Iterable[float], full_ink: Iterable[float]) -> pydyf.Array:
    """The colour space of one plate. A device that lacks its ink shows it in the colour space `stand_in`."""
    escaped = "".join(chr(byte) if bytes([byte]).isalnum() else f"#{byte:02X}" for byte in name.encode())
    return pydyf.Array(["/Separation", f"/{escaped}", stand_in, _ramp(no_ink, full_ink)])


def _ramp(first: Iterable[float], last: Iterable[float]) -> pydyf.Dictionary:
    """A PDF function that goes evenly from one colour to another."""
    ends = {"C0": f"[{_numbers(first)}]", "C1": f"[{_numbers(last)}]"}
    return pydyf.Dictionary({"FunctionType": 2, "Domain": "[0 1]", "N": 1, **ends})


def add_output_intent(pdf: pydyf.PDF, space: ColourSpace) -> None:
    """Name the press that a CMYK file's inks are meant for. This alone does not claim that the file is PDF/X."""
    if space.mode != "CMYK" or space.profile is None:
        return
    description = ImageCms.ImageCmsProfile(io.BytesIO(space.profile)).profile.profile_description
    intent = {
        "Type": "/OutputIntent",
        "S": "/GTS_PDFX",
        "OutputConditionIdentifier": pydyf.String("Custom"),
        "Info": pydyf.String(description or "Custom"),
        "DestOutputProfile": add_stream(pdf, zlib.compress(space.profile), N=4),
    }
    pdf.catalog["OutputIntents"] = pydyf.Array([pydyf.Dictionary(intent)])


def add_stream(pdf: pydyf.PDF, deflated: bytes, **entries: Any) -> bytes:
    """Add a stream, and return the reference to it."""
    stream = pydyf.Stream([deflated], {"Filter": "/FlateDecode", **entries})
    pdf.add_object(stream)
    return stream.reference


def _colour_space(pdf: pydyf.PDF, space: ColourSpace) -> Any:
    """CMYK is left untagged, since a press would separate tagged inks again. Its profile is the output intent."""
    if space.profile is None or space.mode == "CMYK":
        return DEVICE_SPACES[space.mode]
    profile = add_stream(pdf, zlib.compress(space.profile), N=len(space.mode), Alternate=DEVICE_SPACES[space.mode])
    return pydyf.Array(["/ICCBased", profile])


def _numbers(shares: Iterable[float]) -> str:
    return " ".join(f"{share:.6f}".rstrip("0").rstrip(".") for share in shares)
