from datetime import datetime
from typing import Annotated, Any

from django.db import transaction
from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from classifier.rules import MAX_PATTERN_CHARS, Action, Kind
from classifier.thresholds import Thresholds
from spamweb.api.guards import Pages
from spamweb.dashboard.access import Request, owned
from spamweb.errors import Problem
from spamweb.filtering import rules, thresholds
from spamweb.filtering.models import Rule
from spamweb.filtering.thresholds import Preset

Chance = Annotated[float, Field(ge=0, le=1)]

router = Router()


class RuleIn(Schema):
    action: Action
    kind: Kind | None = Field(None, description="Without one, the pattern is an address or a domain.")
    pattern: str = Field(min_length=1, max_length=2 * MAX_PATTERN_CHARS, examples=["news@example.org"])


class RuleChange(Schema):
    action: Action | None = None
    position: Annotated[int, Field(ge=0, description="From 0. The first rule that matches decides.")] | None = None


class RuleOut(Schema):
    id: int
    action: Action
    kind: Kind
    pattern: str
    position: int
    hits: int
    last_hit_at: datetime | None


class Numbers(Schema, extra="forbid"):
    quarantine: Chance
    junk: Chance


class NamedPreset(Schema, extra="forbid"):
    preset: Preset


class ThresholdsOut(Schema):
    preset: Preset | None = Field(description="Null where you have set numbers. A preset follows each new model.")
    quarantine: Chance | None = Field(description="Mail that scores above it is held. Null until there is a model.")
    junk: Chance | None


@router.get("/rules", response=list[RuleOut], tags=["rules"])
@paginate(Pages)
def list_rules(request: Request) -> QuerySet[Rule]:
    return rules.listed(request.user)


@router.post("/rules", response={201: RuleOut}, tags=["rules"])
def add_rule(request: Request, rule: RuleIn) -> Status[Rule]:
    """A pattern that you have already takes the new action."""
    return Status(201, rules.add(request.user, rule.action, rule.kind, rule.pattern))


@router.get("/rules/{id}", response=RuleOut, tags=["rules"])
def get_rule(request: Request, id: int) -> Rule:
    return owned(request, Rule, id)


@router.patch("/rules/{id}", response=RuleOut, tags=["rules"])
def change_rule(request: Request, id: int, change: RuleChange) -> Rule:
    with transaction.atomic():
        request.user.lock()
        rule = owned(request, Rule, id)
        if change.action:
            rules.add_all(request.user, [rule.plain._replace(action=change.action)])
        if change.position is not None:
            rules.move(rule, change.position)
        return owned(request, Rule, id)


@router.delete("/rules/{id}", response={204: None}, tags=["rules"])
def delete_rule(request: Request, id: int) -> Status[None]:
    rules.delete(owned(request, Rule, id))
    return Status(204, None)


@router.get("/thresholds", response=ThresholdsOut, tags=["thresholds"])
def get_thresholds(request: Request) -> dict[str, Any]:
    current = thresholds.current(request.user)
    numbers = {name: getattr(current, name, None) for name in ("quarantine", "junk")}
    return {"preset": thresholds.preset_of(request.user), **numbers}


@router.put("/thresholds", response=ThresholdsOut, tags=["thresholds"])
def set_thresholds(request: Request, choice: Numbers | NamedPreset) -> dict[str, Any]:
    """For mail that arrives from now on. The preset `balanced` is the model's own suggestion."""
    if isinstance(choice, NamedPreset):
        thresholds.choose_preset(request.user, choice.preset)
    elif choice.quarantine > choice.junk:
        raise Problem("The quarantine threshold cannot be above the junk threshold.")
    else:
        thresholds.choose(request.user, Thresholds(choice.quarantine, choice.junk))
    return get_thresholds(request)
