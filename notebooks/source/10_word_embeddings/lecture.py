# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lmcourse:
#     torch: true
# ---

# %% [markdown]
r"""
# 10 · Word embeddings

Tell real context words from noise, and words that keep the same company end up close.

$$L = -\log \sigma(u \cdot v) - \sum_j \log \sigma(-u \cdot v'_j)$$
"""

# %%
import lmcourse as lm
from lmcourse import widgets

# %%
widgets.show_of_hands("opposites")

# %%
names = {"Skip-gram": "skip_gram", "CBOW": "cbow"}
widgets.neighbour_map(
    {label: lm.load_model(name).vectors.commonest(3000) for label, name in names.items()}
)

# %%
widgets.show_of_hands(
    "another_seed",
    "A word's association is how much nearer it is to *she* than to *he*. We train again.",
)
