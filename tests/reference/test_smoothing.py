import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmcourse as lm
from lmcourse import markov
from lmcourse.held_out import HeldOut
from lmcourse.ngrams.level import sort_with_origins
from lmcourse.smoothing.kneser_ney import FALLBACK
from lmcourse.stupid_backoff import StupidBackoff
from tests.reference.slow import Arpa, Slow
from tests.reference.test_models import SAM


def by_history(count, followers):
    return followers / (count + 2)


def rising(order):
    return np.arange(1, order + 2) / sum(range(order + 2))


# For an order and a discount: the smoother, and its slow twin.
SMOOTHERS = {
    "add alpha": lambda n, d, slow: (lm.AddAlpha(2 * d), slow.add_alpha(2 * d)),
    "alpha(h)": lambda n, d, slow: (lm.AddAlpha(by_history), slow.add_alpha(by_history)),
    "interpolation": lambda n, d, slow: (
        lm.Interpolation(rising(n)),
        slow.interpolation(rising(n)),
    ),
    "backoff": lambda n, d, slow: (lm.Backoff(d), slow.backoff(d)),
    "absolute": lambda n, d, slow: (lm.AbsoluteDiscounting(d), slow.absolute_discounting(d)),
    "kneser-ney": lambda n, d, slow: (lm.KneserNey(d), slow.kneser_ney(d)),
    "modified": lambda n, d, slow: (lm.KneserNey(), slow.kneser_ney()),
}
every_smoother = pytest.mark.parametrize("name", SMOOTHERS)
every_order = pytest.mark.parametrize("order", range(1, 7))
few = settings(max_examples=25)


def sentences_of(letters):
    return st.text(letters, max_size=7).map(list)


class Case:
    """A corpus, a vocabulary and a discount, with histories of every kind."""

    def __init__(self, corpus, vocabulary, discount, other):
        self.corpus, self.discount, self.kind = corpus, discount, vocabulary
        # With few words, a closed vocabulary or a counted UNK, every word follows some contexts.
        self.vocab = {
            "all": lm.Vocabulary.from_sentences(corpus),
            "closed": lm.Vocabulary.from_sentences(corpus, unk=False),
            "chosen": lm.Vocabulary(["a", "never"]),
        }[vocabulary]
        other = [word for word in other if word in self.vocab or vocabulary != "closed"]
        self.test = [corpus[0], other]
        self.histories = [s[:end] for s in self.test for end in range(len(s) + 1)]

    def __repr__(self):
        return f"Case({self.corpus}, {self.kind!r}, {self.discount}, {self.test[1]})"

    def fit(self, name, order):
        slow = Slow(self.corpus, order, self.vocab)
        smoothing, p = SMOOTHERS[name](order, self.discount, slow)
        return lm.NGramLM(self.corpus, order, smoothing, self.vocab), slow, p


cases = st.builds(
    Case,
    st.lists(sentences_of("abc"), min_size=1, max_size=8),
    st.sampled_from(["all", "closed", "chosen"]),
    st.floats(0.01, 0.99),
    sentences_of("abcz"),
)
orders = st.integers(1, 6)


def assert_close(actual, expected, rtol=1e-9):
    np.testing.assert_allclose(actual, expected, rtol=rtol)


def assert_is_the_slow_pmf(case, model, slow, p):
    for history in case.histories:
        distribution = model.next_distribution(history)
        assert distribution.min() > 0 and abs(distribution.sum() - 1) < 1e-9
        assert_close(distribution, slow.distribution(p, history))


@every_smoother
@given(cases, orders)
def test_a_smoother_sums_to_one_and_agrees_with_the_slow_one(name, case, order):
    assert_is_the_slow_pmf(case, *case.fit(name, order))


@every_smoother
@every_order
def test_the_smallest_corpora_and_one_where_every_word_follows(name, order):
    for corpus in ([["a"]], [[]], [[], ["a"], ["a", "a"], ["a"] * 7]):
        for vocabulary in ("all", "closed"):
            case = Case(corpus, vocabulary, 0.75, list("aazaa"))
            assert_is_the_slow_pmf(case, *case.fit(name, order))


@every_smoother
@few
@given(cases, orders, st.randoms())
def test_neither_sentence_order_nor_refitting_changes_a_smoother(name, case, order, random):
    model = case.fit(name, order)[0]
    counts = lm.NGramLM(random.sample(case.corpus, len(case.corpus)), 6, vocab=case.vocab)
    expected = model.token_probs(case.test).tolist()
    refitted = counts.refit(order=order, smoothing=model.smoothing)
    assert refitted.token_probs(case.test).tolist() == expected
    assert HeldOut(counts, case.test).token_probs(model.smoothing, order).tolist() == expected


