"""QrRepair, and its workflow."""

import numpy as np
import pytest

from .client import HostError
from .graphs import RELEASED, WORKFLOWS, api_graph, ids_of, savers_of
from .samples import URL, photo, plain_code, texts
from .server import REPO


@pytest.mark.parametrize("folder", [WORKFLOWS, *RELEASED.values()], ids=["current", *RELEASED])
def test_the_workflow_recovers_and_repairs_the_example(comfy, folder):
    prompt = api_graph("repair", folder)
    [repair], [save] = ids_of(prompt, "QrRepair"), savers_of(prompt)
    for load in ids_of(prompt, "LoadImage"):
        prompt[load]["inputs"]["image"] = comfy.upload(REPO / "examples" / "broken-code.jpg")
    run = comfy.run(prompt)
    assert [texts(picture) for picture in comfy.pictures(run, save)] == [["https://example.com"]]
    assert run.outputs[repair]["qr_status"][0].splitlines()[0] == "Recovered text: https://example.com"


def test_a_batch_may_come_out_at_different_sizes(graph):
    whole, cropped = plain_code(side=250), plain_code(side=330)[40:-40, 40:-40]
    repair = graph.add("QrRepair", image=graph.batch(whole, cropped))
    shown = graph.preview(repair[0])
    graph.run()
    same, extended = graph.pictures(shown)
    assert np.array_equal(same, whole)
    assert len(extended) > 250 and texts(extended) == [URL]
    assert graph.status(repair).startswith("1 of 2 needed no repair. 1 of 2 repaired.")
    assert f"Picture 2: Recovered text: {URL}\nThe picture was extended" in graph.status(repair)


def test_it_takes_the_solvers_code(graph):
    solver = graph.add("QartSolver", image=graph.load(photo())[0], text=URL)
    shown = graph.preview(graph.add("QrRepair", image=solver[1], code=solver[0])[0])
    graph.run()
    assert [texts(picture) for picture in graph.pictures(shown)] == [[URL]]


def test_a_picture_with_no_code_does_not_discard_a_batch_or_a_list(graph):
    batch = graph.batch(plain_code(), photo(), plain_code(f"{URL}/3"))
    listed = graph.add("RebatchImages", images=batch, batch_size=1)[0]
    repairs = [graph.add("QrRepair", image=image) for image in (batch, listed)]
    shown = [(graph.preview(repair[0]), graph.preview(repair[3])) for repair in repairs]
    graph.run()
    for repair, (repaired, failed) in zip(repairs, shown, strict=True):
        assert [texts(picture) for picture in graph.pictures(repaired)] == [[URL], [f"{URL}/3"]]
        assert np.array_equal(graph.pictures(failed), [photo()])
        assert graph.status(repair).startswith("2 of 3 needed no repair. Failed: picture 2.")
        assert "Picture 2: No QR code" in graph.status(repair)


def test_it_stops_if_nothing_can_be_repaired(graph):
    graph.preview(graph.add("QrRepair", image=graph.load(photo())[0])[0])
    with pytest.raises(HostError, match="QrError: No QR code"):
        graph.run()


def test_keep_a_look_and_the_comparison(graph):
    faint, keep = plain_code(side=330) // 16 + 120, np.zeros((330, 330), np.uint8)
    keep[150:170, 150:170] = 255
    repair = graph.add("QrRepair", image=graph.load(faint)[0], keep=graph.mask(keep), finders="square", ink="navy")
    shown = graph.preview(repair[0]), graph.preview(repair[2])
    graph.run()
    [repaired], [comparison] = map(graph.pictures, shown)
    assert texts(repaired) == [URL] and np.array_equal(repaired[keep > 0], faint[keep > 0])
    assert (repaired == (0, 0, 128)).all(2).any()
    assert comparison.shape[1] > 3 * 330


@pytest.mark.parametrize("class_type", ["QrRepair", "DecodeCheck"])
def test_a_text_that_conflicts_with_the_code_is_refused(graph, class_type):
    solver = graph.add("QartSolver", image=graph.load(photo())[0], text=URL)
    graph.preview(graph.add(class_type, image=solver[2], code=solver[0], text="another")[0])
    with pytest.raises(HostError, match=r"`text` is .*another.* the wired `code` holds"):
        graph.run()
