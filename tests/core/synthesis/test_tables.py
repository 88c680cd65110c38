"""The tables for RevMan and netmeta load back to the effects that they were made from."""

import csv
import io
from dataclasses import replace

import pytest

from edgeproof.core.domain.claim import Claim
from edgeproof.core.formats.exports.tables import save_csv, save_xlsx
from edgeproof.core.synthesis.tables import for_netmeta, for_revman
from tests.core.formats.reading import read, syntheses
from tests.revman import EVENTS, MEANS, package
from tests.trials import counts, difference, limits, means, pooled, trial

COUNTS = [counts(*row) for row in EVENTS]
TRIALS = {
    "counts": COUNTS,
    "odds": [replace(one, measure="OR", risk_of_bias="high") for one in COUNTS],
    "Peto's": [replace(one, measure="OR", peto=True) for one in COUNTS],
    "risk differences": [replace(one, measure="RD") for one in COUNTS],
    "rare events": [counts(0, 400, 3, 410), counts(1, 500, 4, 490), counts(0, 300, 1, 300)],
    "a review's method": [replace(one, pooling="M-H, random") for one in COUNTS],
    "means": [means(*row, unit="mmol/L") for row in MEANS],
    "standardised means": [means(*row, measure="SMD") for row in MEANS],
    "means in two units": [means(*MEANS[0], unit="kg"), means(500, 170, 30, 900, 230, 28, unit="g")],
    "hazards": [trial(0.7, 0.5, 0.98, measure="HR"), trial(1.1, 0.9, 1.34, measure="HR")],
    "arms and effects": [means(*MEANS[0], unit="mmol/L"), difference(-0.4, 0.3, participants=40)],
    "clusters": [COUNTS[0], replace(COUNTS[2], cluster=True, design_effect=2.0)],
    "cohorts": [replace(one, design="observational") for one in COUNTS[:3]],
}


def again(table, name="back.csv"):
    save_csv(table, file := io.BytesIO()) if name.endswith(".csv") else save_xlsx({"a": table}, file := io.BytesIO())
    rows, reasons = read({name: file.getvalue()})
    assert not reasons
    return syntheses(rows)


def summary(found):
    return {
        (claim.subject, claim.active_comparator, claim.object, claim.qualifiers): (
            *(round(one, 9) for one in limits(synthesis.effect)),
            *(synthesis.effect.measure, synthesis.effect.method, synthesis.effect.unit, synthesis.kind),
            synthesis.participants,
            sorted((one.attestation.source, one.facts.risk_of_bias) for one in synthesis.playing("pooled")),
        )
        for claim, synthesis in found.items()
    }


@pytest.mark.parametrize("write", [for_revman, for_netmeta])
@pytest.mark.parametrize("kind", TRIALS)
def test_a_synthesis_loads_back_to_the_same_effect(write, kind):
    found = {Claim("=zinc", "decreases", "-colds"): pooled(*TRIALS[kind])}
    assert summary(again(write(found.items()))) == summary(found)


@pytest.mark.parametrize("name", ["back.csv", "back.xlsx"])
@pytest.mark.parametrize("write", [for_revman, for_netmeta])
def test_all_kinds_load_back_from_one_table(write, name):
    found = {Claim("zinc", "affects", kind, comparator="honey"): pooled(*trials) for kind, trials in TRIALS.items()}
    found |= syntheses(read(package() | package("Zinc 5 mg", events=EVENTS[:3]))[0][-6:])
    found |= {Claim("zinc", "affects", "odds", qualifiers=(("analysis", name),)): pooled(*COUNTS[:2]) for name in "ab"}
    assert summary(again(write(found.items()), name)) == summary(found)


def test_netmeta_is_given_each_arm_of_a_trial_once():
    arms = "study,t,r,n\nAsh,zinc,10,100\nAsh,placebo,20,101\nAsh,honey,0,102\nElm,zinc,4,50\nElm,honey,9,51"
    found = syntheses(read({"colds.csv": arms})[0])
    header, *rows = table = for_netmeta(found.items())
    assert header[:5] == ["studlab", "treat", "event", "n", "outcome"]
    assert sorted(",".join(map(str, row[:4])) for row in rows) == sorted(arms.replace("placebo", "control").split()[1:])
    assert summary(again(table)) == summary(found)


@pytest.mark.parametrize("write", [for_revman, for_netmeta])
def test_no_name_is_saved_as_a_formula(write):
    found = [(Claim("=1+1", "affects", "@colds", comparator="+honey"), pooled(("=cmd()", COUNTS[0])))]
    save_csv(write(found), file := io.BytesIO())
    cells = {cell for row in csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig"))) for cell in row}
    assert {"'=1+1", "'@colds", "'+honey", "'=cmd()"} <= cells
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)
