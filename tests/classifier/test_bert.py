from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import torch

from classifier.bert.encoder import Encoder, unit
from classifier.bert.head_training import MAX_UNITS, fit_head
from classifier.bert.network import Network
from classifier.bert.obtaining import Unavailable, obtain
from classifier.bert.source import EncoderSource
from classifier.bert.tuning import Classifier, TuningRecipe
from classifier.calibration import fit_blend
from classifier.fine_tuning import fine_tune
from classifier.lessons import labels, study
from classifier.parsing import parse
from classifier.storage import dump_model, load_model
from classifier.training import train
from classifier.wording import Wording
from spamweb.settings import DEFAULT_ENCODER
from tests.support import letters, tiny_bert
from tests.support.training import examples, quietly, train_on


@pytest.fixture(scope="module")
def encoder(tiny_bert_folder, tmp_path_factory):
    return obtain(EncoderSource(str(tiny_bert_folder), tmp_path_factory.mktemp("store")), quietly)


@pytest.fixture(scope="module")
def model(encoder):
    return train_on(examples(), encoder).model


def test_the_default_encoder_knows_what_words_mean_and_loses_little_in_int8(tmp_path):
    try:
        encoder = obtain(EncoderSource(DEFAULT_ENCODER, tmp_path), quietly)
    except Unavailable as reason:
        pytest.skip(f"this needs the Hugging Face hub. {reason}")
    texts = "Cheap pills, no prescription", "Discount medication without a doctor", "Choir practice is on Thursday"
    tokens = [encoder.tokens(Wording(text, text)) for text in texts]
    pills, medication, choir = (encoder.embed(encoder.states(each)).astype(float) for each in tokens)
    assert np.linalg.norm(pills - medication) < 0.8 * np.linalg.norm(pills - choir)
    network = Network(encoder.name).eval()
    with torch.no_grad():
        exact = unit(network.upper(network.lower(torch.tensor([tokens[0].body])), {}).numpy()[0])
    assert np.linalg.norm(exact - pills[-len(exact) :]) < 0.2 * np.linalg.norm(exact - choir[-len(exact) :])


def clouds(count, seed):
    """Embeddings whose spam lies on both sides of the good mail, where no straight line can part them."""
    random = np.random.default_rng(seed)
    sides, axes = random.integers(4, size=count), np.random.default_rng(0).normal(size=(2, 384))
    centres = np.array([axes[0], -axes[0], axes[1], -axes[1]])
    return (centres[sides] + random.normal(0, 0.4, (count, 384))).astype(np.float16), sides < 2


@pytest.mark.parametrize("count", [300, MAX_UNITS + 300])
def test_the_head_learns_what_no_linear_one_can_and_stays_small(count):
    head, (new, is_spam) = fit_head(*clouds(count, 1), np.ones(count)), clouds(200, 2)
    assert np.mean((head.margins(new) > 0) == is_spam) > 0.95
    assert len(head.output) <= MAX_UNITS
    assert head.margins(new[:1]) == pytest.approx(head.margins(new)[:1], abs=1e-5)


def test_the_head_bears_mail_that_is_all_alike():
    same = np.ones((40, 384), np.float16)
    assert np.isfinite(fit_head(same, np.arange(40) < 20, np.ones(40)).margins(same)).all()


def test_bert_is_asked_only_when_the_mlp_is_unsure(model):
    sure = replace(model, scale=replace(model.scale, slope=10 * model.scale.slope))
    sure = replace(sure, bert=replace(sure.bert, blend=replace(sure.bert.blend, novel_above=0.9)))
    assert sure.assess(parse(letters.spam(1))).bert_pull is None
    assert model.assess(parse(letters.doubtful())).bert_pull is not None


def test_mail_unlike_anything_in_training_counts_as_unsure(model):
    mail = parse(letters.letter("Zwölf", "Boxkämpfer jagen Viktor quer über den großen Sylter Deich"))
    assert replace(model, scale=replace(model.scale, intercept=-100)).assess(mail).bert_pull is not None


