"""Ordinary texts and pictures, through the API and the command line, and what becomes of the results."""

import io

import numpy as np
import pytest
from ordinary import PICTURES, cli, cli_json, display_p3, saved, unusable_files
from PIL import Image, ImageDraw, ImageOps

import qrcore
from host.samples import URL, photo, plain_code, reads, texts
from qrcore.picture.files import open_picture
from qrcore.scanner.decode.camera import printed
from qrcore.symbol.frame import region

CARD = qrcore.payload("vcard", first_name="Ada", last_name="King, Jr.", phone="+44 20 7946 0000", note="Sums.\n" * 29)


@pytest.fixture
def made(tmp_path):
    """Make a code through the API, after the command line, which must give the same picture from the same inputs."""

    def make(picture, text=URL, tolerance=0, **options):
        path = saved(picture, tmp_path / "in.png") if isinstance(picture, np.ndarray | Image.Image) else picture
        flags = [f"--{name}={value}" for name, value in options.items()]
        status, reply = cli_json("make", path, text, "-o", tmp_path / "out.png", *flags)
        assert status == 0, reply
        result = qrcore.make(path, text, **options)
        assert np.abs(open_picture(tmp_path / "out.png").astype(int) - result.pixels).mean() <= tolerance
        return result, reply["report"]

    return make


@pytest.fixture(scope="module")
def result():
    return qrcore.make(Image.fromarray(photo("astronaut.jpg", (512, 512))), URL)


def drawing(kind):
    image = Image.new("RGB", (256, 256), "white")
    if kind == "logo":
        ImageDraw.Draw(image).regular_polygon((128, 128, 70), 5, fill=(20, 60, 160))
    else:
        for radius in range(20, 128, 18):
            ImageDraw.Draw(image).ellipse(
                (128 - radius, 128 - radius, 128 + radius, 100 + radius), outline="black", width=2
            )
    return image


@pytest.mark.parametrize(
    "text",
    [
        *("Hello", "https://example.com/a#b", "007", "HELLO 42", "Coração", "Hauptstraße 5", "欢迎", "😀", " a\nb\n"),
        pytest.param(qrcore.payload("wifi", ssid="Studio", password='a;b:c\\d,"e"'), id="wifi"),
    ],
)
def test_a_text_comes_back_exactly(made, text):
    _, report = made(photo(), text)
    assert report["text"] == text
    assert {"zxing", "zbar"} <= set(report["read_by"])


def test_a_long_vcard_gets_a_larger_version(made):
    result, report = made(photo(), CARD)
    assert len(CARD) >= 300
    assert result.code.symbol.version >= 11
    assert report["text"] == CARD
    assert "zbar" in report["read_by"]


def test_a_pasted_url_loses_its_newline(made):
    assert made(photo(), URL + " \n")[1]["text"] == URL


def test_a_text_may_fill_its_version(made):
    result, report = made(photo(), "x" * 32, version=2, level="L")
    assert (result.code.symbol.version, report["text"]) == (2, "x" * 32)


@pytest.mark.parametrize(
    ("text", "version", "cause"),
    [
        ("", None, "is empty. Type"),
        ("x" * 2954, None, "holds 2953 .* Shorten"),
        ("x" * 33, 2, "version 3 or more.* auto"),
    ],
    ids=["empty", "too long", "too long for the version"],
)
def test_a_text_that_does_not_fit_is_refused_with_the_limit_and_the_remedy(tmp_path, text, version, cause):
    with pytest.raises(qrcore.QrError, match=cause) as refusal:
        qrcore.make(PICTURES / "cat.jpg", text, version=version)
    ran = cli("make", PICTURES / "cat.jpg", text, "-o", tmp_path / "a.png", "--version", version or "auto")
    assert (ran.status, ran.err) == (2, f"qr-atelier: {refusal.value}\n")


def test_a_transparent_picture_is_made_on_white(made):
    logo = drawing("logo")
    cut_out = Image.composite(
        Image.new("RGBA", logo.size), logo.convert("RGBA"), logo.getchannel(0).point(lambda red: 255 * (red == 255))
    )
    assert np.array_equal(made(cut_out)[0].pixels, qrcore.make(logo, URL).pixels)


@pytest.mark.parametrize("kind", ["turned.jpg", "cmyk.jpg", "deep.png", "p3.png", "lossy.webp"])
def test_a_file_is_made_as_a_viewer_shows_it(made, tmp_path, kind):
    shown, exif = Image.fromarray(photo(size=(200, 400))), Image.Exif()
    exif[0x0112] = 6
    grey, red = shown.convert("L"), Image.new("RGB", shown.size, "red")
    stored, options, shown = {
        "turned.jpg": (shown.rotate(90, expand=True), {"exif": exif}, shown),
        "cmyk.jpg": (shown.convert("CMYK"), {}, shown),
        "deep.png": (np.array(grey, np.uint16) * 257, {}, grey.convert("RGB")),
        "p3.png": (Image.new("RGB", shown.size, (234, 51, 35)), {"icc_profile": display_p3()}, red),
        "lossy.webp": (shown, {}, shown),
    }[kind]
    # The saved file keeps a P3 profile, and the way there and back rounds.
    result, _ = made(saved(stored, tmp_path / kind, **options), tolerance=int(kind == "p3.png"))
    above_the_code = result.image.crop(result.code.frame.picture).resize(shown.size).crop((0, 0, 200, 60))
    assert np.abs(np.array(above_the_code, int) - np.array(shown)[:60]).mean() < 5


