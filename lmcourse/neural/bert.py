"""A pre-trained BERT, with its word pieces lined up with our words."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm.auto import tqdm

from lmcourse.neural.batches import group_by_length
from lmcourse.neural.pretrained import DISTILBERT, load
from lmcourse.softmax import Array
from lmcourse.tasks.reranking import with_word
from lmcourse.tokens import Sentence, as_sentences, as_words

MASK = "[MASK]"
_BATCH_TOKENS = 1000


class PretrainedBert:
    """Gives vectors and fills gaps, as `MaskedLM` does. It is not a `LanguageModel`."""

    def __init__(self, name: str = DISTILBERT) -> None:
        self._tokeniser, self._model = load(name, "AutoModelForMaskedLM")
        self.body = self._model.base_model
        self.size = sum(parameter.numel() for parameter in self._model.parameters())

    def pieces(self, sentence: Sentence) -> list[list[str]]:
        """The pieces of each word. A word that the tokeniser would drop gets its unknown piece."""
        tokeniser = self._tokeniser
        return [tokeniser.tokenize(word) or [tokeniser.unk_token] for word in as_words(sentence)]

    def inputs(self, rows: Sequence[Sequence[str]]) -> dict[str, Tensor]:
        """Rows of pieces as a padded batch, each between BERT's own two markers."""
        tokeniser = self._tokeniser
        longest = max(map(len, rows))
        limit = self._model.config.max_position_embeddings - 2
        if longest > limit:
            raise ValueError(f"This model reads at most {limit} pieces. Give shorter sentences.")
        ids = torch.full((len(rows), longest + 2), tokeniser.pad_token_id)  # (B, T)
        for padded, row in zip(ids, rows):
            marked = [tokeniser.cls_token, *row, tokeniser.sep_token]
            padded[: len(marked)] = torch.tensor(tokeniser.convert_tokens_to_ids(marked))
        lengths = torch.tensor([len(row) + 2 for row in rows])
        return {"input_ids": ids, "attention_mask": torch.arange(longest + 2) < lengths[:, None]}

    def encode(self, sentences: Iterable[Sentence]) -> list[Array]:
        """For each sentence, (levels, words, width). A word's vector is the mean of its pieces'."""
        split = [self.pieces(sentence) for sentence in as_sentences(sentences)]
        rows = [sum(words, []) for words in split]
        arrays = {}
        groups = group_by_length(rows, _BATCH_TOKENS)
        for group in tqdm(groups, "Reading", leave=False, disable=len(groups) < 3):
            states = self._run(self.body, [rows[i] for i in group], output_hidden_states=True)
            for index, levels in zip(group, torch.stack(states.hidden_states, 1).numpy()):
                pieces = levels[:, 1 : len(rows[index]) + 1]  # (levels, pieces, width): no markers
                arrays[index] = _word_means(split[index]) @ pieces  # (levels, words, width)
        return [arrays[index] for index in sorted(arrays)]

    def fill(self, sentence: Sentence, position: int, k: int = 8) -> dict[str, float]:
        """The k likeliest single pieces for a position, with the word that is there hidden."""
        words = self.pieces(with_word(sentence, position, MASK))
        probs, ids = self._log_probs(sum(words, []), sum(map(len, words[:position]))).exp().topk(k)
        return dict(zip(self._tokeniser.convert_ids_to_tokens(ids.tolist()), probs.tolist()))

    def log_prob(self, pieces: Sequence[str], position: int, piece: str) -> float:
        """log P(`piece` at this position), given a flat list of pieces of which some are `MASK`."""
        return float(
            self._log_probs(pieces, position)[self._tokeniser.convert_tokens_to_ids(piece)]
        )

    def attention_weights(self, sentence: Sentence) -> Array:
        """(layers, heads, T, T), over the start marker, the words and the end marker.

        Attention to a word is the sum over its pieces, and attention from it is their mean.
        """
        words = self.pieces(sentence)
        result = self._run(self.body, [sum(words, [])], output_attentions=True)
        weights = torch.cat(result.attentions)  # (layers, heads, pieces, pieces)
        means = _word_means([["start"], *words, ["end"]])  # (T, pieces)
        return np.asarray(means @ weights.numpy() @ (means.T > 0))

    def _log_probs(self, pieces: Sequence[str], position: int) -> Tensor:
        logits: Tensor = self._run(self._model, [pieces]).logits  # (1, T, V)
        return logits[0, position + 1].log_softmax(0)  # (V,): + 1 steps over the start marker

    def _run(self, module: Any, rows: Sequence[Sequence[str]], **options: bool) -> Any:
        with torch.no_grad():
            return module(**self.inputs(rows), **options)


def _word_means(words: Sequence[Sequence[str]]) -> Array:
    """(words, pieces): multiplying by it averages each word's pieces."""
    sizes = np.array([len(word) for word in words], int)
    return np.repeat(np.diag(1 / sizes), sizes, axis=1).astype(np.float32)
