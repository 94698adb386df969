"""A small client for ComfyUI's HTTP API."""

import asyncio
import io
import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from PIL import Image

CLIENT_ID = "tests"
END_EVENTS = ["execution_success", "execution_error", "execution_interrupted"]
RUN_SECONDS = 300
REQUEST_SECONDS = 60
POLL_SECONDS = 0.1


class HostError(Exception):
    """The host refused a request or a node failed. The message is the host's own."""


class Interrupted(HostError):
    """The run was cancelled."""


@dataclass(frozen=True)
class Run:
    """A finished prompt: what each output node showed, and the nodes that did not have to run. Both by node id."""

    outputs: dict[str, dict]
    cached: frozenset[str]


@dataclass(frozen=True)
class Client:
    url: str
    base_dir: Path  # holds the host's input/, output/ and models/

    def get(self, route: str):
        return json.loads(self._request(route))

    def post(self, route: str, body: dict):
        reply = self._request(route, json.dumps(body).encode(), "application/json")
        return json.loads(reply) if reply else None

    def object_info(self) -> dict[str, dict]:
        """The schema of every node, by class id."""
        return self.get("/object_info")

    def upload(self, picture: Image.Image | Path) -> str:
        """Upload a picture as the Upload button does, and return the name to give LoadImage."""
        if isinstance(picture, Path):
            name, content = picture.name, picture.read_bytes()
        else:
            png = io.BytesIO()
            picture.save(png, "PNG")
            name, content = "upload.png", png.getvalue()
        boundary = uuid.uuid4().hex
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="image"; filename="{name}"\r\n\r\n'
        form = head.encode() + content + f"\r\n--{boundary}--\r\n".encode()
        return json.loads(self._request("/upload/image", form, f"multipart/form-data; boundary={boundary}"))["name"]

    def run(self, prompt: dict, timeout: float = RUN_SECONDS) -> Run:
        """Run a graph in API format to its end."""
        return self.wait(self.queue(prompt), timeout)

    def queue(self, prompt: dict) -> str:
        """Queue a graph in API format and return its prompt id."""
        # The host reports the outputs of cached nodes only to a prompt that names its client.
        reply = self.post("/prompt", {"prompt": prompt, "client_id": CLIENT_ID})
        # The host accepts a graph in which any one output is valid, and drops the others.
        if reply["node_errors"]:
            raise HostError(json.dumps(reply["node_errors"]))
        return reply["prompt_id"]

    def queue_until_progress(self, prompt: dict, node_id: str) -> str:
        """Queue a graph and return its prompt id once the node has moved its progress bar: the time to interrupt."""
        import aiohttp  # comes with the host, without which these tests must still be collected

        async def listen() -> str:
            address = f"{self.url}/ws?clientId={CLIENT_ID}"
            async with aiohttp.ClientSession() as session, session.ws_connect(address) as socket:
                prompt_id = self.queue(prompt)
                async for message in socket:
                    if message.type is not aiohttp.WSMsgType.TEXT:
                        continue
                    event = message.json()
                    if event["data"].get("prompt_id") != prompt_id:
                        continue
                    if event["type"] == "progress" and event["data"]["node"] == node_id:
                        return prompt_id
                    if event["type"] in END_EVENTS:
                        break
            self.wait(prompt_id)
            raise HostError(f"Node {node_id} showed no progress.")

        # In a thread, because an open browser already runs an event loop in this one.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, asyncio.wait_for(listen(), RUN_SECONDS)).result()

    def wait(self, prompt_id: str, timeout: float = RUN_SECONDS) -> Run:
        """Wait for a queued prompt to end. Raises HostError if a node failed, Interrupted if it was cancelled."""
        deadline = time.monotonic() + timeout
        while not (entry := self.get(f"/history/{prompt_id}").get(prompt_id)):
            if time.monotonic() > deadline:
                self.interrupt(prompt_id)
                raise TimeoutError(f"The prompt did not finish in {timeout} s.")
            time.sleep(POLL_SECONDS)
        events = dict(entry["status"]["messages"])
        if error := events.get("execution_error"):
            failure = HostError(f"{error['node_type']}: {error['exception_type']}: {error['exception_message']}")
            raise failure from HostError("".join(error["traceback"]))
        if stop := events.get("execution_interrupted"):
            raise Interrupted(f"Interrupted in {stop['node_type']}.")
        return Run(entry["outputs"], frozenset(events["execution_cached"]["nodes"]))

    def interrupt(self, prompt_id: str) -> None:
        """Press Cancel, if this prompt is running."""
        self.post("/interrupt", {"prompt_id": prompt_id})

    def pictures(self, run: Run, node_id: str, key: str = "images") -> list[Image.Image]:
        """The pictures that a node saved or previewed: none, if it did not run."""
        files = run.outputs.get(node_id, {}).get(key, [])
        return [Image.open(io.BytesIO(self._request(f"/view?{urlencode(file)}"))) for file in files]

    def _request(self, route: str, body: bytes | None = None, content_type: str | None = None) -> bytes:
        request = Request(self.url + route, body, {"Content-Type": content_type} if content_type else {})
        try:
            # The server is on loopback, which a proxy from the environment could not reach.
            with build_opener(ProxyHandler({})).open(request, timeout=REQUEST_SECONDS) as response:
                return response.read()
        except HTTPError as error:
            raise HostError(f"{route}: {error.code}: {error.read().decode()}") from None
