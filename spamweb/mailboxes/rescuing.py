"""Finds good mail that the provider put in Junk."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from classifier.judging import Judgement
from classifier.thresholds import Outcome
from spamweb.accounts.models import User
from spamweb.corpus.models import Label
from spamweb.errors import Problem
from spamweb.filtering.models import SecondOpinion
from spamweb.filtering.verdicts import Filter
from spamweb.mailboxes import journal
from spamweb.mailboxes.fetching import Item
from spamweb.mailboxes.models import Account, Copy, Folder, Move

SURE_BELOW = 0.2  # the provider knows things that we do not, so merely passing our threshold is not enough
JUST_DELIVERED = timedelta(days=1)  # older mail was put there by a person, from a folder that we do not watch


class Rescuer:
    """Judges a batch when it is created, so that no model runs inside the transaction that calls `consider`."""

    def __init__(self, junk: Folder, items: list[Item]) -> None:
        self.junk = junk
        self.judgements: dict[str, Judgement] = {}
        ours = journal.awaited(junk).filter(copy__message__digest__in=[item.prepared.mail.digest for item in items])
        filed = set(ours.values_list("copy__message__digest", flat=True))
        mails = [item.prepared.mail for item in items if item.prepared.mail.digest not in filed]
        with suppress(Problem):  # a broken model must not keep us from following the folder
            self.filter = Filter.of(junk.account.user) if mails else None
            if self.filter:
                self.judgements = {mail.digest: one for mail, one in zip(mails, self.filter.check(mails), strict=True)}

    def consider(self, delivered: list[Copy]) -> None:
        for copy in delivered:
            judgement = self.judgements.get(copy.message.digest)
            if not judgement or copy.message.ours or copy.uid < self.junk.history_below_uid:
                continue
            if copy.delivered_at > timezone.now() - JUST_DELIVERED:
                opinion = {"score": judgement.score, "outcome": judgement.outcome, "reasons": judgement.reasons}
                SecondOpinion.objects.get_or_create(message=copy.message, user=self.junk.account.user, defaults=opinion)
            if judgement.outcome == Outcome.INBOX:
                Copy.objects.filter(pk=copy.pk).update(rescue_score=judgement.score)
                self._rescue_if_sure(copy, judgement)

    def _rescue_if_sure(self, copy: Copy, judgement: Judgement) -> None:
        inboxes = self.junk.account.folders.filter(role=Folder.Role.INBOX)
        inbox = inboxes.filter(account__mode=Account.Mode.FILTER, account__rescues=True).first()
        is_sure = judgement.decided_by in ("you", "rule") or judgement.score < SURE_BELOW
        # Once only: mail that comes back stays, or we and the provider would pass it to and fro.
        is_first = not Copy.objects.filter(message=copy.message, folder__account=self.junk.account, pk__lt=copy.pk)
        is_fresh = copy.delivered_at > timezone.now() - JUST_DELIVERED
        if self.filter and not self.filter.paused and inbox and is_sure and is_first and is_fresh:
            reasons = [*judgement.reasons, "Your provider had put it in Junk."]
            self.filter.record({copy.message: judgement._replace(reasons=reasons)})
            journal.plan(copy, inbox, Move.Cause.RESCUE)


def offered(user: User) -> QuerySet[Copy]:
    """Still in Junk and undecided, likeliest good mail first."""
    copies = Copy.objects.filter(folder__account__user=user, folder__role=Folder.Role.JUNK, gone=False)
    waiting = copies.filter(rescue_score__isnull=False).exclude(moves__state__in=Move.OPEN)
    reported = Label.objects.filter(message=OuterRef("message"), source=Label.Source.DECISION, is_spam=True)
    return waiting.filter(~Exists(reported)).order_by("rescue_score", "-pk")
