"""The classroom's commands go on working in the course folders that a release wrote."""

import csv
import zipfile
from pathlib import Path

import pytest

from epigap.cli import main
from tests.helpers import snapshot
from tests.released.stored import RELEASES, unpack


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_grading_again_finds_the_release_and_keeps_the_teachers_marks(tmp_path):
    unpack("d20f6b0/course", tmp_path)
    course = tmp_path / "course"
    (before,), issued = rows_of(course / "grades.csv"), snapshot(course / "issued")
    assert (before["score"], before["auto_score"], before["manual_score"]) == ("1.5", "2", "2.5")
    submission = tmp_path / "submissions/student1/sums/sums.ipynb"
    submission.write_bytes(submission.read_bytes().replace(b"It adds.", b"It sums."))
    assert main(["grade", str(tmp_path / "submissions"), "--out", str(course)]) == 0
    (after,) = rows_of(course / "grades.csv")
    assert after.items() >= (before | {"written_answer": "It sums."}).items()
    assert snapshot(course / "issued") == issued


def test_an_old_page_takes_new_marks_without_its_submission(tmp_path):
    unpack("d20f6b0/course", tmp_path)
    course, page = tmp_path / "course", tmp_path / "course/feedback/student1/sums.html"
    grades = course / "grades.csv"
    grades.write_text(grades.read_text("utf-8").replace("2.5", "3"), "utf-8")
    (tmp_path / "submissions/student1").rename(tmp_path / "submissions/student2")
    for _ in range(2):
        assert main(["grade", str(tmp_path / "submissions"), "--out", str(course)]) == 0
        assert "Total: 4.5 of 5" in page.read_text("utf-8")
        assert page.read_text("utf-8").count("It adds.") == 1


@pytest.mark.parametrize(
    ("folder", "cell"), [("007", "7"), ("A_1_assignsubmission_file", "A_1_assignsubmission_file")]
)
def test_the_first_releases_rows_stay_their_students(tmp_path, folder, cell):
    """It took Moodle's folder for the student, and had no column to say that 7 was 007."""
    unpack("d20f6b0/course", tmp_path)
    course = tmp_path / "course"
    for path, name in [(course / "grades.csv", cell), (course / "feedback/.epigap-files", folder)]:
        path.write_text(path.read_text("utf-8").replace("student1", name), "utf-8")
    for parent in (course / "feedback", tmp_path / "submissions"):
        (parent / "student1").rename(parent / folder)
    assert main(["grade", str(tmp_path / "submissions"), "--out", str(course)]) == 0
    (row,) = rows_of(course / "grades.csv")
    assert (row["student"], row["score"], row["manual_score"]) == (folder, "1.5", "2.5")


@pytest.fixture(params=RELEASES[1:])
def moodle_course(request, tmp_path, monkeypatch):
    """Student A has the teacher's marks. Student B scored 0 in first/, and then 2 in late/."""
    unpack(f"{request.param}/course", tmp_path)
    monkeypatch.chdir(tmp_path)
    return Path("course")


def test_the_first_download_again_undoes_neither_marks_nor_late_work(moodle_course):
    a_before, b_before = rows_of(moodle_course / "grades.csv")
    issued = snapshot(moodle_course / "issued")
    assert (a_before["score"], a_before["manual_score"], b_before["score"]) == ("1.5", "2.5", "2")
    assert main(["grade", "first", "--out", "course"]) == 0
    a_after, b_after = rows_of(moodle_course / "grades.csv")
    del a_before["record"]  # other code ran it again, and so names it differently
    assert a_after.items() >= a_before.items()
    assert b_after.items() >= b_before.items()
    assert (a_after["platform_id"], b_after["platform_id"]) == ("Moodle 11", "Moodle 12")
    assert snapshot(moodle_course / "issued") == issued


def test_a_stored_record_draws_a_page_without_its_submission(moodle_course):
    grades = moodle_course / "grades.csv"
    grades.write_text(grades.read_text("utf-8").replace(",2.5,", ",3,"), "utf-8")
    (moodle_course / "feedback/Student A/sums.html").unlink()
    assert main(["grade", "late", "--out", "course"]) == 0
    with zipfile.ZipFile(moodle_course / "returns/sums/submissions.zip") as returned:
        page = returned.read("Student A_11_assignsubmission_file/sums_feedback.html").decode()
    for text in ("Total: 4.5 of 5", "It adds.", "Say why."):
        assert text in page


def test_releasing_again_remembers_the_seed_and_keeps_what_was_issued(moodle_course, capsys):
    issued = snapshot(moodle_course / "issued")
    assert main(["assignments", "--sources", "sources", "--out", "course"]) == 0
    assert "Seed: 7" in capsys.readouterr().out
    assert snapshot(moodle_course / "issued") == issued  # so the release's id is the same


def test_the_first_releases_marks_fill_an_export_once_its_row_has_a_number(tmp_path, monkeypatch):
    unpack("d20f6b0/course", tmp_path)
    monkeypatch.chdir(tmp_path)
    grades = Path("course/grades.csv")
    header, row = grades.read_text("utf-8").splitlines()
    grades.write_text(f"{header},platform_id\n{row},11\n", "utf-8")
    Path("export.csv").write_text("Identifier,Grade,Maximum Grade\nParticipant 11,,10\n", "utf-8")
    assert main(["marks", "export.csv", "--assignment", "sums", "--out", "course"]) == 0
    assert rows_of(Path("course/returns/sums/export-filled.csv"))[0]["Grade"] == "8.00"


def test_its_marks_fill_an_export(moodle_course):
    worksheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 11,Student A,{},10.00\n"
    Path("export.csv").write_text(worksheet.format(""), "utf-8")
    assert main(["marks", "export.csv", "--assignment", "sums", "--out", "course"]) == 0
    filled = moodle_course / "returns/sums/export-filled.csv"
    assert filled.read_text("utf-8") == worksheet.format("8.00")
