import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from spamweb.mailboxes.models import Copy
from tests.support import letters


def test_the_likeliest_good_mail_comes_first(as_ann, hold):
    hold(letters.doubtful("worse"), 0.8)
    hold(letters.doubtful("better"), 0.314)
    response = as_ann.get("/quarantine/")
    assert [message.subject for message in response.context["page"]] == ["better", "worse"]
    assert "31.4%" in response.text


def test_hostile_mail_stays_text(as_ann, hold):
    attack = "<img src=//evil.example/x onerror=alert(1)>"
    html = f"{attack}&lt;script&gt;evil()&lt;/script&gt;<a href='javascript:evil()'>Your bank</a>"
    message = hold(letters.letter(attack, "plain", f'"{attack}" <x@evil.example>', html=html))
    preview = as_ann.get(f"/quarantine/{message.pk}/")
    receipt = as_ann.post(f"/messages/{message.pk}/report/", follow=True)
    assert "Your bank" in preview.text
    assert "default-src 'self'" in preview["Content-Security-Policy"]
    for page in (preview.text, receipt.text):
        assert "&lt;img src=//evil.example" in page
        assert not any(live in page for live in ("<img src=//", "<script>evil", 'href="javascript'))


def test_releasing_mail_that_has_gone_says_so(as_ann, hold):
    message = hold(letters.doubtful())
    Copy.objects.update(gone=True)
    assert "gone from its folder" in as_ann.post(f"/messages/{message.pk}/release/", follow=True).text


@pytest.mark.parametrize("url", ["/quarantine/", "/history/"])
def test_queries_do_not_grow_with_the_list(as_ann, hold, url):
    counts = []
    for more in (1, 10):
        for _ in range(more):
            hold(letters.doubtful())
        with CaptureQueriesContext(connection) as queries:
            as_ann.get(url)
        counts.append(len(queries))
    assert counts[0] == counts[1]
