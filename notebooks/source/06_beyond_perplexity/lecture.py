# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 06 · Beyond perplexity

Put the model to work: which sentence $w_{1:\ell}$ was meant, when we observed $o$?

$$P(w_{1:\ell} \mid o) \propto P(o \mid w_{1:\ell})\; P(w_{1:\ell})$$
"""

# %%
from lmcourse import widgets
from lmcourse.lecture import material
from lmcourse.vocabulary import replace_unknown

# %%
widgets.live_autocomplete(material.models(), material.example("we must protect our co", 3)[:-1])

# %%
widgets.show_of_hands("worse_but_better")

# %%
widgets.show_of_hands("unigram_lengths")

# %%
real = material.corpus().train
observed = replace_unknown(real[:: len(real) // 300 + 1], material.vocab())
widgets.generated_against_observed(observed, material.samples())
