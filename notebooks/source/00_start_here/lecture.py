# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 00 · What comes next?

A language model gives a probability to every way in which a text could go on.

$$P(\text{next word} \mid \text{the words so far})$$
"""

# %%
from lmcourse import widgets
from lmcourse.lecture import material

# %%
widgets.show_of_hands("commonest_token")

# %%
widgets.next_word_bars(material.corpus().train, material.example("we must work with the", 3))
