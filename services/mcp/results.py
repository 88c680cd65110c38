"""The client's models as short JSON, for an agent to read."""

import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from edgeproof.client import models
from edgeproof.core.domain.identity import normalise

LONGEST_RESULT = 24_000
"""Characters in a list of results: about 6,000 tokens, which agents take in without cutting it."""
SIGNIFICANT_DIGITS = 4
_BOOKKEEPING = frozenset(
    "verdict_at verdict_models verdict_method evidence_model judgements position file line document_key start end "
    "outcome verdict_base_rate".split()
)
"""Top-level fields that tell an agent nothing about the claim. Every other field is passed on."""


def _short(value: Any) -> Any:
    """Return a JSON value with its empty fields dropped and its fractions rounded."""
    if isinstance(value, dict):
        return {name: _short(item) for name, item in value.items() if item not in (None, "", [], {})}
    if isinstance(value, list):
        return [_short(item) for item in value]
    return float(f"{value:.{SIGNIFICANT_DIGITS}g}") if isinstance(value, float) and abs(value) < 1000 else value


def _both_sides(quotes: list[dict[str, str]], most: int) -> list[dict[str, str]]:
    """Return the first `most` quotes, and the first of any stance that those would leave out."""
    stances = [quote["stance"] for quote in quotes]
    return [
        quote
        for at, quote in enumerate(quotes)
        if at < most or (quote["stance"] != "neutral" and stances.index(quote["stance"]) == at)
    ]


def summary(model: BaseModel, most_quotes: int) -> dict[str, Any]:
    """Return a claim's fields, with its passages as `quotes`, each beside its source and stance."""
    fields = model.model_dump(mode="json", exclude=set(_BOOKKEEPING))
    columns = [fields.pop(f"evidence_{name}", []) for name in ("sources", "stances", "passages")]
    found = list(zip(*columns, strict=True))
    if isinstance(model, models.Result):
        found = [(one["document"], one["stance"], one["text"]) for one in fields.pop("evidence")]
    quotes = [{"source": source, "stance": stance, "quote": text} for source, stance, text in found]
    if fields.get("verdict_state") == "done":
        del fields["verdict_state"]
    return dict(_short(fields | {"quotes": _both_sides(quotes, most_quotes)}))


def of_type(report: models.TypeReport, with_cypher: bool) -> dict[str, Any]:
    """Return the report on one relationship type. Its Cypher is long, so it can be left out."""
    left_out: dict[str, Any] = {
        "examples": {"__all__": {"verdict_reason"}},
        **({} if with_cypher else {"cypher": True}),
    }
    return dict(_short(report.model_dump(mode="json", exclude={"errors": {"__all__": left_out}})))


def network_rows(found: models.Network, table: models.NetworkTable, treatment: str | None) -> list[dict[str, Any]]:
    """Return one of a network's tables, or its rows about one treatment. The domains are a table of their own."""

    def is_wanted(row: dict[str, Any]) -> bool:
        names = row.get("treatments") or [row["subject"], *[row["comparator"]] * (table == "splits")]
        return not treatment or normalise(treatment) in map(normalise, names)

    return [_short(row | {"domains": None}) for row in found.table(table) if is_wanted(row)]


def as_json(value: Any) -> str:
    """Return JSON with no padding."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def listing(name: str, items: Iterable[Any], more: bool = False, **beside: Any) -> str:
    """Return a JSON object with as many whole items as fit. It has `"more": true` if any were left out."""
    kept, length = [], 0
    for item in items:
        if (length := length + len(as_json(item))) > LONGEST_RESULT:
            more = True
            break
        kept.append(item)
    return as_json({name: kept} | {key: value for key, value in (beside | {"more": more}).items() if value})
