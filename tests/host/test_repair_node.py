"""QrRepair, and its workflow."""

import numpy as np
import pytest

from .client import HostError
from .graphs import api_graph, ids_of
from .samples import URL, photo, plain_code, texts
from .server import REPO


def test_the_workflow_recovers_and_repairs_the_example(comfy):
    prompt = api_graph("repair")
    [load], [repair], [save] = (ids_of(prompt, kind) for kind in ("LoadImage", "QrRepair", "SaveImage"))
    prompt[load]["inputs"]["image"] = comfy.upload(REPO / "examples" / "broken-code.jpg")
    run = comfy.run(prompt)
    assert [texts(picture) for picture in comfy.pictures(run, save)] == [["https://example.com"]]
    assert run.outputs[repair]["qr_status"] == ["Recovered text: https://example.com"]


def test_a_batch_may_come_out_at_different_sizes(graph):
    whole, cropped = plain_code(side=250), plain_code(side=330)[40:-40, 40:-40]
    repair = graph.add("QrRepair", image=graph.batch(whole, cropped))
    shown = graph.preview(repair[0])
    graph.run()
    same, extended = graph.pictures(shown)
    assert np.array_equal(same, whole)
    assert len(extended) > 250 and texts(extended) == [URL]
    assert f"Picture 2: Recovered text: {URL}\nThe picture was extended" in graph.status(repair)


def test_it_takes_the_solvers_code(graph):
    solver = graph.add("QartSolver", image=graph.load(photo())[0], text=URL)
    shown = graph.preview(graph.add("QrRepair", image=solver[1], code=solver[0])[0])
    graph.run()
    assert [texts(picture) for picture in graph.pictures(shown)] == [[URL]]


def test_a_refusal_names_the_picture(graph):
    graph.preview(graph.add("QrRepair", image=graph.batch(plain_code(), photo()))[0])
    with pytest.raises(HostError, match="Picture 2: No QR code"):
        graph.run()
