"""Who started a job and with what, as it is recorded and as it is told."""

from collections.abc import Sequence

from edgeproof.graph.records.work import JobFields, JobRecord
from edgeproof.services.runtime.project import Project

INPUTS_KEPT = 20
NAMES_TOLD = 3
_ACTIONS = {
    "add": ("added", "documents"),
    "ingest": ("loaded", "triples"),
    "check": ("checked", "triples"),
    "bench": ("checked", "triples"),
    "unload": ("undid the loading of", "triples"),
    "write": ("wrote", "claims"),
    "read": ("read", "papers"),
    "extract": ("extracted claims from", "papers"),
    "correct": ("corrected", "a paper"),
    "protocol": ("ran the protocol", ""),
    "unprotocol": ("removed the protocol", ""),
    "screen": ("screened a document for", ""),
    "judge": ("rated a domain of", ""),
    "second_reading": ("gave an agent's reading for", ""),
    "search": ("searched PubMed for the protocol", ""),
    "retract": ("retracted", "sources"),
    "remove": ("removed", "a source"),
    "revalidate": ("revalidated", "every claim"),
    "vocabulary": ("changed", "the synonyms"),
    "schema": ("changed", "the schema"),
    "calibrate": ("refitted", "the calibration"),
    "rescore": ("changed", "the network"),
    "train": ("trained", "the network"),
    "score": ("scored", "a run"),
    "resolve": ("compared", "the names"),
    "analyse": ("analysed", "the graph"),
    "upgrade": ("upgraded", "the project"),
}
"""For each kind of job, what was done, and to what if the job names nothing."""
_UNDOINGS = {"retract": "undid the retraction of", "correct": "undid a correction of"}


def origin(project: Project, inputs: Sequence[str] = (), undoes: bool = False) -> JobFields:
    """Return the fields that record who is starting a job, and the files, documents or sources that it is given."""
    return {"who": project.caller, "inputs": list(inputs[:INPUTS_KEPT]), "input_count": len(inputs), "undoes": undoes}


def listed(names: Sequence[str], count: int) -> str:
    """Return the first few of `count` names, and the number of the rest."""
    return ", ".join(names[:NAMES_TOLD]) + (f" and {count - NAMES_TOLD:,} more" if count > NAMES_TOLD else "")


def description(job: JobRecord) -> str:
    """Return a sentence that says who did what, such as "Robin retracted PMC1847683."."""
    action, thing = _ACTIONS.get(job.kind, ("started a job:", job.kind))
    said = f"{_UNDOINGS[job.kind] if job.undoes else action} {listed(job.inputs, job.input_count) or thing}."
    return f"{job.who} {said}" if job.who else said[0].upper() + said[1:]
