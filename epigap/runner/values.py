"""Read typed text as a value of an annotated type, such as "1,2" as a `list[float]`."""

import ast
import json
import math
from contextlib import suppress

import yaml  # type: ignore[import-untyped]

from ..data.typed import typed_counts
from ..errors import InputError

TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_value(text: str, annotation: str) -> object:
    """Raises ValueError if the text is no such value. The annotation is never evaluated.

    >>> read_value("1,2", "list[float]"), read_value("no", "bool"), read_value("010", "str")
    ([1.0, 2.0], False, '010')
    """
    match ast.parse(annotation.replace("typing.", ""), mode="eval").body:
        case ast.BinOp(left=left, right=right):
            return _either(text, ast.unparse(left), ast.unparse(right))
        case ast.Subscript(value=ast.Name("Optional"), slice=inner):
            return _either(text, "None", ast.unparse(inner))
        case ast.Subscript(value=ast.Name("list" | "List" | "Sequence"), slice=item):
            return _list(text, ast.unparse(item))
        case ast.Subscript(value=ast.Name("Literal"), slice=listed):
            for choice in ast.walk(listed):
                if isinstance(choice, ast.Constant) and text.strip() == str(choice.value):
                    return choice.value
            raise ValueError
        case ast.Subscript(value=outer) | outer:
            return _simple(text, ast.unparse(outer).lower())


def split_list(text: str, of_lists: bool = False) -> list[str]:
    """The items of "[a, b]" or "a,b". A comma inside brackets or quotes separates nothing.

    >>> split_list("[9, 1], [5,5]")
    ['[9, 1]', '[5,5]']
    >>> split_list("Cooper's hawk, Steller's jay, 'tit, blue'")
    ["Cooper's hawk", "Steller's jay", 'tit, blue']
    """
    advice = "separate items with commas, and put quotes around any that has punctuation"
    source = f"[{text}]"
    try:
        whole = yaml.compose(source, yaml.BaseLoader)
    except yaml.YAMLError:
        whole = None
    if not isinstance(whole, yaml.SequenceNode) or whole.end_mark.index < len(source):
        raise InputError(f"{text[:80]!r} is not a list: {advice}")
    nodes = whole.value
    if len(nodes) == 1 and isinstance(nodes[0], yaml.SequenceNode):  # it had its own brackets
        nodes = nodes[0].value
    if of_lists and not all(isinstance(node, yaml.SequenceNode) for node in nodes):
        raise InputError(f"each value in {text[:80]!r} is a list, as in [9,1],[5,5]")

    items = []
    for node in nodes:  # YAML only says where each item is, so none of its meanings apply
        item = source[node.start_mark.index : node.end_mark.index].strip()
        if isinstance(node, yaml.ScalarNode) and node.style:  # in quotes
            item = item[1:-1]
        elif isinstance(node, yaml.ScalarNode) and item.count("(") != item.count(")"):
            raise InputError(f"round brackets do not keep {text[:80]!r} together: {advice}")
        items.append(item)
    return items


def _either(text: str, first: str, second: str) -> object:
    if "str" in first.split(" | "):  # it would take any text, so it is tried last
        first, second = second, first
    try:
        return read_value(text, first)
    except ValueError:
        return read_value(text, second)


def _list(text: str, item_type: str) -> list[object]:
    if item_type != "int":
        items = split_list(text, of_lists=item_type.startswith("list"))
        return [read_value(item, item_type) for item in items]
    if text.count("[") > 1:  # several samples where one is wanted
        raise ValueError
    counts = typed_counts(text)  # as `epigap gap` reads them
    if not all(isinstance(count, int) for count in counts):
        raise ValueError
    return list(counts)


def _simple(text: str, kind: str) -> object:
    word = text.strip().lower()
    match kind:
        case "str":
            return text
        case "float":
            return float(_number(word))
        case "number":
            return _number(word)
        case "int" if isinstance(number := _number(word), int):
            return number
        case "bool" if word in TRUTHS:
            return TRUTHS[word]
        case "none" if word in ("none", "null"):
            return None
        case "dict" if isinstance(mapping := _literal(text), dict):
            return mapping
        case "int" | "bool" | "none" | "dict":
            raise ValueError
        case "list" | "sequence":
            return _list(text, "Any")
        case _:
            return _literal(text)


def _number(text: str) -> int | float:
    """An int if the number is whole, however it is written."""
    number = float(text)
    if not math.isfinite(number):
        raise ValueError
    if text.lstrip("+-").isdecimal():
        return int(text)  # a long seed keeps every digit
    return int(number) if number.is_integer() else number


def _literal(text: str) -> object:
    """A JSON or Python literal, or else the text itself."""
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, TypeError, SyntaxError, yaml.YAMLError):
            # YAML turns each tuple into a list, where papermill would make it a string.
            return yaml.safe_load(yaml.safe_dump(read(text.strip()), sort_keys=False))
    return text
