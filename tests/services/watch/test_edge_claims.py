"""Reading an edge as a claim, and what is written back on it. No server is needed."""

from dataclasses import replace

import pytest

from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import affirmed, wording
from edgeproof.graph.watch.registry import Watch
from edgeproof.graph.watch.user_edges import WROTE, Edge, Mark, changes
from edgeproof.services.watch.edge_claims import attestation_of
from edgeproof.services.watch.states import latency

GRAPHITI = Watch("RELATES_TO", predicate="name", claim="fact")


def edge(optional=None, **fields):
    return Edge(7, (1, 2), (("name", "Runa"), ("name", "Skarv")), fields, ["1>2"], {}, optional or {}, False)


def claim(watch, **fields):
    return attestation_of(watch, edge(**fields), Schema()).claim


def test_an_edge_read_by_its_type_has_the_id_that_the_first_release_gave_it():
    assert claim(Watch("FOUNDED")).id == "2d3f1fbec1d38b0a2ea24919434f085d"


def test_parallel_edges_differ_by_their_predicate_and_by_their_sentence():
    by_name = replace(GRAPHITI, claim=None)
    assert affirmed(claim(by_name, name="FOUNDED"), Schema()) == "Runa founded Skarv."
    found = [claim(by_name, name="FOUNDED"), claim(by_name, name="SOLD")]
    found += [claim(GRAPHITI, name="FOUNDED", fact=f"Runa founded Skarv in {year}.") for year in (1989, 2004)]
    assert len({one.id for one in found}) == 4
    assert len({one.topic({}) for one in found[1:]}) == 3


def test_a_sentence_is_the_whole_claim():
    found = claim(GRAPHITI, name="LOWERS", fact="Runa never {sold}<SEP>Skarv.", negated=True, comparator="Teo")
    assert (affirmed(found, Schema()), found.negated, found.comparator) == ("Runa never {sold} Skarv.", False, None)
    assert wording(found, Schema()).split() == ["never", "{sold}", "."]


@pytest.mark.parametrize("watch", [GRAPHITI, replace(GRAPHITI, passage="fact")])
def test_a_sentence_and_a_copy_of_it_are_no_passage(watch):
    stated = attestation_of(watch, edge(fact="Runa sold Skarv.", passage="runa  sold Skarv"), Schema())
    assert (stated.passage, stated.is_evidence) == (None, False)


def test_another_passage_is_evidence_for_a_sentence():
    quoted = edge(fact="Runa sold Skarv.", passage="In May, Runa sold Skarv.")
    assert attestation_of(GRAPHITI, quoted, Schema()).passage == "In May, Runa sold Skarv."


def test_without_its_property_a_generic_edge_waits_and_another_is_read_by_its_type():
    assert attestation_of(GRAPHITI, edge(name=" "), Schema()) is None
    assert claim(replace(GRAPHITI, type="FOUNDED")).predicate == "FOUNDED"


def test_a_number_that_does_not_fit_is_not_read():
    watch = Watch("lowers")
    stated = attestation_of(watch, edge(p_value="tiny", intervention_total=[1, 2], se=-1, participants=30), Schema())
    assert (stated.facts.participants, stated.facts.p_value) == (30, None)


@pytest.mark.parametrize("mark", [None, Mark(["1>2"], None)])
def test_an_optional_property_is_blanked_only_where_we_wrote_it(mark):
    found = changes(edge({"effect_estimate": False, "effect_unit": True}), mark, without_effects=False)
    assert {name: value for name, value in found.items() if name.startswith(("effect", WROTE))} == {
        "effect_unit": None,
        WROTE: None,
    }


def test_a_database_with_scattered_ids_is_promised_a_scan_and_no_fixed_time():
    assert ("scan" in latency(True, 2), "0.25" in latency(True, 2), "0.25" in latency(False, 2)) == (True, False, True)
