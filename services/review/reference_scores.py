"""Scoring a run against a reference, as a job. The matches are stored, and the figures follow from them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from itertools import product
from typing import Any, get_args

from edgeproof.client import models
from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.domain.schema import Schema
from edgeproof.core.evaluation import equivalence, matching
from edgeproof.core.evaluation.categories import Suggester
from edgeproof.core.evaluation.matching import Counting, Item, Level, Matcher
from edgeproof.core.formats.decoding import base_name
from edgeproof.core.formats.rows.triples import Upload
from edgeproof.core.inference.entailment import Entailment, load_encoder
from edgeproof.core.inference.loaded import loaded_once
from edgeproof.graph import candidates, decisions, documents, values
from edgeproof.graph.claims import lookup
from edgeproof.graph.queue import jobs
from edgeproof.services.entities.vocabulary import noise_filter
from edgeproof.services.extract import extraction
from edgeproof.services.review import references
from edgeproof.services.runtime import tasks
from edgeproof.services.runtime.ledger import gateway
from edgeproof.services.runtime.project import Project

StoredScore = dict[str, Any]
"""A score as the JSON in which it is kept: the run's triples, the matches at each level, and how they were made."""
_ABOUT_RUN = ("run", "model", "passes", "malformed_rate", "tokens", "cost")


@loaded_once
def _entailment(device: str) -> Entailment:
    return Entailment(load_encoder(device))


def _of_run(project: Project, job_id: str, passes: Sequence[str], unfiltered: bool) -> tuple[list[Item], StoredScore]:
    """Return an extraction's triples, each once for each document, and a description of the run.

    People's edits are left out, since they are not the model's work.
    """
    if (job := jobs.get(project.graph, job_id)).kind != "extract" or not job.stored:
        raise InputError(f"Job {job_id} is not an extraction that has ended.")
    reports = [report for report in extraction.passes(project, job_id) if not passes or report.name in passes]
    if unknown := set(passes) - {report.name for report in reports}:
        raise InputError(f"Job {job_id} has no pass {min(unknown)}.")
    found: dict[tuple[str, str], Item] = {}
    model = None
    for one in candidates.of_job(project.graph, job_id):
        claim, model = one.claim, one.model
        if (not passes or one.pass_name in passes) and (unfiltered or one.rejected is None):
            item = Item(claim.subject, claim.predicate, claim.object, claim.negated, one.document, one.passage)
            found.setdefault((one.document, claim.id), item)
    return list(found.values()), {
        "run": f"{job_id}{', unfiltered' * unfiltered}",
        "model": model,
        "passes": [report.name for report in reports],
        "malformed_rate": sum(r.malformed for r in reports) / (sum(r.replies for r in reports) or 1),
        "tokens": sum(report.tokens for report in reports),
        "cost": sum(report.cost for report in reports),
    }


def _of_score(project: Project, scoring_id: str, reference: str) -> tuple[list[Item], StoredScore]:
    """Return the triples of an earlier score and its description of their run.

    Scores of one run against versions of one reference share their audit, so no finding has to be made twice.
    """
    record = load(project, scoring_id)
    about = {key: record[key] for key in _ABOUT_RUN if key in record}
    shared = {"audit": audit_of(record)} if record["reference"] == reference else {}
    return [Item(**fields) for fields in record["items"]], about | shared


def begin(
    project: Project,
    uploads: Sequence[Upload],
    reference: str,
    how: models.Matching,
    run: tuple[str, Sequence[str], bool] | None,
) -> models.Job:
    """Start a job that scores triple files, an extraction or the run of an earlier score against a reference."""
    if bool(uploads) == bool(run):
        raise InputError("Give either triple files, or an extraction job or a score, to score.")
    if how == "panel" and not project.settings.llm:
        raise InputError("A panel needs chat models in EDGEPROOF_LLM.")
    version = references.load(project, reference)
    about: StoredScore
    if not run:
        items, about = references.read_items(uploads), {"run": base_name(uploads[0][0])}
    elif jobs.get(project.graph, run[0]).kind != "score":
        items, about = _of_run(project, *run)
    elif run[1] or run[2]:
        raise InputError(f"Score {run[0]} is repeated on the same triples. To choose others, give its extraction job.")
    else:
        items, about = _of_score(project, run[0], version.name)
    about |= {"reference": version.name, "reference_version": version.number, "matching": how}
    about |= {"panel": project.settings.llm} if how == "panel" else {}
    return tasks.begin(project, "score", about | {"items": list(map(references.stored, items))})


