"""A student may reuse a name that a hidden test needs, and see no harm in the visible checks.

Renaming can break a test too, so it is only ever a second try.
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


def rename_in_tests(cells: list[NotebookNode], release: Release) -> bool:
    """Give the tests their own built-ins, seed and variables. Say whether a student took any."""
    own = [cell for cell in cells if cell.metadata.own]
    pairs = zip(release.student.cells, release.instructor.cells, strict=True)
    shared = _defined(shown if is_test(x) else x for shown, x in pairs if grade_id_of(x))
    values = {name: f"__builtin__.{name}" for name in dir(builtins)}
    values["seed"] = release.id.partition("-")[0]
    private = {*values, *_defined(filter(is_test, cells), imports=False)} - (shared - {"seed"})
    reused = private & _defined(own)

    has_renamed = False
    for test in filter(is_test, cells):
        with suppress(SyntaxError):
            tree = ast.parse(_as_python(test))
            if found := _rename(tree, reused):
                first = [f"{name}_in_test = {values[name]}" for name in found & values.keys()]
                test.source = "\n".join([*first, ast.unparse(tree)])
                has_renamed = True
    return has_renamed


def _as_python(cell: NotebookNode) -> str:
    return TransformerManager().transform_cell(cell.source)


def _defined(cells: Iterable[NotebookNode], imports: bool = True) -> set[str]:
    """The global names that these cells set. `import *` often brings a function called seed."""
    symbols = []
    for cell in cells:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            if cell.cell_type == "code" and len(cell.source) < LONGEST:
                code = _as_python(cell).replace("import *", "import seed")
                symbols += symtable(code, "cell", "exec").get_symbols()
    return {x.get_name() for x in symbols if x.is_assigned() or (imports and x.is_imported())}


def _rename(node: ast.AST, names: set[str]) -> set[str]:
    """Return the names that it found. A function's own arguments keep theirs."""
    found, inside = set(), names
    field = "id" if isinstance(node, ast.Name) else "name"
    if not isinstance(node, ast.alias) and (name := getattr(node, field, "")) in names:
        setattr(node, field, f"{name}_in_test")
        found.add(name)
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        inside = names - {x.arg for x in ast.walk(node.args) if isinstance(x, ast.arg)}
    for child in ast.iter_child_nodes(node):
        found |= _rename(child, names if isinstance(child, ast.arguments) else inside)
    return found
