"""Saying what an export holds, and what it leaves out."""

from collections import Counter
from collections.abc import Iterable

from edgeproof.graph.archive import RawRecord
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.graph.records.claims import ClaimRecord


def _several(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Contents:
    """The counts of what is being written."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def add_record(self, record: RawRecord) -> None:
        self._counts[record.kind] += record.kind != "document" or bool(record.properties.get("current"))
        self._counts["edge"] += record.kind == "attestation" and record.properties.get("origin") == "edge"

    def add_claim(self, record: ClaimRecord, attestations: Iterable[AttestationRecord]) -> None:
        self._counts["held" if record.gate else "claim"] += 1
        self._counts["edge"] += sum(one.origin == "edge" for one in attestations)

    def of_archive(self) -> str:
        """Return the note on a whole project's archive."""
        claims, documents, decisions = (
            _several(self._counts[kind], kind) for kind in ("claim", "document", "decision")
        )
        held = (
            f"It holds {claims} with their verdicts and history, {documents} and {decisions}, such as reviews. "
            "It holds no API keys, and no node or relationship that another program wrote."
        )
        watched = (
            f" So it has the verdicts and reviews of {_several(self._counts['edge'], 'watched edge')}, but not the "
            "watched graph. Keep your own copy of that. After an import, watch it again to get them back."
        )
        return held + watched * bool(self._counts["edge"])

    def of_claims(self) -> str:
        """Return the note on an export of claims for other tools."""
        counts = self._counts
        parts = [f"It holds {_several(counts['claim'], 'claim')} with their present verdicts."]
        if counts["edge"]:
            edges = _several(counts["edge"], "watched edge")
            parts.append(f"Those of {edges} are among them, but the rest of the watched graph is not.")
        if counts["held"]:
            parts.append(f"It leaves out {_several(counts['held'], 'claim')} that the gate holds.")
        return " ".join([*parts, "Only a .jsonl export has the documents and history, and can be imported."])
