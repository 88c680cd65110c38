"""Finding the claims that bear on a question, by what their sentences mean."""

import re
import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from edgeproof.core.inference.files import EMBEDDER, ensure_model
from edgeproof.core.inference.loaded import loaded_once
from edgeproof.core.inference.runtime import Embedder, Floats

LEAST_SIMILARITY = 0.3
"""The cosine below which a text is taken to be on another subject. Unrelated sentences score near 0."""
SHARE_OF_BEST = 0.65
"""A text must also reach this share of the best cosine, so that a close match is not padded with loose ones."""
CACHED_TEXTS = 20_000
"""About 30 MB of vectors."""
_ASKING = re.compile(r"\b(?:[Ww]h(?:at|ich|o|om|ose|ere|en|y)|[Hh]ow|[Dd](?:o|oes|id)|[Cc]an|[Cc]ould|[SsWw]h?ould)\b")
_vectors: LRUCache[str, Floats] = LRUCache(CACHED_TEXTS)
_lock = threading.Lock()


@loaded_once
def embedder() -> Embedder:
    return Embedder(ensure_model(EMBEDDER))


def _embedded(texts: Sequence[str]) -> Floats:
    """Return a unit vector for each text, running the model only on those that are not cached."""
    with _lock:
        known = {text: _vectors[text] for text in texts if text in _vectors}
        if new := list({*texts} - known.keys()):
            for text, vector in zip(new, embedder().vectors(new), strict=True):
                known[text] = _vectors[text] = vector.astype(np.float32)
    return np.array([known[text] for text in texts])


def keywords(question: str) -> str:
    """Return a question without the words that only ask, for looking up names: "does" has the stem of "Doe"."""
    return " ".join(_ASKING.sub(" ", question).split())


def nearest(question: str, texts: Sequence[str]) -> list[int]:
    """Return the positions of the texts that bear on a question, the nearest in meaning first."""
    if not texts or not question.strip():
        return []
    vectors = _embedded([question, *texts])
    similarity = vectors[1:] @ vectors[0]
    least = max(LEAST_SIMILARITY, SHARE_OF_BEST * float(similarity.max()))
    return [int(at) for at in np.argsort(-similarity, kind="stable") if similarity[at] >= least]
