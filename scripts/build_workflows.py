"""Build the templates, workflows/NAME.json and NAME.jpg, through a real ComfyUI and its editor.

    .venv/bin/python scripts/build_workflows.py [NAME ...] [--screenshots FOLDER]

Run it, in the environment that scripts/test sets up, after changing a workflow or a node's widgets. With no NAME it
builds them all. A workflow has two sources:

workflows/api/NAME.json is the graph, in API format. Widgets that it leaves out get their defaults, and the file is
rewritten with them. A node's title is its `"_meta": {"title": ...}`.

workflows/layouts/NAME.yaml places every node, and adds notes:

    columns:                     # left to right, and each from top to bottom
      - - note: Start here       # a title
          text: Some *Markdown*.
          height: 150
        - {node: 1, height: 400} # a node id, and its least height. Room for a status is added.
      - [2, {node: 3, collapsed: true}]  # at its own height, and as a title bar only
      - [{node: 4, width: 400, drop: 150}]  # a column of another width, and a gap above for links to pass
      - [{node: 5, across: 900}]            # a node that reaches under the next columns
    models:                      # by node id: what the editor offers to download when a model is missing
      1:
        - {name: model.safetensors, url: "https://...", directory: checkpoints}
    stand_in: {6: examples/cat.jpg}   # optional: for the thumbnail, the picture that replaces a node's output
    figure: docs/images/workflow.png  # optional: a picture of the graph in the editor, after a run

A template opens zoomed out until all of it is clear of the editor's bars and minimap. To stay readable on a laptop it
must fit in about 1960 x 1100, and be at most 660 high past the first 1540.

The thumbnail is what the workflow saves when it is run as shipped. A workflow with `models` and no `stand_in` is not
run, and its JPEG is left as it is.
"""

import argparse
import io
import json
import shutil
import sys
import tempfile
import uuid
from pathlib import Path

import yaml
from PIL import Image, ImageFilter, ImageOps
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from host.client import Client, Run
from host.conftest import BROWSER_FLAGS
from host.editor import Editor
from host.graphs import WORKFLOWS, api_graph, ids_of, savers_of, workflow_names
from host.server import REPO, serve

THUMBNAIL_SIDE = 512
FIGURE_BITS = 6  # Fewer bits a channel make the file nearly a third smaller, and it looks the same.
VIEWPORT = {"width": 1920, "height": 1500}  # The whole of a figure must fit in it.
LAPTOP = {"width": 1280, "height": 800}  # Templates must open readable in a window of this size.
STATUS_ROOM = {"QartSolver": 70, "LabRenderer": 90, "DecodeCheck": 170, "QrRepair": 130, "GladDenoiseSampler": 130}

ARRANGE = """([columns, viewport, statusRoom]) => {
    const WIDTH = 280, GAP = 30, TITLE = LiteGraph.NODE_TITLE_HEIGHT;
    const unplaced = new Set(app.graph.nodes.map(node => String(node.id)));
    const nodeFor = item => {
        if (!item.note) {
            if (!unplaced.delete(String(item.node))) throw Error(`The graph has no node ${item.node} left to place.`);
            return app.graph.getNodeById(item.node);
        }
        const note = LiteGraph.createNode("MarkdownNote", item.note);
        app.graph.add(note);
        note.widgets[0].value = item.text;
        return note;
    };
    let left = 0;
    for (const column of columns) {
        const items = column.map(item => typeof item === "object" ? item : {node: item});
        const width = Math.max(...items.map(item => item.width ?? 0)) || WIDTH;
        let top = TITLE;
        for (const item of items) {
            const node = nodeFor(item);
            top += item.drop ?? 0;
            node.pos = [left, top];
            const needed = node.computeSize()[1] + (statusRoom[node.type] ?? 0);
            node.setSize([item.across ?? width, Math.max(item.height ?? 0, needed)]);
            if (item.collapsed) node.collapse();
            top += (item.collapsed ? 0 : node.size[1]) + TITLE + GAP;
        }
        left += width + GAP;
    }
    if (unplaced.size) throw Error(`The layout leaves out the nodes ${[...unplaced]}.`);
    const LEFT = 80, TOP = 120, EDGE = 12, MINIMAP = [262, 262];
    const largestScale = node => {
        const right = node.pos[0] + node.size[0], bottom = node.pos[1] + (node.collapsed ? 0 : node.size[1]);
        const within = ([x, y]) => [(viewport.width - x - LEFT) / right, (viewport.height - y - TOP) / bottom];
        return Math.min(...within([EDGE, EDGE]), Math.max(...within(MINIMAP)));
    };
    const scale = Math.floor(100 * Math.min(1, ...app.graph.nodes.map(largestScale))) / 100;
    return {scale, offset: [Math.round(LEFT / scale), Math.round(TOP / scale)]};
}"""

