"""Reading jobs from a CSV file."""

from pathlib import Path

import pytest

from qrcore import QrError
from qrcore.batch import Job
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
    "longer headings": TABLE.replace("picture,text,output", "Picture file,QR text,File name"),
    "plural headings": TABLE.replace("picture,text,output", "file_names,URLs,Output files"),
    "no headings": TABLE.partition("\n")[2],
    "a title and no headings": "Spring codes\n" + SEMICOLONS.partition("\n")[2],
    "a title that is a heading": "Link\nSource,https://example.com\n" + TABLE,
    "headings again": TABLE.replace("a.png\n", "a.png\npicture,text,output\n"),
    "typed with spaces": 'picture, text, output\ncat.jpg, 007, a.png\nin\\café.jpg, "Olá, ""você""; sim\n2", b.png',
    "in a Markdown fence": f"```csv\n{TABLE}```\n",
    "with only the closing fence": f"{TABLE}```",
    "more columns": 'n,output,text,picture,\n1,a.png,007,cat.jpg,\n2,b.png,"Olá, ""você""; sim\n2",in/café.jpg,\n',
}
SPOILED = [
    "4.41235E+11",
    "#REF!",
    "#N/A",
    "#NV",
    "#WERT!",
    "#CALC!",
    "#DIV/0!",
    "#NAME?",
    "#¿NOMBRE?",
    "#ЗНАЧ!",
    "#\u041d/Д",
]
SPOILED += ["#VALEUR!", "#N/D", "#ERROR!", "#######", "Err:502"]


def jobs_of(tmp_path, content, **options):
    path = tmp_path / "jobs.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_jobs(path, **options))


@pytest.mark.filterwarnings("ignore:These columns")
@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_same_jobs(tmp_path, form):
    found = [(job.picture, job.text, job.output, job.problem) for job in jobs_of(tmp_path, SAVED_AS[form])]
    assert found == [(tmp_path / picture, text, Path(output), None) for picture, text, output in ROWS]


def test_another_encoding_is_asked_for_not_guessed(tmp_path):
    with pytest.raises(QrError, match="--encoding"):
        jobs_of(tmp_path, TABLE.encode("cp1252"))
    assert jobs_of(tmp_path, TABLE.encode("cp1252"), encoding="cp1252")[1].text == ROWS[1][1]
    with pytest.raises(QrError, match="not an encoding"):
        jobs_of(tmp_path, TABLE, encoding="latin-99")


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    for module in ("jobs", "table"):
        monkeypatch.setattr(f"qrcore.batch.{module}.MOST_JOBS", 3)
    assert len(jobs_of(tmp_path, "picture,text\n" + "a.png,x\n\n" * 3)) == 3
    with pytest.raises(QrError, match="more than 3 jobs"):
        jobs_of(tmp_path, "picture,text\n" + "a.png,x\n" * 4)


def test_a_fence_is_no_job_unless_it_is_in_quotes_and_words_below_it_fail(tmp_path):
    table = 'Here it is:\n\n```\ntext\none\n"```"\n"a\n```\nb"\n```\nEnjoy!\n'
    *inside, below = jobs_of(tmp_path, table, picture=Path("owl.png"))
    assert [(job.row, job.text, job.problem) for job in inside] == [
        (5, "one", None),
        (6, "```", None),
        (7, "a\n```\nb", None),
    ]
    assert "closes the table" in below.problem