def _under_one_name(project: Project, items: Sequence[Item]) -> dict[str, str]:
    """Return the id of the stored document that each name means, since one may use a DOI and another a PMCID."""
    known = documents.resolve(project.graph, {item.document for item in items if item.document})
    return {name: source.documents[0].id for name, source in known.items() if len(source.documents) == 1}


def prepared(project: Project, record: StoredScore) -> tuple[list[Item], list[Item], Matcher]:
    """Return the run, the reference and the matcher, as they were when the run was scored."""
    version = references.load(project, record["reference"], record["reference_version"])
    run, reference = (
        [replace(item, document=record["documents"].get(item.document, item.document)) for item in items]
        for items in ([Item(**fields) for fields in record["items"]], version.items)
    )
    by_document = record.get("by_document", all(item.document for item in (*run, *reference)))
    return run, reference, Matcher(Schema(**record["schema"]), version.synonyms, by_document)


def score(project: Project, job_id: str, options: StoredScore) -> None:
    """Match a run against its reference, suggest a category for each false positive, and store both."""
    version, schema = references.load(project, options["reference"], options["reference_version"]), project.schema()
    named = _under_one_name(project, [*(Item(**fields) for fields in options["items"]), *version.items])
    record = options | {"documents": named, "schema": schema.model_dump(exclude_defaults=True)}
    # A gap that an audit added may have no document, and must not change how the rest is matched.
    given, _ = references.lineage(project, version)
    record["by_document"] = all(
        [*(one.get("document") for one in options["items"]), *(i.document for i in given.items)]
    )
    run, reference, matcher = prepared(project, record)
    ballots: list[list[bool]] = []

    def same(first: Item, second: Item, level: Level) -> bool:
        if record["matching"] == "semantic":
            return equivalence.by_entailment(first, second, level, schema, _entailment(project.settings.device))
        ballots.append(equivalence.votes(first, second, level, schema, gateway(project, job_id), options["panel"]))
        return 2 * sum(ballots[-1]) > len(ballots[-1])

    def support(item: Item) -> float:
        return (
            _entailment(project.settings.device)
            .infer([(item.passage or "", equivalence.sentence(item, schema))])[0]
            .entailment
        )

    suggester, found = Suggester(reference, matcher, noise_filter(project), support), {}
    for level in get_args(Level):
        matches = matcher.strict(run, reference, level)
        for number, at in matcher.near(run, reference, level) if record["matching"] in ("semantic", "panel") else ():
            if same(run[number], reference[at], level):
                matches[number].append(at)
        wrong = (number for number, at in enumerate(matching.assigned(matches)) if at < 0)
        found[level] = {
            "matches": matches,
            "suggestions": {number: asdict(suggester.suggest(run[number], bool(matches[number]))) for number in wrong},
        }
    agreement = sum(len(set(votes)) == 1 for votes in ballots) / len(ballots) if ballots else None
    about = {"id": job_id, "at": datetime.now(UTC).isoformat(), "agreement": agreement}
    values.put(project.graph, f"scoring/{job_id}", record | found | about)


def load(project: Project, scoring_id: str) -> StoredScore:
    if not (record := values.get(project.graph, f"scoring/{scoring_id}")):
        raise NotFoundError(f"There is no score {scoring_id}. `edgeproof compare` lists them.")
    return dict(record)


def audit_of(record: StoredScore) -> str:
    """Return the id under which the findings on a score are kept: its own, or that of the score that it repeats."""
    return str(record.get("audit", record["id"]))


def confirmed(project: Project, record: StoredScore) -> dict[int, models.Finding]:
    """Return the confirmed findings that stand on a score's triples, by the triple's number and in that order."""
    decided = decisions.standing_under(project.graph, "audit", f"{audit_of(record)}/")
    found = {int(target.partition("/")[2]): models.Finding(**one.value) for target, one in decided.items()}
    return {number: found[number] for number in sorted(found) if found[number].status == "confirmed"}


def is_gap(finding: models.Finding) -> bool:
    """Say whether a finding adds its triple to the reference. With synonyms, it says that the triple is there."""
    return finding.category == "reference_gap" and not finding.synonyms


def synonyms_in(findings: Iterable[models.Finding]) -> dict[str, str]:
    return {name: meant for one in findings for name, meant in one.synonyms.items()}


