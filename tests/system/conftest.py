import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import require


@pytest.fixture
def page():
    """A page that fails its test on a console error or a request to another host."""
    chromium = require("chromium", "chromium")
    expect.set_options(timeout=60_000)
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert faults == []