# Shows the graph at full size below the editor's notices, and returns the part of the page that it fills.
FRAME = """() => {
    const MARGIN = 24, DROP = 70, {ds} = app.canvas, nodes = app.graph.nodes;
    ds.scale = 1;
    ds.offset[1] += DROP;
    app.canvas.setDirty(true, true);
    const [width, height] = [0, 1].map(axis => Math.max(...nodes.map(node => node.pos[axis] + node.size[axis])));
    const [left, top] = [...ds.offset].map(offset => offset * ds.scale - MARGIN);
    const page = app.canvas.canvas.getBoundingClientRect();
    return {
        x: page.x + left, y: page.y + top, width: width * ds.scale + 2 * MARGIN, height: height * ds.scale + 2 * MARGIN,
    };
}"""
SHOW_MINIMAP = "async shown => { await app.extensionManager.setting.set('Comfy.Minimap.Visible', shown) }"


def build(editor: Editor, name: str, layout: dict) -> dict:
    """Write both formats, and return the editor's."""
    editor.load_api(api_graph(name))
    view = editor.page.evaluate(ARRANGE, [layout["columns"], LAPTOP, STATUS_ROOM])
    extra = {"ds": view, "qr_window": LAPTOP}  # for web/templates.js
    workflow = editor.workflow() | {"id": str(uuid.uuid5(uuid.NAMESPACE_URL, name)), "extra": extra}
    nodes = {str(node["id"]): node for node in workflow["nodes"]}
    for node_id, models in layout.get("models", {}).items():
        nodes[str(node_id)]["properties"]["models"] = models
    write_json(editor.api_form(), WORKFLOWS / "api" / f"{name}.json")
    write_json(workflow, WORKFLOWS / f"{name}.json")
    return workflow


def write_json(value: dict, path: Path) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def run_with_stand_ins(client: Client, name: str, pictures: dict[int, str]) -> Run:
    """Run a workflow without its models. Each of the given nodes is replaced by a loader of its picture."""
    loaders = {str(node): {"class_type": "QrLoadPicture", "inputs": {"image": file}} for node, file in pictures.items()}
    graph = api_graph(name) | loaders
    graph[savers_of(graph)[0]]["inputs"]["format"] = "png"  # A PDF would give only a labelled preview.
    return client.run(graph)


def draw_thumbnail(client: Client, name: str, run: Run) -> None:
    """The run's result is padded to a square, because the Templates browser crops to one."""
    sheets = [client.pictures(run, node, "qr_sheet") for node in ids_of(api_graph(name), "QrProofs")]
    result = (sheets or [client.pictures(run, savers_of(api_graph(name))[0])])[0][0].convert("RGB")
    square = (THUMBNAIL_SIDE, THUMBNAIL_SIDE)
    thumbnail = ImageOps.fit(result, square).filter(ImageFilter.GaussianBlur(THUMBNAIL_SIDE / 12))
    whole = ImageOps.contain(result, square, Image.Resampling.LANCZOS)
    thumbnail.paste(whole, ((THUMBNAIL_SIDE - whole.width) // 2, (THUMBNAIL_SIDE - whole.height) // 2))
    thumbnail.save(WORKFLOWS / f"{name}.jpg", quality=82)


def draw_figure(editor: Editor, path: Path) -> None:
    """The open graph alone, as a PNG."""
    editor.page.evaluate(SHOW_MINIMAP, False)
    clip = editor.page.evaluate(FRAME)
    editor.page.wait_for_timeout(1500)
    figure = Image.open(io.BytesIO(editor.page.screenshot(clip=clip))).convert("RGB")
    ImageOps.posterize(figure, FIGURE_BITS).save(path, optimize=True)
    editor.page.evaluate(SHOW_MINIMAP, True)


def build_all(client: Client, names: list[str], screenshots: Path | None) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)
        editor = Editor(browser.new_page(viewport=VIEWPORT, service_workers="block"), client)
        editor.open()
        for name in names:
            layout = yaml.safe_load((WORKFLOWS / "layouts" / f"{name}.yaml").read_text(encoding="utf-8"))
            editor.load(build(editor, name, layout))
            if "stand_in" in layout:
                draw_thumbnail(client, name, run_with_stand_ins(client, name, layout["stand_in"]))
            elif "models" not in layout:
                draw_thumbnail(client, name, editor.run())
            if screenshots:
                editor.page.set_viewport_size(LAPTOP)
                editor.screenshot(screenshots / f"{name}.png")
                editor.page.set_viewport_size(VIEWPORT)
            if "figure" in layout:
                draw_figure(editor, REPO / layout["figure"])
            print(f"Built {name}.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER", help="save a picture of each in the editor")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as base_dir, serve(Path(base_dir)) as client:
        build_all(client, arguments.names or workflow_names(), arguments.screenshots)


if __name__ == "__main__":
    main()
