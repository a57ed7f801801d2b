"""In a grading kernel, the teacher's cells keep their names apart from the student's.

So a student who reuses a name, such as `bounds` or `sum`, cannot break a test by accident.
"""

import ast
import builtins
from collections.abc import Collection

FILE_NAME = "<check>"  # in tracebacks
UNSET = object()


class TeacherNamespace(dict[str, object]):
    """The globals of the teacher's cells. A name that they lack is sought among the student's."""

    def __init__(self, student_globals: dict[str, object]) -> None:
        super().__init__(__name__="__main__")
        self.student_globals = student_globals
        self.answer_names: set[str] = set()
        self.shared: dict[str, object] = {}  # what was last copied to the student's globals

    def __missing__(self, name: str) -> object:
        if hasattr(builtins, name) and name not in self.answer_names:
            raise KeyError(name)  # so Python goes on to the built-in, not to the student's `sum`
        return self.student_globals[name]

    def run(self, source: str, answer_names: Collection[str], is_test: bool) -> object:
        """Run one of the teacher's cells, and let the student's cells see what it defines.

        `answer_names` are those that the student was meant to set since the last such cell.
        """
        self.answer_names.update(answer_names)
        for name in answer_names:
            self.pop(name, None)
        before = dict(self)
        try:
            return _run_cell(source, self)
        finally:
            self._share_changes(before, may_overwrite=not is_test)

    def _share_changes(self, before: dict[str, object], may_overwrite: bool) -> None:
        for name, value in list(self.items()):
            has_changed = value is not before.get(name, UNSET)
            if has_changed and (may_overwrite or not self._was_set_by_student(name)):
                self.student_globals[name] = value
                self.shared[name] = value

    def _was_set_by_student(self, name: str) -> bool:
        return self.student_globals.get(name, UNSET) is not self.shared.get(name, UNSET)


def _run_cell(source: str, namespace: dict[str, object]) -> object:
    """As in Jupyter, a cell's value is that of its last line, unless a semicolon ends it."""
    module = ast.parse(source)
    last = module.body[-1] if module.body else None
    if not isinstance(last, ast.Expr) or source.rstrip().endswith(";"):
        exec(compile(module, FILE_NAME, "exec"), namespace)
        return None
    module.body.pop()
    exec(compile(module, FILE_NAME, "exec"), namespace)
    return eval(compile(ast.Expression(last.value), FILE_NAME, "eval"), namespace)
