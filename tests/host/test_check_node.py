"""DecodeCheck."""

import numpy as np

from .samples import URL, photo, plain_code, texts


def sides(graph, check):
    return [graph.add("SaveImage", images=check[side]) for side in (0, 1)]


def shown_values(graph, node):
    return graph.result.outputs[node.id]["text"]


def faint_code():
    """Readable as a file, but not in every photograph."""
    return plain_code() // 5 + 110


def test_a_batch_is_split_unchanged(graph):
    pictures = [photo(), plain_code(), plain_code("another text")]
    check = graph.add("DecodeCheck", image=graph.batch(*pictures), text=URL)
    passed, failed = sides(graph, check)
    scores, report = (graph.add("PreviewAny", source=check[output]) for output in (2, 3))
    overlay = graph.preview(check[4])
    graph.run()
    assert np.array_equal(graph.pictures(passed), pictures[1:2])
    assert np.array_equal(graph.pictures(failed), pictures[::2])
    assert [float(score) for score in shown_values(graph, scores)] == [0, 1, 0]
    assert shown_values(graph, report) == [graph.status(check)]
    for words in (
        "1 of 3 pass. Failed: pictures 1, 3.\n",
        "Picture 2: PASS",
        f"Text: {URL}",
        "Text: another text",
        "zxing",
        "error correction",
    ):
        assert words in graph.status(check)
    assert np.shape(graph.pictures(overlay)) == np.shape(pictures)


def test_an_empty_side_saves_nothing_and_stops_nothing(graph):
    good, bad = (graph.add("DecodeCheck", image=graph.load(picture)[0]) for picture in (plain_code(), photo()))
    saves = sides(graph, good) + sides(graph, bad)
    graph.run()
    assert [len(graph.pictures(save)) for save in saves] == [1, 0, 0, 1]
    assert graph.status(bad).startswith("FAIL")


def test_a_list_is_ranked_as_one(graph):
    pictures = [photo(), faint_code(), plain_code()]
    listed = graph.add("RebatchImages", images=graph.batch(*pictures), batch_size=1)[0]
    check = graph.add("DecodeCheck", image=listed, best_first=True, min_score=1)
    scores = graph.add("PreviewAny", source=check[2])
    # This node takes the whole list, so one blocked item would lose it the others.
    passed, failed = (graph.preview(graph.add("RebatchImages", images=check[side])[0]) for side in (0, 1))
    graph.run()
    best, middle, worst = map(float, shown_values(graph, scores))
    assert best == 1 > middle > worst == 0
    assert np.array_equal(graph.pictures(passed) + graph.pictures(failed), pictures[::-1])
    assert len(graph.pictures(passed)) == 1
    assert "Picture 2: FAIL" in graph.status(check) and "min_score is 1" in graph.status(check)


def test_a_code_still_fits_after_upscaling_or_pasting(graph):
    solver = graph.add("QartSolver", image=graph.load(photo())[0], text=URL)
    rendered = graph.add("LabRenderer", image=solver[1], code=solver[0])[0]
    larger = graph.add("ImageScaleBy", image=rendered, upscale_method="bicubic", scale_by=1.7)[0]
    page = graph.add("EmptyImage", width=600, height=400, color=0)[0]
    on_a_dark_page = graph.add("ImageCompositeMasked", destination=page, source=rendered, x=200, y=50)[0]
    checks = [graph.add("DecodeCheck", image=image, code=solver[0]) for image in (larger, on_a_dark_page)]
    other = graph.add("DecodeCheck", image=graph.load(plain_code("another text"))[0], code=solver[0])
    passed = [graph.preview(check[0]) for check in checks]
    for check in checks:
        graph.preview(check[4])
    graph.run()
    assert [texts(*graph.pictures(node)) for node in passed] == [[URL], [URL]]
    assert all("error correction is left" in graph.status(check) for check in checks)
    assert "It reads as another text" in graph.status(other)


def test_the_overlay_is_made_once_it_is_wired(graph):
    check = graph.add("DecodeCheck", image=graph.load(plain_code("wired later"))[0])
    graph.run()
    assert "error correction" not in graph.status(check)
    overlay = graph.preview(check[4])
    graph.run()
    assert len(graph.pictures(overlay)) == 1 and "error correction" in graph.status(check)


def test_a_code_on_a_transparent_ground_is_checked_as_it_shows(graph):
    black = np.zeros((256, 256, 4), np.uint8)
    black[..., 3] = 255 - plain_code()[..., 0]
    loader = graph.load(black)
    blind, seeing = (graph.add("DecodeCheck", image=loader[0], **wired) for wired in ({}, {"transparency": loader[1]}))
    passed = graph.preview(seeing[0])
    graph.run()
    assert graph.status(blind).startswith("FAIL")
    assert np.array_equal(*graph.pictures(passed), black)


def test_each_code_of_a_picture_is_reported(graph):
    check = graph.add("DecodeCheck", image=graph.load(np.hstack([plain_code("tickets"), plain_code("the map")]))[0])
    graph.run()
    assert graph.status(check).startswith("PASS")
    assert "tickets" in graph.status(check) and "the map" in graph.status(check)
