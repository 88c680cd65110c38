"""Auditing a score's false positives, and carrying the findings into the reference and the filters."""

from collections import Counter, defaultdict
from typing import Any

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.evaluation.categories import FIXES
from edgeproof.core.evaluation.matching import Item, Matcher
from edgeproof.graph import decisions
from edgeproof.graph.database import Transaction
from edgeproof.services.review import audited_noise, reference_scores, references
from edgeproof.services.review.reference_scores import StoredScore
from edgeproof.services.runtime import claim_views
from edgeproof.services.runtime.project import Project


def audit(project: Project, scoring_id: str, level: models.Level) -> models.Audit:
    """Return a score's false positives, which are the triples that one-to-one matching leaves without a partner."""
    record, history = reference_scores.load(project, scoring_id), defaultdict(list)
    for decision in decisions.history(project.graph, "audit", f"{reference_scores.audit_of(record)}/"):
        history[decision.target.rpartition("/")[2]].append(decision)
    found, revised = [], 0
    for number, suggestion in record[level]["suggestions"].items():
        made = [one.value for one in history[number] if not one.undone_by]
        revised += len({(value["category"], value["status"]) for value in made}) > 1
        found.append(
            models.FalsePositive(
                **record["items"][int(number)],
                **suggestion,
                number=number,
                suggested=suggestion["category"],
                finding=made[-1] if made else None,
                decisions=list(map(claim_views.decision, history[number])),
            )
        )
    counts, decided = Counter(map(_category, found)), Counter(_category(one) for one in found if one.finding)
    summary = [models.Share(category=c, count=n, decided=decided[c], fix=FIXES[c]) for c, n in counts.most_common()]
    return models.Audit(
        scoring=reference_scores.shown(project, record),
        level=level,
        false_positives=found,
        summary=summary,
        revised=revised,
        filtered=audited_noise.of_audit(project.graph, reference_scores.audit_of(record)),
    )


def _category(one: models.FalsePositive) -> str:
    """Return a false positive's category: a person's finding, or else the suggested one.

    A rejected finding makes it an extraction error, and a referred one makes it ambiguous.
    """
    if not one.finding:
        return one.suggested
    return {"rejected": "extraction_error", "referred": "ambiguous"}.get(one.finding.status, one.finding.category)


def _suggestion(record: StoredScore, number: int) -> dict[str, Any]:
    if not (
        found := record["triple"]["suggestions"].get(str(number)) or record["pair"]["suggestions"].get(str(number))
    ):
        raise NotFoundError(f"Triple {number} of score {record['id']} is not a false positive.")
    return dict(found)


def _completed(project: Project, record: StoredScore, number: int, finding: models.Finding) -> models.Finding:
    """Check a finding's synonyms, and fill in the noise name where there is no doubt which it is."""
    suggestion, item = _suggestion(record, number), Item(**record["items"][number])
    if not finding.synonyms and (finding.category != "noise_entity" or finding.noise):
        return finding
    version = references.load(project, record["reference"], record["reference_version"])
    known = {normalise(name) for one in version.items for name in (one.subject, one.object)} | version.synonyms.keys()
    for name, meant in finding.synonyms.items():
        if normalise(name) not in (normalise(item.subject), normalise(item.object)):
            raise InputError(f"Triple {number} has the names “{item.subject}” and “{item.object}”, and no “{name}”.")
        if normalise(meant) not in known:
            raise InputError(
                f"{version.name}@{version.number} has no name “{meant}”. Give one of its names, or confirm the triple "
                "as a gap."
            )
        if normalise(name) == normalise(meant):
            raise InputError(f"“{name}” is no synonym of itself. Give the reference's other name for it.")
    if finding.category != "noise_entity" or finding.noise:
        return finding
    unknown = [entity_name(name) for name in (item.subject, item.object) if normalise(name) not in known]
    return finding.model_copy(update={"noise": suggestion["noise"] or (unknown if len(unknown) == 1 else [])})


def decide(
    project: Project, scoring_id: str, number: int, finding: models.Finding, who: str, replaces: str | None = None
) -> models.Decision:
    """Record a person's finding on one false positive."""
    record = reference_scores.load(project, scoring_id)
    target, value = f"{reference_scores.audit_of(record)}/{number}", _completed(project, record, number, finding)

    def commit(transaction: Transaction) -> decisions.DecisionRecord:
        decision = decisions.record(transaction, "audit", target, value.model_dump(), who, replaces)
        audited_noise.follow(transaction, target)
        return decision

    return claim_views.decision(project.graph.transact(commit))


def _additions(project: Project, record: StoredScore) -> tuple[list[Item], dict[str, str]]:
    """Return the triples and the synonyms that an audit's findings, as they now stand, add to the reference."""
    findings = reference_scores.confirmed(project, record)
    gaps = [Item(**record["items"][number]) for number, one in findings.items() if reference_scores.is_gap(one)]
    return gaps, reference_scores.synonyms_in(findings.values())


def publish(project: Project, scoring_id: str, noise: bool, who: str) -> models.Reference:
    """Save a new version of the reference: the newest, plus this audit's confirmed gaps and synonyms.

    What an audit added earlier is left out if that finding has been withdrawn since.
    """
    record = reference_scores.load(project, scoring_id)
    newest, findings = references.load(project, record["reference"]), reference_scores.confirmed(project, record)
    base, audits = references.lineage(project, newest)
    earlier = [reference_scores.load(project, audited) for audited in audits]
    if not findings and reference_scores.audit_of(record) not in map(reference_scores.audit_of, earlier):
        raise InputError(f"No finding on score {scoring_id} is confirmed yet.")

    def meaning(name: str) -> str:
        return normalise(newest.synonyms.get(normalise(name), name))

    standing, matcher = set(base.items), Matcher(Schema(**record["schema"]), base.synonyms, by_document=False)
    for gaps, synonyms in (_additions(project, one) for one in earlier):
        standing.update(gaps)
        matcher = matcher.with_synonyms({a: b for a, b in synonyms.items() if meaning(a) == meaning(b)})
    gaps, synonyms = _additions(project, record)
    items = [item for item in newest.items if item in standing]
    present = set(items)
    items += [item for item in dict.fromkeys(gaps) if item not in present]
    if noise:
        targets = [f"{reference_scores.audit_of(record)}/{number}" for number in findings]
        project.graph.transact(lambda transaction: audited_noise.add(transaction, targets))
    note = f"{references.AUDIT_NOTE}{scoring_id}"
    return references.save(project, newest.name, items, matcher.with_synonyms(synonyms).synonyms, note, who)
