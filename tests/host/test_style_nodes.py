"""StyleTransferQR, LabRenderer's second method, and their workflow."""

import numpy as np
import pytest

from qrcore.render.wu.vgg import weights_path

from .client import HostError, Interrupted
from .graphs import RELEASED, WORKFLOWS, api_graph, ids_of, savers_of
from .samples import URL, photo, texts

QUICK = {"steps": 2, "size": 96}


def styled(graph, image, **inputs):
    solver = graph.add("QartSolver", image=image, text=URL)
    return solver, graph.add("StyleTransferQR", image=solver[1], code=solver[0], **(QUICK | inputs))


@pytest.mark.parametrize(("folder", "method"), [(WORKFLOWS, "scanner"), (WORKFLOWS, "wu"), (RELEASED["0_2_0"], "wu")])
def test_the_template_shows_its_style_picture_by_either_method(comfy, folder, method):
    prompt = api_graph("style_transfer", folder)
    [style], [renderer], [save] = ids_of(prompt, "StyleTransferQR"), ids_of(prompt, "LabRenderer"), savers_of(prompt)
    prompt[style]["inputs"] |= QUICK
    prompt[ids_of(prompt, "QrLoadPicture")[0]]["inputs"]["image"] = "examples/cat.jpg"
    prompt[renderer]["inputs"]["method"] = method
    [saved] = comfy.pictures(comfy.run(prompt), save)
    red, _, blue = np.mean(saved, axis=(0, 1))
    assert texts(saved) == ["https://example.com"]
    assert blue > red, "the ginger cat must take on the blue of the painting"


def test_the_template_of_0_1_0_still_runs(comfy):
    prompt = api_graph("style_transfer", RELEASED["0_1_0"])
    prompt[ids_of(prompt, "StyleTransferQR")[0]]["inputs"] |= QUICK
    assert [texts(picture) for picture in comfy.pictures(comfy.run(prompt), *savers_of(prompt))] == [
        ["https://example.com"]
    ]


def test_a_batch_scans_by_either_wiring(graph):
    solver, style = styled(graph, graph.batch(photo(), photo("coffee.jpg")))
    as_stylized = graph.add("LabRenderer", image=solver[1], code=solver[0], stylized=style[0], method="wu")
    as_image = graph.add("LabRenderer", image=style[0], code=solver[0])
    shown = [graph.preview(renderer[0]) for renderer in (as_stylized, as_image)]
    graph.run()
    for preview in shown:
        first, second = graph.pictures(preview)
        assert texts(first) == texts(second) == [URL] and not np.array_equal(first, second)


def test_a_style_picture_and_weights_in_the_models_folder(graph):
    folder = graph.client.base_dir / "models" / "vgg16"
    folder.mkdir(parents=True)
    (folder / "model.safetensors").symlink_to(weights_path())
    cat, night = graph.load(photo(size=(380, 256))), graph.load(photo("starry-night.jpg"))
    solver, style = styled(graph, cat[0], style=night[0], vgg="vgg16")
    shown = graph.preview(graph.add("LabRenderer", image=style[0], code=solver[0], contrast=1.2)[0])
    graph.run()
    [result] = graph.pictures(shown)
    assert texts(result) == [URL] and result[..., 2].mean() > result[..., 0].mean()


def test_missing_weights_say_where_to_put_them(graph):
    graph.preview(styled(graph, graph.load(photo())[0], vgg="nowhere")[1][0])
    with pytest.raises(HostError, match=r"no VGG-16 weights in .*nowhere.*model\.safetensors"):
        graph.run()


def test_cancel_stops_it(graph):
    _, style = styled(graph, graph.load(photo())[0], steps=1000)
    graph.preview(style[0])
    prompt_id = graph.client.queue_until_progress(graph.prompt, style.id)
    graph.client.interrupt(prompt_id)
    with pytest.raises(Interrupted, match="StyleTransferQR"):
        graph.client.wait(prompt_id)
