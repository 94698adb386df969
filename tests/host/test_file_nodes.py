"""QrLoadPicture and QrSave."""

import json

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageSequence

from .client import HostError
from .samples import URL, phone_jpeg, photo, plain_code, texts

POSTER = {"placement": "position", "size": 0.6, "x": 1, "y": 1}


def drawn(graph, loader, **widgets):
    solver = graph.add("QartSolver", image=loader[0], transparency=loader[1], text=URL, **widgets)
    return graph.add("LabRenderer", image=solver[1], code=solver[0])


def save(graph, renderer, **inputs):
    return graph.add("QrSave", **({"image": renderer[0], "code": renderer[1]} | inputs))


def as_painted(path, pixels, stroke):
    """A file as the mask editor saves it."""
    alpha = np.full(pixels.shape[:2], 255, np.uint8)
    alpha[stroke] = 0
    Image.fromarray(np.dstack([pixels, alpha])).save(path)
    return path


def mask_preview(graph, link):
    return graph.preview(graph.add("MaskToImage", mask=link)[0])


def test_strokes_on_a_sideways_picture_are_turned_upright(graph, comfy, tmp_path):
    upright = phone_jpeg(tmp_path / "phone.jpg", photo(size=(240, 320)))
    painted = as_painted(tmp_path / "clipspace-painted-masked-1.png", np.rot90(upright), np.s_[-40:, :30])
    loader = graph.add("QrLoadPicture", image=comfy.upload(painted), original=comfy.upload(tmp_path / "phone.jpg"))
    shown = graph.preview(loader[0]), mask_preview(graph, loader[1]), mask_preview(graph, loader[2])
    graph.run()
    [picture], [transparency], [strokes] = map(graph.pictures, shown)
    assert np.array_equal(picture, upright) and not transparency.any()
    assert strokes[:30, :40].all() and strokes[..., 0].astype(bool).sum() == 30 * 40


def test_a_picture_that_was_changed_in_the_editor_is_used_as_changed(graph, comfy, tmp_path):
    changed = photo()
    changed[100:140] = (0, 0, 255)
    painted = as_painted(tmp_path / "clipspace-painted-masked-2.png", changed, np.s_[:20])
    loader = graph.add("QrLoadPicture", image=comfy.upload(painted), original=comfy.upload(Image.fromarray(photo())))
    shown = graph.preview(loader[0])
    graph.run()
    assert np.array_equal(*graph.pictures(shown), changed)
    assert "changed in the mask editor" in graph.status(loader)


def test_strokes_on_the_hosts_own_loader_protect_and_do_not_whiten(graph, tmp_path):
    picture, stroke = photo(size=(400, 400)), np.s_[190:210, 190:210]
    loader = graph.load(as_painted(tmp_path / "clipspace-painted-masked-3.png", picture, stroke))
    shown = graph.preview(drawn(graph, loader, extend=False)[0])
    graph.run()
    assert np.array_equal(graph.pictures(shown)[0][stroke], picture[stroke])


@pytest.mark.parametrize(("name", "message"), [("../server.log", "outside ComfyUI's input"), ("no.png", "not exist")])
def test_the_loader_reads_only_the_input_folder(graph, comfy, name, message):
    graph.preview(graph.add("QrLoadPicture", image=name)[0])
    with pytest.raises(HostError, match=message):
        graph.run()
    with pytest.raises(HostError, match=message):
        comfy.post("/qr_atelier/editor_copy", {"name": name})


def test_a_print_file_keeps_its_inks_and_resolution(graph, tmp_path):
    source = Image.fromarray(photo(size=(600, 450))).convert("CMYK")
    source.save(tmp_path / "print.tif", dpi=(300, 300))
    loader = graph.open(tmp_path / "print.tif")
    node = save(graph, drawn(graph, loader, **POSTER), format="tif", source=loader[3])
    graph.run()
    saved = Image.open(*graph.files(node))
    assert (saved.mode, saved.info["dpi"]) == ("CMYK", (300, 300))
    assert np.array_equal(np.array(saved)[:, :250], np.array(source)[:, :250])
    assert texts(saved.convert("RGB")) == texts(*graph.pictures(node)) == [URL]


def test_a_png_keeps_its_transparency_and_its_workflow(graph):
    cutout = np.dstack([photo(size=(600, 450)), np.full((450, 600), 255, np.uint8)])
    cutout[:, :100] = 0
    node = save(graph, drawn(graph, graph.load(cutout), **POSTER))
    graph.run()
    saved = Image.open(*graph.files(node))
    assert np.array_equal(np.array(saved)[..., 3], cutout[..., 3])
    assert json.loads(saved.info["prompt"]).keys() == graph.prompt.keys()


def test_a_workflow_too_long_for_a_jpeg_is_left_out_with_a_note(graph):
    graph.add("PrimitiveString", value="x" * 70_000)
    node = save(graph, drawn(graph, graph.load(photo())), format="jpg")
    graph.run()
    assert texts(Image.open(*graph.files(node))) == [URL] and "too long for JPEG" in graph.status(node)


