"""Many pictures in one run: nothing is lost, and nothing overwritten."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pytest
from ordinary import cli, cli_json, png_header, saved
from PIL import Image

import qrcore
from host.samples import URL, photo, texts
from qrcore import QrError
from qrcore.batch import Job, read_jobs, run, sizing
from qrcore.batch.outputs import Outputs
from qrcore.picture.animation import Animation


@pytest.fixture(scope="module")
def result():
    return qrcore.make(Image.fromarray(photo()), URL)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return saved(photo(), Path("café.png"))


@pytest.mark.parametrize(
    "name", ["café.png", "CAFÉ.PNG", "cafe\u0301.png", "x/../café.png", "soft.png", "hard.png", "door/café.png"]
)
def test_an_input_is_kept_under_each_of_its_names(here, name):
    Path("soft.png").symlink_to(here)
    Path("door").symlink_to(".")
    os.link(here, "hard.png")
    with pytest.raises(QrError, match="would overwrite the input"):
        Outputs([here]).claim(Path(name))


@pytest.mark.parametrize(
    "name", ["folder.png", "café.png/a.png", "pipe.png", "x" * 300 + ".png", "a\0.png"], ids=range(5)
)
def test_an_output_that_cannot_be_a_file_is_refused_before_the_work(here, name):
    Path("folder.png").mkdir()
    os.mkfifo("pipe.png")
    [outcome] = run([Job(here, URL, Path(name))], lambda *_: pytest.fail("the work began"))
    assert "cannot be written" in str(outcome.error)


def test_made_up_names_avoid_inputs_named_outputs_and_each_other(here):
    jobs = [Job(Path(name), URL) for name in ("a/p.jpg", "b/P.png", "p-qr.png", "x" * 250 + ".png")]
    jobs += [Job(here, URL, Path("p-qr-2.png"))]
    outcomes = run(jobs, lambda *_: 1 / 0)
    names = ["p-qr-3.png", "P-qr-4.png", "p-qr-qr.png", "x" * 200 + "-qr.png", "p-qr-2.png"]
    assert [outcome.job.output.name for outcome in outcomes] == names


def test_any_failure_costs_only_its_own_job_and_progress_runs_to_the_end(here, result):
    def work(job, progress):
        return result if job.text else 1 / 0

    seen = []
    outcomes = run([Job(here), Job(here, URL)], work, folder=Path("new/folder"), progress=seen.append)
    assert [outcome.ok for outcome in outcomes] == [False, True]
    assert "ZeroDivisionError" in str(outcomes[0].error)
    assert [path.name for path in Path("new/folder").glob("[!.]*")] == ["café-qr-2.png"]
    assert seen == sorted(seen)
    assert seen[-1] == 1


@pytest.mark.parametrize("error", [InterruptedError, QrError, KeyboardInterrupt])
def test_progress_cancels_the_whole_batch_by_raising_once(here, result, error):
    def cancel_once(done):
        if done > 0 and not raised:
            raised.append(done)
            raise error

    def work(job, progress):
        progress(0.5)
        return result

    raised = []
    with pytest.raises(error):
        run([Job(here, URL)] * 2, work, progress=cancel_once)
    assert list(Path().iterdir()) == [here]


def planned(table, **options):
    """The outcomes of a table's rows, for work that fails as soon as it starts."""
    Path("jobs.csv").write_text(table, encoding="utf-8")
    return run(read_jobs("jobs.csv", picture=Path("café.png")), lambda *_: 1 / 0, folder="out", **options)


@pytest.mark.parametrize(
    "cell", ["../holiday.png", "a/../../holiday", "{here}/holiday.png", "C:\\holiday.png", "~/a.png", "door/holiday"]
)
def test_a_table_cannot_write_outside_the_output_folder(here, cell):
    Path("out").mkdir()
    Path("out/door").symlink_to(Path.cwd())
    [outcome] = planned(f"text,output\nx,{cell.format(here=Path.cwd())}")
    assert "inside the output folder" in str(outcome.error)


@pytest.mark.parametrize(
    ("cell", "format", "path"),
    [
        ("john.doe", None, "out/john.doe.png"),
        ("example.info", "jpg", "out/example.info.jpg"),
        ("floor 1\\a.WEBP", "jpg", "out/floor 1/a.WEBP"),
    ],
)
def test_an_output_cell_gets_an_extension_if_it_has_none(here, cell, format, path):
    [outcome] = planned(f"text,output\nx,{cell}", format=format)
    assert (outcome.job.output, outcome.job.problem) == (Path(path), None)


