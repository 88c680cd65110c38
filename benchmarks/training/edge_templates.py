"""Made-up sentences about an edge. SemRep's labels say that a reading is wrong, and these teach the judge why."""

import random

# For each relation: verbs as "plain form, third person, participle", then phrases that follow "is".
WORDINGS = {
    "inhibits": "inhibit;suppress;block;reduce;decrease;lower;downregulate;inactivate;antagonize|an inhibitor of;an antagonist of",
    "stimulates": "stimulate;activate;induce;increase;enhance;upregulate;raise;potentiate|an activator of;an inducer of",
    "disrupts": "disrupt;impair;inhibit;block;suppress;reduce;abolish|disruptive to",
    "augments": "augment;enhance;increase;promote;stimulate;accelerate|an enhancer of",
    "causes": "cause;induce;provoke;trigger;produce;lead to;result in|a cause of;responsible for",
    "prevents": "prevent;avert;protect against;reduce the risk of;lower the incidence of|protective against",
    "predisposes": "predispose to;increase the risk of;raise the risk of|a risk factor for",
    "treats": "treat;cure;relieve;alleviate;improve;ameliorate|effective against;a treatment for;used to treat;effective in treating",
    "affects": "affect;influence;regulate;modulate;alter;change|a regulator of",
    "interacts_with": "interact with;bind;bind to;react with;form a complex with|a ligand of;a substrate of",
    "associated_with": "correlate with|associated with;linked to;related to;correlated with",
    "coexists_with": "coexist with;accompany;co-occur with|found together with;accompanied by",
    "complicates": "complicate;aggravate;exacerbate;worsen|a complication of",
    "manifestation_of": "|a manifestation of;a symptom of;a sign of;a feature of",
    "diagnoses": "diagnose;detect;reveal;identify;confirm|diagnostic of;used to diagnose",
    "produces": "produce;secrete;synthesize;release;generate;express;manufacture|a source of;a producer of",
    "precedes": "precede;occur before|followed by;performed before",
    "uses": "use;employ;utilize;rely on|based on;performed with",
    "administered_to": "|administered to;given to;injected into;performed in",
    "process_of": "occur in;develop in|seen in;observed in;common in;present in",
}
NOUNS = {
    "inhibits": "inhibition;suppression;blockade",
    "stimulates": "stimulation;activation;induction",
    "disrupts": "disruption;impairment",
    "augments": "enhancement;augmentation",
    "causes": "induction",
    "prevents": "prevention",
    "treats": "treatment",
    "affects": "regulation;modulation",
    "diagnoses": "diagnosis;detection",
    "produces": "production;secretion",
}
OPENINGS = (
    *[""] * 12,
    *"In rats, |In this trial, |We found that |Our results show that |These data indicate that |In vitro, |"
    "It is well known that |After 6 weeks, |These findings suggest that |As expected, |We confirmed that |"
    "In a randomised trial of 200 adults, |Although weight did not change, |Without further treatment, |"
    "Although the mechanism is unknown, |To test this, we gave a single dose and found that |"
    "In line with our hypothesis, |While {c} did not, |Unlike {c}, |Like {c}, ".split("|"),
)
ENDINGS = (
    *[""] * 12,
    *" in mice| in older adults| in cultured cells| in a dose-dependent manner| (p < 0.01)| within two hours| and {c}|"
    ", but not {c}| without side effects|, which may explain the benefit|, and {c} may be involved|"
    ", whereas {c} did not| but had no effect on {c}|, although the reason is unclear| in patients with no history of {c}|"
    ", and we will next study {c}| and could be useful in practice".split("|"),
)
ASIDES = OPENINGS[-8:-3], (ENDINGS[-9], ENDINGS[-8], ENDINGS[-4], ENDINGS[-1])
"""Openings and endings with a cue that does not bear on the edge."""
AIMS = (
    "We tested whether {}|We investigated whether {}|This study examined whether {}|We asked if {}|We hypothesized that {}|"
    "The aim of this study was to determine whether {}|To test whether {}, we enrolled 40 volunteers|"
    "We sought to establish whether {}|This trial will assess whether {}|We tested the hypothesis that {}|"
    "Our objective was to evaluate if {}|The purpose of this work was to see whether {}"
).split("|")
HEDGES = (
    "It is possible that {}|It is unclear whether {}|Perhaps {}|We speculate that {}|It has been proposed that {}|"
    "Whether {} remains unknown|It remains to be shown that {}|This raises the possibility that {}|It is thought that {}"
).split("|")
DENIALS = "There was no evidence that {}|We found no sign that {}|The data do not show that {}".split("|")
MENTIONS = (
    "{a} and {b} were measured|{a} and {b} were recorded at baseline|We measured {a}, {c} and {b}|"
    "{a} and {b} are discussed in this review|Data on {a} and {b} were collected from the records|"
    "The table lists {a}, {b} and {c}|{a} was studied in one group and {b} in another|"
    "Patients were asked about {a} and about {b}|Both {a} and {b} are mentioned in the report|"
    "{a} was purchased from Sigma, and {b} was a gift|Levels of {a} and {b} were determined in serum|"
    "The first chapter covers {a}; the second covers {b}|{a} and {b} were excluded from the analysis"
).split("|")


