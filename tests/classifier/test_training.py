import random
from dataclasses import replace

import numpy as np
import pytest

from classifier.examples import Counts, Example
from classifier.figures import Scores
from classifier.lessons import study
from classifier.mlp_training import PAPER, MlpRecipe, fit_mlp
from classifier.parsing import parse
from classifier.storage import dump_model, load_model
from classifier.thresholds import Thresholds
from tests.support import letters
from tests.support.training import examples, quietly, train_on


def test_new_mail_is_told_apart(trained):
    model = trained.model
    for write, outcome in ((letters.ham, "inbox"), (letters.spam, "junk")):
        assert {model.thresholds.outcome(model.score(parse(write(seed)))) for seed in range(100, 130)} == {outcome}


def test_a_stored_model_scores_the_same(trained):
    mail = parse(letters.doubtful())
    assert load_model(dump_model(trained.model)).score(mail) == trained.model.score(mail)


def test_an_empty_message_is_scored(trained):
    assert 0 < trained.model.score(parse(b"")) < 1


def test_a_note_of_unknown_words_is_not_taken_for_spam_because_spam_is_the_varied_class():
    coin = random.Random(0)
    gibberish = [" ".join("".join(coin.choices("bcdfghjklm", k=9)) for _ in range(30)) for _ in range(40)]
    texts = [(text, True) for text in gibberish] + [("the usual weekly report", False)] * 40
    lessons = study([Example(b"X: y\n\n" + text.encode(), spam) for text, spam in [*texts, ("zzz?", False)]], quietly)
    mlp = fit_mlp(lessons[:-1], np.ones(80), MlpRecipe())
    spam, ham, note = (mlp.read(lessons[row].features).margin for row in (0, 40, 80))
    assert abs(note) < 0.2 * min(spam, -ham)


def test_held_out_figures_do_not_flatter_a_model_that_can_only_memorise():
    coin = random.Random(1)
    noise = [Example(letters.letter("x", coin.randbytes(200).hex("z")), coin.random() < 0.5) for _ in range(200)]
    model, held_out, *_ = train_on(noise)
    figures = held_out.figures(model.thresholds)
    assert figures["one_minus_auc"] > 0.35
    assert figures["ham_junk"] == 0


def test_sent_mail_teaches_but_is_not_held_out():
    sent = [Example(b"Subject: regatta\n\nmainsail halyard spinnaker regatta", False, outgoing=True)] * 5
    without, with_sent = train_on(examples(20)), train_on(examples(20) + sent)
    reply = parse(b"Subject: regatta\n\nthe spinnaker and the halyard")
    assert with_sent.model.score(reply) < without.model.score(reply)
    assert len(with_sent.held_out.ham) == 20


def test_the_hidden_layer_learns_what_no_linear_model_can():
    texts = ["apple pear"] * 10 + ["apple"] * 30 + ["pear"] * 30 + [f"word{letter}" for letter in "abcdefghij" * 5]
    is_spam = np.array([text in ("apple", "pear") for text in texts])
    lessons = study(
        [Example(b"X: y\n\n" + text.encode(), spam) for text, spam in zip(texts, is_spam, strict=True)], quietly
    )
    mlp = fit_mlp(lessons, np.ones(len(texts)), replace(PAPER, vocabulary=2, hidden_decay=0.001))
    assert set(mlp.vocabulary) < set(lessons[0].features.ids)  # the words with the largest d_w
    assert [mlp.read(lesson.features).margin > 0 for lesson in lessons] == list(is_spam)


def test_figures():
    figures = Scores(ham=[0.1, 0.4, 0.95], spam=[0.4, 0.99]).figures(Thresholds(0.3, 0.9))
    assert [figures[f"ham_{place}"] for place in ("inbox", "quarantine", "junk")] == [1, 1, 1]
    assert [figures[f"spam_{place}"] for place in ("inbox", "quarantine", "junk")] == [0, 1, 1]
    assert figures["one_minus_auc"] == pytest.approx(1.5 / 6)


def test_what_is_missing_is_said():
    assert "needs 1 more good message and 17 more spam messages" in Counts(19, 3, sent=500).missing
    assert Counts(20, 20).missing == ""
