"""The command line: its statuses, its JSON, its refusals and its terminal."""

import inspect
import io
import json
import os
import subprocess
import sys
import weakref
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pytest
from ordinary import cli, cli_json, saved
from PIL import Image

import qrcore
from host.samples import URL, photo, plain_code, texts
from qrcore.cli import options, terminal
from qrcore.cli.commands import dream as dream_command
from qrcore.cli.commands import make as make_command
from qrcore.cli.commands import repair as repair_command
from qrcore.startup import lasting_imports


@pytest.fixture(autouse=True)
def _folder_with_pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(photo(), Path("cat.png"))
    saved(plain_code(), Path("plain.png"))


def process(*words, without=(), before="", **options):
    """The command in a process of its own, where importing any of `without` fails."""
    program = f"import sys, runpy; sys.modules.update(dict.fromkeys({without!r}))\n{before}\n"
    program += "runpy.run_module('qrcore', run_name='__main__')"
    env = {**os.environ, "PYTHONPATH": str(Path(qrcore.__file__).parent.parent), **options.pop("env", {})}
    return subprocess.run([sys.executable, "-c", program, *words], capture_output=True, env=env, **options)


def test_make_takes_its_options_and_reports_what_check_then_finds():
    symbol = {"version": 5, "level": "M", "mask": 3, "rotation": 90}
    flags = [f"--{name}={value}".lower() for name, value in symbol.items()]
    status, made = cli_json("make", "cat.png", "-o", "new/a.png", URL, *flags, "--finders", "rounded", "-r", 0.6)
    assert (status, made["ok"], made["robustness"]) == (0, True, 0.6)
    assert {name: made[name] for name in symbol} == symbol
    assert list(Image.open("new/a.png").size) == made["size"]
    status, checked = cli_json("check", "new/a.png", "--text", URL)
    assert status == 0
    assert made["report"].items() <= checked.items()


def every_flag(command):
    """Words that give each of the command's keyword flags a value, and the keywords that the call should get."""
    parser = ArgumentParser()
    command.add_arguments(parser)
    words, names = [], set()
    for action in parser._actions:
        action.required = False
        if action.dest.startswith("keyword:"):
            value = (action.metavar or "").split("|")[-1].split("..")[-1].replace("FILE", "plain.png")
            words += [action.option_strings[-1], value] if action.nargs != 0 else action.option_strings
            names.add(action.dest.removeprefix("keyword:"))
    return parser.parse_args(words), names


@pytest.mark.parametrize(
    ("command", "call", "without_flag"),
    [
        (make_command, "make", {"placement"}),
        (repair_command, "repair", {"code", "device"}),
        (dream_command, "dream", {"prompt", "model", "placement"}),
    ],
)
def test_flags_and_keywords_correspond(command, call, without_flag):
    args, names = every_flag(command)
    assert set(options.keywords(args)) == names
    parameters = set(inspect.signature(getattr(qrcore, call)).parameters)
    assert names == parameters - {"picture", "text", "progress", *without_flag}


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["--", "-abc"], "-abc"),
        (["--", "--json"], "--json"),
        (["--text=-abc"], "-abc"),
        (["--text", "plain.png"], "plain.png"),
        (["--text-file", "link.txt"], "example.com/menu"),
        (["*"], "*"),
    ],
)
def test_ways_to_give_the_text(monkeypatch, words, text):
    def echo(picture, text, **_):
        raise qrcore.QrError(f"<{picture} {text}>")

    monkeypatch.setattr("qrcore.making.make", echo)
    Path("link.txt").write_bytes(b"\xef\xbb\xbfexample.com/menu\r\n")
    assert f"<cat.png {text}>" in cli("make", "cat.png", "-o", "a.png", *words).err


def test_a_digit_tail_is_shown():
    ran = cli("make", "cat.png", URL, "-o", "a.png", "--free-space", "digits")
    [text] = texts(Image.open("a.png"))
    assert text.startswith(URL + "#")
    assert text in ran.out


