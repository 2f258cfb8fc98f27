"""Finds which folder plays which role, and creates the ones that filtering needs."""

from typing import NamedTuple

from django.db import transaction
from imapclient import IMAPClient

from spamweb.mailboxes.models import Account, Folder

Role = Folder.Role

_FLAGS = {b"\\junk": Role.JUNK, b"\\sent": Role.SENT, b"\\archive": Role.ARCHIVE, b"\\all": Role.ALL}
# For servers that flag nothing. Where several match, the earlier name wins.
_NAMES = {
    Role.JUNK: "junk, spam, junk email, junk e-mail, junk mail, junk-e-mail, bulk mail, bulk, spamverdacht, "
    "courrier indésirable, indésirables, correo no deseado, posta indesiderata, lixo eletrônico, ongewenste e-mail, "
    "uønsket post, uønsket mail, skräppost, спам, 迷惑メール, 垃圾邮件",
    Role.SENT: "sent, sent items, sent messages, sent mail, gesendet, gesendete elemente, gesendete objekte, envoyés, "
    "éléments envoyés, enviados, posta inviata, verzonden items, sendt, sendt post, skickat, отправленные, "
    "送信済み, 已发送",
    Role.ARCHIVE: "archive, archives, archiv, archivo, archivio, arquivo, archief, arkiv, архив, アーカイブ, 归档",
    Role.QUARANTINE: "quarantine",
}


class Listed(NamedTuple):
    name: str
    delimiter: str
    flags: frozenset[bytes]

    @property
    def top_level_name(self) -> str:
        """In lower case, without the INBOX prefix under which some servers keep everything."""
        return self.name.lower().removeprefix(f"inbox{self.delimiter}")


def detect(client: IMAPClient) -> list[Folder]:
    """Unsaved folders, with their cursors at the present."""
    listed = [
        Listed(name, (delimiter or b"/").decode(), frozenset(flag.lower() for flag in flags))
        for flags, delimiter, name in client.list_folders()
    ]
    return [_at_present(client, name, role) for name, role in assign_roles(listed).items()]


def assign_roles(listed: list[Listed]) -> dict[str, Role]:
    by_name = {folder.top_level_name: folder for folder in listed}
    candidates = [(folder, role) for flag, role in _FLAGS.items() for folder in listed if flag in folder.flags]
    candidates += [
        (by_name[name], role) for role, names in _NAMES.items() for name in names.split(", ") if name in by_name
    ]
    # Archives are often split by year. A folder of spam or trash kept in one is not good mail.
    archives = tuple(folder.name + folder.delimiter for folder, role in candidates if role == Role.ARCHIVE)
    unwanted = {*_NAMES[Role.JUNK].split(", "), "trash", "quarantine"}
    candidates += [
        (folder, Role.ARCHIVE)
        for folder in listed
        if folder.name.startswith(archives) and not unwanted & set(folder.name.lower().split(folder.delimiter))
    ]
    roles = {"INBOX": Role.INBOX}
    for folder, role in candidates:
        selectable = not folder.flags & {b"\\noselect", b"\\nonexistent"}
        if selectable and (role == Role.ARCHIVE or role not in roles.values()):
            roles.setdefault(folder.name, role)
    return roles


def create_missing(client: IMAPClient, found: list[Folder]) -> list[Folder]:
    """Make sure of Junk and Quarantine, subscribed so that mail apps show them."""
    folders = list(found)
    for role in (Role.JUNK, Role.QUARANTINE):
        name = next((folder.name for folder in found if folder.role == role), None)
        if name is None:
            name = _personal_prefix(client) + role.label
            client.create_folder(name)
            folders.append(_at_present(client, name, role))
        client.subscribe_folder(name)
    return folders


@transaction.atomic
def save(account: Account, found: list[Folder]) -> None:
    """Known folders keep their cursors."""
    known = {(folder.name, folder.role): folder.pk for folder in account.folders.all()}
    kept = [pk for folder in found if (pk := known.get((folder.name, folder.role)))]
    account.folders.exclude(pk__in=kept).delete()
    for folder in found:
        if (folder.name, folder.role) not in known:
            folder.account = account
            folder.save()


def _at_present(client: IMAPClient, name: str, role: Role) -> Folder:
    status = client.folder_status(name, ["UIDVALIDITY", "UIDNEXT"])
    next_uid = 1 if role == Role.QUARANTINE else status[b"UIDNEXT"]  # whatever is held must be listed
    return Folder(name=name, role=role, uid_validity=status[b"UIDVALIDITY"], next_uid=next_uid)


def _personal_prefix(client: IMAPClient) -> str:
    personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
    return str(personal[0][0]) if personal else ""
