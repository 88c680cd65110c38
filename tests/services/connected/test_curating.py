"""A curator's work in real Chromium: each action happens once, to what was on screen, and none is lost."""

import subprocess

import pytest
from playwright.sync_api import expect

from edgeproof.client import ApiError, models
from tests.browser import job_state, select, visit
from tests.claims import edges, triple
from tests.stacks import COMMAND, write_rows


def open_(outside, page, path):
    page.goto(f"{outside.env['EDGEPROOF_API_URL']}/#{path}")


def press(page, name):
    page.get_by_role("button", name=name).click()


def standing(outside, claim_id):
    return [one.value["verdict"] for one in outside.client.claim(claim_id).reviews if not one.undone_by]


def under_review(page, other_than=""):
    """The id of the claim on screen, once it is not `other_than`."""
    return page.locator(f"[data-claim]:not([data-claim='{other_than}'])").get_attribute("data-claim")


def fill(page, *ends):
    for label, value in zip(("Subject", "Predicate", "Object"), ends, strict=True):
        page.get_by_label(label).fill(value)


def test_a_review_is_made_once_of_the_claim_on_screen_and_a_retried_undo_takes_back_the_same_one(outside, page):
    outside.write(*(triple(f"Sunken isle {n}", "partOf", "Lemuria", documents=["none"]) for n in range(5)))
    open_(outside, page, "/review")
    first = under_review(page)
    page.get_by_role("button", name="False").dblclick(delay=150)
    second = under_review(page, first)

    held = []
    page.route("**/reviews?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/reviews?*"):
        page.keyboard.press("t")
    page.keyboard.press("t")
    press(page, "False")
    held[0].continue_()
    third = under_review(page, second)
    expect(page.get_by_text("2 reviewed so far")).to_be_visible()
    assert [standing(outside, id_) for id_ in (first, second, third)] == [["refuted"], ["supported"], []]

    for failing in ("**/undo?*", f"**/claims/{second}?*"):  # The undo itself, and then what is shown after it.
        page.route(failing, lambda route: route.fulfill(status=503, json={"detail": route.request.url}), times=1)
        page.keyboard.press("z")
        expect(page.locator("#notice")).to_contain_text(failing.strip("*?"))
    page.keyboard.press("z")
    assert under_review(page, third) == second
    assert [standing(outside, id_) for id_ in (first, second)] == [["refuted"], []]

    theirs = outside.client.review(second, "refuted")
    assert outside.client.review(second, "refuted").id == theirs.id
    page.keyboard.press("t")
    expect(page.get_by_text("Their review stands")).to_be_visible()
    assert standing(outside, second) == ["refuted"]
    for claim_id in (first, second):  # They may be other tests' claims.
        outside.client.undo(next(one.id for one in outside.client.claim(claim_id).reviews if not one.undone_by))


def test_a_sample_hides_stances_leaves_out_the_unsure_and_is_listed(outside, page):
    client = outside.client
    outside.add({"id": "berg", "text": "Tove Berg was born in Visby."})
    (claim,) = outside.write(triple("Tove Berg", "birthPlace", "Visby", documents=["berg"]))
    outside.write(triple("Tove Berg", "birthPlace", "Mu", documents=["none"]))
    sample = client.draw_sample(0.1)
    while sample.next.claim_id != claim.claim_id:
        client.leave_out(sample.id, sample.next.claim_id)
        sample = client.sample(sample.id)
    open_(outside, page, "/review")
    page.get_by_role("link", name="Go on").first.click()
    expect(page.get_by_role("heading", name="How accurate")).to_be_visible()
    expect(page.locator("mark")).to_have_text("Tove Berg was born in Visby.")
    expect(page.locator("main .badge, main .supports, h1 a")).to_have_count(0)
    press(page, "Unsure")
    expect(page.get_by_text(f"{sample.undecided + 1} left out as unsure")).to_be_visible()
    page.keyboard.press("z")
    expect(page.locator("[data-claim]")).to_have_attribute("data-claim", claim.claim_id)

    subprocess.run([COMMAND, "accuracy", sample.id], input=b"u\nq\n", env=outside.environment, capture_output=True)
    listed = outside.rows("accuracy", "--list")[0]
    assert (listed["id"], listed["reviewed"], listed["undecided"]) == (sample.id, sample.reviewed, sample.undecided + 1)
    after = client.claim(claim.claim_id)
    assert (after.verdict, after.verdict_state, after.reviews) == ("supported", "done", [])
    with pytest.raises(ApiError, match="is not in sample"):
        client.leave_out(sample.id, "absent")


