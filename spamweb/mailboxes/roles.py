"""Which folder plays which role."""

from collections.abc import Mapping
from typing import NamedTuple

from spamweb.mailboxes.models import Folder

Role = Folder.Role

_FLAGS = {b"\\junk": Role.JUNK, b"\\sent": Role.SENT, b"\\archive": Role.ARCHIVE}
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

    @property
    def is_selectable(self) -> bool:
        return not self.flags & {b"\\noselect", b"\\nonexistent"}


def assign_roles(listed: list[Listed], chosen: Mapping[str, str] | None = None) -> dict[str, Role]:
    """The user's choices come first, then the server's flags, then the usual names."""
    chosen = chosen or {}
    by_name = {folder.top_level_name: folder for folder in listed}
    # Held mail shows in All Mail too, so that folder can be nothing else.
    candidates = [(folder, Role.ALL) for folder in listed if b"\\all" in folder.flags]
    candidates += [(folder, Role(chosen[folder.name])) for folder in listed if chosen.get(folder.name)]
    guesses = [(folder, role) for flag, role in _FLAGS.items() for folder in listed if flag in folder.flags]
    guesses += [
        (by_name[name], role) for role, names in _NAMES.items() for name in names.split(", ") if name in by_name
    ]
    # Archives are often split by year. A folder of spam or trash kept in one is not good mail.
    archives = tuple(
        folder.name + folder.delimiter
        for folder, role in candidates + guesses
        if chosen.get(folder.name, role) == Role.ARCHIVE
    )
    unwanted = {*_NAMES[Role.JUNK].split(", "), "trash", "quarantine"}
    guesses += [
        (folder, Role.ARCHIVE)
        for folder in listed
        if folder.name.startswith(archives) and not unwanted & set(folder.name.lower().split(folder.delimiter))
    ]
    roles = {"INBOX": Role.INBOX}
    for folder, role in candidates + [(folder, role) for folder, role in guesses if folder.name not in chosen]:
        fits = role == Role.ALL or not folder.flags & {b"\\all", b"\\trash"}
        if folder.is_selectable and fits and (role == Role.ARCHIVE or role not in roles.values()):
            roles.setdefault(folder.name, role)
    return roles
