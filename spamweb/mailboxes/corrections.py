"""Release and report: the label, the move and the retrain, in one transaction."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet

from classifier.rules import Action, Kind, Rule
from spamweb.accounts.models import User
from spamweb.corpus.models import Message
from spamweb.errors import Problem
from spamweb.filtering import rules
from spamweb.filtering.corrections import decide
from spamweb.filtering.models import Receipt
from spamweb.mailboxes import journal, receipts
from spamweb.mailboxes.drags import PLACES
from spamweb.mailboxes.lifecycle import request_sync
from spamweb.mailboxes.models import Account, Copy


def correct(message: Message, *, is_spam: bool) -> bool:
    """Returns whether the message is still in a folder that we could move it from."""
    correct_all(message.user, [message], is_spam=is_spam)
    return _movable([message]).exists()


@transaction.atomic
def correct_all(user: User, messages: Sequence[Message], *, is_spam: bool, always: bool = False) -> Receipt:
    """With `always`, their senders are blocked or allowed from now on."""
    receipt = decide(user, messages, Receipt.Kind.REPORT if is_spam else Receipt.Kind.RELEASE)
    copies = list(_movable(messages).select_related("folder__account"))
    receipts.keep_places(receipt, copies)
    for copy in copies:
        journal.follow_decision(copy, is_spam=is_spam)
    is_unseen = Message.objects.filter(
        pk__in=[one.pk for one in messages], verdict__by_server=True, copies=None
    ).exists()
    searched = set(Account.objects.filter(user=user)) if is_unseen else set()
    for account in searched | {copy.folder.account for copy in copies}:
        request_sync(account)
    if absent := len(messages) - len({copy.message_id for copy in copies}):
        which = "It is" if len(messages) == 1 else f"{absent:,} of them {'is' if absent == 1 else 'are'}"
        receipt.note = (
            f"{which} not yet seen in your mailbox, and will be moved once found."
            if searched
            else f"{which} in no folder that spamweb can reach, so only the lesson counts."
        )
        receipt.save(update_fields=["note"])
    if always:
        rules.add_all(user, _sender_rules(messages, Action.BLOCK if is_spam else Action.ALLOW), receipt=receipt)
    return receipt


def _movable(messages: Sequence[Message]) -> QuerySet[Copy]:
    return Copy.objects.filter(message__in=messages, gone=False, folder__role__in=PLACES)


def _sender_rules(messages: Sequence[Message], action: Action) -> list[Rule]:
    found = []
    for sender in dict.fromkeys(message.sender for message in messages):
        with suppress(ValueError):
            # Typed, "*@example.org" means a whole domain. A sender must not get such a rule by taking that address.
            if (rule := Rule.typed(action, None, sender))[1:3] == (Kind.ADDRESS, sender):
                found.append(rule)
    if not found:
        raise Problem("That mail has no sender's address to make a rule for. Nothing was changed.")
    return found
