"""How quickly each page answers for one user with very much mail.

    python -m tests.bench.pages [--messages 100000] [--days 365] [--held 0.02] [--postgresql] [URL...]

The time is Django's, from request to rendered page. The rows are made up, and written straight to the database.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta

from classifier.rules import Rule
from spamweb.cli.site import open_site
from tests.support import letters, servers

PAGES = """/ /status/ /quarantine/ /quarantine/?page=20 /quarantine/?q=prize /history/ /history/{message}/
/history/?page=200 /history/?q=meeting /history/?q=nowhere /history/?verdict=quarantine /history/?verdict=corrected
/history/?verdict=provider /history/?verdict=none /history/?verdict=junk&q=nowhere /history/?until=2001-01-01 /rescue/
/activity/ /moves/ /rules/ /rules/{sender_rule}/ /rules/{pattern_rule}/ /thresholds/
/thresholds/effect/?quarantine=20&junk=70 /thresholds/sorted-mail/ /corpus/ /corpus/?show=spam /corpus/?show=aside
/corpus/?show=unlabelled /corpus/mislabelled/ /start/review/ /start/trial/ /models/ /models/{version}/ /files/ /digest/
/settings/ /mailboxes/{account}/ /admin/ /admin/users/{user}/ /admin/health/ /admin/audit/
/admin/users/{user}/compare/?version={version}&version={first} /admin/versions/{first}/roll-back/"""
BATCH = 5_000


def fill(total, days, held=0.02):
    """Every message has a verdict and a copy. A third are spam, and 1% have been corrected."""
    from django.db import transaction
    from django.utils import timezone

    from classifier.examples import MAX_PER_CLASS
    from classifier.figures import Scores
    from classifier.storage import dump_model
    from spamweb.accounts.models import User
    from spamweb.corpus import labels
    from spamweb.corpus.models import Label
    from spamweb.corpus.storing import Prepared, store
    from spamweb.filtering import rules
    from spamweb.filtering.models import EarlierLabel, Receipt, SecondOpinion, Verdict
    from spamweb.mailboxes.models import Account, Copy, Move
    from spamweb.training import versions
    from tests.support import training

    pick, now = random.Random(1), timezone.now()
    user = User.objects.create_user("ann", is_staff=True)
    trained = training.train_on(training.examples())
    first = versions.publish(user, dump_model(trained.model), trained.held_out)
    account = Account.objects.create(user=user, host="mail.invalid", port=993, login="ann", mode="filter")
    roles = ("inbox", "quarantine", "junk")
    folders = {role: account.folders.create(name=role, role=role, uid_validity=1, next_uid=1) for role in roles}
    samples = {
        is_spam: [Prepared.of(write(seed)) for seed in range(200)]
        for is_spam, write in ((False, letters.ham), (True, letters.spam))
    }
    tested = {False: {}, True: {}}

    @transaction.atomic
    def add(numbers, version):
        truths = [pick.random() < 1 / 3 for _ in numbers]
        batch = [
            replace(
                one,
                mail=replace(one.mail, digest=f"{pick.getrandbits(256):064x}"),
                received_at=now - timedelta(days * (1 - number / total)),
            )
            for number, is_spam in zip(numbers, truths, strict=True)
            for one in [pick.choice(samples[is_spam])]
        ]
        rows = {model: [] for model in (Verdict, SecondOpinion, Copy, Move, Receipt, EarlierLabel)}
        marks = []
        for message, is_spam in zip(store(user, batch).messages, truths, strict=True):
            outcome = "quarantine" if pick.random() < held else "junk" if is_spam else "inbox"
            score = pick.uniform(0.3, 0.9) if outcome == "quarantine" else abs(is_spam - pick.random() ** 12 * 0.55)
            judged = {
                "message": message,
                "user": user,
                "score": score,
                "outcome": outcome,
                "given_at": message.received_at,
            }
            judged["reasons"] = [
                "The MLP decided alone: the score is between your two thresholds.",
                "Like spam: " + "x" * 120,
            ]
            rows[Verdict].append(Verdict(version=version, decided_by="mlp", **judged))
            place = {"uid": message.pk, "message": message, "delivered_at": message.received_at}
            rows[Copy].append(copy := Copy(folder=folders[outcome], **place))
            if outcome != "inbox":
                rows[Copy].append(origin := Copy(folder=folders["inbox"], gone=True, **place))
                rows[Move].append(Move(copy=origin, target=copy.folder, landed=copy, cause="filter", state="done"))
            if outcome == "junk" and pick.random() < 0.1:
                rows[SecondOpinion].append(SecondOpinion(**judged))
            source = Label.Source.JUNK if is_spam else Label.Source.READ
            if pick.random() < 0.01:
                source, kind = Label.Source.DECISION, "report" if is_spam else "release"
                rows[Receipt].append(
                    Receipt(user=user, kind=kind, count=1, message=message, made_at=message.received_at)
                )
                rows[EarlierLabel].append(EarlierLabel(receipt=rows[Receipt][-1], message=message))
            if outcome != "quarantine":
                marks.append(
                    Label(message=message, user=user, is_spam=is_spam, source=source, learned_in=version.number)
                )
                tested[is_spam][message.pk] = score
        labels.put(marks)
        for model, objects in rows.items():
            model.objects.bulk_create(objects, 500)

    version = earlier = first
    for start in range(0, total, BATCH):
        add(range(start, min(start + BATCH, total)), version)
        ids = [list(tested[is_spam])[-MAX_PER_CLASS:] for is_spam in (False, True)]
        scores = Scores(*([tested[is_spam][pk] for pk in ids[is_spam]] for is_spam in (False, True)), *ids)
        earlier, version = version, versions.publish(user, dump_model(trained.model), scores)
    rules.add_all(user, [Rule.typed("block", None, f"spam{number}.example") for number in range(1_000)])
    return user, {
        "user": user.pk,
        "account": account.pk,
        "message": total // 2,
        "version": version.pk,
        "first": max(earlier.pk - 1, first.pk),
        "sender_rule": rules.add(user, "block", None, "deals.example").pk,
        "pattern_rule": rules.add(user, "hold", "pattern", r"earn \$\d+").pk,
    }


def measure(user, urls, rounds):
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    print(f"{'median':>7} {'95%':>7} {'cpu':>7}  milliseconds")
    for url in urls:
        assert client.get(url).status_code == 200, url
        times, cpu = [], time.thread_time()
        for _ in range(rounds):
            began = time.perf_counter()
            client.get(url)
            times.append(1000 * (time.perf_counter() - began))
        cpu = 1000 * (time.thread_time() - cpu) / rounds
        slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
        print(f"{statistics.median(times):7.0f} {slow:7.0f} {cpu:7.0f}  {url}", flush=True)
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--days", type=int, default=365, help="over which the mail has come")
    parser.add_argument("--held", type=float, default=0.02, help="the share of it that is in Quarantine")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("urls", nargs="*", default=PAGES.split())
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        port = options.postgresql and stack.enter_context(servers.postgresql())
        database = f"postgresql://spamweb@127.0.0.1:{port}/postgres" if port else ""
        os.environ.update(SPAMWEB_DATA_DIR=folder, SPAMWEB_ENCODER="none", DATABASE_URL=database, REDIS_URL="")
        open_site()
        user, ids = fill(options.messages, options.days, options.held)
        if port:  # as its autovacuum soon would
            from django.db import connection

            connection.cursor().execute("VACUUM ANALYZE")
        measure(user, [url.format(**ids) for url in options.urls], options.rounds)


if __name__ == "__main__":
    main()