def test_generated_names_follow_their_rows(here):
    def names(*rows):
        outcomes = planned("\n".join(["picture,text", *rows]))
        return {outcome.job.text: outcome.job.output.name for outcome in outcomes if not outcome.job.problem}

    first = names("cat.jpg,a", "cat.jpg,b", "owl.png,c", "old/CAT.png,d")
    assert first == {"a": "cat-qr-2.png", "b": "cat-qr-3.png", "c": "owl-qr.png", "d": "CAT-qr-5.png"}
    assert names("cat.jpg,", ",", "owl.png,c", "old/CAT.png,d").items() < first.items()
    Path("out").mkdir()
    Path("out/cat-qr-3.png").touch()
    assert names("", "cat.jpg,b") == {"b": "cat-qr-3.png"}


def test_workers_give_the_same_files_in_the_same_order(here, result):
    Path("jobs.csv").write_text(f"picture,text\ncafé.png,{URL}\ngone.png,x\ncafé.png,last", encoding="utf-8")
    status, reply = cli_json("make", "--csv", "jobs.csv", "-o", "out", "--workers", 2)
    assert (status, [row.get("text") for row in reply["results"]]) == (2, [URL, None, "last"])
    assert "does not exist" in reply["results"][1]["error"]
    assert np.abs(np.int16(Image.open("out/café-qr-2.png")) - result.pixels).max() <= 1


@pytest.mark.parametrize(
    ("jobs", "side", "workers"), [(3, 10, 1), (8, 10, 4), (99, 10, 12), (99, 4000, 3), (99, 8000, 1)]
)
def test_workers_are_limited_by_cores_jobs_and_memory(here, monkeypatch, jobs, side, workers):
    monkeypatch.setattr(sizing, "cores", lambda: 12)
    Path("a.png").write_bytes(png_header(side, side))
    assert sizing.worker_count([Path("a.png")] * jobs, jobs) == workers


def test_a_lossy_file_is_reported_as_saved(here, result):
    [outcome] = run([Job(here, URL, Path("a.jpg"))], lambda *_: result)
    assert outcome.facts["report"] == qrcore.check("a.jpg", URL).as_dict()


def test_one_pdf_has_a_captioned_page_at_size_for_each_good_row(here):
    Path("jobs.csv").write_text(f"text,caption\n{URL},Table 1\n#REF!,Table 2\n{URL},\n")
    status, reply = cli_json("make", here, "--csv", "jobs.csv", "-o", "all.pdf", "--print-width", "2.5in")
    assert (status, [row.get("page") for row in reply["results"]]) == (2, [1, None, 2])
    assert sorted(path.name for path in Path().iterdir()) == ["all.pdf", "café.png", "jobs.csv"]
    with pdfium.PdfDocument("all.pdf") as document:
        assert [texts(page.render(scale=2).to_pil()) for page in document] == [[URL], [URL]]
        captioned, plain = (np.diff(np.reshape(page.get_trimbox(), (2, 2)), axis=0)[0] for page in document)
    assert (captioned[0], *plain) == pytest.approx((180, 180, 180), abs=0.1)
    assert captioned[1] > 190


def test_a_pdf_can_go_with_the_separate_files_and_is_not_written_if_every_job_fails(here, result):
    [outcome] = run([Job(here, URL)], lambda *_: result, folder="out", pdf="all.pdf", format="svg")
    assert (outcome.facts["output"], outcome.facts["page"], Path("all.pdf").exists()) == ("out/café-qr.svg", 1, True)
    [outcome] = run([Job(here, URL)], lambda *_: 1 / 0, pdf="none.pdf")
    assert (outcome.ok, Path("none.pdf").exists()) == (False, False)


def test_an_animation_keeps_its_format_unless_another_is_asked_for(here):
    first, second = Image.new("L", (8, 8), 0), Image.new("L", (8, 8), 255)
    first.save("moving.gif", save_all=True, append_images=[second])
    first.save("still.gif")
    jobs = [Job(Path("moving.gif")), Job(Path("still.gif"))]
    for format, names in ((None, ["moving-qr.gif", "still-qr.png"]), ("webp", ["moving-qr.webp", "still-qr.webp"])):
        assert [outcome.job.output.name for outcome in run(jobs, lambda *_: 1 / 0, format=format)] == names


def test_a_cmyk_picture_stays_cmyk_unless_another_format_is_asked_for(here):
    Image.open(here).convert("CMYK").save("press.jpg")
    Image.open(here).save("screen.tif")
    assert cli("make", "press.jpg", "screen.tif", URL, "-o", "out", "--workers", 1).status == 0
    modes = {path.name: Image.open(path).mode for path in Path("out").glob("[!.]*")}
    assert modes == {"press-qr.tif": "CMYK", "screen-qr.png": "RGB"}
    assert run([Job(Path("press.jpg"))], lambda *_: 1 / 0, format="png")[0].job.output.name == "press-qr.png"


