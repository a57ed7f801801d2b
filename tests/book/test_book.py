"""The book is built once, and read as files. tests/browser opens it."""

import re
import shutil
from functools import cache

import nbformat
import pytest
from bs4 import BeautifulSoup

from docs.book import BookError, build, contents, equations
from docs.book.outputs import Places, numbers_in
from epigap.paper.printed import printed_values
from tests.helpers import ROOT, snapshot, write_notebook


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    out = tmp_path_factory.mktemp("book") / "book"
    out.mkdir()
    (out / "earlier.html").touch()
    build.build(out)
    assert list(out.parent.iterdir()) == [out]
    assert not (out / "earlier.html").exists()
    return out


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def test_it_opens_on_the_verdict(book):
    values = printed_values()
    wrong = [row for row in values if row["known"] == "erratum"]
    verdict = read(book / "index.html").select_one(".verdict").get_text()
    assert f"Of the {len(values)} values" in verdict
    assert f"{len(values) - len(wrong)} hold and {len(wrong)} " in verdict
    for row in wrong:
        assert f"{row['location']} prints {row['printed']}" in verdict
        assert row["corrected"] in verdict


def test_every_page_is_in_the_contents_in_order(book):
    listed = [a["href"] for a in read(book / "index.html").select(".sidebar-tree a")][2:]
    folders = ["notebooks/paper", "notebooks/explore", "notebooks/studies", "", "docs", "reference"]
    listed.remove("CHANGELOG.html")
    parts = [name.rpartition("/")[0] for name in listed]
    assert parts == sorted(parts, key=folders.index)
    assert listed[: parts.count(folders[0])] == sorted(listed[: parts.count(folders[0])])
    sources = [*ROOT.glob("notebooks/[!c]*/*.ipynb"), *ROOT.glob("docs/*.md")]
    assert {p.relative_to(ROOT).with_suffix(".html").as_posix() for p in sources} < set(listed)


@cache
def read_once(path):
    return read(path)


def follow(book, link):
    name, anchor = link["href"].split("#")
    return read_once(book / name).find(id=anchor)


def test_the_index_leads_to_each_figure_table_and_audited_value(book):
    links = read(book / "places.html").select("article a[href*='#place-']")
    found = {}
    for link in links:
        place = follow(book, link)
        if place.name == "tr":
            found.setdefault("audited", set()).add(place.td.get_text())
        else:
            assert place.get_text().startswith(link.get_text())
            found.setdefault("shown", set()).add(link.get_text())
    assert found["audited"] == {row["location"] for row in printed_values()}
    assert found["shown"] == {"Figure 1", "Table 1", "Table 2", "Table 3", "Table 4"}


def test_every_equation_leads_to_a_place_that_names_it(book):
    anchors = read(book / "places.html").select("table.equations [id]")
    assert [anchor["id"] for anchor in anchors] == [f"eq-{n}" for n in range(1, 170)]
    for number, anchor in enumerate(anchors, 1):
        where = anchor.find_parent("tr").find_all("td")[-1]
        label = where.get_text().replace("\xa0", " ")
        if label == "Definition":
            continue
        place = follow(book, where.a)
        if label == "Audited":
            assert place.td.get_text() == f"Eq. {number}"
        elif where.code:
            assert place["id"].endswith(f".{label}")
        else:
            claim = int(label.split()[-1]) if label.startswith("Step") else number
            assert place.get_text().startswith("✓")
            assert claim in numbers_in(place.get_text().rpartition("(Eq")[2])


def test_a_citation_is_read_as_its_equations():
    assert numbers_in("9-11, 20") == [9, 10, 11, 20]


