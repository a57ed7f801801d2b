"""Open every page in Chromium with the network off, as `make browser` does."""

import pytest

from tests.browser.conftest import COMMANDS

DESKTOP, PHONE = 1280, 360
# Each gives the things on a page that have the fault.
FAULTS = {
    "the page scrolls sideways": """
        [...document.querySelectorAll('html, .content')]
            .filter(e => e.scrollWidth > e.clientWidth)""",
    "an image did not load": "[...document.images].filter(e => !e.naturalWidth)",
    "an image has no alt text": "[...document.images].filter(e => !e.alt)",
    "a formula is not typeset": r"""[
        ...[...document.querySelectorAll('math')].filter(e => !(e instanceof MathMLElement)
            // A phone restacks a wide table, with plain labels in place of its header.
            || (!e.getBoundingClientRect().width && e.closest('thead')?.checkVisibility() !== false)
            || /\\[a-z]/i.test(e.textContent)),
        ...[...document.querySelectorAll('p, li, td')].filter(e => [...e.childNodes].some(
            node => node.nodeType == Node.TEXT_NODE && /\$.+\$|\\[a-z]{2}/s.test(node.data)))]""",
    "a gap is out of view": r"""
        [...document.querySelectorAll('table:not(.docutils) td')].filter(e => {
            const table = e.closest('table'), frame = table.parentElement.getBoundingClientRect();
            return /(^| )gap$/.test(table.rows[0].cells[e.cellIndex]?.textContent)
                && e.getBoundingClientRect().right > Math.min(frame.right, innerWidth) + 1})""",
    "a number breaks across lines": r"""
        [...document.querySelectorAll('td')].filter(e => [...e.childNodes].some(node =>
            [...(node.data ?? '').matchAll(/\d+\.\d+(e-\d+)?/g)].some(number => {
                const range = new Range();
                range.setStart(node, number.index);
                range.setEnd(node, number.index + number[0].length);
                return range.getClientRects().length > 1})))""",
    "something scrolls with no sign": """
        [...document.querySelectorAll('body *:has(table, math, img), table, math')].filter(e => {
            const style = getComputedStyle(e);
            return e.scrollWidth > e.clientWidth + 1 && style.overflowX != 'visible'
                && !style.backgroundImage.includes('gradient')})""",
    "a picture is cut off": """
        [...document.images].filter(e => e.getBoundingClientRect().right > innerWidth)""",
}
BRIGHTNESS = r"""name => getComputedStyle(document.body)[name].match(/\d+/g).slice(0, 3)
    .reduce((sum, x) => sum + x / 765, 0)"""


def faults(tab):
    found = {
        name: tab.evaluate(f"{js}.map(e => e.textContent.slice(0, 60))")
        for name, js in FAULTS.items()
    }
    return {name: things[:3] for name, things in found.items() if things}


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("kind", ["book", *COMMANDS])
def test_every_page_reads_offline(made, tab, kind, width):
    tab.set_viewport_size({"width": width, "height": 800})
    found, formulas, images = {}, 0, 0
    for path in made(kind):
        tab.goto(path.as_uri())
        found[path.name] = faults(tab)
        formulas += tab.locator("math").count()
        images += tab.locator("img").count()
    assert {name: things for name, things in found.items() if things} == {}
    assert images
    assert formulas or kind in ("sweep", "audit")  # these have no prose from a notebook


def test_each_fault_is_seen(tab):
    tab.set_content(r"""<!doctype html><img src="data:,"><p>$\hat p$</p>
        <table style="width: 3000px"><tr><th>H<th>gap<tr><td>1<td>2</table>
        <table style="width: 1px; overflow-wrap: anywhere"><tr><td>0.150331</table>
        <p style="width: 9px; overflow: auto">
        <img style="display: block; width: 3000px; height: 9px">""")
    assert faults(tab).keys() == FAULTS.keys()


@pytest.mark.parametrize("kind", ["book", *COMMANDS])
def test_a_page_is_dark_in_dark_mode(made, tab, kind):
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        tab.goto(made(kind)[0].as_uri())
        paper, ink = (tab.evaluate(BRIGHTNESS, name) for name in ("backgroundColor", "color"))
        assert (ink - paper if scheme == "dark" else paper - ink) > 0.6
