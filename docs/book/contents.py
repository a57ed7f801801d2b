"""Gather the book's sources in one folder, laid out as in the repository so that links hold."""

import shutil
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from epigap import paper_models

from . import HERE, LEFT_OUT, BookError, equations
from .live.browser.view import examples
from .outputs import Places

EXPLORER = "notebooks/explore/explorer.ipynb"
PARTS = {"paper": "The paper", "explore": "Explore", "studies": "Studies"}
TEMPLATES = Environment(
    loader=FileSystemLoader(HERE / "templates"), trim_blocks=True, undefined=StrictUndefined
)


def gather(root: Path, source: Path, is_live: bool = False) -> None:
    def write(name: str, text: str) -> None:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text, encoding="utf-8")

    def fill(template: str, **values: Any) -> str:
        return TEMPLATES.get_template(template).render(values)

    parts, places = chapters(root), Places()
    for name in (name for names in parts.values() for name in names):
        text = (root / name).read_text(encoding="utf-8")
        if name.endswith(".ipynb"):
            notebook = nbformat.reads(text, as_version=4)
            places.mark(name, notebook)
            if name == EXPLORER:  # its own opening is about JupyterLab's controls
                controls = {"examples": examples(), "models": paper_models(), "is_live": is_live}
                notebook.cells[0].source = fill("explorer.md", name=name, **controls)
            else:
                how = nbformat.v4.new_markdown_cell(fill("how_to_run.md", name=name))
                notebook.cells.insert(1, how)
            notebook.metadata = {"language_info": {"name": "python", "file_extension": ".py"}}
            notebook.nbformat_minor = 5  # the new cell has an id
            text = nbformat.writes(notebook)
        write(name, text)
    for picture in root.glob("figures/*.png"):
        (source / picture.parent.name).mkdir(exist_ok=True)
        shutil.copy(picture, source / picture.parent.name)

    modules = public_names(root)
    for module, names in modules.items():
        write(f"reference/{module}.rst", fill("module.rst", module=module, names=names))
    parts["API reference"] = [f"reference/{module}" for module in modules]
    write("index.md", fill("index.md", parts=parts, places=places, verdict=places.verdict()))
    rows = equations.index(places)
    write("places.md", fill("places.md", places=places, rows=rows, sections=equations.SECTIONS))


def chapters(root: Path) -> dict[str, list[str]]:
    """Every page by part: the paper's by number, the rest as the start page or README has them."""

    def found(pattern: str) -> list[str]:
        paths = (path.relative_to(root).as_posix() for path in root.glob(pattern))
        return sorted(path for path in paths if "/." not in path)

    def as_listed(names: list[str], listing: str) -> list[str]:
        text = (root / listing).read_text(encoding="utf-8")
        return sorted(names, key=lambda name: text.rfind(f"/{Path(name).name}") % (len(text) + 1))

    parts = {title: found(f"notebooks/{folder}/*.ipynb") for folder, title in PARTS.items()}
    for title in list(parts)[1:]:
        parts[title] = as_listed(parts[title], parts["The paper"][0])
    parts["Manual"] = ["README.md", *as_listed(found("docs/*.md"), "README.md"), "CHANGELOG.md"]
    rest = {*found("notebooks/**/*.ipynb"), *found("docs/**/*.md")}.difference(
        *parts.values(), found(f"notebooks/{LEFT_OUT}/*.ipynb"), found("docs/book/**/*.md")
    )
    if rest:
        raise BookError(f"no part of the book holds {', '.join(sorted(rest))}")
    return parts


def public_names(root: Path) -> dict[str, dict[str, object]]:
    """What each package exports. A name that two export goes with the first."""
    packages = sorted(f"epigap.{path.parent.name}" for path in root.glob("epigap/*/__init__.py"))
    modules: dict[str, dict[str, object]] = {}
    seen: set[int] = set()
    for module in map(import_module, ["epigap", *packages]):
        for name in getattr(module, "__all__", []):
            if id(thing := getattr(module, name)) not in seen:
                seen.add(id(thing))
                modules.setdefault(module.__name__, {})[name] = thing
    return modules
