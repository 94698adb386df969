"""Opening pictures as a viewer shows them, and saving them safely."""

import errno
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from ordinary import display_p3, png_header, unusable_files
from PIL import Image, ImageCms

from qrcore import QrError
from qrcore.export.writing import save_picture
from qrcore.options.making import Colours
from qrcore.picture.files import open_mask, open_picture, quantise, require_mask_fits
from qrcore.picture.original import open_original

RED = Image.new("RGB", (8, 8), (200, 30, 30))


def reopened(image, path, **options):
    image.save(path, **options)
    return open_picture(path)


@pytest.mark.parametrize(
    ("mode", "options"), [("RGBA", {}), ("LA", {}), *((mode, {"transparency": 0}) for mode in ("P", "L", "I;16"))]
)
def test_transparency_is_white_in_a_picture_and_unpainted_in_a_mask(tmp_path, mode, options):
    assert (reopened(Image.new(mode, (8, 8)), tmp_path / "a.png", **options) == 255).all()
    assert not open_mask(tmp_path / "a.png").any()


def test_half_transparency_is_mixed_with_white():
    assert open_picture(Image.new("RGBA", (2, 2), (0, 0, 0, 128)))[0, 0].tolist() == [127] * 3


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
def test_exif_rotation_is_applied_once(tmp_path, name):
    stored, exif = Image.new("RGB", (64, 32), "white"), Image.Exif()
    stored.paste("black", (0, 0, 16, 16))
    exif[0x0112] = 6  # to be turned clockwise
    shown = reopened(stored, tmp_path / name, exif=exif)
    assert shown.shape == (64, 32, 3)
    assert shown[4, -4].max() < 20
    assert shown[4, 4].min() > 235


@pytest.mark.parametrize(("mode", "name"), [("CMYK", "a.jpg"), ("CMYK", "a.tif"), ("RGB", "a.webp"), ("RGB", "a.gif")])
def test_colours_survive_the_format(tmp_path, mode, name):
    assert reopened(RED.convert(mode), tmp_path / name)[4, 4] == pytest.approx((200, 30, 30), abs=4)


@pytest.mark.parametrize(
    ("values", "name"), [(np.uint16([[0, 32896, 65535]]), "a.png"), (np.float32([[0, 0.502, 1]]), "a.tif")]
)
def test_deep_greys_are_scaled_not_clipped(tmp_path, values, name):
    assert reopened(Image.fromarray(values), tmp_path / name)[0, :, 0].tolist() == [0, 128, 255]


def test_a_display_p3_picture_is_converted(tmp_path):
    # sRGB's pure red has these coordinates in Display P3.
    shown = reopened(Image.new("RGB", (8, 8), (234, 51, 35)), tmp_path / "a.png", icc_profile=display_p3())
    assert shown[0, 0] == pytest.approx((255, 0, 0), abs=6)


def test_a_heic_photo_opens_upright_and_leaves_pillow_as_it_was():
    shown = open_picture(Path(__file__).with_name("photo.heic"))  # the bundled cat, stored sideways
    upright = Image.open(Path(__file__).parent.parent / "examples/pictures/cat.jpg").resize((270, 180))
    assert np.abs(shown.astype(int) - upright).mean() < 5
    assert ".heic" not in Image.registered_extensions()


@pytest.mark.parametrize(
    ("artwork", "colours", "ground"),
    [
        ("navy", Colours(), (255, 255, 255)),
        ("white", Colours(), (20, 20, 20)),
        ("navy", Colours(paper="rgb(255 248 231)"), (255, 248, 231)),
        ("orange", Colours(ink="white"), (20, 20, 20)),
    ],
)
def test_transparency_takes_the_paper_or_a_ground_that_shows_the_artwork(artwork, colours, ground):
    logo = Image.new("RGBA", (8, 8))
    logo.paste(artwork, (2, 2, 6, 6))
    assert tuple(open_original(logo).on_paper(colours).pixels[0, 0]) == ground


