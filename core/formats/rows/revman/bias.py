"""A review's judgements of each study's risk of bias, as columns of that study's rows."""

import re
from collections import defaultdict
from collections.abc import Mapping

Judgements = Mapping[tuple[str, str], str]
"""By domain, and by the group of outcomes that it was judged for, if any."""
_RISKS = {
    "low": r"low|yes",
    "high": r"high|very high|no$|serious|critical",
    "some_concerns": r"unclear|unknown|some concerns|moderate",
}


def _risk(judgement: str) -> str | None:
    return next((risk for risk, words in _RISKS.items() if re.match(words, judgement.strip(), re.I)), None)


def bias_columns(judgements: Judgements) -> dict[str, str]:
    """Return each judgement as a column, with one `risk_of_bias` for the study.

    That is the review's own overall judgement, or else the worst of the domains. A domain that is judged differently
    for different outcomes gives some concerns, since nothing says which of those an analysis is of.
    """
    columns: dict[str, str] = {}
    domains: dict[str, set[str]] = defaultdict(set)
    for (domain, outcomes), judgement in judgements.items():
        if risk := _risk(judgement):
            columns["_".join(re.findall(r"[^\W_]+", re.sub(r"\(.*?\)", " ", f"bias {domain} {outcomes}".lower())))] = (
                risk
            )
            domains[domain.lower().replace("_", " ")].add(risk)
    overall = [risks for domain, risks in domains.items() if domain.startswith("overall")]
    risks = {min(own) if len(own) == 1 else "some_concerns" for own in overall or domains.values()}
    if worst := next((risk for risk in ("high", "some_concerns", "low") if risk in risks), None):
        columns["risk_of_bias"] = worst
    # Only the tools for studies that were not randomised ask about confounding, and not about allocation.
    named = " ".join(domains)
    if "confounding" in named and not re.search(r"random|sequence|allocation", named):
        columns["design"] = "observational"
    return columns
