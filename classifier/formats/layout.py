"""How mail programs lay out their folders: which files are mail, and which mail is deleted."""

import re

from classifier.formats.entries import Place

_OWN_FOLDER = re.compile(r"__MACOSX|\.git|\.notmuch|.*\.mozmsgs|courierimap.*")
_OWN_FILE = re.compile(
    r"\..*|dovecot[.-].*|courier.*|maildir(folder|size)|subscriptions|table_of_contents|thumbs\.db|desktop\.ini"
    r"|(msgfilterrules|popstate)\.dat|filterlog\.html|archive_browser\.html|.*\.(msf|plist|emlxpart)",
    re.IGNORECASE,
)
_MAILDIR_NAME = re.compile(r"\d{9,}\.\S+")
# Where a colon cannot stand in a file's name, these take its place.
_MAILDIR_FLAGS = re.compile(r"[:;!\uf022]2,([A-Za-z]*)")


def is_bookkeeping(place: Place) -> bool:
    """An index or the like, which nobody expects to be imported."""
    folders = place.folders
    return bool(
        _OWN_FILE.fullmatch(place.name)
        or any(map(_OWN_FOLDER.fullmatch, folders))
        or (folders[-1:] == ("tmp",) and _MAILDIR_NAME.fullmatch(place.name))  # still being delivered
        or ("Attachments" in folders and any(name.endswith(".mbox") for name in folders))  # Apple keeps them apart
    )


def is_one_message(place: Place) -> bool:
    return place.suffix == ".eml" or bool(_MAILDIR_NAME.fullmatch(place.name))


def is_deleted(place: Place) -> bool:
    flags = _MAILDIR_FLAGS.search(place.name)
    return bool(flags and "T" in flags[1])
