"""The templates of this release and of earlier ones, through the host's queue and in its editor."""

import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence

from .client import HostError
from .graphs import RELEASED, WORKFLOWS, api_graph, editor_graph, ids_of, savers_of, workflow_names
from .samples import photo, texts
from .server import REPO, serve

TYPED = "https://example.com/{a|b} // Coração\n  /* a second line */"
RELEASED_TEMPLATES = [(release, name) for release, folder in RELEASED.items() for name in workflow_names(folder)]
FROM_A_PICTURE = ["picture_to_qr", "poster", "logo", "cutout", "animation", "media"]
LEAST_SCALE = 0.6  # The editor draws no text below 0.57.


def run_as_shipped(client, name, folder=WORKFLOWS):
    graph = api_graph(name, folder)
    [solver], run = ids_of(graph, "QartSolver"), client.run(graph)
    for saver in savers_of(graph):
        [picture] = client.pictures(run, saver)
        for frame in ImageSequence.Iterator(picture):
            assert texts(frame.convert("RGB")) == [graph[solver]["inputs"]["text"]]
    return run


@pytest.mark.parametrize("name", FROM_A_PICTURE)
def test_a_template_saves_a_picture_that_reads_as_its_text(comfy, name):
    run_as_shipped(comfy, name)


@pytest.mark.parametrize(("release", "name"), [one for one in RELEASED_TEMPLATES if one[1] in FROM_A_PICTURE])
def test_a_released_template_still_runs(comfy, release, name):
    """The others run in the tests of the repair, style and diffusion nodes."""
    run_as_shipped(comfy, name, RELEASED[release])


def test_the_media_templates_widgets_change_the_picture(comfy):
    graph = api_graph("media")
    [solver], [renderer], [save] = ids_of(graph, "QartSolver"), ids_of(graph, "LabRenderer"), savers_of(graph)
    graph["1"]["inputs"]["image"] = comfy.upload(Image.fromarray(photo()))
    saved = []
    for node, change in [(solver, {"ink": "navy"}), (renderer, {"seed": 1}), (renderer, {"detail": 0.9})]:
        graph[node]["inputs"] |= change
        saved += comfy.pictures(comfy.run(graph), save)
    assert [texts(picture) for picture in saved] == [[graph[solver]["inputs"]["text"]]] * 3
    assert len({picture.tobytes() for picture in saved}) == 3
    assert all((np.array(picture.convert("RGB")) == (0, 0, 128)).all(2).mean() > 0.2 for picture in saved)


def test_the_picture_workflow_runs_without_zbar_or_a_network(tmp_path_factory, tmp_path, monkeypatch):
    (tmp_path / "pyzbar.py").write_text("raise ImportError('Unable to find zbar shared library')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    with serve(tmp_path_factory.mktemp("bare")) as client:
        run = run_as_shipped(client, "picture_to_qr")
        with_depth = api_graph("picture_to_qr")
        with_depth[ids_of(with_depth, "DepthPriority")[0]]["inputs"]["estimator"] = "depth"
        with pytest.raises(HostError, match=r"downloaded\. Check .* folder \S+models/qr_depth and .* in `depth_model`"):
            client.queue(with_depth)
    [report] = run.outputs[ids_of(api_graph("picture_to_qr"), "DecodeCheck")[0]]["qr_status"]
    assert report.startswith("PASS") and "zxing" in report and "zbar," not in report
    assert "ZBar" in report, "the report must say why a decoder is missing"


def test_the_manuals_queue_sample_runs(comfy, tmp_path):
    [sample] = re.findall(r"```python\n(.*?)```", (REPO / "docs" / "nodes.md").read_text(encoding="utf-8"), re.DOTALL)
    assert re.findall(r"http://[\w.:]+", sample) == ["http://127.0.0.1:8188"]
    for folder in ("examples", "workflows"):
        (tmp_path / folder).symlink_to(REPO / folder)
    script = "import os; os.environ['no_proxy'] = '*'\n" + sample.replace("http://127.0.0.1:8188", comfy.url)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=300)
    saved = [texts(Image.open(tmp_path / f"code-{number}.png")) for number in (1, 2)]
    assert saved == [["https://example.com/1"], ["https://example.com/2"]]


def test_every_template_has_its_sources_and_a_thumbnail():
    for pattern in ("*.json", "*.jpg", "layouts/*.yaml"):
        assert sorted(path.stem for path in WORKFLOWS.glob(pattern)) == workflow_names()


@pytest.mark.parametrize("name", workflow_names())
def test_a_template_opens_whole_and_readable_on_a_laptop(editor, name):
    editor.open_template(name)
    assert editor.api_form() == api_graph(name), f"Run scripts/build_workflows.py {name}"
    assert editor.page.evaluate("app.canvas.ds.scale") >= LEAST_SCALE
    assert editor.covered() == []


@pytest.mark.parametrize(("release", "name"), RELEASED_TEMPLATES)
def test_a_released_template_opens_whole(editor, release, name):
    editor.load(editor_graph(name, RELEASED[release]))
    opened, released = editor.api_form(), api_graph(name, RELEASED[release])
    assert opened.keys() == released.keys()
    for node_id, node in released.items():
        assert opened[node_id]["class_type"] == node["class_type"]
        assert node["inputs"].items() <= opened[node_id]["inputs"].items()


@pytest.mark.parametrize("release", RELEASED)
def test_a_released_workflow_runs_from_the_editor_and_its_seed_stays_fixed(editor, comfy, release):
    editor.load(editor_graph("picture_to_qr", RELEASED[release]))
    assert [texts(picture) for picture in comfy.pictures(editor.run(), "6")] == [["https://example.com"]]
    assert editor.api_form()["4"]["inputs"]["seed"] == 0


def test_a_new_user_opens_the_template_types_a_text_and_runs_it(editor, comfy):
    graph = api_graph("picture_to_qr")
    [save], [check] = savers_of(graph), ids_of(graph, "DecodeCheck")
    editor.open_template("picture_to_qr")
    editor.page.get_by_placeholder("The link or text that the code holds").fill(TYPED)
    assert [texts(picture) for picture in comfy.pictures(editor.run(), save)] == [[TYPED]]
    verdict = editor.status(check)
    assert verdict.startswith("PASS")
    assert editor.api_form()[check] == graph[check], "the verdict must not become an input"

    editor.load(editor.workflow())
    assert check in editor.run().cached
    assert editor.status(check) == verdict
