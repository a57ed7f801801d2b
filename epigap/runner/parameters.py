"""A notebook's parameters, and values for them as the user meant them.

Bare papermill guesses a value's type from its spelling. Here the parameter's own type decides.
"""

import ast
import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from ..errors import InputError
from .values import read_value

Setting = Sequence[str]  # a parameter's name and its value as typed, from `-p NAME VALUE`

# papermill sets the new values after the cell has run, too late for anything else in it.
ONLY_ASSIGN = "the parameters cell may only assign and import: move this to the next cell"


@dataclass(frozen=True)
class Parameter:
    """A line such as `s: float = 1.0  # the IDM's caution`, with each part as text."""

    name: str
    type: str
    default: str
    help: str

    def parse(self, text: str) -> object:
        try:
            return read_value(text, self.type)
        except ValueError as error:
            message = (
                f"{self.name} must be of type {self.type}, like its default {self.default}; "
                f"got {text[:80]!r}"
            )
            if isinstance(error, InputError):  # ours, and so worth repeating
                message += f": {error}"
            raise InputError(message) from None


def declared(notebook: NotebookNode) -> dict[str, Parameter]:
    """The assignments in the cell tagged `parameters`, by name."""
    source = _parameters_cell(notebook)
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        raise InputError(f"{ONLY_ASSIGN}, or correct it: {error}") from None

    parameters: dict[str, Parameter] = {}
    for statement in statements:
        match statement:
            case ast.AnnAssign(target=target, value=ast.expr() as default):
                annotation = _with_bars(statement.annotation)
            case ast.Assign(targets=[target, *_], value=default):
                annotation = _annotation_from_default(default)
            case ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant()):
                continue
            case _:
                raise InputError(f"{ONLY_ASSIGN}: {ast.unparse(statement)[:80]}")
        name = ast.unparse(target)
        _refuse_derived(name, default, earlier=parameters)
        comment = _comment_after(statement, source)
        parameters[name] = Parameter(name, annotation, ast.unparse(default), comment)
    return parameters


def check_names(settings: Sequence[Setting], parameters: Mapping[str, Parameter]) -> None:
    """Refuse a name that is no parameter, or that is set twice."""
    names = [name for name, _ in settings]
    for name in names:
        if not parameters:
            raise InputError(
                f"there is no parameter {name!r}: the notebook has no cell tagged parameters"
            )
        if name not in parameters:
            raise unknown_name_error(name, parameters, "parameter")
        if names.count(name) > 1:
            raise InputError(f"{name} is given twice")


def unknown_name_error(name: str, known: Iterable[str], kind: str) -> InputError:
    """The error for a name that is not among those known, with the closest as a suggestion."""
    known = list(known)
    if not known:
        return InputError(f"there is no {kind} {name!r}")
    by_lower_case = {each.lower(): each for each in known}
    (closest,) = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0)
    suggestion = by_lower_case[closest]
    return InputError(
        f"there is no {kind} {name!r}; did you mean {suggestion!r}? ({', '.join(known)})"
    )


def _parameters_cell(notebook: NotebookNode) -> str:
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            return cell.source
    return ""


def _with_bars(annotation: ast.expr) -> str:
    """Bare papermill cannot read `a | b`, so a notebook may spell it `Union[a, b]`."""
    match annotation:
        case ast.Subscript(value=ast.Name("Union"), slice=ast.Tuple(elts=kinds)):
            return " | ".join(map(ast.unparse, kinds))
    return ast.unparse(annotation)


def _annotation_from_default(default: ast.expr) -> str:
    try:
        type_name = type(ast.literal_eval(default)).__name__
    except ValueError:  # not a literal
        return "Any"
    # Someone who writes s = 1 may next want 1.5.
    return {"int": "number", "NoneType": "Any", "tuple": "list"}.get(type_name, type_name)


def _refuse_derived(name: str, default: ast.expr, earlier: Collection[str]) -> None:
    names_used = {node.id for node in ast.walk(default) if isinstance(node, ast.Name)}
    if parameters_used := names_used.intersection(earlier):
        raise InputError(
            f"{name} is derived from {min(parameters_used)} in the parameters cell, so it would "
            "keep its old value: move it to the next cell"
        )


def _comment_after(statement: ast.stmt, source: str) -> str:
    last_line = source.splitlines()[(statement.end_lineno or 1) - 1]
    rest_of_line = last_line.encode()[statement.end_col_offset :].decode()  # ast counts bytes
    return rest_of_line.partition("#")[2].strip()
