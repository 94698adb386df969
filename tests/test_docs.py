"""Runs every shell and Python sample in the README and the manual, and the examples in each command's help.

A page's samples run in order in one fresh folder, which holds the files of `doc_files` that they name.

- A `qr-atelier` line must exit with 0, or with the status in a closing comment such as `# exits 1`.
- Lines that install or set up are not run. A script or module that they name must exist.
- A block after the line `<!-- Run by PATH -->` is left to the test at that path.
"""

import io
import os
import pkgutil
import re
import shlex
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile

import pytest
from doc_files import write_files
from tiny_depth import write_depth_model

import qrcore
from host.server import REPO
from qrcore.cli import commands, main

PAGES = ["README.md", *sorted(str(path.relative_to(REPO)) for path in REPO.glob("docs/*.md"))]
COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__)]
SET_UP = ("pip", "git", "cd", "python", ".venv/bin/python")
BLOCK = re.compile(r"^(?:<!-- Run by (\S+) -->\n+)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@contextmanager
def standard_input(data):
    original = os.dup(0)
    with TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        os.dup2(file.fileno(), 0)
        try:
            yield
        finally:
            os.dup2(original, 0)
            os.close(original)


def run_shell(block):
    for line in block.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words and words[0] == "qr-atelier":
            expected = re.search(r"# exits (\d)", line)
            status, output = run_pipeline(words)
            assert status == (int(expected[1]) if expected else 0), f"{line}\n{output.decode()}"
        elif words:
            require_set_up(words)


def run_pipeline(words):
    status, piped = 0, b""
    for program, *arguments in (list(part) for is_bar, part in groupby(words, "|".__eq__) if not is_bar):
        assert (program, status) == ("qr-atelier", 0)
        with standard_input(piped), redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as output:
            status = main(arguments)
        piped = output.buffer.getvalue()
    return status, piped


def require_set_up(words):
    program = next(word for word in words if "=" not in word)
    assert program in SET_UP or program.startswith("scripts/"), f"This test cannot run: {shlex.join(words)}"
    for previous, word in zip(["", *words], words, strict=False):
        if previous == "-m":
            assert REPO.joinpath(*word.split(".")).with_suffix(".py").is_file() or find_spec(word), word
        elif word.startswith(("scripts/", "training/")):
            assert (REPO / word).exists(), word


def use_stand_in_depth_model(folder, monkeypatch):
    """Put a tiny model where the product looks for the hub's."""
    import huggingface_hub

    from qrcore.subject.depth import DEPTH

    write_depth_model(folder)
    in_cache = huggingface_hub.try_to_load_from_cache
    monkeypatch.setattr(
        huggingface_hub,
        "try_to_load_from_cache",
        lambda repository, name: str(folder / name) if repository == DEPTH.repository else in_cache(repository, name),
    )


@pytest.mark.parametrize("page", PAGES)
def test_the_samples_of_a_page_run(page, tmp_path, monkeypatch):
    blocks = BLOCK.findall((REPO / page).read_text(encoding="utf-8"))
    samples = "".join(code for _, _, code in blocks)
    write_files(samples, tmp_path)
    if "dreamshaper" in samples:
        use_stand_in_depth_model(tmp_path / "depth", monkeypatch)
    monkeypatch.chdir(tmp_path)
    namespace = {"qrcore": qrcore}
    for elsewhere, language, code in blocks:
        if elsewhere:
            assert (REPO / elsewhere).is_file()
        elif language == "sh":
            run_shell(code)
        elif language == "python":
            exec(compile(code, page, "exec"), namespace)
        elif language == "csv":
            Path("sample.csv").write_text(code, encoding="utf-8")
            assert not any(job.problem for job in qrcore.batch.read_jobs("sample.csv", picture=Path("cat.jpg")))
        else:
            assert language in ("text", "json", "toml"), "Tag a sample as sh or python, and anything else as text."


# dream's examples name models that the tests do not have. Its samples in the manual use a stand-in.
@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "dream"])
def test_the_examples_in_a_commands_help_run(command, tmp_path, monkeypatch):
    examples = import_module(f"{commands.__name__}.{command}").__doc__.partition("examples:")[2]
    write_files(examples, tmp_path)
    monkeypatch.chdir(tmp_path)
    assert "qr-atelier" in examples
    run_shell(examples)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_the_links_of_a_page_lead_somewhere(page):
    page = REPO / page
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{file}#{anchor}"
