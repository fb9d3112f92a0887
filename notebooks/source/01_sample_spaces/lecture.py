# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 01 · Sample spaces

A model shares one unit of probability among infinitely many sentences.

$$\sum_{x \in \mathcal{W}^*} P(x) = 1$$
"""

# %%
from lmcourse import widgets

# %%
widgets.show_of_hands("typical_word", "The presidents use about 14,000 distinct words, or types.")

# %%
widgets.sample_space_growth()

# %%
widgets.draws_converging()

# %%
widgets.show_of_hands(
    "held_out_zeros",
    "We give each of 22,000 training sentences its relative frequency, and then score other speeches.",
)
