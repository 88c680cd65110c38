from concurrent.futures import ThreadPoolExecutor

import pytest

from edgeproof.client import ApiError, models
from edgeproof.services.entities.resolution import AT_ONCE
from tests.claims import edges, triple
from tests.stacks import eventually, running, write_rows


def trial(subject, source, outcome="knee pain"):
    return triple(
        subject,
        "decreases",
        outcome,
        source=source,
        design="rct",
        participants=100,
        measure="MD",
        estimate=-2,
        ci_low=-3,
        ci_high=-1,
    )


def test_a_merge_pools_evidence_and_undoing_it_gives_each_name_its_own_back(stack):
    stack.write(trial("turmeric extract", "t1"), trial("tumeric extract", "t2"))
    before = [edges(stack, name)[0]["evidence_score"] for name in ("turmeric extract", "tumeric extract")]
    assert ("tumeric extract", "turmeric extract") in [(p.first, p.second) for p in stack.client.proposed_merges()]
    stack.run("merge", "turmeric extract", "tumeric extract")
    assert [(row.evidence_studies, row.participants) for row in stack.client.rank("knee pain", "decreases")] == [
        (2, 200)
    ]
    stack.run("unmerge", "tumeric extract")
    assert [edges(stack, name)[0]["evidence_score"] for name in ("turmeric extract", "tumeric extract")] == before


def test_a_vocabulary_lets_a_claim_be_found_under_its_synonyms(stack, tmp_path):
    stack.add({"id": "niacin", "text": "Nicotinic acid increased skin flushing compared with placebo (p < 0.001)."})
    (claim,) = stack.write(triple("Niacin", "increases", "skin flushing"))
    assert claim.verdict == "unverified"
    (file := tmp_path / "terms.csv").write_text(
        "id,name,synonyms\nV:3,nicotinic acid,niacin|vitamin B3|NA\nV:9,sodium,Na\n"
    )
    stack.run("vocabulary", file)
    assert edges(stack, "Niacin")[0]["verdict"] == "supported"
    assert stack.cypher("MATCH (e:Entity {name: 'Niacin'}) RETURN e.identifiers AS ids") == [{"ids": ["V:3"]}]
    stack.add({"id": "b3", "text": "Vitamin B3 increased skin flushing compared with placebo (p = 0.002)."})
    assert edges(stack, "Niacin")[0]["evidence_studies"] == 2
    assert stack.write(triple("Na", "increases", "skin flushing"))[0].verdict == "unverified"


def trials(outcome, *subjects):
    return [trial(subject, f"{outcome} trial {number}", outcome) for number, subject in enumerate(subjects)]


def studies(stack, outcome, **filters):
    stack.settle()
    return {row.subject: row.evidence_studies for row in stack.client.rank(outcome, "decreases", **filters)}


def test_doses_and_forms_meet_as_they_are_ingested_and_can_be_parted_for_good(stack, tmp_path):
    plain, concentrated, dosed = "kodo β-glucan", "concentrated kodo beta-glucan", "kodo bran β-glucan 3 g/d"
    rows = trials("gum swelling", plain, concentrated, dosed, "kodo", "IL-6", "IL-8")
    assert "merges --made" in stack.run("ingest", "--wait", write_rows(tmp_path / "rows.jsonl", rows)).stderr
    assert studies(stack, "gum swelling") == {plain: 3, "kodo": 1, "IL-6": 1, "IL-8": 1}
    (row,) = stack.client.rank("gum swelling", within=plain)
    assert row.also_named == [concentrated, dosed]
    facts = {(one.facts.get("dose"), one.facts.get("form")) for one in stack.client.explain(row.claim_id).studies}
    assert facts == {(None, None), (None, "concentrated"), ("3 g/d", "bran")}
    reason = "the same but for dose (3 g/d) and form (bran)"
    assert {"name": dosed, "merged_with": plain, "reason": reason} in stack.rows("merges", "--made")
    assert "kodo" in stack.client.name(dosed).broader
    assert plain in stack.client.name("kodo").narrower
    assert reason in stack.run("name", dosed).stdout

    stack.run("unmerge", dosed)
    stack.write(trial("kodo β-glucan 6 g", "a later trial", "gum swelling"))
    assert studies(stack, "gum swelling", within=plain) == {plain: 3, dosed: 1}
    assert edges(stack, dosed)[0]["claim_id"] == next(stack.client.claims(subject=dosed)).claim_id


def test_writers_at_once_leave_every_dose_in_one_group(stack):
    rows = trials("hip stiffness", *(f"sorbane {dose} mg" for dose in (10, 20, 30) * 4))
    with ThreadPoolExecutor(len(rows)) as writers:
        list(writers.map(stack.write, rows))
    assert list(studies(stack, "hip stiffness").values()) == [len(rows)]


