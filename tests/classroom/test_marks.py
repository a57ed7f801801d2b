"""Marks filled into Moodle's worksheet and Canvas's gradebook export."""

import csv
import io
import json
import shutil
import zipfile

import pytest

from epigap.classroom import table as tables
from epigap.cli import main
from tests.classroom.course import RIGHT, grade, make, save

MOODLE = """\
Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 502,student_b,"Submitted, late",,10.00,-,
Participant 501,student_a,Submitted,,10.00,-,
Participant 503,student_c,Submitted,,10.00,-,Seen
Participant 504,student_d,No submission,,10.00,-,
"""
CANVAS = """\
Student,ID,SIS User ID,Section,Week 1 (77),Week 2 (78),Current Score
,,,,Manual Posting,,
    Points Possible,,,,5.00,15.00,(read only)
"b, student",112,007,Mon,,3.00,20.00
"a, student",111,008,Mon,,EX,
"c, student",113,009,Mon,,,
"""
WEEK_1 = ("--column", "Week 1")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Really graded, from each platform: out of 5, student_a has 4.5 and student_b has 1."""
    folder = tmp_path_factory.mktemp("course")
    notebook = make(folder, 3)
    forms = {
        "moodle": "student_{}_50{}_assignsubmission_file/sums.ipynb",
        "canvas": "student{}_11{}_9001_sums.ipynb",
    }
    for platform, form in forms.items():
        with zipfile.ZipFile(folder / f"{platform}.zip", "w") as archive:
            for i, (letter, answer) in enumerate(
                {"a": RIGHT, "b": "add = abs", "c": RIGHT}.items()
            ):
                notebook["cells"][1]["source"] = answer
                archive.writestr(form.format(letter, i + 1), json.dumps(notebook))
        rows = grade(folder, source=f"{platform}.zip")
        rows[0] |= {"manual_score": "2.5", "comment": "Good"}
        rows[1] |= {"manual_score": "1"}
        save(folder, rows)
        shutil.copytree(folder / "out", folder / platform)
        for made in ("grades.csv", "marked/uploads.json"):
            (folder / "out" / made).unlink()
        for made in ("feedback", "returns"):
            shutil.rmtree(folder / "out" / made)
    return folder


class Teacher:
    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys
        self.filled = folder / "out/returns/sums/export-filled.csv"

    def edit(self, *changes):
        """The changes to each row of grades.csv, in order."""
        with (self.folder / "out/grades.csv").open(encoding="utf-8", newline="") as table:
            rows = list(csv.DictReader(table))
        for row, change in zip(rows, changes, strict=False):
            row |= change
        save(self.folder, rows)

    def rename(self, *names):
        """As if the download had had these students and Moodle numbers."""
        self.edit(
            *(
                {
                    "student": name,
                    "page": f"feedback/{name}/sums.html",
                    "platform_id": f"Moodle {n}",
                }
                for name, n in names
            )
        )

    def run(self, export, *options, status=0):
        content = export if isinstance(export, bytes) else export.encode()
        (path := self.folder / "export.csv").write_bytes(content)
        words = ["marks", str(path), "--out", str(self.folder / "out"), "--assignment", "sums"]
        assert main([*words, *options]) == status
        assert path.read_bytes() == content
        self.said = "".join(self.capsys.readouterr())
        return self.filled.read_bytes().decode() if self.filled.exists() else None

    def column(self, heading, export, *options):
        return [row[heading] for row in csv.DictReader(io.StringIO(self.run(export, *options)))]


@pytest.fixture
def moodle(course, tmp_path, capsys):
    shutil.copytree(course / "moodle", tmp_path / "out")
    return Teacher(tmp_path, capsys)


@pytest.fixture
def canvas(course, tmp_path, capsys):
    shutil.copytree(course / "canvas", tmp_path / "out")
    return Teacher(tmp_path, capsys)


def test_moodle_gets_scaled_marks_and_comments(moodle):
    expected = MOODLE.replace('late",,', 'late",2.00,')
    expected = expected.replace("a,Submitted,,10.00,-,", "a,Submitted,9.00,10.00,-,Good")
    assert moodle.run(MOODLE) == expected
    assert "out of 5 to marks out of 10" in moodle.said
    assert "student_c (Participant 503) is not yet marked" in moodle.said
    assert "student_d (Participant 504) has no match" in moodle.said
    assert "2 of 4 marks" in moodle.said


@pytest.mark.parametrize("column", ["Week 1", "week 1 (77)"])
def test_canvas_gets_one_column(canvas, column):
    expected = CANVAS.replace("007,Mon,", "007,Mon,1.00").replace("008,Mon,", "008,Mon,4.50")
    assert canvas.run(CANVAS, "--column", column) == expected
    assert "Scaled" not in canvas.said


def test_excused_stays_and_a_replaced_mark_is_named(canvas):
    canvas.edit({}, {"manual_score": "2"})
    assert canvas.run(CANVAS, "--column", "Week 2") == CANVAS.replace("3.00", "6.00")
    assert "a, student (id 111) is excused" in canvas.said
    assert "b, student (id 112) had 3.00, and now has 6.00" in canvas.said


def test_separator_byte_order_mark_and_decimal_mark_are_kept(canvas):
    export = "\ufeffLastName;FirstName;ID;Section;sums (77);A, b, c, d, e, f, g (78)\r\n"
    export += "    Points Possible;;;;15,00;1,00\r\na;stüdent;111;Mon;{};0,50\r\n"
    assert canvas.run(export.format("")) == export.format("13,50").replace("\r", "")
    assert "Not matched: studentb (id 112)" in canvas.said


def test_another_language_needs_its_headings(moodle):
    export = 'ID,Name,Bewertung,Bestwertung,Kommentar\nTeilnehmer/in501,student_a,{},"5,00",{}\n'
    assert moodle.run(export.format("", ""), status=2) is None
    assert "--headings" in moodle.said
    headings = "Identifier=ID, grade=Bewertung, Maximum Grade=Bestwertung"
    assert moodle.run(export.format("", ""), "--headings", headings) == export.format('"4,50"', "")
    assert "comments are left out" in moodle.said
    filled = moodle.run(
        export.format("", ""), "--headings", f"{headings},Feedback comments=Kommentar"
    )
    assert filled == export.format('"4,50"', "Good")


def test_a_number_counts_only_with_its_name(moodle):
    assert moodle.column("Grade", MOODLE.replace("student_a", "student_e")) == ["2.00", "", "", ""]
    assert "Not matched: student_a" in moodle.said


def test_namesakes_and_blind_marking_go_by_number(moodle):
    moodle.rename(("student_a (501)", 501), ("student_a (502)", 502))
    assert moodle.column("Grade", MOODLE.replace("student_b", "student_a"))[:2] == ["2.00", "9.00"]
    moodle.rename(("Participant (501)", 501), ("Participant (502)", 502))
    blind = "Identifier,Grade,Maximum Grade\nParticipant 502,,5\nParticipant 501,,5\n"
    assert moodle.column("Grade", blind) == ["1.00", "4.50"]


def test_members_get_their_groups_mark_whatever_their_number(moodle):
    moodle.rename(("Team A", 31), ("Team B", 32))
    export = "Identifier,Group,Grade,Maximum Grade\nParticipant 31,Team B,,5\n"
    export += "Participant 32,Team A,,5\nParticipant 33,Team A,,5\nParticipant 34,Team C,,5\n"
    assert moodle.column("Grade", export) == ["1.00", "4.50", "4.50", ""]
    assert "right worksheet" in moodle.said
    assert moodle.column("Grade", export.replace("Team C", "Team_B")) == ["", "4.50", "4.50", ""]


def test_two_rows_with_one_id_give_no_mark(canvas):
    canvas.edit({}, {"platform_id": "Canvas 111"})
    assert canvas.run(CANVAS, *WEEK_1) == CANVAS
    assert "could be studenta (id 111) or studentb (id 112)" in canvas.said


@pytest.mark.parametrize(
    ("change", "mark"),
    [
        ({"manual_score": "4"}, ""),
        ({"score": ""}, ""),
        ({"score": "1"}, "7.00"),
        ({"manual_score": "0"}, "4.00"),
        ({"manual_score": "", "manual_max": "0"}, "10.00"),
        ({"manual_score": "", "manual_max": "0", "score": "0", "release": ""}, ""),
    ],
)
def test_only_a_finished_mark_is_filled_in(moodle, change, mark):
    moodle.edit(change)
    assert moodle.column("Grade", MOODLE)[1] == mark


def test_a_comment_stays_text(moodle):
    moodle.edit({"comment": "=1 if p<q\nand <b>"})
    assert moodle.column("Feedback comments", MOODLE)[1] == "&#61;1 if p&lt;q<br>and &lt;b&gt;"


def test_an_edited_copy_is_never_overwritten_and_grading_leaves_it(moodle, course):
    edited = moodle.run(MOODLE).replace("9.00", "9.50")
    moodle.filled.write_bytes(edited.encode())
    grade(moodle.folder, source=course / "moodle.zip")
    assert moodle.run(MOODLE, status=2) == edited
    assert "was edited" in moodle.said


@pytest.mark.parametrize(
    ("export", "options", "cause"),
    [
        (MOODLE.replace("Participant 5", "Participant 6"), (), "another assignment's worksheet"),
        (MOODLE.replace("Maximum Grade", "Scale"), (), "graded in points"),
        (MOODLE.replace("Status", "Grade"), (), "2 columns are headed 'Grade'"),
        (MOODLE.replace("10.00", "1.000"), (), "the maximum is '1.000'"),
        (MOODLE.replace('"', ""), ("--headings", "Grade=Status,Group=Status"), "two meanings"),
        (MOODLE.replace("Seen", "Seen, good"), (), "row 4 has more cells"),
        (MOODLE.replace("Seen", '"Seen'), (), "is not CSV"),
        (MOODLE.encode("utf-16"), (), "UTF-8"),
        (MOODLE, ("--headings", "Mark=Note"), "write pairs such as"),
        (MOODLE, ("--assignment", "sum"), "did you mean 'sums'"),
        (MOODLE, WEEK_1, "is for Canvas"),
        (CANVAS, (), "'Week 1 (77)', 'Week 2 (78)'"),
        (CANVAS.replace("Week 2", "Week 1"), WEEK_1, "2 columns are called"),
        (CANVAS.replace("Points Possible", ""), WEEK_1, "Points Possible"),
        (CANVAS.replace(",11", ",50"), WEEK_1, "nobody in it"),
        ("", (), "empty"),
    ],
    ids=range(16),
)
def test_refusals_name_the_cause_and_write_nothing(moodle, export, options, cause):
    assert moodle.run(export, *options, status=2) is None
    assert cause in moodle.said


def test_an_export_past_the_limit_is_refused(moodle, monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES", 2000)
    assert moodle.run(MOODLE * 10, status=2) is None
    assert "export.csv: it is over the limit of 2,000 bytes" in moodle.said
