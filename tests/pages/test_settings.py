from io import BufferedReader, BytesIO
from pathlib import Path

from django.apps import apps

from classifier.formats.entries import Place
from spamweb.corpus.models import Label
from spamweb.digest import sending
from spamweb.filtering import rules
from spamweb.transfers.importing import import_mail
from tests.support import jobs, letters
from tests.support.pages import act, press


def test_nothing_moves_while_paused_nor_afterwards_what_came_meanwhile(as_ann, account, mailbox):
    account.change(rescues=True)
    assert "Paused." in press(as_ann, "/settings/pause/")
    mailbox.deliver(letters.spam(subject="meanwhile"))
    mailbox.deliver(letters.ham(subject="junked"), folder="Junk")
    jobs.sync(account)
    press(as_ann, "/settings/resume/")
    mailbox.deliver(letters.spam(subject="after"))
    jobs.sync(account)
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["meanwhile"], ["junked", "after"])


def test_an_export_brings_corpus_labels_and_rules_to_another_account(as_ann, ann, outsider, learned):
    def state(user):
        labels = Label.objects.filter(user=user).values_list("message__subject", "is_spam", "source", "set_aside")
        return sorted(labels), [str(rule) for rule in rules.plain(user)]

    learned(ham=[0.1, 0.2], spam=[0.9])
    act(as_ann, "spam", "ham 0.1")
    act(as_ann, "set_aside", "ham 0.2")
    rules.add(ann, "allow", None, "a@x.example")
    rules.move(rules.add(ann, "hold", "subject", "größe"), 0)
    archive = BufferedReader(BytesIO(as_ann.post("/files/export/", {"format": "zip"}).getvalue()))
    import_mail(outsider, [(Place(Path("export.zip"), (), "export.zip"), archive)], None, {}, lambda report: None)
    assert state(outsider) == state(ann)
    assert [len(part) for part in state(ann)] == [3, 2]


def test_deleting_an_account_leaves_no_row_of_it_and_all_of_its_mail(as_ann, ann, account, held, mailbox, learned):
    held("one", "two")
    act(as_ann, "block", "one")
    jobs.sync(account)
    learned(ham=[0.1], spam=[0.9])
    sending.set_schedule(ann, weekdays=[0], hours=[8], time_zone="UTC", account=account)
    assert "Nothing was deleted" in press(as_ann, "/settings/delete/", name="")
    assert "Your account is closed" in press(as_ann, "/settings/delete/", name=" Ann")
    assert jobs.work("erase") == ""
    left = [model.__name__ for model in apps.get_models() if "spamweb." in model.__module__ and model.objects.exists()]
    assert left == ["Entry"]
    assert (mailbox.subjects("Junk"), mailbox.subjects("Quarantine")) == (["one"], ["two"])


def test_the_last_admin_cannot_leave_others_behind(client, boss, ann):
    client.force_login(boss)
    assert "need an admin" in press(client, "/settings/delete/", name="boss")
    assert client.get("/").status_code == 200
