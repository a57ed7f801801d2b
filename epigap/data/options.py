"""What a user can say about a file. docs/your-data.md describes each option."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._input.parameters import as_count
from ..errors import InputError
from .cells import plain


@dataclass
class Options:
    class_column: str | None = None
    group_column: str | None = None
    count_column: str | None = None
    label_columns: Sequence[str] = ()
    classes: Sequence[str] | None = None
    classes_in: str | None = None
    exclude: Sequence[str] = ()
    unobserved: Sequence[str] = ()
    k: int | None = None
    header: bool | None = None
    totals: str | None = None
    exact_labels: bool = False
    fill_blanks: bool = False
    skip_rows: int = 0
    sheet: str | None = None
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        for option in ("label_columns", "classes", "exclude", "unobserved"):
            if (given := getattr(self, option)) is not None:
                names = [given] if isinstance(given, str) else given
                setattr(self, option, [plain(name) for name in names])
        self.skip_rows = as_count(self.skip_rows, "the number of rows to skip", least=0)
        if self.k is not None:
            self.k = as_count(self.k, "k", least=2)
        if self.totals not in (None, "drop", "keep"):
            raise InputError(f"totals must be 'drop' or 'keep', not {self.totals!r}")
        if self.classes_in not in (None, "rows", "columns"):
            raise InputError(f"classes_in must be 'rows' or 'columns', not {self.classes_in!r}")
        if self.classes_in and (self.roles or (self.classes and self.classes_in == "rows")):
            raise InputError("say where the classes are in one way only")

    @property
    def roles(self) -> list[str]:
        """The columns named as the class, the group and the count."""
        named = (self.class_column, self.group_column, self.count_column)
        return [plain(name) for name in named if name is not None]

    @property
    def is_raw(self) -> bool:
        """Whether each row is one observation."""
        return self.class_column is not None and self.count_column is None
