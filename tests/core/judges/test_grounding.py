from dataclasses import replace

import pytest

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema, parse_schema
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.conclusion import conclude
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.grounding.excerpts import whole_excerpt
from edgeproof.core.judges.grounding.model import ANSWERS, Answer, GroundingModel
from edgeproof.core.judges.grounding.questions import asked_of
from edgeproof.core.judges.grounding.reading import read_excerpt
from edgeproof.core.judges.grounding.wording import source_says
from edgeproof.core.judges.local import judge_locally
from edgeproof.core.text.edge_properties import stated_properties


@pytest.fixture
def judge(grounding):
    def run(edge, *texts, schema=Schema(), own=True, **properties):
        chunks = tuple(Document(f"c{n}", text) if isinstance(text, str) else text for n, text in enumerate(texts))
        claim = Claim(*edge.split("|")) if isinstance(edge, str) else edge
        claim = replace(claim, qualifiers=stated_properties(properties))
        evidence = Evidence(claim, chunks, chunks=frozenset(one.key for one in chunks if own))
        verdict = conclude(evidence, judge_locally(evidence, schema, grounding), "local", Calibration())
        stored = {one.id: one.text for one in chunks}
        for passage in (one.passage for one in verdict.attestations if one.passage):
            assert stored[passage.document][passage.start : passage.end] == passage.text
        return verdict

    return run


def outcome(verdict):
    return verdict.label, source_says(verdict.attestations)


def quote(verdict):
    return verdict.attestations[0].passage.text


STATED, FORMER, PLANNED = ("supported", "states"), ("refuted", "former"), ("unverified", "planned")
PLAN, ENDED = "Korvex plans to acquire Tilbury Glass next year.", "Ida Brandt was chief executive of Korvex until 2022."


@pytest.mark.parametrize(
    ("edge", "text", "expected"),
    [
        ("Tilbury Glass|ACQUIRED_BY|Korvex", "Korvex bought Tilbury Glass last year.", STATED),
        ("Tilbury Glass|ACQUIRED_BY|Korvex", PLAN, PLANNED),
        ("Korvex|ACQUIRED|Oslin", "Korvex agreed to buy Oslin. The deal cannot close before a review ends.", PLANNED),
        ("Korvex|ACQUIRED|Oslin", "Korvex agreed to buy Oslin. The deal was completed in May.", STATED),
        ("Ida Brandt|worksFor|Korvex", "Ida Brandt will join Korvex in the spring.", PLANNED),
        ("Ida Brandt|WORKS_FOR|Korvex", ENDED, FORMER),
        ("Korvex|CEO|Ida Brandt", ENDED, FORMER),
        ("Ida Brandt|WORKED_FOR|Korvex", ENDED, STATED),
        ("Ida Brandt|WORKS_FOR|Korvex", "Ida Brandt joined Korvex in 2015. She left the company in 2021.", FORMER),
        ("Tilbury Glass|ACQUIRED|Korvex", "Korvex acquired Tilbury Glass.", ("refuted", "reversed")),
        ("Korvex|PARTNERS_WITH|Oslin", "Korvex has no partnership with Oslin.", ("refuted", "negation")),
        ("Oslin|PARTNERS_WITH|Korvex", "Korvex is a long-standing partner of Oslin.", STATED),
        ("Korvex|SUPPLIES|Oslin", "Korvex and Oslin both had stands at the fair.", ("unverified", "co_mention")),
        ("Korvex|ACQUIRED|Oslin", "Korvex acquired Tilbury Glass.", ("unverified", "not_named")),
    ],
)
def test_a_text_is_read_for_direction_and_time(judge, edge, text, expected):
    assert outcome(judge(edge, text)) == expected