def _inflected(verb: str) -> tuple[str, str]:
    """Return a verb's third person and its participle."""
    first, space, rest = verb.partition(" ")
    stem = first[:-1] + "ie" if first.endswith("y") and first[-2] not in "aeiou" else first
    past = {"lead": "led", "bind": "bound"}.get(first, stem.removesuffix("e") + "r" * first.endswith("cur") + "ed")
    return stem + ("es" if stem.endswith(("s", "sh")) else "s") + space + rest, past + space + rest


def clause(relation: str, a: str, b: str, manner: str, rng: random.Random) -> str:
    """Return a clause in which `a` has the relation to `b`: as a `states`, a `negation` or a `hedge`."""
    verbs, phrases = (part.split(";") if part else [] for part in WORDINGS[relation].split("|"))
    word, modal = rng.choice(verbs * 2 + phrases), rng.choice(["may", "may", "might", "could"])
    be = {
        "states": ["is", "was", "is often", "has been shown to be"],
        "negation": ["is not", "was not", "was never"],
        "hedge": [f"{modal} be", "is possibly", "is thought to be"],
    }[manner]
    if word in phrases:
        return f"{a} {rng.choice(be)} {word} {b}"
    third, past = _inflected(word)
    if " " not in word and rng.random() < 0.3:
        return f"{b} {rng.choice(be)} {past} by {a}"
    forms = {
        "states": [third, third, past, past, f"significantly {past}", f"can {word}", f"was found to {word}"],
        "negation": [f"{no} {word}" for no in ("did not", "does not", "failed to", "did not significantly", "cannot")],
        "hedge": [f"{modal} {word}"] * 3 + [f"possibly {third}", f"is believed to {word}", f"potentially {third}"],
    }[manner]
    return f"{a} {rng.choice(forms)} {b}"


def _core(relation: str, opposite: str | None, answer: str, rng: random.Random) -> str:
    def said(a: str = "{a}", b: str = "{b}", manner: str = "states", of: str = relation) -> str:
        return clause(of, a, b, manner, rng)

    noun = rng.choice(NOUNS[relation].split(";")) if relation in NOUNS else None
    if answer in ("states", "reversed"):
        a, b = ("{a}", "{b}") if answer == "states" else ("{b}", "{a}")
        forms = [said(a, b)] * 6 + [
            said(f"{a}, but not {{c}},", b),
            f"{said(a, b)}, and {said('{c}', '{d}', 'negation')}",
        ]
        return rng.choice(forms + [f"the {noun} of {b} by {a} was marked"] * bool(noun))
    if answer == "opposite":
        return said(of=opposite or "")
    if answer == "negation":
        forms = [said(manner=answer)] * 7 + [rng.choice(DENIALS).format(said()), said("neither {a} nor {c}")]
        forms += [said("{c}, but not {a},"), said(b="{c} but not {b}")]
        acts = relation in ("inhibits", "stimulates", "disrupts", "augments", "affects", "treats", "prevents")
        return rng.choice(forms + ["{a} had no effect on {b}", "{b} was unaffected by {a}"] * acts)
    if answer == "hedge":
        return rng.choice([said(manner=answer)] * 2 + [rng.choice(HEDGES).format(said())])
    if answer == "aim":
        forms = [rng.choice(AIMS).format(said())] * 8 + [f"Is it true that {said()}?"]
        forms += ["does {a} " + WORDINGS[relation].split("|")[0].split(";")[0] + " {b}?"] * (
            WORDINGS[relation][0] != "|"
        )
        return rng.choice(forms + [f"we aimed to study the {noun} of {{b}} by {{a}}"] * bool(noun))
    first, second = rng.sample(["{a}", "{b}"], 2)
    others = [said("{c}", f"{first} and {second}"), said(f"{first} and {second}", "{c}")]
    others += [f"{said('{a}', '{c}')}, {rng.choice(['and', 'while', 'whereas'])} {said('{d}', '{b}')}"]
    return rng.choice(others + [rng.choice(MENTIONS).format(a=first, b=second, c="{c}")] * 3)


def template(relation: str, opposite: str | None, answer: str, rng: random.Random) -> str:
    """Return a sentence that gives this answer, with `{a}` for the subject, `{b}` for the object, `{c}` and `{d}`."""
    text = _core(relation, opposite, answer, rng)
    if text.endswith("?"):
        return text
    opening = "" if text[0].isupper() else rng.choice(OPENINGS)
    return f"{opening}{text}{rng.choice(ENDINGS if answer in ('states', 'reversed', 'opposite') else ENDINGS[:18])}."
