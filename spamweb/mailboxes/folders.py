"""Finds an account's folders, creates the ones that filtering needs, and keeps our list of them true."""

from django.db import transaction
from django.utils import timezone
from imapclient import IMAPClient

from spamweb.mailboxes import weak_labels
from spamweb.mailboxes.models import Account, Folder
from spamweb.mailboxes.roles import Listed, assign_roles
from spamweb.mailboxes.trouble import refusal_as

Role = Folder.Role

NEW_ARCHIVE_WATCHED = 500  # the newest in it may have been dragged there just now; the rest is history


def detect(client: IMAPClient, account: Account) -> list[Folder]:
    """Unsaved folders, with their cursors at the present."""
    return [_at_present(client, name, role) for name, role in _roles(client, account).items()]


def create_missing(client: IMAPClient, account: Account, found: list[Folder]) -> list[Folder]:
    """Make sure of Junk and Quarantine, subscribed so that mail apps show them."""
    folders = list(found)
    for role in (Role.JUNK, Role.QUARANTINE):
        name = next((folder.name for folder in found if folder.role == role), None)
        if name is None:
            name = _personal_prefix(client) + role.label
            with refusal_as(f"Choose a {role.label} folder, since {name} could not be created"):
                client.create_folder(name)
            folders.append(_at_present(client, name, role))
            account.folder_names.append(name)
        client.subscribe_folder(name)
    return folders


@transaction.atomic
def save(account: Account, found: list[Folder]) -> None:
    """Known folders keep their cursors, and a renamed one keeps its journal."""
    account.user.lock()
    new = {(folder.name, folder.role): folder for folder in found}
    unmatched = [old for old in account.folders.all() if not new.pop((old.name, old.role), None)]
    for old in [old for old in unmatched if old.name in account.folder_names]:
        weak_labels.withdraw(old)
        unmatched.remove(old)
        old.delete()
    for old in unmatched:
        heir = next((key for key in new if key[1] == old.role != Role.ARCHIVE), None)
        if heir:
            old.name, old.uid_validity = new.pop(heir).name, 0  # the next look takes it for renumbered
            old.save()
        else:
            old.delete()
    for folder in new.values():
        folder.account = account
        folder.save()
    account.change(folder_names=account.folder_names)


def follow_archives(client: IMAPClient, account: Account) -> None:
    """Mail apps make archive folders as they go, say one for each year."""
    account.refresh_from_db(fields=["chosen_roles"])
    names = {name for name, role in _roles(client, account).items() if role == Role.ARCHIVE}
    known = set(account.folders.values_list("name", flat=True))
    added = [_at_present(client, name, Role.ARCHIVE) for name in names - known]
    with transaction.atomic():
        account.user.lock()
        account.folders.filter(role=Role.ARCHIVE).exclude(name__in=account.folder_names).delete()
        for folder in added:
            start = max(1, folder.next_uid - NEW_ARCHIVE_WATCHED)
            folder.account = account
            folder.next_uid = folder.import_below_uid = folder.history_below_uid = start
        Folder.objects.bulk_create(added, ignore_conflicts=True)
        account.change(folder_names=account.folder_names)
        if any(folder.import_below_uid > 1 for folder in added):
            account.change(import_due_at=timezone.now())


def _roles(client: IMAPClient, account: Account) -> dict[str, Role]:
    listed = [
        Listed(name, (delimiter or b"/").decode(), frozenset(flag.lower() for flag in flags))
        for flags, delimiter, name in client.list_folders()
    ]
    account.folder_names = sorted(folder.name for folder in listed if folder.is_selectable)
    return assign_roles(listed, account.chosen_roles)


def _at_present(client: IMAPClient, name: str, role: Role) -> Folder:
    status = client.folder_status(name, ["UIDVALIDITY", "UIDNEXT"])
    cursor = 1 if role == Role.QUARANTINE else status[b"UIDNEXT"]  # whatever is held must be listed
    return Folder(
        name=name,
        role=role,
        uid_validity=status[b"UIDVALIDITY"],
        next_uid=cursor,
        import_below_uid=cursor,
        history_below_uid=status[b"UIDNEXT"],
    )


def _personal_prefix(client: IMAPClient) -> str:
    personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
    return str(personal[0][0]) if personal else ""