@pytest.mark.parametrize("kind", ["white", "black", "teal", "line art", "logo", "night"])
def test_a_picture_with_little_to_work_with_scans_well(made, kind):
    pictures = {"line art": drawing("lines"), "logo": drawing("logo"), "night": photo("deep-field.jpg")}
    assert made(pictures[kind] if kind in pictures else Image.new("RGB", (256, 256), kind))[1]["score"] >= 0.8


@pytest.mark.parametrize("size", [(450, 300), (270, 480), (369, 369), (1023, 1023)])
def test_a_picture_is_kept_whole_and_the_grid_is_where_the_box_says(made, size):
    result, _ = made(photo("coffee.jpg", size))
    left, top, right, bottom = result.code.frame.picture
    assert (right - left, bottom - top) == size
    [read] = reads(result.image)
    at = read.position
    corners = np.array([(point.x, point.y) for point in (at.top_left, at.top_right, at.bottom_left, at.bottom_right)])
    found = np.r_[corners.min(0), corners.max(0)]
    shrunk = round((result.box[2] - result.box[0]) / (found[2] - found[0]))
    assert found * shrunk == pytest.approx(result.box, abs=result.code.pitch / 2)


def test_a_tiny_picture_is_enlarged(made):
    assert made(photo(size=(32, 32)))[0].code.pitch >= 5


def test_24_megapixels_keep_their_detail(tmp_path):
    stripes = np.array(Image.fromarray(photo(size=(300, 200)) // 2 + 60).resize((6000, 4000)))
    stripes[:, ::2] += 12
    source = saved(stripes, tmp_path / "in.bmp")
    status, reply = cli_json("make", source, URL, "-o", tmp_path / "out.png")
    assert (status, reply["report"]["text"], reply["size"][0]) == (0, URL, 6000)
    middle = open_picture(tmp_path / "out.png")[region(reply["box"])][1500:2500, 1500:2500].astype(int)
    assert np.median(np.abs(np.diff(middle, axis=1))) >= 8


def with_an_old_code(where):
    picture = Image.fromarray(photo(size=(660, 300)))
    picture.paste(Image.fromarray(plain_code("the old text", 145)), where)
    assert texts(picture) == ["the old text"]
    return picture


def test_a_code_under_the_new_one_is_gone(made):
    assert texts(made(with_an_old_code((250, 40)))[0].image) == [URL]


def test_a_code_elsewhere_is_untouched_and_mentioned(made):
    picture = with_an_old_code((0, 0))
    result, report = made(picture)
    assert np.array_equal(result.pixels[region(result.code.frame.picture)][:145, :145], np.array(picture)[:145, :145])
    assert "the old text" in " ".join(result.notes)
    assert [(code["text"], code["ok"]) for code in report["codes"]] == [(URL, True), ("the old text", True)]


@pytest.mark.parametrize("tone", [0, 255], ids=["empty", "white"])
def test_one_mask_of_another_size_serves_a_batch_and_each_picture_gets_its_own_code(tmp_path, tone):
    mask = saved(np.full((64, 64), tone, np.uint8), tmp_path / "mask.png")
    names = ("cat.jpg", "coffee.jpg", "rocket.jpg", "owl.png")[: 4 if tone else 1]
    sources = [saved(photo(name, (200 + 30 * index, 200)), tmp_path / name) for index, name in enumerate(names)]
    status, reply = cli_json("make", *sources, URL, "-o", f"{tmp_path}/out/", "--priority", mask)
    assert status == 0
    assert [texts(Image.open(row["output"])) for row in reply["results"]] == [[URL]] * len(names)
    alone = qrcore.make(sources[-1], URL, priority=Image.open(mask) if tone else None)
    assert np.array_equal(open_picture(reply["results"][-1]["output"]), alone.pixels)


def test_an_unusable_file_is_refused_everywhere(tmp_path):
    for path, cause in unusable_files(tmp_path):
        for call in (qrcore.make, qrcore.check):
            with pytest.raises(qrcore.QrError, match=cause):
                call(path, URL)
        for ran in (cli("make", path, URL, "-o", tmp_path / "a.png"), cli("check", path)):
            assert ran.status == 2
            assert cause in ran.err
    assert not (tmp_path / "a.png").exists()


def test_a_result_scans_on_a_dark_page(result):
    assert qrcore.check(ImageOps.expand(result.image, 120, "black"), URL).ok


def test_a_result_scans_as_a_small_jpeg(result):
    file = io.BytesIO()
    result.image.resize((480, 480)).save(file, "JPEG", quality=70)
    assert qrcore.check(Image.open(file), URL).ok


def test_a_result_scans_with_dot_gain(result):
    assert qrcore.check(Image.fromarray(np.uint8(255 * printed(result.pixels / 255, 0.2, 0.8))), URL).ok
