from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import torch

from classifier.bert.encoder import Encoder, unit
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
        encoder = obtain(EncoderSource("sentence-transformers/all-MiniLM-L6-v2", tmp_path), quietly)
    except Unavailable as reason:
        pytest.skip(f"this needs the Hugging Face hub. {reason}")
    texts = "Cheap pills, no prescription", "Discount medication without a doctor", "Choir practice is on Thursday"
    tokens = [encoder.tokens(Wording(text, text)) for text in texts]
    pills, medication, choir = (encoder.embed(each).astype(float) for each in tokens)
    assert pills @ medication > pills @ choir + 0.3
    exact = Network(encoder.name).eval()(torch.tensor([tokens[0].body]), {})[0].detach().numpy()
    assert unit(unit(exact).sum(0)) @ np.split(pills, 2)[1] > 0.97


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


def test_production_runs_the_adapter_that_torch_trained(encoder):
    lessons = study(examples(20), quietly, encoder, keep_tokens=True)
    tokens, losses = [lesson.tokens for lesson in lessons], []
    classifier = Classifier(Network(encoder.name), TuningRecipe(learning_rate=0.02))
    classifier.fit(tokens, labels(lessons), losses.append)
    tuned = classifier.stored()
    assert losses[-1] < losses[0] / 2
    margins = [tuned.margin(encoder, each) for each in tokens]
    assert margins == pytest.approx(1.5 * np.tanh(classifier(tokens).detach().numpy() / 8), abs=0.05)
    unadapted = replace(tuned, adapter={name: 0 * matrix for name, matrix in tuned.adapter.items()})
    assert margins != pytest.approx([unadapted.margin(encoder, each) for each in tokens], abs=0.05)


def test_thresholds_come_from_adapters_that_did_not_see_the_mail(encoder):
    lessons = study(examples(20), quietly, encoder, keep_tokens=True)
    fits, real_fit = [], Classifier.fit

    def fit(self, messages, *rest):
        real_fit(self, messages, *rest)
        fits.append((self.stored(), set(map(id, messages))))

    with patch.object(Classifier, "fit", fit):
        tuned = fine_tune(lessons, encoder, quietly, quietly)
    for lesson in lessons:
        [stranger] = [adapter for adapter, seen in fits if id(lesson.tokens) not in seen]
        assert lesson.tuned_margin == stranger.margin(encoder, lesson.tokens)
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
