import os
import shutil
import subprocess

import pytest
from opensearchpy import OpenSearch, helpers
from playwright.sync_api import expect, sync_playwright

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


@pytest.fixture(scope="module")
def browser():
    names = ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def url(serve):
    url = serve("--device", "cpu")
    animals = [
        {"_index": "animals", "title": f"Animal {n}", "text": f"A quick {kind} number {n}.", "kind": kind}
        for n, kind in enumerate(["fox"] * 23 + ["badger"] * 4)
    ]
    hostile = {"_index": "markup", "title": MARKUP, "text": f"fox {MARKUP}", "kind": MARKUP}
    others = [{**hostile, "_id": f"{MARKUP}{n}", "kind": MARKUP + str(n % 2)} for n in range(6)]
    helpers.bulk(OpenSearch(url), animals + others)
    return url


@pytest.fixture
def page(browser, url):
    """The page, which must raise no error and ask nothing of another server."""
    faults = []
    page = browser.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
    page.goto(f"{url}/_ui")
    expect(page.get_by_role("status")).to_contain_text("27 results")
    yield page
    page.close()
    assert faults == []


def test_search_as_you_type(page):
    page.keyboard.type("bad")
    expect(page.get_by_role("status")).to_contain_text("4 results")
    expect(page.get_by_role("status")).to_contain_text("ms")
    expect(page.get_by_role("status")).to_contain_text("CPU")
    expect(page.locator("mark").first).to_have_text("badger")
    page.keyboard.type("zzz")
    expect(page.get_by_role("status")).to_contain_text("0 results")


def test_facets_and_pages(page):
    page.get_by_role("checkbox", name="fox").check()
    expect(page.get_by_role("status")).to_contain_text("23 results")
    for number in [2, 3]:
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_role("navigation")).to_contain_text(f"Page {number} of 3")
    expect(page.get_by_role("listitem")).to_have_count(3)
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    page.get_by_role("checkbox", name="fox").uncheck()
    expect(page.get_by_role("navigation")).to_contain_text("Page 1 of 3")


def test_keyboard_alone(page):
    for key in ["ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("details[open] pre")).to_contain_text('"title": "Animal 1"')
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_documents_stay_text_on_a_narrow_screen(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("combobox").select_option("markup")
    page.get_by_role("searchbox").fill("fox")
    expect(page.locator("mark").first).to_have_text("fox")
    expect(page.get_by_role("heading", level=2).first).to_have_text(MARKUP)
    expect(page.get_by_role("checkbox")).not_to_have_count(0)
    page.locator("summary").first.click()
    assert page.locator("body img, body script").count() == 0
    assert page.title() == "Warpdex"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_index_without_documents(page, url, program, tmp_path):
    (tmp_path / "in.tsv").write_text("a\tred fox\nb\tblue cat\n")
    subprocess.run(
        [program, "index", tmp_path / "in.tsv", "-o", tmp_path / "indexes/bare", "--no-store"], check=True
    )
    page.goto(f"{url}/_ui?index=bare&q=fox")
    expect(page.get_by_role("status")).to_contain_text("1 result in")
    expect(page.get_by_role("heading", level=2)).to_have_text("a")


def test_a_page_of_another_origin_can_neither_read_nor_write(browser, url):
    page = browser.new_page()
    page.goto(url.replace("127.0.0.1", "localhost") + "/_health")
    outcome = page.evaluate(
        """async (url) => {
          await fetch(`${url}/planted/_doc`, {method: "POST", mode: "no-cors", body: "{}"}).catch(() => {});
          return fetch(`${url}/animals/_search`).then(() => "read", () => "refused");
        }""",
        url,
    )
    page.close()
    assert outcome == "refused"
    assert not OpenSearch(url).indices.exists(index="planted")
