"""Drives ComfyUI's graph editor in a browser."""

import json
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, Response

from .client import END_EVENTS, RUN_SECONDS, Client, HostError, Run
from .server import PACK, pack_nodes

LOAD_SECONDS = 120
ACTION_SECONDS = 30
VUE_NODES = "Comfy.VueNodes.Enabled"

# The titles of each two nodes that overlap, and of each node that lies under the minimap.
COVERED = """() => {
    const boxOf = node => {
        const element = document.querySelector(`[data-node-id="${node.id}"]`);
        if (element) return element.getBoundingClientRect();
        const [x, y, width, height] = node.getBounding();
        const [left, top] = app.canvasPosToClientPos([x, y]);
        const [right, bottom] = app.canvasPosToClientPos([x + width, y + height]);
        return {left, top, right, bottom};
    };
    app.canvas.draw(true, true);
    const boxes = app.graph.nodes.map(node => [node.title, boxOf(node)]);
    boxes.push(["the minimap", document.querySelector(".litegraph-minimap").getBoundingClientRect()]);
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return boxes.flatMap(([name, box], index) =>
        boxes.slice(index + 1).filter(other => meet(box, other[1])).map(other => [name, other[0]]));
}"""


def _copy_asked_for(reply: Response) -> str:
    return reply.request.post_data if reply.url.endswith("/qr_atelier/editor_copy") else ""


