"""Messages over a pipe: a length, then so many bytes."""

from typing import IO

_HEADER = 8


class MessageTooLargeError(Exception):
    pass


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_HEADER) + message)
    pipe.flush()


def receive(pipe: IO[bytes], max_bytes: int | None = None) -> bytes:
    """The next message. Raises EOFError once the other end has gone."""
    size = int.from_bytes(_exactly(pipe, _HEADER))
    if size >> 40:
        raise ValueError("this is no message")
    if max_bytes is not None and size > max_bytes:
        raise MessageTooLargeError
    return _exactly(pipe, size)


def _exactly(pipe: IO[bytes], size: int) -> bytes:
    data = pipe.read(size)
    if len(data) < size:
        raise EOFError
    return data
