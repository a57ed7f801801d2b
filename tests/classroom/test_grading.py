"""Whose row is whose, and what grading again keeps. The tests share a few runs."""

import csv
import json
import re
import shutil
import zipfile
from urllib.parse import unquote, urlsplit

import pytest

from epigap.classroom.course import record
from epigap.classroom.course.sheet import Sheet
from epigap.classroom.grade import download
from epigap.cli import main
from epigap.runner.notebooks import NOTEBOOKS
from tests.classroom.course import (
    RIGHT,
    by_student,
    grade,
    make,
    page_of,
    save,
    skip_probe,
    write_source,
)
from tests.helpers import snapshot


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    write_source(folder, name="more")
    make(folder, 3)
    copies = {
        path.stem: json.loads(path.read_bytes()) for path in folder.glob("out/release/*/*.ipynb")
    }
    (folder / "sources/more.ipynb").unlink()

    def work(name, answer):
        notebook = json.loads(json.dumps(copies[name]))
        notebook["cells"][1]["source"] = answer or notebook["cells"][1]["source"]
        return json.dumps(notebook)

    return folder, {
        "right": work("sums", RIGHT),
        "wrong": work("sums", "add = abs"),
        "blank": work("sums", ""),
        "more": work("more", RIGHT),
        "other seed": json.dumps(make(folder, 4)),
    }


@pytest.fixture
def graded(course, tmp_path, monkeypatch):
    """Grades a download of {name: kind of work}. The tests share their runs."""
    folder, works = course
    skip_probe(monkeypatch)
    shutil.copytree(folder / "out", tmp_path / "out")

    def run(files, *options, name="week 1.zip", status=0):
        with zipfile.ZipFile(packed := (tmp_path / name).with_suffix(".zip"), "w") as archive:
            for path, kind in files.items():
                archive.writestr(path, works.get(kind, kind))
        if name != packed.name:
            shutil.unpack_archive(packed, tmp_path / name)
        before = snapshot(tmp_path / name), packed.read_bytes()
        if status:  # a refusal changes nothing
            course_before = snapshot(tmp_path / "out")
            command = ["grade", str(tmp_path / name), "--out", str(tmp_path / "out"), *options]
            assert (main(command), snapshot(tmp_path / "out")) == (status, course_before)
            return None
        rows = grade(tmp_path, *options, source=name)
        assert (snapshot(tmp_path / name), packed.read_bytes()) == before
        (shared := folder / "out/marked").mkdir(exist_ok=True)
        for path in tmp_path.glob("out/marked/r*.json"):
            shutil.copy(path, shared)
        return rows

    return run


def scores(rows):
    return {(row["student"], row["assignment"]): row["score"] for row in rows}


def returned(folder):
    with zipfile.ZipFile(folder / "out/returns/sums/submissions.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize(
    ("name", "wrapper", "joint"),
    [("week 1.zip", "", "/"), ("week 1", "Course-Week 1-88/", "_/"), ("week 1.zip", "", "_")],
)
def test_moodle(graded, tmp_path, name, wrapper, joint):
    files = {
        f"Stüdent A_11_assignsubmission_file{joint}final (2).ipynb": "right",
        f"Student B_12_assignsubmission_file{joint}more.ipynb": "wrong",
        f"Student B_13_assignsubmission_file{joint}sums.ipynb": "blank",
        f"Student B_13_assignsubmission_file{joint}done.ipynb": "right",
        f"Student C_14_assignsubmission_file{joint}essay.pdf": "%PDF",
        f"Student D_15_assignsubmission_file{joint}x.ipynb": "{",
        ".ipynb_checkpoints/Student E_16_assignsubmission_file_x.ipynb": "right",
    }
    files = {wrapper + path: kind for path, kind in files.items()}
    rows = graded(files | {f"__MACOSX/{path}": "junk" for path in files}, name=name)
    assert {row["assignment"] for row in rows} == {"sums"}
    rows = by_student(rows)
    assert {student: row["score"] for student, row in rows.items()} == {
        "Stüdent A": "2",
        "Student B (12)": "0",
        "Student B (13)": "2",
        "Student C": "0",
        "Student D": "0",
    }
    assert rows["Stüdent A"]["problem"] == ""
    assert "done.ipynb, and not" in rows["Student B (13)"]["problem"]
    assert "essay.pdf" in rows["Student C"]["problem"]
    assert "corrupt" in rows["Student D"]["problem"]
    pages = returned(tmp_path)
    assert len(pages) == 5
    assert "Tests: 2 of 2" in pages[f"Student B_13_assignsubmission_file{joint}sums_feedback.html"]


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/x.ipynb"


