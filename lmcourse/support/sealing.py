"""Keep the answers in a handout out of sight. Looking them up is copying."""

import base64
import zlib
from typing import Any


def sealed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 9)).decode()


def unsealed(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text))


def run_sealed(names: dict[str, Any], text: str) -> None:
    """Run a module's whole code. Its file shows the same lines, but for the bodies of answers."""
    exec(compile(unsealed(text), names["__file__"], "exec"), names)
