"""Gives new inbox mail its verdict, and plans the moves that follow."""

from classifier.parsing import Mail
from spamweb.filtering.verdicts import Filter
from spamweb.mailboxes import journal
from spamweb.mailboxes.models import Account, Copy, Folder, Move


class Sorter:
    """Judges a batch when it is created, so that no model runs inside the transaction that calls `sort`."""

    def __init__(self, inbox: Folder, mails: list[Mail]) -> None:
        self.inbox = inbox
        self.filter = Filter.of(inbox.account.user)
        judgements = self.filter.check(mails) if self.filter else []
        self.judgements = {mail.digest: judgement for mail, judgement in zip(mails, judgements, strict=False)}

    def sort(self, arrivals: list[Copy]) -> None:
        if self.filter is None:
            return
        judged = {copy: self.judgements[copy.message.digest] for copy in _newly_delivered(self.inbox, arrivals)}
        self.filter.record({copy.message: judgement for copy, judgement in judged.items()})
        # Read afresh: the user may have switched filtering while the batch was being fetched.
        inbox = Folder.objects.select_related("account").get(pk=self.inbox.pk)
        if inbox.account.mode != Account.Mode.FILTER:
            return
        targets = {folder.role: folder for folder in inbox.account.folders.all()}
        for copy, judgement in judged.items():
            if copy.uid >= inbox.filter_from_uid:
                journal.plan(copy, targets[judgement.outcome], Move.Cause.FILTER)


def _newly_delivered(inbox: Folder, arrivals: list[Copy]) -> list[Copy]:
    """A delivery that we have seen before was put here by a person, whose word stands."""
    earlier = Copy.objects.filter(folder__account=inbox.account, message__in=[copy.message_id for copy in arrivals])
    seen = set(earlier.exclude(pk__in=[copy.pk for copy in arrivals]).values_list("message", "delivered_at"))
    return [copy for copy in arrivals if (copy.message_id, copy.delivered_at) not in seen]