def canvas(name, number):
    return f"{name}_1{ord(name)}_90{number}_x.ipynb"


def blackboard(login, day, end="_x.ipynb"):
    return f"gradebook_1_2_week/Week 1_{login}_attempt_2027-02-0{day}-10-00-00{end}"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (blackboard("a", 1, "_sums.ipynb"), blackboard("a", 2)),
        ("1-8 - A - Jan 9, 2027 902 AM/x.ipynb", "1-8 - A - Feb 1, 2027 105 PM/x.ipynb"),
    ],
)
def test_a_students_attempts_are_one_row_and_the_last_counts(graded, first, second):
    (row,) = graded({second: "wrong", first: "right"})
    assert row["score"] == "0"


@pytest.mark.parametrize("wrapper", ["", "download/"])
def test_unknown_names_are_refused_until_the_teacher_gives_their_form(graded, capsys, wrapper):
    files = {f"{wrapper}a-01.ipynb": "right", f"{wrapper}b-02-late.ipynb": "wrong"}
    graded(files, status=2)
    assert "cannot be told apart" in capsys.readouterr().err
    rows = graded(files, "--names", r"(?P<name>\w+)-(?P<id>\d+)(?P<late>-late)?\.ipynb")
    found = [(row["student"], row["score"], row["problem"]) for row in rows]
    assert found == [("a (id 01)", "2", ""), ("b (id 02)", "0", "late")]


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (["mon_101_111_9001_x.ipynb", "tue_101_112_9002_x.ipynb"], "may be one"),
        (["student_c/x.ipynb", "Student_C/x.ipynb"], "may be one"),
        (["STUDENT_A/x.ipynb", "Student_A/x.ipynb"], "may be one"),
        ([moodle("C", 4), "d/x.ipynb", "e/x.ipynb"], "'d/x.ipynb' was not understood"),
        ([f"1/{moodle('C', 4)}", f"2/{moodle('D', 5)}"], "one download at a time"),
        ([moodle("student_a", 7)], "another assignment's download"),
        (["class/a/x.ipynb", "class/b/x.ipynb"], "was not understood"),
        (["sums/a.ipynb"], "was not understood"),
    ],
)
def test_doubt_about_a_student_is_refused(graded, capsys, paths, cause):
    graded(dict.fromkeys([moodle("student_a", 1), moodle("B", 2), moodle("B", 3)], "right"))
    graded(dict.fromkeys(paths, "wrong"), status=2)
    assert cause in capsys.readouterr().err


def test_a_folder_in_other_letter_case_is_the_same_student(graded):
    graded({moodle("Student A", 1): "wrong"})
    (row,) = graded({"student a/x.ipynb": "right"})
    assert (row["student"], row["score"], row["platform_id"]) == ("Student A", "2", "Moodle 1")


def test_a_student_who_is_new_to_the_course_is_named(graded, capsys):
    graded({moodle("A", 1): "right", moodle("Sean OBrien", 2): "wrong"})
    assert "New" not in capsys.readouterr().err
    graded({"a/x.ipynb": "more", "Sean O'Brien/x.ipynb": "right"})
    assert "New to the course: Sean O'Brien. " in capsys.readouterr().err


