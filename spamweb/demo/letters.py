"""Writes the demo's mail."""

import random
from datetime import datetime
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr

from spamweb.demo import phrases
from spamweb.demo.phrases import Genre

ADDRESS = "alex@home.example"

_GOOD = (phrases.FRIENDS, phrases.WORK, phrases.SHOPS)
_BAD = (phrases.PITCHES, phrases.FRAUDS)
_PAGE = """<div style="max-width:480px;margin:auto;font-family:sans-serif">
<h2 style="padding:16px;background-color:#27455c;color:#ffffff">{name}</h2>{paragraphs}
<p><a href="https://{domain}/{number}" style="font-weight:bold">{button}</a></p>
<img src="https://{domain}/open/{number}.gif" alt=""></div>"""


class Writer:
    def __init__(self) -> None:
        self.pick = random.Random(5)

    def usual(self, at: datetime, *, is_spam: bool) -> bytes:
        own, other, borrowed = (_BAD, _GOOD, [0, 0, 1, 2]) if is_spam else (_GOOD, _BAD, [0] * 9 + [1])
        return self._letter(self.pick.choice(own), at, self._borrowed(other, self.pick.choice(borrowed)))

    def doubtful(self, at: datetime, *, is_spam: bool) -> bytes:
        genre = phrases.COLD_CALLS if self.pick.random() < (0.7 if is_spam else 0.2) else phrases.STRANGERS
        return self._letter(genre, at, self._borrowed(_GOOD[1:], 1) + self._borrowed(_BAD, self.pick.choice([1, 2])))

    def sent(self, at: datetime) -> bytes:
        return self._letter(phrases.FRIENDS, at, [], outgoing=True)

    def _borrowed(self, genres: tuple[Genre, ...], count: int) -> list[str]:
        return self.pick.sample(self.pick.choice(genres).sentences, count)

    def _letter(self, genre: Genre, at: datetime, more: list[str], *, outgoing: bool = False) -> bytes:
        number = self.pick.randrange(1_000, 99_999)
        blanks = {"number": number, "day": self.pick.choice(["Monday", "Tuesday", "Thursday", "Friday", "Saturday"])}
        sentences = [sentence.format(**blanks) for sentence in self.pick.sample(genre.sentences, 3) + more]
        sender = self.pick.choice(genre.senders).format(number=number % 100)
        name, address = parseaddr(sender)
        domain = address.partition("@")[2]

        message = EmailMessage()
        message["From"], message["To"] = (ADDRESS, sender) if outgoing else (sender, ADDRESS)
        message["Subject"] = self.pick.choice(genre.subjects).format(**blanks)
        message["Date"], message["Message-ID"] = format_datetime(at), f"<{self.pick.getrandbits(48):x}@{domain}>"
        is_proven = self.pick.random() < (0.4 if genre in _BAD else 0.97)
        message["Authentication-Results"] = f"mx.home.example; dmarc={'pass' if is_proven else 'fail'}"
        message.set_content(f"Hello Alex,\n\n{' '.join(sentences)}\n\n{name}")
        if genre.button:
            paragraphs = "".join(f"<p>{sentence}</p>" for sentence in sentences)
            page = _PAGE.format(name=name, paragraphs=paragraphs, domain=domain, number=number, button=genre.button)
            message.add_alternative(page, subtype="html")
        return message.as_bytes()