@every_smoother
@few
@given(cases, orders)
def test_batch_scoring_equals_next_distribution(name, case, order):
    whole = case.fit(name, order)[0]
    for model in (whole, whole.pruned(2)):
        assert_close(model.token_probs(case.test), lm.LanguageModel.token_probs(model, case.test))
        assert len(model.token_probs([])) == 0


@every_smoother
@few
@given(cases, orders, st.integers(1, 4))
def test_a_pruned_model_sums_to_one(name, case, order, min_count):
    whole, slow, p = case.fit(name, order)
    model = whole.pruned(min_count)
    kept = Counter({g: c for g, c in slow.counts.items() if c >= min_count or len(g) == 1})
    assert model.table.sizes == [sum(len(g) == n for g in kept) for n in range(1, order + 1)]
    if name == "interpolation":
        slow.counts = kept
        assert_is_the_slow_pmf(case, model, slow, p)
    elif "alpha" not in name:
        assert_is_the_slow_pmf(case, model, slow, slow.pruned(p, min_count))
    for history in case.histories:
        context, distribution = slow.context(history), model.next_distribution(history)
        assert abs(distribution.sum() - 1) < 1e-9
        for word in case.vocab:
            if (*context, word) in kept:
                assert_close(distribution[case.vocab.index(word)], p(word, context))


def test_pruned_mle_is_mle_on_the_pruned_dictionaries():
    model, counts = lm.NGramLM(SAM, 2).pruned(2), markov.prune(markov.count_ngrams(SAM, 2), 2)
    assert model.prob("am", ["I"]) == markov.ngram_prob("am", ["I"], counts, 2) == 1
    assert "pruned below 2" in repr(model)
    with pytest.raises(lm.UnseenHistoryError):
        model.next_distribution(["Sam"])


@pytest.mark.parametrize("name", [name for name in SMOOTHERS if name != "interpolation"])
@few
@given(cases, orders, st.sampled_from([None, 2]))
def test_an_arpa_file_gives_the_models_scores(tmp_path, name, case, order, min_count):
    model = case.fit(name, order)[0]
    model = model.pruned(min_count) if min_count else model
    lm.write_arpa(model, tmp_path / "model.arpa")
    arpa = Arpa(tmp_path / "model.arpa")
    for history in case.histories:
        read = [arpa.prob(word, history) for word in model.vocab]
        assert_close(read, model.next_distribution(history), rtol=1e-6)


def test_what_arpa_cannot_hold_is_refused_before_a_file_is_touched(tmp_path):
    for model, said in [
        (lm.NGramLM(SAM, 2), "does not back off.*Refit with KneserNey"),
        (lm.NGramLM(SAM, 1, lm.Interpolation([0.5, 0.5])), "does not back off"),
        (lm.NGramLM([["new york"]], 2, lm.KneserNey()), "'new york'.*Replace"),
        (StupidBackoff(lm.NGramLM(SAM)), "Only an NGramLM"),
    ]:
        with pytest.raises((ValueError, TypeError), match=said):
            lm.write_arpa(model, tmp_path / "model.arpa")
    assert not list(tmp_path.iterdir())


@given(cases, orders)
def test_stupid_backoff_agrees_with_the_slow_one(case, order):
    scorer = StupidBackoff(lm.NGramLM(case.corpus, order, vocab=case.vocab), case.discount)
    slow = Slow(case.corpus, order, case.vocab)
    score = slow.stupid_backoff(case.discount)
    for history in case.histories:
        assert_close(scorer.next_scores(history), slow.distribution(score, history))
    targets = [word for sentence in case.test for word in (*sentence, lm.EOS)]
    assert_close(scorer.token_scores(case.test), list(map(scorer.score, targets, case.histories)))


def test_stupid_backoff_is_a_score_and_not_a_model():
    scorer = StupidBackoff(lm.NGramLM(SAM, 2))
    assert scorer.score("ham", ["I"]) == pytest.approx(0.4 * 1 / 17)
    assert scorer.next_scores(["I"]).sum() > 1
    assert scorer.log_score(SAM[0]) == pytest.approx(math.log(1 / 9))
    with pytest.raises(TypeError, match="sum to 1"):
        lm.perplexity(scorer, SAM)


def test_add_one_on_i_am_sam():
    assert lm.NGramLM(SAM, 2, lm.AddAlpha(1)).prob("am", ["I"]) == pytest.approx(3 / 15)


