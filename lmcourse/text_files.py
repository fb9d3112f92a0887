"""Read a text file as a person saved it, whatever its encoding and line ends."""

import codecs
import re
from pathlib import Path

MEGABYTE = 1_000_000

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a Word document or a zip archive",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "an RTF document",
}
_CONTROL = r"[\x00-\x08\x0e-\x19\x1c-\x1f]"
_UNDECODED = r"[\udc80-\udcff]"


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
    text = _decode(raw, name, encoding).lstrip("\ufeff").rstrip("\x00\x1a")
    if not text or text.isspace():
        raise EmptyFileError(f"{name} is empty. Check that it was saved.")
    return re.sub(r"\r*\n|\r", "\n", text) if "\r" in text else text


def _decode(raw: bytes, name: str, encoding: str | None) -> str:
    for signature, kind in _OTHER_FORMATS.items():
        if raw.startswith(signature):
            raise ValueError(f"{name} is {kind}, not a text file. Save it as plain text (UTF-8).")
    encoding = encoding or wide_encoding(raw)
    try:
        text = raw.decode(encoding) if encoding else raw.decode("utf-8", "surrogateescape")
    except UnicodeError as error:
        raise ValueError(
            f"{name} is damaged, or is not {encoding} text. Save it again as UTF-8."
        ) from error
    sample = text.rstrip("\x00")[:100_000]
    if len(re.findall(_CONTROL, sample)) > 1 + len(sample) / 100:
        raise ValueError(f"{name} is a binary file, not text. Save it as plain text (UTF-8).")
    is_clean = text.isascii() or not re.search(_UNDECODED, text)
    return text if is_clean else _as_windows_1252(raw, text, name)


def wide_encoding(raw: bytes) -> str | None:
    """UTF-16 or UTF-32, known by its mark, or by the zero byte beside each space and line end."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if raw.startswith(mark):
            return encoding
    sample = raw[: len(raw[:4096].rstrip(b"\x00")) + 1]  # without any padding
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if len(raw) % 2 == 0 and max(even, odd) > max(1, 4 * min(even, odd), len(sample) / 50):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _as_windows_1252(raw: bytes, as_utf8: str, name: str) -> str:
    """Read what is not UTF-8 as Windows-1252: all of it, or a few bytes pasted into UTF-8."""
    undecoded = len(re.findall(_UNDECODED, as_utf8))
    decoded = len(re.findall(r"[^\x00-\x7f]", as_utf8)) - undecoded
    if decoded > 2 * undecoded:
        return re.sub(
            _UNDECODED, lambda m: bytes([ord(m[0]) - 0xDC00]).decode("cp1252", "replace"), as_utf8
        )
    # Western text has an accent here and there. Long runs of high bytes are another alphabet.
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{4,}", raw)))
    if in_runs > (undecoded + decoded) / 3:
        raise ValueError(
            f"{name} is not UTF-8, UTF-16 or Windows-1252 text. Save it again as UTF-8."
        )
    return raw.decode("cp1252", "replace")