def test_a_typed_id_stays_and_the_first_download_does_not_undo_its_row(graded, tmp_path):
    graded({moodle("Sean OBrien", 2): "wrong"})
    _, emailed = graded({"Sean/x.ipynb": "right"}, name="emailed")
    save(tmp_path, [emailed := emailed | {"platform_id": "2"}])
    assert grade(tmp_path, source="week 1.zip") == [emailed]
    (row,) = graded({moodle("Sean OBrien", 2): "other seed"})
    assert (row["student"], row["platform_id"]) == ("Sean", "2")


def test_emailed_work_is_named_after_a_test_is_mended(graded, tmp_path, capsys):
    graded({moodle("A", 1): "blank", moodle("B", 2): "right"})
    graded({"A/x.ipynb": "right"}, name="emailed")
    (issued,) = tmp_path.glob("out/issued/sums/3-*.ipynb")
    issued.write_text(issued.read_text("utf-8").replace("add(7) == 7", "add(7) == 8"), "utf-8")
    assert [row["score"] for row in grade(tmp_path, source="week 1.zip")] == ["2", "0"]
    stale = [line for line in capsys.readouterr().err.splitlines() if "tests changed" in line]
    assert [line.split("'")[0] for line in stale] == ["A"]
    assert [row["score"] for row in grade(tmp_path, source="emailed")] == ["0", "0"]
    assert "tests changed" not in capsys.readouterr().err


@pytest.mark.parametrize("lock", [".~lock.grades.csv#", "~$grades.csv", None])
def test_a_sheet_that_is_open(graded, tmp_path, capsys, monkeypatch, lock):
    def as_on_windows(path, mode="r", *arguments, **options):
        if path.name == "grades.csv" and "+" in mode:
            raise PermissionError
        return open(path, mode, *arguments, **options)

    graded({"A/x.ipynb": "wrong"})
    if lock:
        (tmp_path / "out" / lock).touch()
    else:
        monkeypatch.setattr(type(tmp_path), "open", as_on_windows)
    graded({"A/x.ipynb": "right"}, status=2)
    assert "close it" in capsys.readouterr().err


def test_an_untouched_copy_replaces_no_work(graded):
    graded({"a/sums.ipynb": "right"})
    (row,) = graded({"a/sums.ipynb": "blank"})
    assert row["score"] == "2"
    assert row["problem"] == "an untouched copy; the earlier result is kept"


@pytest.mark.parametrize("first", ["wrong", "{"])
def test_the_first_download_again_does_not_undo_late_work(graded, tmp_path, capsys, first):
    graded({moodle("A", 1): first, moodle("B", 2): "right"})
    late = graded({"A/emailed.ipynb": "right"}, name="late")
    assert grade(tmp_path, source="week 1.zip") == late
    assert "a later upload replaced" in capsys.readouterr().err
    pages = returned(tmp_path)
    assert "Tests: 2 of 2" in pages["A_1_assignsubmission_file/sums_feedback.html"]
    again = {moodle("A", 1): first, moodle("C", 3): "right"}
    assert graded(again, name="again.zip")[0] == graded(again, name="unpacked")[0] == late[0]


def test_a_worse_copy_is_noted_and_the_way_back_works(graded, tmp_path, capsys):
    graded({"A/x.ipynb": "right"})
    (row,) = graded({"A/x.ipynb": "wrong"})
    assert (row["score"], "a copy that scored 2" in row["problem"]) == ("0", True)
    assert graded({"A/x.ipynb": "right"}) == [row]
    assert "empty the row's `record`" in capsys.readouterr().err
    save(tmp_path, [row | {"record": ""}])
    for kind in ("right", "right", "wrong"):
        (row,) = graded({"A/x.ipynb": kind})
        assert row["score"] == "2"


