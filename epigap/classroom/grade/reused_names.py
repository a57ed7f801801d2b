"""A student may reuse `range` or `seed`, pass every visible check, and so break a hidden test."""

import ast
import builtins
import re
from collections import Counter
from io import StringIO
from tokenize import NAME, generate_tokens

from ..course.releases import Release

BUILT_INS = [name for name in dir(builtins) if re.fullmatch("(?!super)[a-z]+", name)]
MAGIC = re.compile(r"(?m)^%.*")


def stand_ins(release: Release) -> dict[str, str]:
    """Code for the term's seed and each built-in, unless the teacher's copy redefines it too."""
    code = [cell.source for cell in release.instructor.cells if cell.cell_type == "code"]
    try:
        nodes = ast.walk(ast.parse(MAGIC.sub("", "\n".join(code))))
    except SyntaxError:  # so nothing is known of what it defines
        return {}
    defined = Counter(map(_name_defined, nodes))
    found = {name: f"__builtin__.{name}" for name in BUILT_INS if not defined[name]}
    if defined["seed"] == 1:
        found["seed"] = f"({release.id.partition('-')[0]})"
    return {} if defined["*"] else found


def _name_defined(node: ast.AST) -> str | None:
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return node.id
        case ast.arg():
            return node.arg
    return getattr(node, "asname", None) or getattr(node, "name", None)


def with_stand_ins(test: str, code_for: dict[str, str]) -> str:
    """The test with those names replaced, but not in its strings, attributes or keywords."""
    if not code_for or MAGIC.search(test):
        return test
    lines, tokens = StringIO(test).readlines(), list(generate_tokens(StringIO(test).readline))
    for i, (kind, name, (row, start), (_, end), _) in reversed(list(enumerate(tokens))):
        is_variable = kind == NAME and tokens[i - 1].string != "." and tokens[i + 1].string != "="
        if is_variable and name in code_for:
            lines[row - 1] = lines[row - 1][:start] + code_for[name] + lines[row - 1][end:]
    return "".join(lines)
