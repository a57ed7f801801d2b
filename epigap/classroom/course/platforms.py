"""How each learning platform names a student's file: the one table that says who is who."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ...errors import InputError

MAX_NAME = 80  # characters; a student's name is also a folder's


class Form(NamedTuple):
    """The pattern matches a path, less any folders around the download.

    Its groups are `name`, `id`, `late` and `attempt`, a number or date that grows with each upload.
    """

    platform: str
    pattern: str
    student: str = "{name} (id {id})"  # as grades.csv shows them, if the path gives both
    is_top_only: bool = False  # in a folder, a student's own hw_1_2_final.ipynb would match


MOODLE_END = r"_assignsubmission_[a-z]+(?:[_/].*)?"
LATE = r"(?P<late>LATE_|late_)?"
CANVAS_END = r"_(?P<attempt>\d{3,})_[^/]+"

# The first form that matches is taken.
FORMS = (
    # Blind marking; a student or a group, of which the default group has no number.
    Form("Moodle", rf"(?P<name>Participant)_(?P<id>\d+){MOODLE_END}", "{name} ({id})"),
    Form("Moodle", rf"(?P<name>[^/]+?)(?:_(?P<id>\d+))?{MOODLE_END}", "{name}"),
    Form("Brightspace", r"(?P<id>\d+)-\d+ - (?P<name>[^/]+) - (?P<attempt>[^/]+)/.*"),
    # The title ends at its first underscore, so that a_x and b_x are never both taken for x.
    Form("Blackboard", r"[^/_]+_(?P<id>[^/]+?)_attempt_(?P<attempt>[\d-]{19})_.+"),
    # A quiz upload; anonymous grading; text or a link in place of a file.
    Form("Canvas", rf"(?P<name>[^/]+?)_?(?P<id>\d+)_question_\d+{CANVAS_END}"),
    Form("Canvas", rf"{LATE}(?P<name>anon)_(?P<id>[A-Za-z0-9]{{5}}){CANVAS_END}"),
    Form("Canvas", rf"(?P<name>[^/]+?)_{LATE}(?P<id>\d+)_(?:text|link)\.html"),
    # A student or a group. A number under 100 is no id, as in mon_1 or 1_intervals.ipynb.
    Form("Canvas", rf"(?P<name>[^/]+?)_{LATE}(?P<id>\d{{3,}}){CANVAS_END}"),
    # Failing that, it is one, unless more numbers follow that could be the ids, as in mon_1_5_17_x.
    Form(
        "Canvas",
        rf"(?P<name>[^/_]+)_{LATE}(?P<id>\d\d?)_(?P<attempt>\d+)_(?!\d\d+_|\d_\d)[^/]+",
        is_top_only=True,
    ),
)


class Sender(NamedTuple):
    """What a path says about the student or group who handed it in."""

    student: str
    platform: str = ""  # empty for a folder that the teacher made
    id: str = ""
    depth: int = 0  # how many folders lie around the download
    is_late: bool = False
    attempt: tuple[int, ...] = ()  # a later attempt compares greater

    @property
    def platform_id(self) -> str:
        """It starts with a word, so that a spreadsheet leaves it alone."""
        return f"{self.platform} {self.id}" if self.id else ""


def sender_of(path: str, forms: Sequence[Form] = FORMS) -> Sender | None:
    """Who handed in this file, if one of the forms says. A folder's path ends with a slash.

    >>> sender = sender_of("week 1/mon_1_LATE_111_9001_x.ipynb")
    >>> sender.student, sender.platform_id, sender.is_late
    ('mon_1 (id 111)', 'Canvas 111', True)
    """
    parts = path.split("/")
    for form in forms:
        depths = [0] if form.is_top_only else list(range(len(parts)))
        if form not in FORMS:
            depths.reverse()  # or a teacher's `.+` would take in the folders around the download
        for depth in depths:
            match = re.fullmatch(form.pattern, "/".join(parts[depth:]))
            groups = match.groupdict(default="") if match else {}
            name, id = (_as_folder_name(groups.get(group, "")) for group in ("name", "id"))
            if name or id:
                student = form.student.format(name=name, id=id) if name and id else name or id
                is_late, attempt = bool(groups.get("late")), groups.get("attempt", "")
                return Sender(student, form.platform, id, depth, is_late, _in_order(attempt))
    return None


def id_on(platform: str, platform_id: str) -> int | None:
    """The student's number on Moodle or Canvas, from a `platform_id` as we or the teacher put it.

    >>> [id_on("Moodle", cell) for cell in ("Moodle 501", "501", "Participant 501", "Canvas 501")]
    [501, 501, 501, None]
    """
    found = re.fullmatch(r"(?P<word>\D*)(?P<id>[0-9]{1,30})([.,]00?)?\)?", platform_id.strip())
    others = {"Other", *(form.platform for form in FORMS)} - {platform}
    if not found or any(other.lower() in found["word"].lower() for other in others):
        return None
    # Letters that touch the digits are part of an anonymous id, as in Canvas Qxbt7.
    return None if re.match(rf"{platform} \w+$", found["word"]) else int(found["id"])


def returned_as(sender: Sender, path: str, assignment: str) -> str:
    """The name by which the platform knows whose feedback a file is, or "" if it has none."""
    top, *inside = path.split("/")[sender.depth :]
    # Canvas shows the upload under the name of the student's file, and takes none for a link.
    if sender.platform == "Canvas" and sender.attempt:
        suffix = ".ipynb" if ".ipynb" in top.lower() else ".html"
        return re.sub(r"(?i)(\.ipynb.*|\.\w*)?$", suffix, top, count=1)
    if sender.platform in ("Moodle", "Brightspace") and inside:
        return f"{top}/{assignment}_feedback.html"
    if sender.platform == "Moodle":
        return re.sub(r"(_assignsubmission_[a-z]+).*", rf"\1_{assignment}_feedback.html", top)
    return ""


def teachers_form(pattern: str) -> Form:
    """The form for `--names`."""
    try:
        groups = set(re.compile(pattern).groupindex)
    except re.error as error:
        raise InputError(f"--names is not a regular expression: {error}") from None
    if not groups & {"name", "id"} or groups - {"name", "id", "late"}:
        raise InputError(
            "--names needs the group (?P<name>...) or (?P<id>...), and may have (?P<late>...); "
            f"it has {', '.join(sorted(groups)) or 'no named group'}"
        )
    return Form("Other", pattern)


def _as_folder_name(text: str) -> str:
    return text.replace("/", "_").lstrip(". ")[:MAX_NAME].rstrip()


def _in_order(attempt: str) -> tuple[int, ...]:
    """Empty for a date in another language, which leaves the files' own times to decide."""
    if re.fullmatch(r"[\d-]*", attempt):
        return tuple(int(digits) for digits in re.findall(r"\d{1,30}", attempt))
    with_colon = re.sub(r"(\d\d [AP]M)$", r":\1", attempt)  # or 105 PM would be read as 10:05
    try:
        return tuple(datetime.strptime(with_colon, "%b %d, %Y %I:%M %p").timetuple()[:5])
    except ValueError:
        return ()
