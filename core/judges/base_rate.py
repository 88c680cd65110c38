"""The share of a graph's claims that are true, estimated without labels, and verdicts that start from it.

The local judges give their probabilities for even odds. The share under which a graph's verdicts are likeliest
estimates its base rate (Saerens, Latinne and Decaestecker 2002).
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from edgeproof.core.domain.verdict import SENTENCE_JUDGE, Verdict
from edgeproof.core.inference.linear import logit, sigmoid
from edgeproof.core.judges.checks import CHECKS
from edgeproof.core.judges.conclusion import on_its_side

EVEN = 0.5
FEWEST_VERDICTS = 150
"""With fewer, the estimate's error is as large as what it would correct."""
LEAST_CHANGE = 0.05
"""A new estimate replaces the old only if it differs by this much, since every verdict then has to be rewritten."""
METHODS = ("local", "cascade")
"""Those whose probabilities were fitted for even odds. A chat model's vote was not."""
_RATES = np.arange(5, 96) / 100
_NOTE = " The probability starts from a base rate of "


def estimate(probabilities: Sequence[float]) -> float:
    """Return the likeliest base rate, given each claim's probability at even odds. A weak prior draws it to a half."""
    given, rates = np.array(probabilities), _RATES[:, None]
    likelihood = np.log(rates * given + (1 - rates) * (1 - given)).sum(axis=1)
    return float(_RATES[np.argmax(likelihood + np.log(_RATES * (1 - _RATES)))])


def _at_even_odds(verdict: Verdict) -> Verdict:
    if verdict.at_even_odds is None:
        return verdict
    reason = verdict.reason.rpartition(_NOTE)[0]
    return replace(verdict, probability=verdict.at_even_odds, reason=reason, base_rate=None, at_even_odds=None)


@dataclass(frozen=True)
class BaseRates:
    """A project's base rates."""

    estimated: Mapping[str, float] = field(default_factory=dict)
    """By judge, since a graph's sentences may be misread more or less often than its facts are wrong."""
    given: float | None = None
    """The user's, which stands for all judges."""
    calibrated: Collection[str] = ()
    """The methods that were fitted to labels, which taught them the base rate."""

    def _judge(self, verdict: Verdict) -> str | None:
        """Return the judge whose base rate bears on a verdict. None does on trials' results, or if nothing was read."""
        if verdict.method not in METHODS or verdict.method in self.calibrated or not verdict.judgements:
            return None
        judge = verdict.judgements[0].judge
        return None if judge == CHECKS or (verdict.question.asked and judge != SENTENCE_JUDGE) else judge

    def revised(self, verdicts: Iterable[Verdict]) -> "BaseRates":
        """Return the rates as estimated from a sample of verdicts. Those that would hardly change stay."""
        probabilities, rates = defaultdict(list), dict(self.estimated)
        for verdict in verdicts:
            if judge := self._judge(verdict):
                probabilities[judge].append(_at_even_odds(verdict).probability)
        for judge, found in probabilities.items():
            if len(found) >= FEWEST_VERDICTS and abs((rate := estimate(found)) - rates.get(judge, EVEN)) > LEAST_CHANGE:
                rates[judge] = rate
        return replace(self, estimated=rates)

    def applied(self, verdict: Verdict) -> Verdict:
        """Return a verdict whose probability starts from the base rate, and whose reason says so.

        The label stays, since it says what the evidence shows.
        """
        verdict = _at_even_odds(verdict)
        if not (judge := self._judge(verdict)) or (rate := self.given or self.estimated.get(judge, EVEN)) == EVEN:
            return verdict
        probability = min(max(sigmoid(logit(verdict.probability) + logit(rate)), 0.005), 0.995)
        origin = "as set for this project" if self.given else "estimated from this graph's verdicts without labels"
        return replace(
            verdict,
            probability=round(on_its_side(verdict.label, probability), 4),
            reason=f"{verdict.reason}{_NOTE}{rate:.0%}, {origin}.",
            base_rate=rate,
            at_even_odds=verdict.probability,
        )
