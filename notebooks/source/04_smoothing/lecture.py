# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 04 · Smoothing

What is the chance of something that has never happened?

$$P(w \mid c) = \frac{\text{count}(c, w) + \alpha}{\text{count}(c) + \alpha V}$$
"""

# %%
from lmcourse import widgets
from lmcourse.lecture import material

# %%
widgets.show_of_hands("add_one")

# %%
widgets.moving_mass(material.corpus(), material.vocab(), material.example("united", 1))

# %%
widgets.interpolation_weights(material.corpus(), material.vocab())

# %%
widgets.show_of_hands("novel_context")

# %%
widgets.merge_by_merge(
    material.merges(), material.example("the nation is unfriending cryptocurrencies", 5)
)