def test_a_stored_model_needs_the_very_encoder_that_it_was_trained_on(model, encoder, tmp_path):
    stored, mail = load_model(dump_model(model)), parse(letters.doubtful())
    other = obtain(EncoderSource(str(tiny_bert.write(tmp_path / "other", seed=1)), tmp_path), quietly)
    assert stored.using(encoder).score(mail) == model.score(mail)
    mlp_alone = train_on(examples()).model
    for fallback in (stored.using(other), stored.using(None)):
        assert fallback.assess(mail).bert_pull is None
        assert fallback.score(mail) == pytest.approx(mlp_alone.score(mail), abs=0.02)


def test_cached_embeddings_are_not_computed_again(encoder):
    first = study(examples(3), quietly, encoder)
    cached = [e._replace(embedding=lesson.embedding.tobytes()) for e, lesson in zip(examples(3), first, strict=True)]
    with patch.object(Encoder, "embed", side_effect=AssertionError):
        assert all(
            (a.embedding == b.embedding).all() for a, b in zip(first, study(cached, quietly, encoder), strict=True)
        )


def test_a_stage_that_only_adds_noise_loses_its_weight():
    random, is_spam = np.random.default_rng(0), np.arange(4000) % 2 == 0
    mlp = np.where(is_spam, 1, -1) + random.normal(0, 0.6, 4000)
    assert fit_blend(mlp, random.normal(0, 2, (4000, 1)), [0.4], is_spam)[0] < 0.08


def test_a_few_examples_are_enough_to_distrust_an_encoder_that_does_not_know_the_language():
    random, is_spam = np.random.default_rng(0), np.arange(200) % 2 == 0
    sides = np.where(is_spam, 1, -1)
    mlp, fluent, lost = (sides + random.normal(0, spread, 200) for spread in (0.4, 0.4, 1))
    assert fit_blend(mlp, fluent[:, None], [0.7], is_spam)[0] > 0.55
    assert fit_blend(mlp, lost[:, None], [0.7], is_spam)[0] < 0.25


def test_production_runs_the_adapter_that_torch_trained(encoder):
    lessons = study(examples(20), quietly, encoder, keep_tokens=True)
    states, losses = [encoder.states(lesson.tokens) for lesson in lessons], []
    classifier = Classifier(Network(encoder.name), TuningRecipe(learning_rate=0.02))
    classifier.fit(states, labels(lessons), losses.append)
    tuned = classifier.stored()
    assert losses[-1] < losses[0] / 2
    margins = [tuned.margin(encoder, each) for each in states]
    assert margins == pytest.approx(1.5 * np.tanh(classifier(states).detach().numpy() / 8), abs=0.05)
    unadapted = replace(tuned, adapter={name: 0 * matrix for name, matrix in tuned.adapter.items()})
    assert margins != pytest.approx([unadapted.margin(encoder, each) for each in states], abs=0.05)


@pytest.mark.parametrize("most", [8, 100], ids=["on a sample", "on all"])
def test_thresholds_come_from_adapters_that_did_not_see_the_mail(encoder, most):
    lessons = study(examples(20), quietly, encoder, keep_tokens=True)
    fits, real_fit = [], Classifier.fit

    def fit(self, messages, *rest):
        real_fit(self, messages, *rest)
        fits.append((self.stored(), {body.tobytes() for _, body in messages}))

    with patch.object(Classifier, "fit", fit), patch("classifier.fine_tuning.MAX_PER_CLASS", most):
        tuned = fine_tune(lessons, encoder, quietly, quietly)
    for lesson in lessons:
        states = encoder.states(lesson.tokens)
        strangers = [adapter for adapter, seen in fits if states[1].tobytes() not in seen]
        assert lesson.tuned_margin in [stranger.margin(encoder, states) for stranger in strangers]
    assert len(fits[-1][1]) == min(2 * most, len(lessons))
    model, mail = train(lessons, quietly, encoder, tuned).model, parse(letters.doubtful())
    assert load_model(dump_model(model)).using(encoder).score(mail) == model.score(mail)


def test_an_encoder_that_cannot_be_loaded_is_named_and_not_tried_again_at_once(tmp_path):
    (folder := tmp_path / "empty").mkdir()
    source = EncoderSource(str(folder), tmp_path)
    for mend in (lambda: None, lambda: tiny_bert.write(folder)):
        mend()
        with pytest.raises(Unavailable, match="empty could not be loaded"):
            obtain(source, quietly)
    source.forget_failure()
    assert obtain(source, quietly) is source.prepared()
