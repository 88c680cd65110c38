"""Made-up result sentences, which teach the turns of phrase that the labelled sets have too few of."""

import random
import re

from edgeproof.core.domain.benefit import more_is_better
from edgeproof.core.trials.directions.marks import COMPARATOR, INTERVENTION, OUTCOME, PLAIN
from edgeproof.core.trials.sentences.words import words_of

# In a template, A and B are the arms, X is an outcome, and (a|b) is a choice. Each says that A has more X than B.
_RISES = [
    "A (|significantly|markedly) (increased|raised|elevated|increases|raises|enhanced|prolonged) X (|compared with B|relative to B|more than B did) SHOWN",
    "X was (|significantly) (higher|greater|larger|longer|more frequent|more common|increased) (with|after|on) A than (with|after|on) B SHOWN",
    "(compared with|relative to) B , A (led to|resulted in|produced|was associated with) (higher|more|an increase in|greater) X SHOWN",
    "the (increase|rise|gain) in X was (greater|larger) (with|in) A than (with|in) B SHOWN",
    "the (fall|decrease|reduction|decline) in X was (smaller|less) with A than with B SHOWN",
    "X (rose|increased) (|significantly) (in the A group|with A|after A) (|but not in the B group|and was unchanged with B) SHOWN",
    "X (was|occurred in) larger (with|in) A (and|versus|vs) smaller (with|in) B ( p significant )",
    "the B group had (|significantly) (less|lower|fewer) X than the A group SHOWN",
    "A (attenuated|blunted|prevented) the (fall|decline|decrease) in X SHOWN",
    "X in the A and B groups was larger and smaller , respectively ( p significant )",
    "X was smaller in the B group (and|compared with) larger in the A group ( (p significant|RR 0 , interval above) )",
    "the risk of X was (higher|increased) with A ( (RR|hazard ratio|OR) 0 , interval above )",
]
_FALLS = [
    "A (|significantly|markedly) (lowered|reduced|decreased|lowers|reduces|shortened|cut|prevented) X (|compared with B|relative to B|more than B did) SHOWN",
    "X was (|significantly) (lower|smaller|shorter|less frequent|less common|reduced) (with|after|on) A than (with|after|on) B SHOWN",
    "(compared with|relative to) B , A (led to|resulted in|produced|was associated with) (lower|less|fewer|a reduction in) X SHOWN",
    "the (increase|rise|gain) in X was (smaller|less) (with|in) A than (with|in) B SHOWN",
    "the (fall|decrease|reduction|decline) in X was (greater|larger) with A than with B SHOWN",
    "A (led to|produced|gave) a (greater|larger) (fall|decrease|reduction) in X than B SHOWN",
    "X (fell|decreased|declined|dropped) (|significantly|more) (in the A group|with A|after A) (|but not in the B group|and was unchanged with B) SHOWN",
    "X (was|occurred in) smaller (with|in) A (and|versus|vs) larger (with|in) B ( p significant )",
    "the B group had (|significantly) (more|higher) X than the A group SHOWN",
    "A (attenuated|blunted|prevented) the (rise|increase) in X SHOWN",
    "X in the A and B groups was smaller and larger , respectively ( p significant )",
    "X was larger in the B group (and|compared with) smaller in the A group ( (p significant|RR 0 , interval below) )",
    "the risk of X was (lower|reduced) with A ( (RR|hazard ratio|OR) 0 , interval below )",
]
_STAYS = [
    "A did not (|significantly) (lower|raise|change|affect|alter|reduce|increase|improve|prevent) X (|compared with B) UNSHOWN",
    "X (did not differ|was similar|was not different|was comparable) between (A and B|the groups|the A and B groups) UNSHOWN",
    "there was no (|significant) (difference|change) in X (|between A and B|with A) UNSHOWN",
    "A had no (|significant) effect on X UNSHOWN",
    "(A was as effective as|A was non - inferior to|A was not superior to) B (for|in reducing) X",
    "X (tended to be|was|was slightly) (lower|higher) with A than with B ( p insignificant )",
    "X (was|occurred in) (smaller|larger) with A (and|versus) (smaller|larger) with B ( (p|RR 0 , interval) insignificant )",
    "X (was unchanged|was unaffected|did not change|remained stable) (|with A|after A) UNSHOWN",
    "A (lowered|raised|reduced|increased) X , (but not significantly|but the difference was not significant|although this did not reach significance)",
]
_SILENT = [
    "(we tested|we asked|this trial examined|it is unknown|the aim was to learn) whether A (lowers|raises|reduces|prevents|increases) X",
    "(the aim was|we set out|the trial was designed) to (test|assess|study) the (effect|efficacy) of A (on|in preventing|in reducing) X",
    "X was (measured|recorded|assessed|the primary outcome) (|before and after A|in the A and B groups)",
]
_BETTER = [
    "A (|significantly) (improved|improves) X (|compared with B|more than B did) SHOWN",
    "X (improved more|was better|was significantly improved) with A than with B SHOWN",
    "A (led to|gave|showed) (a greater improvement in|better) X than B SHOWN",
    "X was (worse|poorer) with B than with A SHOWN",
    "A was (superior to|more effective than) B (for|in terms of) X SHOWN",
]
_ELLIPSES = [
    (
        "A (lowered|reduced|decreased) X (|,) (but not|without changing|with no effect on) Y",
        "decreases",
        "has_no_effect_on",
    ),
    ("A (raised|increased) X (|,) (but not|without changing|with no effect on) Y", "increases", "has_no_effect_on"),
    ("X , but not Y , was (lower|reduced) with A than with B", "decreases", "has_no_effect_on"),
    ("A (raised|increased) X and (lowered|reduced|decreased) Y", "increases", "decreases"),
    ("A (lowered|reduced|decreased) X and (raised|increased) Y", "decreases", "increases"),
    ("A (lowered|reduced|decreased) X SHOWN and Y SHOWN", "decreases", "decreases"),
    ("X was higher and Y lower with A than with B", "increases", "decreases"),
]
_TEMPLATES = {"increases": _RISES, "decreases": _FALLS, "has_no_effect_on": _STAYS, "silent": _SILENT}