def test_an_unseen_history_gives_one_over_v_whatever_alpha_is():
    model = lm.NGramLM(SAM, 3, lm.AddAlpha(lambda count, followers: max(followers / count, 0.5)))
    assert_close(model.next_distribution(["ham", "I"]), [1 / 12] * 12)


def test_add_one_draws_unseen_words_and_never_bos():
    model, rng = lm.NGramLM([["a", "b"]], 2, lm.AddAlpha(1)), np.random.default_rng(0)
    samples = [model.sample(rng) for _ in range(400)]
    assert {word for sample in samples for word in sample} == {"a", "b", lm.UNK}
    assert np.mean([sample[:1] == ["b"] for sample in samples]) == pytest.approx(1 / 5, abs=0.06)


@pytest.mark.parametrize("smoothing", [lm.KneserNey(), lm.KneserNey(discount=0.75)])
def test_kneser_ney_at_sentence_start_and_after_an_unseen_history(smoothing):
    assert lm.NGramLM(SAM, 3, smoothing).next_distribution([]).sum() == pytest.approx(1)
    trigram, bigram = (lm.NGramLM([["a", "b"]], order, smoothing) for order in (3, 2))
    assert_close(trigram.next_distribution(["b", "a"]), bigram.next_distribution(["a"]))


def test_kneser_ney_on_one_word():
    model = lm.NGramLM([["a"]], 2, lm.KneserNey(discount=0.75))
    assert model.prob(lm.UNK, []) == pytest.approx(0.1875)  # 0.75 * (0.75 * 1/3)
    assert lm.perplexity(model, [["b"]]) == pytest.approx(3.7712, abs=1e-4)  # then EOS at 0.375


def test_fallback_discounts_are_shown_and_not_printed(capsys, recwarn):
    model = lm.NGramLM([["a"]], 2, lm.KneserNey())
    assert model.smoothing.discounts(model.table) == [FALLBACK, FALLBACK]
    assert model.notes == ["fallback discounts (0.5, 1.0, 1.5) at orders 1, 2"]
    assert model.notes[0] in repr(model)
    assert model.refit(smoothing=lm.KneserNey(0.5)).notes == []
    assert capsys.readouterr() == ("", "") and not recwarn


def test_a_negative_discount_is_replaced():
    # t1 = t2 = 1 (EOS and b) and t3 = 3, so Y = 1/3 and D2 = 2 - 3 * 1/3 * 3 = -1.
    model = lm.NGramLM([list("bbcccdddeee")], 1, lm.KneserNey())
    assert model.notes == ["fallback discounts (0.5, 1.0, 1.5) at order 1"]


def test_estimated_discounts_agree_with_the_slow_ones_on_real_text(corpus):
    model = lm.NGramLM(corpus.train[:300], 3, lm.KneserNey())
    slow = Slow(corpus.train[:300], 3, model.vocab)
    assert model.notes == []
    assert_close(model.smoothing.discounts(model.table), [*map(slow.modified_discounts, (1, 2, 3))])
    p = slow.kneser_ney()
    for sentence in (corpus.train[7], corpus.dev[7]):
        targets = enumerate([*slow.known(sentence), lm.EOS])
        expected = [p(word, slow.context(sentence[:i])) for i, word in targets]
        assert_close(model.token_probs([sentence]), expected)


@pytest.mark.parametrize(
    "smoothing",
    [
        *map(lm.AddAlpha, [1e-300, 1e200, np.float32(0.1)]),
        *map(lm.Backoff, [1e-300, 1e-12, 1 - 1e-9]),
        *map(lm.KneserNey, [1e-300, 1]),
        lm.AbsoluteDiscounting(1),
        lm.Interpolation([0, 0, 0, 1]),
        lm.Interpolation(np.float32([0.1, 0.2, 0.3, 0.4])),
    ],
    ids=repr,
)
def test_extreme_settings_still_sum_to_one(smoothing):
    whole = lm.NGramLM(SAM + SAM[:1], 3, smoothing)
    for model in (whole, whole.pruned(2), whole.pruned(99)):
        for history in ([], ["I"], ["I", "am"], ["ham", "I"], ["what"]):
            assert model.next_distribution(history).sum() == pytest.approx(1)


