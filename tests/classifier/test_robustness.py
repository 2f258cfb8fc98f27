"""Disguises, other filters' marks, wrong labels, and a Junk folder that holds only a month."""

import random
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from classifier.examples import Example
from classifier.html import MAX_TAGS, read_html
from classifier.parsing import parse
from classifier.wording import wording
from tests.support import evasions, letters
from tests.support.training import examples, train_on

FILLER = " ".join(letters.GOOD * 2)


@pytest.mark.parametrize("evade", evasions.EVASIONS)
def test_a_disguised_spam_does_not_reach_the_inbox(trained, evade):
    model = trained.model
    for seed in range(100, 110):
        disguised = parse(evade(letters.spam(seed), FILLER))
        assert model.thresholds.outcome(model.score(disguised)) != "inbox"


@pytest.mark.parametrize("evade", [evade for evade in evasions.EVASIONS if evade is not evasions.good_words])
def test_the_filter_reads_what_the_recipient_sees(evade):
    raw = letters.spam()
    assert wording(parse(evade(raw, FILLER))) == wording(parse(raw))


@pytest.mark.parametrize(
    "html",
    [
        "<p hidden>filler</p>",
        "<span style='DISPLAY : none !important'>filler</span>",
        "<style>/* { */ p.x, .y {display:none}</style><p class='a x'>filler</p>",
        "<style>#x{font-size:1px}</style><p id=x>filler</p>",
        "<p style='opacity:.01'>filler</p>",
        "<p style='max-height:0;overflow:hidden'>filler</p>",
        "<p style='position:absolute;left:-9999px'>filler</p>",
        "<font color=#FEFEFE>filler</font>",
        "<table bgcolor=navy><td><font color=navy>filler</table>",
        "<p style='background:rgb(0,0,0)'>filler</p>",
        "<p style='color:rgba(0,0,0,0)'>filler</p>",
        "<!-- filler --><template>filler</template>",
    ],
)
def test_hidden_text_is_not_read(html):
    assert read_html(f"<body>{html}<div>pitch</div>").text == "pitch"


@pytest.mark.parametrize(
    "html",
    [
        "<div style='font-size:0'><p style='font-size:14px'>pitch</p></div>",
        "<div style='visibility:hidden'><p style='visibility:visible'>pitch</p></div>",
        "<table bgcolor=#003366><td style='color:white'>pitch</table>",
        "<div style='background:url(x.png);color:#fff'>pitch</div>",
        "<style>@media (max-width:400px){.a{color:red} .x{display:none}}</style><p class=x>pitch</p>",
        "<style>.x{display:none}</style><p class=x style='display:block'>pitch</p>",
        "<b>" * (MAX_TAGS + 5) + "<p>pitch</p>",
    ],
    ids=lambda html: html[:40],
)
def test_text_that_only_seems_hidden_is_read(html):
    assert read_html(f"<body><p>Hello</p>{html}").text.split() == ["Hello", "pitch"]


def test_real_cyrillic_stays_as_it_is():
    assert wording(parse(letters.letter("Встреча завтра", "Buy ріllѕ"))) == ("Встреча завтра", "Buy pills")


@pytest.mark.parametrize(
    "tag", ["[SPAM]", "*** SPAM ***", "{Spam?}", "[Suspected Spam]", "[spam 7.5]", "SPAM:", "[spamweb]"]
)
def test_other_filters_marks_leave_the_score_unchanged(trained, tag):
    raw = letters.doubtful("A question")
    marks = (
        b"X-Spam-Flag: YES\nX-Spam-Status: Yes, score=9\nX-Spam-Verdict: junk\nX-Rspamd-Action: reject\n"
        b"X-Microsoft-Antispam: BCL:9\nX-Forefront-Antispam-Report: SCL:9\nX-Gmail-Labels: Spam\n"
        b"Precedence: junk\nStatus: RO\nX-Mozilla-Status: 0001\nX-Keywords: $Junk\n"
    )
    marked = marks + raw.replace(b"Subject: ", f"Subject: {tag} ".encode())
    assert trained.model.score(parse(marked)) == trained.model.score(parse(raw))


def test_a_list_tag_is_not_a_verdict():
    assert wording(parse(letters.letter("[Spambayes] Bulk order", "x"))).subject == "[Spambayes] Bulk order"


def outcomes(model, messages):
    return [model.thresholds.outcome(model.score(parse(raw))) for raw in messages]


def test_a_few_wrong_labels_are_noticed_and_move_no_verdict():
    wrong = set(random.Random(0).sample(range(500), 10))
    noisy = [e._replace(id=n, is_spam=e.is_spam != (n in wrong)) for n, e in enumerate(examples(250))]
    trained = train_on(noisy)
    assert len(wrong & set(trained.doubted)) >= 7
    assert set(trained.doubted) <= wrong
    assert set(outcomes(trained.model, map(letters.ham, range(500, 550)))) == {"inbox"}
    assert set(outcomes(trained.model, map(letters.spam, range(500, 550)))) == {"junk"}


def test_a_year_of_good_mail_beside_a_month_of_spam_does_not_make_new_mail_spam():
    def arriving(write, seed, day):
        """The provider changed its relays a month ago."""
        date = format_datetime(datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=day))
        relay = "edge.cloudpost.example (Exim) with LMTP" if day >= 335 else "mx.oldhost.example (Postfix) with SMTP"
        return write(seed, Received=f"by {relay}; {date}", Date=date)

    year = [Example(arriving(letters.ham, day, day), False) for day in range(0, 335, 2)]
    month = [Example(arriving(letters.spam, n, 343 + n // 3), True) for n in range(60)]
    model = train_on(year + month).model
    new, old = (parse(arriving(letters.ham, 999, day)) for day in (366, 100))
    assert model.score(new) == pytest.approx(model.score(old), rel=0.1)
    assert set(outcomes(model, [arriving(letters.ham, seed, 366) for seed in range(500, 530)])) == {"inbox"}
