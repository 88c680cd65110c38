"""Extraction jobs. One piece of work is one pass over one document."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.schema import DOMAINS, Schema, shipped
from edgeproof.core.extraction import prompts
from edgeproof.core.extraction.candidates import candidate
from edgeproof.core.extraction.chunks import Chunk, chunks, text_of
from edgeproof.core.extraction.passes import ChunkReading, Extractor, Pass
from edgeproof.core.formats.rows.records import Rejection
from edgeproof.graph import candidates, documents, studies, values
from edgeproof.graph.candidates import CandidateRecord
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.work import Move, WorkFields
from edgeproof.services.entities.vocabulary import noise_filter
from edgeproof.services.extract import chat_models, from_results, mentions
from edgeproof.services.extract.from_results import RESULTS
from edgeproof.services.ingest import library
from edgeproof.services.runtime.intake import Intake
from edgeproof.services.runtime.jobs.progress import report
from edgeproof.services.runtime.project import Project
from edgeproof.services.settings import LOCAL_MODEL
from edgeproof.services.validate import tuning
from edgeproof.services.validate.readings import read_if_due

READ_A_SECOND = 10_000
"""Characters, by the local reader on two cores."""
CHARACTERS_A_TOKEN = 4
LOCAL_TOKENS_A_SECOND = {"input": 30, "output": 8}
"""The local model on two cores. It reads the instructions once, and each chunk anew."""


def _schema(project: Project, name: str) -> Schema:
    if name in DOMAINS:
        return shipped(name)
    if (stored := values.get(project.graph, f"schema/{name}")) is None:
        raise InputError(f"There is no schema called {name}. Use {' or '.join(DOMAINS)}, or add yours first.")
    return Schema.model_validate(stored)


def _chunks(document: Document, pass_: Pass, request: models.Extraction) -> list[Chunk]:
    # Ollama is given a context of 4,096 tokens, which must hold the instructions and the reply too.
    longest = 6000 if (request.model or "").startswith("ollama:") else 24_000
    return chunks(document, pass_.unit, request.sections, longest)


def _prompt(schema: Schema, request: models.Extraction) -> prompts.Prompt:
    return prompts.Prompt(schema, request.reply_format, brief=request.model == LOCAL_MODEL)


def _plan(project: Project, request: models.Extraction) -> tuple[models.Extraction, Schema, list[Document]]:
    """Return the request with its passes and model filled in, its schema, and its documents that are not retracted."""
    name = "diet" if request.schema_name == "biomedical" else request.schema_name
    passes = list(dict.fromkeys(request.passes))
    asks_for_chat = request.model or "passes" in request.model_fields_set or request.reply_format != "json"
    if name == "diet" and not (asks_for_chat or project.settings.llm):
        passes = [RESULTS]
    model = None if passes == [RESULTS] else chat_models.allowed(project, request.model)
    request = request.model_copy(update={"model": model, "passes": passes, "schema_name": name})
    found = library.all_named(project, request.documents)
    return request, _schema(project, request.schema_name), documents.without_retracted(project.graph, found)


def estimate(project: Project, request: models.Extraction) -> models.Estimate:
    """Return the calls, tokens, cost and time that an extraction would take.

    Replies that are already cached are counted too, so a repeated run costs less than its estimate.
    """
    request, schema, found = _plan(project, request)
    if not request.model:
        records = studies.get(project.graph, found)
        seconds = sum(len(one.text) for one in found if not records[one.key].reader) // READ_A_SECOND
        return models.Estimate(model=None, local=True, documents=len(found), calls=0, tokens=0, cost=0, seconds=seconds)
    instructions = sum(len(text) for _, text in _prompt(schema, request).messages("")) // CHARACTERS_A_TOKEN
    calls = text = 0
    for pass_ in (Pass.named(name) for name in request.passes if name != RESULTS):
        rounds = 2 if pass_.follow_up else 1
        sizes = [len(text_of(d, chunk)) for d in found for chunk in _chunks(d, pass_, request)]
        calls, text = calls + rounds * len(sizes), text + rounds * sum(sizes) // CHARACTERS_A_TOKEN
    read, written = text + calls * instructions, 60 * calls + text
    price_in, price_out = project.settings.llm_prices.get(request.model or "", (None, None))
    local = request.model == LOCAL_MODEL
    return models.Estimate(
        model=request.model,
        local=local,
        documents=len(found),
        calls=calls,
        tokens=read + written,
        cost=0
        if local
        else None
        if price_in is None
        else round((read * price_in + written * (price_out or 0)) / 1e6, 4),
        seconds=text // LOCAL_TOKENS_A_SECOND["input"] + written // LOCAL_TOKENS_A_SECOND["output"] if local else None,
    )


def begin(project: Project, request: models.Extraction) -> models.Job:
    """Start an extraction job, with one task for each document and pass."""
    request, schema, found = _plan(project, request)
    passes = [name for name in request.passes if name == RESULTS or Pass.named(name)]
    if request.schema_name in DOMAINS:
        tuning.learn_phrases(project, schema)
    with Intake(project, "extract", budget=request.budget) as intake:
        options = {"request": request.model_dump(exclude={"documents"}), "schema": schema.model_dump()}
        jobs.update(project.graph, intake.id, {"options": json.dumps(options)})
        intake.given([one.id for one in found])
        # All are read before any claim is made. A judge would otherwise read the same papers at the same time.
        intake.readings(found if RESULTS in passes else ())
        for document in found:
            for name in passes:
                task: WorkFields = {"document_key": document.key, "file": document.id, "pass_name": name}
                task |= {"kind": "extract", "lane": "task"}
                if name == RESULTS:  # Its row was counted with the reading.
                    intake.batch(task, name=f"{RESULTS}-{document.key}")
                else:
                    intake.batch(task | {"rows": 1})
    return report(project, intake.id)


def begin_on_added(project: Project, lease: work.Lease) -> None:
    """Start reading the documents that a job has stored into claims, in the name of whoever sent them."""
    job = jobs.get(project.graph, lease.batch.job)
    if keys := library.documents_of(project, job.id):
        reading = begin(replace(project, caller=job.who), models.Extraction(documents=keys, passes=[RESULTS]))
        jobs.update(project.graph, job.id, {"next_job": reading.id})
    work.finish(project.graph, lease.token, [Move(lease.batch.id)])


def _from_results(project: Project, lease: work.Lease) -> None:
    """Store the claims that one document's results state."""
    batch, schema = lease.batch, project.schema()
    read_if_due(project.graph, stored := documents.load(project.graph, [batch.document_key]))

    def commit(transaction: Transaction) -> None:
        studies.lock(transaction)  # A correction made meanwhile would miss these claims.
        if work.still_held(transaction, lease.token, lease.ids):
            found = [one for document in stored for one in from_results.found_in(transaction, document, batch.job)]
            candidates.save(transaction, found)
            ids = mentions.settle(transaction, [one.mention for one in found], schema, "bulk", batch.job)
            for document in stored:
                if from_results.left_behind(transaction, document):
                    ids += from_results.refresh(transaction, document, schema, "bulk", batch.job)
            work.move(transaction, [Move(batch.id, None, jobs.queued(sorted(set(ids))))])

    project.graph.transact(commit)
    project.wake("bulk")