def test_a_picture_and_a_text_serve_every_row(tmp_path):
    found = jobs_of(tmp_path, "text,output\none,\n,b\n", picture=Path("logo.png"), text="two")
    assert found == [Job(Path("logo.png"), "one", None, 2), Job(Path("logo.png"), "two", Path("b"), 3)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.png,,x.png", "text is empty"),
        (",Hello,x.png", "picture is empty"),
        ("a.png,Hello, world,x.png", "more cells"),
        ('a.png,"Hello,x.png', "stray quote"),
        ("a.png,\u00a0\u200b,x.png", "text is empty"),
        ("a.png,Hello, world", "go on in the next cell"),
        ("a.png,Ada,https://example.com", "output is a link"),
        ("a.png,jobs.png,x.png", "name of a picture"),
        ("a.png,Hello,#REF!", "spreadsheet"),
        *((f"a.png,{cell},x.png", "spreadsheet") for cell in SPOILED),
    ],
)
def test_a_bad_row_says_why_and_costs_no_other(tmp_path, row, cause):
    (tmp_path / "jobs.png").touch()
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
        ("picture,url,text\na.png,https://example.com,Menu\n", "columns 'url' and 'text'"),
        ("Image,Photo,text\na.png,b.png,x\n", "columns 'Image' and 'Photo'"),
        ("picture,text,text\na.png,x,y\n", "columns 'text' and 'text'"),
        ("Photo file,Name,Website\na.png,Ada,https://example.com\n", "'Photo file', 'Name', 'Website'"),
        ("Staff\n\nBild;Adresse\na.png;https://example.com\n", "'Bild', 'Adresse'"),
        ("Photo,Name,Website\na.png,Ada,https://example.com\n", "no column headed text.*'Name', 'Website'"),
        ("a.png,one\npicture,text\nz.png,two\n", "Row 1 .* looks like a job"),
        (",Photo file,Website\n0,a.png,https://example.com\n", "'Photo file', 'Website'"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\xb5", "CSV UTF-8"),
        ("picture,text\na.png," + "x" * 1_000_000, "limit"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_table_that_cannot_be_used_is_refused(tmp_path, content, cause):
    with pytest.raises(QrError, match=cause):
        jobs_of(tmp_path, content)


@pytest.mark.parametrize("word", ["link", "text", "photo", "out"])
def test_a_cell_that_spells_a_heading_is_not_taken_for_one(tmp_path, word):
    rows = [(",https://example.com/0", "first"), ("cat.jpg,https://example.com/1", word), (f"cat.jpg,{word}", "last")]
    found = jobs_of(tmp_path, "\n".join(map(",".join, rows)), picture=Path("owl.png"))
    assert [(job.row, job.picture.name, job.text, str(job.output), job.problem) for job in found] == [
        (1, "owl.png", "https://example.com/0", "first", None),
        (2, "cat.jpg", "https://example.com/1", word, None),
        (3, "cat.jpg", word, "last", None),
    ]


@pytest.mark.parametrize("first_line", ["sep=;", '"sep=;"', "\ufeffSEP=;"])
def test_a_declared_separator_holds_for_one_column(tmp_path, first_line):
    found = jobs_of(tmp_path, f"{first_line}\r\ntext\r\nHello, world\r\na|b\r\n", picture=Path("owl.png"))
    assert [(job.row, job.text, job.problem) for job in found] == [(2, "Hello, world", None), (3, "a|b", None)]


@pytest.mark.parametrize(
    "text", ["#1", "#FF8800", "#NYC", "#summer!", "#SALE!", "#WHY?", "*#06#", "example.com/logo.png", "1E5"]
)
def test_an_unusual_text_is_not_taken_for_a_mistake(tmp_path, text):
    [job] = jobs_of(tmp_path, f"a.png,{text}\n")
    assert (job.text, job.problem) == (text, None)


def test_a_caption_column_is_read(tmp_path):
    found = jobs_of(tmp_path, "Caption;URL\n Table 1 ;https://example.com/1\n;x\n", picture=Path("owl.png"))
    assert [(job.caption, job.text) for job in found] == [("Table 1", "https://example.com/1"), (None, "x")]


@pytest.mark.parametrize(
    "content", ["hello,one\nlink,two\nbye,three\n", "https://example.com\nlink\nbye\n", "hello\nlink\nbye\n"]
)
def test_rows_above_a_word_that_spells_a_heading_never_vanish(tmp_path, content):
    with pytest.raises(QrError, match=r"Row 1 .* looks like a job"):
        jobs_of(tmp_path, content, picture=Path("owl.png"))


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("Spring\nurl\nhttps://a.org\nurl\nhttps://b.org\n", ["https://a.org", "https://b.org"]),
        ("text\nWIFI:S:Cafe;P:a;;\nHello; world\n", ["WIFI:S:Cafe;P:a;;", "Hello; world"]),
        ("Links\nurl\nhttps://a.org\n", ["https://a.org"]),
        ("Spring\n\ntext\nhello\nbye\n", ["hello", "bye"]),
        ("https://a.org/1.png\n\nhttps://b.org/?at=1\n", ["https://a.org/1.png", "https://b.org/?at=1"]),
    ],
)
def test_one_column_may_have_a_title_or_be_a_bare_list_of_links(tmp_path, content, texts):
    found = jobs_of(tmp_path, content, picture=Path("owl.png"))
    assert [(job.text, job.problem) for job in found] == [(text, None) for text in texts]


@pytest.mark.parametrize("content", ["https://a.org,one\nhttps://b.org,two\n", "https://a.org;one\n"])
def test_a_second_column_never_becomes_part_of_a_link(tmp_path, content):
    with pytest.raises(QrError, match="write text above"):
        jobs_of(tmp_path, content, picture=Path("owl.png"))


def test_a_word_that_repeats_the_only_heading_does_not_vanish(tmp_path):
    _, repeat, _ = jobs_of(tmp_path, "text\naudio\ntext\nvideo\n", picture=Path("owl.png"))
    assert "repeats the heading" in repeat.problem
    assert jobs_of(tmp_path, "link\naudio\ntext\n", picture=Path("owl.png"))[1].text == "text"