@pytest.mark.parametrize("first", ["wrong", "{"])
def test_a_sheet_that_stayed_open_and_was_saved_over_late_work(graded, tmp_path, capsys, first):
    (old,) = graded({"A_1_assignsubmission_file/sums.ipynb": first}, "--assignment", "sums")
    graded({"A/x.ipynb": "right"}, name="late")
    save(tmp_path, [old | {"comment": "Seen"}])
    capsys.readouterr()
    grade(tmp_path, "--assignment", "sums", source="week 1.zip")
    assert "A's row in sums has lost their latest work" in capsys.readouterr().err
    (row,) = grade(tmp_path, source="late")
    assert (row["score"], row["comment"]) == ("2", "Seen")
    assert "lost" not in capsys.readouterr().err


@pytest.mark.parametrize("student", ["Zoë", "李明"])
def test_a_sheet_opened_in_another_encoding(graded, tmp_path, capsys, student):
    graded({moodle(student, 1): "right"})
    sheet = tmp_path / "out/grades.csv"
    sheet.write_text(garbled := sheet.read_text("mac_roman"), "utf-8")
    grade(tmp_path, source="week 1.zip", status=2)
    assert f"has lost {student}" in capsys.readouterr().err
    sheet.write_text(garbled.replace(student.encode().decode("mac_roman"), student), "utf-8")
    assert scores(grade(tmp_path, source="week 1.zip")) == {(student, "sums"): "2"}


@pytest.mark.parametrize("folder", ["A_1_assignsubmission_file", "A"])
def test_the_properly_named_notebook_is_graded(graded, folder):
    (row,) = graded({f"{folder}/sums.ipynb": "right", f"{folder}/sums-Copy1.ipynb": "wrong"})
    assert row["score"] == "2"


@pytest.mark.parametrize("written", [b"Zo\x89lle", "Zoe\u0308lle".encode()])  # Windows, macOS
def test_accents_in_a_zip_that_names_no_encoding(tmp_path, written):
    with zipfile.ZipFile(path := tmp_path / "in.zip", "w") as archive:
        archive.writestr("#" * len(written) + "/x.ipynb", "")
    path.write_bytes(path.read_bytes().replace(b"#" * len(written), written))
    with download.opened(path) as (file,):
        assert file.parts[0] == "Zoëlle"


@pytest.mark.parametrize("wrapper", ["", "sums/"])
def test_canvas(graded, tmp_path, wrapper):
    files = {
        "studenta_111_900_sums.ipynb": "wrong",
        "studenta_111_1001_sums-1.ipynb": "right",
        "studenta_LATE_112_902_my_1_2_work.ipynb": "wrong",
    }
    rows = graded({wrapper + path: kind for path, kind in files.items()})
    assert scores(rows) == {("studenta (id 111)", "sums"): "2", ("studenta (id 112)", "sums"): "0"}
    assert [row["problem"].split()[0] for row in rows] == ["graded", "late"]
    rows = graded({wrapper + "newname_112_1500_x.ipynb": "more"})
    assert [row["platform_id"] for row in rows] == ["Canvas 111", "Canvas 112", "Canvas 112"]
    notebooks = returned(tmp_path)
    assert list(notebooks) == list(files)[1:]
    for notebook in notebooks.values():
        assert "Tests: " in notebook
        assert "add(7)" not in notebook  # the hidden test
    assert "x + seed" not in notebooks["studenta_LATE_112_902_my_1_2_work.ipynb"]  # the solution


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../a/x.ipynb", "outside"),
        ("/a/x.ipynb", "outside"),
        ("a\\..\\..\\x", "outside"),
        ("a/big", "limit"),
    ],
)
def test_a_zip_that_is_refused(tmp_path, name, cause, capsys, monkeypatch):
    skip_probe(monkeypatch)
    monkeypatch.setattr(download, "MAX_UNPACKED", 100)
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr(name, "0" * (101 if cause == "limit" else 1))
    assert main(["grade", str(tmp_path / "in.zip"), "--out", str(tmp_path / "out")]) == 2
    assert cause in capsys.readouterr().err
    assert list(snapshot(tmp_path)) == ["in.zip"]


