"""Publishing, loading and rolling back model versions."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from classifier.figures import Scores
from classifier.model import Model
from classifier.storage import load_model
from spamweb.accounts.models import User
from spamweb.corpus.models import Label
from spamweb.errors import Problem
from spamweb.training import encoder, loaded
from spamweb.training.models import Artifact, LiveModel, ModelVersion
from spamweb.training.reports import roc_curve

KEPT_VERSIONS = 10
_BATCH = 500


def live(user: User) -> LiveModel | None:
    return LiveModel.objects.filter(user=user).select_related("version").first()


def history(user: User) -> QuerySet[ModelVersion]:
    """Newest first. `kept` tells whether a version still has its weights."""
    kept = Exists(Artifact.objects.filter(version=OuterRef("pk")))
    return ModelVersion.objects.filter(user=user).annotate(kept=kept).order_by("-number")


def load(version: ModelVersion, *, with_bert: bool = True) -> Model:
    try:
        return loaded.model(version).using(encoder.source().prepared() if with_bert else None)
    except ValueError as error:
        raise Problem(f"Model version {version.number} cannot be read: {error}. Retrain, or roll back.") from error


def held_out(version: ModelVersion) -> Scores:
    return Artifact.objects.defer("weights").get(version=version).scores


@transaction.atomic
def publish(user: User, weights: bytes, scores: Scores, **notes: Any) -> ModelVersion:
    """Store a version, and make it live unless the gate has objected or a rollback stands."""
    user.lock()
    model = load_model(weights)
    thresholds, stages = model.thresholds, ModelVersion.Stages
    latest = history(user).first()
    version = ModelVersion.objects.create(
        user=user,
        number=latest.number + 1 if latest else 1,
        quarantine_above=thresholds.quarantine,
        junk_above=thresholds.junk,
        figures=scores.figures(thresholds),
        roc=roc_curve(scores),
        stages=stages.MLP if model.bert is None else stages.TUNED if model.bert.tuned else stages.BERT,
        encoder=model.bert.blend.encoder if model.bert else "",
        **notes,
    )
    Artifact.objects.create(version=version, weights=weights, held_out=asdict(scores))
    _note_learned(version, scores)
    pointer, is_first = LiveModel.objects.get_or_create(user=user, defaults={"version": version})
    if is_first or not (pointer.pinned_at or version.objection):
        pointer.version = version
        pointer.save()
        user.touch()
    old = Artifact.objects.filter(version__user=user, version__number__lte=version.number - KEPT_VERSIONS)
    old.exclude(version__in=[pointer.version, newest_passed(user)]).only("pk").delete()
    return version


@transaction.atomic
def roll_back(version: ModelVersion) -> None:
    version.user.lock()
    _require_kept(version)
    LiveModel.objects.filter(user=version.user).update(version=version, pinned_at=timezone.now())
    version.user.touch()


@transaction.atomic
def lift_rollback(user: User) -> None:
    user.lock()
    LiveModel.objects.filter(user=user).update(version=newest_passed(user), pinned_at=None)
    user.touch()


@transaction.atomic
def overrule_gate(version: ModelVersion) -> None:
    """The owner knows when their labels have changed on purpose."""
    version.user.lock()
    _require_kept(version)
    if not LiveModel.objects.filter(user=version.user, pinned_at=None).update(version=version):
        raise Problem("An admin's rollback stands, so no other version can go live.")
    version.user.touch()


def _note_learned(version: ModelVersion, scores: Scores) -> None:
    """Every message that a version trained on has a held-out score, under the label that it had then."""
    for is_spam, ids in ((False, scores.ham_ids), (True, scores.spam_ids)):
        waiting = Label.objects.filter(user=version.user, set_aside=False, is_spam=is_spam, learned_in=None)
        learned = list(set(waiting.values_list("pk", flat=True)).intersection(ids))
        for start in range(0, len(learned), _BATCH):
            Label.objects.filter(pk__in=learned[start : start + _BATCH]).update(learned_in=version.number)


def newest_passed(user: User) -> ModelVersion | None:
    return history(user).filter(objection="").first()


def _require_kept(version: ModelVersion) -> None:
    if not Artifact.objects.filter(version=version).exists():
        raise Problem(f"Version {version.number} is too old: only the last {KEPT_VERSIONS} are kept.")
