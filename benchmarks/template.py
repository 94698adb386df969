"""Seconds that the picture_to_qr template takes after a change of text: python -m benchmarks.template [CHECKOUT ...]

Each further checkout, such as one of 0.1.0, runs its own template in its own ComfyUI. The servers take turns, on the
same pictures and texts. It needs the host that scripts/test sets up.
"""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from PIL import Image

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from host.client import Client
from host.graphs import api_graph
from host.samples import photo
from host.server import REPO, serve

PICTURES = ("astronaut.jpg", "bee.jpg", "coffee.jpg")
SIDES = (592, 1024)
CHANGES = 4  # of text, for each picture
LOADER, SOLVER = "1", "3"


def seconds(client: Client, checkout: Path, picture: Image.Image, text: str) -> float:
    graph = api_graph("picture_to_qr", checkout / "workflows")
    graph[LOADER]["inputs"]["image"] = client.upload(picture)
    graph[SOLVER]["inputs"]["text"] = text
    prompt_id = client.queue(graph)
    client.wait(prompt_id)
    events = dict(client.get(f"/history/{prompt_id}")[prompt_id]["status"]["messages"])
    return (events["execution_success"]["timestamp"] - events["execution_start"]["timestamp"]) / 1000


def main() -> None:
    checkouts = [REPO, *(Path(name).resolve() for name in sys.argv[1:])]
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in checkouts]
        servers = [
            (stack.enter_context(serve(folder, one)), one) for folder, one in zip(folders, checkouts, strict=True)
        ]
        print(f"| Picture | {' | '.join(one.name for one in checkouts)} |\n|---|{'---:|' * len(checkouts)}")
        for side in SIDES:
            rounds = []
            for name in PICTURES:
                picture = Image.fromarray(photo(name, (side, side)))
                texts = [f"https://example.com/menu/{number}" for number in range(CHANGES + 1)]
                # The first run of each picture also loads it, so it is left out.
                rounds += [[seconds(*server, picture, text) for server in servers] for text in texts][1:]
            print(f"| {side} px | {' | '.join(f'{median(column):.2f} s' for column in zip(*rounds, strict=True))} |")


if __name__ == "__main__":
    main()
