"""What guidance costs in a real ComfyUI, beside plain image-to-image.

    python -m benchmarks.diffusion_cost [--time] [--side 592] [--steps 20]

It always prints the host's model loads and the reads of tensor values, counted on the CPU with tiny models. With a GPU,
or with --time, it also times whole runs of a full-size SD 1.5 UNet with random weights and the real VAE. Times on a CPU
take half an hour, and say nothing about a GPU.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from host.client import Client
from host.graphs import Graph
from host.host_scripts import run_with_host
from host.samples import URL, photo
from host.server import serve

WAYS = (
    "plain image-to-image",
    "QrScanGuidance, code",
    "QrScanGuidance, text",
    "Glad sampler, fast",
    "Glad sampler, paper",
)
VAE_FILE = "diffusion_pytorch_model.safetensors"
TIMEOUT_SECONDS = 3600


def workflow(client: Client, way: str, side: int, steps: int, seed: int) -> dict:
    """Only the seed changes between runs, so the loaders and the solver come from the host's cache."""
    graph = Graph(client)
    checkpoint = graph.add("CheckpointLoaderSimple", ckpt_name="full.safetensors")
    vae = graph.add("VAELoader", vae_name=VAE_FILE)[0]
    positive, negative = (graph.add("CLIPTextEncode", clip=checkpoint[1], text=text)[0] for text in ("a fox", "blurry"))
    solver = graph.add("QartSolver", image=graph.load(photo(size=(side, side)))[0], text=URL, version="4")
    inputs = {"model": checkpoint[0], "positive": positive, "negative": negative, "seed": seed, "steps": steps}
    inputs |= {"cfg": 7, "sampler_name": "euler", "scheduler": "normal", "denoise": 0.6}
    if way.startswith("Glad"):
        mode = way.split()[-1]
        image = graph.add("GladDenoiseSampler", **inputs, vae=vae, image=solver[1], code=solver[0], mode=mode)[0]
    else:
        if way.startswith("QrScanGuidance"):
            source = {"code": solver[0]} if way.endswith("code") else {"text": URL}
            inputs["model"] = graph.add("QrScanGuidance", model=checkpoint[0], vae=vae, **source)[0]
        start = graph.add("VAEEncode", pixels=solver[1], vae=vae)[0]
        image = graph.add("VAEDecode", samples=graph.add("KSampler", **inputs, latent_image=start)[0], vae=vae)[0]
    graph.preview(image)
    return graph.prompt


def seconds(client: Client, prompt: dict) -> float:
    """By the host's own clock, which leaves out the time between this script's polls."""
    prompt_id = client.queue(prompt)
    client.wait(prompt_id, TIMEOUT_SECONDS)
    events = dict(client.get(f"/history/{prompt_id}")[prompt_id]["status"]["messages"])
    return (events["execution_success"]["timestamp"] - events["execution_start"]["timestamp"]) / 1000


def print_times(client: Client, side: int, steps: int, runs: int) -> None:
    shutil.copy(hf_hub_download("stabilityai/sd-vae-ft-mse", VAE_FILE), client.base_dir / "models" / "vae")
    print(f"\n| run on {client.get('/system_stats')['devices'][0]['name']} | seconds | against plain |\n|---|---|---|")
    medians = []
    for way in WAYS:
        _warm_up, *times = (seconds(client, workflow(client, way, side, steps, seed)) for seed in range(runs + 1))
        medians.append(statistics.median(times))
        print(f"| {way} | {medians[-1]:.2f} | {medians[-1] / medians[0]:.2f} |", flush=True)


def print_counts(client: Client) -> None:
    costs = json.loads(run_with_host("inside_the_host", client.base_dir))["costs"]
    columns = list(costs[WAYS[0]])
    print(f"| run | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for way in WAYS:
        print(f"| {way} | {' | '.join(str(costs[way][column]) for column in columns)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--time", action="store_true", help="time the runs even without a GPU")
    parser.add_argument("--side", type=int, default=592, help="of the picture; 592 gives a canvas of 664 pixels")
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--runs", type=int, default=5, help="the median of this many runs is printed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as base_dir, serve(Path(base_dir)) as client:
        is_timed = arguments.time or client.get("/system_stats")["devices"][0]["type"] != "cpu"
        run_with_host("tiny_models", client.base_dir, *["full"] * is_timed)
        print_counts(client)
        if is_timed:
            print_times(client, arguments.side, arguments.steps, arguments.runs)


if __name__ == "__main__":
    main()
