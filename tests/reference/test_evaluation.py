import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lmcourse as lm
from lmcourse import bpe, text_statistics
from lmcourse.bootstrap import paired_bootstrap, resampled_perplexities
from lmcourse.characters import SpellingModel, UnknownWords, code_length, count_characters
from lmcourse.evaluation import pooled_perplexity, surprisals
from lmcourse.vocabulary import replace_unknown, unknown_rate
from tests.reference.test_models import SAM, Steady


def test_surprisals_are_in_bits_and_include_eos():
    model = lm.NGramLM(SAM, 2)
    assert surprisals(SAM[0], model.prob) == pytest.approx([math.log2(3 / 2)] * 2 + [1, 1])
    assert surprisals(["what", "I"], model.prob) == [math.inf, math.inf, math.inf]
    assert str(surprisals([], lambda word, history: 1.0)) == "[0.0]"


def test_pooled_perplexity():
    assert pooled_perplexity([[math.log(1 / 4)]]) == pytest.approx(4)
    chunks = [[math.log(1 / 2)] * 3, [math.log(1 / 8)]]
    assert pooled_perplexity(chunks) == pytest.approx(2.8284, abs=1e-4)
    by_sentence = lm.NGramLM(SAM, 2).log_probs_by_sentence(SAM)
    assert [*map(len, by_sentence)] == [4, 4, 9]
    assert pooled_perplexity(by_sentence) == pytest.approx(1.47365, abs=1e-5)
    assert pooled_perplexity([[-1.0], [-math.inf]]) == pooled_perplexity([[-800.0]]) == math.inf


def test_perplexity_is_the_same_at_every_batch_size():
    model, text = lm.NGramLM(SAM, 3, lm.KneserNey()), [[], *SAM, ["ham"]]
    one_by_one = [model.token_log_probs([sentence]) for sentence in text]
    assert lm.perplexity(model, text) == pytest.approx(pooled_perplexity(one_by_one))


def test_unknown_words_are_replaced_and_counted():
    assert replace_unknown([["a", "b"], []], {"a"}) == [["a", lm.UNK], []]
    assert unknown_rate([["a", "b"], ["a", "a"]], lm.Vocabulary(["a"])) == 1 / 4
    assert unknown_rate([[]], {"a"}) == 0


def test_bits_per_character_by_hand():
    model = Steady({"to": 1 / 2, "be": 1 / 4, lm.EOS: 1 / 4})
    assert count_characters([["to", "be"], []]) == len("to be\n\n")
    assert lm.bits_per_character(model, [["to", "be"], []]) == pytest.approx((1 + 2 + 2 + 2) / 7)


def test_each_unk_pays_for_its_spelling():
    model, spelling = lm.NGramLM(SAM, 2, lm.KneserNey()), SpellingModel(SAM)
    known_mass = np.exp(spelling.log_probs(model.vocab.words[2:])).sum()
    p = math.exp(spelling.log_probs(["späm🥫"])[0]) / (1 - known_mass)
    text = [["I", "späm🥫", "späm🥫"]]
    expected = (-model.log_prob(text[0]) / math.log(2), -2 * math.log2(p))
    assert code_length(model, text, spelling) == pytest.approx(expected)
    assert lm.bits_per_character(model, text, spelling) == pytest.approx(sum(expected) / 14)


def test_the_spellings_of_unknown_words_sum_to_at_most_one():
    strings = ["".join(letters) for n in range(13) for letters in product("ab", repeat=n)]
    unknown = UnknownWords(lm.Vocabulary(["a", "b"]), SpellingModel([strings[:63]], order=1))
    assert 0.8 < np.exp(unknown.log_probs(strings[:1] + strings[3:])).sum() <= 1


def test_a_small_vocabulary_wins_on_perplexity_but_not_on_bits_per_character(corpus):
    train, dev = corpus.train[:6000], corpus.dev[:300]
    small, large = (
        lm.NGramLM(train, 3, lm.KneserNey(), lm.Vocabulary.from_sentences(train, min_count))
        for min_count in (100, 2)
    )
    assert lm.perplexity(small, dev) < lm.perplexity(large, dev)
    for spelling in (None, SpellingModel(train)):
        bits = [lm.bits_per_character(model, dev, spelling) for model in (small, large)]
        assert bits[0] > bits[1]


