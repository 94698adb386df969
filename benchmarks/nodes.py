"""Seconds that each model-free node takes in a real ComfyUI: python -m benchmarks.nodes

It needs the host that scripts/test sets up. The times are the host's own, from the start of a run to its end, with
every node before the timed one answered from the cache.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from host.client import Client
from host.graphs import Graph, Node
from host.samples import URL, photo
from host.server import serve

WARM_UP = (320, 320)
SIZES = {"592 x 592 px": (592, 592), "4000 x 3000 px": (4000, 3000)}
FADE = 0.6  # of the way back to the picture, which leaves QrRepair a code that needs it


def seconds(graph: Graph, timed: Node) -> float:
    prompt_id = graph.client.queue(graph.prompt)
    ran = set(graph.prompt) - graph.client.wait(prompt_id).cached
    if min(ran, key=int, default=None) != timed.id:
        raise RuntimeError("The host did not keep the earlier nodes in its cache. It needs more free memory.")
    events = dict(graph.client.get(f"/history/{prompt_id}")[prompt_id]["status"]["messages"])
    return (events["execution_success"]["timestamp"] - events["execution_start"]["timestamp"]) / 1000


def timings(client: Client, size: tuple[int, int]) -> Iterator[tuple[str, float]]:
    graph = Graph(client)

    def add(class_type: str, output: int = 0, **inputs: object) -> Node:
        node = graph.add(class_type, **inputs)
        graph.add("PreviewAny", source=node[output])  # the host runs only what leads to an output
        return node

    picture = add("LoadImage", image=client.upload(Image.fromarray(photo("astronaut.jpg", size))))
    graph.run()
    text = add("QrPayload", url=f"{URL}{size[0]}")  # another text for each size, or the cache would answer
    yield "QrPayload", seconds(graph, text)
    priority = add("DepthPriority", image=picture[0])
    yield "DepthPriority", seconds(graph, priority)
    solver = add("QartSolver", 1, image=picture[0], text=text[0], priority=priority[0])
    yield "QartSolver", seconds(graph, solver)
    rendered = add("LabRenderer", image=solver[1], code=solver[0])
    yield "LabRenderer", seconds(graph, rendered)
    yield "DecodeCheck", seconds(graph, add("DecodeCheck", 3, image=rendered[0], code=solver[0]))
    yield "QrControlImage", seconds(graph, add("QrControlImage", code=solver[0]))
    yield "QrPrintSize", seconds(graph, add("QrPrintSize", image=rendered[0]))
    faded = add("ImageBlend", image1=rendered[0], image2=solver[1], blend_factor=FADE, blend_mode="normal")
    graph.run()
    yield "QrRepair", seconds(graph, add("QrRepair", image=faded[0], code=solver[0]))


def main() -> None:
    with tempfile.TemporaryDirectory() as base_dir, serve(Path(base_dir)) as client:
        _, *columns = (dict(timings(client, size)) for size in (WARM_UP, *SIZES.values()))
    print(f"| Node | {' | '.join(SIZES)} |\n|---|{'---:|' * len(SIZES)}")
    for name in columns[0]:
        print(f"| `{name}` | {' | '.join(f'{column[name]:.2f} s' for column in columns)} |")


if __name__ == "__main__":
    main()