def extract(project: Project, lease: work.Lease) -> None:
    """Run one pass over one document, and store the triples and claims that it finds.

    Replies are cached as they come, so work that is taken up again pays only for what is left.
    """
    batch, graph = lease.batch, project.graph
    if batch.pass_name == RESULTS:
        return _from_results(project, lease)
    options = json.loads(jobs.get(graph, batch.job).options)
    request, schema = models.Extraction(documents=[""], **options["request"]), Schema(**options["schema"])
    pass_, model = Pass.named(batch.pass_name), request.model or ""
    extractor = Extractor(chat_models.ready(project, model, batch.job), model, _prompt(schema, request))
    still_held = partial(work.still_held, token=lease.token, ids=lease.ids)
    readings: list[ChunkReading] = []
    found: list[CandidateRecord] = []
    refused: list[Rejection] = []
    for document in documents.load(graph, [batch.document_key]):
        for chunk in _chunks(document, pass_, request):
            if not graph.transact(still_held):
                return
            readings += extractor.read(document, chunk, pass_.follow_up)
        noise = noise_filter(project)
        for reading in readings:
            tokens = reading.usage.input_tokens + reading.usage.output_tokens
            run = mentions.Run(batch.pass_name, batch.job, model, prompts.VERSION, tokens)
            made = (candidate(triple, document, reading.chunk, schema, noise) for triple in reading.triples)
            found += [mentions.record(one, document, run) for one in made]
        refused = list(_unread(document, readings))
    counts: WorkFields = {
        "loaded": 1,
        "rejected": len(refused),
        "replies": sum(reading.replies for reading in readings),
        "malformed": sum(reading.malformed for reading in readings),
        "input_tokens": sum(reading.usage.input_tokens for reading in readings),
        "output_tokens": sum(reading.usage.output_tokens for reading in readings),
        "cost": sum(reading.usage.cost for reading in readings),
    }
    project_schema = project.schema()

    def commit(transaction: Transaction) -> None:
        if still_held(transaction):
            candidates.save(transaction, found)
            ids = mentions.settle(transaction, [one.mention for one in found], project_schema, "bulk", batch.job)
            jobs.reject(transaction, batch.id, refused)
            work.move(transaction, [Move(batch.id, None, counts | jobs.queued(ids))])

    graph.transact(commit)
    project.wake("bulk")


def _unread(document: Document, readings: Sequence[ChunkReading]) -> Iterator[Rejection]:
    """Yield a rejection for each chunk that the model gave no usable reply to."""
    for number, reading in enumerate(readings, 1):
        if reading.failure:
            start, end = reading.chunk[0].start, reading.chunk[-1].end
            reason = f"chunk {number} of {len(readings)} (characters {start} to {end}) was not read: {reading.failure}"
            yield Rejection(document.id, None, reason, document.text[start:end])


def passes(project: Project, job_id: str) -> list[models.PassReport]:
    """Return what each pass of a run found, what only it found, and what it cost."""
    jobs.get(project.graph, job_id)
    found, batches = candidates.of_job(project.graph, job_id), jobs.batches(project.graph, job_id)
    kept: dict[str, set[str]] = {batch.pass_name: set() for batch in batches if batch.pass_name}
    for one in found:
        kept[one.pass_name].update(filter(None, [one.claim_id]))

    def summary(name: str) -> models.PassReport:
        ran = [batch for batch in batches if batch.pass_name == name]
        own = [one for one in found if one.pass_name == name]
        return models.PassReport(
            name=name,
            triples=len(own),
            rejected=sum(one.rejected is not None for one in own),
            claims=len(kept[name]),
            only_here=len(kept[name].difference(*(ids for other, ids in kept.items() if other != name))),
            replies=sum(batch.replies for batch in ran),
            malformed=sum(batch.malformed for batch in ran),
            unusable=sum(batch.rejected for batch in ran),
            tokens=sum(batch.input_tokens + batch.output_tokens for batch in ran),
            cost=sum(batch.cost for batch in ran),
        )

    return list(map(summary, kept))
