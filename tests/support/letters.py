"""Made-up mail."""

import random
from email.message import EmailMessage
from itertools import count

GOOD = """Can we move the meeting to Thursday afternoon
I have pushed the patch and the tests pass now
The minutes from the garden committee are attached
Thanks for dinner last night, the children loved it
Could you review the second chapter before Friday
The train gets in at six, so I will walk from the station
Choir practice is in the small hall this week
I found the bug in the parser and wrote a test for it
Mum says the roof is mended and sends her love
Here are my notes on the budget for next term""".splitlines()
BAD = """Claim your FREE prize now, winner
Cheap pills shipped overnight with no prescription
Earn $5000 a week from home, guaranteed
Your account is suspended, click here to verify your password
Lowest mortgage rates ever, act now
Hot singles are waiting for you tonight
Exclusive casino bonus, limited time offer
I am a barrister holding millions for your urgent transfer
Lose weight fast with this miracle formula
Replica watches at unbeatable discount prices""".splitlines()

_numbers = count()


def letter(subject, text, sender="ann@friends.example", html=None, **headers):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "me@home.example", subject
    message["Message-ID"] = f"<{next(_numbers):06}@mail.example>"  # its length must not tell the label
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    return message.as_bytes()


def _written(lines, senders, seed, subject, sender, **headers):
    pick = random.Random(seed)
    return letter(
        subject or pick.choice(lines), ".\n".join(pick.sample(lines, 3)), sender or pick.choice(senders), **headers
    )


def ham(seed=0, subject=None, sender=None, **headers):
    senders = [f"{name}@friends.example" for name in ("ann", "bob", "cleo", "dev")]
    return _written(GOOD, senders, seed, subject, sender, **headers)


def spam(seed=0, subject=None, sender=None, **headers):
    senders = [f"{name}@deals.example" for name in ("promo", "winner", "offers", "vip")]
    return _written(BAD, senders, seed, subject, sender, **headers)


def doubtful(subject="A question"):
    """Half of each."""
    return letter(subject, ".\n".join([GOOD[0], BAD[0], GOOD[3], BAD[4]]), "someone@elsewhere.example")


def write(folder, messages):
    folder.mkdir(parents=True, exist_ok=True)
    for number, raw in enumerate(messages):
        (folder / f"{number:04}.eml").write_bytes(raw)
    return folder
