"""A pre-trained GPT-2 as one of the course's language models, over its own word pieces."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from lmcourse.model import Floats, LanguageModel
from lmcourse.neural.batches import Batch, group_by_length
from lmcourse.neural.pretrained import DISTILGPT2, load
from lmcourse.tokens import Sentence, as_sentences, as_words
from lmcourse.vocabulary import Vocabulary

_BATCH_TOKENS = 500  # each has 50,000 logits


class PretrainedLM(LanguageModel):
    """A sentence is a line of text: it follows a line end, and the next line end is its EOS.

    Its "words" are pieces, so pass sentences through `split` first, and samples through `join`.
    """

    def __init__(self, name: str = DISTILGPT2) -> None:
        self._tokeniser, self._model = load(name, "AutoModelForCausalLM")
        pieces = self._tokeniser.convert_ids_to_tokens(range(self._model.config.vocab_size))
        (line_end,) = self._tokeniser.encode("\n")
        theirs = [line_end, *(index for index in range(len(pieces)) if index != line_end)]
        self.vocab = Vocabulary([pieces[index] for index in theirs[1:]], unk=False)
        self._theirs = torch.tensor(theirs)  # for each of our ids
        self.size = sum(parameter.numel() for parameter in self._model.parameters())

    def split(self, sentence: Sentence) -> list[str]:
        """The pieces of the words, joined by single spaces. Nothing is lost."""
        return list(self._tokeniser.tokenize(" ".join(as_words(sentence))))

    def join(self, pieces: Sentence) -> str:
        return str(self._tokeniser.convert_tokens_to_string(list(as_words(pieces))))

    def next_distribution(self, history: Sentence) -> Floats:
        logits = self._logits(Batch.of([self.vocab.encode(history)]), logits_to_keep=1)[0, -1]
        distribution: Floats = logits.double().softmax(0)[self._theirs].numpy()  # (V,), by our ids
        return distribution

    def token_probs(self, sentences: Iterable[Sentence]) -> Floats:
        encoded = [self.vocab.encode(sentence) for sentence in as_sentences(sentences)]
        probs: dict[int, Floats] = {}
        for group in group_by_length(encoded, _BATCH_TOKENS):
            batch = Batch.of([encoded[index] for index in group])
            targets = self._theirs[batch.targets][..., None]  # (B, T, 1), in GPT-2's numbering
            log_probs = self._logits(batch).log_softmax(2)  # (B, T, V)
            rows = log_probs.gather(2, targets)[..., 0].double().exp()  # (B, T): the targets' own
            probs |= {i: row[:n].numpy() for i, row, n in zip(group, rows, batch.lengths.tolist())}
        return np.concatenate([np.empty(0), *(probs[index] for index in sorted(probs))])

    def _logits(self, batch: Batch, **options: int) -> Tensor:
        limit = self._model.config.max_position_embeddings
        if batch.inputs.shape[1] > limit:
            raise ValueError(
                f"This model reads at most {limit - 1} pieces. Give shorter sentences."
            )
        with torch.no_grad():
            logits: Tensor = self._model(
                self._theirs[batch.inputs], use_cache=False, **options
            ).logits
        return logits
