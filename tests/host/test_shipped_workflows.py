"""The shipped workflows, through the host's queue and in its editor."""

import json

import pytest

from .graphs import WORKFLOWS, api_graph, ids_of, workflow_names
from .samples import texts
from .server import serve

NEED_A_MODEL = ("CheckpointLoaderSimple", "StyleTransferQR")
TYPED = "https://example.com/{a|b} // Coração\n  /* a second line */"


def from_a_picture_alone(name):
    graph = api_graph(name)
    return ids_of(graph, "QartSolver") and not any(ids_of(graph, class_type) for class_type in NEED_A_MODEL)


def run_as_shipped(client, name):
    graph = api_graph(name)
    [solver], [save] = ids_of(graph, "QartSolver"), ids_of(graph, "SaveImage")
    run = client.run(graph)
    assert [texts(picture) for picture in client.pictures(run, save)] == [[graph[solver]["inputs"]["text"]]]
    return run.outputs[ids_of(graph, "DecodeCheck")[0]]["qr_status"][0]


@pytest.mark.parametrize("name", list(filter(from_a_picture_alone, workflow_names())))
def test_a_workflow_saves_a_picture_that_reads_as_its_text(comfy, name):
    assert run_as_shipped(comfy, name).startswith("PASS")


def test_the_picture_workflow_runs_without_zbar_or_a_network(tmp_path_factory, tmp_path, monkeypatch):
    (tmp_path / "pyzbar.py").write_text("raise ImportError('Unable to find zbar shared library')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with serve(tmp_path_factory.mktemp("bare")) as client:
        report = run_as_shipped(client, "picture_to_qr")
    assert "zxing" in report and "zbar" not in report


def test_every_template_has_its_sources_and_a_thumbnail():
    for pattern in ("*.json", "*.jpg", "layouts/*.yaml"):
        assert sorted(path.stem for path in WORKFLOWS.glob(pattern)) == workflow_names()


def test_every_template_opens_as_its_api_form(editor):
    for name in workflow_names():
        workflow = json.loads((WORKFLOWS / f"{name}.json").read_text(encoding="utf-8"))
        editor.load(workflow)
        assert {node["type"] for node in workflow["nodes"]} <= set(
            editor.page.evaluate("Object.keys(LiteGraph.registered_node_types)")
        )
        assert editor.api_form() == api_graph(name), f"Run scripts/build_workflows.py {name}"


def test_a_new_user_opens_the_template_types_a_text_and_runs_it(editor, comfy):
    graph = api_graph("picture_to_qr")
    [save], [check] = ids_of(graph, "SaveImage"), ids_of(graph, "DecodeCheck")
    editor.open_template("picture_to_qr")
    editor.page.get_by_placeholder("The link or text that the code holds").fill(TYPED)
    assert [texts(picture) for picture in comfy.pictures(editor.run(), save)] == [[TYPED]]
    verdict = editor.status(check)
    assert verdict.startswith("PASS")
    assert editor.api_form()[check] == graph[check], "the verdict must not become an input"

    editor.load(editor.workflow())
    assert check in editor.run().cached
    assert editor.status(check) == verdict