def test_people_who_are_spelt_nearly_alike_stay_two(stack):
    stack.write(*(triple(name, "birthPlace", "Tromsund") for name in ("Ebba William", "Ebba Williams")))
    assert [one for one in stack.client.merges_made() if "Ebba" in one.name] == []
    with pytest.raises(ApiError, match="No claim and no vocabulary has the name Ebba Nobody"):
        stack.client.name("Ebba Nobody")


OBO = """format-version: 1.2
ontology: gum

[Term]
id: GUM:1
name: plant gum

[Term]
id: GUM:2
name: karaya
synonym: "sterculia" EXACT []
is_a: GUM:1

[Term]
id: GUM:3
name: tara
is_a: GUM:1
"""


def test_a_ranking_is_gathered_by_class_and_a_class_opens(stack, tmp_path):
    (file := tmp_path / "gums.obo").write_text(OBO)
    stack.client.wait(stack.client.add_vocabulary([file]))
    stack.write(*trials("throat tickle", "sterculia 5 g", "karaya", "tara", "roasted tara", "boron"))
    stack.settle()
    asked = ("rank", "--outcome", "throat tickle", "--by-class")
    assert {row["class"]: set(row["subjects"]) for row in stack.rows(*asked)} == {
        "plant gum": {"karaya", "tara", "roasted tara"},
        "boron": {"boron"},
    }
    opened = stack.client.rank_by_class("throat tickle", within="plant gums")
    assert {one.name: len(one.rows) for one in opened} == {"tara": 2, "karaya": 1}
    assert studies(stack, "throat tickle", within="plant gum") == {"karaya": 2, "tara": 1, "roasted tara": 1}
    assert "No subject here is of the class metal" in stack.run(*asked, "--within", "metal").stderr


@pytest.fixture
def watched(stack):
    yield stack
    stack.client.unwatch(["*"], remove=True)
    stack.cypher("MATCH (n:Remedy|Ailment) DETACH DELETE n")


def test_merges_pool_watched_edges_but_never_two_nodes_of_one_name(watched):
    def counts():
        rows = watched.cypher(
            "MATCH (s:Remedy)-[r]->() RETURN CASE r.verdict_state WHEN 'done' THEN r.evidence_studies END AS studies "
            "ORDER BY r.source"
        )
        return [row["studies"] for row in rows]

    watched.cypher(
        "CREATE (o:Ailment {name: 'wrist ache'}) WITH o UNWIND $rows AS row "
        "CREATE (:Remedy {name: row.subject})-[r:decreases]->(o) SET r = row",
        rows=trials("wrist ache", "savory", "savory 2 g", "sea parsley", "Smith's tonic", "Smith's tonic"),
    )
    watched.client.watch(models.WatchOptions(types=["decreases"]))
    eventually(lambda: counts() == [2, 2, 1, 1, 1])
    watched.client.merge("savory", "sea parsley")
    eventually(lambda: counts() == [3, 3, 3, 1, 1])
    assert watched.client.merge("savory", "Smith's tonic").notes == [
        "2 watched nodes are named Smith's tonic. They stay apart."
    ]
    watched.client.unmerge("savory 2 g")
    eventually(lambda: counts() == [2, 1, 2, 1, 1])


@pytest.mark.slow
def test_a_large_project_says_what_was_not_compared_and_resolve_compares_it_all(tmp_path):
    rows = [triple(f"gene {number}", "interacts_with", "actin") for number in range(AT_ONCE)]
    pairs = [("oats", "oat 40 g"), ("iron deficiency", "deficiency of iron"), ("turmeric", "tumeric")]
    rows += trials("knee pain", *(name for pair in pairs for name in pair))
    with running(tmp_path / "home", EDGEPROOF_MERGE_NAMES="false") as stack:
        stack.client.pause()
        job = stack.client.ingest([write_rows(tmp_path / "rows.jsonl", rows)])
        eventually(lambda: stack.client.job(job.id).stored)
        assert f"of the {len(rows):,} claims were compared" in stack.run("merges").stderr

        def resolved(merge):
            job = stack.client.resolve(merge=merge)
            eventually(lambda: stack.client.job(job.id).loaded, 300)
            proposed = {frozenset((one.first, one.second)) for one in stack.client.proposed_merges(pytest.fail)}
            return proposed, {frozenset((one.name, one.merged_with)) for one in stack.client.merges_made()}

        assert resolved(merge=False) == (set(map(frozenset, pairs)), set())
        assert resolved(merge=True) == (set(map(frozenset, pairs[1:])), {frozenset(pairs[0])})
