"""Timing a release's `picture_to_qr` template in a real ComfyUI. It needs the host that scripts/test sets up."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from host.graphs import api_graph, ids_of
from host.server import serve


@contextmanager
def template(root: Path) -> Iterator[Callable[[Path, str], float]]:
    """Serve the pack in `root`, and give a function that runs its template on a picture and a text.

    The function returns the host's own seconds for a run in which only the text has changed.
    """
    graph = api_graph("picture_to_qr", root / "workflows")
    (loader,), (solver,) = ids_of(graph, "LoadImage") + ids_of(graph, "QrLoadPicture"), ids_of(graph, "QartSolver")
    with TemporaryDirectory() as base_dir, serve(Path(base_dir), root) as client:

        def seconds(picture: Path, text: str) -> float:
            graph[loader]["inputs"] = dict.fromkeys(graph[loader]["inputs"], client.upload(picture))
            graph[solver]["inputs"]["text"] = text.replace(".org", ".net")
            client.run(graph)
            graph[solver]["inputs"]["text"] = text
            prompt_id = client.queue(graph)
            if loader not in client.wait(prompt_id).cached:
                raise RuntimeError("The host did not keep the picture in its cache. It needs more free memory.")
            events = dict(client.get(f"/history/{prompt_id}")[prompt_id]["status"]["messages"])
            return (events["execution_success"]["timestamp"] - events["execution_start"]["timestamp"]) / 1000

        yield seconds