def test_the_form_keeps_what_was_typed_and_a_triple_equal_to_an_edited_one_is_another(outside, page):
    outside.add({"id": "carob", "text": "Carob holds tannins and zinc. It grows in dry places."})
    open_(outside, page, f"/document/{outside.client.document('carob').key}")
    page.get_by_role("tab", name="Triples").click()
    select(page, "It grows")
    fill(page, "millet", "", "")
    press(page, "Cancel")
    expect(page.get_by_label("Subject")).to_have_count(0)
    select(page, "It grows")
    expect(page.get_by_label("Subject")).to_have_value("")
    fill(page, "carob", "contains", "tannins")
    select(page, "Carob holds tannins and zinc.")
    for tab in ("Results", "Triples"):
        page.get_by_role("tab", name=tab).click()
    page.get_by_role("button", name="Add").dblclick()
    press(page, "Edit")
    page.get_by_label("Object").fill("zinc")
    press(page, "Save")
    expect(page.get_by_role("link", name="carob contains zinc")).to_be_visible()

    select(page, "Carob holds tannins and zinc.")
    fill(page, "carob", "contains", "tannins")
    press(page, "Add")
    expect(page.locator(".item")).to_have_count(2)
    assert [edge["object"] for edge in edges(outside, "carob")] == ["tannins", "zinc"]

    zinc = page.locator(".item", has_text="zinc")
    zinc.get_by_role("button", name="Delete").dblclick(delay=150)
    expect(zinc).to_contain_text("deleted")
    zinc.get_by_role("button", name="Undo").click()
    expect(zinc).to_contain_text("kept")
    assert [edge["object"] for edge in edges(outside, "carob")] == ["tannins", "zinc"]


def test_a_corrected_paper_keeps_its_annotations(outside, page, tmp_path):
    client, file = outside.client, tmp_path / "spelt.txt"
    body = "Spelt contains gluten and about 4 mg of iron in each portion. Spelt contains thiamine. "
    outside.extracted["Spelt contains"] = [triple("spelt", "contains", name) for name in ("gluten", "iron", "thiamine")]
    file.write_text(f"{body}Its husk has silica.")
    outside.run("extract", file)
    found = {one.object: one.mention for one in client.mentions("spelt.txt")}
    deleted = client.annotate(models.Annotation(action="delete", mention=found["iron"])).decision
    client.annotate(models.Annotation(action="edit", mention=found["thiamine"], object="vitamin B1"))
    span = {"document": "spelt.txt", "start": len(body), "end": len(body) + 20}
    client.annotate(models.Annotation(action="add", **span, **triple("spelt", "contains", "silica")))
    kept = ["gluten", "silica", "vitamin B1"]

    file.write_text(f"A note on a grain.\n{body.replace('4 mg', '4.4 mg')}")
    assert "spelt.txt replaced the stored document" in outside.run("add", file, "--wait").stderr
    paper = client.document("spelt.txt")
    open_(outside, page, f"/document/{paper.key}")
    page.get_by_role("tab", name="Triples").click()
    for name, state in (("iron", "deleted"), ("vitamin B1", "kept"), ("silica", "From an earlier version")):
        expect(page.locator(".item", has_text=name)).to_contain_text(state)
    expect(page.locator("mark.kept").first).to_contain_text("4.4 mg")

    outside.run("extract", file)
    now = [one for one in client.mentions("spelt.txt") if one.document_key == paper.key]
    assert [paper.text[one.start : one.end] == one.passage for one in now] == [True] * 3
    assert [edge["object"] for edge in edges(outside, "spelt")] == kept
    client.undo(deleted.id)
    assert [edge["object"] for edge in edges(outside, "spelt")] == sorted([*kept, "iron"])


