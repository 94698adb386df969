"""Long batches: resuming, the manifest, and memory that does not grow."""

import csv
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from ordinary import cli, cli_json, saved
from PIL import Image

import qrcore
from host.samples import URL, photo, texts
from qrcore import QrError
from qrcore.batch import Job, read_jobs, run
from qrcore.batch.jobs import Done
from qrcore.batch.store import Spool
from qrcore.cli import replies

WIFI = "WIFI:T:WPA;S:Cafe;P:hunter2;;"
JOURNAL = Path("out/.qr-atelier-journal")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(photo(), Path("a.png"))


@pytest.fixture
def made(monkeypatch):
    """The texts that were saved. A text file stands in for each code, and the text stop is a Ctrl-C."""
    made = []

    def save(text, job, printing, progress):
        if text == "stop":
            raise KeyboardInterrupt
        made.append(text)
        job.output.parent.mkdir(exist_ok=True)
        job.output.write_text(text, encoding="utf-8")
        report = {"ok": text != "faint", "score": 0.5, "problem": "Too faint."}
        return Done({"text": text, "notes": (), "report": report, "print": None})

    monkeypatch.setattr("qrcore.batch.saving.save", save)
    return made


def echo(job, progress, **options):
    return job.text


def rows(*texts, **cells):
    return [Job(Path("a.png"), text, row=row, **cells) for row, text in enumerate(texts, 2)]