def _shaped_reference(project: Project, record: StoredScore) -> bool:
    """Say whether the reference that a run was scored against had been changed by an audit of that same run."""
    version = references.load(project, record["reference"], record["reference_version"])
    base, audits = references.lineage(project, version)
    if (set(base.items), base.synonyms) == (set(version.items), version.synonyms):
        return False

    def is_same(other: StoredScore) -> bool:
        # An extraction's run is named by its job, and its passes are all the same run.
        jobs_ = {one["run"].partition(",")[0] if "passes" in one else one["id"] for one in (record, other)}
        runs = ([Item(**fields) for fields in one["items"]] for one in (record, other))
        return len(jobs_) == 1 or matching.same_run(*runs)

    return any(is_same(load(project, audited)) for audited in audits)


def _figures(project: Project, record: StoredScore) -> Iterator[models.Figure]:
    """Yield precision, recall and F1 for each level and way of counting, with and without the audit's findings."""
    run, reference, matcher = prepared(project, record)
    against, shaped = (
        f"reference {record['reference']}@{record['reference_version']}",
        _shaped_reference(project, record),
    )
    if record["matching"] == "text2kgbench":
        regime = f"triple, Text2KGBench rule (mean over sentences, other relations dropped), {against}"
        yield models.Figure(
            regime=regime + ", upper bound" * shaped,
            level="triple",
            counting="per sentence",
            upper_bound=shaped,
            **matching.text2kgbench(run, reference),
        )
        return
    how = {"semantic": "semantic (local judge)", "panel": f"semantic ({' + '.join(record.get('panel', ()))})"}
    rule = f"{how.get(record['matching'], 'strict')}{', by document' * matcher.by_document}"
    findings = confirmed(project, record)
    audited = matcher.with_synonyms(synonyms_in(findings.values()))
    for level in get_args(Level):
        plain = record[level]["matches"]
        renamed = plain if audited == matcher else audited.rematched(run, reference, level, plain)
        unmatched = {n: one for n, one in findings.items() if not renamed[n]}
        noise = {n for n, one in unmatched.items() if one.category == "noise_entity"}
        gaps = {n: audited.key(run[n], level) for n, one in unmatched.items() if is_gap(one)}
        revised = bool(gaps) or any(new and not old for new, old in zip(renamed, plain, strict=True))
        for counting, filtered, reclassified in product(get_args(Counting), {False, bool(noise)}, {False, revised}):
            changes = ["noise-filtered"] * filtered + ["gaps-reclassified"] * reclassified
            matches, used, added = (renamed, audited, gaps) if reclassified else (plain, matcher, {})
            bound, expected = shaped or bool(changes), len(used.distinct(reference, level))
            yield models.Figure(
                regime=", ".join([level, counting, rule, *changes, against, *["upper bound"] * bound]),
                level=level,
                counting=counting,
                upper_bound=bound,
                **matching.figures(matches, expected, counting, noise if filtered else (), added),
            )


def shown(project: Project, record: StoredScore) -> models.Scoring:
    return models.Scoring(
        id=record["id"],
        run=record["run"],
        reference=record["reference"],
        reference_version=record["reference_version"],
        matching=record["matching"],
        agreement=record["agreement"],
        at=record["at"],
        model=record.get("model"),
        malformed_rate=record.get("malformed_rate"),
        tokens=record.get("tokens"),
        cost=record.get("cost"),
        passes=record.get("passes", []),
        figures=list(_figures(project, record)),
    )


def listed(project: Project) -> list[models.Scoring]:
    records = sorted(values.under(project.graph, "scoring/").values(), key=lambda record: record["at"], reverse=True)
    return [shown(project, record) for record in records[:50]]


def missed(project: Project, scoring_id: str) -> list[models.Missed]:
    """Return the reference's triples that the run lacks.

    If the claim is stored without support from that document, its id and grade are given, as the grade may be too
    low.
    """
    record = load(project, scoring_id)
    _, reference, matcher = prepared(project, record)
    found = {at for matches in record["triple"]["matches"] for at in matches}
    items = [reference[at] for at in matcher.distinct(reference, "triple") if at not in found]
    ids = [Claim(i.subject, i.predicate, i.object, i.negated, None, i.subject_id, i.object_id).id for i in items]
    heard = {
        claim.id: (claim, {one.source for one in attestations if one.stance == "supports"})
        for claim, attestations in lookup.with_attestations(project.graph, ids)
    }
    result = [models.Missed(**asdict(item)) for item in items]
    for one, claim_id in zip(result, ids, strict=True):
        claim, sources = heard.get(claim_id, (None, set()))
        if claim and one.document and one.document not in sources:
            one.claim_id, one.evidence_grade = claim.id, claim.assessment.evidence_grade if claim.assessment else None
    return result
