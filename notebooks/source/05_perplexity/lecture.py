# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 05 · Perplexity

Among how many words does the model hesitate?

$$\text{perplexity} = \exp\Big(-\frac{1}{T} \sum_{t=1}^{T} \log P(w_t \mid h_t)\Big)$$
"""

# %%
from lmcourse import widgets
from lmcourse.lecture import material

# %%
sentence = material.example("The people of the United States will not surrender to broccoli.", 8)
widgets.surprisal_colours(material.models(), sentence)

# %%
widgets.show_of_hands("one_zero")

# %%
widgets.guessing_game(material.models()["Kneser-Ney trigram"], material.corpus().dev)

# %%
widgets.train_and_dev(material.corpus(), material.vocab())

# %%
widgets.show_of_hands("tiny_vocabulary")
