"""Read a text file as a person saved it, whatever its encoding and line ends."""

import re
from pathlib import Path

MEGABYTE = 1_000_000
WESTERN = "cp1252"  # which bytes cannot tell from other encodings of one byte a letter

# Among all encodings, the library would take a short roster for one of many exotic ones.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", WESTERN]
_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a Word document or a zip archive",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "an RTF document",
}


class EmptyFileError(ValueError):
    pass


def read_text(path: Path, max_bytes: int, encoding: str | None = None) -> str:
    """The text of a file, with newlines for line ends. An error says what else it is."""
    return decode_text(read_bytes(path, max_bytes), path.name, encoding)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name one file in it.")
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path.absolute()}. Check its name and folder.")
    with path.open("rb") as file:
        too_large = path.stat().st_size > max_bytes
        raw = b"" if too_large else file.read(max_bytes + 1)
    if too_large or len(raw) > max_bytes:
        raise ValueError(
            f"{path.name} is larger than the limit of {max_bytes / MEGABYTE:g} MB. "
            "Save a smaller version of it."
        )
    return raw


def decode_text(raw: bytes, name: str, encoding: str | None = None) -> str:
    """As `read_text`, for the contents of a file with this name."""
    try:
        text = raw.decode(encoding or encoding_of(raw, name))
    except UnicodeError as error:
        raise ValueError(f"{name} is damaged, or is not {encoding} text.") from error
    except LookupError as error:
        raise ValueError(f"There is no encoding {encoding!r}. Name one such as cp1250.") from error
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    if not text or text.isspace():
        raise EmptyFileError(f"{name} is empty. Check that it was saved.")
    return re.sub(r"\r*\n|\r", "\n", text) if "\r" in text else text


def encoding_of(raw: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    for signature, kind in _OTHER_FORMATS.items():
        if raw.startswith(signature):
            raise ValueError(f"{name} is {kind}, not a text file. Save it as plain text (UTF-8).")
    # Every byte must decode, but only the start must look like prose: tables and outputs do not.
    fitting = from_bytes(
        raw,
        steps=1,
        chunk_size=64,
        threshold=1,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    best = next((match for match in fitting if match.encoding == "utf_8"), fitting.best())
    if best is None:
        raise ValueError(
            f"{name} is a binary file, is damaged, or is not UTF-8, UTF-16 or Windows-1252 text. "
            "Save it again as UTF-8."
        )
    return best.encoding
