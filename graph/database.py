"""The connection to one Neo4j database, and running the statements in `cypher/` on it."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from typing import Any, Protocol, TypeVar

import neo4j
from neo4j.exceptions import AuthError, ClientError, ConfigurationError, DriverError, Neo4jError, TransientError

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.graph import time_limits
from edgeproof.graph._rows import Row

log = logging.getLogger(__name__)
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


class OverdueError(UnavailableError):
    """Neo4j stopped a statement at its time limit."""


class _Attempt:
    """The statements of one transaction, which share a time limit.

    Leaving it as a context turns Neo4j's stopping them into an OverdueError, and has their plans made again.
    """

    def __init__(self, seconds: float, overdue: set[str]) -> None:
        self.seconds, self._overdue = seconds, overdue
        self._started = time.monotonic()
        self._names: dict[str, str] = {}

    def prepare(self, text: str, name: str | None = None) -> str:
        """Return the text to send for a statement. It asks for a new plan if the last one ran out of time."""
        self._names[text] = name or " ".join(text.split())[:80]
        if text not in self._overdue:
            return text
        self._overdue.discard(text)
        return f"CYPHER replan=force\n{text}"

    def query(self, text: str, name: str | None = None) -> neo4j.Query:
        """Return a statement that is a transaction by itself."""
        return neo4j.Query(self.prepare(text, name), timeout=self.seconds)

    def __enter__(self) -> "_Attempt":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        # The code differs with what the statement was doing, and is the same when an administrator stops it.
        stopped = isinstance(error, Neo4jError) and re.search("TimedOut|LockClientStopped|Terminated", error.code or "")
        if stopped and time.monotonic() - self._started >= self.seconds:
            self._overdue.update(self._names)
            message = f"Neo4j did not finish {', '.join(self._names.values())} within {self.seconds:g} s."
            log.warning("%s It will be planned again.", message)
            raise OverdueError(message) from error


def _once_more_if_overdue(run: Callable[[], T]) -> T:
    with suppress(OverdueError):
        return run()
    return run()


class Runner(Protocol):
    """Runs named statements: either a database, where each is its own transaction, or one open transaction."""

    def read(self, name: str, /, **parameters: Any) -> list[Row]: ...

    def write(self, name: str, /, **parameters: Any) -> list[Row]: ...


class Transaction:
    """One open transaction. Code outside `graph` only passes it on to functions of `graph`."""

    def __init__(
        self,
        transaction: neo4j.ManagedTransaction | neo4j.Transaction,
        attempt: _Attempt,
        before_writing: str | None = None,
    ) -> None:
        self._transaction, self._attempt, self._before_writing = transaction, attempt, before_writing

    def run(self, text: str, parameters: Row, name: str | None = None) -> list[Row]:
        return _rows(self._transaction.run(self._attempt.prepare(text, name), parameters))

    def read(self, name: str, /, **parameters: Any) -> list[Row]:
        return self.run(statement(name), parameters, name)

    def write(self, name: str, /, **parameters: Any) -> list[Row]:
        if first := self._before_writing:
            self._before_writing = None
            self.read(first)
        return self.read(name, **parameters)


class Database:
    """A Neo4j database. Failures to reach it are raised as UnavailableError.

    A statement that passes its limit in `time_limits` is logged, planned again, and tried once more.
    """

    def __init__(self, uri: str, username: str, password: str, name: str | None = None) -> None:
        self.uri, self.name = uri, name
        self.before_writing: str | None = None
        """A statement that each transaction runs before its first write."""
        self._overdue: set[str] = set()
        """The statements that ran out of time, and have not been planned since."""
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

    def _forget_writes(self) -> None:
        """Stop waiting for this process's writes. If the database was restored to an earlier state, they never come.

        That wait ends at Neo4j's limit for bookmarks or at the statement's own, whichever is shorter.
        """
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    @contextmanager
    def session(self, access: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        still_wanted()
        try:
            with self.driver.session(
                database=self.name, default_access_mode=access, bookmark_manager=self._bookmarks
            ) as session:
                yield session
        except OverdueError:
            self._forget_writes()
            raise
        except AuthError as error:
            raise UnavailableError(f"Neo4j at {self.uri} refused the username or password.") from error
        except (DriverError, TransientError, OSError) as error:
            if isinstance(error, TransientError) and error.code == "Neo.TransientError.Transaction.BookmarkTimeout":
                self._forget_writes()
            raise UnavailableError(f"Neo4j at {self.uri} cannot be reached: {str(error).splitlines()[0]}") from error
        except ClientError as error:
            if error.code == "Neo.ClientError.Database.DatabaseNotFound":
                raise UnavailableError(f"Neo4j at {self.uri} has no database {self.name}.") from error
            raise

    def transact(self, work: Callable[[Transaction], T], seconds: float = time_limits.TRANSACTION) -> T:
        """Run `work` in one transaction of at most `seconds`, and return its result.

        It is run again after a deadlock or when its time is up, so it must have no effect outside the database.
        """

        def run() -> T:
            with self.session() as session, _Attempt(seconds, self._overdue) as attempt:
                limited = neo4j.unit_of_work(timeout=seconds)
                return session.execute_write(limited(lambda one: work(Transaction(one, attempt, self.before_writing))))

        return _once_more_if_overdue(run)

    @contextmanager
    def uncommitted(self, seconds: float) -> Iterator[Transaction]:
        """Open a transaction that holds its locks for at most `seconds`, and roll it back at the end."""
        with (
            self.session() as session,
            _Attempt(seconds, self._overdue) as attempt,
            closing(session.begin_transaction(timeout=seconds)) as opened,
        ):
            yield Transaction(opened, attempt)

    def write(self, name: str, /, **parameters: Any) -> list[Row]:
        seconds = max(time_limits.seconds(name), time_limits.TRANSACTION)
        return self.transact(lambda transaction: transaction.write(name, **parameters), seconds)

    def read(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run a statement that changes nothing. It goes to the leader, as it may follow another process's write."""
        seconds = time_limits.seconds(name)

        def run() -> list[Row]:
            # By itself it costs half of what a transaction does, so that is kept for trying again.
            with (
                self.session() as session,
                suppress(DriverError, TransientError),
                _Attempt(seconds, self._overdue) as attempt,
            ):
                return _rows(session.run(attempt.query(statement(name), name), parameters))
            return self.transact(lambda transaction: transaction.read(name, **parameters), seconds)

        return _once_more_if_overdue(run)

    def stream(self, text: str, parameters: Row, name: str | None = None) -> Iterator[Row]:
        """Yield a query's rows as they arrive, for results that are too large to hold.

        `name` is the statement that the text was made from, if it needs less time than a stream gets. Rows cannot be
        taken back, so one that runs out of time is not tried again here: its next run gets the new plan.
        """
        seconds = time_limits.seconds(name) if name else time_limits.STREAM
        with self.session(neo4j.READ_ACCESS) as session, _Attempt(seconds, self._overdue) as attempt:
            for record in session.run(attempt.query(text, name), parameters):
                yield dict(zip(record.keys(), record, strict=True))

    def version(self) -> frozenset[str]:
        """Return a mark that stays the same for as long as nothing is written to the database.

        It is the bookmark of an empty read, which names the last transaction that was committed.
        """
        with self.session(neo4j.READ_ACCESS) as session, _Attempt(time_limits.LOOK, self._overdue) as attempt:
            session.run(attempt.query("RETURN 1")).consume()
            return session.last_bookmarks().raw_values

    def change_schema(self, text: str, /, **parameters: Any) -> None:
        """Run a statement alone in its transaction, as one that creates or drops an index must be."""
        self.transact(lambda transaction: transaction.run(text, parameters), time_limits.SCAN)
