"""Search the book as a reader would, from a file and with no network."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers import ROOT

SPELLINGS = ["Eq. {}", "eq {}", "Equation {}", "{}", "Eq.({})"]
# Loading the page for each of 845 searches would take minutes.
FIRST_RESULTS = """queries => queries.map(query => {
    Search.output.replaceChildren();
    Search.query(query);
    const hash = Search.output.querySelector('a')?.hash;
    return hash && (PASSAGES.find(p => hash == '#' + p.anchors[0])?.anchors ?? [hash]);
})"""


@pytest.fixture
def search(made, tab):
    """Type into the first page's search box, and give the results."""

    def results(words):
        tab.goto(made("book")[0].as_uri())
        tab.get_by_placeholder("Search").fill(words)
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("heading", name="Search Results")).to_be_visible()
        return tab.locator("ul.search li")

    return results


@pytest.mark.parametrize(
    ("words", "there"),
    [
        ("Table 2", "Table 2"),
        ("hartley", "hartley"),
        ("Proposition 4", "A larger set"),
        ("eg.choose_s", "choose_s"),
        ("epigap.entropy()", "entropy("),
    ],
)
def test_search_leads_to_the_place(search, tab, words, there):
    search(words).first.locator("a").click()
    expect(tab.locator("article :target").first).to_contain_text(there)
    expect(tab.locator("article :target").first).to_be_in_viewport()


@pytest.mark.parametrize(
    ("words", "there"),
    [("Eq. 16", "water_filling"), ("10", "9-10"), ("equation 109", "1.713829")],
)
def test_an_equations_number_leads_to_its_row(search, tab, words, there):
    first = search(words).first
    expect(first).to_contain_text(there)
    first.locator("a").click()
    expect(tab.locator("tr:has(:target)")).to_contain_text(there)
    expect(tab.locator("tr:has(:target)")).to_be_in_viewport()


def test_every_equation_comes_first_however_it_is_spelt(search, tab):
    search("1")
    queries = {spelling.format(n): n for n in range(1, 170) for spelling in SPELLINGS}
    firsts = dict(zip(queries, tab.evaluate(FIRST_RESULTS, list(queries)), strict=True))
    assert [query for query, n in queries.items() if f"eq-{n}" not in firsts[query]] == []


@pytest.mark.parametrize(
    ("words", "page"),
    [
        ("reachable", "Section 2"),
        ("1.713829", "Errata"),
        ("H*", "Section 4"),
        ("--class-column", "Your data"),
    ],
)
def test_a_result_shows_the_match_in_an_excerpt(search, words, page):
    result = search(words).filter(has_text=page).first
    expect(result.locator("p .highlighted").first).to_have_text(words, ignore_case=True)


@pytest.mark.parametrize(
    ("words", "there"),
    [
        ("water-filling", "water filling"),
        ("Abellan", "Abellán"),
        ("epsilon-contamination", "ε-contamination"),
    ],
)
def test_another_spelling_finds_it_too(search, words, there):
    expect(search(words).filter(has_text=there).first).to_be_visible()


def test_every_name_and_option_is_found_as_the_manual_spells_it(search, tab):
    manual = " ".join(path.read_text("utf-8") for path in ROOT.glob("docs/*.md"))
    names = sorted(set(re.findall(r"\beg\.[\w.]*\w|(?<=[ `])--[a-z][\w-]+", manual)))
    search("1")
    firsts = dict(zip(names, tab.evaluate(FIRST_RESULTS, names), strict=True))
    assert len(names) > 40
    assert [name for name, anchors in firsts.items() if not anchors] == []


def test_a_search_with_no_result_says_so(search, tab):
    expect(search("zzzz")).to_have_count(0)
    expect(tab.locator(".search-summary")).to_contain_text("did not match")
