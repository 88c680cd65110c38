"""Running users' read-only Cypher, and the named queries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import neo4j
from neo4j.exceptions import ClientError
from neo4j.graph import Node, Path, Relationship

from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.domain.limits import TOO_DEEP, too_deep
from edgeproof.graph import time_limits
from edgeproof.graph._rows import Row
from edgeproof.graph.database import Database

SECONDS = 30
OVERVIEW = "verdicts_by_predicate"
"""The query of the first page. It reads every claim, so it has the time that a scan has."""
_PROCEDURES = re.compile(
    r"db\.(labels|relationshipTypes|propertyKeys|schema\.\w+|index\.(fulltext|vector)\.query\w+)\("
)
_FORBIDDEN = re.compile(r"LoadCSV|Show|Terminate|Transaction(Apply|Foreach)|Administration")


@dataclass(frozen=True)
class QueryResult:
    """A query's rows as JSON values, by the column names that the query chose."""

    columns: list[str]
    rows: list[dict[str, Any]]
    truncated: bool


@cache
def named() -> dict[str, str]:
    """Return each named query's Cypher, by its name."""
    found = (files("edgeproof.cypher") / "queries").iterdir()
    return {f.name.removesuffix(".cypher"): f.read_text(encoding="utf-8") for f in sorted(found, key=lambda f: f.name)}


def run_named(database: Database, name: str, parameters: dict[str, Any], limit: int) -> QueryResult:
    """Run a named query. Its parameter `negated` is false unless it is given."""
    if name not in named():
        raise NotFoundError(f"There is no query named {name}. There are: {', '.join(named())}.")
    seconds = time_limits.SCAN if name == OVERVIEW else SECONDS
    return run(database, named()[name], {"negated": False} | parameters, limit, seconds)


def run(database: Database, text: str, parameters: dict[str, Any], limit: int, seconds: float = SECONDS) -> QueryResult:
    """Run Cypher that only reads, and return at most `limit` rows. The transaction is never committed."""
    if too_deep(parameters):
        raise InputError(f"A parameter is {TOO_DEEP}.")
    try:
        with database.session(neo4j.READ_ACCESS) as session:
            transaction = session.begin_transaction(timeout=seconds)
            try:
                _refuse_unless_read_only(transaction, text, parameters)
                result = transaction.run(text, parameters)
                records = result.fetch(limit + 1)
                rows = [dict(zip(record.keys(), record, strict=True)) for record in records[:limit]]
                if too_deep(rows):
                    raise InputError(f"The query's result is {TOO_DEEP}.")
                return QueryResult(list(result.keys()), _plain(rows), len(records) > limit)
            finally:
                transaction.close()
    except ClientError as error:
        if "TimedOut" in (error.code or ""):
            raise InputError(f"The query ran for more than {seconds:g} seconds. Narrow it.") from error
        raise InputError(f"Neo4j refused the query: {(error.message or '').replace('EXPLAIN ', '')}") from error
    except OverflowError as error:
        raise InputError("A parameter is too large for Neo4j.") from error


def _refuse_unless_read_only(transaction: neo4j.Transaction, text: str, parameters: Row) -> None:
    """Raise InputError if the query's plan would write, read a file, or call a procedure that is not allowed."""
    code = re.sub(r"""(?s)'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\n]*|/\*.*?\*/""", " ", text)
    if re.search(r"(?i)(?:^|[{}]|\bUNION(?:\s+ALL)?)\s*(?:USE\s|PROFILE\b)|\b(?:apoc|gds|genai)\s*\.", code):
        raise InputError("USE, PROFILE and plugins are not allowed here. Use a Neo4j client for them.")
    summary = transaction.run(f"EXPLAIN {text}", parameters).consume()
    if summary.query_type != "r" or not summary.plan:
        raise InputError("Only queries that read the graph are allowed. Use a Neo4j client to write.")
    for step in _steps(summary.plan):
        operator, details = step["operatorType"].partition("@")[0], step.get("args", {}).get("Details", "")
        if _FORBIDDEN.match(operator) or (operator == "ProcedureCall" and not _PROCEDURES.match(details)):
            what = details.partition("(")[0] if operator == "ProcedureCall" else operator
            raise InputError(f"{what} is not allowed here. Use a Neo4j client for it.")


def _steps(plan: Row) -> Iterator[Row]:
    yield plan
    for child in plan.get("children", ()):
        yield from _steps(child)


def _plain(value: Any) -> Any:
    """Return a Neo4j value as one that JSON can carry."""
    if isinstance(value, Node):
        return {"labels": sorted(value.labels), "properties": _plain(dict(value))}
    if isinstance(value, Relationship):
        return {"type": value.type, "properties": _plain(dict(value))}
    if isinstance(value, Path):
        return {"nodes": _plain(list(value.nodes)), "relationships": _plain(list(value.relationships))}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, bytes | bytearray):
        return f"<{len(value)} bytes>"
    if value is None or isinstance(value, str | int | float):
        return value
    return value.iso_format() if hasattr(value, "iso_format") else str(value)
