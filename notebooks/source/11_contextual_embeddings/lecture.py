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
# 11 · ELMo

Two language models, one for each direction, give every *use* of a word its own vector.

$$\text{mix} = \gamma \sum_j a_j\, h_j, \qquad a = \text{softmax}(s)$$
"""

# %%
import lmcourse as lm
from lmcourse import widgets
from lmcourse.corpora.senses import load_senses
from lmcourse.probes import contextual_vectors

# %%
widgets.show_of_hands(
    "both_ways", "We predict each next word from an LSTM that reads in both directions."
)

# %%
widgets.show_of_hands("backwards")

# %%
elmo, (train_uses, test_uses) = lm.load_model("elmo"), load_senses()
probed = (
    train_uses,
    contextual_vectors(elmo, train_uses),
    test_uses,
    contextual_vectors(elmo, test_uses),
)
widgets.uses_by_level(*probed)

# %%
widgets.level_mix(*probed)
