"""A project on a real Neo4j with no processes, whose work a test does step by step."""

from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.graph import documents, snapshots
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.migrations import migrate
from edgeproof.graph.queue import work
from edgeproof.graph.records.attestations import stated_by_row
from edgeproof.services.runtime.project import Project
from edgeproof.services.settings import Settings
from edgeproof.services.validate import validation

TRIAL = {"predicate": "decreases", "design": "rct", "measure": "MD", "estimate": -2, "ci_low": -3, "ci_high": -1}


class Worker:
    def __init__(self, graph):
        migrate(graph)
        snapshots.make_possible(graph)
        self.graph, self.project = graph, Project(Settings.model_construct(), graph, graph, None, "test")
        self.validator = validation.Validator(self.project, GroundingModel())

    def add(self, *papers):
        self.graph.transact(lambda transaction: documents.store(transaction, papers, None))

    def state(self, *rows, **how):
        stated, schema = [stated_by_row(TripleRow(**row)) for row in rows], self.project.schema()
        self.graph.transact(lambda transaction: writes.store(transaction, stated, schema, writes.Write(**how)))
        return [one.claim_id for one in stated]

    def work(self, before_publishing=lambda: None, lane="bulk"):
        """Does one batch, and returns whether any work was due."""
        if (lease := work.lease(self.graph, lane, 500, 600)).items:
            self.validator.validate(lease, before_publishing)
        return bool(lease.items)

    def labels(self, ids):
        return [one.label for one in lookup.get(self.graph, ids)]


def trials(count, name="kelp"):
    return [TRIAL | {"subject": f"{name}{n}", "object": "weight", "source": f"{name}-{n}"} for n in range(count)]