def _filled(template: str, rng: random.Random) -> str:
    text = re.sub(r"\((?! )([^()]*\|[^()]*)\)", lambda choice: rng.choice(choice[1].split("|")), template)
    text = re.sub("UNSHOWN", lambda _: rng.choice(["", "", "( p insignificant )"]), text)
    return re.sub("SHOWN", lambda _: rng.choice(["", "( p significant )"]), text)


def made_up(rng: random.Random, arms: list[str], outcomes: list[str]) -> tuple[list[str], list[str], list[int], str]:
    """Return an outcome's words, a sentence's words, their marks, and the answer."""
    names = {"A": rng.choice(arms), "B": rng.choice(["placebo", "control", rng.choice(arms)])}
    names["X"], names["Y"] = rng.sample(outcomes, 2)
    answer, asked = rng.choices(list(_TEMPLATES), [4, 4, 3, 1])[0], "X"
    text = rng.choice(_TEMPLATES[answer])
    if rng.random() < 0.2:
        text, *answers = rng.choice(_ELLIPSES)
        asked, answer = rng.choice(list(zip("XY", answers, strict=True)))
    elif (good := more_is_better(names["X"])) is not None and rng.random() < 0.2:
        text, answer = rng.choice(_BETTER), "increases" if good else "decreases"
    elif answer != "silent" and rng.random() < 0.3:
        other = re.sub(r"\bX\b", "Y", rng.choice(_RISES + _FALLS + _STAYS))
        text = " , (but|whereas|while|and) ".join(rng.sample([text, other], 2))
    marks_of = {"A": INTERVENTION, "B": COMPARATOR if rng.random() < 0.85 else PLAIN, asked: OUTCOME}
    words, marks = [], []
    for slot in f"{_filled(text, rng)} .".split():
        own = [word.text for word in words_of(names[slot])] if slot in names else [slot]
        words, marks = words + own, marks + [marks_of.get(slot, PLAIN)] * len(own)
    return [word.text for word in words_of(names[asked])], words, marks, answer
