"""Switches filtering off when a model junks nearly everything.

A run of junk verdicts alone proves nothing, as it may be a flood of spam. The model is to blame if it also junks mail
that is known to be good, or if the run comes from many people whose mail has always been good.
"""

from collections.abc import Sequence

from django.core.cache import cache
from django.db.models import Count, Q
from django.utils import timezone

from classifier.judging import MODEL_STAGES, Judgement
from classifier.parsing import Mail, parse
from classifier.thresholds import Outcome
from spamweb.corpus.models import Content, Label
from spamweb.filtering import thresholds
from spamweb.filtering.models import Verdict
from spamweb.filtering.verdicts import Filter
from spamweb.mailboxes import journal
from spamweb.mailboxes.models import Account

RUN, NEARLY_ALL = 10, 9
KNOWN_GOOD_TRIED = 20
GOOD_SENDERS = 7  # in one run
GOOD_MESSAGES_EACH = 3


def is_due(account: Account, filter_: Filter, mails: Sequence[Mail], judgements: Sequence[Judgement]) -> bool:
    new = [
        (mail.sender, one.outcome)
        for mail, one in zip(mails, judgements, strict=True)
        if one.decided_by in MODEL_STAGES
    ]
    if account.mode != Account.Mode.FILTER or all(outcome != Outcome.JUNK for _, outcome in new):
        return False
    recent = Verdict.objects.filter(
        user=account.user, decided_by__in=MODEL_STAGES, given_at__gte=account.filtering_since
    )
    run = [*reversed(new), *recent.order_by("-given_at").values_list("message__sender", "outcome")[:RUN]][:RUN]
    junked = [sender for sender, outcome in run if outcome == Outcome.JUNK]
    return len(junked) >= NEARLY_ALL and (_junks_known_good(filter_) or _good_senders(account, junked) >= GOOD_SENDERS)


def pull(account: Account) -> None:
    account.change(mode=Account.Mode.WATCH, braked_at=timezone.now())
    journal.call_off_filing(account)


def _junks_known_good(filter_: Filter) -> bool:
    def try_it() -> bool:
        good = Content.objects.filter(message__user=filter_.user, message__label__is_spam=False)
        good = good.filter(message__outgoing=False).exclude(message__label__source=Label.Source.DECISION)
        judgements = filter_.check([parse(content.raw) for content in good.order_by("-pk")[:KNOWN_GOOD_TRIED]])
        junked = [one.outcome == Outcome.JUNK for one in judgements if one.decided_by in MODEL_STAGES]
        return sum(junked) > max(len(junked) / 2, 2)

    # A flood would otherwise pay for this with every message.
    key = f"brake:{filter_.version.pk}:{filter_.version.created_at.timestamp()}:{hash(thresholds.own(filter_.user))}"
    return bool(cache.get_or_set(key, try_it, 10 * 60))


def _good_senders(account: Account, senders: list[str]) -> int:
    labelled = Label.objects.filter(message__user=account.user, message__sender__in=senders).values("message__sender")
    tallies = labelled.annotate(good=Count("pk", filter=Q(is_spam=False)), bad=Count("pk", filter=Q(is_spam=True)))
    return tallies.filter(good__gte=GOOD_MESSAGES_EACH, bad=0).count()
