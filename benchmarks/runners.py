"""Two ways to put documents and claims through the product: its core functions, or its commands on a stack."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema, shipped
from edgeproof.core.extraction.noise import NoiseFilter
from edgeproof.core.extraction.results import candidates_of
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.formats.rows.fields import DocumentRow
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.conclusion import conclude
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.local import judge_locally
from edgeproof.core.synthesis.synthesis import synthesis_of
from edgeproof.core.text.meaning import names_to_search
from edgeproof.core.text.sentences import split
from edgeproof.core.text.terms import name_terms
from edgeproof.core.trials.appraisal import appraised
from edgeproof.core.trials.reader import reading_of

from datasets import rows
from harness import Stack, write_rows

grounding_model = cache(GroundingModel)


@cache
def ranker() -> Any:
    from edgeproof.gnn.ranker import Ranker

    return Ranker()


@dataclass(frozen=True)
class Extracted:
    document: str
    subject: str
    predicate: str
    object: str
    verdict: str | None
    effect_conclusion: str | None


def _documents(file: Path) -> list[Document]:
    if file.suffix == ".jsonl":
        return [DocumentRow(**row).document for row in rows(file)]
    return read_documents(file.read_bytes(), file.name)


class InProcess:
    """The functions that the workers call. A search is stood in for by the documents that have both names' words."""

    def __init__(self) -> None:
        self.documents: dict[str, Document] = {}

    def add(self, files: Sequence[Path]) -> list[Document]:
        found = [appraised(document) for file in files for document in _documents(file)]
        self.documents |= {name: document for document in found for name in (document.id, *document.file_names)}
        return found

    def _search(self, claim: Claim) -> list[Document]:
        def names(document: Document, end: str) -> bool:
            return any(split(document).postings.keys() >= set(name_terms(name)) for name in names_to_search(end))

        return [d for d in dict.fromkeys(self.documents.values()) if names(d, claim.subject) and names(d, claim.object)]

    def _judged(self, claim: Claim, documents: Sequence[Document], named: bool) -> dict:
        evidence = Evidence(claim, tuple(documents), named=named)
        verdict = conclude(evidence, judge_locally(evidence, Schema(), grounding_model()), "local", Calibration())
        said = {"verdict": verdict.label, "verdict_probability": verdict.probability}
        return said | {"effect_conclusion": synthesis_of(verdict).effect_conclusion, "whole": verdict}

    def check(self, triples: list[dict]) -> list[dict]:
        found = []
        for row in triples:
            claim, named = (
                Claim(row["subject"], row["predicate"], row["object"], False, row.get("comparator")),
                row.get("documents"),
            )
            documents = [self.documents[name] for name in named] if named else self._search(claim)
            found.append(row | self._judged(claim, documents, bool(named)))
        return found

    def effect(self, result: dict) -> dict | None:
        return (effect := synthesis_of(result["whole"]).effect) and vars(effect)

    def score(self, result: dict) -> float:
        return ranker().score([result["whole"]])[0].value

    def extract(self, files: Sequence[Path]) -> list[Extracted]:
        """Each claim of an effect is judged on its own paper alone. Other claims are given no verdict."""
        found = []
        for document in self.add(files):
            made = candidates_of(document, reading_of(document), shipped("diet"), NoiseFilter())
            for claim in dict.fromkeys(one.claim for one in made if not one.rejected):
                judged = self._judged(claim, [document], False) if Schema().effect_of(claim) else {}
                said = judged.get("verdict"), judged.get("effect_conclusion")
                found.append(Extracted(document.id, claim.subject, claim.predicate, claim.object, *said))
        return found


class Commands:
    """`edgeproof add`, `check` and `extract`, as a user runs them."""

    def __init__(self, stack: Stack, scratch: Path) -> None:
        self.stack, self.scratch = stack, scratch

    def add(self, files: Sequence[Path]) -> None:
        self.stack.run("add", *files)

    def check(self, triples: list[dict]) -> list[dict]:
        return self.stack.rows("check", write_rows(self.scratch / "triples.jsonl", triples))

    def effect(self, result: dict) -> dict | None:
        found = self.stack.cypher(
            "MATCH ()-[edge]->() WHERE edge.claim_id = $id RETURN properties(edge) AS edge", id=result["claim_id"]
        )
        effect = {name: found[0]["edge"].get(f"effect_{name}") for name in ("measure", "estimate", "ci_low", "ci_high")}
        return effect if effect["estimate"] is not None else None

    def score(self, result: dict) -> float:
        return self.stack.client.claim(result["claim_id"]).evidence_score or 0.0

    def extract(self, files: Sequence[Path]) -> list[Extracted]:
        found = self.stack.rows("extract", *files, "--yes")
        return [Extracted(*(row.get(name) for name in Extracted.__dataclass_fields__)) for row in found]


def by_question(
    runner: InProcess | Commands, folder: Path, triples: list[dict], scratch: Path
) -> dict[str, list[dict]]:
    """Add the documents that some claims name, and return the results of each question's three claims."""
    named = {name for row in triples for name in row["documents"]}
    documents = (row for row in rows(folder / "documents.jsonl.gz") if row["id"] in named)
    runner.add([write_rows(scratch / "documents.jsonl", documents)])
    questions = defaultdict(list)
    for result in runner.check(triples):
        questions[result["id"].partition("/")[0]].append(result)
    return questions
