import pytest

from edgeproof.client import ApiError
from tests.claims import edges

HEADER = "subject,predicate,object,source,design,a,n,b,m\n"
ARMS = {"intervention_events": "a", "intervention_total": "n", "comparator_events": "b", "comparator_total": "m"}
OTHER_WAY = {"intervention_events": "b", "intervention_total": "m", "comparator_events": "a", "comparator_total": "n"}


@pytest.fixture
def load(stack, tmp_path, request):
    def run(subject, *rows, mapping=ARMS, **options):
        lines = (f"{subject},decreases,{outcome},{subject} {trial},rct,{n},100,30,100\n" for outcome, trial, n in rows)
        (file := tmp_path / f"{subject.split()[0]}.csv").write_text(HEADER + "".join(lines))
        return stack.client.wait(stack.client.ingest(file, mapping=mapping, **options))

    return run


def shown(stack, subject):
    found = edges(stack, subject)
    return {one["object"]: (round(one["effect_estimate"], 2), one["evidence_participants"]) for one in found}


def test_a_mended_table_replaces_its_rows_and_each_load_can_be_undone(stack, load):
    client = stack.client
    first = load("samphire", ("sciatica", "A", 51), ("lumbago", "A", 15), ("styes", "A", 9))
    before = shown(stack, "samphire")
    second = load("samphire", ("sciatica", "A", 6), ("lumbago", "A", 15), ("bunions", "A", 3))
    assert shown(stack, "samphire") == {"sciatica": (0.2, 200), "lumbago": (0.5, 200), "bunions": (0.1, 200)}
    assert "2 of 3 rows were changed or removed" in second.notes[0]
    sciatica = next(edge for edge in edges(stack, "samphire") if edge["object"] == "sciatica")
    assert [past.verdict for past in client.claim(sciatica["claim_id"]).history] == ["supported", "refuted"]
    assert (sciatica["effect_conclusion"], sciatica["effect_confirmed"]) == ("decreases", 1)
    with pytest.raises(ApiError, match="Undo that one first"):
        client.unload(first.id)
    assert "is undone" in stack.run("unload", second.id).stderr
    assert shown(stack, "samphire") == before == {"sciatica": (1.7, 200), "lumbago": (0.5, 200), "styes": (0.3, 200)}
    with pytest.raises(ApiError, match="undone already"):
        client.unload(second.id)
    undone = client.wait(client.unload(first.id))
    assert (shown(stack, "samphire"), undone.notes) == ({}, ["Rows taken out: 3. Rows put back: 0."])
    with pytest.raises(ApiError, match="loaded no file"):
        client.unload(undone.id)


def test_a_table_whose_arms_were_mapped_the_wrong_way_is_put_right(stack, load):
    load("costmary", ("sciatica", "A", 15), mapping=OTHER_WAY)
    load("costmary", ("sciatica", "A", 15))
    assert shown(stack, "costmary") == {"sciatica": (0.5, 200)}


def test_a_table_whose_sources_and_numbers_were_not_read_is_replaced_once_they_are(stack, tmp_path):
    file = tmp_path / "tansy.csv"
    file.write_text("subject,predicate,object,trial name,a,n,b,m\ntansy,decreases,sciatica,Ito 2015,15,100,30,100\n")
    assert "a, n, b, m are not pooled" in stack.client.wait(stack.client.ingest(file)).notes[0]
    again = stack.client.wait(stack.client.ingest(file, mapping=ARMS | {"source": "trial name"}))
    assert "replaces its earlier load" in again.notes[0]
    assert shown(stack, "tansy") == {"sciatica": (0.5, 200)}


def test_another_table_of_the_same_name_is_kept_unless_that_is_overruled(stack, load):
    load("alkanet", ("sciatica", "A", 15))
    assert "another alkanet.csv are kept" in load("alkanet", ("sciatica", "B", 15)).notes[0]
    load("alkanet", ("sciatica", "B", 15), ("lumbago", "C", 3), same_name="keep")
    assert shown(stack, "alkanet") == {"sciatica": (0.5, 400), "lumbago": (0.1, 200)}
    load("alkanet", ("sciatica", "D", 6), same_name="replace")
    assert shown(stack, "alkanet") == {"sciatica": (0.2, 200)}


def test_a_trial_whose_name_was_pasted_with_another_space_counts_once(stack, load):
    load("dittany", ("sciatica", "Ito 2015", 15), ("sciatica", "Ito\u00a02015", 15))
    assert shown(stack, "dittany") == {"sciatica": (0.5, 200)}


def test_a_table_with_only_another_tools_columns_keeps_its_numbers(stack, tmp_path):
    (file := tmp_path / "meta.csv").write_text("studlab,event.e,n.e,event.c,n.c\nIto 2015,15,100,30,100\n")
    mapping = {"subject": '"yarrow"', "predicate": '"decreases"', "object": '"sciatica"'}
    stack.client.wait(stack.client.ingest(file, mapping=mapping))
    assert shown(stack, "yarrow") == {"sciatica": (0.5, 200)}
    assert "yarrow" in [row["subject"] for row in stack.rows("query", "--name", "effects")]