def test_a_model_of_pieces_is_measured_on_the_same_characters():
    model = Steady({"lo@@": 1 / 2, "w": 1 / 4, lm.EOS: 1 / 4})
    bits = lm.bits_per_character(model, [["low"]], split=bpe.Segmenter([("l", "o")]))
    assert bits == pytest.approx((1 + 2 + 2) / len("low\n"))


log_probs = st.lists(st.lists(st.floats(-9, 0), min_size=1, max_size=4), min_size=1, max_size=5)


@given(log_probs)
def test_a_resample_is_pooled_like_any_text(sentences):
    draws = np.random.default_rng(0).integers(len(sentences), size=(3, len(sentences)))
    expected = [pooled_perplexity([sentences[i] for i in row]) for row in draws]
    assert resampled_perplexities(sentences, draws.tolist()) == pytest.approx(expected)


def test_the_bootstrap_on_two_sentences():
    # The resamples 00, 01, 10 and 11 give the first model 2, 4, 4 and 8, and the second always 5.
    first, second = np.log([[1 / 2], [1 / 8]]), np.log([[1 / 5], [1 / 5]])
    result = paired_bootstrap(first, second, np.random.default_rng(0), 4000)
    assert (result.first, result.second) == pytest.approx((4, 5))
    assert (result.difference, *result.interval) == pytest.approx((-1, -3, 3))
    assert (result.ratio, *result.ratio_interval) == pytest.approx((0.8, 0.4, 1.6))
    assert result.share_won == pytest.approx(3 / 4, abs=0.03)
    narrow = paired_bootstrap(first, second, np.random.default_rng(0), confidence=0.2)
    assert narrow.interval == pytest.approx((-1, -1))


def test_pairing_finds_a_small_steady_gain():
    rng = np.random.default_rng(0)
    second = -1 - rng.exponential(4, size=(1500, 2))
    result = paired_bootstrap(second + 0.001, second, rng, 777)
    assert result.share_won == 1 and len(result.differences) == 777
    assert result.ratio_interval == pytest.approx([math.exp(-0.001)] * 2)
    assert paired_bootstrap(second, second, rng, 10).share_won == 0


def test_statistics_of_text():
    assert text_statistics.length_distribution([*SAM, []]) == {0: 1 / 4, 3: 1 / 2, 8: 1 / 4}
    assert text_statistics.type_token_curve(SAM) == [1, 2, 3, 3, 3, 3, 3, 4, 5, 6, 7, 8, 9, 10]
    assert text_statistics.rank_frequency(SAM) == [3 / 14, 2 / 14, 2 / 14] + [1 / 14] * 7
    assert text_statistics.repeated_share([*SAM, SAM[0] * 2], 2) == 2 / 16
    assert text_statistics.total_variation({1: 0.5, 2: 0.5}, {2: 0.25, 3: 0.75}) == 0.75
    assert text_statistics.length_distribution([]) == {}
    assert text_statistics.type_token_curve([[]]) == text_statistics.rank_frequency([[]]) == []


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("misuse", "said"),
    [
        (lambda: pooled_perplexity([]), "nothing to score"),
        (lambda: lm.bits_per_character(lm.NGramLM(SAM), []), "nothing to score"),
        (lambda: lm.bits_per_character(lm.NGramLM(SAM), ["I am"]), "tokenise"),
        (lambda: lm.bits_per_character(lm.NGramLM(SAM), [[lm.UNK]]), "original words"),
        (lambda: lm.bits_per_character(lm.NGramLM(SAM), SAM, SAM), "must be a SpellingModel"),
        (lambda: paired_bootstrap([[-1.0]], [[-1.0, -1.0]], RNG), "not paired"),
        (lambda: paired_bootstrap([-1.0], [-1.0], RNG), "log_probs_by_sentence"),
        (lambda: paired_bootstrap([[-math.inf]], [[-1.0]], RNG), "Smooth the model"),
        (lambda: paired_bootstrap([], [], RNG), "nothing to score"),
        (lambda: paired_bootstrap([[-1.0]], [[-1.0]], 0), "default_rng"),
        (lambda: paired_bootstrap([[-1.0]], [[-1.0]], RNG, 0), "n_resamples"),
        (lambda: paired_bootstrap([[-1.0]], [[-1.0]], RNG, confidence=95), "such as 0.95"),
    ],
)
def test_bad_input_gets_a_clear_error(misuse, said):
    with pytest.raises((ValueError, TypeError), match=said):
        misuse()
