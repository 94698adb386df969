"""`Result.save`: every format is verified as it was written, and a print file loses nothing."""

import errno
import io
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
import tifffile
from ordinary import display_p3
from PIL import Image, ImageCms
from press import dull_press

import qrcore
from host.samples import photo
from qrcore import Placement, QrError
from qrcore.options.export import Caption
from qrcore.picture.files import open_picture
from qrcore.symbol.frame import region

LINK = "https://example.com"
POSTER = photo("coffee.jpg", (560, 400))
CORNER = Placement(size=0.6, x=0.9, y=0.5)


@cache
def plain():
    return qrcore.make(Image.fromarray(photo()), LINK)


def poster(path, **options):
    return qrcore.make(path, LINK, placement=CORNER, extend=False, **options)


def outside(result):
    far = np.ones(result.pixels.shape[:2], bool)
    far[region(result.code.reach)] = False
    return far


def deep(values):
    """16-bit values whose low bytes are noise, which any trip through 8 bits would lose."""
    return values.astype(np.uint16) << 8 | np.random.default_rng(0).integers(256, size=values.shape, dtype=np.uint16)


def print_file(mode, profile):
    image = Image.fromarray(POSTER)
    if mode == "CMYK" and profile:
        return ImageCms.profileToProfile(image, ImageCms.createProfile("sRGB"), io.BytesIO(profile), outputMode=mode)
    return image.convert(mode)


@pytest.mark.parametrize("name", ["a.png", "a.JPG", "a.webp", "a.tif", "a.gif", "a.apng"])
def test_what_was_verified_is_what_the_file_shows(tmp_path, name):
    saved = plain().save(tmp_path / name)
    assert np.array_equal(open_picture(saved.path), saved.pixels)
    assert qrcore.check(saved.path, LINK).ok
    assert np.abs(saved.pixels.astype(int) - plain().pixels).mean() <= (4 if name in ("a.JPG", "a.gif") else 0)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp", "a.tif"])
def test_a_width_sets_the_dpi(tmp_path, name):
    plain().save(tmp_path / name, f"{plain().size[0] / 10}mm")
    with Image.open(tmp_path / name) as saved:
        assert float(saved.info["dpi"][0] if "dpi" in saved.info else saved.getexif()[0x011A]) == pytest.approx(254)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp", "a.tif", "a.gif", "a.svg", "a.pdf"])
