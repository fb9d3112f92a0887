"""Whether some code needs torch, told without running it."""

import re

# Our networks and transformers import torch, and a contract names such code with `Deferred`.
_MODULES = r"\b(torch|transformers|lmcourse\.neural|lmcourse import .*\bneural)\b"
_USE = re.compile(rf"(?m)\bDeferred\b|^[ \t]*(import [^#\n]*|from ){_MODULES}")


def needs_torch(code: str) -> bool:
    return bool(_USE.search(code))
