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
# 12 · Transformers

Every word asks a question of every other, and takes a mean of the answers.

$$\text{attention}(Q, K, V) = \text{softmax}\!\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V$$
"""

# %%
import lmcourse as lm
from lmcourse import widgets
from lmcourse.lecture import material

# %%
widgets.show_of_hands("shuffled_words")

# %%
masked = {"Our masked model": lm.load_model("masked")} | material.bert_if_here()
widgets.attention_by_head({"Our causal model": lm.load_model("transformer")} | masked)

# %%
widgets.fill_the_mask(masked)

# %%
widgets.show_of_hands("home_ground")
