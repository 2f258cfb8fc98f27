"""Gives new inbox mail its verdict, and plans the moves that follow."""

from datetime import timedelta

from classifier.judging import Judgement
from classifier.parsing import Mail
from spamweb.filtering.verdicts import Filter, is_paused
from spamweb.mailboxes import brake, journal
from spamweb.mailboxes.models import Account, Copy, Folder, Move

TIME_TO_DELETE = timedelta(seconds=30)  # for a mail app that moves by copying first


class Sorter:
    """Judges a batch when it is created, so that no model runs inside the transaction that calls `sort`."""

    def __init__(self, inbox: Folder, mails: list[Mail]) -> None:
        self.inbox = inbox
        self.filter = Filter.of(inbox.account.user) if mails else None
        judgements = self.filter.check(mails) if self.filter else []
        self.judgements = {mail.digest: judgement for mail, judgement in zip(mails, judgements, strict=False)}
        self.runaway = self.filter is not None and brake.is_due(inbox.account, self.filter, mails, judgements)

    def sort(self, delivered: list[Copy], doubtful: list[Copy]) -> None:
        if self.filter is None:
            return
        self.filter.record({copy.message: self._judgement(copy) for copy in delivered})
        # Read afresh: the user may have switched filtering while the batch was being fetched.
        inbox = Folder.objects.select_related("account").get(pk=self.inbox.pk)
        if inbox.account.mode != Account.Mode.FILTER or is_paused(inbox.account.user):
            return
        if self.runaway:
            brake.pull(inbox.account)
            return
        targets = {folder.role: folder for folder in inbox.account.folders.all()}
        for copies, wait in ((delivered, timedelta()), (doubtful, TIME_TO_DELETE)):
            for copy in copies:
                if copy.uid >= inbox.history_below_uid:
                    journal.plan(copy, targets[self._judgement(copy).outcome], Move.Cause.FILTER, wait)

    def _judgement(self, copy: Copy) -> Judgement:
        return self.judgements[copy.message.digest]
