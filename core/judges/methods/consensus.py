"""All the chat models in parallel, by majority."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from edgeproof.core.domain.verdict import Judgement
from edgeproof.core.inference.gateway import ModelFailedError
from edgeproof.core.judges import chat
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.methods.protocol import Panel
from edgeproof.core.judges.methods.voting import Ballot, Count, Poll, Voting
from edgeproof.core.judges.registry import judge_of


class Consensus(Voting):
    name = "consensus"

    def poll(self, evidence: Evidence, panel: Panel) -> Poll:
        return cast(Voting, judge_of(panel.consensus_of)).poll(evidence, panel)

    def count(self, ballot: Ballot, panel: Panel) -> Count:
        """A tie goes to the tie-breaker, or else to the larger sibling of the steadiest model."""

        def attempt(model: str) -> chat.Vote:
            try:
                return ballot(model)
            except ModelFailedError as error:
                return chat.Vote(Judgement(model, None, str(error)))

        with ThreadPoolExecutor(len(panel.models)) as pool:
            votes = list(pool.map(attempt, panel.models))
        counts = Counter(vote.judgement.stance for vote in votes if vote.judgement.stance)
        if 2 * counts.total() <= len(votes):
            raise ModelFailedError(" ".join(v.judgement.reason for v in votes if not v.judgement.stance))
        (leader, most), *rest = counts.most_common()
        if not rest or most > rest[0][1]:
            return Count(votes, leader, f"{most} of {len(votes)} models agree.")
        steadiest = max(panel.models, key=lambda model: (model in panel.larger, panel.consistency.get(model, 0)))
        if not (arbiter := panel.tie_breaker or panel.larger.get(steadiest)):
            return Count(votes, "neutral", "The models are tied, and no tie-breaker is set.")
        votes.append(ballot(arbiter))
        return Count(votes, votes[-1].judgement.stance or "neutral", f"{arbiter} broke a tie.")


CONSENSUS = Consensus()
