# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 03 · N-grams

Forget all but the last $N - 1$ words, the context $c$. Then count, and divide.

$$P(w \mid c) = \frac{\text{count}(c, w)}{\text{count}(c)}$$
"""

# %%
from lmcourse import widgets
from lmcourse.lecture import material

# %%
widgets.dependency_graph()

# %%
widgets.count_table()

# %%
widgets.show_of_hands("greedy")

# %%
text = material.corpus()
widgets.copied_spans(text.train if material.is_own_text() else text)

# %%
widgets.show_of_hands("trigram_coverage")