def test_a_picture_that_does_not_scan_is_not_saved(tmp_path, name):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(QrError, match="nothing was saved"):
        qrcore.Result(cv2.blur(plain().pixels, (25, 25)), plain().code).save(tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_code_that_its_format_spoils_is_drawn_more_strongly(tmp_path):
    result = plain().with_caption(Caption("Table 7"))
    saved = replace(result, pixels=cv2.blur(result.pixels, (25, 25))).save(tmp_path / "a.jpg")
    assert "more strongly" in saved.notes[-1]
    assert saved.pixels.shape == result.pixels.shape
    assert qrcore.check(saved.path, LINK).ok


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.gif", "a.pdf"])
def test_a_full_disk_is_named_and_leaves_the_old_file(tmp_path, monkeypatch, name):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left")

    (tmp_path / name).write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(QrError, match="No space left"):
        plain().save(tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_the_source_is_not_overwritten_and_an_unknown_extension_is_refused(tmp_path):
    Image.fromarray(POSTER).save(tmp_path / "a.png")
    result = poster(tmp_path / "a.png")
    for name, cause in (("a.png", "another name"), ("a.eps", r"\.svg, \.pdf")):
        with pytest.raises(QrError, match=cause):
            result.save(tmp_path / name)
    assert np.array_equal(open_picture(tmp_path / "a.png"), POSTER)


def test_metadata_becomes_png_text(tmp_path):
    plain().save(tmp_path / "a.png", metadata={"workflow": '{"a": "欢迎"}'})
    with Image.open(tmp_path / "a.png") as saved:
        assert saved.info["workflow"] == '{"a": "欢迎"}'


@pytest.mark.parametrize(
    ("mode", "profile", "name"),
    [
        ("CMYK", dull_press, "a.tif"),
        ("CMYK", None, "a.tif"),
        ("RGB", display_p3, "a.tif"),
        ("RGB", display_p3, "a.png"),
        ("RGB", display_p3, "a.webp"),
        ("L", None, "a.png"),
        ("L", None, "a.tif"),
    ],
)
def test_mode_profile_dpi_and_the_values_outside_the_code_are_kept(tmp_path, mode, profile, name):
    profile = profile and profile()
    source = print_file(mode, profile)
    source.save(tmp_path / "in.tif", dpi=(300, 300), icc_profile=profile, compression="tiff_lzw")
    result = poster(tmp_path / "in.tif")
    saved = result.save(tmp_path / name)
    with Image.open(saved.path) as image:
        assert (image.mode, image.size, image.info.get("icc_profile")) == (mode, source.size, profile)
        assert np.array_equal(np.array(image)[outside(result)], np.array(source)[outside(result)])
    assert saved.dpi == 300
    assert [note.split()[0] for note in saved.notes] == ["Printed", "The"]  # Nothing is lost, but it is too small.
    assert np.array_equal(open_picture(saved.path), saved.pixels)  # It was verified as the profile shows it.
    assert qrcore.check(saved.path, LINK).ok


def test_a_cmyk_jpeg_stays_cmyk(tmp_path):
    print_file("CMYK", dull_press()).save(tmp_path / "in.jpg", dpi=(300, 300), icc_profile=dull_press())
    with Image.open(poster(tmp_path / "in.jpg").save(tmp_path / "a.jpg").path) as image:
        assert (image.mode, image.info["dpi"], image.info["icc_profile"]) == ("CMYK", (300, 300), dull_press())


def test_a_pdf_holds_the_sources_inks_and_profile(tmp_path):
    import pypdfium2 as pdfium

    source = print_file("CMYK", dull_press())
    source.save(tmp_path / "in.tif", dpi=(254, 254), icc_profile=dull_press())
    result = poster(tmp_path / "in.tif")
    data = result.save(tmp_path / "a.pdf").path.read_bytes()
    page = pdfium.PdfDocument(data)[0]
    [image] = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    inks = np.frombuffer(image.get_data(decode_simple=True), np.uint8).reshape(400, 560, 4)
    assert np.array_equal(inks[outside(result)], np.array(source)[outside(result)])
    assert b"/OutputIntents" in data
    assert page.get_width() * 25.4 / 72 == pytest.approx(56)


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("RGB", {}),
        ("RGB", {"compression": "zlib", "byteorder": ">"}),
        ("RGB", {"planarconfig": "separate"}),
        ("CMYK", {}),
        ("L", {}),
    ],
)
def test_a_16_bit_tiff_keeps_every_bit(tmp_path, mode, options):
    values = deep(np.array(print_file(mode, None)))
    stored = np.moveaxis(values, -1, 0) if "planarconfig" in options else values
    photometric = {"RGB": "rgb", "CMYK": "separated", "L": "minisblack"}[mode]
    tifffile.imwrite(tmp_path / "in.tif", stored, photometric=photometric, **options)
    result = poster(tmp_path / "in.tif")
    saved = result.save(tmp_path / "a.tif")
    assert np.array_equal(tifffile.imread(saved.path)[outside(result)], values[outside(result)])
    assert saved.dpi is None
    assert qrcore.check(saved.path, LINK).ok


def test_a_16_bit_png_keeps_every_bit_and_its_transparency(tmp_path):
    values = deep(np.dstack([POSTER[..., ::-1], np.broadcast_to(np.linspace(0, 255, 560), (400, 560))]))
    cv2.imwrite(str(tmp_path / "in.png"), values)
    result = poster(tmp_path / "in.png")
    saved = cv2.imread(str(result.save(tmp_path / "a.png").path), cv2.IMREAD_UNCHANGED)
    visible = outside(result) & (values[..., 3] > 0)
    assert np.array_equal(saved[visible], values[visible])
    assert (saved[~outside(result), 3] == 65535).all()


