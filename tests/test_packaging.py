"""The files that describe the package agree with each other."""

import re
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import epigap
from tests.helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
CONDA = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
CITATION = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))


def requirements(without_extras):
    extras = [lines for extra, lines in EXTRAS.items() if extra not in without_extras]
    found = {Requirement(line) for lines in [PROJECT["dependencies"], *extras] for line in lines}
    return {requirement for requirement in found if requirement.name != "epigap"}


def test_conda_has_the_same_packages_and_minimums():
    _python, *packages, _pip, from_pip = CONDA
    assert from_pip == {"pip": ["-e .[studies]"]}
    left_to_pip = {Requirement(line) for line in EXTRAS["studies"] if "==" in line}
    # matplotlib-base is conda's name for matplotlib without Qt.
    listed = {Requirement(line.replace("matplotlib-base", "matplotlib")) for line in packages}
    assert listed | left_to_pip == requirements(without_extras=["browser"])


def test_binder_can_read_the_python_version():
    version = re.fullmatch(r"python=(3\.\d+)", CONDA[0])
    assert version
    assert version[1] in SpecifierSet(PROJECT["requires-python"])


def test_every_library_has_a_minimum_that_make_oldest_can_read():
    for requirement in requirements(without_extras=["test"]):
        assert re.fullmatch(r"[a-z0-9-]+[>=]=[0-9.]+", str(requirement))


def test_the_citation_has_the_packages_version():
    assert CITATION["version"] == epigap.__version__


@pytest.mark.parametrize(
    "place",
    [
        "README.md",
        "docs/references.md",
        "docs/book/templates/index.md",
        "epigap/paper/report.html",
        "notebooks/paper/00_start.ipynb",
    ],
)
def test_the_paper_is_cited_as_the_citation_file_has_it(place):
    text = " ".join((ROOT / place).read_text("utf-8").split())
    (paper,) = CITATION["references"]
    names = [f"{author['given-names']} {author['family-names']}" for author in paper["authors"]]
    assert "{}, {} and {}".format(*names) in text
    assert paper["title"] in text
    assert "{journal} {volume}({issue}), {start}, {year}".format(**paper) in text
    dois = re.findall(r"10\.3390/\w+", text)  # a link's words and its address
    assert set(dois) == {paper["doi"]}