@pytest.mark.parametrize(
    ("edge", "text"),
    [
        ("Korvex|BASED_IN|Oslo", "Korvex makes pumps. The company is based in Oslo."),
        ("Ida Brandt|BORN_IN|Kiel", "Ida Brandt is an engineer. She likes to sail. She was born in Kiel."),
        ("Ida Brandt|FOUNDED|Korvex", "Ida Brandt is an engineer. In 2003 Brandt founded Korvex."),
        ("Korvex|ACQUIRED|Tilbury Glass", "Tilbury Glass makes bottles. Korvex bought it in 2019."),
        ("Nordic Pump Works|SUPPLIES|Oslin", "Nordic Pump Works (NPW) is growing. NPW supplies Oslin."),
        ("KORVEX SYSTEMS, INC.|OWNS|OSLIN", "Korvex owns Oslin."),
        ("Ida Brandt|birthDate|1971-06-09", "Ida Brandt was born on June 9th, 1971."),
        ("Kiel|LOCATED_IN|Germany", "Korvex opened a depot in Kiel, Germany."),
    ],
)
def test_an_end_is_found_as_a_reader_would_find_it(judge, edge, text):
    assert outcome(judge(edge, text)) == STATED


@pytest.mark.parametrize(
    ("edge", "stating", "near_misses"),
    [
        (
            "Eli Rusk|birthPlace|Bergen",
            "is a native of Bergen",
            [
                "lived in Bergen as an infant",
                "spent his childhood in Bergen",
                "has roots in Bergen",
                "grew up in Bergen",
            ],
        ),
        ("Eli Rusk|WORKS_FOR|Korvex", "is a welder on Korvex's staff", ["advises Korvex", "once applied to Korvex"]),
        ("Korvex|ACQUIRED|Oslin", "has taken Oslin over", ["invested in Oslin", "holds a tenth of Oslin's shares"]),
        ("Eli Rusk|GRADUATED_FROM|Oxford", "got his degree at Oxford", ["studied at Oxford for a year"]),
        ("Tavrosin|INHIBITS|QRK7", "potently blocks QRK7", ["binds to QRK7"]),
        ("Eli Rusk|DIRECTED|Dry Season", "is the director of Dry Season", ["stars in Dry Season"]),
        ("Korvex|HEADQUARTERED_IN|Kiel", "keeps its head office in Kiel", ["has a small workshop in Kiel"]),
    ],
)
def test_a_neighbouring_relation_does_not_state_an_edge(judge, edge, stating, near_misses):
    labels = [judge(edge, f"{edge.split('|')[0]} {words}.").label for words in (stating, *near_misses)]
    assert labels == ["supported"] + ["unverified"] * len(near_misses)


def test_the_reason_leaves_out_a_chunk_that_is_about_something_else(judge):
    verdict = judge("Korvex|BASED_IN|Oslo", "Korvex is based in Oslo.", "Korvex makes pumps.")
    assert ("c0" in verdict.reason, "c1" in verdict.reason) == (True, False)


def test_the_company_is_the_one_last_spoken_of(judge):
    text = "Korvex makes pumps. Oslin makes valves. The company is based in Oslo."
    assert [judge(f"{name}|BASED_IN|Oslo", text).label for name in ("Oslin", "Korvex")] == ["supported", "unverified"]


@pytest.mark.parametrize(
    ("edge", "sentence", "value"),
    [
        ("Korvex|FOUNDED_IN|2020", "Korvex was founded in 2015.", "2015"),
        ("Korvex|headquarteredIn|Bergen", "Korvex has its head office in Oslo and a depot in Bergen.", "Oslo"),
        ("Jon Aker|CEO_OF|Korvex", "The chief executive of Korvex is Ida Brandt.", "Ida Brandt"),
    ],
)
def test_another_value_refutes_on_the_sentence_that_gives_it(judge, edge, sentence, value):
    verdict = judge(edge, f"Pumps sold well in 2020, Korvex said. {sentence} Jon Aker likes its pumps.")
    assert (outcome(verdict), verdict.right_value) == (("refuted", "other_value"), value)
    assert quote(verdict).endswith(sentence)
    assert f"“{value}”" in verdict.reason