@pytest.mark.parametrize(("mode", "name"), [("RGBA", "a.png"), ("RGBA", "a.webp"), ("RGBA", "a.tif"), ("LA", "a.png")])
def test_transparency_is_kept_outside_the_code_and_covered_under_it(tmp_path, mode, name):
    source = Image.fromarray(POSTER).convert(mode)
    source.putalpha(Image.linear_gradient("L").resize(source.size))
    result = poster(source)
    with Image.open(result.save(tmp_path / name).path) as image:
        assert image.mode == mode
        saved = np.array(image)
    visible = outside(result) & (np.array(source)[..., -1] > 0)
    assert np.array_equal(saved[visible], np.array(source)[visible])
    assert np.array_equal(saved[outside(result), -1], np.array(source)[outside(result), -1])
    assert (saved[~outside(result), -1] == 255).all()
    assert qrcore.check(Image.fromarray(open_picture(tmp_path / name, "black")), LINK).ok


def test_a_format_says_what_it_cannot_keep(tmp_path):
    print_file("CMYK", None).save(tmp_path / "cmyk.tif", dpi=(300, 300))
    cv2.imwrite(str(tmp_path / "deep.png"), deep(np.dstack([POSTER, np.full((400, 560), 200)])))
    cmyk, translucent = poster(tmp_path / "cmyk.tif"), poster(tmp_path / "deep.png")
    for result, name, losses in (
        (cmyk, "a.png", ["CMYK"]),
        (cmyk, "a.svg", ["CMYK"]),
        (cmyk, "a.gif", ["CMYK", "DPI", "changes colours"]),
        (translucent, "a.webp", ["8 bits"]),
        (translucent, "a.jpg", ["8 bits", "transparency", "changes colours"]),
        (translucent, "a.gif", ["8 bits", "partial transparency"]),
    ):
        notes = " ".join(result.save(tmp_path / name).notes)
        assert [loss for loss in losses if loss not in notes] == [], name


def test_a_coloured_code_makes_a_grey_picture_rgb_and_says_so(tmp_path):
    saved = poster(print_file("L", None), ink="navy", paper="#ffe9a0").save(tmp_path / "a.png")
    assert "saved as RGB" in saved.notes[0]
    with Image.open(saved.path) as image:
        assert image.mode == "RGB"


def test_an_extended_picture_keeps_its_own_values(tmp_path):
    source = print_file("CMYK", None)
    result = qrcore.make(source, LINK)
    left, top, _, bottom = result.code.frame.picture
    with Image.open(result.save(tmp_path / "a.tif").path) as image:
        assert np.array_equal(np.array(image)[top:bottom, left : left + 10], np.array(source)[:, :10])


def test_a_result_is_never_larger_than_check_accepts(tmp_path, monkeypatch):
    for module in ("stages", "picture.files"):
        monkeypatch.setattr(f"qrcore.{module}.MOST_PIXELS", 560 * 400)
    result = qrcore.make(Image.fromarray(POSTER), LINK)
    assert result.size == (560, 400)
    assert "not extended" in " ".join(result.notes)
    assert qrcore.check(result.save(tmp_path / "a.png").path, LINK).ok
    with pytest.raises(QrError, match="The result is"):
        replace(result, pixels=np.pad(result.pixels, ((0, 1), (0, 0), (0, 0)))).save(tmp_path / "b.png")


@pytest.mark.parametrize("keyword", ["keep", "priority", "placement"])
def test_a_mask_painted_sideways_is_refused(keyword):
    mask = Image.linear_gradient("L").resize((200, 280))
    with pytest.raises(QrError, match=r"swapped.*upright copy"):
        qrcore.make(
            Image.fromarray(POSTER), LINK, **{keyword: Placement(mask=mask) if keyword == "placement" else mask}
        )


