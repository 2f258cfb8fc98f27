import pytest

from tests.support.browser import chromium, strict_page


@pytest.fixture
def page():
    with chromium() as browser, strict_page(browser) as page:
        yield page
