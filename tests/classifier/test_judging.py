from dataclasses import replace

import pytest

from classifier.authentication import authentication
from classifier.judging import Judge, Tie
from classifier.memory import Correction, Memory, proven_sender
from classifier.parsing import parse
from classifier.resemblance import sketch
from classifier.rules import Rule, Rules
from classifier.wording import wording
from tests.support import letters

PASS = "mx.home.example; dkim=pass header.d=deals.example"
FAIL = "mx.home.example; spf=pass smtp.mailfrom=x@crook.example"
STATEMENT = ". ".join(letters.GOOD[:6])


def with_results(raw, *results):
    return parse("".join(f"Authentication-Results: {result}\n" for result in results if result).encode() + raw)


def remembering(mail, is_spam):
    return Correction(sketch(wording(mail)), is_spam, proven_sender(mail))


@pytest.fixture
def judge(trained):
    return lambda **options: Judge(trained.model, trained.model.thresholds, **options)


@pytest.mark.parametrize(
    ("results", "passed"),
    [
        ([PASS], True),
        (["mx; dmarc=pass (p=none) header.from=deals.example"], True),
        (["spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=bounce.deals.example; dkim=none"], True),
        (["mx; spf=none", 'mx; dkim=pass header.i="@deals.example"'], True),
        ([FAIL], False),
        (["mx; dkim=pass header.d=notdeals.example"], False),
        (["mx; dkim=pass header.d=example"], False),
        (["mx; dmarc=pass header.from=crook.example"], False),
        ([f"{PASS}; dmarc=fail"], False),
        (['mx; spf=none (x; dmarc=pass (y)) smtp.mailfrom="; dmarc=pass "@crook.example'], False),
        ([FAIL, "forged.example; dmarc=pass"], False),
        ([f"{FAIL}\nReceived: by mx", PASS], False),
    ],
)
def test_only_the_receivers_aligned_pass_counts(results, passed):
    assert authentication(with_results(letters.spam(), *results)).passed is passed


@pytest.mark.parametrize(
    ("trust", "results", "outcome"),
    [
        ("rule", PASS, "inbox"),
        ("rule", None, "inbox"),
        ("rule", FAIL, "quarantine"),
        (Tie.CORRESPONDENT, PASS, "inbox"),
        (Tie.CORRESPONDENT, None, "quarantine"),
        (Tie.CORRESPONDENT, FAIL, "quarantine"),
        (Tie.THREAD, PASS, "quarantine"),
    ],
)
def test_trust_in_a_sender_goes_as_far_as_the_proof(judge, trust, results, outcome):
    rules, tie = ([Rule.typed("allow", None, "deals.example")], None) if trust == "rule" else ([], trust)
    judgement = judge(rules=Rules(rules))(with_results(letters.spam(), results), tie=tie)
    assert judgement.outcome == outcome
    assert ("so it is held" in judgement.reasons[0]) == (outcome == "quarantine")


def test_good_mail_from_an_unproven_friend_is_not_held(judge):
    assert judge()(with_results(letters.ham(), FAIL), tie=Tie.CORRESPONDENT).outcome == "inbox"


def test_a_report_applies_to_near_duplicates_only(judge):
    recalling = judge(memory=Memory([remembering(parse(letters.letter("Hi Ann", STATEMENT)), True)]))
    twin = recalling(parse(letters.letter("Hi Bob", STATEMENT + " Ref 4711", "other@x.example")))
    assert (twin.outcome, twin.decided_by) == ("junk", "correction")
    assert recalling(parse(letters.letter("Hi Ann", ". ".join(letters.GOOD[4:])))).outcome == "inbox"


def test_reporting_a_clone_of_good_mail_at_most_holds_the_real_thing(judge):
    real, clone = (parse(letters.letter("Statement", f"{STATEMENT} {link}")) for link in ("bank", "crook"))
    memory = Memory([remembering(clone, True)], lambda: [sketch(wording(real))])
    assert judge(memory=memory)(real).outcome == "quarantine"


@pytest.mark.parametrize(
    ("released", "sender", "results", "carries"),
    [
        (PASS, "vip@deals.example", PASS, True),
        (PASS, "vip@deals.example", FAIL, False),
        (PASS, "vip@deals.example", None, False),
        (PASS, "vip@crook.example", "mx.home.example; dmarc=pass", False),
        (None, "vip@deals.example", PASS, False),
        (None, "vip@deals.example", None, False),
    ],
)
def test_a_release_carries_over_only_to_the_same_proven_sender(judge, released, sender, results, carries):
    memory = Memory([remembering(with_results(letters.spam(sender="vip@deals.example"), released), False)])
    assert (judge(memory=memory)(with_results(letters.spam(sender=sender), results)).outcome == "inbox") == carries


def test_reasons_name_the_stage_the_phrases_and_the_headers(judge):
    text = f"Zzz qqq xxx jjj. {letters.BAD[1]}. {letters.BAD[6]}. Kkk vvv www."
    stage, evidence = judge()(parse(letters.letter("Grüße", text, "promo@deals.example"))).reasons
    assert stage.startswith("The MLP decided alone")
    phrases = evidence.replace("”", "“").split("“")[1::2]
    assert len(phrases) == 3
    assert all(phrase in text and "qqq" not in phrase for phrase in phrases)
    assert "the From header" in evidence


def test_a_message_with_nothing_in_it_gets_a_reason(judge):
    assert judge()(parse(b"")).reasons


def test_mail_that_could_not_be_read_in_full_is_held_however_good_it_looks(judge):
    mail = parse(letters.ham())
    held = judge()(replace(mail, excess="more than 1,000 MIME parts"))
    assert (judge()(mail).outcome, held.outcome, held.decided_by) == ("inbox", "quarantine", "limit")
    assert "more than 1,000 MIME parts" in held.reasons[0]
