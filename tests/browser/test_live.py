"""The live explorer, served on localhost. Its numbers must be those of the Python here."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import epigap as eg
from docs.book.build import build
from docs.book.live.runtime import PYODIDE_FILES, fetch
from tests.helpers import ROOT

PAGE = "notebooks/explore/explorer.html"
START = 120_000  # ms that Python may take to start


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    out = tmp_path_factory.mktemp("live") / "book"
    build(out, runtime=fetch(ROOT / "build/runtime"))
    return out


@pytest.fixture(scope="module")
def site(book):
    """The book's address, which is below the server's root, as on GitHub Pages."""
    handler = partial(SimpleHTTPRequestHandler, directory=book.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/book/"
        server.shutdown()


@pytest.fixture(scope="module")
def explorer(browser, site):
    """One tab for most tests, since Python is slow to start. It must ask no other site."""
    context, troubles = browser.new_context(), []
    context.on("request", lambda r: r.url.startswith((site, "data:")) or troubles.append(r.url))
    tab = context.new_page()
    tab.on("pageerror", lambda error: troubles.append(str(error)))
    tab.goto(site + PAGE)
    expect(tab.get_by_role("progressbar")).to_be_visible()
    settle(tab)
    yield tab
    context.close()
    assert troubles == []


def settle(tab):
    tab.wait_for_selector(".live[aria-busy=false]", timeout=START)


def enter(tab, **settings):
    for name, value in settings.items():
        tab.fill(f"[name={name}]", str(value))
    settle(tab)


def numbers(tab, selector):
    return [float(text.split()[0]) for text in tab.locator(selector).all_inner_texts()]


def as_shown(values):
    """To six decimals, or to four digits if it is written with an exponent."""
    return [
        pytest.approx(x, abs=6e-7) if 1e-4 < x < 1e4 else pytest.approx(x, rel=6e-4) for x in values
    ]


@pytest.mark.parametrize(
    ("counts", "s", "epsilon"),
    [
        ([4, 2, 1], 1, 0.1),
        ([25, 5, 0, 0], 2.5, 0.03),
        ([9, 1], 0, 1),
        ([5, 5, 5], 1, 0.1),
        ([2 * 10**11, 10**11, 0], 1, 0.1),  # past the 32 bits of the browser's integers
        (list(range(100)), 7, 0.5),
    ],
)
def test_typed_counts_give_pythons_numbers(explorer, counts, s, epsilon):
    enter(explorer, counts=", ".join(map(str, counts)), s=s, epsilon=epsilon)
    models = eg.paper_models(s, epsilon).values()
    gaps = [eg.entropy_gap(counts, model) for model in models]
    expected = {
        "[data-part=entropy]": [eg.entropy(counts)],
        "[data-column=max_entropy]": [eg.max_entropy(model(counts)) for model in models],
        "[data-column=gap]": gaps,
        "[data-column=equivalent_s]": eg.equivalent_s(counts, gaps),
        "[data-part=low], [data-part=high]": eg.entropy_interval(counts, k=len(counts)),
    }
    for selector, values in expected.items():
        assert numbers(explorer, selector) == as_shown(values), selector
    shapes = explorer.locator(".set").count(), explorer.locator(".interval").count()
    assert shapes == ((3, 0) if len(counts) == 3 else (0, 3 * len(counts)))


def test_one_click_shows_eq_109_beside_the_value(explorer):
    explorer.get_by_role("button", name="Eq. 109").click()
    expect(explorer.locator(".differs").locator("..")).to_have_text("1.713829 Eq. 109: 1.54 ✗")
    explorer.get_by_role("button", name="(9, 1)", exact=True).click()
    expect(explorer.locator("[data-column=gap]").first).to_have_text("0.149056 Table 3: 0.149056 ✓")
    expect(explorer.locator(".differs")).to_have_count(0)


def test_the_keyboard_moves_a_slider_and_the_address_follows(explorer, site):
    enter(explorer, counts="4,2,1", epsilon=0.1, s=1)
    for key in ("Tab", "ArrowRight", "ArrowRight", "Tab", "Tab", "Tab", "Space"):
        explorer.keyboard.press(key)
    expect(explorer).to_have_url(f"{site}{PAGE}?counts=4,2,1&s=1.2&epsilon=0.1&zoom=1")
    assert numbers(explorer, "[data-column=equivalent_s]")[0] == 1.2


def test_bad_counts_get_a_sentence_and_no_stale_numbers(explorer):
    enter(explorer, counts="9, -1")
    expect(explorer.get_by_role("status")).to_contain_text("Counts must not be negative.")
    expect(explorer.locator(".live table")).to_be_hidden()
    enter(explorer, counts="9, 1")
    expect(explorer.locator(".live table")).to_be_visible()


def test_it_fits_a_phone(explorer):
    explorer.set_viewport_size({"width": 360, "height": 800})
    explorer.get_by_role("button", name="(25, 5, 0, 0)").click()
    settle(explorer)
    overflow = "e => e.scrollWidth - e.clientWidth"
    assert explorer.locator(".live").evaluate(overflow) == 0


def test_a_link_sets_the_controls_and_its_text_stays_text(browser, site):
    markup = "<img/src=x/onerror=alert(1)>"
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(f"{site}{PAGE}?{urlencode({'counts': f'1 {markup}', 's': 3, 'epsilon': 0.2})}")
        settle(tab)
        expect(tab.get_by_role("status")).to_contain_text(markup)
        expect(tab.locator(".live img")).to_have_count(0)
        enter(tab, counts="9 1")
        assert numbers(tab, "[data-column=equivalent_s]")[:2] == [3, 2.5]  # Eq. 90


def test_back_and_forward_show_what_the_address_says(explorer):
    enter(explorer, counts="9,1", s=1, epsilon=0.1)
    expect(explorer).to_have_url(re.compile("counts=9,1&s=1&"))
    explorer.evaluate("location.hash = 'explorer'")  # as a link to a heading does
    enter(explorer, counts="5,3,2", s=4)
    expect(explorer).to_have_url(re.compile("counts=5,3,2&s=4&"))
    for move, counts, K in [(explorer.go_back, "9,1", "2"), (explorer.go_forward, "5,3,2", "3")]:
        move()
        expect(explorer).to_have_url(re.compile(f"counts={counts}&"))
        expect(explorer.get_by_label("Counts")).to_have_value(counts)
        expect(explorer.locator("[data-part=K]")).to_have_text(K)


@pytest.mark.parametrize(
    ("name", "response"),
    [
        *((name, {"status": 404}) for name in [*PYODIDE_FILES, "worker.js", "numpy.whl"]),
        ("pyodide.asm.wasm", {"body": "cut short", "content_type": "application/wasm"}),
    ],
)
def test_a_file_that_fails_to_load_leaves_a_sentence_and_the_picture(browser, site, name, response):
    with browser.new_context() as context:
        context.route(f"**/{name}", lambda route: route.fulfill(**response))
        tab = context.new_page()
        tab.goto(site + PAGE)
        expect(tab.get_by_role("status")).to_contain_text("could not run", timeout=START / 4)
        expect(tab.locator("article img")).to_be_visible()


def test_opened_as_a_file_it_says_how_to_run_it(browser, book):
    with browser.new_page() as tab:
        tab.goto((book / PAGE).as_uri())
        expect(tab.locator(".live").get_by_text("make live")).to_be_visible()
        expect(tab.locator("article img")).to_be_visible()
