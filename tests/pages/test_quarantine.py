import pytest

from classifier.judging import Judgement
from spamweb.corpus.storing import Prepared, store
from spamweb.dashboard import reading
from spamweb.filtering import rules, verdicts
from spamweb.filtering.models import Rule
from spamweb.mailboxes.models import Account, Copy
from tests.support import jobs, letters
from tests.support.pages import act, listed, undo, words
from tests.support.records import decisions


def test_the_likeliest_good_mail_comes_first(as_ann, hold):
    hold(letters.doubtful("worse"), 0.8)
    hold(letters.doubtful("better"), 0.314)
    hold(letters.doubtful("delivered"), 0.1, "inbox")
    assert listed(as_ann, "/quarantine/") == ["better", "worse"]
    assert "31.4%" in as_ann.get("/quarantine/").text


def test_a_page_that_has_emptied_gives_way_to_the_one_before(as_ann, hold):
    for number in range(51):
        hold(letters.doubtful(str(number)), number / 100)
    assert listed(as_ann, "/quarantine/", page=2) == ["50"]
    act(as_ann, "report", "50")
    assert len(listed(as_ann, "/quarantine/", page=2)) == 50


def test_many_are_released_at_once_and_one_undo_returns_them(as_ann, held, mailbox):
    held("one", "two", "three")
    assert "Released 2 messages." in act(as_ann, "release", "one", "two")
    jobs.work("sync")
    assert (sorted(mailbox.subjects()), decisions()) == (["one", "two"], {"one": False, "two": False})
    undo(as_ann)
    assert len(listed(as_ann, "/quarantine/")) == 3  # at once, while they are on their way
    jobs.work("sync")
    assert (mailbox.subjects(), len(mailbox.subjects("Quarantine")), decisions()) == ([], 3, {})


def test_always_blocking_reports_it_and_junks_the_next_until_undone(as_ann, held, mailbox):
    held("first")
    assert "You now block mail from someone@elsewhere.example." in act(as_ann, "block", "first")
    held("second")
    assert sorted(mailbox.subjects("Junk")) == ["first", "second"]
    undo(as_ann)
    jobs.work("sync")
    assert (mailbox.subjects("Quarantine"), Rule.objects.count()) == (["first"], 0)


def test_always_allowing_overrides_a_block_of_the_domain(as_ann, ann, held, mailbox):
    held("first")
    rules.add(ann, "block", None, "elsewhere.example")
    act(as_ann, "allow", "first")
    held("second")
    assert sorted(mailbox.subjects()) == ["first", "second"]


@pytest.mark.parametrize("sender", ["*@big.example", "a@x.example, b@x.example"])
def test_a_sender_cannot_win_a_rule_for_others(as_ann, hold, sender):
    hold(letters.letter("odd", "text", sender))
    assert "Nothing was changed" in act(as_ann, "allow", "odd")
    assert (Rule.objects.count(), decisions()) == (0, {})


def test_releasing_mail_that_has_gone_says_so(as_ann, hold):
    hold(letters.doubtful("gone"))
    Copy.objects.update(gone=True)
    assert "in no folder that spamweb can reach" in act(as_ann, "release", "gone")


def test_what_a_mail_server_held_is_listed_without_any_mailbox(as_ann, ann, hold):
    hold(letters.doubtful("from a mailbox since disconnected"))
    Account.objects.all().delete()
    [message] = store(ann, [Prepared.of(letters.doubtful("served"))]).messages
    verdict = verdicts.Filter.of(ann).verdict(message, Judgement("quarantine", 0.6, "mlp", []), by_server=True)
    verdicts.save([verdict])
    assert listed(as_ann, "/quarantine/") == listed(as_ann, "/history/")[:1] == ["served"]
    assert "Nothing is held" in act(as_ann, "release", "served")


def test_the_preview_names_the_real_sender_and_where_links_lead(as_ann, hold):
    html = '<a href="https://bank.example@crook.example/in">https://bank.example</a><a href="http://bаnk.example">x</a>'
    hold(letters.letter("Hi", "x", '"help@bank.example" <x@crook.example>', html, Reply_To="y@else.example"))
    page = words(as_ann.get("/quarantine/"))
    assert "From x@crook.example Shown as help@bank.example Replies go to y@else.example" in page
    assert "links lead crook.example https://bank.example@crook.example/in xn--bnk-6cd.example" in page


def test_formatted_mail_keeps_its_looks_and_nothing_that_loads_or_runs(as_ann, hold):
    html = """<meta http-equiv=refresh content="0;url=//evil.example"><link rel=stylesheet href=//evil.example>
    <style>@import "//evil.example"</style><body background=//evil.example onload=evil()><script>evil()</script>
    <p style="color:red;background:url(//evil.example);list-style:url(//evil.example)">Red</p><img src=//evil.example>
    <form action=//evil.example><input autofocus onfocus=evil()></form><svg><image href=//evil.example /></svg>
    <iframe src=//evil.example></iframe><a href="https://shop.example/x" title="bank.example">Bank</a>"""
    response = as_ann.get(f"/messages/{hold(letters.letter('Hi', 'x', html=html)).pk}/formatted/")
    assert "evil" not in response.text
    assert '<p style="color:red">Red</p>' in response.text
    assert '<a title="shop.example">Bank</a>' in response.text
    assert {"sandbox", "default-src 'none'"} <= set(response["Content-Security-Policy"].split("; "))


def test_only_so_much_html_is_laid_out(hold):
    message = hold(letters.letter("Hi", "x", html="<div>\n" * 30_000))
    assert 0 < reading.sanitised_html(message).count("<div>") <= reading.MAX_TAGS
