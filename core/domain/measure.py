"""Measures of effect and methods of pooling them, with the spellings that people use for them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

Measure = Literal["RR", "OR", "HR", "IRR", "ROM", "RD", "MD", "SMD", "GEN"]
"""Risk, odds, hazard and rate ratios, and the ratio of means; risk, mean and standardised mean differences.
`GEN` is metafor's name for an effect on a scale that is not named, on which 0 is no effect."""

MEASURES: tuple[Measure, ...] = get_args(Measure)
RATIOS: tuple[Measure, ...] = ("RR", "OR", "HR", "IRR", "ROM")

_SPELLINGS: dict[Measure, str] = {
    "RR": r"a?rr|a?pr|(relative risk|risk|prevalence) ratio|relative risk",
    "OR": r"a?or|odds ratio|peto( ?or| odds ratio)?",
    "HR": r"(a|s|cs)?hr|(sub ?(distribution )?)?hazards? ratio|cox( proportional)? hazards?( ratio)?",
    "IRR": r"a?irr|(incidence|(incidence )?rate) ratio",
    "ROM": r"rom|gmr|ratio of (geometric )?means|(geometric )?means? ratio",
    "RD": r"a?rd|(absolute )?risk difference|difference (in|of) (risks?|proportions?|percentages?)",
    "MD": r"[aw]?md|(absolute )?means? diff(erence)?|difference (in|of) means?( change)?|(treatment )?difference",
    "SMD": r"smdh?|(standardi[sz]ed|std) means? difference|hedges?( s)? g|cohen( ?s)? d",
    "GEN": r"gen|generic",
}
_HOW_IT_WAS_FITTED = re.compile(
    r"\b((un)?adjusted|adj|crude|pooled|weighted|multivaria(ble|te)|stratified|net|final values?|least squares?|ls|"
    r"m h|mh|iv|fixed|random|effects?|ci)\b"
)


@lru_cache(maxsize=512)
def parse_measure(name: str) -> Measure | None:
    """Return the measure that a name stands for, or None if it is not known.

    A name such as "log OR" or "relative risk reduction" is not known: it is another scale than the one it names.
    """
    if re.search(r"(?i)\b(log|ln)", name) or name.strip() == "ARR":  # In capitals, an absolute risk reduction.
        return None
    for text in (name, re.sub(r"\(.*?\)", " ", name)):
        words = " ".join(_HOW_IT_WAS_FITTED.sub(" ", re.sub(r"[^a-z]+", " ", text.lower())).split())
        for measure, pattern in _SPELLINGS.items():
            if re.fullmatch(pattern, words):
                return measure
    return None


AUTOMATIC = "automatic"
"""What a row's `pooling` says to leave the method to the synthesis."""


@dataclass(frozen=True)
class Pooling:
    """The method that a review chose for one of its analyses, in RevMan's terms."""

    method: Literal["M-H", "IV", "Peto"]
    tau: Literal["DL", "REML"] | None = None
    """How τ² is estimated: by DerSimonian and Laird, or by restricted maximum likelihood. None for a fixed effect."""
    hartung_knapp: bool = False

    def __str__(self) -> str:
        model = f"random, {self.tau}{', HKSJ' * self.hartung_knapp}" if self.tau else "fixed"
        return f"{self.method}, {model}"


@lru_cache(maxsize=256)
def parse_pooling(text: str | None) -> Pooling | None:
    """Return the method that words such as "M-H, Random" name, or None if they name no model."""

    def says(pattern: str) -> bool:
        return bool(re.search(rf"(?i)\b({pattern})", text or ""))

    if says("peto"):
        return Pooling("Peto")
    method: Literal["M-H", "IV"] = "M-H" if says(r"m-?h\b|mantel") else "IV"
    if says("random"):
        return Pooling(method, "REML" if says("reml|restricted") else "DL", says("hksj|hartung"))
    return Pooling(method) if says("fixed|common") else None
