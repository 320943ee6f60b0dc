"""How the report behaves in Chromium and in Firefox, wide and at the width of a phone."""

import pytest

from figures import report_html
from tests.figures.browser import PROGRAMS, started
from tests.figures.runs import run_with, suite_unchecked

WIDE, NARROW = 1200, 390
each_width = pytest.mark.parametrize("width", [WIDE, NARROW])

FORM = "document.forms.filter.elements"
SHOWN = """[...document.querySelectorAll(".entry:not(.unmatched)")]
    .filter((entry) => entry.checkVisibility())"""
IDS = f'{SHOWN}.map((entry) => entry.id.replace("claim-", ""))'


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, tmp_path_factory):
    if not PROGRAMS[request.param]:
        pytest.skip(f"{request.param} or its driver is not on PATH")
    with started(request.param, tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    awkward = run_with("</script><img src=x>" + "long" * 30, "x" * 200)
    for name, run in (("suite", suite_unchecked()), ("awkward", awkward)):
        (folder / f"{name}.html").write_text(report_html(run, figures=False), encoding="utf-8")
    (folder / "elsewhere.html").write_text("<!DOCTYPE html><p>Elsewhere")
    return folder


def search(browser, text):
    event = 'new Event("input", {bubbles: true})'
    browser.value(f"({FORM}.words.value = {text!r}, {FORM}.words.dispatchEvent({event}))")
    return browser.value(IDS)


def click(browser, selector):
    browser.value(f"document.querySelector({selector!r}).click()")


def is_in_view(browser, element):
    """Whether its first line is on the screen, with nothing over it."""
    return browser.value(f"""((element, box = element.getBoundingClientRect()) =>
        element.contains(document.elementFromPoint(box.left + 20, box.top + 8)))({element})""")


@each_width
def test_the_suite(browser, pages, width):
    """One test, since the page takes a second to load."""
    browser.open(pages / "suite.html", width, height=844)
    assert is_in_view(browser, 'document.querySelectorAll(".theorems li")[2]')

    assert search(browser, "equation (23)") == ["lemma-4.1/eq-23", "equation-23"]
    assert is_in_view(browser, f"{SHOWN}[0]")
    assert search(browser, "(32)") == ["equation-32"]
    assert search(browser, "Theorem 1.3")[0] == "thm-1.3"
    assert search(browser, "prop 2.1")[0] == "prop-2.1"
    assert {"lemma-7.7/convexity", "equation-56"} <= set(search(browser, "Appendix C"))
    assert "lemma-7.4/eq-42" in search(browser, "misprint")
    assert search(browser, "Lemma 1.3") == []
    assert is_in_view(browser, 'document.getElementById("nothing")')

    search(browser, "")
    click(browser, "[name=unfold]")
    assert browser.value("document.documentElement.scrollWidth <= innerWidth")
    clipped = """[...document.querySelectorAll(".formula")].filter((formula) =>
        formula.checkVisibility() && formula.scrollWidth > formula.clientWidth + 1)"""
    assert (
        browser.value(f'{clipped}.filter((f) => !f.matches(".scrolls")).map((f) => f.title)') == []
    )
    assert not browser.value(f"{clipped}.some((f) => f.closest(\"[id='claim-remark-5.2']\"))")
    heights = browser.value("""[...document.querySelectorAll(".claim mfrac")].map(({children}) =>
        children[1].getBoundingClientRect().top - children[0].getBoundingClientRect().bottom)""")
    assert len(heights) > 50
    assert min(heights) >= 0

    printed, corrected = browser.value("""[...document.getElementById("erratum-lemma-7.4/eq-42")
        .children].map((form) => [form.offsetTop, form.querySelector(".changed").textContent])""")
    assert (printed[1], corrected[1]) == ("∈", "∉")
    assert (printed[0] == corrected[0]) == (width == WIDE)


@each_width
def test_filtering_and_coming_back(browser, pages, width):
    browser.open(pages / "awkward.html", width)
    folded = browser.value(IDS)
    assert ("theorem/step" in folded, "lemma/sharper" in folded) == (True, False)
    assert browser.value("document.documentElement.scrollWidth <= innerWidth")

    browser.value(
        f'({FORM}.words.focus(), document.getElementById("claim-other").scrollIntoView())'
    )
    browser.type("needle")
    assert browser.value(IDS) == ["lemma/sharper"]
    assert is_in_view(browser, 'document.getElementById("claim-lemma")')
    search(browser, "")
    browser.value('document.getElementById("claim-other").scrollIntoView()')
    click(browser, "[value=vacuous]")
    assert is_in_view(browser, f"{SHOWN}[0]")

    state = f"[{FORM}.verdict.value, {FORM}.count.value, {IDS}]"
    filtered = ["vacuous", "1 of 9 claims", ["extra"]]
    browser.go(pages / "elsewhere.html")
    browser.back()
    assert browser.value(state) == filtered

    click(browser, "#errata a.id")
    assert browser.value(state)[:2] == ["", "9 of 9 claims"]
    assert is_in_view(browser, 'document.getElementById("claim-lemma/misprint")')
    browser.back()
    assert browser.value(state) == filtered
