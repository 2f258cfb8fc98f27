"""A mail server in memory, with just the commands that spamweb sends."""

import imaplib
import re
import secrets
import socketserver
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

_WORD = re.compile(r'"([^"]*)"|([^\s()]+)')
_LITERAL = re.compile(r"\{(\d+)\}$")


@dataclass
class _Letter:
    raw: bytes
    delivered_at: datetime
    seen: bool


@dataclass
class _Folder:
    letters: dict[int, _Letter] = field(default_factory=dict)
    next_uid: int = 1

    def add(self, letter: _Letter) -> None:
        self.letters[self.next_uid] = letter
        self.next_uid += 1

    def among(self, uids: str) -> list[int]:
        spans = [[int(end) for end in span.split(":")] for span in uids.split(",")]
        return [uid for uid in self.letters if any(span[0] <= uid <= span[-1] for span in spans)]


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Session)
        self.password = secrets.token_hex(16)
        self.folders = {name: _Folder() for name in ("INBOX", "Junk", "Sent")}
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, name="demo-imap", daemon=True).start()

    def deliver(self, folder: str, raw: bytes, at: datetime | None = None, *, seen: bool = False) -> None:
        with self.lock:
            self.folders[folder].add(_Letter(raw, at or datetime.now(UTC), seen))


class _Session(socketserver.StreamRequestHandler):
    server: Server
    disable_nagle_algorithm = True
    is_signed_in = False
    selected, announced = _Folder(), 0

    def handle(self) -> None:
        with suppress(OSError, ValueError):
            self._say("* OK")
            while line := self.rfile.readline(10_000).decode().strip():
                tag, *words = (quoted or bare for quoted, bare in _WORD.findall(line))
                self._say(f"{tag} {'OK Done' if self._obey(words, line) else 'NO That cannot be done here'}")

    def _obey(self, words: list[str], line: str) -> bool:
        match words:
            case ["CAPABILITY"]:
                self._say("* CAPABILITY IMAP4rev1 MOVE")
            case ["LOGOUT"]:
                self._say("* BYE")
            case ["LOGIN", _, password]:
                self.is_signed_in = secrets.compare_digest(password.encode(), self.server.password.encode())
                return self.is_signed_in
            case _ if not self.is_signed_in:
                return False
            case ["APPEND", name, *_] if (size := _LITERAL.search(line)) and name in self.server.folders:
                self._say("+ Go on")
                self.server.deliver(name, self.rfile.read(int(size[1])))
                self.rfile.readline()
            case _:
                with self.server.lock:
                    return self._on_folders(words) or self._on_letters(words)
        return True

    def _on_folders(self, words: list[str]) -> bool:
        folders = self.server.folders
        match words:
            case ["LIST", *_]:
                self._say(*(f'* LIST () "/" "{name}"' for name in folders))
            case ["CREATE" | "SUBSCRIBE", name]:
                folders.setdefault(name, _Folder())
            case ["STATUS", name, *_] if name in folders:
                counts = f"UIDNEXT {folders[name].next_uid} MESSAGES {len(folders[name].letters)}"
                self._say(f'* STATUS "{name}" (UIDVALIDITY 1 {counts})')
            case ["SELECT" | "EXAMINE", name] if name in folders:
                self.selected, self.announced = folders[name], folders[name].next_uid
                self._say(f"* {len(self.selected.letters)} EXISTS", "* OK [UIDVALIDITY 1] .")
                self._say(f"* OK [UIDNEXT {self.announced}] .")
            case ["NOOP"]:
                if self.announced < self.selected.next_uid:
                    self.announced = self.selected.next_uid
                    self._say(f"* {len(self.selected.letters)} EXISTS")
            case _:
                return False
        return True

    def _on_letters(self, words: list[str]) -> bool:
        letters = self.selected.letters
        match words:
            case ["UID", "SEARCH", "UID", uids, *criteria]:
                found = [uid for uid in self.selected.among(uids) if letters[uid].seen or "SEEN" not in criteria]
                self._say(" ".join(["* SEARCH", *map(str, found)]))
            case ["UID", "FETCH", uids, *items]:
                for uid in self.selected.among(uids):
                    self._send(uid, letters[uid], with_body=items != ["RFC822.SIZE"])
            case ["UID", "MOVE", uids, name] if name in self.server.folders:
                for uid in self.selected.among(uids):
                    self.server.folders[name].add(letters.pop(uid))
            case _:
                return False
        return True

    def _send(self, uid: int, letter: _Letter, *, with_body: bool) -> None:
        flags, date = "\\Seen" * letter.seen, imaplib.Time2Internaldate(letter.delivered_at)
        facts = f"* {uid} FETCH (UID {uid} RFC822.SIZE {len(letter.raw)} FLAGS ({flags}) INTERNALDATE {date}".encode()
        body = b" BODY[]<0> {%d}\r\n%s" % (len(letter.raw), letter.raw) if with_body else b""
        self.wfile.write(facts + body + b")\r\n")

    def _say(self, *lines: str) -> None:
        self.wfile.write("".join(f"{line}\r\n" for line in lines).encode())
