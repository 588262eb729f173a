"""Batches for training, decoded ahead."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Unpack

import numpy as np

from .coders import Decoder
from .errors import ArgumentError
from .formats import Array
from .options import File
from .reader import Reader, Request
from .tensor import OnError, Tensor, TensorOptions


class Batch(NamedTuple):
    pictures: Tensor
    indices: Array
    """Of its pictures among the loader's items, to look their labels up with."""


class Loader:
    """Gives its items as tensors, batch by batch, and decodes the next `ahead` batches meanwhile, on threads.

    An item is a path, bytes, a `Reader`, or a `Request` for a patch. `items` need only have a length and be indexed,
    so it may make them on demand. Each pass is an epoch, and is shuffled anew from the seed. `decoder` names a device
    or a selection such as `reduce`.
    """

    def __init__(
        self,
        items: Sequence[File | Reader | Request],
        batch_size: int,
        *,
        shuffle: bool = False,
        seed: int | None = None,
        drop_last: bool = False,
        ahead: int = 3,
        decoder: Decoder | None = None,
        on_error: OnError = "raise",
        **options: Unpack[TensorOptions],
    ) -> None:
        if batch_size < 1 or ahead < 1:
            raise ArgumentError(f"batch_size and ahead must be 1 or more, not {batch_size} and {ahead}")
        self.items, self.batch_size = items, batch_size
        self._random = np.random.default_rng(seed) if shuffle else None
        self._drop_last, self._ahead = drop_last, ahead
        self._decoder, self._options = decoder or Decoder(), options
        self._on_error: OnError = on_error

    def __len__(self) -> int:
        whole, rest = divmod(len(self.items), self.batch_size)
        return whole + (rest > 0 and not self._drop_last)

    def _decode(self, items: list[File | Reader | Request], indices: Array) -> Batch:
        return Batch(self._decoder.decode_tensor(items, on_error=self._on_error, **self._options), indices)

    def __iter__(self) -> Iterator[Batch]:
        order = np.arange(len(self.items)) if self._random is None else self._random.permutation(len(self.items))
        threads = ThreadPoolExecutor(self._ahead, "pelwave loader")
        pending: deque[Future[Batch]] = deque()
        try:
            for start in range(0, len(self) * self.batch_size, self.batch_size):
                indices = order[start : start + self.batch_size]
                # Here, so that random items are drawn in one order.
                items = [self.items[index] for index in indices.tolist()]
                pending.append(threads.submit(self._decode, items, indices))
                if len(pending) > self._ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            threads.shutdown(cancel_futures=True)
