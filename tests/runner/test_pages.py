"""A run's page: what it holds, and that text in it stays text."""

import re
from html.parser import HTMLParser

import nbformat
import pytest
from nbformat import v4

from epigap.cli import main
from epigap.notebook.mathml import mathml
from epigap.runner import markup, notebooks
from epigap.runner.execute import Run
from tests.helpers import write_notebook

EVIL = "<script>alert(1)</script><img src=x onerror=alert(1)>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def count(self, name):
        return sum(tag == name for tag, _ in self.tags)

    @property
    def is_inert(self):
        values = [(key, value or "") for _, attrs in self.tags for key, value in attrs.items()]
        return not any(map(self.count, ["script", "iframe", "svg", "link"])) and not any(
            key.startswith("on")
            or (key == "href" and not value.startswith(("#", "https://")))
            or (key == "src" and not value.startswith("data:image/"))
            for key, value in values
        )


@pytest.mark.parametrize(
    "source",
    [
        EVIL,
        rf"$\text{{{EVIL}}}$",
        rf"$$\text{{&lt;/mtext&gt;{EVIL}}}$$",
        r"$\href{javascript:alert(1)}{x}$ and $\frac{$",
        "[a](javascript:alert(1)) [b](other.ipynb) ![c](https://example.org/c.png)",
        '![" onerror="alert(1)](attachment:a.svg)',
    ],
)
def test_prose_is_inert(source):
    page = Page(markup.prose(source, {"a.svg": {"image/svg+xml": f"<svg>{EVIL}</svg>"}}))
    assert page.is_inert
    assert page.text.strip() or page.count("img")


@pytest.mark.parametrize(
    "kind", ["text/html", "text/markdown", "text/latex", "text/plain", "image/svg+xml"]
)
def test_outputs_are_inert(kind):
    assert Page(markup.output(v4.new_output("display_data", {kind: EVIL}))).is_inert


def test_every_formula_in_the_notebooks_is_typeset():
    cells = [c for path in notebooks.shipped() for c in notebooks.read(path).cells]
    html = "".join(markup.prose(c.source) for c in cells if c.cell_type == "markdown")
    assert html.count("<math") == html.count('class="math') > 300
    assert ">\\" not in html  # a command that the converter does not know


def test_a_runs_page(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    code = (
        "import pandas as pd; from epigap import plots, notebook as nb\n"
        "nb.show_table(pd.DataFrame({name: [name]}), 't', name)\n"
        "nb.show_figure(plots.gap_vs_s([9, 1]), 'f', name)\n"
        "import os, warnings; warnings.warn(os.path.abspath('my data'))"
    )
    failing = "open(os.path.abspath('my data'))"
    parameters = "name: str = ('')  # whose (if known)"
    path = write_notebook(tmp_path / "a.ipynb", "silent = 1", code, failing, parameters=parameters)
    notebook = notebooks.read(path)
    notebook.cells.insert(0, v4.new_markdown_cell("# The title\n\nSo $EG = H^* - H$."))
    nbformat.write(notebook, path)
    assert main(["run", str(path), "-p", "name", EVIL, "--out", str(tmp_path / "out")]) == 1
    page = Page((tmp_path / "out/report.html").read_text(encoding="utf-8"))
    assert page.is_inert
    assert page.text.count(EVIL) == 5  # parameter, two captions, column and cell
    assert [attrs["alt"] for tag, attrs in page.tags if tag == "img"] == [EVIL]
    assert page.count("math") == page.count("h1") == 1
    assert page.count("details") == 2
    for words in ["The title", "whose (if known)", "silent = 1", "FileNotFoundError", "numpy"]:
        assert words in page.text
    assert "[numbers" not in page.text
    assert "The notebook has warnings" in page.text
    assert tmp_path.name not in page.text
    assert capfd.readouterr().err.count(tmp_path.name) == 2  # the sender sees both


@pytest.mark.parametrize(("text", "warned"), [("\r 0%\r100%\n", False), ("\r 0%\nCare!\n", True)])
def test_a_progress_bar_is_no_warning(text, warned):
    cell = v4.new_code_cell(outputs=[v4.new_output("stream", name="stderr", text=text)])
    run = Run("a", notebooks.tidy(v4.new_notebook(cells=[cell])), {}, [], "", {})
    assert run.has_warnings() == warned


def test_formulas_are_spaced_and_lettered_as_in_tex():
    assert '<mo lspace="0.167em" rspace="0.167em">log</mo>' in mathml(r"p \log p")
    assert '<mo lspace="0" rspace="0">max</mo>' in mathml(r"\max(a, b)")
    assert '<mo lspace="0" rspace="0">/</mo>' in mathml("1/N")
    letters = re.sub("<.*?>", "", mathml(r"\mathcal P \mathbb R H^*"))
    assert letters == "𝒫ℝH∗"


def with_formulas_in_brackets(html):
    marked = re.sub(r"(?s)<math.*?>(.*?)</math>", r"[\1]", str(html))
    return " ".join(Page(marked).text.split())


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"It is $\approx$0.87, so $x$ wins", "It is [≈]0.87, so [x] wins"),
        (r"0.16$\pm$0.001 and 3$ \pm $1 for $x$", "0.16[±]0.001 and 3[±]1 for [x]"),
        (r"$2\times$3, 10$^2$ and $0.5 $ of it", "[2×]3, 10[2] and [0.5] of it"),
        ("So $$a$$ and $$b$$", "So [a] and [b]"),
        ("$$\na\n+ b\n$$", "[a+b]"),
        ("$$ left open\n\nText\n\n$$b$$", "$$ left open Text [b]"),
        (r"\begin{matrix}c\end{matrix}", "[c]"),
        (r"`$a$` and \$5", "$a$ and $5"),
    ],
)
def test_where_a_formula_starts_and_ends(source, shown):
    assert with_formulas_in_brackets(markup.prose(source)) == shown
