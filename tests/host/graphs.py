"""The shipped workflows, and graphs in API format."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from .client import Client, Run
from .server import REPO

WORKFLOWS = REPO / "workflows"
# By release: frozen copies of its templates, which must never be edited.
RELEASED = {
    folder.name.removeprefix("workflows_"): folder for folder in sorted(Path(__file__).parent.glob("workflows_*"))
}


def workflow_names(folder: Path = WORKFLOWS) -> list[str]:
    return sorted(path.stem for path in (folder / "api").glob("*.json"))


def api_graph(name: str, folder: Path = WORKFLOWS) -> dict:
    return editor_graph(name, folder / "api")


def editor_graph(name: str, folder: Path = WORKFLOWS) -> dict:
    return json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))


def ids_of(graph: dict, class_type: str) -> list[str]:
    return [node_id for node_id, node in graph.items() if node["class_type"] == class_type]


def savers_of(graph: dict) -> list[str]:
    return ids_of(graph, "SaveImage") + ids_of(graph, "QrSave")


def inputs_of(schema: dict) -> dict[str, tuple]:
    """Each input's type and options, in the editor's order."""
    specs = {name: (*spec, {})[:2] for group in schema["input"].values() for name, spec in group.items()}
    return {name: specs[name] for group in ("required", "optional") for name in schema["input_order"].get(group, [])}


@dataclass(frozen=True)
class Node:
    id: str

    def __getitem__(self, output: int) -> list:
        return [self.id, output]


class Graph:
    """A graph that is built node by node, with widgets at their defaults unless given, and then run."""

    def __init__(self, client: Client):
        self.client, self.prompt, self.result = client, {}, Run({}, frozenset())

    def add(self, class_type: str, **inputs) -> Node:
        schema = self.client.get(f"/object_info/{class_type}")[class_type]
        for name, (_kind, options) in inputs_of(schema).items():
            if "default" in options or options.get("options"):
                inputs.setdefault(name, options["default"] if "default" in options else options["options"][0])
        node = Node(str(len(self.prompt) + 1))
        self.prompt[node.id] = {"class_type": class_type, "inputs": inputs}
        return node

    def load(self, picture: np.ndarray | Image.Image | Path) -> Node:
        picture = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
        return self.add("LoadImage", image=self.client.upload(picture))

    def open(self, file: Path) -> Node:
        """The pack's own loader."""
        return self.add("QrLoadPicture", image=self.client.upload(file))

    def batch(self, *pictures: np.ndarray) -> list:
        link, *others = (self.load(picture)[0] for picture in pictures)
        for other in others:
            link = self.add("ImageBatch", image1=link, image2=other)[0]
        return link

    def mask(self, levels: np.ndarray) -> list:
        return self.add("ImageToMask", image=self.load(levels)[0], channel="red")[0]

    def preview(self, link: list) -> Node:
        return self.add("PreviewImage", images=link)

    def run(self) -> None:
        self.result = self.client.run(self.prompt)

    def pictures(self, node: Node) -> list[np.ndarray]:
        return [np.array(picture) for picture in self.client.pictures(self.result, node.id)]

    def files(self, node: Node) -> list[Path]:
        """What a QrSave node saved."""
        saved = self.result.outputs[node.id]["qr_files"]
        return [self.client.base_dir / "output" / file["subfolder"] / file["filename"] for file in saved]

    def status(self, node: Node) -> str:
        return "\n".join(self.result.outputs[node.id]["qr_status"])