@pytest.mark.parametrize(
    ("edge", "text"),
    [
        ("Korvex|SUPPLIES|Oslin", "Korvex supplies Tilbury Glass."),
        ("Korvex|BASED_IN|Norway", "Korvex is based in Oslo."),
        ("Korvex|FOUNDED_IN|2015", "Korvex was founded in Oslo."),
        ("Ida Brandt|BORN_IN|Duchy of Holstein", "Ida Brandt was born in Kiel, in the Duchy of Holstein."),
        ("Ida Brandt|BORN_IN|Ottoman Empire", "Ida Brandt was born in Smyrna."),
        ("Ida Brandt|BORN_IN|Kiel", "Ida Brandt was born at Marien Hospital."),
        ("Korvex|BASED_IN|Hamburg", "Korvex is based in Altona, a borough of Hamburg."),
        ("Ida Brandt|birthDate|1971-06-09", "Ida Brandt was born in 1971."),
    ],
)
def test_a_value_that_can_stand_beside_the_edges_own_refutes_nothing(judge, edge, text):
    assert judge(edge, text).label != "refuted"


def test_the_schema_says_whether_a_predicate_has_one_value(judge):
    schema = parse_schema("predicates: {AUDITED_BY: {single_valued: true}, BASED_IN: {single_valued: false}}", "s")
    text = "Korvex is audited by Pell Partners. Korvex is based in Oslo."
    assert judge("Korvex|AUDITED_BY|Oslin", text, schema=schema).right_value == "Pell Partners"
    assert judge("Korvex|BASED_IN|Bergen", text, schema=schema).label == "unverified"


