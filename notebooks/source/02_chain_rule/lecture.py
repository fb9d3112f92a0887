# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 02 · The chain rule

A sentence is a sequence of choices, and the last one is to stop.

$$P(w_{1:\ell}) = \prod_{i=1}^{\ell+1} P(w_i \mid w_{1:i-1}), \qquad w_{\ell+1} = \text{EOS}$$
"""

# %%
from lmcourse import widgets

# %%
outings = {
    "he went": 0.06,
    "he went home": 0.18,
    "he went to the store": 0.18,
    "he went to the park": 0.06,
    "he ran": 0.12,
    "she ran home": 0.1,
    "she went home": 0.12,
    "she went to the park": 0.18,
}
widgets.probability_tree({tuple(text.split()): p for text, p in outings.items()})

# %%
widgets.show_of_hands(
    "underflow", "We multiply the probabilities of a text's tokens, one by one, in floating point."
)

# %%
widgets.show_of_hands(
    "without_eos",
    "A model has no EOS, and scores a sentence by the product of its words' probabilities.",
)

# %%
widgets.mass_by_length()

# %%
widgets.show_of_hands(
    "whole_histories",
    "`history_mle` estimates each next word by counting, after the whole history so far.",
)
