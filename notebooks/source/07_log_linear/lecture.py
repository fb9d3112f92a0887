# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 07 · Log-linear models

Each feature of the history votes, and the softmax counts the votes.

$$z_w = \sum_{j \text{ active}} W_{j, w} \qquad P(w \mid h) = \frac{\exp(z_w)}{\sum_u \exp(z_u)}$$
"""

# %%
import lmcourse as lm
from lmcourse import widgets
from lmcourse.lecture import material

# %%
widgets.show_of_hands("shifted_logits")

# %%
widgets.feature_votes(lm.load_model("log_linear"))

# %%
widgets.show_of_hands("one_hot", "A log-linear model has one feature for each last word.")

# %%
trigram = lm.NGramLM(material.corpus().train, 3, lm.KneserNey())
widgets.decoding_dials(trigram, material.example("we will", 2))
