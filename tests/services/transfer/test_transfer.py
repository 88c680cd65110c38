import csv
import io
import tarfile

import openpyxl
import pyoxigraph
import pytest
from langchain_core.documents import Document
from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship

from edgeproof.client import frame
from edgeproof.client.langchain import SupportedClaims, validate_graph_documents
from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.core.formats.rows.triples import read_triples
from tests import stacks
from tests.claims import edges, triple

FORMULA = '=HYPERLINK("x") oil'
ROWS = [
    triple(FORMULA, "treats", "warts", negated=True, source=f"PMID:{n}", passage=f"It did not | treat warts ({n}).")
    for n in (11, 12)
]


@pytest.fixture(scope="module")
def exported(stack, tmp_path_factory):
    stack.write(*ROWS, triple("tar", "treats", "warts"))
    folder = tmp_path_factory.mktemp("exports")
    for format_, name in (("csv", "a.csv"), ("xlsx", "a.xlsx"), ("kgx", "a.tar.gz"), ("rdf", "a.ttl")):
        stack.client.export(folder / name, format_)
    return folder


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_table_reads_back_with_its_negation_and_both_sources(exported, name):
    with (exported / name).open("rb") as file:
        rows = [TripleRow(**record.fields) for record in read_triples([(name, file)])]
    ours = sorted((row.source, row.claim) for row in rows if row.subject == FORMULA)
    assert ours == [(row["source"], TripleRow(**row).claim) for row in ROWS]


def test_kgx_reads_back_with_its_names_as_they_were(exported):
    with (exported / "a.tar.gz").open("rb") as file:
        assert FORMULA in {record.fields["subject"] for record in read_triples([("a.tar.gz", file)])}


def test_no_cell_is_a_formula(stack, exported):
    printed = stack.run("query", "RETURN '=1+1' AS text, -1.5 AS number", "--format", "csv").stdout
    assert printed == "text,number\n'=1+1,-1.5\n"
    cells = [cell for row in openpyxl.load_workbook(exported / "a.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value == FORMULA} == {"s"}
    assert f"'{FORMULA}" in [row["subject"] for row in csv.DictReader((exported / "a.csv").open(encoding="utf-8-sig"))]


def test_kgx_has_biolinks_slots(exported):
    with tarfile.open(exported / "a.tar.gz") as archive:
        nodes, found = (
            list(csv.DictReader(io.TextIOWrapper(archive.extractfile(name)), delimiter="\t", quoting=csv.QUOTE_NONE))
            for name in ("nodes.tsv", "edges.tsv")
        )
    assert f"'{FORMULA}" in [node["name"] for node in nodes]
    names = {node["id"]: node["name"].removeprefix("'") for node in nodes}
    by_subject = {names[edge["subject"]]: edge for edge in found if names[edge["object"]] == "warts"}
    assert [
        (by_subject[name]["negated"], by_subject[name]["publications"].count("PMID:")) for name in (FORMULA, "tar")
    ] == [("True", 2), ("", 0)]
    assert by_subject["tar"]["predicate"] == "biolink:treats_or_applied_or_studied_to_treat"
    assert by_subject[FORMULA]["supporting_text"].count("|") == 1


def test_rdf_leads_from_a_claim_to_its_sources(exported):
    (store := pyoxigraph.Store()).load(path=exported / "a.ttl", format=pyoxigraph.RdfFormat.TURTLE)
    found = store.query(
        """PREFIX prov: <http://www.w3.org/ns/prov#> SELECT DISTINCT ?source {
        ?claim <urn:edgeproof:term:negated> true ; prov:wasDerivedFrom/prov:wasQuotedFrom ?source ;
          <http://www.w3.org/1999/02/22-rdf-syntax-ns#object>/<http://www.w3.org/2000/01/rdf-schema#label> "warts" }"""
    )
    assert {row["source"].value for row in found} >= {f"https://pubmed.ncbi.nlm.nih.gov/{n}" for n in (11, 12)}


def test_langchains_graphs_are_validated_and_only_supported_claims_are_retrieved(stack):
    ada, towns = Node(id="Ada Quill", type="Person"), [Node(id=name, type="City") for name in ("Turku", "Lima")]
    source = Document("Ada Quill was born in Turku.", metadata={"source": "quill.txt"})
    graph = GraphDocument(
        nodes=[ada, *towns],
        relationships=[Relationship(source=ada, target=t, type="BORN_IN") for t in towns],
        source=source,
    )
    (validated,) = validate_graph_documents(stack.client, [graph])
    assert [(one.target.id, one.properties["verdict"]) for one in validated.relationships] == [("Turku", "supported")]
    assert [edge["object"] for edge in edges(stack, "Ada Quill")] == ["Turku"]
    (found,) = SupportedClaims(client=stack.client).invoke('Where was "Quill" (born)? AND ~*')
    assert found.metadata["citations"][0]["quote"] == source.page_content
    assert sorted(frame(stack.client.claims(subject="Ada Quill"))["object"]) == ["Lima", "Turku"]


def test_an_import_changes_nothing_unless_the_file_is_whole_and_the_project_empty(stack, exported):
    stack.run("export", file := exported / "project.jsonl")
    assert "not empty" in stack.run("import", file, status=1).stderr
    assert "edgeproof import" in stack.run("ingest", file, status=1).stderr
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:-1]))
    assert "cut short" in stack.run("import", file, status=1).stderr


def everything(stack):
    claims = [stack.client.claim(claim.claim_id) for claim in stack.client.claims()]
    found = stack.cypher(
        "MATCH (a:EdgeproofEntity)-[r]->(b) RETURN a, type(r), r {.*, verdict_at: r.verdict_at.epochMillis} AS r, b ORDER BY r.claim_id"
    )
    return claims, found, list(stack.client.documents()), stack.client.references(), stack.client.model_cards()


@pytest.mark.slow
def test_a_whole_project_survives_export_and_import(stack, exported, tmp_path):
    stack.run("demo")
    stack.run("merge", "oatmeal", "porridge")
    stack.run("review", next(stack.client.claims(subject="green tea")).claim_id, "supported")
    stack.client.add_reference("warts", [stacks.write_rows(tmp_path / "gold.jsonl", ROWS)])
    stack.settle()
    stack.run("export", tmp_path / "project.jsonl")
    with stacks.running(tmp_path / "home") as other:
        other.run("import", tmp_path / "project.jsonl")
        assert everything(other) == everything(stack)
        assert other.write(triple("porridge", "decreases", "LDL cholesterol"))[0].verdict == "supported"
