"""Running a compiled model on the CPU."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Pair = tuple[str, str]
Floats = NDArray[np.float64]
LONGEST_INPUT = 256
PAUSE: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)
"""What a thread calls between a model's inputs, so that it waits while more urgent work has the cores."""


def pause() -> None:
    """Wait for as long as this thread's work should. By default that is not at all."""
    if wait := PAUSE.get():
        wait()


@contextmanager
def pausing_with(wait: Callable[[], None]) -> Iterator[None]:
    """Have `pause` call `wait` in this thread meanwhile."""
    token = PAUSE.set(wait)
    try:
        yield
    finally:
        PAUSE.reset(token)


def cores() -> int:
    """Return the number of cores that this process may use."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return len(usable) if usable else os.cpu_count() or 1


def open_session(model: Path | bytes) -> Any:
    """Return an ONNX Runtime session that computes in its caller's thread."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]


class _CompiledModel:
    """A model in ONNX Runtime. Each core takes whole inputs, so none is padded or affected by its neighbours."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / "model.onnx")
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(LONGEST_INPUT)
        self._tokenizer.no_padding()
        self._pool = ThreadPoolExecutor(cores())

    def _run(self, text: str, other: str | None = None) -> Floats:
        encoded = self._tokenizer.encode(text, other)
        values = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        feed = {name: np.array([values[name]], dtype=np.int64) for name in self._inputs}
        return np.asarray(self._session.run(None, feed)[0][0], dtype=np.float64)


class Embedder(_CompiledModel):
    """A model that turns a text into a vector, so that texts of like meaning point the same way."""

    def _means(self, batch: Sequence[Sequence[int]]) -> Floats:
        ids = np.array(batch, dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(self._session.run(None, feed)[0].mean(axis=1), dtype=np.float64)

    def vectors(self, texts: Sequence[str]) -> Floats:
        """Return one unit vector for each text: the mean of its tokens' vectors. Texts of one length run together."""
        ids = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(ids)), key=lambda at: len(ids[at]))
        takes_one = self._session.get_inputs()[0].shape[0] == 1  # As a copy that an earlier version compiled does.
        batches = []
        for length, group in groupby((ids[at] for at in order), len):
            same, size = list(group), 1 if takes_one else max(1, LONGEST_INPUT // length)
            batches += [same[start : start + size] for start in range(0, len(same), size)]
        means = np.concatenate(list(self._pool.map(self._means, batches)))[np.argsort(order)]
        return means / np.linalg.norm(means, axis=1, keepdims=True)  # type: ignore[no-any-return]


class CrossEncoder(_CompiledModel):
    """A model that reads two texts together and scores the pair."""

    def logits(self, pairs: Sequence[Pair]) -> Floats:
        """Return the raw scores, as [pairs, labels]."""
        return np.array(list(self._pool.map(lambda pair: self._run(*pair), pairs)))

    def probabilities(self, pairs: Sequence[Pair]) -> Floats:
        """Return each label's probability, as [pairs, labels]."""
        return softmax(self.logits(pairs))
