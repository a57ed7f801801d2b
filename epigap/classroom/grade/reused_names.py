"""A student may reuse a name that a hidden test needs, and see no harm in the visible checks.

Then that student's tests get another name for it. Everyone else's run as they were written.
"""

import ast
import builtins
from collections.abc import Iterable
from contextlib import suppress
from symtable import symtable

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from ..course.releases import Release, grade_id_of, is_test

LONGEST = 50_000  # characters of a cell, since it is parsed outside the sandbox


def rename_in_tests(cells: list[NotebookNode], release: Release) -> None:
    """Keep the built-ins, the seed and what only hidden tests set from the student's code."""
    own, tests = [cell for cell in cells if cell.metadata.own], list(filter(is_test, cells))
    pairs = zip(release.student.cells, release.instructor.cells, strict=True)
    shared = _defined(shown if is_test(x) else x for shown, x in pairs if grade_id_of(x))
    reused = _defined(own) & {*dir(builtins), *_defined(tests, imports=False)} - shared
    values = {name: f"__builtin__.{name}" for name in reused if hasattr(builtins, name)}
    if "seed" in _defined(own) or any("import *" in cell.source for cell in own):
        # Any whole number serves, and the answers may use the student's.
        values["seed"] = f"seed if isinstance(seed, int) else {release.id.partition('-')[0]}"

    for test in tests:
        with suppress(SyntaxError):
            tree = ast.parse(_as_python(test))
            if found := _rename(tree, reused | values.keys()):
                first = [f"{name}_in_test = {values[name]}" for name in found & values.keys()]
                test.source = "\n".join([*first, ast.unparse(tree)])


def _as_python(cell: NotebookNode) -> str:
    return TransformerManager().transform_cell(cell.source)


def _defined(cells: Iterable[NotebookNode], imports: bool = True) -> set[str]:
    """The global names that these cells set."""
    symbols = []
    for cell in cells:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            if cell.cell_type == "code" and len(cell.source) < LONGEST:
                symbols += symtable(_as_python(cell), "cell", "exec").get_symbols()
    return {x.get_name() for x in symbols if x.is_assigned() or (imports and x.is_imported())}


def _rename(node: ast.AST, names: set[str]) -> set[str]:
    """Return the names that it found. A function's own arguments keep theirs."""
    found, inside = set(), names
    field = "id" if isinstance(node, ast.Name) else "name"
    if not isinstance(node, ast.alias) and (name := getattr(node, field, "")) in names:
        setattr(node, field, f"{name}_in_test")
        found.add(name)
    if isinstance(node, ast.Global):
        node.names = [f"{name}_in_test" if name in names else name for name in node.names]
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        inside = names - {x.arg for x in ast.walk(node.args) if isinstance(x, ast.arg)}
    for child in ast.iter_child_nodes(node):
        found |= _rename(child, names if isinstance(child, ast.arguments) else inside)
    return found