@pytest.mark.parametrize("named", [moodle, canvas])
def test_a_mixed_download_needs_its_assignment_and_changes_no_other(graded, capsys, named):
    first = graded({named("A", 1): "wrong", named("B", 2): "right"})
    week = {named("A", 20): "right", named("B", 21): "more", named("C", 22): "more"}
    graded(week, status=2)
    assert "could be more or sums" in capsys.readouterr().err
    rows = graded(week, "--assignment", "more")
    assert rows[:2] == first
    assert [(row["assignment"], row["score"]) for row in rows[2:]] == [("more", s) for s in "022"]
    assert rows[2]["problem"] == "missing: there is only a copy of sums"
    graded({named("A", 20): "more"}, "--assignment", "sums", status=2)
    assert "nothing here is a copy of sums" in capsys.readouterr().err


def test_in_a_folder_of_students_each_notebook_counts_for_its_own_assignment(graded):
    (row,) = graded({moodle("A", 1): "right"})
    rows = graded({"A/x.ipynb": "more", "B/sums/sums.ipynb": "right", "B/more/x.ipynb": "more"})
    assert rows[0] == row
    assert scores(rows[1:]) == {("A", "more"): "2", ("B", "more"): "2", ("B", "sums"): "2"}


@pytest.mark.parametrize("options", [(), ("--assignment", "sums")])
def test_a_folder_says_the_assignment_of_what_cannot_be_graded(graded, options):
    files = {"A/sums/x.ipynb": "{", "B/sums/x.ipynb": "{", "B/more/x.ipynb": "more"}
    rows = graded(files | {"C/sums/x.pdf": "%PDF", "D/sums/": ""}, *options)
    found = [(row["student"], row["assignment"], row["score"], row["problem"]) for row in rows]
    assert found == [
        ("A", "sums", "0", "not graded: x.ipynb is corrupt"),
        *([] if options else [("B", "more", "2", "")]),
        ("B", "sums", "0", "not graded: x.ipynb is corrupt"),
        ("C", "sums", "0", "missing: there is only x.pdf"),
        ("D", "sums", "0", "missing"),
    ]


def test_a_file_that_could_be_any_weeks_is_named(graded, capsys):
    graded({"A/x.ipynb": "right", "B/x.ipynb": "more", "C/x.ipynb": "{"}, status=2)
    assert "'C/x.ipynb' could be more or sums" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("entered", "score", "is_held_back"),
    [
        ({"score": "0"}, "2", False),
        ({"score": "0", "manual_score": "0"}, "2", True),
        ({"score": "1"}, "1", True),
    ],
)
def test_an_absent_students_row_is_the_same_whoever_added_it(
    graded, tmp_path, entered, score, is_held_back
):
    a, b = graded({moodle("A", 1): "right", "B_2_assignsubmission_file/": ""})
    added = dict.fromkeys(a, "") | {"student": "C", "assignment": "sums", "platform_id": "3"}
    save(tmp_path, [a, b | entered, added | entered])
    for row in graded({moodle("B", 2): "right", moodle("C", 3): "right"})[1:]:
        assert (row["score"], "changed after" in row["problem"]) == (score, is_held_back)
        assert ("changed this from" in page_of(tmp_path, row["student"])) == (score != "2")


def test_a_row_copied_from_a_classmates_passes_on_neither_mark_nor_name(graded, tmp_path):
    (a,) = graded({moodle("A", 1): "right"})
    copied = a | {"student": "B", "score": "0", "page": "", "record": "", "platform_id": "2"}
    save(tmp_path, [a, copied])
    _, b = graded({"B/x.ipynb": "right"})
    assert "changed after" in b["problem"]
    assert len(returned(tmp_path)) == 2


