"""Two-factor sign-in, tokens and the API's documentation, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import audit, fill, follow, press, shows
from tests.support.browsing import totp_code
from tests.support.site import PASSWORD

pytestmark = [pytest.mark.once, pytest.mark.browser]


def test_from_the_first_sign_in_to_a_call_of_the_api(site, page):
    site.add_user("ann")
    page.set_viewport_size({"width": 360, "height": 740})
    with site.serving(command=("web", "--port", 0)):
        page.goto(f"{site.url}/two-factor/")
        audit(page)
        fill(page, "Sign in", {"Username": "ann", "Password": PASSWORD})
        audit(page)
        follow(page, "Switch on")
        audit(page)
        assert page.get_by_role("img", name="QR code").evaluate("image => image.naturalWidth")
        secret = page.locator("#secret").inner_text()
        fill(page, "Switch on", {"Authenticator code": totp_code(secret)})
        audit(page)
        with page.expect_download() as download:
            follow(page, "Download")
        assert len(download.value.path().read_text().split()) == 10

        page.context.clear_cookies()
        page.goto(f"{site.url}/tokens/")
        fill(page, "Sign in", {"Username": "ann", "Password": PASSWORD})
        audit(page)
        fill(page, "Sign in", {"Code": totp_code(secret, steps_ahead=1)})
        fill(page, "Create token", {"What is it for?": "A script"})
        audit(page)
        token = page.locator("#secret").inner_text()

        follow(page, "The API's documentation")
        page.get_by_role("button", name="Authorize").click()
        page.locator(".auth-container input").fill(token)
        press(page, "Apply credentials")
        page.locator(".close-modal").click()
        page.locator("#operations-thresholds-get_thresholds .opblock-summary-control").click()
        press(page, "Try it out")
        press(page, "Execute")
        expect(page.locator(".live-responses-table")).to_contain_text("balanced")

        page.goto(f"{site.url}/tokens/")
        shows(page, "last used")
        press(page, "Revoke A script")
        expect(page.get_by_role("button", name="Revoke")).to_have_count(0)
        assert "without a second factor" in site.run("user", "reset-2fa", "ann").stdout
        page.goto(f"{site.url}/two-factor/")
        shows(page, "sign-in is off")
