"""A user's ordered list of rules. Each change leaves a receipt."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from classifier import rules
from spamweb.accounts.models import User
from spamweb.errors import Problem
from spamweb.filtering.models import Receipt, Rule

R = TypeVar("R")

MAX_RULES = 10_000
MAX_SEARCHING = 200  # rules that must be tried one by one on every message

_KINDS, _ACTIONS = {str(kind): kind for kind in rules.Kind}, {str(action): action for action in rules.Action}
_SEARCHING = (rules.Kind.HEADER, rules.Kind.SUBJECT, rules.Kind.PATTERN)


def listed(user: User) -> QuerySet[Rule]:
    return Rule.objects.filter(user=user).order_by("position", "pk")


def find(user: User, typed: str) -> QuerySet[Rule]:
    """Those that hold the text, or that an address falls under."""
    found = Q(pattern__icontains=typed.replace("\0", "").strip())
    with suppress(ValueError):
        sender = rules.Rule.typed(rules.Action.ALLOW, None, typed).pattern
        found |= Q(pattern__contains=sender) | Q(pattern=sender.rpartition("@")[2])
    return listed(user).filter(found)


def plain(user: User) -> list[rules.Rule]:
    rows = listed(user).values_list("action", "kind", "pattern", "pk")
    return [rules.Rule(_ACTIONS[action], _KINDS[kind], pattern, pk) for action, kind, pattern, pk in rows]


def as_if_added(user: User, wanted: Sequence[rules.Rule]) -> list[rules.Rule]:
    known = plain(user)
    keys = {(rule.kind, rule.pattern) for rule in known}
    return _merged(known, [rule for rule in wanted if (rule.kind, rule.pattern) not in keys], lambda rule: rule.breadth)


def add(user: User, action: str, kind: str | None, typed: str) -> Rule:
    """Without a kind, it is an address or a domain."""
    try:
        rule = rules.Rule.typed(action, kind, typed)
    except ValueError as error:
        raise Problem(str(error)) from error
    add_all(user, [rule])
    return Rule.objects.get(user=user, kind=rule.kind, pattern=rule.pattern)


@transaction.atomic
def add_all(
    user: User, wanted: Sequence[rules.Rule], *, keep_order: bool = False, receipt: Receipt | None = None
) -> Receipt | None:
    """A known pattern takes the new action. Returns None if that changes nothing.

    A new rule goes above the first broader one, so that an exception works at once; with `keep_order`, at the end.
    """
    user.lock()
    rows = list(listed(user))
    known = {(row.kind, row.pattern): row for row in rows}
    new, before = [], []
    for (kind, pattern), rule in {(rule.kind, rule.pattern): rule for rule in wanted}.items():
        row = known.get((kind, pattern))
        if row is None:
            new.append(Rule(user=user, action=rule.action, kind=kind, pattern=pattern))
            before.append({"kind": kind, "pattern": pattern})
        elif row.action != rule.action:
            before.append(_state(row))
            row.action = rule.action
            row.save(update_fields=["action"])
    if not before:
        return None
    _require_room([*rows, *new])
    _number(user, [*rows, *new] if keep_order else _merged(rows, new, lambda row: row.plain.breadth))
    changed = f", and changed {len(before) - len(new):,}" * (len(before) > len(new))
    note = f"You now {wanted[0]}." if len(wanted) == 1 else f"Added {_count(len(new))}{changed}."
    return _issue(receipt or Receipt(user=user, kind=Receipt.Kind.SETTING), note, before)


@transaction.atomic
def change(row: Rule, rule: rules.Rule, position: int) -> Receipt:
    user, before = row.user, [_state(row)]
    user.lock()
    if (rule.kind, rule.pattern) != (row.kind, row.pattern):
        if listed(user).filter(kind=rule.kind, pattern=rule.pattern).exists():
            raise Problem("You have another rule for that.")
        before.append({"kind": rule.kind, "pattern": rule.pattern})
        row.hits, row.last_hit_at = 0, None
    row.action, row.kind, row.pattern = rule.action, rule.kind, rule.pattern
    row.save()
    _require_room(list(listed(user)))
    move(row, position)
    return _issue(Receipt(user=user, kind=Receipt.Kind.SETTING), f"You now {rule}.", before)


@transaction.atomic
def delete(rule: Rule) -> Receipt:
    user, before = rule.user, [_state(rule)]
    user.lock()
    Rule.objects.filter(pk=rule.pk).delete()
    _number(user, list(listed(user)))
    return _issue(Receipt(user=user, kind=Receipt.Kind.SETTING), f"You no longer {rule.plain}.", before)


@transaction.atomic
def move(rule: Rule, position: int) -> None:
    rule.user.lock()
    ids = list(listed(rule.user).exclude(pk=rule.pk).values_list("pk", flat=True))
    ids.insert(min(max(position, 0), len(ids)), rule.pk)
    reorder(rule.user, ids)


@transaction.atomic
def reorder(user: User, ids: Sequence[int]) -> None:
    user.lock()
    rows = {row.pk: row for row in listed(user)}
    if sorted(ids) != sorted(rows):
        raise Problem("Name each of your rules once.")
    _number(user, [rows[pk] for pk in ids])


def restore(user: User, before: list[dict[str, Any]]) -> None:
    """Undo a receipt's changes. The caller holds the user's lock."""
    rows = {(row.kind, row.pattern): row for row in listed(user)}
    added = {row.pk for state in before if "action" not in state and (row := rows.get(_key(state)))}
    Rule.objects.filter(pk__in=added).delete()
    order = [row for row in rows.values() if row.pk not in added]
    for state in (state for state in before if "action" in state):
        if row := rows.get(_key(state)):
            Rule.objects.filter(pk=row.pk).update(action=state["action"])
            if len(before) == 1:  # an edit may have moved it too
                order.insert(state["position"], order.pop(order.index(row)))
        else:
            order.insert(state["position"], Rule(user=user, **state))
    _number(user, order)


def count_hits(ids: Iterable[int]) -> None:
    for pk, hits in sorted(Counter(ids).items()):
        Rule.objects.filter(pk=pk).update(hits=F("hits") + hits, last_hit_at=timezone.now())


def _merged(known: list[R], new: list[R], breadth: Callable[[R], tuple[int, int]]) -> list[R]:
    waiting = sorted(new, key=breadth)[::-1]
    merged = []
    for rule in known:
        while waiting and breadth(waiting[-1]) < breadth(rule):
            merged.append(waiting.pop())
        merged.append(rule)
    return merged + waiting[::-1]


def _number(user: User, rows: list[Rule]) -> None:
    """Store them in this order. Rows that shift by the same distance share a query."""
    shifts: dict[int, list[int]] = {}
    for position, row in enumerate(rows):
        if row.pk and row.position != position:
            shifts.setdefault(position - row.position, []).append(row.pk)
        row.position = position
    for distance, ids in shifts.items():
        Rule.objects.filter(pk__in=ids).update(position=F("position") + distance)
    Rule.objects.bulk_create([row for row in rows if not row.pk], 500)
    user.touch()


def _require_room(rows: list[Rule]) -> None:
    if len(rows) > MAX_RULES or sum(row.kind in _SEARCHING for row in rows) > MAX_SEARCHING:
        raise Problem(f"You can have {MAX_RULES:,} rules, of which {MAX_SEARCHING} by subject, header or pattern.")


def _issue(receipt: Receipt, note: str, before: list[dict[str, Any]]) -> Receipt:
    receipt.note = f"{receipt.note} {note}".strip()
    receipt.before["rules"] = before
    receipt.save()
    return receipt


def _state(row: Rule) -> dict[str, Any]:
    return {name: getattr(row, name) for name in ("action", "kind", "pattern", "position", "hits")}


def _key(state: dict[str, Any]) -> tuple[str, str]:
    return state["kind"], state["pattern"]


def _count(number: int) -> str:
    return f"{number:,} rule{'s' * (number != 1)}"
