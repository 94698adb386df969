"""Drives ComfyUI's graph editor in a browser."""

import json
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page

from .client import END_EVENTS, Client, HostError, Run
from .server import PACK, pack_nodes

LOAD_SECONDS = 120


@dataclass(frozen=True)
class Editor:
    page: Page
    client: Client

    def open(self) -> None:
        """Load the editor, cut off from all but the test server, and wait until it knows the pack's nodes."""
        self.client.post("/api/settings", {"Comfy.TutorialCompleted": True})
        self.page.set_default_timeout(LOAD_SECONDS * 1000)
        self.page.route(lambda url: not url.startswith(f"{self.client.url}/"), lambda route: route.abort())
        self.page.goto(self.client.url)
        # The editor opens a graph of its own last of all, and that would replace one loaded any sooner.
        self.page.wait_for_function(
            """names => window.app?.extensionManager?.workflow?.activeWorkflow
                && names.every(name => name in LiteGraph.registered_node_types)""",
            arg=list(pack_nodes(self.client)),
        )

    def load(self, workflow: dict) -> None:
        """Open a workflow in the editor's own format."""
        self.page.evaluate("async workflow => { await app.loadGraphData(workflow) }", workflow)

    def open_template(self, name: str) -> None:
        """Click through the Templates browser to one of the pack's own."""
        self.page.get_by_role("button", name="Templates").first.click()
        for label in (PACK, name):
            self.page.get_by_role("dialog").get_by_text(label, exact=True).first.click()
        self.page.wait_for_function("name => app.extensionManager.workflow.activeWorkflow.filename === name", arg=name)
        self.page.get_by_role("dialog").wait_for(state="hidden")

    def load_api(self, prompt: dict) -> None:
        """Open a graph in API format."""
        self.page.evaluate("async prompt => { await app.loadApiJson(prompt, 'test') }", prompt)

    def workflow(self) -> dict:
        """The open graph in the editor's own format."""
        return json.loads(self.page.evaluate("JSON.stringify(app.graph.serialize())"))

    def api_form(self) -> dict:
        """The open graph in API format."""
        return json.loads(self.page.evaluate("async () => JSON.stringify((await app.graphToPrompt()).output)"))

    def choose_picture(self, picture: Path) -> None:
        """Upload a picture and pick it in every LoadImage."""
        self.page.evaluate(
            """name => app.graph.findNodesByType("LoadImage").forEach(({widgets: [file]}) => {
                file.options.values.push(name);
                file.value = name;
                file.callback(name);
            })""",
            self.client.upload(picture),
        )

    def status(self, node_id: str) -> str:
        """The status text that a node shows."""
        return self.page.wait_for_function(
            """id => {
                const box = app.graph.getNodeById(id).widgets.find(widget => widget.name === "qr_status")?.element;
                return box?.checkVisibility() && box.value;
            }""",
            arg=node_id,
        ).json_value()

    def screenshot(self, path: Path) -> None:
        """Save what the user sees, once the nodes' pictures have had time to load."""
        self.page.wait_for_timeout(1500)
        self.page.screenshot(path=path)

    def run(self) -> Run:
        """Press Run and wait until the editor has heard that the run is over. Raises as Client.wait does."""
        self.page.evaluate(
            """names => {
                window.endedPrompts = new Set();
                for (const name of names)
                    app.api.addEventListener(name, event => endedPrompts.add(event.detail.prompt_id));
            }""",
            END_EVENTS,
        )
        with self.page.expect_response(lambda r: r.request.method == "POST" and r.url.endswith("/prompt")) as queued:
            self.page.evaluate("async () => { await app.queuePrompt(0, 1) }")
        reply = queued.value.json()
        if not queued.value.ok or reply["node_errors"]:
            raise HostError(json.dumps(reply))
        run = self.client.wait(reply["prompt_id"])
        self.page.wait_for_function("id => endedPrompts.has(id)", arg=reply["prompt_id"])
        return run
