from spamweb.accounts import first_admin
from spamweb.accounts.models import User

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
