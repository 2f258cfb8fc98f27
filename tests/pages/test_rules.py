from django.core.files.uploadedfile import SimpleUploadedFile

from spamweb.filtering import rules
from spamweb.filtering.models import Rule
from tests.support import jobs, letters
from tests.support.pages import press, undo, words


def add(client, text="", action="block", kind="", file=None):
    upload = {"file": SimpleUploadedFile("list.csv", file)} if file is not None else {}
    return press(client, "/rules/", action=action, kind=kind, text=text, **upload)


def in_order(user):
    assert list(rules.listed(user).values_list("position", flat=True)) == list(range(rules.listed(user).count()))
    return [f"{rule.action} {rule.pattern}" for rule in rules.plain(user)]


def test_an_exception_goes_above_the_rule_that_it_excepts_from(as_ann, ann):
    add(as_ann, "sale", kind="subject")
    add(as_ann, "ann@news.shop.example", "allow")
    add(as_ann, "shop.example")
    add(as_ann, "news.shop.example", "hold")
    assert in_order(ann) == [
        "allow ann@news.shop.example",
        "hold news.shop.example",
        "block shop.example",
        "block sale",
    ]


def test_the_order_decides_and_hits_are_counted_once(as_ann, ann, account, mailbox):
    add(as_ann, "friends.example", "allow")
    add(as_ann, "minutes", "hold", "subject")
    first = letters.ham(subject="Minutes 1")
    mailbox.deliver(first, letters.ham(subject="Hello"))
    jobs.sync(account)
    press(as_ann, f"/rules/{Rule.objects.get(kind='subject').pk}/move/", to=0)
    second = letters.ham(subject="Minutes 2")
    mailbox.deliver(second, second)
    jobs.sync(account)
    assert (mailbox.subjects(), set(mailbox.subjects("Quarantine"))) == (["Minutes 1", "Hello"], {"Minutes 2"})
    assert all(text in words(as_ann.get("/rules/")) for text in ("Subject · 1 hit,", "Domain · 2 hits,"))


def test_a_pasted_list_is_one_action_with_one_undo(as_ann, ann):
    add(as_ann, "bob@b.example", "allow")
    assert "Added 2 rules, and changed 1." in add(as_ann, "Ann <ANN@a.example>; bob@b.example,\r\n*@c.example")
    assert in_order(ann) == ["block bob@b.example", "block ann@a.example", "block c.example"]
    assert "say that already" in add(as_ann, "c.example")
    undo(as_ann)
    assert in_order(ann) == ["allow bob@b.example"]


def test_one_bad_line_adds_nothing_and_the_list_stays_in_the_box(as_ann, ann):
    page = add(as_ann, "ann@a.example\nbob@")
    assert "Line 2, “bob@”" in page
    assert "ann@a.example" in page
    assert "at least one" in add(as_ann, file=b"")
    assert in_order(ann) == []


def test_an_export_restores_the_same_rules_in_the_same_order(as_ann, ann, outsider):
    for text, action, kind in (
        ("a@x.example", "allow", ""),
        ("=größe", "hold", "subject"),
        (r"\d{9}", "block", "pattern"),
    ):
        add(as_ann, text, action, kind)
    rules.move(Rule.objects.get(kind="pattern"), 0)
    table = as_ann.get("/rules/export/").content
    as_ann.force_login(outsider)
    add(as_ann, file=table)
    assert in_order(outsider) == in_order(ann) == [r"block \d{9}", "allow a@x.example", "hold =größe"]


def test_editing_and_removing_can_be_undone(as_ann, ann):
    add(as_ann, "a.example b.example c.example")
    before, rule = in_order(ann), Rule.objects.get(pattern="b.example")
    assert "another rule for that" in press(as_ann, f"/rules/{rule.pk}/", action="hold", pattern="c.example", place=1)
    for pattern in ("b.example", "d.example"):
        press(as_ann, f"/rules/{rule.pk}/", action="hold", pattern=pattern, place=1)
        assert in_order(ann) == [f"hold {pattern}", before[0], before[2]]
        undo(as_ann)
        assert in_order(ann) == before
    press(as_ann, f"/rules/{Rule.objects.get(pattern='b.example').pk}/delete/")
    assert in_order(ann) == [before[0], before[2]]
    undo(as_ann)
    assert in_order(ann) == before


def test_the_preview_shows_past_mail_and_what_comes_first(as_ann, ann, hold):
    hold(letters.letter("one", "order 1234", "a@shop.example"))
    hold(letters.letter("two", "hello", "b@shop.example"))
    hold(letters.letter("three", "order 9876", "c@else.example"))
    rules.add(ann, "allow", None, "a@shop.example")
    for kind, text in (("", "shop.example"), ("pattern", r"order \d+")):
        page = press(as_ann, "/rules/preview/", action="block", kind=kind, text=text)
        assert "matches 2 of your newest 3" in page
        assert page.count("An earlier rule decides: you allow mail from a@shop.example.") == 1
    assert Rule.objects.count() == 1


def test_there_is_a_limit_on_rules_that_cost_time(as_ann, ann):
    assert "200 by subject" in add(as_ann, "\n".join(f"word {number}" for number in range(201)), kind="subject")
    assert in_order(ann) == []
