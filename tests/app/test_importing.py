import random
from datetime import timedelta
from email.message import EmailMessage
from unittest.mock import Mock

from django.utils import timezone

from classifier.files import opened
from spamweb.corpus import labels
from spamweb.corpus.models import Label, Message
from spamweb.jobs.models import Job
from spamweb.jobs.running import Interrupted, Run
from spamweb.mailboxes import lifecycle
from spamweb.training import versions
from spamweb.transfers.importing import import_mail
from tests.support import jobs, letters, servers


def label_of_each():
    return dict(Message.objects.values_list("subject", "label__is_spam"))


def test_each_folder_gives_its_label_and_nothing_is_marked_read(mailbox, connect):
    for folder in ("Archive", "Archive.2025", "Trash"):
        mailbox.client.create_folder(folder)
    folders = ["INBOX", "Junk", "Sent", "Archive", "Archive.2025", "Trash"]
    for folder in folders:
        mailbox.deliver(letters.ham(subject=folder), folder=folder)
    mailbox.deliver(letters.ham(subject="read"), flags=["\\Seen"])
    mailbox.deliver(letters.ham(subject="deleted"), flags=["\\Seen", "\\Deleted"])
    before = [mailbox.contents(folder) for folder in folders]
    connect(mailbox)
    good = dict.fromkeys(["read", "Sent", "Archive", "Archive.2025"], False)
    assert label_of_each() == {"INBOX": None, "Junk": True, **good}
    assert [mailbox.contents(folder) for folder in folders] == before


def test_only_the_text_of_sent_mail_is_kept(mailbox, connect):
    message = EmailMessage()
    message["From"], message["Subject"] = "me@home.example", "Plans"
    message.set_content("See you there.")
    message.add_attachment(b"secret", maintype="application", subtype="pdf", filename="plan.pdf")
    mailbox.deliver(message.as_bytes(), folder="Sent")
    connect(mailbox)
    assert Message.objects.get().content.raw == b"Subject: Plans\n\nSee you there."


def test_progress_counts_every_message(mailbox, connect):
    mailbox.fill(100)
    connect(mailbox)
    assert Job.objects.values_list("done", "total").get(kind="import") == (200, 200)


def test_the_same_message_from_a_file_adds_nothing(ann, mailbox, connect, tmp_path):
    raw = letters.spam()
    mailbox.deliver(raw, folder="Junk")
    connect(mailbox)
    report = import_mail(ann, opened([letters.write(tmp_path, [raw])]), True, {}, lambda done: None)
    assert (report.added, report.known) == (0, 1)


def test_users_with_the_same_message_share_nothing(ann, outsider, tmp_path):
    folder = letters.write(tmp_path, [letters.spam()])
    import_mail(ann, opened([folder]), True, {}, lambda done: None)
    import_mail(outsider, opened([folder]), False, {}, lambda done: None)
    assert (labels.counts(ann), labels.counts(outsider)) == ((0, 1, 0), (1, 0, 0))


def test_a_decision_survives_later_imports(ann, tmp_path):
    folder = letters.write(tmp_path, [letters.spam()])
    import_mail(ann, opened([folder]), True, {}, lambda done: None)
    labels.label(ann, [Message.objects.get().pk], is_spam=False, source=Label.Source.DECISION)
    import_mail(ann, opened([folder]), True, {}, lambda done: None)
    assert Label.objects.get().is_spam is False


def test_our_own_moves_never_become_labels(account, mailbox, connect):
    mailbox.deliver(letters.spam(subject="moved by us"))
    jobs.sync(account)
    lifecycle.remove_account(account)
    connect(mailbox)
    assert mailbox.subjects("Junk") == ["moved by us"]
    assert label_of_each() == {"moved by us": None}


def test_too_little_spam_moves_nothing_until_more_is_put_in_junk(ann, mailbox, connect):
    mailbox.deliver(*map(letters.ham, range(25)), flags=["\\Seen"])
    account = connect(mailbox, "filter")
    jobs.work("train")
    mailbox.deliver(letters.spam(subject="too early"))
    jobs.sync(account)
    assert versions.live(ann) is None
    assert "too early" in mailbox.subjects()

    mailbox.deliver(*map(letters.spam, range(20)), folder="Junk")
    jobs.sync(account)
    assert jobs.work("import") + jobs.work("train") == ""
    assert versions.live(ann).version.figures["spam"] == 20
    jobs.sync(account)
    assert "too early" in mailbox.subjects()


def test_a_large_import_goes_newest_first_within_its_budget_and_resumes(ann, mailbox, publish, settings, monkeypatch):
    def imported():
        return sorted(int(subject) for subject in label_of_each() if subject.isdigit())

    publish(ann)
    mailbox.deliver(*(letters.spam(subject=str(number)) for number in range(260)))
    settings.IMPORT_PER_FOLDER, settings.IMPORT_BYTES_PER_DAY = 250, 1_000
    account = lifecycle.add_account(ann, password=servers.PASSWORD, mode="filter", **mailbox.details)
    for _ in range(2):
        lifecycle.request_import(account)
        assert jobs.work("import") == ""
        assert imported() == list(range(180, 260))

    mailbox.deliver(letters.spam(subject="new"))
    jobs.sync(account)
    assert mailbox.subjects("Junk") == ["new"]

    settings.IMPORT_BYTES_PER_DAY = 60_000
    account.change(budget_since=timezone.now() - timedelta(days=1))
    lifecycle.request_import(account)
    with monkeypatch.context() as patch:
        patch.setattr(Run, "give_way", Mock(side_effect=Interrupted))
        jobs.work("import")
    assert imported() == list(range(100, 260))
    assert jobs.work("import") == ""
    assert (imported(), mailbox.subjects("Junk")) == (list(range(10, 260)), ["new"])


def test_a_large_attachment_is_not_kept(mailbox, connect):
    message = EmailMessage()
    message.set_content("The scans.")
    message.add_attachment(random.Random(0).randbytes(500_000), maintype="application", subtype="pdf")
    mailbox.deliver(message.as_bytes())
    connect(mailbox)
    assert len(Message.objects.get().content.raw) < 5_000
