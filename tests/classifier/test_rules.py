import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier import rule_lists
from classifier.addresses import addresses, sole_address
from classifier.judging import Judge
from classifier.parsing import parse
from classifier.rules import Kind, Rule, Rules
from tests.support import letters

THREE = ["ann@a.example", "bob@b.example", "c.example"]


def block(typed, kind=None):
    return Rule.typed("block", kind, typed)


def patterns(text):
    return [rule.pattern for rule in rule_lists.read(text, "block")]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (" Ann@Example.ORG ", "ann@example.org"),
        ("Ann Lee <ann@example.org>", "ann@example.org"),
        ("Lee, Ann <ann@example.org>;", "ann@example.org"),
        ('"boss@bank.example" <ann@example.org>', "ann@example.org"),
        ("J.Lee <ann@example.org>", "ann@example.org"),
        ("ann@example.org (Ann Lee)", "ann@example.org"),
        ("ann @ example.org.", "ann@example.org"),
        ("\u202aann@example.org\u200b\u00a0", "ann@example.org"),
        ("MAILTO:ann@example.org?subject=Hi", "ann@example.org"),
        ("ann@Bücher.example", "ann@xn--bcher-kva.example"),
        ("@example.org", "example.org"),
        ("*@example.org", "example.org"),
        ("*.Example.org.", "example.org"),
        ("https://www.example.org/shop", "example.org"),
        ("Straße.example", "xn--strae-oqa.example"),
        ("bücher.example", "xn--bcher-kva.example"),
    ],
)
def test_senders_match_however_they_are_typed(typed, stored):
    assert [block(typed).pattern] == patterns(typed) == [stored]


@pytest.mark.parametrize(
    ("kind", "typed", "complaint"),
    [
        *((None, typed, "one address") for typed in ("", "ann", "ann@", "a@x.example, b@x.example", "a*@x.example")),
        (None, "two words.example", "one address"),
        ("list", "my choir", "List-Id"),
        ("header", "no colon here", "header's name"),
        ("subject", " ", "what to match"),
        ("subject", "x" * 321, "at most 320"),
        ("subject", "a\0b", "plain text"),
        ("pattern", "(open", "missing \\)"),
        ("pattern", r"(a)\1", "RE2"),
        ("pattern", "pills|", "every message"),
    ],
)
def test_what_could_never_work_is_refused(kind, typed, complaint):
    with pytest.raises(ValueError, match=complaint):
        block(typed, kind)


@pytest.mark.parametrize(
    ("kind", "typed", "matches"),
    [
        (None, "BOB@news.shop.example", True),
        (None, "ann@news.shop.example", False),
        (None, "shop.example", True),
        (None, "hop.example", False),
        ("domain", "ann@shop.example", True),
        ("list", "Choir@lists.example", True),
        ("list", "List-Id: The choir <choir.lists.example>", True),
        ("list", "lists.example", False),
        ("subject", "GROSSE  preise", True),
        ("subject", "order", False),
        ("header", "X-Mailer: bulksend", True),
        ("header", "x-mailer", True),
        ("header", "X-Other: bulksend", False),
        ("pattern", r"order \d{4}\b", True),
        ("pattern", "^bob@", True),
        ("pattern", r"order \d{5}", False),
    ],
)
def test_each_kind_matches_its_own_part(kind, typed, matches):
    headers = {"List_Id": "Choir <choir.lists.example>", "X_Mailer": "BulkSend 2"}
    mail = parse(letters.letter("Große Preise", "Your ORDER 1234", "Bob <Bob@News.shop.example>", **headers))
    assert bool(Rules([block(typed, kind)]).first(mail)) == matches


@given(st.from_regex(r"""("?[aB .,'-]{0,4}"? ?<)?[aB.+=-]{1,4}@[aB.-]{1,4}>?""", fullmatch=True))
def test_the_quick_reading_of_a_sender_agrees_with_the_full_one(header):
    found = addresses(header)
    assert sole_address(header) == (found[0] if len(found) == 1 else "")


def test_the_first_rule_wins_whatever_its_kind():
    mail = parse(letters.letter("Sale", "text", "bob@shop.example"))
    three = [block("sale", "subject"), block("shop.example"), block("bob@shop.example")]
    for start in range(3):
        assert Rules([block("other.example"), *three[start:], *three[:start]]).first(mail) == three[start]


def test_a_pattern_cannot_be_made_to_backtrack():
    assert Rules([block("(a+)+$b", "pattern")]).first(parse(letters.letter("x", "aaaa " * 9 + "a" * 5_000))) is None


@pytest.mark.parametrize(
    "saved",
    [
        b"ann@a.example\nbob@b.example\nc.example",
        b"\xef\xbb\xbfANN@a.example\r\n\r\n  bob@b.example \r\nann@a.example\r\n*@c.example\r\n",
        "ann@a.example\rbob@b.example\rc.example".encode("utf-16"),
        'To: "Lee, Ann" <ann@a.example>; Bøb Ø. <bob@b.example>, c.example'.encode("cp1252"),
        b"ann@a.example Bob <bob@b.example> c.example",
        b"# friends\n- ann@a.example  # the choir\n2. Ray, Bob <bob@b.example>\n* c.example",
        b"Ann Lee\tann@a.example\nBob\tbob@b.example\nc.example\t\n",
        b'["ann@a.example", "bob@b.example", "c.example"]',
        b'Name;Address;E-mail Address\nAnn;"St.\nTown";ann@a.example\nNo;;\nB.Ray;;bob@b.example\n;;c.example',
        b"Email\nann@a.example\nbob@b.example\nc.example",
        b"Action;Kind;Pattern\nBlock;Address;ann@a.example\nblock;;bob@b.example\n;;\nblock;domain;c.example",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(saved):
    assert patterns(rule_lists.decode(saved)) == THREE


def test_a_bad_line_is_named_and_nothing_is_taken():
    with pytest.raises(ValueError, match=r"Line 2, “not an address”.* Line 4, “bob@”"):
        patterns("ann@a.example\nnot an address\n\nbob@")
    with pytest.raises(ValueError, match="not a text file"):
        rule_lists.decode(b"PK\3\4\0\0")


def test_an_export_holds_no_formula_and_reads_back_the_same():
    rules = [block(typed, "subject") for typed in ("=cmd()", "'=x", "+1", "@a", "'tis", 'a, "b"; ø')]
    table = rule_lists.write(rules)
    assert not any(line.split(",")[2].startswith(tuple("=+-@")) for line in table.splitlines())
    assert rule_lists.read(table, "allow") == rules


@given(st.text('ab.@<>", ;:\n\\*(#=ß\0', max_size=30), st.sampled_from([None, *Kind]))
def test_any_text_gives_a_reason_or_rules_that_survive_an_export(text, kind):
    try:
        rules = rule_lists.read(text, "hold", kind)
    except ValueError as error:
        assert str(error)[0].isupper()
    else:
        assert rule_lists.read(rule_lists.write(rules), "hold") == rules


@pytest.mark.parametrize(("action", "outcome"), [("allow", "inbox"), ("hold", "quarantine"), ("block", "junk")])
def test_a_decision_beats_a_rule_which_beats_the_model(trained, action, outcome):
    judge = Judge(trained.model, trained.model.thresholds, Rules([Rule.typed(action, "subject", "news")]))
    for mail in (parse(letters.spam(subject="News")), parse(letters.ham(subject="News"))):
        assert (judge(mail).outcome, judge(mail).reasons) == (
            outcome,
            [f"You {action} mail with “news” in its subject."],
        )
        assert [judge(mail, reported).outcome for reported in (True, False)] == ["junk", "inbox"]
