"""Retrieval: a chat model writes search questions, a cross-encoder picks passages, and the model judges them."""

from dataclasses import replace

from edgeproof.core.domain.sentence import affirmed
from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.judges import chat
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.methods.protocol import Panel
from edgeproof.core.judges.methods.reranking import best_passages, best_questions
from edgeproof.core.judges.methods.voting import PASSAGES_SHOWN, Poll, Voting, with_passages
from edgeproof.core.judges.statements import as_stated, row_documents


class Rag(Voting):
    name = "rag"

    def poll(self, evidence: Evidence, panel: Panel) -> Poll:
        sentence, quoted = affirmed(evidence.claim, panel.schema), row_documents(evidence)
        if evidence.named and not (evidence.documents or quoted):
            return Poll(evidence, None)
        questions, usage = chat.ask_for_questions(panel.gateway, panel.models[0], sentence)
        queries = [sentence, *best_questions(panel.reranker(), sentence, questions)]
        if not evidence.named:
            evidence = replace(evidence, documents=tuple(dict.fromkeys([*evidence.documents, *panel.search(queries)])))
        found = best_passages(panel.reranker(), queries, [*quoted, *evidence.documents], PASSAGES_SHOWN)
        read = [Attestation(d.id, d.study, "neutral", passage=p, facts=d.facts, judge="reranker") for d, p in found]
        shown = as_stated(read, quoted)
        return Poll(evidence, with_passages(panel, sentence, shown) if shown else None, shown, usage)


RAG = Rag()