@few
@given(cases, orders, st.integers(0, 99))
def test_em_finds_weights_that_no_others_beat(case, order, seed):
    held_out = HeldOut(lm.NGramLM(case.corpus, 6, vocab=case.vocab), case.test)
    best = held_out.perplexity(held_out.best_interpolation(order), order)
    for weights in np.random.default_rng(seed).dirichlet([0.3] * (order + 1), 10):
        assert best <= held_out.perplexity(lm.Interpolation(weights), order) * 1.001


def test_em_finds_a_weight_known_by_hand():
    # EOS has unigram probability 1, UNK has 0. Three of one and one of the other are likeliest at
    # P(UNK) = 1/4, which takes half the weight on the uniform distribution.
    held_out = HeldOut(lm.NGramLM([[]], 1), [[], [], ["new"]])
    assert held_out.best_interpolation().weights == pytest.approx((0.5, 0.5), abs=1e-3)


def test_the_smoothers_rank_on_the_real_corpus(corpus):
    vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)
    held_out = HeldOut(lm.NGramLM(corpus.train, 3, vocab=vocab), corpus.dev)
    best_first = [lm.KneserNey(), lm.AbsoluteDiscounting(), lm.AddAlpha(0.01), lm.AddAlpha(1)]
    perplexities = [*map(held_out.perplexity, best_first)]
    assert perplexities == sorted(perplexities)
    assert held_out.perplexity() == math.inf


@pytest.mark.parametrize("largest", [10, 2**62])
def test_keys_too_large_to_pack_are_sorted_all_the_same(largest):
    keys = np.array([largest, 3, 0, 7])
    assert [a.tolist() for a in sort_with_origins(keys)] == [[0, 3, 7, largest], [2, 1, 3, 0]]


@pytest.mark.parametrize("bad", [math.nan, math.inf, -0.5, 0, "0.5", True, [0.5]])
@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lm.AddAlpha, "alpha must be a finite number above 0, such as 0.1"),
        (lambda bad: lm.NGramLM(SAM, 2, lm.AddAlpha(lambda c, f: bad)), r"alpha\(3, 2\) must"),
        (lm.Backoff, "discount must be a number above 0 and below 1, such as"),
        (lm.AbsoluteDiscounting, "discount must be a number above 0 and at most 1, such as"),
        (lm.KneserNey, "discount must be a number above 0 and at most 1, such as"),
        (lambda bad: StupidBackoff(lm.NGramLM(SAM), bad), "factor must be a number above 0"),
        (lambda bad: lm.NGramLM(SAM, bad, lm.KneserNey()), "order must be a whole number"),
        (lambda bad: lm.NGramLM(SAM).pruned(bad), "min_count must be a whole number from 1"),
    ],
)
def test_a_bad_number_is_told_what_would_do(make, said, bad):
    with pytest.raises((ValueError, TypeError), match=said):
        make(bad)


@pytest.mark.parametrize(
    ("misuse", "said"),
    [
        (lambda: lm.Backoff(1), "below 1"),
        (lambda: lm.KneserNey(1.5), "at most 1"),
        (lambda: lm.Interpolation([0.5, math.nan]), "finite number from 0 up, not nan"),
        (lambda: lm.Interpolation([1.5, -0.5]), "from 0 up, not -0.5"),
        (lambda: lm.Interpolation(["0.5", "0.5"]), "not the str '0.5'"),
        (lambda: lm.Interpolation("0.5 0.5"), "list of numbers, such as"),
        (lambda: lm.Interpolation(0.5), "list of numbers, such as"),
        (lambda: lm.Interpolation([1, 2]), "sum to 3. Divide"),
        (lambda: lm.Interpolation([]), "sum to 0"),
        (lambda: lm.NGramLM(SAM, 2, lm.Interpolation([0.5, 0.5])), "needs 3 weights, not 2"),
        (lambda: lm.NGramLM(SAM, 2, lm.AddAlpha(lambda history: 1)), r"alpha\(count, followers\)"),
        (lambda: lm.NGramLM([], 2, lm.KneserNey()), "corpus is empty: give"),
        (lambda: lm.NGramLM(SAM, 2, lm.KneserNey), "an object such as"),
        (lambda: lm.NGramLM(SAM, 2, 0), "an object such as"),
        (lambda: lm.NGramLM(SAM).pruned(2).refit(order=2), "Refit, then prune"),
        (lambda: HeldOut(lm.NGramLM(SAM), []), "nothing to score"),
        (lambda: HeldOut(SAM, SAM), "model first"),
        (lambda: StupidBackoff(SAM), "counts as a model"),
    ],
)
def test_other_bad_settings_name_cause_and_cure(misuse, said):
    with pytest.raises((ValueError, TypeError), match=said):
        misuse()
