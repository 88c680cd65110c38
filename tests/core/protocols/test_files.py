import json
import math
import re
from pathlib import Path

import pytest

from edgeproof.core.domain.errors import InputError
from edgeproof.core.protocols.files import protocol_from, read_protocol
from edgeproof.core.protocols.protocol import bands_of, window_of

SMALLEST = """name: ldl
intervention: [oat beta-glucan]
comparator: [control]
designs: [rct]
outcomes:
  - {name: LDL cholesterol, time: 4 to 12 weeks}
  - {name: bloating, also: [flatulence]}
"""


def read(text, encoding="utf-8"):
    return read_protocol(text.encode(encoding), "ldl.yaml")


def test_the_smallest_protocol_states_a_claim_for_each_outcome_that_no_other_claim_shares():
    protocol = read(SMALLEST)
    claim = protocol.claim(protocol.outcomes[0])
    assert (claim.subject, claim.object, claim.active_comparator) == ("oat beta-glucan", "LDL cholesterol", None)
    other = read(SMALLEST.replace("name: ldl", "name: lipids")).claim(protocol.outcomes[0])
    assert claim.topic({}) != other.topic({})
    assert protocol.outcomes[1].names == ["bloating", "flatulence"]


def test_a_protocol_is_the_same_however_it_is_written_or_saved():
    loose = (
        "Name: ldl\r\ninterventions: oat  beta-glucan\r\ndesign: RCTs\r\npopulation:\r\noutcomes:\r\n"
        "- name: LDL cholesterol\r\n  time: 4 to 12 weeks\r\n- name: bloating\r\n  also: flatulence\r\n"
    )
    clean = read(SMALLEST).model_dump()
    assert read(loose, "utf-16").model_dump() == clean
    assert read(json.dumps(clean, indent="\t"), "utf-8-sig").model_dump() == clean
    assert protocol_from(clean).model_dump() == clean


def test_words_that_yaml_takes_for_other_things_stay_words():
    protocol = read("name: 2024\nintervention: [NO]\noutcomes: [off]")
    assert (protocol.name, protocol.intervention[0].name, protocol.outcomes[0].name) == ("2024", "NO", "off")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("4 to 12 weeks", "soon", 'line 6: outcomes, item 1, time: "soon" is not a time'),
        ("4 to 12 weeks", "12 to 4 weeks", "ends before it begins"),
        ("also:", "alsoo:", "line 7: outcomes, item 2, alsoo: there is no such key. Did you mean also?"),
        ("[rct]", "[cohort]", "line 4: designs, item 1: it cannot be cohort. It is one of: rct, observational"),
        ("intervention: [oat beta-glucan]\n", "", "intervention: it is missing"),
        ("[oat beta-glucan]", "[]", "line 2: intervention: it is empty"),
        ("[control]", "[Oat beta-glucan]", "is both an intervention and a comparator"),
        ("designs: [rct]", "name: again", "line 4: name is given twice"),
        ("name: ldl", "name: ldl/hdl", "cannot have a slash"),
        ("{name: bloating, also: [flatulence]}", "{name: ldl cholesterol, time: 4-12 weeks}", "is there twice"),
        ("also: [flatulence]", "important: 0.8", "needs a unit or a measure"),
        ("designs: [rct]", "subgroups: [age]", '"age" needs `groups`'),
        ("  - {name: bloating", "\t- {name: bloating", "line 7: it is not YAML .* Indent with spaces"),
        ("designs: [rct]", "designs: &a [*a]", "nested more deeply"),
        (SMALLEST, "", "a protocol has the keys"),
        (SMALLEST, "[" * 5000, "not YAML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_told_with_its_line_and_its_cause(old, new, told):
    with pytest.raises(InputError, match=f"^ldl.yaml.*{told}"):
        read(SMALLEST.replace(old, new))


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("12 weeks", (84, 84)),
        ("4–12 weeks", (28, 84)),
        ("between 6 hours and 2 days", (0.25, 2)),
        ("6 weeks to 1 year", (42, 365.25)),
        ("up to 24 h", (0, 1)),
        ("at least 1 year", (365.25, math.inf)),
        ("week 8", (56, 56)),
    ],
)
def test_a_time_is_a_window_of_days(text, days):
    assert window_of(text) == pytest.approx(days)


def test_three_months_are_within_twelve_weeks_and_four_are_not():
    assert [window_of("4 to 12 weeks").holds(days) for days in (14, 28, 91.3, 122)] == [False, True, True, False]


def test_an_important_effect_is_a_band_on_its_measure_or_its_unit():
    assert bands_of("RR 0.5")["OR"] == 2
    given = ("-0.2 mmol/L", "MD 1", "SMD 0.5", "RD 5%")
    assert [bands_of(text) for text in given] == [{"mmol/L": 0.2}, {"MD": 1}, {"SMD": 0.5}, {"RD": 0.05}]


def test_the_protocols_in_the_guide_can_be_read():
    guide = (Path(__file__).parents[3] / "docs" / "protocols.md").read_text()
    assert [read(text).name for text in re.findall(r"(?s)```yml\n(.*?)```", guide)[:2]] == ["ldl", "statins"]
