"""Made-up reports of one sentence, which teach the reader of directions the plain cases."""

import math
import random
from collections.abc import Iterator

import diskcache

from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.trials.appraisal import appraised
from training.made_up import CONTROLS, MADE_UP, real_names
from training.trials import Trial

STATEMENTS = {
    "decreases": (
        "{A} lowered {o}",
        "{A} reduced {o} compared with {B}",
        "{o} was lower with {A} than with {B}",
        "{o} was higher with {B} than with {A}",
        "{A} significantly decreased {o}",
        "{o} was less common with {A} than with {B}",
        "with {A}, {o} fell significantly from baseline",
    ),
    "increases": (
        "{A} raised {o}",
        "{A} increased {o} compared with {B}",
        "{o} was higher with {A} than with {B}",
        "{o} was lower with {B} than with {A}",
        "{o} was significantly greater in the {A} group",
        "{o} was more frequent with {A} than with {B}",
    ),
    "has_no_effect_on": (
        "{A} did not change {o}",
        "{A} had no effect on {o}",
        "{A} did not lower {o}",
        "{o} did not differ between {A} and {B}",
        "there was no significant difference in {o} between the {A} and {B} groups",
    ),
}


def _aside(rng: random.Random, direction: str, template: str) -> str:
    """Return nothing, a p value, or an estimate with its interval, to go with a statement."""
    sign = {"increases": 1, "decreases": -1}.get(direction, 0)
    size = rng.uniform(0.2, 0.9)
    middle, half = size * (sign or rng.uniform(-0.3, 0.3)), size * rng.uniform(0.4, 0.9)
    p = f"p = {rng.choice(('0.01', '0.003') if sign else ('0.2', '0.61'))}"
    measure = rng.choice(("RR", "OR", "MD", "mean difference", "risk ratio"))
    scale = float if "d" in measure.lower() else math.exp
    estimate, low, high = (f"{scale(middle + step):.2f}" for step in (0, -half, half))
    effect = f"{measure} {estimate}{rng.choice(',;')} 95% CI {low} to {high}"
    is_turned = "{B} than" in template or "baseline" in template
    return rng.choice(("", f" ({p})", *(f" ({effect})", f" ({effect}; {p})") * (not is_turned)))


def one_sentence_reports(count: int, cache: diskcache.Index) -> Iterator[tuple[Trial, EffectQuestion, str | None]]:
    """Yield reports as short as a row's own passage, each with a question and its answer, if it has one."""
    rng, (treatments, outcomes) = random.Random(0), real_names()
    for number in range(count):
        (given, other), (outcome, miss), control = (
            rng.sample(treatments, 2),
            rng.choice(outcomes),
            rng.choice(CONTROLS),
        )
        direction = rng.choice(list(STATEMENTS))
        template = rng.choice(STATEMENTS[direction])
        sentence = template.format(A=given, B=control, o=outcome) + f"{_aside(rng, direction, template)}."
        assigned = f"Adults were randomly assigned to {given} (n = 41) or {control} (n = 39). "
        opening = rng.choice(("", "## Results\n\n", assigned, f"# A trial of {given}\n\n{assigned}"))
        text = f"{opening}{sentence[0].upper()}{sentence[1:]}"
        trial = Trial(appraised(read_documents(text.encode(), f"{MADE_UP}s{number}.md")[0]), {}, cache)
        yield trial, EffectQuestion(given, outcome), direction
        yield trial, rng.choice((EffectQuestion(other, outcome), EffectQuestion(given, miss))), None
