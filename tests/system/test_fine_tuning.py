import pytest
from playwright.sync_api import expect

from tests.support import letters
from tests.support.servers import eventually
from tests.support.site import PASSWORD


@pytest.mark.browser
def test_fine_tuning_from_the_command_line_and_the_button(site, page, tiny_bert_folder, tmp_path):
    site.environment["SPAMWEB_ENCODER"] = str(tiny_bert_folder)
    site.add_user("ann")
    letters.write(tmp_path / "mail/ham", map(letters.ham, range(25)))
    letters.write(tmp_path / "mail/spam", map(letters.spam, range(25)))
    site.run("import", "ann", "mail")
    assert "Fine-tuning BERT" in site.run("train", "ann", "--fine-tune").stderr
    doubtful = letters.write(tmp_path / "new", [letters.doubtful()])
    assert site.run("check", "ann", doubtful).stdout != site.run("check", "ann", doubtful, "--model", "mlp").stdout

    with site.serving():
        page.goto(f"{site.url}/models/")
        page.get_by_label("Username").fill("ann")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("row", name="Live")).to_contain_text("MLP + tuned BERT")
        expect(page.get_by_role("img", name="Loss curve")).to_be_visible()
        page.get_by_role("button", name="Fine-tune now").click()
        expect(page.get_by_role("progressbar", name="Fine-tuning")).to_be_visible()
        eventually(lambda: len(site.processes()) == 2)
        page.get_by_role("button", name="Cancel").click()
        eventually(lambda: len(site.processes()) == 1)
        assert site.settled("ann")["model_version"] == 1
