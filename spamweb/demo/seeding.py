"""Plays two months of a mailbox through the real import, training and sorting, and then dates the results back."""

from collections.abc import Callable
from datetime import datetime, timedelta

from celery import Task
from django.db import transaction
from django.utils import timezone

from classifier.parsing import parse
from spamweb.accounts import invitations
from spamweb.accounts.models import User
from spamweb.audit import log
from spamweb.corpus.models import Message
from spamweb.demo.imap import Server
from spamweb.demo.letters import ADDRESS, Writer
from spamweb.errors import Problem
from spamweb.filtering import rules, thresholds
from spamweb.filtering.models import Receipt, SecondOpinion, Verdict
from spamweb.jobs.models import Job
from spamweb.mailboxes import lifecycle, quarantine, rescuing
from spamweb.mailboxes.corrections import correct_all
from spamweb.mailboxes.models import Account, Move
from spamweb.mailboxes.tasks import import_account, sync_account
from spamweb.training.tasks import train

NAME = PASSWORD = "demo"
MONTH = timedelta(days=30)
LEFT_TO_DO = timedelta(days=4)


def seed(server: Server, say: Callable[[str], None]) -> None:
    user = User.objects.create_user(NAME, password=PASSWORD, is_staff=True)
    log.record(user, log.Action.INVITE, invitations.invite("robin")[0])
    story = _Story(server, user)
    say("Writing a sample mailbox, and training a model on it...")
    account = story.first_month()
    say("Sorting a month of new mail, and learning from some corrections...")
    story.second_month(account)
    story.last_days()


class _Story:
    def __init__(self, server: Server, user: User) -> None:
        self.server, self.user, self.write, self.now = server, user, Writer(), timezone.now()
        self.is_spam: dict[str, bool] = {}

    def first_month(self) -> Account:
        write, pick = self.write, self.write.pick
        for number, at in enumerate(self._moments(560, until=self.now - MONTH)):
            is_spam, is_misfiled = pick.random() < 0.4, number % 110 == 50
            raw = write.doubtful(at, is_spam=is_spam) if number % 25 == 0 else write.usual(at, is_spam=is_spam)
            self.server.deliver("Junk" if is_spam != is_misfiled else "INBOX", raw, at, seen=True)
        for at in self._moments(20, until=self.now - MONTH):
            self.server.deliver("Sent", write.sent(at), at, seen=True)
        place = {"host": "127.0.0.1", "port": self.server.server_address[1], "security": "none"}
        account = lifecycle.add_account(self.user, login=ADDRESS, password=self.server.password, **place)
        log.record(self.user, log.Action.CONNECT)
        _work(import_account, train)
        return account

    def second_month(self, account: Account) -> None:
        rules.add(self.user, "allow", None, "northwind.example")
        rules.add(self.user, "block", None, "offers@megadeals.example")
        rules.add(self.user, "hold", "subject", "for your review")
        lifecycle.start_filtering(account)
        log.record(self.user, log.Action.FILTER)
        thresholds.choose_preset(self.user, thresholds.Preset.STRICT)
        Receipt.objects.update(made_at=self.now - MONTH)
        for at in self._moments(340, until=self.now - LEFT_TO_DO, span=MONTH - LEFT_TO_DO):
            self._arrive(at, is_doubtful=self.write.pick.random() < 0.1)
        _work(sync_account)
        self._date_back()
        self._correct()
        _work(sync_account, train)

    def last_days(self) -> None:
        """This mail still waits for the visitor."""
        for number, at in enumerate(self._moments(64, until=self.now, span=LEFT_TO_DO)):
            self._arrive(at, is_doubtful=number % 4 == 0)
        self.server.deliver("Junk", self.write.usual(self.now - timedelta(hours=5), is_spam=False))
        lifecycle.request_sync(Account.objects.get())
        _work(sync_account)
        self._date_back()

    def _arrive(self, at: datetime, *, is_doubtful: bool) -> None:
        write, chance = self.write, self.write.pick.random
        is_spam = chance() < 0.4
        raw = write.doubtful(at, is_spam=is_spam) if is_doubtful else write.usual(at, is_spam=is_spam)
        self.is_spam[parse(raw).digest] = is_spam
        provider_junks = not is_doubtful and chance() < (0.7 if is_spam else 0.01)
        self.server.deliver("Junk" if provider_junks else "INBOX", raw)

    @transaction.atomic
    def _date_back(self) -> None:
        for message in Message.objects.filter(received_at__gt=self.now - timedelta(hours=1)).select_related("content"):
            at = parse(message.content.raw).date
            Message.objects.filter(pk=message.pk).update(received_at=at)
            Verdict.objects.filter(pk=message.pk).update(given_at=at)
            SecondOpinion.objects.filter(pk=message.pk).update(given_at=at)
            Move.objects.filter(copy__message=message).update(planned_at=at)

    @transaction.atomic
    def _correct(self) -> None:
        """As someone would who looks in every day."""
        waiting = {*quarantine.held(self.user), *(copy.message for copy in rescuing.offered(self.user))}
        outcomes = dict(Verdict.objects.values_list("pk", "outcome"))
        for message in Message.objects.filter(digest__in=self.is_spam):
            is_spam = self.is_spam[message.digest]
            if message in waiting or outcomes.get(message.pk) == ("inbox" if is_spam else "junk"):
                receipt = correct_all(self.user, [message], is_spam=is_spam)
                Receipt.objects.filter(pk=receipt.pk).update(made_at=message.received_at + timedelta(hours=2))

    def _moments(self, count: int, *, until: datetime, span: timedelta = MONTH) -> list[datetime]:
        return sorted(until - span * self.write.pick.random() for _ in range(count))


def _work(*tasks: Task) -> None:
    """Do the waiting jobs here and now, since no worker runs yet."""
    for task in tasks:
        while job := Job.objects.filter(kind=task.name, state=Job.State.WAITING).first():
            Job.objects.filter(pk=job.pk).update(due_at=timezone.now())
            task.run(job.pk)
            if failed := Job.objects.exclude(error="").first():
                raise Problem(f"The demo could not be set up. {failed.error}")
