"""Real decoders behind one signature: a grey picture goes in, and the codes that were read come out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import cast

import cv2
import numpy as np
import zxingcpp

from ...symbol.layout import Role, layout, modules_across, version_across
from ...threads import opencv_silenced

UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)

_OVERLAP = 0.1  # Two outlines overlap if they share this much of the smaller one. This allows for inexact corners.


@dataclass(frozen=True, eq=False)
class Read:
    """One code, as a decoder read it. Only zxing-cpp reports the last four fields."""

    text: str  # empty if the decoder corrected the data but could not turn it into text
    corners: np.ndarray  # [4, 2] of x, y, around the symbol. zxing-cpp's run clockwise from the middle finder
    modules: int = 33  # across the symbol. The default is a guess: the size of a short link's symbol
    mirrored: bool = False
    inverted: bool = False  # light on dark
    level: str = "L"

    @property
    def version(self) -> int:
        return version_across(self.modules)

    @property
    def pitch(self) -> float:
        """Pixels per module."""
        return float(np.linalg.norm(self.corners - np.roll(self.corners, 1, axis=0), axis=1).mean()) / self.modules

    def overlaps(self, corners: np.ndarray) -> bool:
        """Whether this code lies on or under the outline with these corners."""
        return outlines_overlap(self.corners, corners)


def outlines_overlap(one: np.ndarray, other: np.ndarray) -> bool:
    one, other = (cv2.convexHull(np.asarray(points, np.float32)) for points in (one, other))
    return cv2.intersectConvexConvex(one, other)[0] > _OVERLAP * min(cv2.contourArea(one), cv2.contourArea(other))


Decoder = Callable[[np.ndarray], list[Read]]


def zxing(grey: np.ndarray) -> list[Read]:
    return [_zxing_read(grey, barcode) for barcode in _barcodes(grey, return_errors=False)]


def finds_a_symbol(grey: np.ndarray) -> bool:
    """Whether zxing-cpp finds the finders and reaches the data, even if it cannot correct that."""
    return bool(_barcodes(grey, return_errors=True))


def _barcodes(grey: np.ndarray, return_errors: bool) -> list[zxingcpp.Barcode]:
    return zxingcpp.read_barcodes(
        np.ascontiguousarray(grey),
        formats=zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCodeModel2),
        text_mode=zxingcpp.TextMode.Plain,
        return_errors=return_errors,
    )


def _zxing_read(grey: np.ndarray, barcode: zxingcpp.Barcode) -> Read:
    """zxing-cpp reads mirrored and light-on-dark codes without saying so. The modules that it sampled show both."""
    at, facts = barcode.position, cast(dict, barcode.extra)
    points = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
    corners = np.array([(point.x, point.y) for point in points], np.float32)
    symbol = layout(int(facts["Version"]), facts["ECLevel"])
    sampled, n = np.array(barcode.to_image(add_quiet_zones=False)) == 0, modules_across(symbol.version)
    in_format, expected = symbol.roles == Role.FORMAT, symbol.blanks[facts["DataMask"]]
    mirrored = (expected == sampled.T)[in_format].sum() > (sampled == expected)[in_format].sum()
    to_picture = cv2.getPerspectiveTransform(UNIT_SQUARE * n - 0.5, corners - 0.5)
    tones = cv2.warpPerspective(grey, to_picture, (n, n), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
    inverted = tones[sampled].mean() > tones[~sampled].mean()
    return Read(barcode.text, corners, n, bool(mirrored), bool(inverted), symbol.level)


def opencv(grey: np.ndarray) -> list[Read]:
    detector, reads = cv2.QRCodeDetectorAruco(), []
    try:
        found, outlines = detector.detectMulti(grey)
    except cv2.error:  # raised on a degenerate outline
        return []
    for corners in outlines if found else ():
        try:
            with opencv_silenced():  # It warns of every code that names its character set.
                if text := detector.decode(grey, corners[None])[0]:
                    reads.append(Read(text, corners))
        except UnicodeError:  # it decoded Shift-JIS, which its Python binding cannot return
            reads.append(Read("", corners))
        except cv2.error:
            continue
    return reads


def zbar(grey: np.ndarray) -> list[Read]:
    from pyzbar import pyzbar

    try:
        symbols = pyzbar.decode(grey, [pyzbar.ZBarSymbol.QRCODE])
    except ValueError:  # ZBar decoded a structured-append symbol, which has no position for pyzbar to return
        return [Read("", UNIT_SQUARE * grey.shape[::-1])]
    return [
        Read(symbol.data.decode(errors="replace"), cv2.boxPoints(cv2.minAreaRect(np.array(symbol.polygon, np.float32))))
        for symbol in symbols
    ]


@cache
def available() -> dict[str, Decoder]:
    """zxing-cpp and OpenCV, which are always installed, and ZBar if its system library loads."""
    try:
        from pyzbar import pyzbar  # noqa: F401
    except (ImportError, OSError):
        return {"zxing": zxing, "opencv": opencv}
    return {"zxing": zxing, "zbar": zbar, "opencv": opencv}


def texts(decoder: Decoder, grey: np.ndarray) -> set[str]:
    return {read.text for read in decoder(grey)}