@pytest.mark.parametrize("shape", [(300, 400), (150, 200), (400, 400), (64, 64), (200, 100)])
def test_a_mask_of_any_size_fits_unless_it_is_the_picture_turned(shape):
    require_mask_fits(np.eye(*shape), np.zeros((300, 400, 3)))
    require_mask_fits(np.zeros((400, 300)), np.zeros((300, 400, 3)))  # Nothing was painted.
    with pytest.raises(QrError, match="swapped"):
        require_mask_fits(np.eye(400, 300), np.zeros((300, 400, 3)))


def test_a_tiff_that_cannot_be_read_is_told_what_to_change(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((8, 8, 5), np.uint8), photometric="separated", extrasamples=[2])
    with pytest.raises(QrError, match=r"CMYK with transparency.*Flatten"):
        open_picture(tmp_path / "a.tif")


def test_a_lab_tiff_is_converted(tmp_path):
    lab = ImageCms.profileToProfile(
        RED, ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB"), outputMode="LAB"
    )
    assert reopened(lab, tmp_path / "a.tif")[0, 0] == pytest.approx((200, 30, 30), abs=4)


@pytest.mark.parametrize("profile", [b"not a profile", struct.pack(">I", 4000) + bytes(200)])
def test_a_broken_profile_is_ignored(tmp_path, profile):
    assert np.array_equal(reopened(RED, tmp_path / "a.png", icc_profile=profile), RED)


def test_the_callers_image_is_left_alone():
    image = Image.new("RGB", (2, 2), "black")
    open_picture(image)[:] = 255
    assert image.getpixel((0, 0)) == (0, 0, 0)


def test_unusable_files_are_refused_by_name_and_cause(tmp_path):
    for path, cause in unusable_files(tmp_path):
        with pytest.raises(QrError, match=cause) as refusal:
            open_picture(path)
        assert path.name in str(refusal.value)


@pytest.mark.parametrize("side", [9000, 11_000, 60_000])  # past our limit, Pillow's warning and Pillow's limit
def test_too_many_pixels_are_refused_from_the_header_without_a_warning(tmp_path, side, recwarn):
    (tmp_path / "a.png").write_bytes(png_header(side, side))
    with pytest.raises(QrError, match="80 megapixels"):
        open_picture(tmp_path / "a.png")
    assert not recwarn


@pytest.mark.parametrize(
    ("source", "cause"), [(None, "Give a path"), (Image.new("RGB", (0, 4)), "no pixels"), ("a\0", "a")]
)
def test_what_is_no_picture_is_refused(source, cause):
    with pytest.raises(QrError, match=cause):
        open_picture(source)


def test_nans_are_refused_not_turned_black():
    with pytest.raises(QrError, match="NaN"):
        quantise(np.float32([0.5, np.nan]))


@pytest.mark.parametrize("name", ["a.png", "a.JPG", "a.webp", "a.tif"])
def test_a_plain_picture_is_saved_with_its_dpi(tmp_path, name):
    save_picture(RED, path := tmp_path / name, dpi=254)
    assert open_picture(path)[4, 4] == pytest.approx((200, 30, 30), abs=2)
    with Image.open(path) as saved:
        assert float(saved.info["dpi"][0] if "dpi" in saved.info else saved.getexif()[0x011A]) == pytest.approx(254)


@pytest.mark.parametrize(
    ("size", "name", "dpi"), [((17_000, 1), "a.webp", None), ((66_000, 1), "a.jpg", None), ((8, 8), "a.jpg", 5.5)]
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, size, name, dpi):
    with pytest.raises(QrError, match=r"as \.png"):
        save_picture(Image.new("RGB", size), tmp_path / name, dpi)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("failure", "raised"), [(OSError(errno.ENOSPC, "No space left"), QrError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_write_that_fails_half_way_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, failure, raised):
    def fail(_):
        raise failure

    (tmp_path / "a.png").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(raised):
        save_picture(RED, tmp_path / "a.png")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_saving_goes_through_a_link_and_keeps_the_files_permissions(tmp_path):
    (tmp_path / "real.png").touch(0o600)
    (tmp_path / "link.png").symlink_to("real.png")
    save_picture(RED, tmp_path / "link.png")
    assert (tmp_path / "link.png").is_symlink()
    assert (tmp_path / "real.png").stat().st_mode & 0o777 == 0o600
    assert np.array_equal(open_picture(tmp_path / "real.png"), RED)
