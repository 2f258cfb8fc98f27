from unittest.mock import Mock

from spamweb.corpus import labels
from spamweb.corpus.models import Content, Message
from spamweb.mailboxes.models import Move
from spamweb.training import examples
from tests.support import letters
from tests.support.pages import act, listed, press, undo, words
from tests.support.records import decisions


def taught(user):
    return sum(map(len, examples.batches(user, Mock(), "", {})))


def test_it_counts_and_browses_by_label(as_ann, learned):
    learned(ham=[0.1, 0.2], spam=[0.9])
    assert "Good mail 2 Spam 1 Sent mail 0" in words(as_ann.get("/corpus/"))
    assert listed(as_ann, "/corpus/", show="spam") == listed(as_ann, "/corpus/", q="spam") == ["spam 0.9"]


def test_likely_mislabelled_mail_comes_worst_first_and_leaves_once_answered(as_ann, learned):
    learned(ham=[0.1, 0.7, 0.99], spam=[0.2, 0.9])
    assert listed(as_ann, "/corpus/mislabelled/") == ["ham 0.99", "spam 0.2", "ham 0.7"]
    act(as_ann, "spam", "ham 0.99", "spam 0.2")
    assert listed(as_ann, "/corpus/mislabelled/") == ["ham 0.7"]


def test_relabelling_moves_nothing(as_ann, hold):
    hold(letters.doubtful("old"), outcome="inbox")
    act(as_ann, "spam", "old")
    assert (decisions(), Move.objects.count()) == ({"old": True}, 0)


def test_mail_that_is_left_out_teaches_nothing_until_it_is_brought_back(as_ann, ann, learned):
    learned(ham=[0.1, 0.2], spam=[0.9])
    for bring_back in (lambda: undo(as_ann), lambda: press(as_ann, "/corpus/bring-back/")):
        act(as_ann, "set_aside", "ham 0.1")
        assert (taught(ann), labels.counts(ann).ham, listed(as_ann, "/corpus/", show="aside")) == (2, 1, ["ham 0.1"])
        bring_back()
        assert taught(ann) == 3


def test_forgetting_leaves_no_word_of_it_and_spares_held_mail(as_ann, hold):
    hold(letters.doubtful("secret"), outcome="inbox")
    hold(letters.doubtful("held"))
    act(as_ann, "good", "secret")
    assert "cannot be forgotten" in act(as_ann, "forget", "secret", "held")
    assert "Forgot 1 message" in act(as_ann, "forget", "secret")
    assert (Message.objects.get().subject, Content.objects.count()) == ("held", 1)
    assert "secret" not in as_ann.get("/activity/").text
