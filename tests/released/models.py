"""A small model of each kind that can be saved, and figures by which to know it again."""

import numpy as np

import lmcourse as lm

TEXT = [["a", "b", "é"], ["b", "a"], ["a", "é", "b", "a"]]


def small_models():
    from lmcourse.byte_pieces import Tokeniser
    from lmcourse.feed_forward import FeedForwardLM
    from lmcourse.log_linear import LogLinearLM
    from lmcourse.neural.elmo import ELMo
    from lmcourse.neural.recurrent import RecurrentLM
    from lmcourse.neural.small_gpt import GPT
    from lmcourse.neural.transformer import MaskedLM, TransformerLM
    from lmcourse.neural.word2vec import Word2Vec

    vocab = lm.Vocabulary.from_sentences(TEXT)
    counted = [LogLinearLM(TEXT, vocab), FeedForwardLM(vocab, 2, 4)]
    for model in counted:
        model.fit(TEXT)
    networks = [kind(vocab, width=8) for kind in (RecurrentLM, ELMo, Word2Vec)]
    networks += [kind(vocab, 8, 1, 2) for kind in (TransformerLM, MaskedLM)]
    return [*counted, *networks, GPT(Tokeniser.learn(TEXT, 260), 8, 1, 2, 16)]


def fingerprint(model):
    if hasattr(model, "split"):
        return model.token_probs(map(model.split, TEXT)).tolist()
    if isinstance(model, lm.LanguageModel):
        return model.token_probs(TEXT).tolist()
    if hasattr(model, "gap_distribution"):
        return model.gap_distribution(TEXT[0], 1).tolist()
    return np.ravel(model.vectors["a"]).tolist()
