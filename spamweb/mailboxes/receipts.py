"""Undoes a receipt's action, and puts its mail back where it was."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from spamweb.corpus.models import Label
from spamweb.filtering import receipts
from spamweb.filtering.models import Receipt
from spamweb.mailboxes import journal
from spamweb.mailboxes.lifecycle import request_sync
from spamweb.mailboxes.models import Copy, EarlierPlace, Folder, Move


def keep_places(receipt: Receipt, copies: Sequence[Copy]) -> None:
    bound_for = dict(Move.objects.filter(copy__in=copies, state__in=Move.OPEN).values_list("copy", "target"))
    EarlierPlace.objects.bulk_create(
        EarlierPlace(receipt=receipt, copy=copy, folder_id=bound_for.get(copy.pk, copy.folder_id)) for copy in copies
    )


@transaction.atomic
def undo(receipt: Receipt) -> None:
    """Mail that the user has decided on or moved since stays where they put it."""
    receipt.user.lock()
    places = receipt.earlier_places.exclude(copy__message__in=receipts.undo(receipt))
    if receipt.kind == Receipt.Kind.RESORT:
        places = places.exclude(copy__message__label__source=Label.Source.DECISION)
    accounts = set()
    for place in places.select_related("copy", "folder__account"):
        _send_back(place.copy, place.folder)
        accounts.add(place.folder.account)
    for account in accounts:
        request_sync(account)


def _send_back(copy: Copy, folder: Folder) -> None:
    """Each of our moves made a new copy, so follow them to the one that stands."""
    while move := copy.moves.filter(state__in=Move.SENT).select_related("landed").last():
        if move.landed is None:  # it turns round when it lands
            Move.objects.filter(pk=move.pk).update(undone_at=None if move.target_id == folder.pk else timezone.now())
            return
        copy = move.landed
    copy.moves.filter(state=Move.State.PLANNED).update(state=Move.State.DROPPED)
    if not copy.gone:
        journal.plan(copy, folder, Move.Cause.UNDO)
