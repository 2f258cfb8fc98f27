"""TELL: a mail server says what a message is. It teaches, and moves nothing."""

from django.conf import settings
from django.db import transaction

from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Label, Message
from spamweb.corpus.storing import Prepared, store
from spamweb.filtering import corrections
from spamweb.filtering.models import Correction
from spamweb.filtering.receipts import RETRAIN_AFTER_SECONDS
from spamweb.spamd import protocol, recipients
from spamweb.spamd.protocol import Code, Refusal, Request
from spamweb.spamd.tagging import without_envelope
from spamweb.training.retraining import request_training


def tell(request: Request, raw: bytes) -> bytes:
    if not settings.SPAMD_TELL:
        raise Refusal(Code.EX_UNAVAILABLE, "TELL is off. SPAMWEB_SPAMD_TELL=yes switches it on")
    setting, removing = (set(request.headers.get(name, "").replace(",", " ").split()) for name in ("set", "remove"))
    kind = request.headers.get("message-class", "").lower()
    if setting & removing:
        raise Refusal(Code.EX_PROTOCOL, "a target cannot be both set and removed")
    if "local" in setting and kind not in ("spam", "ham"):
        raise Refusal(Code.EX_PROTOCOL, "Message-class must be spam or ham")
    if not raw.strip():
        raise Refusal(Code.EX_DATAERR, "the message is empty")
    user = recipients.resolve(request.user)
    if user is None:
        raise Refusal(Code.EX_NOUSER, "there is no such user")

    prepared = Prepared.of(without_envelope(raw))
    with transaction.atomic():
        user.lock()
        if "local" in setting and _learn(user, prepared, is_spam=kind == "spam"):
            return protocol.reply("DidSet: local")
        if "local" in removing and _forget(user, prepared.mail.digest):
            return protocol.reply("DidRemove: local")
    return protocol.reply()


def _learn(user: User, prepared: Prepared, *, is_spam: bool) -> bool:
    if labels.decisions(user, [prepared.mail.digest]).get(prepared.mail.digest) == is_spam:
        return False
    [message] = store(user, [prepared]).messages
    corrections.learn(message, is_spam=is_spam)
    return not message.ours


def _forget(user: User, digest: str) -> bool:
    message = Message.objects.filter(user=user, digest=digest, label__isnull=False).first()
    if message:
        Label.objects.filter(message=message).delete()
        Correction.objects.filter(message=message).delete()
        user.touch()
        request_training(user, delay=RETRAIN_AFTER_SECONDS)
    return message is not None