def test_the_reply_counts_the_frames_that_were_saved(here, result):
    moving = replace(result, animation=Animation([result.pixels, result.pixels // 8 * 8], [100, 100], 0))
    outcomes = run([Job(here, URL, Path(name)) for name in ("a.webp", "a.jpg")], lambda *_: moving)
    assert [outcome.facts["frames"] for outcome in outcomes] == [2, 1]
    assert any("first frame" in note for note in outcomes[1].facts["notes"])


def test_repair_writes_a_comparison_beside_each_result_and_over_no_input(here, result):
    saved(result.pixels, Path("in/a.png"))
    before = saved(result.pixels, Path("in/a-repaired-compare.png")).read_bytes()
    status, reply = cli_json("repair", "in", "-o", "in", "--compare")
    assert (status, Path("in/a-repaired-compare.png").read_bytes()) == (0, before)
    assert reply["results"][1]["comparison"] == "in/a-repaired-compare-2.png"
    assert Image.open("in/a-repaired-compare-2.png").width > 2 * result.image.width


def test_a_table_with_bad_rows_writes_the_good_ones_and_lists_the_rest(here):
    before = here.read_bytes()
    rows = [
        "gone.png,x,1",
        "café.png,one,2",
        "café.png,x,2.PNG",
        "café.png,x,../café.png",
        "café.png,,5",
        "café.png,two,",
    ]
    Path("jobs.csv").write_text("\n".join(["picture,text,output", *rows]), encoding="utf-8")
    ran = cli("make", "--csv", "jobs.csv", "-o", "out")
    assert ran.status == 2
    assert {path.name: texts(Image.open(path)) for path in Path("out").glob("[!.]*")} == {
        "2.png": ["one"],
        "café-qr.png": ["two"],
    }
    assert here.read_bytes() == before
    assert "2 written, 4 failed" in ran.out
    causes = {2: "does not exist", 4: "earlier output", 5: "inside the output folder", 6: "text is empty"}
    for line, (row, cause) in zip(ran.err.splitlines(), causes.items(), strict=True):
        assert f"row {row}:" in line
        assert cause in line


@pytest.mark.parametrize("named", ["in", "in/*.png"])
def test_a_folder_or_a_pattern_stands_for_its_pictures(here, named):
    Path("in").mkdir()
    for name in ("b.png", "a.png", ".hidden.png", "art.psd"):
        Path("in", name).touch()
    status, reply = cli_json("make", named, URL, "-o", "out")
    assert (status, reply["failed"]) == (2, 2)
    assert [row["picture"] for row in reply["results"]] == ["in/a.png", "in/b.png"]
    assert reply["skipped"] == ["in/art.psd"] * (named == "in")
    assert ("in/art.psd" in cli("check", named).out) == (named == "in")


def test_a_batch_replaces_an_unrelated_file_only_when_told_to(here):
    before = saved(photo(), Path("anna.jpg")).read_bytes()
    Path("jobs.csv").write_text(f"url,output,Team\n{URL},anna.jpg,Sales\n")
    ran = cli("make", here, "--csv", "jobs.csv")
    assert (ran.status, Path("anna.jpg").read_bytes()) == (2, before)
    assert "--overwrite" in ran.err
    assert "ignored: 'Team'" in ran.out
    status, reply = cli_json("make", here, "--csv", "jobs.csv", "--overwrite")
    assert (status, texts(Image.open("anna.jpg")), reply["ignored_columns"]) == (0, [URL], ["Team"])


@pytest.mark.parametrize("format", ["png", "jpg", "gif", "svg", "pdf"])
def test_a_batch_replaces_its_earlier_codes_whatever_their_text(here, result, format):
    for text in (URL, "another text"):
        [outcome] = run([Job(here, text)], lambda *_: result, format=format, pdf="all.pdf", width="20mm")
        assert outcome.error is None


def test_a_small_code_is_replaced_only_by_the_same_text(here, result):
    scene = Image.new("RGB", (3 * result.image.width,) * 2, "grey")
    scene.paste(result.image)
    saved(scene, Path("a.png"))
    assert "--overwrite" in str(run([Job(here, "another text", Path("a.png"))], lambda *_: result)[0].error)
    assert run([Job(here, URL, Path("a.png"))], lambda *_: result)[0].ok


@pytest.mark.parametrize("name", ["all.pdf", "café-qr.png", "café-qr-compare.png"])
def test_a_file_that_cannot_be_read_is_kept(here, result, name):
    Path(name).write_text("notes")
    with pytest.raises(QrError, match="overwrite=True"):
        raise run([Job(here, URL)], lambda *_: result, pdf="all.pdf", compare=True)[0].error
    assert Path(name).read_text() == "notes"
    assert run([Job(here, URL)], lambda *_: result, pdf="all.pdf", compare=True, overwrite=True)[0].ok
