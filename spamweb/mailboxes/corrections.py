"""Release and report: the label, the move and the retrain, in one transaction."""

from django.db import transaction

from spamweb.corpus.models import Message
from spamweb.filtering.corrections import learn
from spamweb.mailboxes import journal
from spamweb.mailboxes.drags import PLACES
from spamweb.mailboxes.lifecycle import request_sync


@transaction.atomic
def correct(message: Message, *, is_spam: bool) -> bool:
    """Returns whether the message is still in a folder that we could move it from."""
    message.user.lock()
    learn(message, is_spam=is_spam)
    copies = message.copies.filter(gone=False, folder__role__in=PLACES).select_related("folder__account")
    for copy in copies:
        journal.follow_decision(copy, is_spam=is_spam)
        request_sync(copy.folder.account)
    return bool(copies)
