"""marked/: what each run found, and which copies each row of grades.csv has been given."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from ...errors import InputError
from ...notebook.folders import write_together

HISTORIES = "marked/uploads.json"
Stored = TypeVar("Stored", "Item", "History")


@dataclass
class Item:
    """A cell as the feedback page shows it. Only a test has `earned`."""

    title: str  # of the task that it belongs to
    is_code: bool
    points: float = 0
    earned: float | None = None
    error: str = ""
    source: str = ""
    outputs: list[dict[str, str]] = field(default_factory=list)  # of our run, by media type
    pictures: dict[str, dict[str, str]] = field(default_factory=dict)  # by name
    is_stored: bool = False  # the pictures under this code came with the notebook


@dataclass
class Record:
    """One run of one copy, kept so that its page can be drawn without running it again."""

    release: str = ""
    digest: str = ""  # of the copy
    is_untouched: bool = False  # the student changed nothing in what was handed out
    problems: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    page: str = ""  # in place of items: see old_courses.py

    @property
    def score(self) -> float:
        return sum(item.earned or 0 for item in self.items)

    @property
    def written_answer(self) -> str:
        texts = (item.source for item in self.items if not item.is_code and item.source.strip())
        text = re.sub(r"!\[[^\]]*\]\(attachment:[^)]*\)", "[picture]", " | ".join(texts))
        return " ".join(text.split())[:5000]


@dataclass
class History:
    """What we last did to a row. A spreadsheet cannot change it. A copy is known by its digest."""

    seen: list[str] = field(default_factory=list)  # the copies that it has been given, in order
    graded: str = ""  # the copy whose result it should hold
    tests: str = ""  # the digest of the release, as it was when that copy was run
    notes: list[str] = field(default_factory=list)  # our sentences in its `problem`
    record: str = ""  # the name of that run

    def is_replaced(self, copy: str) -> bool:
        """Whether a later copy has been graded in this one's place."""
        return self.graded in self.seen and copy in self.seen[: self.seen.index(self.graded)]


def name_of(*causes: object) -> str:
    """A record is named after all that decides it, so it is never stale and never replaced."""
    return "r" + hashlib.sha256(ascii([_epigap(), *causes]).encode()).hexdigest()[:15]


def load(out: Path, name: str) -> Record | None:
    """None if it is lost or damaged, so that the copy is run again."""
    if not re.fullmatch(r"r[0-9a-f]+", name):
        return None
    try:
        stored = json.loads((out / "marked" / f"{name}.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return Record(**stored | {"items": [_restored(Item, x) for x in stored.get("items", [])]})


def store(out: Path, name: str, record: Record) -> None:
    write_together([(out / "marked" / f"{name}.json", json.dumps(asdict(record)).encode())])


def load_histories(out: Path) -> dict[str, History]:
    """By the name of the row's page."""
    path = out / HISTORIES
    try:
        stored = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError:
        raise InputError(f"{path} is damaged: delete it, and grade your downloads again") from None
    return {page: _restored(History, past) for page, past in stored.items()}


def _restored(kind: type[Stored], stored: dict[str, Any]) -> Stored:
    """Earlier releases kept other fields."""
    return kind(**{f.name: stored[f.name] for f in fields(kind) if f.name in stored})


def histories_content(histories: dict[str, History]) -> bytes:
    return json.dumps({page: asdict(history) for page, history in histories.items()}).encode()


@cache
def _epigap() -> str:
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
