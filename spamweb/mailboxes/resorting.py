"""Applies today's thresholds to mail that has been sorted. Old mail goes no further than Quarantine."""

from collections import Counter
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from classifier.thresholds import Outcome, Thresholds
from spamweb.accounts.models import User
from spamweb.corpus.models import Label
from spamweb.errors import Problem
from spamweb.filtering import effects, thresholds
from spamweb.filtering.models import Receipt, Verdict
from spamweb.mailboxes.lifecycle import request_sync
from spamweb.mailboxes.models import Account, Copy, EarlierPlace, Folder, Move

Role = Folder.Role

MOST = 1_000  # in one step, so that it can be undone in one


class Step(NamedTuple):
    copy: Copy
    target: Folder


def steps(user: User) -> list[Step]:
    """Newest first."""
    cut_offs = thresholds.current(user)
    by_id = Folder.objects.filter(account__user=user).in_bulk()
    by_role = {(folder.account_id, folder.role): folder for folder in by_id.values()}
    found = []
    for source, target, verdicts in _routes(user, cut_offs) if cut_offs else []:
        accounts = [account for account, role in by_role if role == target]
        copies = _left_to_us(source).filter(message__in=verdicts.values("pk"), folder__account__in=accounts)
        found += [
            Step(copy, by_role[by_id[copy.folder_id].account_id, target]) for copy in copies.order_by("-message")[:MOST]
        ]
    return sorted(found, key=lambda step: -step.copy.message_id)[:MOST]


def tally(planned: list[Step]) -> dict[str, int]:
    """By the role of the target."""
    return dict(Counter(step.target.role for step in planned))


def described(planned: list[Step]) -> list[Step]:
    """With their messages, verdicts and folders at hand."""
    copies = Copy.objects.select_related("message__verdict", "folder").in_bulk([step.copy.pk for step in planned])
    return [Step(copies[copy.pk], target) for copy, target in planned if copy.pk in copies]


@transaction.atomic
def resort(user: User) -> Receipt:
    user.lock()
    planned = steps(user)
    if not planned:
        raise Problem("All recent mail is already where your thresholds would put it.")
    receipt = Receipt.objects.create(user=user, kind=Receipt.Kind.RESORT, count=len(planned))
    EarlierPlace.objects.bulk_create(
        EarlierPlace(receipt=receipt, copy=copy, folder_id=copy.folder_id) for copy, _ in planned
    )
    Move.objects.bulk_create(Move(copy=copy, target=target, cause=Move.Cause.RESORT) for copy, target in planned)
    for account in Account.objects.filter(pk__in={step.target.account_id for step in planned}):
        request_sync(account)
    return receipt


def _routes(user: User, cut_offs: Thresholds) -> list[tuple[Role, Role, QuerySet[Verdict]]]:
    recent = effects.by_the_model(user)
    good, suspect = recent.filter(score__lte=cut_offs.quarantine), recent.filter(score__gt=cut_offs.quarantine)
    return [
        (Role.INBOX, Role.QUARANTINE, suspect),
        (Role.QUARANTINE, Role.INBOX, good),
        (Role.JUNK, Role.INBOX, good.filter(outcome=Outcome.JUNK)),
        (Role.JUNK, Role.QUARANTINE, suspect.filter(outcome=Outcome.JUNK, score__lte=cut_offs.junk)),
    ]


def _left_to_us(role: Role) -> QuerySet[Copy]:
    """Not mail that the user has decided on, or read and kept, or that someone else put in Junk or Quarantine."""
    spoken_for = Q(source=Label.Source.DECISION) | Q(is_spam=role != Role.INBOX)
    copies = Copy.objects.filter(
        ~Exists(Label.objects.filter(spoken_for, pk=OuterRef("message"))),
        ~Exists(Move.objects.filter(copy=OuterRef("pk"), state__in=Move.OPEN)),
        folder__role=role,
        gone=False,
    )
    return copies if role == Role.INBOX else copies.filter(brought_by__isnull=False)
