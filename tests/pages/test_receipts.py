import pytest

from classifier.parsing import parse
from spamweb.corpus.models import Label
from spamweb.filtering import corrections
from spamweb.filtering.models import Receipt
from spamweb.filtering.verdicts import Filter
from spamweb.mailboxes import moving
from tests.support import jobs, letters
from tests.support.pages import act, undo, words
from tests.support.records import decisions


@pytest.mark.parametrize(
    "steps",
    [
        "release undo",
        "release sync undo",
        "report sync release undo undo",
        "report sync release sync undo sync undo",
        "release sync undo release undo",
        "release sync undo sync report sync undo",
    ],
)
def test_undo_returns_mail_to_quarantine_wherever_the_moves_have_got_to(as_ann, account, held, mailbox, steps):
    held("held")
    before = list(mailbox.contents("Quarantine").values())
    for step in steps.split():
        jobs.sync(account) if step == "sync" else undo(as_ann) if step == "undo" else act(as_ann, step, "held")
    assert jobs.sync(account) == ""
    assert list(mailbox.contents("Quarantine").values()) == before
    assert (mailbox.subjects(), mailbox.subjects("Junk"), Label.objects.count()) == ([], [], 0)


def test_a_move_that_is_in_flight_turns_round(as_ann, account, held, mailbox, monkeypatch):
    held("held")
    act(as_ann, "release", "held")
    done = moving._done
    monkeypatch.setattr(moving, "_done", lambda moves: (monkeypatch.undo(), undo(as_ann), done(moves)))
    assert jobs.work("sync") + jobs.sync(account) == ""
    assert (mailbox.subjects(), mailbox.subjects("Quarantine")) == ([], ["held"])


def test_undo_leaves_mail_that_the_user_has_moved_since(as_ann, account, held, mailbox):
    held("held")
    act(as_ann, "release", "held")
    jobs.work("sync")
    release = Receipt.objects.latest("pk")
    mailbox.drag("held", "INBOX", "Junk")
    jobs.sync(account)
    assert "Undo the later action first" in undo(as_ann, release)
    assert "Reported “held” in your mail app." in words(as_ann.get("/activity/"))
    undo(as_ann)
    jobs.sync(account)
    assert (mailbox.subjects("Junk"), decisions()) == (["held"], {"held": False})


def test_undo_restores_the_weak_label_and_works_once(as_ann, learned):
    learned(ham=[0.9], spam=[0.9])
    before = list(Label.objects.order_by("pk").values())
    act(as_ann, "spam", "ham 0.9")
    receipt = Receipt.objects.get()
    assert "Undone: Labelled “ham 0.9” as spam." in undo(as_ann)
    assert "undone already" in undo(as_ann, receipt)
    assert list(Label.objects.order_by("pk").values()) == before


def test_an_undone_report_no_longer_junks_near_duplicates(as_ann, ann, hold):
    text = ". ".join(letters.GOOD[:6])
    hold(letters.letter("Hi Ann", text))
    twin = parse(letters.letter("Hi Bob", text))
    act(as_ann, "report", "Hi Ann")
    assert Filter.of(ann).check([twin])[0].decided_by == "correction"
    undo(as_ann)
    assert Filter.of(ann).check([twin])[0].outcome == "inbox"


def test_a_receipt_comes_to_name_the_version_that_learned_it(as_ann, ann, learned):
    learned(ham=[0.1, 0.9], spam=[0.9])
    assert "Your next model learns from this." in act(as_ann, "spam", "ham 0.9")
    learned(objection="Worse.")
    assert "Learned by model version 2, which is not live." in words(as_ann.get("/activity/"))
    learned()
    assert "Learned by model version 2." in words(as_ann.get("/activity/"))
    corrections.decide(ann, [Label.objects.get(source=Label.Source.DECISION).message], Receipt.Kind.MARK_GOOD)
    page = words(as_ann.get("/activity/"))
    assert ("Replaced by a later action." in page, "Learned by" in page) == (True, False)
