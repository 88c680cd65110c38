from contextlib import closing

from edgeproof.graph import provenance
from edgeproof.graph.migrations import purge
from edgeproof.services.runtime.project import open_project
from edgeproof.services.settings import Settings
from edgeproof.services.transfer.archives import restore
from tests.claims import triple


def test_an_import_is_linked_only_if_the_exported_project_was(stack, bare_server, theirs, tmp_path):
    stack.write(triple("purslane", "decreases", "thirst", source="SOR-1", passage="Purslane reduced thirst."))
    stack.settle()
    linked = stack.client.link_provenance()
    assert linked["EDGEPROOF_RESTS_ON"]
    stack.client.export_project(tmp_path / "linked.jsonl")
    assert stack.client.unlink_provenance() == linked
    stack.client.export_project(tmp_path / "plain.jsonl")

    (uri, password), redis_url = bare_server, stack.home.read("plan")["environment"]["REDIS_URL"]
    for name, expected in (("linked.jsonl", linked), ("plain.jsonl", dict.fromkeys(linked, 0))):
        project = open_project(Settings(neo4j_uri=uri, neo4j_password=password, redis_url=redis_url))
        with closing(project.graph), (tmp_path / name).open("rb") as file:
            try:
                restore(project, name, file)
                assert provenance.counts(project.graph) == expected
                assert provenance.is_on(project.graph) == any(expected.values())
            finally:
                purge(project.graph)