def test_emailed_work_goes_back_under_the_name_of_an_empty_folder(graded, tmp_path, capsys):
    graded({moodle("A", 1): "right", "B_2_assignsubmission_file/": ""})
    graded({"B/x.ipynb": "right"})
    assert "Tests: 2 of 2" in returned(tmp_path)["B_2_assignsubmission_file/sums_feedback.html"]
    assert "Send" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("first", "student"),
    [
        ({moodle("A", 1): "right"}, "B"),
        ({canvas("a", 1): "right", "b_112_link.html": "x"}, "b (id 112)"),
    ],
)
def test_a_page_that_the_platform_cannot_place_is_named(graded, capsys, first, student):
    graded(first)
    capsys.readouterr()
    graded({f"{student}/x.ipynb": "right"})
    named = re.findall("Send (.*) yourself", capsys.readouterr().err)
    assert named == [f"feedback/{student}/sums.html"]


def test_the_summary_links_to_every_page(graded, tmp_path, capsys):
    graded({"Zoë #1/x.ipynb": "right", "<b>/x.ipynb": "wrong", "C/": ""})
    returns = tmp_path / "out/returns"
    links = re.findall('href="(.*?)"', (returns / "summary.html").read_text("utf-8"))
    pages = sorted(tmp_path.glob("out/feedback/*/*.html"))
    assert [(returns / unquote(urlsplit(link).path)).resolve() for link in links] == pages
    assert len(pages) == 3
    assert "Send" not in capsys.readouterr().err  # there is no platform


def test_a_picture_with_a_name_like_canvass_is_still_its_students(graded):
    (row,) = graded({"a/sums.ipynb": "right", "a/IMG_2027_0101_x.png": "", "a/epigap.py": ""})
    assert (row["student"], row["problem"]) == (
        "a",
        "graded sums.ipynb, and not IMG_2027_0101_x.png",
    )


def test_a_late_namesake_gets_a_row_of_their_own(graded):
    graded({moodle("B", 2): "right"})
    rows = graded({moodle("B", 2): "right", moodle("B", 3): "wrong"})
    assert scores(rows) == {("B", "sums"): "2", ("B (3)", "sums"): "0"}


def test_each_copy_is_graded_against_its_own_release(graded, course):
    unstamped = course[1]["right"].replace("epigap release", "")
    rows = graded({"a/x.ipynb": "right", "b/x.ipynb": "other seed", "c/x.ipynb": unstamped})
    assert [row["release"][:1] for row in rows] == ["3", "4", ""]
    assert "should name one release" in rows[2]["problem"]


def test_all_that_the_teacher_entered_is_kept(graded, tmp_path):
    rows = graded({"=Åsa/x.ipynb": "wrong", "007/x.ipynb": "right", "3-4/x.ipynb": "right"})
    rows[0] |= {"student": "7", "problem": "Asked for more time"}
    rows[1] |= {"student": "04-Mar", "manual_score": "1"}
    rows[2] |= {"score": "1,5", "manual_score": "3", "comment": "Good, so,\n<b>but</b>, slow"}
    with (tmp_path / "out/grades.csv").open("w", encoding="utf-8-sig", newline="") as table:
        sheet = csv.writer(table, delimiter=";")  # as a German spreadsheet saves it
        sheet.writerows([["Marks, spring"], [*map(str.title, rows[0]), "Seat", "Seat", ""], []])
        sheet.writerows([*row.values(), "01", "02", "x"] for row in rows)
        sheet.writerow(["Mean", "", "#DIV/0!"])
    graded({"=Åsa/x.ipynb": "right", "007/x.ipynb": ""})

    saved = (tmp_path / "out/grades.csv").read_text("utf-8")
    assert saved[0] == "\ufeff"  # without it, Excel would garble the next comments
    title, header, *body = csv.reader(saved[1:].splitlines(keepends=True))
    assert (title, header[-3:], body.pop()[:3]) == (
        ["Marks, spring"],
        ["Seat", "Seat", ""],
        ["Mean", "", "#DIV/0!"],
    )
    assert [cells[-3:] for cells in body] == [["01", "02", "x"]] * 3
    assert [(cells[0], cells[2], cells[4]) for cells in body] == [
        (
            "007",
            "2",
            "not graded: x.ipynb is empty; the earlier result is kept; Asked for more time",
        ),
        ("3-4", "2", ""),
        ("'=Åsa", "1.5", "changed after the teacher marked it"),
    ]
    assert "Total: 3 of 5" in page_of(tmp_path, "3-4")
    assert "return x + seed" in page_of(tmp_path, "007")
    for words in ("Total: 4.5 of 5", "changed this from 2", "Good, so,\n&lt;b&gt;but"):
        assert words in page_of(tmp_path, "=Åsa")


