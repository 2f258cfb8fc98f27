import pytest
from django.core.management import call_command

from classifier.thresholds import Thresholds
from spamweb.errors import Problem
from spamweb.filtering import thresholds
from spamweb.filtering.verdicts import Filter
from spamweb.training import versions


def test_a_rollback_outlasts_retrains_and_pruning_until_it_is_lifted(ann, publish):
    first, second = publish(ann), publish(ann)
    versions.roll_back(first)
    for _ in range(versions.KEPT_VERSIONS):
        newest = publish(ann)
    assert Filter.of(ann).version == first
    with pytest.raises(Problem, match="too old"):
        versions.roll_back(second)
    versions.lift_rollback(ann)
    assert Filter.of(ann).version == newest
    assert publish(ann) == Filter.of(ann).version


def test_a_rollback_touches_one_user(ann, outsider, publish):
    first, _, _, theirs = publish(ann), publish(ann), publish(outsider), publish(outsider)
    versions.roll_back(first)
    assert (versions.live(outsider).version, theirs.number) == (theirs, 2)


def test_own_thresholds_survive_a_retrain(ann, publish):
    publish(ann)
    thresholds.choose(ann, Thresholds(0.25, 0.75))
    version = publish(ann)
    assert Filter.of(ann).judge.thresholds == Thresholds(0.25, 0.75)
    thresholds.choose_preset(ann, thresholds.Preset.BALANCED)
    assert Filter.of(ann).judge.thresholds == version.thresholds


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)
