"""Using the dashboard in Chromium, by the names that a person sees."""

from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import require


@contextmanager
def chromium():
    program = require("chromium", "chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def strict_page(browser, **options):
    """A page that fails its test on a console error, a request to another host, or a script's alert."""
    faults = []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        page.on("dialog", lambda dialog: (dialog.type == "confirm" or faults.append(dialog.message), dialog.accept()))
        yield page
    assert faults == []


def audit(page):
    """No serious finding by axe-core, and nothing wider than the window."""
    found = Axe().run(page, options={"iframes": False, "resultTypes": ["violations"]}).response["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    assert [(page.url, one["id"], one["nodes"][0]["html"]) for one in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def fill(page, button, fields):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(str(value))
    press(page, button)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_load_state()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def go(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()
    page.wait_for_load_state()


def shows(page, text):
    expect(page.get_by_role("main")).to_contain_text(text)
    page.wait_for_load_state()
