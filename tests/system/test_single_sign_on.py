import re

import pytest

from tests.support.browsing import Visitor
from tests.support.identity_provider import identity_provider
from tests.support.site import PASSWORD

pytestmark = pytest.mark.once


def test_the_provider_signs_in_those_it_is_linked_to_and_nobody_by_name_alone(site):
    def sign_in(**claims):
        provider.claims = claims
        visitor = Visitor(site.url)
        page = visitor.submit("/oidc/sso/login/")
        if page.url != site.url + "/":
            assert "No user here is linked" in page.text
            return None
        token = re.search(r"spamweb_[\w-]{43}", visitor.submit("/tokens/", name="script").text)[0]
        return site.ask(f"from spamweb.accounts.tokens import owner_of; result = owner_of({token!r}).username")

    with identity_provider() as provider:
        site.environment |= {"SPAMWEB_OIDC_ISSUER": provider.url, "SPAMWEB_OIDC_CLIENT_ID": "spamweb"}
        site.add_user("ann", "--email", "ann@home.example")
        site.add_user("bob")
        with site.serving(command=("web", "--port", 0)):
            login = Visitor(site.url).open("/login/")
            assert "Use single sign-on" in login.text
            assert provider.url in login.headers["Content-Security-Policy"]
            assert sign_in(sub="1", email="ann@home.example", email_verified=False, preferred_username="ann") is None
            assert sign_in(sub="2", email="Ann@home.example", email_verified=True) == "ann"
            assert sign_in(sub="3", preferred_username="cleo") is None

            provider.claims = {"sub": "4"}
            linked = Visitor(site.url).sign_in("bob", PASSWORD).submit("/oidc/sso/login/", process="connect")
            assert "Unlink" in linked.text
            assert sign_in(sub="4") == "bob"
            assert "not signed in" in Visitor(site.url).open("/oidc/sso/login/callback/?code=x&state=forged").text

        site.environment["SPAMWEB_OIDC_SIGNUP"] = "yes"
        with site.serving(command=("web", "--port", 0)):
            assert sign_in(sub="3", preferred_username="cleo") == "cleo"
            assert sign_in(sub="5", preferred_username="BOB") is None
