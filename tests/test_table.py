"""Reading jobs from a CSV file."""

from pathlib import Path

import pytest

from qrcore import QrError
from qrcore.batch import Job
from qrcore.batch.jobs import MOST_JOBS
from qrcore.batch.table import read_jobs

TABLE = 'picture,text,output\ncat.jpg,007,a.png\nin/café.jpg,"Olá, ""você""; sim\n2",b.png\n'
SEMICOLONS = 'picture;text;output\ncat.jpg;007;a.png\nin/café.jpg;"Olá, ""você""; sim\n2";b.png\n'
ROWS = [("cat.jpg", "007", "a.png"), ("in/café.jpg", 'Olá, "você"; sim\n2', "b.png")]
SAVED_AS = {
    "plain": TABLE,
    "CSV UTF-8": "\ufeff" + TABLE.replace("g\n", "g\r\n"),
    "old Mac": TABLE.replace("g\n", "g\r").replace("t\n", "t\r"),
    "semicolons": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "Unicode text": SEMICOLONS.replace("; ", "@").replace(";", "\t").replace("@", "; ").encode("utf-16"),
    "title and empty rows": "Spring codes,,\n,,\n" + TABLE.replace("a.png\n", "a.png\n,,\n\n") + ",,\n",
    "other headings": TABLE.replace("picture,text,output", "Image,URL ,OUT"),
    "no headings": TABLE.partition("\n")[2],
    "headings again": TABLE.replace("a.png\n", "a.png\npicture,text,output\n"),
    "typed with spaces": 'picture, text, output\ncat.jpg, 007, a\nin\\café.jpg, "Olá, ""você""; sim\n2", b.png',
    "more columns": 'n,output,text,picture,\n1,a.png,007,cat.jpg,\n2,b.png,"Olá, ""você""; sim\n2",in/café.jpg,\n',
}


def jobs_of(tmp_path, content, **options):
    path = tmp_path / "jobs.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_jobs(path, **options)


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_same_jobs(tmp_path, form):
    found = [(job.picture, job.text, job.output, job.problem) for job in jobs_of(tmp_path, SAVED_AS[form])]
    assert found == [(tmp_path / picture, text, tmp_path / output, None) for picture, text, output in ROWS]


def test_another_encoding_is_asked_for_not_guessed(tmp_path):
    with pytest.raises(QrError, match="--encoding"):
        jobs_of(tmp_path, TABLE.encode("cp1252"))
    assert jobs_of(tmp_path, TABLE.encode("cp1252"), encoding="cp1252")[1].text == ROWS[1][1]
    with pytest.raises(QrError, match="not an encoding"):
        jobs_of(tmp_path, TABLE, encoding="latin-99")


def test_a_picture_a_text_and_a_folder_serve_every_row(tmp_path):
    found = jobs_of(tmp_path, "text,output\none,\n,b\n", folder=Path("out"), picture=Path("logo.png"), text="two")
    assert found == [Job(Path("logo.png"), "one", None, 2), Job(Path("logo.png"), "two", Path("out/b.png"), 3)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.png,,x.png", "text is empty"),
        (",Hello,x.png", "picture is empty"),
        ("a.png,Hello, world,x.png", "more cells"),
        ('a.png,"Hello,x.png', "stray quote"),
        ("a.png,4.41235E+11,x.png", "spreadsheet"),
        ("a.png,#REF!,x.png", "spreadsheet"),
    ],
)
def test_a_bad_row_says_why_and_costs_no_other(tmp_path, row, cause):
    before, bad, after = jobs_of(tmp_path, f'picture,text,output\na.png,"1\n2",\n{row}\nb.png,"a,b",\n')
    assert (before.problem, after.problem, after.text) == (None, None, "a,b")
    assert (bad.row, after.row) == (3, 4)
    assert cause in bad.problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no headings"),
        ("picture,text\n", "no rows"),
        ("picture,output\na.png,b.png\n", "no column headed text"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\xb5", "CSV UTF-8"),
        ("picture,text\n" + "a.png,x\n" * (MOST_JOBS + 1), "limit"),
    ],
    ids=["empty", "headings", "column", "xlsx", "long"],
)
def test_a_table_that_cannot_be_used_is_refused(tmp_path, content, cause):
    with pytest.raises(QrError, match=cause):
        jobs_of(tmp_path, content)