def test_a_note_goes_with_its_cause_or_when_it_is_deleted(graded, tmp_path):
    before = graded({"A/x.ipynb": "right"})
    graded({"A/x.ipynb": ""}, "--assignment", "sums")
    assert graded({"A/x.ipynb": "right"}) == before
    (row,) = graded({"A/x.ipynb": "wrong"})
    save(tmp_path, [row | {"problem": ""}])
    assert graded({"A/x.ipynb": "wrong"})[0]["problem"] == ""


def test_marks_out_of_range_are_named_and_not_published(graded, tmp_path, capsys):
    rows = graded({"a/x.ipynb": "right", "b/x.ipynb": "right"})
    rows[0]["manual_score"], rows[1]["score"], rows[1]["comment"] = "45", "-1", "Seen"
    save(tmp_path, rows)
    assert grade(tmp_path, source="week 1.zip", status=2) == rows
    assert "a's row in sums: manual_score is 45, not from 0 to 3" in capsys.readouterr().err
    assert "45 of" not in page_of(tmp_path, "a")
    assert "Seen" in page_of(tmp_path, "b")


def test_an_interrupted_grading_changes_no_mark_and_resumes(graded, tmp_path, capsys, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    graded({"a/x.ipynb": "wrong"})
    before = snapshot(tmp_path / "out/feedback")
    with monkeypatch.context() as patch:
        patch.setattr(record, "histories_content", interrupt)
        grade(tmp_path, "--timeout", "20", source="week 1.zip", status=130)
    assert snapshot(tmp_path / "out/feedback") == before
    assert "[1/1]" in capsys.readouterr().err
    grade(tmp_path, "--timeout", "20", source="week 1.zip")
    assert "0 run now" in capsys.readouterr().out


SORTED_ALONE = "student,assignment,score,auto_score,page\n"
SORTED_ALONE += "{0},b,1,1,feedback/{1}/b.html\n{1},b,2,2,feedback/{0}/b.html\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("student,assignment,score,auto_score\na,b,two,1\n", "row 2: score is 'two'"),
        ("student,assignment,score,auto_score\na,b,1,1\na,b,2,1\n", "row 3 repeats"),
        ("student,assignment,score,auto_score\na,b,1,1,5\n", "row 2 has more"),
        (SORTED_ALONE.format("Li", "Wu"), "a row names Li, but its page is Wu's"),
        (SORTED_ALONE.format("101", "102"), "a row names 101, but its page is 102's"),
        ("student,assignment,score\na,b,1\n", "auto_score"),
        ("student,assignment,score,auto_score\nZoë,b,1,1\n", "UTF-8"),
    ],
)
def test_a_doubtful_grades_file_is_refused(tmp_path, text, cause):
    (tmp_path / "grades.csv").write_text(text, encoding="cp1252")
    with pytest.raises(ValueError, match=cause):
        Sheet(tmp_path)


def test_a_real_assignment_from_release_to_grades(tmp_path):
    """test_assignments.py tries all six, with no kernel."""
    (sources := tmp_path / "sources").mkdir()
    shutil.copy(NOTEBOOKS / "classroom/1_intervals.ipynb", sources)
    assert main(["assignments", "--sources", str(sources), "--out", str(tmp_path / "out")]) == 0
    shutil.copytree(tmp_path / "out/source", tmp_path / "in/solved")
    (row,) = grade(tmp_path)
    assert (row["score"], row["max_score"], row["problem"]) == ("10", "10", "")
    assert "<img" in page_of(tmp_path, "solved", "1_intervals")
