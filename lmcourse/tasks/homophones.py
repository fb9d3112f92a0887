"""Choose among words that sound alike. The sound says nothing, so the model decides alone."""

from collections.abc import Collection, Iterable

from lmcourse.evaluation import checked_model
from lmcourse.model import LanguageModel
from lmcourse.tasks.reranking import with_word
from lmcourse.tokens import Sentence, as_sentences, as_words


def homophone_choices(
    model: LanguageModel, sentences: Iterable[Sentence], sets: Iterable[Collection[str]]
) -> list[tuple[str, str]]:
    """(written, chosen) for each running word that is in one of the sets, which must not overlap.

    Each choice makes the sentence likeliest, with the rest as written. Ties go alphabetically.
    """
    rivals = {word: sorted(words) for words in map(as_words, sets) for word in words}
    model = checked_model(model)
    choices = []
    for sentence in as_sentences(sentences):
        places = [(i, word) for i, word in enumerate(sentence) if word in rivals]
        variants = [with_word(sentence, i, rival) for i, word in places for rival in rivals[word]]
        scores = map(sum, model.log_probs_by_sentence(variants))
        for _, written in places:
            score_of = {rival: next(scores) for rival in rivals[written]}
            choices.append((written, max(score_of, key=score_of.__getitem__)))
    return choices


def homophone_accuracy(
    model: LanguageModel, sentences: Iterable[Sentence], sets: Iterable[Collection[str]]
) -> float:
    """The share of those choices that are the written word."""
    choices = homophone_choices(model, sentences, sets)
    if not choices:
        raise ValueError("No word of these sentences is in one of the sets: give more text.")
    return sum(written == chosen for written, chosen in choices) / len(choices)