@pytest.fixture(scope="module")
def places():
    places = Places()
    for path in sorted(ROOT.glob("notebooks/paper/*.ipynb")):
        places.mark(path.relative_to(ROOT).as_posix(), nbformat.read(path, as_version=4))
    return places


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("2,1-2,", "2,1,", "Eq. 2 is missing"),
        ("2,1-2,", "2,1-3,", "Eq. 3 is listed 2 times"),
        ("2,1-2,", "2,0-2,", "the paper has no Eq. 0"),
        ("2,1-2,", "9,1-2,", "Eq. 1-2: the section must be one of 2, 3, 4, 5, 6, 7"),
        ("epigap.empirical", "epigap.gone", "Eq. 18: there is no function 'epigap.gone'"),
        ("17,definition", "17,check", "Eq. 17: no check in the paper's notebooks cites Eq. 17"),
        (",48,\n", ",17,\n", "Eq. 49: no check in the paper's notebooks cites Eq. 17"),
        ("17,definition", "17,value", "Eq. 17: the audit has no such value"),
        ("17,definition", "17,lemma", "Eq. 17: 'lemma' is not a kind of equation"),
    ],
)
def test_a_fault_in_the_list_of_equations_stops_the_build(places, tmp_path, old, new, fault):
    table = tmp_path / "equations.csv"
    table.write_text(equations.TABLE.read_text("utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(BookError) as error:
        equations.index(places, table)
    assert str(error.value) == f"equations.csv: {fault}"


def test_the_index_has_every_figure(book):
    links = read(book / "places.html").select("article a")
    figures = [link for link in links if link.get_text().startswith("Figure")]
    assert len(figures) == len(list(ROOT.glob("figures/*.png")))


def test_the_explorer_is_a_picture_with_how_to_run_it(book):
    page = read(book / "notebooks/explore/explorer.html")
    assert len(page.select("article img")) == 1
    assert "To get the controls, run make live" in page.get_text()
    assert not (book / "live").exists()


def test_the_reference_has_the_docstrings(book):
    entry = read(book / "reference/epigap.html").find(id="epigap.entropy_gap").parent
    assert "EG = H* − H(p̂)" in entry.get_text()
    entry = read(book / "reference/epigap.html").find(id="epigap.TotalVariation").parent
    assert "½ Σ |pᵢ − p̂ᵢ|" in entry.blockquote.get_text()
    assert entry.select_one(".field-list p").get_text().startswith("radius (float, optional) – ")
    assert ">>> TotalVariation(" in entry.pre.get_text()
    entry = read(book / "reference/epigap.html").find(id="epigap.entropy_from_top").parent
    assert [tag.get_text() for tag in entry.select(".field-list > dt")] == [
        "Parameters:",
        "Returns:",
    ]
    assert "*" not in entry.select_one(".field-list").get_text()
    for module, names in contents.public_names(ROOT).items():
        anchors = {tag["id"] for tag in read(book / f"reference/{module}.html").select("dt[id]")}
        assert {f"{module}.{name}" for name in names} <= anchors


def test_no_digest_solution_or_path_of_this_machine_is_in_it(book):
    files = snapshot(book)
    paths = [re.escape(f"{path}/") for path in (ROOT, book.parent)]
    unwanted = "|".join([r"numbers [0-9a-f]{12}", "site-packages", *paths]).encode()
    text = [name for name in files if not name.endswith(".png")]
    assert [name for name in text if re.search(unwanted, files[name])] == []
    assert [name for name in files if "notebooks/classroom" in name or "ipynb" in name] == []
    assert "notebooks/classroom" not in files["searchindex.js"].decode()


def only(monkeypatch, pages):
    """Make the book from these pages alone."""

    def gather(root, source, is_live):
        for name, text in pages.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_text(text, encoding="utf-8")

    monkeypatch.setattr(build, "gather", gather)


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        (
            "[a](gone.md) $\\nonsense x$ ![b](gone.png)\n\n### Too deep",
            ["no gone.md to link to", "cannot be typeset", "gone.png", "H1 to H3"],
        ),
        (
            '[a](#gone) [b](index.md#Lost-Words) <a href="x.html">c</a> ![d](https://x.invalid/d.png)',
            ["#gone names no", "#Lost-Words names no", "x.html is not in", "needs the network"],
        ),
    ],
    ids=["warnings", "links"],
)
def test_a_fault_fails_the_build_and_leaves_the_earlier_book(tmp_path, monkeypatch, text, faults):
    (tmp_path / "book").mkdir()
    (tmp_path / "book/index.html").write_bytes(b"earlier")
    only(monkeypatch, {"index.md": f"# Title\n\n{text}\n"})
    with pytest.raises(BookError) as error:
        build.build(tmp_path / "book")
    assert [fault for fault in faults if fault not in str(error.value)] == []
    assert snapshot(tmp_path) == {"book/index.html": b"earlier"}


def test_links_written_for_github_and_jupyterlab_work(tmp_path, monkeypatch):
    links = {
        "docs/teaching.md#6.1-From-H*-to-ε": "docs/teaching.html#6.1-From-H*-to-%CE%B5",
        "docs/teaching.md#61-from-h-to-ε-1": "docs/teaching.html#61-from-h-to-%CE%B5-1",
        "notebooks/classroom/1_intervals.ipynb": "docs/teaching.html",
        "epigap/gap.py": "files/epigap/gap.py.html",
        "figures/": "files/figures.html",
        "figures/figure1.pdf": "files/figures/figure1.pdf",
    }
    index = "# Title\n\n" + " ".join(f"[a]({link})" for link in links)
    teaching = "---\norphan: true\n---\n# Title\n" + "## 6.1 From H* to ε\n" * 2
    only(monkeypatch, {"index.md": index, "docs/teaching.md": teaching})
    build.build(tmp_path / "book")
    written = read(tmp_path / "book/index.html").select("article p a")
    assert [link["href"] for link in written] == list(links.values())
    assert "def entropy_gap(" in read(tmp_path / "book" / links["epigap/gap.py"]).get_text()


def test_a_new_page_is_taken_in_or_stops_the_build(tmp_path):
    shutil.copy(ROOT / "README.md", tmp_path)
    for name in ("paper/00_start", "studies/new", "classroom/6_new"):
        write_notebook(tmp_path / f"notebooks/{name}.ipynb")
    assert contents.chapters(tmp_path)["Studies"] == ["notebooks/studies/new.ipynb"]
    write_notebook(tmp_path / "notebooks/other/new.ipynb")
    with pytest.raises(BookError, match=r"holds notebooks/other/new\.ipynb$"):
        contents.chapters(tmp_path)


@pytest.mark.parametrize(("old", "new"), [(">1.54<", ">1.55<"), ("0 mismatches", "1 mismatch")])
def test_a_stale_audit_gives_no_verdict(old, new):
    places = Places()
    for path in ROOT.glob("notebooks/paper/0[67]*.ipynb"):
        text = path.read_text(encoding="utf-8").replace(old, new)
        places.mark(path.name, nbformat.reads(text, as_version=4))
    with pytest.raises(BookError, match=r"differs from printed\.csv in (Eq\. 109|its totals):"):
        places.verdict()
