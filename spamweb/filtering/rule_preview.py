"""What rules would have matched among past mail."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from classifier.parsing import Mail, parse
from classifier.rules import Kind, Rule, Rules
from spamweb.accounts.models import User
from spamweb.corpus import searching
from spamweb.corpus.models import Content, Message
from spamweb.filtering import rules

# The newest so many are tried. Sender and subject are at hand, but other rules need each message read again.
TRIED, TRIED_WHOLE = 3_000, 200
LISTED = 20
_READ_BYTES = 2**16


class Preview(NamedTuple):
    tried: int
    matched: int
    good: int  # of those, labelled so
    spam: int
    listed: list[tuple[Message, Rule | None]]  # each with an existing rule that would come first


def preview(user: User, wanted: Sequence[Rule]) -> Preview:
    newest = searching.received(user)
    if all(rule.names_a_sender or rule.kind == Kind.SUBJECT for rule in wanted):
        rows = newest.values_list("pk", "sender", "subject")[:TRIED]
        blank = parse(b"")
        mails = {pk: replace(blank, sender=sender, headers=(("subject", subject),)) for pk, sender, subject in rows}
    else:
        mails = _read(list(newest.values_list("pk", flat=True)[:TRIED_WHOLE]))
    trying = Rules(wanted)
    matched = [pk for pk, mail in mails.items() if trying.first(mail)]
    labels = list(Message.objects.filter(pk__in=matched).values_list("label__is_spam", flat=True))

    listed = searching.by_id(user, matched[:LISTED])
    all_rules, keys = Rules(rules.as_if_added(user, wanted)), {(rule.kind, rule.pattern) for rule in wanted}
    winners = {pk: all_rules.first(mail) for pk, mail in _read(matched[:LISTED]).items()}
    ahead = {pk: rule for pk, rule in winners.items() if rule and (rule.kind, rule.pattern) not in keys}
    pairs = [(message, ahead.get(message.pk)) for message in listed]
    return Preview(len(mails), len(matched), labels.count(False), labels.count(True), pairs)


def _read(ids: list[int]) -> dict[int, Mail]:
    contents = Content.objects.in_bulk(ids)
    return {pk: parse(contents[pk].raw[:_READ_BYTES]) for pk in ids if pk in contents}
