import zipfile
from email.message import EmailMessage

from classifier.files import opened
from spamweb.corpus import labels
from spamweb.corpus.models import Label, Message
from spamweb.corpus.storing import Prepared, store
from spamweb.filtering.models import Acquaintance
from spamweb.jobs.models import Job
from spamweb.transfers.exporting import export
from spamweb.transfers.importing import import_mail
from tests.classifier import saved
from tests.classifier.padded import PADDED
from tests.support import letters

Source = Label.Source


def take(user, folder, files, is_spam=None):
    return import_mail(user, opened([saved.write(folder, files)]), is_spam, {}, lambda report: None)


def labels_of(user):
    rows = Message.objects.filter(user=user).values_list("subject", "label__is_spam", "label__source")
    return {subject: (is_spam, source) for subject, is_spam, source in rows}


def takeout():
    named = ("Spam", "Inbox,Opened", "Inbox,Unread", "Sent", "Trash")
    return {
        "All mail Including Spam and Trash.mbox": saved.takeout((name, letters.ham(subject=name)) for name in named)
    }


def test_a_takeout_is_labelled_as_a_mailbox_would_be(ann, tmp_path):
    report = take(ann, tmp_path, takeout())
    assert labels_of(ann) == {
        "Spam": (True, Source.JUNK),
        "Inbox,Opened": (False, Source.READ),
        "Inbox,Unread": (None, None),
        "Sent": (False, Source.SENT),
    }
    assert (report.added, report.skipped) == (4, 1)
    assert "(number 5): in the trash" in report.skips[0]
    assert Acquaintance.objects.filter(user=ann, value="me@home.example").exists()


def test_calling_a_whole_takeout_good_does_not_teach_that_its_spam_is(ann, tmp_path):
    assert "marks it as spam" in take(ann, tmp_path, takeout(), is_spam=False).skips[0]
    assert labels.counts(ann) == (2, 0, 1)


def test_a_maildir_is_labelled_by_its_folders_and_the_rest_is_asked(ann, tmp_path):
    folders = ("", ".Junk/", ".Sent/", ".Work/")
    report = take(
        ann, tmp_path / "ann", {f"{name}cur/1700000000.host:2,S": letters.ham(subject=f"in {name}") for name in folders}
    )
    assert labels_of(ann) == {
        "in": (False, Source.FILE),
        "in .Junk/": (True, Source.FILE),
        "in .Sent/": (False, Source.SENT),
    }
    assert report.unclear == {"ann/.Work": 1}


def test_mail_from_imap_is_known_in_a_file(ann, mailbox, connect, tmp_path):
    raw = letters.letter("Films", "From Russia with love\n>From me")
    mailbox.deliver(raw)
    connect(mailbox)
    report = take(ann, tmp_path, {"Inbox": saved.mbox([raw], "mboxo"), "Inbox.mbox/1.emlx": saved.emlx(raw)})
    assert (report.added, report.known) == (0, 2)


def test_an_import_asks_for_a_training_only_when_it_taught_something(ann, tmp_path):
    files = {"ham": saved.mbox(map(letters.ham, range(20))), "spam": saved.mbox(map(letters.spam, range(20)))}
    take(ann, tmp_path, files)
    assert Job.objects.filter(kind="train").delete()[0] == 1
    assert take(ann, tmp_path, files).known == 40
    assert not Job.objects.exists()


def test_nul_is_stored_nowhere(ann, tmp_path):
    take(ann, tmp_path, {"Sent/a.eml": b"From: \0a@b.example\nTo: c\0@d.example\nSubject: =?utf-8?q?a=00?=\0b\n\n\0"})
    assert Message.objects.get().subject == "ab"


def corpus(user):
    fields = ("digest", "sender", "from_header", "subject", "received_at", "outgoing")
    messages = Message.objects.filter(user=user).order_by("digest")
    return (
        list(messages.values(*fields, "label__is_spam", "label__source", "label__given_at")),
        [message.content.raw for message in messages],
        set(Acquaintance.objects.filter(user=user).values_list("kind", "value")),
    )


def test_an_export_restores_everything(ann, outsider, tmp_path):
    heavy = EmailMessage()
    heavy["Subject"] = "Plans"
    heavy.add_attachment(bytes(100_000), maintype="application", subtype="pdf")
    take(ann, tmp_path / "in", takeout() | {"Inbox/heavy.eml": heavy.as_bytes()})
    delivered = store(ann, [Prepared.of(raw) for raw in (b"PK\3\4", b"", PADDED["empty parts"](20_000))]).messages
    labels.label(ann, [delivered[0].pk], is_spam=True, source=Source.DECISION)
    files = {"ann.zip": b"".join(export(ann))}

    report = take(outsider, tmp_path / "out", files)
    assert (report.added, report.skips) == (8, [])
    assert corpus(outsider) == corpus(ann)
    assert take(outsider, tmp_path / "again", {"Inbox/heavy.eml": heavy.as_bytes()}).added == 0


def test_an_old_export_does_not_undo_a_later_decision(ann, tmp_path):
    [message] = store(ann, [Prepared.of(letters.ham())]).messages
    labels.label(ann, [message.pk], is_spam=True, source=Source.DECISION)
    files = {"ann.zip": b"".join(export(ann))}
    labels.label(ann, [message.pk], is_spam=False, source=Source.DECISION)
    assert take(ann, tmp_path, files).known == 1
    assert Label.objects.get().is_spam is False


def test_an_export_of_padded_mail_is_no_bomb(ann, outsider, tmp_path, monkeypatch):
    monkeypatch.setattr("classifier.limits.FREE_EXPANSION_BYTES", 0)
    store(ann, [Prepared.of(PADDED["line ends"](2_000_000))])
    assert take(outsider, tmp_path, {"ann.zip": b"".join(export(ann))}).added == 1


def test_a_damaged_record_is_refused(ann, tmp_path):
    with zipfile.ZipFile(tmp_path / "ann.zip", "w") as archive:
        archive.comment, info = b"spamweb export 1", zipfile.ZipInfo("ham/1.eml")
        info.comment = b'{"digest": 7}'
        archive.writestr(info, letters.ham())
    report = take(ann, tmp_path, {})
    assert (report.added, "record in the export is damaged" in report.skips[0]) == (0, True)
