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
# 09 · Recurrent networks

Carry a memory from word to word, and change it only through gates.

$$c_t = f \odot c_{t-1} + i \odot g \qquad h_t = o \odot \tanh(c_t)$$
"""

# %%
import lmcourse as lm
from lmcourse import widgets
from lmcourse.neural.inspection import unit_that_tracks

# %%
widgets.show_of_hands("twenty_steps", "A gradient travels back through an RNN, one word at a time.")

# %%
widgets.gradient_through_time()

# %%
lstm = lm.load_model("lstm")
opening = [s for s in lm.load_corpus("sotu").train if s[0] in ("if", "when")][:150]
unit, _ = unit_that_tracks(lstm, opening, lambda words: "," not in words)
widgets.gates_along(
    lstm, {"still in the if-clause": unit}, "If we work for our children, we will win."
)

# %%
widgets.show_of_hands("where_it_wins")
