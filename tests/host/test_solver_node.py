"""QartSolver, and the pictures, masks, batches and lists that every node takes."""

import numpy as np
import pytest
from PIL import Image

from .client import HostError, Interrupted
from .samples import URL, photo, plain_code, reads, texts

CARD = "BEGIN:VCARD\r\nVERSION:3.0\r\nFN:Ada\r\nNOTE:" + "a note, " * 31 + "\r\nEND:VCARD\n"


def solve(graph, image, text=URL, **widgets):
    return graph.add("QartSolver", image=image, text=text, **widgets)


def render(graph, solver):
    return graph.add("LabRenderer", image=solver[1], code=solver[0])[0]


def changed_box(before, after):
    rows, columns = np.nonzero((before != after).any(2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_every_text_comes_back_exactly(graph):
    typed = ["Hello", "https://example.com/a#b", "007", "HELLO 42", "Coração 欢迎 🙂", CARD, " two  spaces "]
    expected = dict(zip(typed, typed, strict=True)) | {f" {URL}\n": URL, "one line\n": "one line"}
    image = graph.load(photo())[0]
    shown = {text: graph.preview(solve(graph, image, text)[2]) for text in expected}
    graph.run()
    assert {text: texts(*graph.pictures(node)) for text, node in shown.items()} == {
        text: [read] for text, read in expected.items()
    }


def test_the_advanced_widgets_reach_the_symbol(graph):
    image = graph.load(photo())[0]
    fixed = solve(graph, image, version="6", level="Q", mask="3", rotation="180", target="threshold")
    full = solve(graph, image, "x" * 17, version="1", level="L")
    digits = solve(graph, image, version="4", free_space="digits (changes the text)")
    shown = [graph.preview(solver[2]) for solver in (fixed, full, digits)]
    graph.run()
    [symbol], [filled], [tailed] = (reads(*graph.pictures(node)) for node in shown)
    assert (symbol.text, symbol.extra["Version"], symbol.ec_level, symbol.extra["DataMask"]) == (URL, "6", "Q", 3)
    assert abs(symbol.rotation) == 180
    assert "version 6, level Q" in graph.status(fixed)
    assert filled.text == "x" * 17
    assert tailed.text.removeprefix(f"{URL}#").isdigit()
    assert tailed.text in graph.status(digits)


@pytest.mark.parametrize(
    ("widgets", "message"),
    [
        ({"text": ""}, "text is empty. Type"),
        ({"text": "x" * 3000}, "holds 2953 .* Shorten"),
        ({"text": "x" * 100, "version": "2"}, "needs version 5 .* Set it to auto"),
    ],
)
def test_a_text_that_cannot_be_encoded_is_refused_before_anything_runs(graph, widgets, message):
    graph.preview(solve(graph, graph.load(photo())[0], **widgets)[2])
    with pytest.raises(HostError, match=message):
        graph.client.queue(graph.prompt)


def test_transparency_becomes_white(graph):
    logo = np.zeros((256, 256, 4), np.uint8)
    logo[96:160, 96:160] = (200, 0, 0, 255)
    logo[:32, :, 3] = 128
    expected = Image.alpha_composite(Image.new("RGBA", (256, 256), "white"), Image.fromarray(logo)).convert("RGB")
    loader = graph.load(logo)
    four_channels = graph.add("JoinImageWithAlpha", image=loader[0], alpha=loader[1])[0]
    inside = {"placement": "position", "size": 0.75, "version": "2"}
    wired = graph.preview(solve(graph, loader[0], transparency=loader[1], **inside)[1])
    joined = graph.preview(solve(graph, four_channels, **inside)[1])
    graph.run()
    for node in (wired, joined):
        assert np.array_equal(*graph.pictures(node), expected)


def test_awkward_pictures_scan(graph):
    lines = np.full((256, 256, 3), 255, np.uint8)
    lines[::23], lines[:, ::31] = 0, 0
    flats = [np.full((256, 256, 3), colour, np.uint8) for colour in (255, 0, (200, 30, 30))]
    batch = graph.batch(*flats, lines, photo("deep-field.jpg"), plain_code("an older text"))
    shown = [
        graph.preview(render(graph, solve(graph, image))) for image in (batch, graph.load(photo(size=(32, 32)))[0])
    ]
    graph.run()
    assert [texts(picture) for node in shown for picture in graph.pictures(node)] == [[URL]] * 7


def test_the_picture_is_kept_whole_and_upright(graph, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(photo(size=(656, 369))).save(tmp_path / "phone.jpg", exif=exif)
    loader = graph.load(tmp_path / "phone.jpg")
    nodes = graph.preview(loader[0]), graph.preview(solve(graph, loader[0], transparency=loader[1])[1])
    graph.run()
    [source], [fitted] = map(graph.pictures, nodes)
    assert source.shape[:2] == (656, 369)
    margin = (fitted.shape[1] - 369) // 2
    assert np.array_equal(fitted[:, margin : margin + 369], source)


def test_a_poster_is_untouched_outside_its_code(graph):
    poster, area, subject = photo("rocket.jpg", (900, 600)), *np.zeros((2, 60, 90), np.uint8)
    area[5:35, 55:85], subject[:, 35:] = 255, 255
    image = graph.load(poster)[0]
    solvers = (
        solve(graph, image, placement="position", size=0.4, x=0, y=1),
        solve(graph, image, placement_mask=graph.mask(area)),
        solve(graph, image, placement="auto", size=0.4, priority=graph.mask(subject)),
    )
    shown = [graph.preview(render(graph, solver)) for solver in solvers]
    graph.run()
    for node, allowed in zip(shown, [(0, 300, 300, 600), (548, 48, 852, 352), (0, 0, 350, 600)], strict=True):
        [result] = graph.pictures(node)
        box = changed_box(poster, result)
        assert texts(result) == [URL]
        assert np.all(np.greater_equal(box[:2], allowed[:2])) and np.all(np.less_equal(box[2:], allowed[2:]))


def test_24_megapixels_keep_their_size(graph):
    large = graph.add(
        "ImageScale", image=graph.load(photo())[0], width=6000, height=4000, upscale_method="bilinear", crop="center"
    )[0]
    solver = solve(graph, large, placement="position", size=0.3)
    check = graph.add("DecodeCheck", image=render(graph, solver), code=solver[0])
    graph.run()
    assert "6000 x 4000" in graph.status(solver)
    assert graph.status(check).startswith("PASS")


def test_each_picture_of_a_batch_or_a_list_gets_its_own_code(graph):
    pictures = [photo(name) for name in ("cat.jpg", "coffee.jpg", "rocket.jpg", "astronaut.jpg")]
    batch, white = graph.batch(*pictures), graph.mask(np.full((40, 70), 255, np.uint8))
    listed = graph.add("RebatchImages", images=batch, batch_size=1)[0]
    blank = graph.load(pictures[0])[1]
    priorities = [graph.add("DepthPriority", image=image, mask=white)[0] for image in (batch, listed)]
    together = solve(graph, batch, priority=priorities[0], transparency=blank, version="4")
    apart = solve(graph, listed, priority=priorities[1], placement_mask=blank, version="4")
    shown = [graph.preview(link) for link in (together[2], apart[2], render(graph, apart))]
    graph.run()
    batched, one_by_one, rendered = map(graph.pictures, shown)
    assert len({symbol.tobytes() for symbol in batched}) == 4
    assert np.array_equal(batched, one_by_one)
    assert [texts(picture) for picture in batched + rendered] == [[URL]] * 8


def test_a_priority_has_the_pictures_size(graph):
    loader = graph.load(photo(size=(700, 450)))
    masks = [graph.add("DepthPriority", image=loader[0], **wired)[0] for wired in ({}, {"mask": loader[1]})]
    shown = [graph.preview(graph.add("MaskToImage", mask=mask)[0]) for mask in masks]
    graph.run()
    [unwired], [blank] = map(graph.pictures, shown)
    assert unwired.shape[:2] == (450, 700) and np.ptp(unwired) > 200
    assert np.array_equal(unwired, blank)


def test_the_same_inputs_give_the_same_picture(graph):
    # Two uploads have two names, so the host's cache cannot answer for the second.
    cat = Image.fromarray(photo())
    links = graph.load(cat)[0], graph.load(cat.convert("RGBA"))[0]
    shown = [graph.preview(render(graph, solve(graph, link))) for link in links]
    graph.run()
    assert np.array_equal(*map(graph.pictures, shown))


def test_batches_that_do_not_match_are_refused(graph):
    two = graph.add("ImageToMask", image=graph.add("EmptyImage", width=8, height=8, batch_size=2)[0])[0]
    graph.preview(solve(graph, graph.add("EmptyImage", width=64, height=64, batch_size=3)[0], priority=two)[2])
    with pytest.raises(HostError, match="`image` is a batch of 3 and `priority` a batch of 2"):
        graph.run()


@pytest.mark.parametrize("class_type", ["QartSolver", "DecodeCheck", "QrPrintSize"])
@pytest.mark.parametrize(
    ("value", "side", "count", "message"),
    [(float("nan"), 64, 1, "NaN"), (0.5, 9000, 1, "limit is 80 megapixels"), (0.5, 2, 1001, "from 1 to 1000")],
)
def test_pictures_past_a_limit_are_refused(graph, class_type, value, side, count, message):
    image = graph.add("MaskToImage", mask=graph.add("SolidMask", value=value, width=side, height=side)[0])[0]
    if count > 1:
        image = graph.add("RepeatImageBatch", image=image, amount=count)[0]
    graph.add("PreviewAny", source=graph.add(class_type, image=image)[0])
    with pytest.raises(HostError, match=f"{class_type}: .*QrError: `image` .*{message}"):
        graph.run()


@pytest.mark.parametrize("class_type", ["QartSolver", "LabRenderer", "DecodeCheck", "QrPrintSize"])
def test_cancel_stops_a_batch(graph, comfy, class_type):
    one = graph.load(plain_code())[0]
    code = {"code": solve(graph, one)[0]} if class_type == "LabRenderer" else {}
    node = graph.add(class_type, image=graph.add("RepeatImageBatch", image=one, amount=100)[0], **code)
    graph.add("PreviewAny", source=node[0])
    prompt_id = comfy.queue_until_progress(graph.prompt, node.id)
    comfy.interrupt(prompt_id)
    with pytest.raises(Interrupted, match=class_type):
        comfy.wait(prompt_id)


@pytest.mark.parametrize(
    ("class_type", "name"),
    [
        ("QartSolver", "keep"),
        ("QartSolver", "priority"),
        ("QartSolver", "placement_mask"),
        ("DepthPriority", "mask"),
        ("QrRepair", "keep"),
    ],
)
def test_a_sideways_mask_is_refused(graph, class_type, name):
    sideways = np.zeros((240, 320), np.uint8)
    sideways[:60, :60] = 255
    node = graph.add(class_type, image=graph.load(photo(size=(240, 320)))[0], **{name: graph.mask(sideways)})
    graph.add("PreviewAny", source=node[0])
    with pytest.raises(HostError, match=f"`{name}` is 320 x 240 .* swapped"):
        graph.run()


def test_keep_colours_and_extend_reach_the_picture(graph):
    picture, keep = photo(size=(480, 360)), np.zeros((360, 480), np.uint8)
    keep[160:200, 220:260] = 255
    solver = solve(graph, graph.load(picture)[0], keep=graph.mask(keep), ink="navy", paper="#fff8e7", extend=False)
    shown = graph.preview(graph.add("LabRenderer", image=solver[1], code=solver[0], dots="liquid")[0])
    graph.run()
    [result] = graph.pictures(shown)
    assert texts(result) == [URL] and np.array_equal(result[keep > 0], picture[keep > 0])
    assert all((result == colour).all(2).mean() > 0.02 for colour in ((0, 0, 128), (255, 248, 231)))


def test_a_wired_mask_is_cut_out_at_the_given_size(graph):
    image, disc = graph.load(photo())[0], np.hypot(*(np.indices((200, 200)) - 100)) < 80
    subject = graph.add("DepthPriority", image=image, mask=graph.mask(np.uint8(255 * disc)))[1]
    solver = solve(graph, image, compose="cutout", subject=subject, subject_size=0.3)
    shown = graph.preview(solver[1]), graph.preview(render(graph, solver))
    graph.run()
    [fitted], [drawn] = map(graph.pictures, shown)
    is_subject = (fitted != fitted[0, 0]).any(2)
    assert is_subject.any(0).mean() == pytest.approx(0.3 * 33 / 37, abs=0.02)
    assert np.array_equal(drawn[is_subject], fitted[is_subject]) and texts(drawn) == [URL]
