"""Real decoders, behind one signature: a grey picture in, the codes in it out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import cast

import cv2
import numpy as np
import zxingcpp

from ...symbol.layout import modules_across


@dataclass(frozen=True, eq=False)
class Read:
    text: str
    corners: np.ndarray  # [4, 2] of x, y, around the symbol
    modules: int = 33  # across. Only zxing-cpp tells; for the others, the size of a usual link's symbol

    @property
    def pitch(self) -> float:
        """Pixels per module."""
        return float(np.linalg.norm(self.corners - np.roll(self.corners, 1, axis=0), axis=1).mean()) / self.modules


Decoder = Callable[[np.ndarray], list[Read]]


def zxing(grey: np.ndarray) -> list[Read]:
    reads = []
    for found in _zxing(grey, return_errors=False):
        at = found.position
        corners = [(point.x, point.y) for point in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]
        version = int(cast(dict, found.extra)["Version"])
        reads.append(Read(found.text, np.array(corners, np.float32), modules_across(version)))
    return reads


def finds_a_symbol(grey: np.ndarray) -> bool:
    """Whether zxing-cpp gets as far as the data, readable or not."""
    return bool(_zxing(grey, return_errors=True))


def _zxing(grey: np.ndarray, return_errors: bool) -> list[zxingcpp.Barcode]:
    return zxingcpp.read_barcodes(
        np.ascontiguousarray(grey),
        formats=zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCodeModel2),
        text_mode=zxingcpp.TextMode.Plain,
        return_errors=return_errors,
    )


def opencv(grey: np.ndarray) -> list[Read]:
    log = getattr(cv2.utils, "logging", cv2)  # where newer versions keep it
    level = log.setLogLevel(0)  # it warns on standard error of every ECI
    try:
        text, corners, _ = cv2.QRCodeDetectorAruco().detectAndDecode(grey)
    except (cv2.error, UnicodeError):  # raised on a degenerate outline, and on bytes that are not UTF-8
        return []
    finally:
        log.setLogLevel(level)
    return [Read(text, np.reshape(corners, (4, 2)))] if text else []


def zbar(grey: np.ndarray) -> list[Read]:
    from pyzbar import pyzbar

    return [
        Read(found.data.decode(errors="replace"), cv2.boxPoints(cv2.minAreaRect(np.array(found.polygon, np.float32))))
        for found in pyzbar.decode(grey, [pyzbar.ZBarSymbol.QRCODE])
    ]


@cache
def available() -> dict[str, Decoder]:
    """zxing-cpp and OpenCV, which are always there, and ZBar where its system library loads."""
    try:
        from pyzbar import pyzbar  # noqa: F401
    except (ImportError, OSError):
        return {"zxing": zxing, "opencv": opencv}
    return {"zxing": zxing, "zbar": zbar, "opencv": opencv}


def texts(decoder: Decoder, grey: np.ndarray) -> set[str]:
    return {read.text for read in decoder(grey)}