@pytest.mark.parametrize(
    ("separator", "text"),
    [
        (",", "https://maps.example.com/?q=48.85,2.35"),
        (",", "https://maps.example.com/@-33.86,-151.2,17z"),
        (",", "https://maps.example.com/?q=48.85,48.8"),
        (",", "https://example.com/?q=Paris,France&zoom=3"),
        (",", "https://example.com/?q=Paris,+France"),
        (",", "https://example.com/wiki/Paris,_Texas"),
        (",", "https://maps.example.com/?q=52.5,13"),
        (",", "sms:+4412345,+4467890"),
        (",", "geo:48,2"),
        (",", "geo:2.35,2.35"),
        (",", "geo:48.85, 2.35"),
        (",", "mailto:ada@example.com,bob@example.com"),
        (",", "WIFI:T:WPA;S:Cafe;P:secret,secret;;"),
        (",", "WIFI:T:WPA;P:secret;S:Cafe\\, bar;;"),
        (",", "WIFI:S:Cafe;P:secret\\;,secret;;"),
        (",", "MECARD:N:Doe,John;;"),
        (";", "https://example.com/page;session=1"),
        (";", "geo:48.85,2.35;u=35"),
        (";", "WIFI:S:Cafe;P:secret;;"),
        (";", "wifi:P:secret;S:Cafe;;"),
        (";", "WIFI:S:Cafe;;"),
    ],
)
@pytest.mark.parametrize("following", ["caption", "output", "notes"])
@pytest.mark.filterwarnings("ignore:These columns")
def test_a_text_that_the_next_cell_completes_needs_quotes(tmp_path, separator, text, following):
    table = f'url{separator}{following}\n{text}\n"{text}"{separator}a\n'
    cut, quoted = jobs_of(tmp_path, table, picture=Path("owl.png"))
    assert "Put quotes around" in cut.problem
    assert "secret" not in repr(cut)
    assert (quoted.text, quoted.problem) == (text, None)


@pytest.mark.parametrize(
    "row",
    [
        "https://example.com/table/7,7",
        "https://example.com/?table=7,7",
        "https://example.com/?id=1041,12",
        "https://example.com/room/2.1,2.1",
        "https://example.com/room/2.1,2.1.png",
        "https://example.com/wine,4.50",
        "https://example.com/?page=faq,Q&A",
        "https://example.com/menu,https://example.com/?menu=1",
        "https://example.com/call,+4420794600",
        '"https://example.com/?price=4.50",3.99',
        "mailto:ada@example.com,ada@example.com",
        "tel:+4420794600,Call us",
        "WIFI:T:WPA;S:Cafe;P:secret;;,Guest Wi-Fi",
        "WIFI:T:WPA;S:Cafe;P:secret,",
        "WiFi: ask at the bar,Guests",
        "Version 1.2,3.4",
    ],
)
def test_an_ordinary_row_needs_no_quotes(tmp_path, row):
    [job] = jobs_of(tmp_path, f"url,caption\n{row}\n", picture=Path("owl.png"))
    assert (job.text, job.problem) == (row.partition(",")[0].strip('"'), None)


@pytest.mark.parametrize(
    "table",
    [
        "WIFI:T:WPA;S:Cafe;P:secret;;\n",
        "Cafe,WIFI:T:WPA;S:Cafe;P:secret;;\n",
        "Cafe;WIFI:T:WPA;S:Cafe;P:secret;;\n",
        "a.png;WIFI:S:Cafe;P:secret;;\n",
        "text,output\nCafe,WIFI:S:Cafe;P:secret;;\n",
        "text,picture\nCafe,WIFI:S:Cafe;P:secret;;\n",
        "text,output\nCafe,https://ada:secret@example.com\n",
        "text;caption;output\nCafe;WIFI:S:Cafe;P:secret;;\n",
    ],
)
def test_a_password_in_the_wrong_place_is_not_shown(tmp_path, table):
    try:
        [job] = jobs_of(tmp_path, table, picture=Path("owl.png"))
    except QrError as error:
        assert "secret" not in str(error)
    else:
        assert job.problem and "secret" not in repr(job)


def test_columns_that_are_ignored_are_named(tmp_path):
    table = ",URL,Captions,File name,Photo credit,\n0,https://example.com,Menu,menu,Ada,\n"
    with pytest.warns(UserWarning, match=r"ignored: 'column 1', 'Photo credit'\."):
        [job] = jobs_of(tmp_path, table, picture=Path("owl.png"))
    assert job == Job(Path("owl.png"), "https://example.com", Path("menu"), 2, caption="Menu")