def listed(path="list.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_resume_goes_on_after_an_interruption_and_a_line_that_was_cut_short(made):
    with pytest.raises(KeyboardInterrupt):
        run(rows("a", "b", "stop", "d"), echo, folder="out")
    JOURNAL.write_bytes(JOURNAL.read_bytes()[:-9])
    Path("out/a-qr-3.png").write_text("")  # A real code may be replaced without its line, but a stand-in may not.
    outcomes = run(rows("a", "b", "c", "d"), echo, folder="out", resume=True)
    assert [(one.facts["text"], one.resumed) for one in outcomes] == [("a", True), *((x, False) for x in "bcd")]
    assert all(one.resumed for one in run(rows("a", "b", "c", "d"), echo, folder="out", resume=True))
    assert made == ["a", "b", "b", "c", "d"]


def test_resume_redoes_rows_whose_cells_or_files_have_changed(made):
    run(rows("a", "b", "c", "d", "e"), echo, folder="out")
    Path("out/a-qr-4.png").unlink()
    Path("out/a-qr-5.png").write_text("")
    jobs = [*rows("a", "B", "c", "d"), Job(Path("a.png"), "e", row=6, caption="new")]
    assert all(one.ok for one in run(jobs, echo, folder="out", resume=True))
    assert made[5:] == ["B", "c", "d", "e"]
    run(rows("a", "b"), echo, folder="out", resume=True)
    assert Path("out/a-qr-3.png").read_text() == "b"


def test_resume_does_not_take_another_rows_file_for_its_own(made):
    run(rows("a", "b"), echo, folder="out")
    outcomes = run(rows("b", "a"), echo, folder="out", resume=True)
    assert [one.job.output.read_text() for one in outcomes] == ["b", "a"]


@pytest.mark.parametrize("change", ["nothing", "picture", "mask", "keyword", "width", "code", "variable"])
def test_resume_redoes_every_row_after_a_change_of(made, change):
    def start(strength=1, other=False, width=None, **keywords):
        work = (lambda job, _, **k: strength and job.text[:9]) if other else lambda job, _, **k: strength and job.text
        run(rows("a", "b"), partial(work, keep=Path("mask.png"), **keywords), folder="out", width=width, resume=True)

    saved(photo(), Path("mask.png"))
    start()
    for name, file in (("picture", "a.png"), ("mask", "mask.png")):
        saved(photo()[:-1] if change == name else photo(), Path(file))
    changes = {"keyword": {"ink": "red"}, "width": {"width": "9cm"}, "code": {"other": 1}, "variable": {"strength": 2}}
    start(**changes.get(change, {}))
    assert len(made) == (2 if change == "nothing" else 4)


def test_the_command_resumes_with_the_same_reply_and_leaves_no_password_in_the_clear():
    Path("jobs.csv").write_text(f'text\n{URL}\n"{WIFI}"\n')
    command = ("make", "a.png", "--csv", "jobs.csv", "-o", "out", "--workers", 1)
    _, first = cli_json(*command)
    status, second = cli_json(*command, "--resume")
    assert (status, second["written"], second["resumed"], second["results"]) == (0, 0, 2, first["results"])
    assert sorted(path.name for path in Path("out").iterdir()) == [JOURNAL.name, "a-qr-2.png", "a-qr-3.png"]
    assert b"hunter2" not in JOURNAL.read_bytes()
    Path("jobs.csv").write_text(f"text\n{URL}\nanother\n")
    assert "1 written, 0 failed. 1 kept" in cli(*command, "--resume", "--manifest", "list.csv").out
    assert [texts(Image.open(row["file"])) for row in listed()] == [[URL], ["another"]]


def test_an_interrupted_pdf_is_resumed_with_its_pages_in_order():
    def work(job, progress):
        started.append(job.text)
        if started == ["one", "two"]:
            raise KeyboardInterrupt
        return qrcore.make(job.picture, job.text)

    started = []
    with pytest.raises(KeyboardInterrupt):
        run(rows("one", "two"), work, folder=None, pdf="all.pdf")
    run(rows("one", "two"), work, folder=None, pdf="all.pdf", resume=True, manifest="list.csv")
    assert started == ["one", "two", "two"]
    assert [(row["file"], row["page"]) for row in listed()] == [("all.pdf", "1"), ("all.pdf", "2")]
    with pdfium.PdfDocument("all.pdf") as document:
        assert [texts(page.render(scale=2).to_pil()) for page in document] == [["one"], ["two"]]


def test_a_pdf_of_too_many_codes_is_refused_before_the_work():
    with pytest.raises(QrError, match="up to 10,000"):
        run(rows("a") * 10_001, echo, pdf="all.pdf")


def test_the_manifest_has_each_rows_file_text_and_verdict(made):
    jobs = [*rows('Olá, "você"\n2', "faint"), Job(Path("gone.png"), WIFI, row=9)]
    run(jobs, echo, folder="out", manifest="list.csv")
    assert [(row["row"], row["file"], row["text"], row["verdict"], row["problem"]) for row in listed()] == [
        ("2", "out/a-qr-2.png", 'Olá, "você"\n2', "scans", ""),
        ("3", "out/a-qr-3.png", "faint", "weak", "Too faint."),
        ("9", "", WIFI, "failed", "''gone.png' does not exist. Check the path."),
    ]


def test_whenever_a_run_stops_the_manifest_says_only_what_is_true(made):
    def work(job, progress):
        seen.append([(row["text"], Path(row["file"]).read_text()) for row in listed()])  # What a kill would leave.
        return job.text

    seen = []
    with pytest.raises(KeyboardInterrupt):
        run(rows("a", "b", "c", "stop"), work, folder="out", manifest="list.csv")
    assert [row["text"] for row in listed()] == ["a", "b", "c"]
    seen.clear()
    with pytest.raises(KeyboardInterrupt):
        run(rows("A", "b", "C", "stop"), work, folder="out", manifest="list.csv", overwrite=True)
    assert seen == [[(text, text) for text in texts] for texts in ("", "A", "Ab", "AbC")]


def test_an_interrupted_pdf_leaves_no_earlier_row_in_the_manifest(made):
    run(rows("a", "b"), echo, folder="out", manifest="list.csv")
    with pytest.raises(KeyboardInterrupt):
        run(rows("A", "stop"), echo, folder="out", pdf="all.pdf", manifest="list.csv", overwrite=True)
    assert (Path("out/a-qr-2.png").read_text(), listed()) == ("A", [])


@pytest.mark.parametrize(
    ("manifest", "file"),
    [("out/list.csv", "a-qr.png"), ("lists/a.csv", "../out/a-qr.png"), ("door/a.csv", "../../out/a-qr.png")],
)
def test_the_manifests_paths_start_at_its_own_folder(made, manifest, file):
    Path("deep/down").mkdir(parents=True)
    Path("door").symlink_to("deep/down")
    run(rows("a"), echo, folder=Path("out").absolute(), manifest=manifest)
    assert listed(manifest)[0]["file"] == file
    assert (Path(manifest).parent / file).read_text() == "a"


@pytest.fixture(scope="module")
def result():
    return qrcore.make(Image.fromarray(photo()), URL)


@pytest.mark.parametrize("format", ["png", "jpg", "webp", "gif", "tif", "svg", "pdf"])
def test_resume_redoes_a_damaged_file_and_keeps_what_was_there(result, format):
    def resumed():
        [outcome] = run(rows(URL), partial(lambda result, *_: result, result), format=format, resume=True)
        return outcome

    file = resumed().job.output
    whole = file.read_bytes()
    damages = [whole[:1000], whole[: len(whole) // 2], bytes(len(whole)), whole[:1000].ljust(len(whole), b"\0")]
    for damaged, suffix in zip(damages, ("", "-2", "-3", "-4"), strict=True):
        file.write_bytes(damaged)
        outcome = resumed()
        assert (outcome.error, outcome.resumed) == (None, False)
        assert outcome.facts["notes"][-1].endswith(f"It is now {file}.damaged{suffix}.")
        assert Path(f"{file}.damaged{suffix}").read_bytes() == damaged
    assert resumed().resumed


def test_resume_spares_a_picture_in_a_codes_place_and_any_file_that_no_run_wrote(made):
    run(rows("a", "b"), echo, folder="out")
    before = saved(photo(), Path("out/a-qr-2.png")).read_bytes()
    Path("out/a-qr-4.png").write_text("notes")
    outcomes = run(rows("a", "b", "c"), echo, folder="out", resume=True)
    assert ["--overwrite" in str(one.error) for one in outcomes] == [True, False, True]
    assert (Path("out/a-qr-2.png").read_bytes(), Path("out/a-qr-4.png").read_text()) == (before, "notes")


@pytest.mark.parametrize("resume", [False, True])
def test_the_files_of_deleted_and_failed_rows_are_named_and_kept(made, resume):
    def left(jobs):
        return list(map(str, run(jobs, echo, folder="out", resume=resume, overwrite=True).leftovers))

    saved(photo(), Path("out/own.png"))
    assert left(rows("a", "b", "c", "d")) == []
    first, second, third = rows("a", "c", "d")
    assert left([first, replace(second, problem="It is empty."), third]) == ["out/a-qr-3.png", "out/a-qr-5.png"]
    Path("out/a-qr-5.png").rename("d.png")
    assert left([first, second, third]) == []


def test_files_are_left_over_after_a_crash_a_change_of_name_and_a_move_of_the_folder(made, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("qrcore.batch.journal.Journal.add", lambda *_: 1 / 0)
        run(rows("a"), echo, folder="out")
    Path("out").rename("moved")
    outcomes = run(rows("a", "b"), echo, folder="moved", resume=True)
    assert list(outcomes.leftovers) == [Path("moved/a-qr.png")]


def test_an_earlier_output_that_is_now_an_input_is_not_left_over(result):
    first, _ = run(rows(URL, URL), lambda *_: result, folder="out")
    outcomes = run([Job(first.job.output, URL, row=2)], lambda *_: result, folder="out")
    assert list(outcomes.leftovers) == [Path("out/a-qr-3.png")]


def test_the_command_names_leftovers_and_a_manifest_that_it_did_not_write_again(monkeypatch):
    command = ("make", "a.png", "--csv", "jobs.csv", "-o", "out", "--workers", 1, "--resume")
    Path("jobs.csv").write_text("text\none\ntwo\nthree\n")
    assert not cli(*command, "--manifest", "list.csv").err
    Path("jobs.csv").write_text("text\none\nthree\n")
    ran = cli(*command)
    assert (ran.status, ran.err.splitlines()[1:]) == (0, ["  list.csv", "  out/a-qr-4.png"])
    assert "2 left over from an earlier run" in ran.out
    monkeypatch.setattr(replies, "_MOST_LISTED", 1)
    assert cli(*command).err.splitlines()[2:] == ["... and 1 more. --json lists them all."]
    assert cli_json(*command, "--manifest", "list.csv")[1]["leftovers"] == ["out/a-qr-4.png"]


def test_a_spreadsheet_finds_no_formula_or_number_among_the_manifests_texts(made):
    guarded = ["=A1", "+44 20 7946", "-x", "@SUM(A1)", "\t=A1", "\uff1dA1", "007", "1E5", "3/4", "9 pm", "TRUE", "'x"]
    plain = [URL, "A-17", "7 dwarfs", "e", "欢迎"]
    run(rows(*guarded, *plain), echo, folder="out", manifest="list.csv")
    assert [row["text"] for row in listed()] == [f"'{text}" for text in guarded] + plain


def test_a_manifest_replaces_only_an_earlier_one(made):
    Path("jobs.csv").write_text("text\na\n")
    for _ in range(2):
        run(rows("a"), echo, manifest="list.csv", resume=True)
    for name, cause in (("jobs.csv", "not an earlier manifest"), ("list.txt", "ends in .csv")):
        with pytest.raises(QrError, match=cause):
            run(rows("a"), echo, manifest=name)
    assert (
        "overwrite the input" in cli("make", "a.png", "--csv", "jobs.csv", "--manifest", "jobs.csv", "--overwrite").err
    )
    assert (Path("jobs.csv").read_text(), len(listed())) == ("text\na\n", 1)


def test_the_reply_lists_only_the_first_of_many_and_its_json_has_all(monkeypatch):
    monkeypatch.setattr(replies, "_MOST_LISTED", 2)
    Path("jobs.csv").write_text("picture,text\n" + "gone.png,x\n" * 5)
    command = ("make", "--csv", "jobs.csv", "--workers", 1)
    assert cli(*command).err.splitlines()[2:] == ["... and 3 more. --manifest lists them all."]
    assert [row["row"] for row in cli_json(*command)[1]["results"]] == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize("named", [False, True])
def test_the_work_starts_before_later_rows_are_named(made, monkeypatch, named, resume):
    claimed = []
    monkeypatch.setattr("qrcore.batch.outputs.require_writable", claimed.append)
    jobs = [replace(job, output=Path(f"{job.row}.png") if named else None) for job in rows("a", "stop", "c", "d")]
    with pytest.raises(KeyboardInterrupt):
        run(jobs, echo, folder="out", resume=resume)
    assert (made, len(claimed)) == (["a"], 2)


def test_a_name_does_not_depend_on_what_the_same_run_has_written(made):
    jobs = [Job(Path("a.png"), "x", Path("a-qr-3.png"), row=2), Job(Path("a.png"), "y", row=3)]
    for _ in range(2):
        assert [one.job.output.name for one in run(jobs, echo, resume=True)] == ["a-qr-3.png", "a-qr.png"]


def test_progress_counts_kept_rows_and_never_goes_back(made):
    run(rows("a", "b", "c", "d"), echo, folder="out")
    seen = []
    run(rows("a", "b", "C", "d"), echo, folder="out", resume=True, progress=seen.append)
    assert seen == sorted(seen)
    assert {0, 0.25, 0.5, 0.75, 1} <= set(seen)


def test_a_long_table_is_announced(monkeypatch):
    monkeypatch.setattr("qrcore.cli.delivery._LONG_TABLE", 10)
    Path("jobs.csv").write_text("picture,text\n" + "gone.png,x\n" * 2)
    ran = cli("make", "--csv", "jobs.csv", "--json")
    assert ran.err.splitlines() == ["Reading jobs.csv...", "Working through its 2 rows..."]


def test_a_spool_reads_like_a_list():
    spool = Spool("abc")
    assert (len(spool), spool[-1], spool[1:], list(spool)) == (3, "c", ["b", "c"], ["a", "b", "c"])


def test_no_row_stays_in_memory():
    def peak(count):
        Path("jobs.csv").write_text("text\n" + f"{URL}/{'x' * 10_000}\n" * count)
        tracemalloc.start()
        try:
            assert len(run(read_jobs("jobs.csv", picture=Path("a.png")), lambda *_: 1 / 0, manifest="all.csv")) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    few = peak(20)
    assert peak(200) < few + 500_000  # The further texts alone are 1.8 MB.