@pytest.mark.parametrize(
    ("flags", "within"),
    [
        (["--size", 0.5, "--position", "1,1"], (400, 160, 640, 400)),
        (["--position", "auto", "--priority", "left.png"], (320, 0, 640, 400)),
        (["--place-mask", "left.png"], (0, 0, 320, 400)),
    ],
)
def test_a_poster_is_untouched_away_from_the_code(flags, within):
    poster = photo("coffee.jpg", (640, 400))
    saved(poster, Path("poster.png"))
    saved(np.uint8([[255] * 32 + [0] * 32] * 40), Path("left.png"))
    status, reply = cli_json("make", "poster.png", URL, "-o", "a.png", *flags)
    made = np.array(Image.open("a.png"))
    assert (status, reply["report"]["text"]) == (0, URL)
    rows, columns = np.nonzero((made != poster).any(2))
    assert (
        min(columns.min() - within[0], rows.min() - within[1], within[2] - columns.max(), within[3] - rows.max()) >= 0
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("paint", "invalid choice"),
        ("make cat.png", "then the text"),
        ("make cat.png hi", "-o FILE.png"),
        ("make cat.png plain.png -o out", "The text is missing"),
        ("make cat.png see you soon -o out/", "quotes around the whole text"),
        ("make cat.png --text see you -o a.png", "quotes around the whole text"),
        ("make cat.png . -o out/", "The text is missing"),
        ("make cat.png *.png -o out/", "The text is missing"),
        ("sheet cat.png . -o a.pdf", "The text is missing"),
        ("dream fox . -o a.png --model m", "The text is missing"),
        ("make cat.png -abc -o a.png", "--text=-abc"),
        ("make cat.png hi -o a.png --format jpg", "disagrees"),
        ("make cat.png hi -o a.png --encoding cp1252", "only to the table"),
        ("make cat.png hi -o a.png --vgg .", "no effect"),
        ("make cat.png hi -o a.png --depth-model .", "no effect"),
        ("make cat.png hi -o a.png --estimator centre --priority plain.png", "no effect"),
        ("make cat.png hi -o plain.png --keep plain.png", "would overwrite the input"),
        ("make cat.png hi -o a.png --font Arial", "no effect"),
        ("make cat.png hi --pdf a.png", "End it with"),
        ("make cat.png hi -o a.pdf --pdf a.pdf", "would overwrite"),
        ("make cat.png plain.png hi -o a.pdf --format jpg", "no folder"),
        ("make cat.png plain.png hi -o a.svg", "Give -o a folder"),
        ("make cat.png plain.png hi -o out --keep gone.png", "does not exist"),
        ("check", "No picture"),
        ("payload", "Choose one of"),
        ("make --text hi -o a.png", "No picture"),
        ("make cat.png hi -o a.eps", "End it with one of"),
        ("make cat.png hi -o ./cat.png", "would overwrite the input"),
        ("make cat.png hi -o plain.png --priority plain.png", "would overwrite the input"),
        ("make cat.png plain.png hi -o a.png", "Give -o a folder"),
        ("make cat.png hi -o a.png -r 1.5", "from 0 to 1"),
        ("make cat.png hi -o a.png -r nan", "from 0 to 1"),
        ("make cat.png hi -o a.png --version 41", "from 1 to 40"),
        ("make cat.png hi -o a.png --level X", "L, M, Q, H"),
        ("make cat.png hi -o a.png --rotation 45", "0, 90, 180, 270"),
        ("make cat.png hi -o a.png --dots hearts", "Choose one of"),
        ("make cat.png hi -o a.png --position 2,0", "from 0 to 1"),
        ("make cat.png hi -o a.png --position left", "two numbers"),
        ("make cat.png hi -o a.png --size 0.5 --place-mask plain.png", "Leave out --size"),
        ("make cat.png hi -o a.png --print-width 40", "a number and a unit"),
        ("make cat.png -o a.png --text-file gone.txt", "cannot be read"),
        ("make cat.png -o a.png --text-file plain.png", "not UTF-8"),
        ("make --csv gone.csv", "cannot be read"),
        ("make --csv gone.csv hi", "with --text"),
        ("check gone.png", "does not exist"),
        ("check cat.png --overlay cat.png", "would overwrite the input"),
        ("check cat.png plain.png --overlay a.png", "one picture at a time"),
    ],
)
def test_bad_input_is_status_2_with_its_cause_and_touches_no_file(line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    ran, (status, reply) = cli(*line.split()), cli_json(*line.split())
    assert (ran.status, ran.out, status, reply["ok"]) == (2, "", 2, False)
    assert cause in ran.err
    assert cause in reply["error"]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("words", "status"), [(["plain.png"], 0), (["plain.png", "--text", "other"], 1), (["cat.png"], 1)]
)
def test_checks_status(words, status):
    assert cli("check", *words).status == status


