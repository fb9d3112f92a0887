# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 08 · Feed-forward networks

Look up $k$ word vectors, and let a hidden layer invent the features.

$$h = \tanh(xW + b) \qquad p = \text{softmax}(hU + c)$$
"""

# %%
import lmcourse as lm
from lmcourse import widgets

# %%
widgets.show_of_hands("no_tanh", "The hidden layer is h = tanh(a), with a = xW + b.")

# %%
widgets.network_shapes()

# %%
widgets.show_of_hands("network_or_counts")

# %%
network = lm.load_model("feed_forward")
counted = lm.NGramLM(lm.load_corpus("sotu").train, 5, lm.KneserNey(), network.vocab)
widgets.live_autocomplete({"Network": network, "Kneser-Ney 5-gram": counted}, "we will spend two ")
