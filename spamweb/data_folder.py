"""The private folder that holds the keys and, by default, the database."""

import base64
import secrets
import stat
from pathlib import Path

from filelock import FileLock

from spamweb.errors import Problem


def prepare(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & stat.S_ISVTX:
            raise Problem(f"{folder} is shared with other users. Point SPAMWEB_DATA_DIR at a folder of its own.")
        folder.chmod(0o700)
    except OSError as error:
        raise Problem(f"Cannot use {folder} as the data folder: {error.strerror}. Set SPAMWEB_DATA_DIR.") from error
    return folder.resolve()


def key(path: Path, size: int = 32) -> str:
    """The key in this file, generated on first use."""
    with FileLock(path.with_name("keys.lock")):
        if not path.exists():
            draft = path.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_bytes(base64.urlsafe_b64encode(secrets.token_bytes(size)))
            draft.replace(path)
    return path.read_text().strip()
