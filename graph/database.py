"""The connection to one Neo4j database, and running the statements in `cypher/` on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from typing import Any, Protocol, TypeVar

import neo4j
from neo4j.exceptions import AuthError, ClientError, ConfigurationError, DriverError, TransientError

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.graph._rows import Row

T = TypeVar("T")
WANTED: ContextVar[Callable[[], None]] = ContextVar("wanted", default=lambda: None)


def still_wanted() -> None:
    """Raise if this is a read that nobody waits for any more. Every transaction starts with it."""
    WANTED.get()()


@cache
def statement(name: str) -> str:
    """Return the text of the statement at `cypher/NAME.cypher`."""
    return (files("edgeproof.cypher") / f"{name}.cypher").read_text(encoding="utf-8")


def _rows(result: neo4j.Result) -> list[Row]:
    return [dict(zip(record.keys(), record, strict=True)) for record in result]


class Runner(Protocol):
    """Runs named statements: either a database, where each is its own transaction, or one open transaction."""

    def read(self, name: str, /, **parameters: Any) -> list[Row]: ...

    def write(self, name: str, /, **parameters: Any) -> list[Row]: ...


class Transaction:
    """One open transaction. Code outside `graph` only passes it on to functions of `graph`."""

    def __init__(
        self, transaction: neo4j.ManagedTransaction | neo4j.Transaction, before_writing: str | None = None
    ) -> None:
        self._transaction, self._before_writing = transaction, before_writing

    def run(self, text: str, parameters: Row) -> list[Row]:
        return _rows(self._transaction.run(text, parameters))

    def read(self, name: str, /, **parameters: Any) -> list[Row]:
        return self.run(statement(name), parameters)

    def write(self, name: str, /, **parameters: Any) -> list[Row]:
        if first := self._before_writing:
            self._before_writing = None
            self.read(first)
        return self.read(name, **parameters)


class Database:
    """A Neo4j database. Failures to reach it are raised as UnavailableError."""

    def __init__(self, uri: str, username: str, password: str, name: str | None = None) -> None:
        self.uri, self.name = uri, name
        self.before_writing: str | None = None
        """A statement that each transaction runs before its first write."""
        try:
            self.driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(username, password),
                connection_timeout=10,
                max_transaction_retry_time=8,
                initial_retry_delay=0.05,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (ConfigurationError, ValueError) as error:
            raise UnavailableError(f"{uri} is not a Neo4j address such as bolt://host:7687: {error}") from error
        # In a cluster, this makes each read see the writes that this process made before it.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def close(self) -> None:
        self.driver.close()

    @contextmanager
    def session(self, access: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        still_wanted()
        try:
            with self.driver.session(
                database=self.name, default_access_mode=access, bookmark_manager=self._bookmarks
            ) as session:
                yield session
        except AuthError as error:
            raise UnavailableError(f"Neo4j at {self.uri} refused the username or password.") from error
        except (DriverError, TransientError, OSError) as error:
            if isinstance(error, TransientError) and error.code == "Neo.TransientError.Transaction.BookmarkTimeout":
                # The database was restored to an earlier state, so the write that is waited for will never come.
                self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
            raise UnavailableError(f"Neo4j at {self.uri} cannot be reached: {str(error).splitlines()[0]}") from error
        except ClientError as error:
            if error.code == "Neo.ClientError.Database.DatabaseNotFound":
                raise UnavailableError(f"Neo4j at {self.uri} has no database {self.name}.") from error
            raise

    def transact(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction, and return its result.

        It is run again after a deadlock, so it must have no effect outside the database.
        """
        with self.session() as session:
            return session.execute_write(lambda transaction: work(Transaction(transaction, self.before_writing)))

    def write(self, name: str, /, **parameters: Any) -> list[Row]:
        return self.transact(lambda transaction: transaction.write(name, **parameters))

    def read(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run a statement that changes nothing. It goes to the leader, as it may follow another process's write."""
        # By itself it costs half of what a transaction does, so that is kept for trying again.
        with self.session() as session, suppress(DriverError, TransientError):
            return _rows(session.run(statement(name), parameters))
        return self.transact(lambda transaction: transaction.read(name, **parameters))

    def stream(self, text: str, parameters: Row) -> Iterator[Row]:
        """Yield a query's rows as they arrive, for results that are too large to hold."""
        with self.session(neo4j.READ_ACCESS) as session:
            for record in session.run(text, parameters):
                yield dict(zip(record.keys(), record, strict=True))

    def version(self) -> frozenset[str]:
        """Return a mark that stays the same for as long as nothing is written to the database.

        It is the bookmark of an empty read, which names the last transaction that was committed.
        """
        with self.session(neo4j.READ_ACCESS) as session:
            session.run("RETURN 1").consume()
            return session.last_bookmarks().raw_values

    def change_schema(self, text: str, /, **parameters: Any) -> None:
        """Run a statement alone in its transaction, as one that creates or drops an index must be."""
        self.transact(lambda transaction: transaction.run(text, parameters))
