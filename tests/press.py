"""What a print shop does with a file: its press's profile, and other people's PDF readers."""

import io
import struct
import subprocess

import cv2
import numpy as np
from PIL import Image


def dull_press():
    """A CMYK profile for a press with a grey black and dot gain, so that it differs from Pillow's own conversion."""

    def table(inputs, outputs, points, function):
        grid = np.stack(np.meshgrid(*[np.linspace(0, 1, points)] * inputs, indexing="ij"), -1).reshape(-1, inputs)
        head = b"mft1" + bytes(4) + bytes([inputs, outputs, points, 0]) + (65536 * np.eye(3)).astype(">i4").tobytes()
        ramp = bytes(range(256))
        return head + ramp * inputs + function(grid).round().clip(0, 255).astype(np.uint8).tobytes() + ramp * outputs

    def to_lab(cmyk):
        rgb = 0.12 + 0.88 * ((1 - cmyk[:, :3]) * (1 - cmyk[:, 3:])) ** 1.3
        return cv2.cvtColor(np.float32([rgb]), cv2.COLOR_RGB2Lab)[0] * (2.55, 1, 1) + (0, 128, 128)

    def to_cmyk(lab):
        rgb = cv2.cvtColor(np.float32([lab * (100, 255, 255) - (0, 128, 128)]), cv2.COLOR_Lab2RGB)[0]
        light = ((rgb - 0.12) / 0.88).clip(1e-4, 1) ** (1 / 1.3)
        return 255 * np.c_[1 - light / light.max(1, keepdims=True), 1 - light.max(1)]

    white = struct.pack(">3i", 63190, 65536, 54061)
    tags = {b"wtpt": b"XYZ " + bytes(4) + white, b"A2B0": table(4, 3, 9, to_lab), b"B2A0": table(3, 4, 33, to_cmyk)}
    directory, data, start = b"", b"", 132 + 12 * len(tags)
    for name, body in tags.items():
        directory += name + struct.pack(">II", start + len(data), len(body))
        data += body + bytes(-len(body) % 4)
    header = struct.pack(">I4xI", start + len(data), 0x02100000) + b"prtrCMYKLab " + bytes(12) + b"acsp" + bytes(28)
    return (header + white).ljust(128, b"\0") + struct.pack(">I", len(tags)) + directory + data


def plates(path, dpi=254):
    """Ghostscript's separations of a PDF's first page: for each ink, its percent at each pixel."""
    folder = path.with_suffix(".plates")
    folder.mkdir()
    command = ["gs", "-q", "-sDEVICE=tiffsep", f"-r{dpi}", "-dLastPage=1", "-o", folder / "page.tif", path]
    subprocess.run(command, check=True, capture_output=True)
    return {one.stem[5:-1]: (255 - np.array(Image.open(one))) / 2.55 for one in folder.glob("page(*).tif")}


def poppler(path, page=1, dpi=254):
    command = ["pdftoppm", "-png", "-r", str(dpi), "-f", str(page), "-l", str(page), path]
    done = subprocess.run(command, check=True, capture_output=True)
    assert not done.stderr
    return np.array(Image.open(io.BytesIO(done.stdout)).convert("RGB"))
