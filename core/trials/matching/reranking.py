"""The encoder that reads a question and an entry's labels together, and so can tell near neighbours apart."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from edgeproof.core.domain.sheet import Entry, Sheet
from edgeproof.core.inference.encoders import Pieces
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.models import encoder, tokenizer
from edgeproof.core.trials.tables.labels import outcome_in, without_statistics
from edgeproof.core.trials.times import without_times

Reranker = Callable[[str, Sequence[str]], list[float]]
"""Gives the log odds that each description answers a question."""
LONGEST_QUESTION, LONGEST_DESCRIPTION = 18, 30
"""Word pieces."""
_KINDS = {"events": "n", "mean": "mean", "median": "median"}


def described(sheet: Sheet, entry: Entry) -> str:
    """Return an entry in a few words. Its time is left out, as that is compared as a number."""
    if entry.table is None:
        parts, caption = [entry.outcome], entry.labels
    else:
        parts = [outcome_in(spell_out(outcome_in(label), sheet)) for label in entry.labels.split(" | ")]
        caption = without_statistics(spell_out(entry.context, sheet))
    kind = f"{'change, ' * (entry.stage == 'change')}{_KINDS.get(entry.measurements[0].statistic, 'effect')}"
    return f"{', '.join(dict.fromkeys(filter(None, parts)))}; {kind}; {' '.join(without_times(caption).split()[:10])}"


def pieces_of(question: str, description: str) -> Pieces:
    first, second = (tokenizer().encode(text).ids for text in (without_times(question), description))
    first = [*first[:-1][:LONGEST_QUESTION], first[-1]]
    second = [*second[1:-1][:LONGEST_DESCRIPTION], second[-1]]
    return Pieces((*first, *second), (0,) * len(first) + (1,) * len(second))


def rerank(question: str, descriptions: Sequence[str]) -> list[float]:
    scores = _scores(question, tuple(sorted(descriptions)))
    return [scores[text] for text in descriptions]


@lru_cache(maxsize=256)
def _scores(question: str, descriptions: tuple[str, ...]) -> dict[str, float]:
    """Each arm of a trial asks the same."""
    model = encoder("reranker")
    firsts = np.array([one[0] for one in model.vectors([pieces_of(question, text) for text in descriptions])])
    return dict(zip(descriptions, model.head("score", np.tanh(model.head("pool", firsts)))[:, 0].tolist(), strict=True))
