"""Marks filled into Moodle's worksheet and Canvas's gradebook export."""

import csv
import io
import json
import shutil
import zipfile

import pytest

from epigap.classroom.course import table as tables
from epigap.cli import main
from tests.classroom.course import RIGHT, grade, hand_in, make, save, skip_probe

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


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    skip_probe(monkeypatch)


class Teacher:
    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys
        self.filled = folder / "out/returns/sums/export-filled.csv"

    def rows(self):
        with (self.folder / "out/grades.csv").open(encoding="utf-8", newline="") as table:
            return list(csv.DictReader(table))

    def edit(self, *changes):
        """The changes to each row of grades.csv, in order."""
        rows = self.rows()
        for row, change in zip(rows, changes, strict=False):
            row |= change
        save(self.folder, rows)

    def add(self, **cells):
        rows = self.rows()
        save(self.folder, [*rows, dict.fromkeys(rows[0], "") | {"assignment": "sums"} | cells])

    def grade_emailed(self, student, *options):
        notebook = json.loads((self.folder / "out/release/sums/sums.ipynb").read_bytes())
        hand_in(self.folder, student, notebook)
        return grade(self.folder, *options)

    def rename(self, *names):
        """As if the download had had these students and Moodle numbers."""
        self.edit(
            *(
                {
                    "student": name,
                    "page": f"feedback/{name}/sums.html",
                    "platform_id": f"Moodle {n}",
                    "returned_as": f"{name}_{n}_assignsubmission_file/sums_feedback.html",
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
        """By each row's number on the platform."""
        rows = csv.DictReader(io.StringIO(self.run(export, *options)))
        ids = (
            (row.get("ID") or row["Identifier"].split()[1], row)
            for row in rows
            if row.get("ID") != ""
        )
        return {int(id): row[heading] for id, row in ids}

    def marks(self, export=MOODLE):
        return self.column("Grade", export)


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
    assert moodle.run(MOODLE) == expected.partition("Participant 503")[0]
    assert "Allow updating records" in moodle.said
    assert "out of 5 to marks out of 10" in moodle.said
    assert "503) is not yet marked" in moodle.said
    assert "504) has no row" in moodle.said
    assert "2 of 4 marks" in moodle.said


@pytest.mark.parametrize("column", ["Week 1", "week 1 (77)"])
def test_canvas_gets_one_column(canvas, column):
    assert canvas.run(CANVAS, "--column", column).splitlines() == [
        "Student,ID,SIS User ID,Section,Week 1 (77)",
        "    Points Possible,,,,5.00",
        '"b, student",112,007,Mon,1.00',
        '"a, student",111,008,Mon,4.50',
    ]
    assert "Scaled" not in canvas.said


def test_excused_stays_and_a_replaced_mark_is_named(canvas):
    canvas.edit({}, {"manual_score": "2"})
    assert canvas.column("Week 2 (78)", CANVAS, "--column", "Week 2") == {112: "6.00"}
    assert "a, student (id 111) is excused" in canvas.said
    assert "b, student (id 112) had 3.00, and now has 6.00" in canvas.said


def test_separator_byte_order_mark_and_decimal_mark_are_kept(canvas):
    export = "\ufeffLastName;FirstName;ID;Section;sums (77);A, b, c, d, e, f, g (78)\r\n"
    export += "    Points Possible;;;;15,00;1,00\r\na;stüdent;111;Mon;;0,50\r\n"
    assert canvas.run(export).splitlines() == [
        "\ufeffLastName;FirstName;ID;Section;sums (77)",
        "    Points Possible;;;;15,00",
        "a;stüdent;111;Mon;13,50",
    ]
    assert "Not sent: studentb (id 112)" in canvas.said


@pytest.mark.parametrize(
    ("maximum", "mark"),
    [
        ("100.000", "90.00"),
        ("5,000", "4,50"),
        ("1,200.00", "1080.00"),
        ("1.200,00", "1080,00"),
        ("1\u202f200,00", "1080,00"),
        ("1200", "1080.00"),
    ],
)
def test_a_maximum_as_the_platforms_write_it(moodle, maximum, mark):
    assert moodle.marks(MOODLE.replace("10.00", f'"{maximum}"'))[501] == mark


@pytest.mark.parametrize(
    ("heading", "yes", "no", "headings"),
    [
        ("Grade can be changed", "Yes", "No", ""),
        (
            "Änderbar",
            "Ja",
            "Nein",
            "Grade can be changed=Änderbar, No=Nein, Feedback comments=none",
        ),
    ],
)
def test_a_locked_row_is_named(moodle, heading, yes, no, headings):
    export = f"Identifier,Full name,Grade,Maximum Grade,{heading}\n"
    export += f"Participant 501,student_a,,5,{no}\nParticipant 502,student_b,,5,{yes}\n"
    assert moodle.column("Grade", export, "--headings", headings) == {502: "1.00"}
    assert "student_a (Participant 501) is locked" in moodle.said


@pytest.mark.parametrize(
    ("student", "options"), [("student_b", ()), ("student_a", ("--timeout", "9"))]
)
def test_an_older_sheet_saved_over_a_later_run_sends_no_mark(moodle, student, options):
    moodle.grade_emailed("student_a")
    older = moodle.rows()
    moodle.grade_emailed(student, *options)
    save(moodle.folder, older)
    assert list(moodle.marks()) == [501 if student == "student_b" else 502]
    assert "has lost their latest work" in moodle.said


@pytest.mark.parametrize("is_saved_over", [False, True])
def test_a_mark_given_to_earlier_work_waits_for_the_teacher(moodle, is_saved_over):
    older = moodle.rows()
    moodle.grade_emailed("student_b")
    if is_saved_over:
        save(moodle.folder, older)
        moodle.grade_emailed("student_b")
    assert moodle.marks() == {501: "9.00"}
    assert "502) has work that changed" in moodle.said
    moodle.edit({}, {"problem": "", "manual_score": "2"})
    assert moodle.marks() == {501: "9.00", 502: "8.00"}


def test_emailed_work_under_another_name_holds_back_the_mark_that_it_replaces(moodle):
    moodle.grade_emailed("Bea")
    assert moodle.run(MOODLE, status=2) is None
    assert "may be in them: Bea" in moodle.said
    moodle.edit({}, {}, {}, {"platform_id": "502", "manual_score": "3"})
    assert moodle.marks() == {501: "9.00"}
    assert "could be Bea or student_b" in moodle.said
    save(moodle.folder, [row for row in moodle.rows() if row["student"] != "student_b"])
    assert moodle.marks() == {501: "9.00", 502: "10.00"}
    assert "student_b (Participant 502) gets the mark of Bea" in moodle.said


@pytest.mark.parametrize(
    "typed", ["504", " 504.0", "Moodle 504", "moodle504", "Participant 504", "Teilnehmer/in504"]
)
def test_a_row_added_by_hand_is_whoever_its_id_says(moodle, typed):
    moodle.add(student="Dee", score="1", manual_score="2", platform_id=typed)
    assert moodle.marks()[504] == "6.00"


@pytest.mark.parametrize(
    "typed", ["", "Other 504", "Canvas 504", "Moodle Qx504", "5o4", "504, 505"]
)
def test_a_row_with_no_number_of_this_platform_must_be_settled(moodle, typed):
    moodle.add(student="Dee", score="1", manual_score="2", platform_id=typed)
    assert moodle.run(MOODLE, status=2) is None
    moodle.edit({}, {}, {}, {"platform_id": "None"})
    assert moodle.marks() == {501: "9.00", 502: "2.00"}
    assert "Dee" not in moodle.said


def test_none_outlasts_grading_and_holds_back_even_a_group(moodle, course):
    moodle.edit({"platform_id": "none"})
    grade(moodle.folder, source=course / "moodle.zip")
    export = "Identifier,Group,Grade,Maximum Grade\n"
    export += "Participant 1,student_a,,5\nParticipant 2,student_b,,5\n"
    assert moodle.marks(export) == {2: "1.00"}


def test_a_canvas_download_graded_with_names(canvas, course):
    (canvas.folder / "out/grades.csv").unlink()
    names = ("--names", r"(?P<name>[a-z]+)_(?P<id>\d+)_.*")
    grade(canvas.folder, *names, source=course / "canvas.zip")
    assert canvas.run(CANVAS, *WEEK_1, status=2) is None
    canvas.edit(*({"platform_id": id, "manual_score": "1"} for id in ("111", "Canvas 112", "-")))
    assert len(grade(canvas.folder, *names, source=course / "canvas.zip")) == 3
    assert canvas.column("Week 1 (77)", CANVAS, *WEEK_1) == {111: "3.00", 112: "1.00"}


def test_another_language_needs_its_headings(moodle):
    export = 'ID,Name,Bewertung,Bestwertung,Kommentar\nTeilnehmer/in501,student_a,{},"5,00",{}\n'
    assert moodle.run(export.format("", ""), status=2) is None
    assert "--headings" in moodle.said
    headings = "Identifier=ID, grade=Bewertung, Maximum Grade=Bestwertung"
    moodle.run(export.format("", ""), "--headings", headings, status=2)
    assert "Feedback comments=" in moodle.said
    filled = moodle.run(
        export.format("", ""), "--headings", f"{headings},Feedback comments=Kommentar"
    )
    assert filled == export.format('"4,50"', "Good")


def test_a_number_counts_only_with_its_name(moodle):
    renamed = MOODLE.replace("student_a", "student_e")
    assert moodle.marks(renamed) == {502: "2.00"}
    assert "has the number of student_a, but another name" in moodle.said
    moodle.edit({"platform_id": "501"})
    assert moodle.marks(renamed) == {501: "9.00", 502: "2.00"}


def test_the_number_of_an_empty_folder_counts_only_with_its_name(moodle):
    (moodle.folder / "in/Team D_504_assignsubmission_file").mkdir(parents=True)
    grade(moodle.folder)
    for stored in ({}, {"returned_as": "Team D/sums.html"}):  # as earlier releases had it
        moodle.edit({}, {}, {}, {"manual_score": "0"} | stored)
        assert 504 not in moodle.marks()


def test_namesakes_and_blind_marking_go_by_number(moodle):
    moodle.rename(("student_a (501)", 501), ("student_a (502)", 502))
    assert moodle.marks(MOODLE.replace("student_b", "student_a")) == {501: "9.00", 502: "2.00"}
    moodle.rename(("Participant (501)", 501), ("Participant (502)", 502))
    blind = "Identifier,Grade,Maximum Grade\nParticipant 502,,5\nParticipant 501,,5\n"
    assert moodle.marks(blind) == {501: "4.50", 502: "1.00"}


def test_members_get_their_groups_mark_whatever_their_number(moodle):
    moodle.rename(("Team A", 31), ("Team B", 32))
    export = "Identifier,Group,Grade,Maximum Grade\nParticipant 31,Team B,,5\n"
    export += "Participant 32,Team A,,5\nParticipant 33,Team A,,5\nParticipant 34,Team C,,5\n"
    assert moodle.marks(export) == {31: "1.00", 32: "4.50", 33: "4.50"}
    assert "right worksheet" in moodle.said
    assert moodle.marks(export.replace("Team C", "Team_B")) == {32: "4.50", 33: "4.50"}


def test_two_rows_with_one_id_give_no_mark(canvas):
    canvas.edit({}, {"platform_id": "Canvas 111"})
    assert canvas.column("Week 1 (77)", CANVAS, *WEEK_1) == {}
    assert "could be studenta (id 111) or studentb (id 112)" in canvas.said


@pytest.mark.parametrize(
    ("change", "mark"),
    [
        ({"manual_score": "4"}, ""),
        ({"score": ""}, ""),
        ({"score": "1"}, "7.00"),
        ({"manual_score": "0"}, "4.00"),
        ({"manual_score": "", "manual_max": "0"}, "10.00"),
        (
            {"manual_score": "", "manual_max": "0", "score": "0", "auto_score": "0", "release": ""},
            "",
        ),
    ],
)
def test_only_a_finished_mark_is_filled_in(moodle, change, mark):
    moodle.edit(change)
    assert moodle.marks().get(501, "") == mark


def test_a_0_in_a_row_added_by_hand_is_sent_if_nothing_is_marked_by_hand(moodle):
    moodle.edit(*[{"manual_score": "", "manual_max": "0"}] * 3)
    moodle.add(student="Dee", score="0", platform_id="504")
    assert moodle.marks()[504] == "0.00"


@pytest.mark.parametrize(("ours", "theirs"), [("", ""), ("", "Seen"), ("Good", "Good")])
def test_moodle_gets_no_column_of_comments_unless_one_is_new(moodle, ours, theirs):
    moodle.edit({"comment": ours}, {}, {"comment": "For a student who is left out"})
    export = MOODLE.replace("a,Submitted,,10.00,-,", f"a,Submitted,,10.00,-,{theirs}")
    assert moodle.run(export).splitlines() == [
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)",
        'Participant 502,student_b,"Submitted, late",2.00,10.00,-',
        "Participant 501,student_a,Submitted,9.00,10.00,-",
    ]
    assert "comment" not in moodle.said


def test_the_teacher_is_told_which_comments_an_upload_replaces(moodle):
    export = MOODLE.replace("-,\n", "-,Old\n")
    assert moodle.column("Feedback comments", export) == {501: "Good", 502: "Old"}
    assert "student_a (Participant 501) had another comment" in moodle.said
    assert "typed in Moodle since" in moodle.said


def test_a_comment_stays_text(moodle):
    moodle.edit({"comment": "=1 if p<q\nand <b>"})
    assert moodle.column("Feedback comments", MOODLE)[501] == "&#61;1 if p&lt;q<br>and &lt;b&gt;"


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
        (MOODLE.replace("10.00", "1.000.00"), (), "the maximum is '1.000.00'"),
        (CANVAS.replace(",5.00", ',"1,200"'), WEEK_1, "may be in thousands"),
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
        (CANVAS.replace(",11", ",50"), WEEK_1, "no Canvas number"),
        ("", (), "empty"),
    ],
    ids=range(17),
)
def test_refusals_name_the_cause_and_write_nothing(moodle, export, options, cause):
    assert moodle.run(export, *options, status=2) is None
    assert cause in moodle.said


def test_an_export_past_the_limit_is_refused(moodle, monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES", 2000)
    assert moodle.run(MOODLE * 10, status=2) is None
    assert "limit of 2,000 bytes" in moodle.said
