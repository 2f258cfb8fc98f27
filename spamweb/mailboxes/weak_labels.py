"""Labels from where mail lies. They keep both classes fresh for someone who never corrects anything."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from classifier.thresholds import Outcome
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Label
from spamweb.mailboxes.imap import OpenFolder, chunks
from spamweb.mailboxes.models import Copy, Folder
from spamweb.training import versions

Role = Folder.Role
Source = Label.Source

WAIT = timedelta(days=7)  # for a person to delete, report or rescue it
_SOURCES: dict[str, Source] = {
    Role.JUNK: Source.JUNK,
    Role.INBOX: Source.READ,
    Role.ARCHIVE: Source.ARCHIVED,
    Role.SENT: Source.SENT,
    Role.ALL: Source.READ,  # it holds unread inbox mail too
}


def at_first_sight(folder: Folder, history: list[Copy], read_uids: set[int]) -> None:
    """History counts without the wait, unless we knew it before the folder was renumbered."""
    known = Copy.objects.filter(folder=folder, message=OuterRef("message"), gone=True)
    copies = _telling(folder).filter(~Exists(known), pk__in=[copy.pk for copy in history])
    if _SOURCES[folder.role] == Source.READ:
        copies = copies.filter(uid__in=read_uids)
    _label(folder, list(copies.values_list("message", flat=True)))


def after_the_wait(opened: OpenFolder) -> None:
    folder, source = opened.folder, _SOURCES[opened.folder.role]
    copies = _telling(folder).exclude(message__label__source__gte=source)
    if source in (Source.READ, Source.JUNK) and versions.live(folder.account.user):  # a first model cannot wait
        copies = copies.filter(seen_at__lte=timezone.now() - WAIT)
    if candidates := dict(copies.values_list("uid", "message")):
        criteria = ["SEEN", "UNDRAFT"] if source == Source.READ else []
        _label(folder, [candidates[uid] for uid in opened.uids(*criteria, start=min(candidates)) if uid in candidates])


def withdraw(folder: Folder) -> None:
    """For a folder that turns out not to be what we took it for."""
    if source := _SOURCES.get(folder.role):
        Label.objects.filter(source=source, message__copies__folder=folder).delete()


def are_newer_than_the_model(user: User) -> bool:
    latest = versions.history(user).first()
    return not latest or Label.objects.filter(message__user=user, given_at__gt=latest.created_at).exists()


def _telling(folder: Folder) -> QuerySet[Copy]:
    """Copies whose place was not our own doing."""
    copies = Copy.objects.filter(folder=folder, gone=False)
    if folder.role in (Role.JUNK, Role.ALL):
        copies = copies.exclude(message__verdict__outcome__in=[Outcome.JUNK, Outcome.QUARANTINE])
    if folder.role == Role.JUNK:
        copies = copies.filter(brought_by=None)
    if folder.role == Role.ALL:
        suspect = Copy.objects.filter(message=OuterRef("message"), folder__role__in=[Role.QUARANTINE, Role.JUNK])
        copies = copies.filter(~Exists(suspect.filter(gone=False)))
    return copies


def _label(folder: Folder, message_ids: list[int]) -> None:
    source = _SOURCES[folder.role]
    for ids in chunks(message_ids):
        labels.label(folder.account.user, ids, is_spam=source == Source.JUNK, source=source)