@pytest.mark.parametrize(
    ("edge", "earlier", "later"),
    [
        ("Ida Brandt|CEO_OF|Korvex", "Ida Brandt is the CEO of Korvex.", "Ida Brandt has resigned as CEO of Korvex."),
        ("Oslin|SUBSIDIARY_OF|Korvex", "Oslin is a subsidiary of Korvex.", "Korvex sold Oslin to Pell in 2023."),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_later_chunk_ends_a_fact_and_is_quoted(judge, edge, earlier, later, order):
    assert outcome(judge(edge, earlier)) == STATED
    verdict = judge(edge, *[earlier, later][::order])
    assert (outcome(verdict), quote(verdict)) == (FORMER, later)


def test_an_ending_is_found_among_many_chunks_that_state_the_fact(judge):
    chunks = [f"Ida Brandt, the CEO of Korvex, opened depot {n}." for n in range(12)]
    assert outcome(judge("Ida Brandt|CEO_OF|Korvex", *chunks, "Ida Brandt has resigned from Korvex.")) == FORMER
    by_surname = judge("Ida Brandt|CEO_OF|Korvex", *chunks, "Brandt has resigned from Korvex, Ida Brandt said.")
    assert (by_surname.label != "supported", source_says(by_surname.attestations)) == (True, "former")


def test_a_statement_written_after_an_ending_stands(judge):
    left = Document("a", "Ida Brandt has resigned as CEO of Korvex.", written="2019-02-01")
    back = Document("b", "Ida Brandt is the CEO of Korvex.", written="2023-05-01")
    assert outcome(judge("Ida Brandt|CEO_OF|Korvex", left, back)) == STATED


def test_a_sale_does_not_undo_a_purchase_and_a_purchase_fulfils_a_plan(judge):
    bought = "Korvex acquired Tilbury Glass in 2016."
    for other in (PLAN, "Korvex sold Tilbury Glass in 2023."):
        assert outcome(judge("Tilbury Glass|ACQUIRED_BY|Korvex", bought, other)) == STATED


def test_long_documents_that_were_searched_end_a_fact_too(judge):
    filler = " The market for pumps was quiet." * 150
    texts = [f"Ida Brandt is the CEO of Korvex, in town {n}.{filler}" for n in range(4)]
    assert judge("Ida Brandt|CEO_OF|Korvex", *texts, own=False).label == "supported"
    verdict = judge("Ida Brandt|CEO_OF|Korvex", *texts, f"{ENDED}{filler}", own=False)
    assert (verdict.label, quote(verdict)) == ("refuted", ENDED)


def test_another_value_on_long_pages_refutes_only_if_two_of_them_give_one(judge):
    filler = " The market for pumps was quiet." * 150
    others = [f"Korvex makes pump {n}.{filler}" for n in range(3)]
    giving = [f"Korvex was founded in 2015, {who} says.{filler}" for who in ("a paper", "the register")]
    labels = [judge("Korvex|FOUNDED_IN|2020", *others, *giving[:n], own=False).label for n in (1, 2)]
    assert labels == ["unverified", "refuted"]


@pytest.mark.parametrize(
    ("states", "doubt", "subject", "is_alone", "stance"),
    [
        (0.4, "co_mention", "Korvex", True, "supports"),
        (0.4, "co_mention", "Oslin", True, "neutral"),
        (0.4, "planned", "Korvex", True, "neutral"),
        (0.25, "co_mention", "Korvex", True, "neutral"),
        (0.55, "co_mention", "Oslin", True, "neutral"),
        (0.55, "co_mention", "Oslin", False, "supports"),
    ],
)
def test_a_doubtful_answer_supports_if_the_model_points_at_both_ends_or_pages_are_weighed_afterwards(
    states, doubt, subject, is_alone, stance
):
    text = "Korvex, a rival of Oslin, supplies Tilbury."

    class Doubtful(GroundingModel):
        def compute(self, question):
            probabilities = dict.fromkeys(ANSWERS, 0.0) | {"states": states, doubt: 1 - states}
            return Answer(probabilities, {"subject": text.index("Korvex"), "object": text.index("Tilbury")})

    asked = asked_of(Evidence(Claim(subject, "SUPPLIES", "Tilbury")), Schema())
    excerpt = whole_excerpt(asked.edge, Document("c", text))
    assert read_excerpt(asked, excerpt, Doubtful(), is_alone).stance == stance


def test_the_graphs_own_dates_end_or_postpone_an_edge(judge):
    edge, text = "Ida Brandt|CEO_OF|Korvex", "Ida Brandt is the CEO of Korvex."
    ended = judge(edge, text, invalid_at="2022-03-01T00:00:00Z")
    assert outcome(ended) == FORMER
    assert "2022-03-01" in ended.reason
    assert outcome(judge(edge, text, valid_at="2999-01-01")) == PLANNED
    assert outcome(judge(edge, text, invalid_at="2999-01-01")) == STATED


DEAL = "Korvex, founded in 1990, acquired Oslin in March 2021, for 48 million euros."


@pytest.mark.parametrize(
    ("properties", "wrong"),
    [
        ({"date": "2018-05-01", "price": "480 million euros"}, {"date": "March 2021", "price": "48 million euros"}),
        ({"date": "2021-03-15", "price": "€480m"}, {"price": "48 million euros"}),
        ({"year": 1990}, {"year": "March 2021"}),
        ({"date": "2021-03", "price": 48_000_000, "created_at": "2025-01-01"}, {}),
        ({"year": 2021, "price": "$57 million", "stake": "80%"}, {}),
    ],
)
def test_an_edges_own_date_and_amount_are_checked(judge, properties, wrong):
    verdict = judge("Korvex|ACQUIRED|Oslin", DEAL, **properties)
    assert verdict.wrong_properties == wrong
    assert outcome(verdict) == (("refuted", "other_value") if wrong else STATED)
    assert all(f"“{value}” for {name}" in verdict.reason for name, value in wrong.items())


def test_an_edge_that_gives_its_own_end_is_not_refuted_by_it(judge):
    assert outcome(judge("Ida Brandt|WORKS_FOR|Korvex", ENDED, until=2022)) == STATED


def test_a_claim_in_its_writers_words_is_read_against_the_chunk(judge):
    text = "Korvex makes pumps. In 2004 it bought Oslin, a maker of valves. Its main rival is Pell."
    labels = [
        judge(Claim("KORVEX", "RELATED", name.upper(), sentence=f"Korvex bought {name} in 2004."), text).label
        for name in ("Oslin", "Pell")
    ]
    assert labels == ["supported", "unverified"]


def test_an_effect_in_a_graphs_chunk_is_a_fact_unless_the_chunk_is_a_trials(judge):
    text = "Exports were flat. The new tariff increases the cost of steel, builders say."
    verdict = judge("tariff|INCREASES|cost of steel", text)
    assert (outcome(verdict), verdict.question.asked) == (STATED, None)
    assert outcome(judge("tariff|DECREASES|cost of steel", text)) == ("refuted", "opposite")
    trial = Document("t", "Barley did not lower LDL cholesterol (p = 0.4).", facts=StudyFacts("rct"))
    verdict = judge("barley|DECREASES|LDL cholesterol", trial)
    assert (verdict.label, verdict.question.asked) == ("unverified", "decreases")