def test_no_input_and_no_read_only_file_is_replaced(tmp_path):
    for name in ("mask.png", "locked.png"):
        (tmp_path / name).write_bytes(b"old")
    (tmp_path / "locked.png").chmod(0o444)
    (tmp_path / "link.png").symlink_to("mask.png")
    result = replace(plain(), inputs=(tmp_path / "mask.png",))
    for name, cause in (("mask.png", "the input"), ("link.png", "the input"), ("locked.png", "read-only")):
        with pytest.raises(QrError, match=cause):
            result.save(tmp_path / name)
    assert {path.read_bytes() for path in tmp_path.iterdir()} == {b"old"}


@pytest.mark.parametrize("name", ["png", "JPG", "webp", "tif", "gif", "svg", "pdf"])
def test_a_file_object_gets_the_same_bytes_as_a_path(tmp_path, name):
    assert plain().save(file := io.BytesIO(), format=name).path is None
    assert file.getvalue() == plain().save(tmp_path / f"a.{name}").path.read_bytes()


@pytest.mark.parametrize(
    ("destination", "name", "cause"),
    [
        (io.BytesIO(), None, 'format="png"'),
        (io.BytesIO(), "eps", "Choose one of"),
        (io.StringIO(), "svg", "'wb'"),
        (7, "png", "Give a path"),
        ("a.png", "pdf", "disagrees"),
    ],
)
def test_a_destination_or_a_format_that_cannot_be_used_is_refused(destination, name, cause):
    with pytest.raises(QrError, match=cause):
        plain().save(destination, format=name)


@pytest.mark.parametrize("name", ["png", "tiff", "webp"])
def test_a_lossless_file_is_really_read_back(tmp_path, monkeypatch, name):
    blank = Image.new("RGB", plain().size)
    monkeypatch.setattr(f"qrcore.export.formats.{name}.write", lambda _, file: blank.save(file, name))
    with pytest.raises(QrError, match="nothing was saved"):
        qrcore.Result(plain().pixels, plain().code).save(tmp_path / f"a.{name}")


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.webp", "a.gif", "a.svg", "a.pdf"])
def test_what_was_erased_is_not_in_the_file(tmp_path, name):
    files = []
    for hidden in (POSTER, POSTER[::-1]):
        cut_out = np.dstack([POSTER, np.full((400, 560), 255, np.uint8)])
        cut_out[:, :150, :3], cut_out[:, :150, 3] = hidden[:, :150], 0
        files.append(poster(Image.fromarray(cut_out)).save(tmp_path / name).path.read_bytes())
    assert files[0] == files[1]


def test_a_width_that_is_too_small_gets_the_answer_of_print_advice(tmp_path):
    saved = plain().save(tmp_path / "a.png", "10mm")
    assert saved.advice == qrcore.print_advice(saved.path, "10mm")
    assert "does NOT scan" in saved.notes[0]
    assert plain().save(tmp_path / "a.png", "45mm").notes == ()
    assert not plain().save(tmp_path / "a.png", "65mm", distance="3m").advice.ok


def test_an_svgs_own_size_can_be_too_small(tmp_path):
    root = '<svg xmlns="http://www.w3.org/2000/svg" width="8mm" height="8mm" viewBox="0 0 8 8">'
    (tmp_path / "in.svg").write_text(f'{root}<circle cx="4" cy="4" r="1"/></svg>')
    saved = qrcore.make(tmp_path / "in.svg", LINK).save(tmp_path / "a.svg")
    assert not saved.advice.ok
    assert "does NOT scan" in " ".join(saved.notes)


def test_a_picture_with_two_resolutions_has_one_shape_in_every_format(tmp_path):
    import pypdfium2 as pdfium

    Image.fromarray(POSTER).save(tmp_path / "in.tif", dpi=(300, 150))
    result = poster(tmp_path / "in.tif")
    tif, svg, pdf = (result.save(tmp_path / name) for name in ("a.tif", "a.svg", "a.pdf"))
    with Image.open(tif.path) as image:
        assert image.info["dpi"] == (300, 300)
    assert 'width="47.4133mm" height="33.8667mm"' in svg.path.read_text()
    assert pdfium.PdfDocument(pdf.path).get_page_size(0) == pytest.approx((134.4, 96))
    assert all("300 x 150 dpi" in " ".join(saved.notes) for saved in (tif, svg, pdf))
