"""A picture or a mask that is given as a file object."""

import io
import sys
from pathlib import Path

import numpy as np
import pytest
import segno
from PIL import Image

import qrcore
from qrcore import QrError
from qrcore.picture.files import open_picture
from qrcore.picture.original import open_original

LINK = "https://example.com"
PICTURES = Path(__file__).parent.parent / "examples" / "pictures"
HEIC = Path(__file__).with_name("photo.heic")


class Download(io.RawIOBase):
    """It cannot seek, and gives its bytes a few at a time."""

    def __init__(self, data):
        self.rest = io.BytesIO(data)

    def readinto(self, buffer):
        return self.rest.readinto(memoryview(buffer)[:1000])


def at(position, data):
    file = io.BytesIO(data)
    file.seek(position)
    return file


def png(image):
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize("path", [PICTURES / "cat.jpg", PICTURES / "owl.png", PICTURES / "logo.svg", HEIC])
def test_a_file_object_opens_as_its_file_does_every_time(path):
    data, expected = path.read_bytes(), open_picture(path)
    with path.open("rb") as on_disk:
        for file in (on_disk, Download(data), at(0, data), at(5, data), at(len(data), data), at(4, b"head" + data)):
            position = file.seekable() and file.tell()
            assert np.array_equal(open_picture(file), expected)
            assert np.array_equal(open_original(file).pixels, expected)
            assert (file.seekable() and file.tell()) == position
        assert open_original(on_disk).path == path


def test_make_takes_streams_as_its_picture_and_masks():
    mask = Image.new("L", (64, 64))
    mask.paste(255, (28, 28, 36, 36))
    area = png(Image.new("L", (64, 64), 255))
    result = qrcore.make(
        Download(HEIC.read_bytes()),
        LINK,
        keep=(stream := Download(png(mask))),
        priority=stream,
        placement=qrcore.Placement(mask=Download(area)),
    )
    assert result.report.ok
    assert result.code.keep.any()


def test_check_repair_and_print_advice_take_streams():
    segno.make_qr(LINK).save(file := io.BytesIO(), "svg", scale=10, light="white")
    data = file.getvalue()
    assert qrcore.check(Download(data), LINK).ok
    assert qrcore.repair(Download(data)).code.text == LINK
    assert qrcore.print_advice(Download(data), "50mm").ok


def test_a_file_that_cannot_be_read_is_refused(tmp_path):
    with (tmp_path / "a.png").open("wb") as written, (PICTURES / "logo.svg").open() as text:
        (closed := io.BytesIO()).close()
        for file in (written, text, closed):
            with pytest.raises(QrError, match="'rb' mode"):
                open_picture(file)


def test_a_stream_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("qrcore.picture.sources.MOST_BYTES", 2000)
    with pytest.raises(QrError, match="over the limit"):
        open_picture(Download(bytes(3000)))


def test_heic_without_its_package_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(QrError, match=r"photo\.heic.*pip install pillow-heif"):
        open_picture(HEIC)
    assert "heif" not in (HEIC.parent.parent / "requirements.txt").read_text()
