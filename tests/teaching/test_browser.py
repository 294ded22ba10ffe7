"""Pages in headless Chromium, from local files. Skipped where there is no `chromium` on PATH.

By default: a report on a small document, and three lessons. DERIVE_PAGES may name a folder of
pages that are already written, which are then held to the same standard.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from derive.cli import main

CHROMIUM = shutil.which("chromium")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LESSONS = ["least_squares", "hat_matrix", "edge_length"]
FOLDER = Path(os.environ["DERIVE_PAGES"]) if "DERIVE_PAGES" in os.environ else None
PAGES = (
    sorted(page.name for page in FOLDER.glob("*.html"))
    if FOLDER
    else [f"{name}.html" for name in ("report", "index", *LESSONS)]
)
NOTES = r"""# Notes <script>console.error("ran")</script>

![a picture](absent.png) <img src="absent.png"> $\text{<img src=absent.png>}$

<!-- derive
u_i \overset{iid}{\sim} \mathrm{Uniform}(0, 1), i = 1, \dots, n
A, B \in \mathbb{R}^{m \times m}
-->
$$\begin{aligned} (A + B)^2 &= A^2 + A B + B A + B^2 \\ &= A^2 + 2 A B + B^2 \end{aligned}$$

The largest draw has the mean $E[\max_i u_i] = \frac{n}{n + 1}$.
"""

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if FOLDER:
        return FOLDER.resolve()
    made = tmp_path_factory.mktemp("pages")
    (made / "notes.md").write_text(NOTES)
    assert main(["report", str(made / "notes.md"), "-o", str(made / "report.html")]) == 1
    assert main(["results", *LESSONS, "--html", str(made)]) == 0
    return made


def test_pages_in_a_browser(folder):
    """One test, so that one process writes the pages and starts the browser."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        phone = browser.new_context(viewport={"width": 375, "height": 700}, offline=True)
        phone.set_default_timeout(120_000)
        for name in PAGES:
            visit(phone.new_page(), (folder / name).as_uri())


def visit(page, address):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.goto(address)
    if not address.endswith("index.html"):
        a_step_opens_by_keyboard(page)
        assert page.locator("figure svg, nav ol a").count(), address
    if page.locator("nav ol a").count():
        a_finding_opens_from_its_link(page)
    for figure in page.locator("figure:has(input)").all():
        a_slider_moves_its_curve(figure)
    dark_mode_is_dark_but_not_in_print(page)
    all_is_rendered_and_fits(page)
    assert (requests, complaints) == ([address], [])
    page.close()


def a_step_opens_by_keyboard(page):
    step = page.locator("details.proved").first
    assert not step.locator(".why").is_visible()
    step.locator("summary").press("Enter")
    assert step.locator(".why").is_visible()


def a_finding_opens_from_its_link(page):
    page.locator("nav ol a").first.press("Enter")
    page.locator("details:target .why").wait_for()


def a_slider_moves_its_curve(figure):
    def drawn():
        curves = figure.locator("svg:visible path")
        return curves.evaluate_all("paths => paths.map(path => path.getAttribute('d'))")

    before, label = drawn(), figure.locator("output").inner_text()
    figure.locator("input").press("ArrowRight")
    assert drawn() not in ([], before)
    assert figure.locator("output").inner_text() != label


def dark_mode_is_dark_but_not_in_print(page):
    for media, is_dark in (("print", False), ("screen", True)):
        page.emulate_media(media=media, color_scheme="dark")
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(re.search(r"\d+", paper)[0]) < 128) == is_dark


def all_is_rendered_and_fits(page):
    """With every step open, as for printing. Only a step that was not read quotes its source."""
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert not page.locator("details:not([open])").count()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    page.locator(".why p > code.source").evaluate_all("all => all.forEach(each => each.remove())")
    assert not re.findall(r".{0,30}(?:\\\S|[_^]\{).{0,30}", page.locator("main").text_content())