@dataclass(frozen=True)
class Editor:
    page: Page
    client: Client

    def open(self) -> None:
        """Load the editor, cut off from all but the test server, and wait until it knows the pack's nodes."""
        self.client.post("/api/settings", {"Comfy.TutorialCompleted": True, VUE_NODES: False})
        self.page.set_default_timeout(LOAD_SECONDS * 1000)
        self.page.route(lambda url: not url.startswith(f"{self.client.url}/"), lambda route: route.abort())
        self.page.goto(self.client.url)
        # The editor opens a graph of its own last of all, and that would replace one loaded any sooner.
        self.page.wait_for_function(
            """names => window.app?.extensionManager?.workflow?.activeWorkflow
                && names.every(name => name in LiteGraph.registered_node_types)""",
            arg=list(pack_nodes(self.client)),
        )
        self.page.evaluate(
            """names => {
                window.endedPrompts = new Set();
                for (const name of names)
                    app.api.addEventListener(name, event => endedPrompts.add(event.detail.prompt_id));
            }""",
            END_EVENTS,
        )
        self.page.set_default_timeout(ACTION_SECONDS * 1000)

    def use_vue_nodes(self, enabled: bool) -> None:
        self.page.evaluate("async pair => { await app.extensionManager.setting.set(...pair) }", [VUE_NODES, enabled])

    def covered(self) -> list[list[str]]:
        return self.page.evaluate(COVERED)

    def load(self, workflow: dict) -> None:
        """Open a workflow in the editor's own format."""
        self.page.evaluate("async workflow => { await app.loadGraphData(workflow) }", workflow)

    def open_template(self, name: str) -> None:
        """Click through the Templates browser to one of the pack's own."""
        self.page.get_by_role("button", name="Templates").first.click()
        for label in (PACK, name):
            self.page.get_by_role("dialog").get_by_text(label, exact=True).first.click()
        self._wait_for_tab(name)
        self.page.get_by_role("dialog").wait_for(state="hidden")

    def load_api(self, prompt: dict) -> None:
        """Open a graph in API format."""
        # The editor stores widget values by graph id, and it gives every graph in API format the same id.
        script = """async prompt => {
            const {graph} = app, id = crypto.randomUUID();
            graph.clear = () => { delete graph.clear; app.clean(); graph.id = id };
            await app.loadApiJson(prompt, id.slice(0, 6));
            return id.slice(0, 6);
        }"""
        self._wait_for_tab(self.page.evaluate(script, prompt))

    def workflow(self) -> dict:
        """The open graph in the editor's own format."""
        return json.loads(self.page.evaluate("JSON.stringify(app.graph.serialize())"))

    def api_form(self) -> dict:
        """The open graph in API format."""
        return json.loads(self.page.evaluate("async () => JSON.stringify((await app.graphToPrompt()).output)"))

    def tab(self) -> str:
        """The open tab, for `switch_to`."""
        return self.page.evaluate("app.extensionManager.workflow.activeWorkflow.filename")

    def switch_to(self, tab: str) -> None:
        self.page.locator(".workflow-tab").get_by_text(tab, exact=True).click()
        self.page.mouse.move(0, 400)  # A tab under the pointer shows a preview, which covers the nodes.
        self._wait_for_tab(tab)

    def on_node(self, node_id: str, function: str, argument: object = None):
        """Call a JavaScript function with a node and `argument`."""
        script = f"([id, argument]) => ({function})(app.graph.getNodeById(id), argument)"
        return self.page.evaluate(script, [node_id, argument])

    def set_widget(self, node_id: str, name: str, value: object) -> None:
        """Change a widget, as one step that can be undone."""
        change = """(node, [name, value]) => {
            app.canvas.emitBeforeChange();
            const widget = node.widgets.find(one => one.name === name);
            widget.value = value;
            widget.callback?.(value);
            app.canvas.emitAfterChange();
        }"""
        self.on_node(node_id, change, [name, value])

    def select(self, node_id: str) -> None:
        self.on_node(node_id, "node => app.canvas.selectItems([node])")

    def click_upload(self, node_id: str) -> None:
        if (button := self.page.locator(f'[data-node-id="{node_id}"] label:has(input[type=file])')).count():
            return button.click()
        position = """node => {
            const widget = node.widgets.find(one => one.name === "upload");
            return app.canvasPosToClientPos([node.pos[0] + node.size[0] / 2, node.pos[1] + widget.y + 10]);
        }"""
        self.page.mouse.click(*self.on_node(node_id, position))

    def upload(self, node_id: str, picture: Path) -> None:
        """Pick a file with a loader's upload button, and wait until the node shows it."""
        self.wait_until_shown(node_id, "/view?")
        with (
            self.page.expect_response(lambda reply: picture.name in _copy_asked_for(reply)) as copy,
            self.page.expect_file_chooser() as chooser,
        ):
            self.click_upload(node_id)
            assert picture.suffix in chooser.value.element.get_attribute("accept")
            chooser.value.set_files(picture)
        self.wait_until_shown(node_id, Path(copy.value.json()["name"]).stem)

    def wait_until_shown(self, node_id: str, part: str | None) -> None:
        """Wait until a node shows a picture whose address holds `part`, or with None until it shows no picture."""
        self.page.wait_for_function(
            """([id, part]) => {
                app.canvas.draw(true, true);
                const element = document.querySelector(`[data-node-id="${id}"]`);
                const [shown] = element?.querySelectorAll("img[src*='/view?']") ?? app.graph.getNodeById(id).imgs ?? [];
                return part ? shown?.naturalWidth && shown.src.includes(part) : !shown;
            }""",
            arg=[node_id, part],
            polling=100,
        )

    def paint(self, node_id: str, x: float, y: float) -> tuple[int, int]:
        """Paint a short stroke in the mask editor, at shares of the sides. Returns the size of its picture."""
        self.select(node_id)
        self.page.evaluate("app.extensionManager.command.execute('Comfy.MaskEditor.OpenMaskEditor')")
        dialog = self.page.get_by_role("dialog")
        dialog.get_by_test_id("pointer-zone").wait_for()
        canvas = dialog.locator("#maskEditorCanvasContainer canvas").first
        box = canvas.bounding_box()
        left, top = box["x"] + (x - 0.02) * box["width"], box["y"] + y * box["height"]
        self.page.mouse.move(left, top)
        self.page.mouse.down()
        self.page.mouse.move(left + 0.04 * box["width"], top, steps=4)
        self.page.mouse.up()
        size = tuple(canvas.evaluate("canvas => [canvas.width, canvas.height]"))
        dialog.get_by_role("button", name="Save").click()
        dialog.wait_for(state="hidden")
        return size

    def status_now(self, node_id: str) -> str:
        """The status text that a node shows, or an empty string."""
        return self.on_node(
            node_id, """node => node.widgets.find(one => one.name === "qr_status")?.element.textContent ?? "" """
        )

    def status(self, node_id: str) -> str:
        """Wait until a node shows a status, and return its text."""
        return self.page.wait_for_function(
            """id => {
                const box = app.graph.getNodeById(id)?.widgets.find(widget => widget.name === "qr_status")?.element;
                return box?.checkVisibility() && box.textContent;
            }""",
            arg=node_id,
        ).json_value()

    def screenshot(self, path: Path) -> None:
        """Save what the user sees, once the nodes' pictures have had time to load."""
        self.page.wait_for_timeout(1500)
        self.page.screenshot(path=path)

    def run(self) -> Run:
        """Press Run and wait for the end. Raises as Client.wait does."""
        return self.wait(self.queue())

    def queue(self) -> str:
        """Press Run, and return the prompt id."""
        with self.page.expect_response(lambda r: r.request.method == "POST" and r.url.endswith("/prompt")) as queued:
            self.page.evaluate("async () => { await app.queuePrompt(0, 1) }")
        reply = queued.value.json()
        if not queued.value.ok or reply["node_errors"]:
            raise HostError(json.dumps(reply))
        return reply["prompt_id"]

    def wait(self, prompt_id: str) -> Run:
        """Wait until the editor has heard that the run is over."""
        self.page.wait_for_function("id => endedPrompts.has(id)", arg=prompt_id, timeout=RUN_SECONDS * 1000)
        return self.client.wait(prompt_id)

    def _wait_for_tab(self, name: str) -> None:
        """A second tab of the same name has a number after it."""
        script = "name => `${app.extensionManager.workflow.activeWorkflow.filename} `.startsWith(`${name} `)"
        self.page.wait_for_function(script, arg=name)
