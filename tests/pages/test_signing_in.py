import re

from allauth.mfa.models import Authenticator
from django.test import Client

from spamweb.accounts import first_admin, tokens, users
from spamweb.accounts.models import Token, User
from spamweb.signin import urls
from tests.support.browsing import totp_code

ADMIN = {"username": "root", "password": "a long pass phrase", "again": "a long pass phrase"}


def test_the_setup_link_works_once(db, client):
    link = f"/setup/{first_admin.issue_token()}/"
    assert client.post(link, ADMIN).url == "/"
    assert client.get("/admin/").status_code == 200
    assert client.post(link, ADMIN | {"username": "second"}).status_code == 404
    assert User.objects.get().is_staff
    assert first_admin.issue_token() is None


def test_a_weak_password_does_not_use_up_the_link(db, client):
    link = f"/setup/{first_admin.issue_token()}/"
    assert "too short" in client.post(link, ADMIN | {"password": "abc", "again": "abc"}).text
    assert client.post(link, ADMIN).status_code == 302


def test_a_restart_voids_the_old_link(db, client):
    old = first_admin.issue_token()
    first_admin.issue_token()
    assert client.post(f"/setup/{old}/", ADMIN).status_code == 404


def test_signing_in_ignores_the_case_of_the_name(client, ann):
    assert client.post("/login/", {"login": "ANN", "password": "ann's password"}).url == "/"


def test_guessing_is_throttled(client, ann):
    for _ in range(5):
        client.post("/login/", {"login": "ann", "password": "a guess"})
    assert "Too many failed" in client.post("/login/", {"login": "ann", "password": "ann's password"}).text


def test_a_password_can_be_changed(as_ann, ann):
    change = {"oldpassword": "ann's password", "password1": "a newer phrase", "password2": "a newer phrase"}
    assert as_ann.post("/password/", change).url == "/"
    ann.refresh_from_db()
    assert ann.check_password("a newer phrase")


def sign_in(client, password="ann's password"):
    client.logout()
    return client.post("/login/", {"login": "ann", "password": password}, follow=True)


def link_in(letter):
    return re.search(r"http://127.0.0.1:8000(/\S+)", letter.body)[1]


def test_a_forgotten_password_is_reset_once_by_a_link_to_the_public_url(client, ann, mailoutbox, settings):
    settings.CAN_SEND_MAIL = True
    users.set_address(ann, "ann@home.example")
    assert "/password/reset/" in client.get("/login/").text
    answers = [
        client.post("/password/reset/", {"email": f"{name}@home.example"}, HTTP_HOST="localhost").url
        for name in ("ANN", "stranger")
    ]
    [letter] = mailoutbox
    assert (answers[0], letter.to) == (answers[1], ["ann@home.example"])
    form = client.get(link_in(letter)).url
    client.post(form, {"password1": "a newer phrase", "password2": "a newer phrase"})
    assert sign_in(client, "a newer phrase").wsgi_request.user == ann
    assert "no longer works" in Client().get(link_in(letter), follow=True).text
    statuses = [Client().post("/password/reset/", {"email": "ann@home.example"}).status_code for _ in range(3)]
    assert statuses == [302, 302, 429]


def test_no_reset_goes_to_an_old_address_or_to_a_user_without_a_password(client, ann, mailoutbox):
    users.set_address(ann, "old@home.example")
    client.post("/password/reset/", {"email": "old@home.example"})
    users.set_address(ann, "new@home.example")
    users.set_address(users.add_passwordless_user("dora"), "dora@home.example")
    for name in ("old", "dora"):
        client.post("/password/reset/", {"email": f"{name}@home.example"})
    assert len(mailoutbox) == 1
    assert "no longer works" in client.get(link_in(mailoutbox[0]), follow=True).text


def test_an_address_counts_only_once_its_own_user_has_confirmed_it(client, ann, outsider, mailoutbox, settings):
    settings.CAN_SEND_MAIL = True
    sign_in(client).client.post("/address/", {"address": "Ann@home.example"})
    link = link_in(mailoutbox[0])
    (other := Client()).force_login(outsider)
    assert (other.post(link).status_code, client.get(link).status_code) == (404, 200)
    assert not User.objects.exclude(email="").exists()
    client.post(link)
    assert (User.objects.exclude(email="").get().email, client.post(link).status_code) == ("ann@home.example", 404)


def test_with_two_factors_a_password_alone_opens_nothing(client, ann):
    page = sign_in(client).client.get("/two-factor/totp/activate/")
    assert "img-src 'self' data:" in page["Content-Security-Policy"]
    secret = re.search(r'id="secret">(\w+)<', page.text)[1]
    page = client.post("/two-factor/totp/activate/", {"code": totp_code(secret)}, follow=True)
    recovery = re.findall(r"<code>(\d+)</code>", page.text)
    assert len(recovery) == 10
    assert secret not in str(list(Authenticator.objects.values()))

    def opens(code):
        assert "Enter your code" in sign_in(client).text
        assert client.get("/history/").status_code == 302
        client.post("/two-factor/authenticate/", {"code": code})
        return client.get("/history/").status_code == 200

    code = totp_code(secret, steps_ahead=1)
    assert [opens(one) for one in ("000000", code, code, recovery[0], recovery[0])] == [False, True, False, True, False]
    sign_in(client)
    answers = [client.post("/two-factor/authenticate/", {"code": "000000"}).text for _ in range(6)]
    assert "Too many failed" in answers[-1]


def test_a_token_is_shown_once_and_only_its_owner_can_revoke_it(client, ann, outsider):
    page = sign_in(client).client.post("/tokens/", {"name": "<b>script</b>"})
    secret, token = re.search(r"spamweb_[\w-]{43}", page.text)[0], Token.objects.get()
    assert "<b>script" not in page.text
    assert secret not in client.get("/tokens/").text + str(vars(token))
    (other := Client()).force_login(outsider)
    assert "script&lt;" not in other.get("/tokens/").text
    assert other.post(f"/tokens/{token.pk}/revoke/").status_code == 404
    assert tokens.owner_of(secret) == ann
    client.post(f"/tokens/{token.pk}/revoke/")
    assert tokens.owner_of(secret) is None


def test_a_visitor_gets_only_the_ways_in(client, ann):
    paths = [str(one.pattern) for one in urls.urlpatterns if not re.search("[<^]", str(one.pattern))]
    paths += ["address/a-guess/", "tokens/1/revoke/", "two-factor/recovery-codes/", "two-factor/totp/deactivate/"]
    shown = {path for path in paths if client.get(f"/{path}").status_code != 302}
    assert shown == {"login/", "login/disabled/", "password/reset/", "password/reset/sent/", "password/reset/done/"}
    assert all(client.get(f"/{path}").url.startswith("/login/") for path in set(paths) - shown)
    assert client.get("/signup/").status_code == 404
