import math
from collections import Counter

import numpy as np
import pytest
import torch

import lmcourse as lm
from lmcourse import probes
from lmcourse.affect import AffectScorer
from lmcourse.corpora.senses import Use, load_own_senses, load_senses
from lmcourse.corpora.word_lists import load_affect
from lmcourse.embeddings import WordVectors
from lmcourse.neural import word2vec as batched
from lmcourse.neural.classifiers import MixProbe, by_learnt_mix
from lmcourse.neural.training import train
from lmcourse.word2vec import cbow_loss, negative_sampling_loss, training_pairs


@pytest.fixture(scope="module")
def senses():
    return load_senses()


@pytest.mark.parametrize("cbow", [False, True])
def test_the_batched_loss_is_the_mean_of_the_exercises_losses(cbow, monkeypatch):
    monkeypatch.setattr(batched, "_COMMON_SHARE", 1e9)  # no word is skipped
    text, vocab = [list("abca"), list("cb"), list("a")], lm.Vocabulary(list("abcn"))
    model = batched.Word2Vec(vocab, 3, window=2, cbow=cbow).count([["n"]])  # all noise is "n"
    torch.nn.init.normal_(model.C)
    E, C, noise = model.E.detach().numpy(), model.C.detach().numpy(), [vocab.index("n")] * 5
    if cbow:
        ids = [vocab.encode(sentence).tolist() for sentence in text[:2]]
        losses = [cbow_loss(E, C, s, at, 2, noise) for s in ids for at in range(len(s))]
    else:
        pairs = [vocab.encode(pair) for sentence in text for pair in training_pairs(sentence, 2)]
        losses = [negative_sampling_loss(E[a], C[b], C[noise]) for a, b in pairs]
    ((_, batch),) = model.batches(text)
    assert model.loss(batch).item() == pytest.approx(np.mean(losses), rel=1e-5)


@pytest.mark.parametrize("cbow", [False, True])
def test_words_in_the_same_company_become_neighbours(cbow, monkeypatch):
    monkeypatch.setattr(batched, "_COMMON_SHARE", 1e9)
    text = [s.split() for s in ["a cat purrs", "a kitten purrs", "one car honks", "one van honks"]]
    model = batched.Word2Vec(lm.Vocabulary.from_sentences(text), 8, 1, cbow)
    with pytest.raises(ValueError, match="model.count"):
        train(model, text)
    train(model.count(text), text, 80, rate=0.05)
    assert [*model.vectors.neighbours("cat", 1), *model.vectors.neighbours("van", 1)] == [
        "kitten",
        "car",
    ]


def test_an_unknown_word_has_no_vector_and_a_zero_vector_no_direction():
    vectors = WordVectors(lm.Vocabulary(["a"]), np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]]))
    assert vectors.neighbours("a") == pytest.approx({lm.UNK: math.sqrt(0.5), lm.EOS: 0})
    with pytest.raises(ValueError, match="not in the vocabulary"):
        vectors["b"]


def test_the_test_senses_were_seen_by_no_probe_and_no_shipped_model(senses, corpus):
    known, asked = senses
    trained_on = {tuple(sentence) for sentence in corpus.train}
    assert (len(known), len(asked)) == (394, 389)
    assert all(tuple(use.sentence) in trained_on for use in known)
    assert not any(tuple(use.sentence) in trained_on for use in asked)
    assert all(use.sentence.count(use.word) == 1 for use in [*known, *asked, *load_own_senses()])
    assert set(Counter(use.sense for use in load_own_senses()).values()) == {5}


def test_our_elmo_beats_the_static_vectors_by_more_than_the_interval(senses):
    known, asked = senses
    elmo, static = lm.load_model("elmo"), lm.load_model("skip_gram").vectors

    def hits(vectors_of, *classify):
        return probes.sense_hits(known, vectors_of(known), asked, vectors_of(asked), *classify)

    alone = hits(lambda uses: probes.static_vectors(static, uses))
    with_neighbours = hits(lambda uses: probes.static_vectors(static, uses, 2)[None], by_learnt_mix)
    mixed = hits(lambda uses: probes.contextual_vectors(elmo, uses), by_learnt_mix)
    contextual = hits(lambda uses: probes.contextual_vectors(elmo, uses)[1])
    assert alone.tolist() == probes.baseline_hits(known, asked)["commonest sense"].tolist()
    assert probes.mean_with_interval(contextual)[1] > probes.mean_with_interval(alone)[2]
    assert probes.mean_with_interval(mixed - with_neighbours)[1] > 0


def test_a_probe_needs_training_uses_of_its_word():
    with pytest.raises(ValueError, match="No training use has the word 'b'"):
        probes.sense_hits(
            [Use(["a"], "a", "x")], np.ones((1, 1)), [Use(["b"], "b", "x")], np.ones((1, 1))
        )


def test_the_interval_of_a_fair_coin_is_the_textbook_one():
    # 1.96 * sqrt(0.25 / 400) = 0.049
    assert probes.mean_with_interval(np.arange(400.0) % 2) == pytest.approx(
        (0.5, 0.451, 0.549), abs=0.006
    )


def test_elmos_gain_on_squad_is_an_error_reduction():
    baseline, new = (np.arange(1000) < right for right in (811, 858))
    assert probes.error_reductions(baseline, new, [range(1000)]) == pytest.approx([0.249], abs=5e-4)


def test_the_mix_learns_which_level_knows():
    levels, labels = np.random.default_rng(0).normal(size=(3, 200, 6)), ["a", "b"] * 100
    levels[1, :, :3] += np.resize([5, -5], 200)[:, None]
    probe = MixProbe(levels, labels)
    assert probe.weights.argmax() == 1 and np.mean(np.array(probe.predict(levels)) == labels) > 0.9


def test_affect_is_read_from_the_vector_in_its_context():
    class Echoing:
        """A word's vector is its own rating and that of the word before it."""

        def encode(self, sentences):
            rated = ([ratings.get(word, 0.0) for word in sentence] for sentence in sentences)
            return [np.array([[[a + b, 5] for a, b in zip(r, [0, *r])]]) for r in rated]

    ratings = load_affect()
    assert ratings["hero"] > 2 and ratings["punishment"] < -2
    scorer = AffectScorer(Echoing(), [[word] for word in list(ratings)[::20]], ratings, level=0)
    assert scorer.held_out_correlation() > 0.99
    assert scorer.scores(["hero", "x"])[1] > 2 > -2 > scorer.scores(["punishment", "x"])[1]
