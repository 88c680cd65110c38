"""Tables of arms and RevMan's files, from `ingest` to the ranking and out again."""

import pytest

from tests.revman import EVENTS, package

ARMS = "Study,T,R,N\nTeasel 1,teasel,{},100\nTeasel 1,placebo,20,100\nTeasel 1,woad,15,100\nTeasel 2,woad,9,50"


def effects(stack, outcome, *options):
    rows = stack.rows("rank", "--outcome", outcome, "--predicate", "decreases", *options)
    return {(row["subject"], row["comparator"]): round(row["effect"]["estimate"], 4) for row in rows}


def test_a_table_of_arms_is_ranked_mended_and_unloaded(stack, tmp_path):
    (file := tmp_path / "whitlows.csv").write_text(ARMS.format(10))
    assert "Teasel 2 has only one arm" in stack.run("ingest", file, "--wait", status=1).stderr
    first = {("teasel", "placebo"): 0.5, ("woad", "placebo"): 0.75, ("teasel", "woad"): 0.6667}
    assert effects(stack, "whitlows") == first
    file.write_text(ARMS.format(5))
    mended = stack.client.wait(stack.client.ingest(file))
    saving = ("--save-netmeta", tmp_path / "whitlows for R.csv")
    assert effects(stack, "whitlows", *saving) == first | {("teasel", "placebo"): 0.25, ("teasel", "woad"): 0.3333}
    assert "Teasel 1,teasel,5,100," in saving[1].read_text()
    stack.client.wait(stack.client.unload(mended.id))
    assert effects(stack, "whitlows") == first


def test_a_packages_folder_is_pooled_as_in_revman_and_its_table_loads_back(stack, tmp_path):
    def load(events):
        for path, content in package("Orris", "Quinsy", "Croup", events).items():
            (file := tmp_path / "orris" / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        return stack.rows("ingest", tmp_path / "orris", "--wait")[0]["id"]

    jobs = [load([*EVENTS[:5], (3, 20, 18, 18)]), load(EVENTS)]
    assert effects(stack, "Quinsy", "--save-revman", tmp_path / "orris.csv") == {("Orris", None): 0.69}
    for job in reversed(jobs):
        stack.client.wait(stack.client.unload(job))
    assert effects(stack, "Quinsy") == {}
    stack.client.wait(stack.client.ingest(tmp_path / "orris.csv"))
    (row,) = stack.client.rank("Quinsy", "decreases")
    assert (row.effect.ci_high, row.effect.method) == (pytest.approx(0.880627), "Mantel-Haenszel")
