"""What the names of folders and of Gmail's labels say about the mail in them."""

import re
import unicodedata
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache


class Kind(StrEnum):
    HAM = "ham"
    SPAM = "spam"
    SENT = "sent"
    # Gmail's own filing, which is weaker evidence than a person's.
    KEPT = "kept"
    JUNKED = "junked"
    UNREAD = "unread"
    # Evidence of nothing.
    TRASH = "trash"
    DRAFT = "draft"


_NAMES = {
    "spam": "spam, spams, junk, bulk, spamverdacht, unerwünscht, courrier indésirable, indésirables, pourriel, "
    "correo no deseado, correu brossa, posta indesiderata, lixo eletrônico, ongewenste, ongewenst, uønsket, "
    "uønsket post, skräppost, roskaposti, спам, 迷惑メール, 垃圾邮件, 垃圾郵件, 스팸함",
    "inbox": "inbox, posteingang, boîte de réception, recibidos, bandeja de entrada, posta in arrivo, "
    "caixa de entrada, postvak in, indbakke, innboks, inkorg, inkorgen, odebrane, входящие, 受信トレイ, 收件箱",
    "ham": "ham, good, not spam, non spam, no spam, nonspam, notspam, not junk, legit, legitimate",
    "archive": "archive, archives, archived, archiv, archiviert, archivés, archivo, archivados, archivio, archiviati, "
    "arquivo, arquivados, archief, gearchiveerd, arkiv, arkiveret, архив, アーカイブ, 归档",
    "sent": "sent, gesendet, gesendete, gesendete elemente, gesendete objekte, envoyé, envoyés, éléments envoyés, "
    "enviado, enviados, elementos enviados, itens enviados, inviati, posta inviata, verzonden, sendt, sendt post, "
    "skickat, wysłane, отправленные, 送信済み, 已发送",
    "trash": "trash, bin, deleted, papierkorb, gelöschte elemente, corbeille, éléments supprimés, papelera, "
    "elementos eliminados, cestino, lixeira, prullenbak, papirkurv, slettet post, papperskorgen, kosz, корзина, "
    "ゴミ箱, 已删除",
    "draft": "draft, drafts, templates, outbox, unsent, chat, chats, entwurf, entwürfe, brouillon, brouillons, "
    "borrador, borradores, bozze, rascunhos, concepten, kladder, utkast, черновики, 下書き, 草稿",
    "unread": "unread, ungelesen, non lus, non lu, no leídos, no leído, da leggere, não lidas, não lida, ongelezen, "
    "ulæst, ulest, oläst, nieprzeczytane, непрочитанные, 未読, 未读",
    "opened": "opened, geöffnet, ouvert, ouverts, abierto, abiertos, aperti, abertas, geopend, åbnet",
}
_MEANINGS = {name: meaning for meaning, names in _NAMES.items() for name in names.split(", ")}
_KINDS = {"spam": Kind.SPAM, "sent": Kind.SENT, "trash": Kind.TRASH, "draft": Kind.DRAFT}
_KINDS |= dict.fromkeys(("inbox", "ham", "archive"), Kind.HAM)
_NEVER_GMAILS = {"junk", "bulk", "deleted", "templates", "outbox", "unsent"}  # such a label is the user's own
_FILLERS = {"e", "mail", "mails", "email", "emails", "messages", "items", "folder", "my", "old", "new", "easy", "hard"}
_DOUBTFUL = re.compile(r"spam|junk|quarantine|phish|scam|virus")
_WORD = re.compile(r"[^\W\d_]+")
_IMAP_UTF7 = re.compile(r"&([A-Za-z0-9+,]+)-")
PACKED = re.compile(r"(\.(zip|tar|tgz|gz))+$", re.IGNORECASE)
_SUFFIX = re.compile(r"(\.(mbox|mbx|mbs|sbd|imapmbox|txt))+$", re.IGNORECASE)


@lru_cache(256)
def kind_of_folder(names: tuple[str, ...]) -> Kind | None:
    """What the innermost name that says anything says. A name that merely mentions spam leaves it open."""
    if names and names[-1].lower().endswith((".csv", ".tsv")):  # "spam.csv" usually holds both kinds
        return None
    levels = [level for name in names for level in _levels(name)]
    meanings = [_meaning(level) for level in levels]
    if "trash" in meanings:  # a deleted folder keeps its name
        return Kind.TRASH
    for level, meaning in zip(reversed(levels), reversed(meanings), strict=True):
        if meaning in _KINDS:
            return _KINDS[meaning]
        if _DOUBTFUL.search(level.lower()):
            return None
    # The top of a Maildir is the inbox.
    return (
        Kind.HAM
        if [name.lower().lstrip(".") for name in names[-2:]] in (["maildir", "cur"], ["maildir", "new"])
        else None
    )


def kind_of_gmail_labels(labels: Sequence[str]) -> Kind | None:
    """None where they are in a language that is not listed here."""
    names = {_folded(label).strip(' "') for label in labels} - _NEVER_GMAILS
    meanings = {_MEANINGS.get(name) for name in names} - {"ham"}
    for meaning, kind in (("spam", Kind.JUNKED), ("trash", Kind.TRASH), ("draft", Kind.DRAFT), ("sent", Kind.SENT)):
        if meaning in meanings:
            return kind
    if {"inbox", "unread"} <= meanings:
        return Kind.UNREAD
    return Kind.KEPT if meanings - {None} else None


def _levels(name: str) -> list[str]:
    unpacked = PACKED.sub("", name)
    if unpacked != name and _meaning(unpacked) == "archive":  # what a Mac calls any zip file
        return []
    return _SUFFIX.sub("", unpacked).split(".")  # Maildir++ writes .Parent.Child


def _meaning(name: str) -> str | None:
    return _MEANINGS.get(" ".join(word for word in _WORD.findall(_folded(name)) if word not in _FILLERS))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", _IMAP_UTF7.sub(_from_utf7, name)).lower()


def _from_utf7(run: re.Match[str]) -> str:
    """Mail servers spell a Maildir's names as IMAP does."""
    return f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace")