def test_check_ranks_many_and_goes_on_past_a_bad_file():
    saved(plain_code() // 6 + 100, Path("faint.png"))
    status, reply = cli_json("check", "gone.png", "cat.png", "faint.png", "plain.png", "--rank")
    assert status == 2
    assert [row["picture"] for row in reply["results"]] == ["plain.png", "faint.png", "cat.png", "gone.png"]
    ran = cli("check", "cat.png", "plain.png")
    assert ran.status == 1
    assert [line[:4] for line in ran.out.splitlines()] == ["FAIL", "PASS", "1 of"]


def test_check_lists_every_code_of_a_poster():
    saved(np.hstack([plain_code("tickets"), plain_code("map")]), Path("two.png"))
    status, reply = cli_json("check", "two.png", "--text", "map")
    assert (status, [code["text"] for code in reply["codes"]]) == (0, ["map", "tickets"])
    listing = cli("check", "two.png", "plain.png").out
    assert "'tickets'" in listing
    assert "'map'" in listing


def test_check_writes_an_overlay_where_there_is_a_symbol():
    status, reply = cli_json("check", "plain.png", "--overlay", "why.png")
    assert (status, Image.open("why.png").mode, bool(reply["diagnosis"])) == (0, "RGB", True)
    assert "no overlay" in cli("check", "cat.png", "--overlay", "none.png").out
    assert not Path("none.png").exists()


def test_a_decoded_text_and_a_file_name_are_shown_not_obeyed():
    text, name = "\x1b[2J<b>hi</b>\r\x07", Path("\x1b[31m.png")
    saved(plain_code(text), name)
    for ran in (cli("check", name), cli("check", name, name)):
        assert r"\x1b[2J<b>hi</b>\r\x07" in ran.out
        assert ran.out.replace("\n", "").isprintable()
    assert cli_json("check", name)[1]["text"] == text


def test_ctrl_c_is_no_traceback(monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("qrcore.making.make", interrupted)
    ran = cli("make", "cat.png", "plain.png", URL, "-o", "out")
    assert (ran.status, ran.err.count("\n")) == (130, 1)


@pytest.mark.parametrize(("is_terminal", "delay", "shown"), [(True, 0, True), (True, 600, False), (False, 0, False)])
def test_the_bar_is_for_long_work_on_a_terminal(monkeypatch, is_terminal, delay, shown):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(terminal, "_BAR_AFTER", delay)
    with terminal.progress_bar() as progress:
        progress(0.5)
    assert ("%|" in stream.getvalue()) == shown


def test_help_check_and_refusals_need_no_torch():
    assert b"make" in process("--help", without=("torch", "cv2", "numpy")).stdout
    assert process("check", "plain.png", "--print-width", "5cm", without=("torch",)).returncode == 0
    assert process("check", "plain.png", "plain.png", without=("torch",)).returncode == 0
    refused = process("make", "cat.png", "x" * 3000, "-o", "a.png", without=("torch",))
    assert (refused.returncode, refused.stderr.count(b"\n")) == (2, 1)


def test_a_terminal_that_cannot_show_the_text_gets_escapes():
    saved(plain_code("😀"), Path("a.png"))
    assert rb"\U0001f600" in process("check", "a.png", env={"PYTHONIOENCODING": "ascii"}).stdout


def test_without_libzbar_contrib_or_network_a_piped_payload_gives_the_same_picture():
    card = process("payload", "vcard", "--first-name", "Zoë").stdout
    bare = """
import ctypes.util, cv2
find = ctypes.util.find_library
ctypes.util.find_library = lambda name: None if name == "zbar" else find(name)
vars(cv2).pop("wechat_qrcode_WeChatQRCode", None)
def offline(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo")
sys.addaudithook(offline)
"""
    ran = process("make", "cat.png", "--text-file", "-", "-o", "a.png", "--json", before=bare, input=card)
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert list(json.loads(ran.stdout)["report"]["decoders"]) == ["zxing", "opencv"]
    here = qrcore.make("cat.png", qrcore.payload("vcard", first_name="Zoë"))
    assert "zbar" in here.report.decoders
    assert np.array_equal(Image.open("a.png"), here.pixels)


def test_submodules_are_there_after_a_plain_import():
    program = "import qrcore; qrcore.sheet.write_sheet, qrcore.batch.run, qrcore.batch.table.read_jobs"
    subprocess.run([sys.executable, "-c", program], cwd=Path(qrcore.__file__).parent.parent, check=True)


def test_a_slow_import_does_not_keep_its_callers_pictures(monkeypatch):
    def job():
        with lasting_imports():
            monkeypatch.setitem(sys.modules, "a_new_module", io)
            garbage = [sys._getframe()]
            garbage.append(garbage)
            del garbage
        picture = np.zeros(1)
        return weakref.ref(picture)

    assert job()() is None
