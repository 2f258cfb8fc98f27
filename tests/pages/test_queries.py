from django.db import connection
from django.test.utils import CaptureQueriesContext

from spamweb.accounts.models import User
from spamweb.audit import log
from spamweb.filtering import corrections, rules
from spamweb.filtering.models import Receipt
from spamweb.jobs.models import Job
from spamweb.mailboxes.models import Account, Copy, Move
from tests.support import letters

PAGES = """/ /quarantine/ /history/ /rescue/ /corpus/ /corpus/mislabelled/ /start/review/ /start/trial/ /activity/
/moves/ /rules/ /rules/{rule}/ /thresholds/ /thresholds/effect/?quarantine=1&junk=2 /thresholds/sorted-mail/ /models/
/settings/ /admin/ /admin/users/{user}/ /admin/health/ /admin/audit/"""


def test_no_page_makes_more_queries_as_its_lists_grow(as_ann, ann, hold, learned, publish):
    ann.is_staff = True
    ann.save()
    rule = rules.add(ann, "hold", None, "elsewhere.example")

    def grow(number):
        copy = hold(letters.doubtful()).copies.get()
        Move.objects.create(copy=copy, target=copy.folder, cause="filter", state="done", landed=copy)
        Copy.objects.filter(message=hold(letters.doubtful(), 0.0001, "junk")).update(rescue_score=0.1)
        corrections.decide(ann, [hold(letters.doubtful(), 0.1, "inbox")], Receipt.Kind.RELEASE)
        hold(letters.doubtful(), 0.99, "inbox")
        rules.add(ann, "block", None, f"{number}.example")
        learned(ham=[0.99], spam=[0.01])
        publish(other := User.objects.create_user(f"user{number}"))
        for owner in (ann, other):
            Account.objects.create(user=owner, host="mail.invalid", port=993, login=str(number))
        Job.objects.create(user=other, kind="sync", state="failed", error="Down.")
        log.record(ann, log.Action.INVITE, other)

    def queries(url):
        with CaptureQueriesContext(connection) as made:
            assert as_ann.get(url).status_code == 200
        return len(made)

    counts = []
    for numbers in (range(1), range(1, 5)):
        for number in numbers:
            grow(number)
        counts.append({url: queries(url) for url in PAGES.format(rule=rule.pk, user=ann.pk).split()})
    assert counts[0] == counts[1]
