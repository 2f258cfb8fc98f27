import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier import phrasing, phrasing_training
from classifier.phrasing_training import fit_phrasing

HAM = [b"the meter reading for the north well is attached", b"please confirm the reading before friday"] * 10
SPAM = [b"cheap pills with overnight shipping", b"order cheap watches before they are gone"] * 10


def margin(table, text):
    return phrasing.margins(table, text, np.array([10, 20, 30]))[-1]


@pytest.fixture(scope="module")
def table():
    return fit_phrasing(HAM, SPAM)


def test_new_sentences_lean_to_the_class_whose_phrases_they_use(table):
    assert margin(table, b"order pills overnight") > 0.1
    assert margin(table, b"confirm the north meter") < -0.1


def test_each_section_scores_as_if_the_text_ended_there(table):
    text, ends = b" ".join([SPAM[0], HAM[0], SPAM[0], HAM[1]]), [11, 35, 100]
    by_section = phrasing.margins(table, text, np.array(ends))
    assert by_section.tolist() == [margin(table, text[:end]) for end in (*ends, None)]
    assert by_section[1] > 0 > by_section[-1]


def test_a_phrase_that_came_once_is_remembered(table):
    footer = b"harbourview sailing club, quay 0"
    assert margin(fit_phrasing([*HAM, footer], SPAM), footer) < margin(table, footer) - 0.2


def test_repeating_a_phrase_adds_nothing(table):
    assert margin(table, b"cheap pills " * 2) == margin(table, b"cheap pills " * 200)


def test_a_copy_of_good_mail_earns_less_than_a_copy_of_spam_costs(table):
    assert -margin(table, HAM[0]) < 0.5 * margin(table, SPAM[0])


def test_letters_that_only_spam_has_used_are_not_a_phrase():
    table = fit_phrasing(HAM, [*SPAM, b"#%&" * 3])
    assert margin(table, b"&%#" * 3) == pytest.approx(0, abs=0.02)
    assert margin(table, b"#%&" * 3) > 0.2


def test_a_full_table_keeps_the_phrases_that_recur(monkeypatch):
    monkeypatch.setattr(phrasing_training, "MAX_BITS", 10)
    noise = [random.Random(seed).randbytes(300) for seed in range(40)]
    table = fit_phrasing(HAM + noise[:20], SPAM + noise[20:])
    assert len(table) == 1024
    assert margin(table, SPAM[0]) > 0.3
    assert margin(table, HAM[0]) < -0.2


def test_only_the_newest_text_is_read(monkeypatch):
    monkeypatch.setattr(phrasing_training, "MAX_BYTES", 200)
    assert np.array_equal(fit_phrasing([b"long ago", *HAM], SPAM), fit_phrasing(HAM, SPAM))


def test_less_is_read_of_text_that_never_repeats(monkeypatch):
    monkeypatch.setattr(phrasing_training, "MAX_RUNS", 1000)
    noise = [random.Random(seed).randbytes(300) for seed in range(16)]
    assert np.array_equal(fit_phrasing(HAM, noise), fit_phrasing(HAM, noise[-2:]))


def test_the_pulls_of_a_text_add_up_to_its_unbounded_margin(table, monkeypatch):
    text = b"cheap pills, cheap pills, cheap watches"
    monkeypatch.setattr(phrasing, "_CEILING", 1e6)
    assert phrasing.pulls(table, text).sum() == pytest.approx(margin(table, text))


texts = st.lists(st.binary(max_size=12), min_size=1, max_size=3)


@given(texts, texts, st.binary(max_size=12))
def test_any_bytes_can_be_learned_and_scored(ham, spam, text):
    table = fit_phrasing(ham, spam)
    assert np.isfinite(margin(table, text))
    assert len(phrasing.pulls(table, text)) == len(text)
