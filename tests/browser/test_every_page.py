import pytest
from playwright.sync_api import expect

from tests.support.browser import audit, fill, shows

pytestmark = pytest.mark.browser

PAGES = """/ /quarantine/ /history/ /rescue/ /activity/ /moves/ /rules/ /rules/1/ /thresholds/ /thresholds/sorted-mail/
/corpus/ /corpus/mislabelled/ /models/ /models/1/ /files/ /digest/ /settings/ /mailboxes/1/ /mailboxes/new/
/start/review/ /start/trial/ /admin/ /admin/users/1/ /admin/users/1/compare/?version=1&version=2
/admin/versions/1/roll-back/ /admin/invite/ /admin/health/ /admin/audit/"""


@pytest.mark.parametrize("device", ["page", "phone"])
def test_every_page_is_accessible_and_fits(request, device):
    page = request.getfixturevalue(device)
    for url in PAGES.split():
        assert page.goto(url).ok
        expect(page.get_by_role("navigation", name="Main")).to_be_visible()
        audit(page)


def test_the_demo_has_something_to_show_and_takes_no_password(page):
    for text in ("Your mail is being filtered", "wait for you", "Mail by verdict", "Against your provider"):
        shows(page, text)
    page.goto("/mailboxes/new/")
    fill(page, "Connect", {"IMAP server": "127.0.0.1", "Port": 1, "Login": "me", "Password": "mine"})
    shows(page, "takes no real mailbox")
