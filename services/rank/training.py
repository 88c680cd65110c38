"""Refitting the network to the user's own grades. This runs in a worker."""

import base64
import pickle
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.errors import InputError, UnavailableError
from edgeproof.core.domain.score import Grade
from edgeproof.core.domain.verdict import Attestation, Question
from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.core.synthesis.synthesis import synthesis_of, synthesise
from edgeproof.gnn.features import Graded, body_of
from edgeproof.gnn.ranker import Ranker
from edgeproof.gnn.version import version_of
from edgeproof.graph import decisions, values
from edgeproof.graph.claims import lookup, verdicts
from edgeproof.services.rank import network_versions
from edgeproof.services.rank.evidence_scores import current_ranker, ends_of
from edgeproof.services.runtime.project import Project

LEAST_EXAMPLES = 30
FOLDS = 5


def _from_rows(project: Project, rows: list[dict[str, Any]], embeddings: bool) -> list[Graded]:
    """Return the rows as examples. A claim's rows are its studies; one with no study facts grades the stored claim."""
    studies: dict[Claim, list[Attestation]] = defaultdict(list)
    grades: dict[Claim, tuple[Grade, object]] = {}
    for number, fields in enumerate(rows):
        claim, name = (row := TripleRow(**fields)).claim, row.source or str(number)
        grades[claim] = fields["grade"], fields.get("group") or fields.get("review") or claim.subject_key
        studies[claim] += [Attestation(name, name, "supports", 1.0, facts=row.facts)] * row.facts.describes_a_study
    ends = dict(zip(grades, ends_of(project.graph, list(grades), embeddings), strict=True))
    bodies = {c: body_of(synthesise(found, Question(c.object)), ends[c]) for c, found in studies.items() if found}
    examples = [Graded(body, grades[c][0], str(grades[c][1])) for c, body in bodies.items() if body.studies]
    return examples + _stored(project, {c.id: grades[c] for c in grades if c not in bodies}, embeddings)


def _stored(project: Project, grades: Mapping[str, tuple[Grade, object]], embeddings: bool) -> list[Graded]:
    records = lookup.get(project.graph, grades)
    current, found = verdicts.current(project.graph, records), []
    for record, ends in zip(records, ends_of(project.graph, records, embeddings), strict=True):
        if record.id in current and (synthesis := synthesis_of(current[record.id])).describes_studies:
            grade, group = grades[record.id]
            found.append(Graded(body_of(synthesis, ends), grade, str(group or record.subject_key)))
    return found


def _refit(examples: list[Graded], current: Ranker) -> tuple[bytes, dict[str, float]]:
    """Return what `gnn.train.refit` does, from a process of its own, so that PyTorch's memory goes when it ends."""
    command, arguments = [sys.executable, "-m", "edgeproof.gnn.train"], pickle.dumps((examples, current, FOLDS))
    done = subprocess.run(command, input=arguments, capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise UnavailableError(f"Training stopped: {cause}")
    weights, figures = pickle.loads(done.stdout)
    return weights, figures


def train(project: Project, job_id: str, options: Mapping[str, Any]) -> None:
    reviews = decisions.reviews(project.graph)
    graded = {id_: (review.grade, None) for id_, review in reviews.items() if review.grade}
    embeddings = options["embeddings"]
    examples = _from_rows(project, options["rows"], embeddings) + _stored(project, graded, embeddings)
    if len(examples) < LEAST_EXAMPLES or len({one.group for one in examples}) < FOLDS:
        raise InputError(
            f"Training needs {LEAST_EXAMPLES} graded claims that rest on studies, in {FOLDS} or more groups. "
            f"There are {len(examples)}. Give a file with a `grade` column, or review claims with --grade."
        )
    if embeddings and not any(end.embedding for one in examples for end in one.body.ends):
        raise InputError("None of these entities has an embedding. Run `edgeproof analyse` first.")
    weights, figures = _refit(examples, current_ranker(project))
    version = version_of(weights)
    card = {
        "version": version,
        "fitted_on": f"The shipped weights, then {len(examples)} of this project's graded claims",
        "created_at": datetime.now(UTC).isoformat(),
        "job": job_id,
        "embeddings": embeddings,
        "figures": figures,
    }
    values.put(project.graph, f"weights/{version}", base64.b64encode(weights).decode())
    values.put(project.graph, f"card/{version}", card)
    if figures["log_loss"] < figures["log_loss_before"] and figures["spearman"] >= figures["spearman_before"] - 0.005:
        network_versions.use(project, version, job_id)
