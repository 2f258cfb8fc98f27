import zipfile

import pytest
from playwright.sync_api import expect

from spamweb.transfers.uploads import PIECE_BYTES
from tests.classifier import saved
from tests.support import letters
from tests.support.site import PASSWORD


@pytest.mark.browser
def test_a_folder_is_uploaded_asked_about_and_exported(site, page, tmp_path):
    long = letters.letter("Long", "A line of it.\n" * (PIECE_BYTES // 12))
    files = {"Inbox": saved.mbox([long, letters.ham()]), "<img src=x>": saved.mbox([letters.spam()]), "a.png": b"PNG"}
    site.add_user("ann")
    with site.serving():
        page.goto(f"{site.url}/files/")
        page.get_by_label("Username").fill("ann")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_role("alert")).to_contain_text("Choose some files")

        page.get_by_label("Choose a folder").set_input_files(saved.write(tmp_path / "mail", files))
        page.get_by_role("button", name="Import").click()
        page.get_by_label("mail/<img src=x>: 1 message").select_option("Spam")
        page.get_by_role("button", name="Finish the import").click()
        expect(page.get_by_role("button", name="Dismiss")).to_be_visible()
        expect(page.locator(".numbers dd")).to_have_text(["3", "0", "1"])

        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        names = zipfile.ZipFile(download.value.path()).namelist()
        assert [name.partition("/")[0] for name in names] == ["ham", "ham", "spam", "spamweb.json"]