def test_a_file_with_a_stored_documents_name_is_asked_about(outside, page):
    def drop(text):
        open_(outside, page, "/upload")
        file = {"name": "download.txt", "mimeType": "text/plain", "buffer": text.encode()}
        page.get_by_label("Document files").set_input_files(file)
        page.get_by_label("Read trials").uncheck()
        press(page, "Add documents")

    def stored():
        return {
            one.id: outside.client.document(one.key).text for one in outside.client.documents() if "download" in one.id
        }

    drop("On owls.")
    expect(job_state(page)).to_have_text("done")
    drop("On bats.")
    expect(page.get_by_text("On owls.")).to_be_visible()
    assert stored() == {"download.txt": "On owls."}
    press(page, "Keep both")
    expect(job_state(page)).to_have_text("done")
    assert stored() == {"download.txt": "On owls.", "download (2).txt": "On bats."}
    drop("On barn owls.")
    press(page, "Replace")
    expect(page.get_by_text("download.txt replaced the stored document")).to_be_visible()
    assert stored() == {"download.txt": "On barn owls.", "download (2).txt": "On bats."}


GOLD = [triple(f"herb {n}", "affects", f"gland {n}") for n in range(4)] + [triple("psyllium", "affects", "LDL")]
RUN = [*GOLD[:2], triple("ispaghula", "affects", "LDL"), triple("sage", "affects", "memory")]


def scored(outside, tmp_path, name, rows=RUN):
    if name.partition("@")[0] not in {one.name for one in outside.client.references()}:
        outside.client.add_reference(name, [write_rows(tmp_path / "gold.jsonl", GOLD)])
    return outside.client.wait(outside.client.score(name, [write_rows(tmp_path / "run.jsonl", rows)])).id


def test_a_synonym_matches_a_triple_of_the_reference_and_a_decision_outlasts_accept(outside, page, tmp_path):
    score = scored(outside, tmp_path, "husks")
    open_(outside, page, f"/audit/{score}")
    for name, shown in (("plantain", "husks@1 has no name “plantain”"), ("Psyllium", "2 of 2:")):
        page.get_by_label("name for “ispaghula”").fill(name)
        press(page, "Confirm as a synonym")
        expect(page.get_by_text(shown)).to_be_visible()
    figures = page.get_by_role("row", name="one-to-one, strict, gaps-reclassified").get_by_role("cell")
    expect(figures).to_contain_text(["upper bound", "0.750", "0.600"])

    page.keyboard.press("2")
    press(page, "memory")
    expect(page.locator(".current")).to_contain_text("Decided:")
    page.get_by_role("button", name="Open").first.click()
    expect(page.locator(".current")).to_contain_text("ispaghula means Psyllium")
    press(page, "Accept")
    expect(page.get_by_text("2 of 2:")).to_be_visible()
    found = [
        (one.finding.synonyms, one.finding.noise, len(one.decisions))
        for one in outside.client.audit(score).false_positives
    ]
    assert found == [({"ispaghula": "Psyllium"}, [], 1), ({}, ["memory"], 1)]
    assert outside.client.decide(score, 2, models.Finding(category="noise_entity")).value["noise"] == ["ispaghula"]


