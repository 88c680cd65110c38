"""Named JSON values that all processes share: the schema, calibrations, cached replies and cursors."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from edgeproof.graph.database import Database, Runner, Transaction


def get_many(graph: Runner, names: list[str]) -> dict[str, Any]:
    """Return those of the named values that are stored."""
    rows = graph.read("values/get", names=names)
    return {row["name"]: json.loads(row["value"]) for row in rows if row["value"] is not None}


def get(graph: Runner, name: str, default: Any = None) -> Any:
    return get_many(graph, [name]).get(name, default)


def put(graph: Runner, name: str, value: Any) -> None:
    graph.write("values/set", name=name, value=json.dumps(value))


def put_many(graph: Runner, named: Mapping[str, Any]) -> None:
    graph.write("values/set_many", values=[[name, json.dumps(named[name])] for name in sorted(named)])


def delete(graph: Runner, name: str) -> None:
    graph.write("values/delete", name=name)


def delete_many(graph: Runner, names: list[str]) -> None:
    graph.write("values/delete_many", names=names)


def change(transaction: Transaction, name: str, how: Callable[[Any], Any], default: Any) -> Any:
    """Replace a value with `how(value)`, and return the result. It stays locked until the transaction ends."""
    transaction.write("values/lock", name=name)
    put(transaction, name, value := how(get(transaction, name, default)))
    return value


def acquire(database: Database, name: str, holder: str, seconds: float) -> bool:
    """Take or renew a lock for some seconds, and return whether that worked. Zero seconds releases it."""

    def attempt(transaction: Transaction) -> bool:
        transaction.write("values/lock", name=name)
        milliseconds = int(seconds * 1000) - 1
        return bool(
            transaction.write("values/acquire", name=name, holder=json.dumps(holder), milliseconds=milliseconds)
        )

    return database.transact(attempt)


def under(graph: Runner, prefix: str) -> dict[str, Any]:
    """Return the values whose names start with `prefix`, by the rest of the name, in order."""
    rows = graph.read("values/under", prefix=prefix)
    return {row["name"].removeprefix(prefix): json.loads(row["value"]) for row in rows}


def trim(graph: Runner, prefix: str, keep: int) -> None:
    """Delete the values whose names start with `prefix`, except the `keep` that were stored last."""
    while graph.write("values/trim", prefix=prefix, keep=keep)[0]["deleted"]:
        pass
