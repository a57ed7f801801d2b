"""Who handed in a file, from its name alone."""

import pytest

from epigap import InputError
from epigap.classroom.course.platforms import sender_of, teachers_form

BRIGHTSPACE = "7001-880 - Student A - B - {}/x.ipynb"


@pytest.mark.parametrize("wrapper", ["", "Course_1_2_week/unpacked/"])
@pytest.mark.parametrize(
    ("path", "student", "platform_id"),
    [
        ("Student A_501_assignsubmission_file/a_111_9001_x.ipynb", "Student A", "Moodle 501"),
        ("Student A_501_assignsubmission_file_x.ipynb", "Student A", "Moodle 501"),
        ("Participant_501_assignsubmission_file_/x.ipynb", "Participant (501)", "Moodle 501"),
        ("Team_2_31_assignsubmission_file/x.ipynb", "Team_2", "Moodle 31"),
        ("Default group_assignsubmission_file/x.ipynb", "Default group", ""),
        ("studenta_111_9001_1_intervals.ipynb", "studenta (id 111)", "Canvas 111"),
        ("studenta_111_9001_20270001_x.ipynb", "studenta (id 111)", "Canvas 111"),
        ("studenta_LATE_111_text.html", "studenta (id 111)", "Canvas 111"),
        ("mon_1_111_9001_1_intervals.ipynb", "mon_1 (id 111)", "Canvas 111"),
        ("mon_1_LATE_111_9001_x.ipynb", "mon_1 (id 111)", "Canvas 111"),
        ("anon_Qx7bT_9001_1_intervals.ipynb", "anon (id Qx7bT)", "Canvas Qx7bT"),
        ("LATE_anon_Zp0aa_9003_x.ipynb", "anon (id Zp0aa)", "Canvas Zp0aa"),
        ("a_student111_question_77_9001_x.ipynb", "a_student (id 111)", "Canvas 111"),
        (BRIGHTSPACE.format("Feb 1, 2027 1102 AM"), "Student A - B (id 7001)", "Brightspace 7001"),
        ("Week 1_a_x_attempt_2027-02-01-10-00-00_1_2_x.ipynb", "a_x", "Blackboard a_x"),
    ],
)
def test_every_form(wrapper, path, student, platform_id):
    sender = sender_of(wrapper + path)
    assert (sender.student, sender.platform_id) == (student, platform_id)
    assert (sender.is_late, sender.depth) == ("LATE" in path, wrapper.count("/"))


def test_small_canvas_ids_are_read_only_where_they_can_mean_nothing_else():
    for path in ("a_5_17_1_intervals.ipynb", "a_LATE_5_9001_x.ipynb"):
        assert sender_of(path).student == "a (id 5)"
    for path in ("mon_1_5_17_x.ipynb", "mon_1_5_7_1_intervals.ipynb", "a/hw_1_2_final.ipynb"):
        assert sender_of(path) is None


def test_brightspaces_attempts_are_in_order_of_time():
    dates = ["Jan 31, 2027 1102 AM", "Jan 31, 2027 105 PM", "Jan 31, 2027 200 PM"]
    dates.append("Feb 1, 2027 1201 AM")
    attempts = [sender_of(BRIGHTSPACE.format(date)).attempt for date in dates]
    assert attempts == sorted(set(attempts))


@pytest.mark.parametrize(
    ("pattern", "student", "platform_id"),
    [
        (r"(?P<name>.+)-(?P<id>\d+)(?P<late>-late)?\.ipynb", "student_a (id 007)", "Other 007"),
        (r".*-(?P<id>\d+).*", "007", "Other 007"),
        (r"(?P<name>.+)/.*", "tuesday", ""),
        (r"(?P<name>all/.+)/.*", "all_tuesday", ""),
    ],
)
def test_a_teachers_pattern(pattern, student, platform_id):
    sender = sender_of("all/tuesday/student_a-007-late.ipynb", [teachers_form(pattern)])
    assert (sender.student, sender.platform_id) == (student, platform_id)
    assert sender.is_late == ("late" in pattern)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("(", "not a regular"), ("(.+)", "no named group"), ("(?P<id>.)(?P<nme>.)", "has id, nme")],
)
def test_a_pattern_that_is_refused(pattern, cause):
    with pytest.raises(InputError, match=cause):
        teachers_form(pattern)
