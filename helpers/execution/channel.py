"""Message framing between the grader and a kernel.

The grader is trusted, so its requests are pickled. A reply is never pickled: it is a status word
followed by a serialized value.
"""

import pickle
from dataclasses import dataclass
from typing import IO, Any

from helpers.runtime import serialize_unchecked

MAX_MESSAGE_BYTES = 64 * 2**20
HEADER_BYTES = 4
PICKLE_PROTOCOL = 4  # its arrays can be read by every NumPy 2, and a sandbox may have another


def encode_request(method: str, *arguments: Any) -> bytes:
    """Return the request that calls the `Kernel` method named `method` with `arguments`."""
    return pickle.dumps([method, *arguments], PICKLE_PROTOCOL)


def decode_request(data: bytes) -> list[Any]:
    """Return the method name in the request `data`, followed by its arguments.

    This unpickles `data`, so only a kernel may call it.
    """
    return list(pickle.loads(data))


@dataclass
class MessageChannel:
    """A pair of binary streams that carry messages, each prefixed with its size."""

    reader: IO[bytes]
    writer: IO[bytes]

    def send(self, data: bytes) -> None:
        """Send `data` as one message."""
        self.writer.write(len(data).to_bytes(HEADER_BYTES) + data)
        self.writer.flush()

    def send_reply(self, status: str, value: Any = None) -> None:
        """Send a reply that consists of the word `status` and the serialized `value`."""
        self.send(status.encode() + b" " + serialize_unchecked(value))

    def receive(self, max_bytes: float = MAX_MESSAGE_BYTES) -> bytes:
        """Return the next message, or raise ValueError if it is larger than `max_bytes`."""
        size = self.read_size()
        if size > max_bytes:
            raise ValueError(f"A message of {size} bytes exceeds the limit of {max_bytes} bytes.")
        return self.read_exactly(size)

    def read_size(self) -> int:
        """Read the header of the next message, and return its size in bytes."""
        return int.from_bytes(self.read_exactly(HEADER_BYTES))

    def read_exactly(self, size: int) -> bytes:
        """Return the next `size` bytes, or raise EOFError if the stream ends first."""
        data = self.reader.read(size)
        if len(data) < size:
            raise EOFError
        return data