def test_a_run_is_scored_again_as_an_upper_bound_and_a_withdrawn_gap_leaves_the_reference(outside, page, tmp_path):
    client, score = outside.client, scored(outside, tmp_path, "herbs")
    client.decide(score, 2, models.Finding(category="extraction_error"))
    open_(outside, page, f"/audit/{score}")
    press(page, "reference gap")
    expect(page.locator(".current")).to_contain_text("Decided:")
    for told in ("Made herbs@2, with 6 triples.", "No version was made: herbs@2"):
        press(page, "Make a new reference version")
        expect(page.get_by_text(told)).to_be_visible()
        expect(page.locator("[aria-busy]")).to_have_count(0)
    press(page, "Score again against herbs@2")
    expect(page.get_by_text("Against herbs@2")).to_be_visible()
    expect(page.locator(".current")).to_contain_text("Decided:extraction error")
    visit(page, "Audits")
    expect(page.get_by_role("row", name="reference herbs@2")).to_contain_text("upper bound0.7500.500")

    uploaded, other = (scored(outside, tmp_path, "herbs", rows) for rows in (RUN[::-1], [GOLD[3], RUN[3]]))
    assert [{f.upper_bound for f in client.scoring(one).figures} for one in (uploaded, other)] == [{True}, {False}]
    assert "upper bound" in " ".join(outside.run("compare", uploaded, other, status=2).stderr.replace("│", "").split())

    open_(outside, page, f"/audit/{score}")
    press(page, "Next")
    press(page, "Undo")
    expect(page.locator(".current")).not_to_contain_text("Decided:")
    press(page, "Make a new reference version")
    expect(page.get_by_text("Made herbs@3, with 5 triples.")).to_be_visible()
    assert client.reference("herbs") == client.reference("herbs@1")


def test_withdrawing_a_finding_keeps_what_another_audit_confirmed(outside, tmp_path):
    client = outside.client
    ours, theirs = (scored(outside, tmp_path, "seeds", rows) for rows in (RUN, [triple("dill", "affects", "sleep")]))
    synonym = client.decide(ours, 2, models.Finding(category="reference_gap", synonyms={"ispaghula": "psyllium"}))
    gap = client.decide(ours, 3, models.Finding(category="reference_gap"))
    client.decide(theirs, 0, models.Finding(category="reference_gap"))
    made = [client.publish_reference(ours), client.publish_reference(theirs)]
    for decision in (synonym, gap):
        client.undo(decision.id)
    made.append(client.publish_reference(ours))
    assert [(one.version, one.triples, one.synonyms) for one in made] == [(2, 6, 1), (3, 7, 1), (4, 6, 0)]
    assert client.reference("seeds")[-1].subject == "dill"


def test_a_gap_with_no_document_leaves_the_rest_of_the_reference_matching_by_document(outside, tmp_path):
    client, placed = outside.client, [row | {"source": "herbal"} for row in GOLD]
    client.add_reference("placed", [write_rows(tmp_path / "gold.jsonl", placed)])
    audited = scored(outside, tmp_path, "placed")
    client.decide(audited, 3, models.Finding(category="reference_gap"))
    client.publish_reference(audited)
    run = [placed[0], GOLD[1] | {"source": "almanac"}, RUN[3] | {"source": "almanac"}]
    audit = client.audit(scored(outside, tmp_path, "placed", run), "triple")
    assert [one.subject for one in audit.false_positives] == ["herb 1"]


def test_a_name_is_filtered_as_noise_only_while_its_finding_stands(outside, page, tmp_path):
    client, score = outside.client, scored(outside, tmp_path, "noisy")
    client.decide(score, 3, models.Finding(category="noise_entity", noise=["sage"]))
    decision = client.decide(score, 2, models.Finding(category="noise_entity", noise=["ispaghula"]))
    client.publish_reference(score, noise=True)
    open_(outside, page, f"/audit/{score}")
    expect(page.get_by_text("Filtered as noise: ispaghula, sage.")).to_be_visible()

    def suggested():
        return [one.suggested for one in client.audit(scored(outside, tmp_path, "noisy"), "triple").false_positives]

    assert suggested() == ["noise_entity"] * 2
    client.undo(decision.id)
    client.decide(score, 3, models.Finding(category="vague"))
    assert "noise_entity" not in suggested()