def test_vectors_have_outlines_a_size_and_a_caption(graph):
    renderer = drawn(graph, graph.add("QrLoadPicture", image="examples/logo.png"), ink="#14284b", paper="white")
    passed = graph.add("DecodeCheck", image=renderer[0])[0]
    svg = save(graph, renderer, image=passed, format="svg", width="50 mm")
    pdf = save(graph, renderer, format="pdf", width="2 in", caption="Table 7")
    larger = graph.add("ImageScaleBy", image=passed, upscale_method="bicubic", scale_by=1.5)[0]
    upscaled = save(graph, renderer, image=larger, format="svg")
    graph.run()
    markup = graph.files(svg)[0].read_text()
    assert 'width="50mm"' in markup and "<path" in markup and "#14284b" in markup
    [page] = pypdfium2.PdfDocument(*graph.files(pdf))
    assert page.get_width() == pytest.approx(144, abs=0.1) and page.get_height() > 150
    assert texts(page.render(scale=4).to_pil()) == [URL]
    assert "embedded as pixels" in graph.status(upscaled)


def test_a_set_is_one_pdf_without_the_picture_that_does_not_scan(graph):
    repair = graph.add("QrRepair", image=graph.batch(plain_code("one"), plain_code("two")))
    image = graph.batch(plain_code("two"), photo(), plain_code("one"))
    node = save(graph, repair, image=image, format="pdf set", width="40 mm")
    graph.run()
    pages = pypdfium2.PdfDocument(*graph.files(node))
    assert [texts(page.render(scale=4).to_pil()) for page in pages] == [["two"], ["one"]]
    assert "2 of 3 saved. Failed: picture 2." in graph.status(node).splitlines()[0]


def test_print_options_reach_the_file_and_hidden_ones_do_not(graph):
    renderer = drawn(graph, graph.add("QrLoadPicture", image="examples/logo.png"), ink="#14284b", paper="white")
    options = {"width": "50 mm", "bleed": "3 mm", "spot": "Blue", "bits": "1", "caption": "Table 7\nScan me"}
    pdf = save(graph, renderer, format="pdf", **options)
    twice = graph.add("RepeatImageBatch", image=renderer[0], amount=2)[0]
    sheet = save(graph, renderer, image=twice, format="pdf set", sheet="a4", **options)
    jpeg, small = save(graph, renderer, format="jpg", **options), save(graph, renderer, width="8 mm")
    graph.run()
    [page] = pypdfium2.PdfDocument(*graph.files(pdf))
    assert page.get_trimbox()[0] == pytest.approx(3 * 72 / 25.4, abs=0.01)
    assert b"/Separation /Blue" in graph.files(pdf)[0].read_bytes()
    [page] = pypdfium2.PdfDocument(*graph.files(sheet))
    assert texts(page.render(scale=3).to_pil()) == [URL] * 2
    assert Image.open(*graph.files(jpeg)).mode == "RGB"
    assert "does NOT scan" in graph.status(small)


def test_a_check_passes_on_the_codes_of_the_pictures_that_pass(graph):
    repair = graph.add("QrRepair", image=graph.batch(*(plain_code(text) for text in ("one", "two", "three"))))
    image = graph.batch(plain_code("one"), photo(), plain_code("three"))
    check = graph.add("DecodeCheck", image=image, code=repair[1])
    node = graph.add("QrSave", image=check[0], code=check[5])
    graph.run()
    assert [texts(Image.open(file)) for file in graph.files(node)] == [["one"], ["three"]]


def test_an_animation_keeps_its_timing_and_does_not_flicker(graph, tmp_path):
    frames = [photo(size=(320, 320)) for _ in range(3)]
    for index, frame in enumerate(frames):
        frame[240:280, 120 + 30 * index : 160 + 30 * index] = (220, 40, 40)
    first, *rest = map(Image.fromarray, frames)
    first.save(tmp_path / "moving.png", save_all=True, append_images=rest, duration=[50, 120, 200])
    loader = graph.open(tmp_path / "moving.png")
    renderer = drawn(graph, loader, frames=True)
    timed, steady = save(graph, renderer, source=loader[3]), save(graph, renderer, format="gif", fps=10)
    graph.run()
    for node, durations in ((steady, [100] * 3), (timed, [50, 120, 200])):
        saved = [frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open(*graph.files(node)))]
        assert [frame.info["duration"] for frame in saved] == durations
        assert [texts(frame) for frame in saved] == [[URL]] * 3
    assert np.abs(np.diff(np.array(saved, float)[:, :120], axis=0)).mean() < 0.5


def test_the_brand_options_reach_the_file(graph):
    brand = {"ink": "linear-gradient(navy, purple)", "paper": "transparent", "finder_ink": "black", "quiet_zone": 4}
    renderer = drawn(graph, graph.load(photo()), pixels=500, **brand)
    plain, framed = save(graph, renderer), save(graph, renderer, format="svg", border="framed", caption="Scan me")
    graph.run()
    picture = Image.open(*graph.files(plain))
    assert max(picture.size) == 500 and picture.getpixel((picture.width // 2, 30))[3] == 0
    markup = graph.files(framed)[0].read_text()
    assert "linearGradient" in markup and 'fill="#000000"' in markup and "#ffffff" not in markup
    assert "verified on white" in graph.status(renderer)
