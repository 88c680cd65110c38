"""How many seconds each statement may run before Neo4j stops it."""

LOOK = 10.0
"""For the watcher's look for new edges. It takes milliseconds, and every watched write waits for it."""
MARKING = 30.0
"""For writing on a batch of the user's edges. Their own writers wait for those locks."""
LOOKUP = 120.0
"""For a read that finds its records by an index or by id."""
TRANSACTION = 300.0
"""For all the statements of one transaction, with their waits for locks, such as the one that an export holds."""
SCAN = 3600.0
"""For a statement whose work grows with the graph or the project."""
STREAM = 86_400.0
"""For rows that are worked on or sent as they arrive, since the time that their reader takes counts too."""

LOOKS = (
    "watch/registry/all",
    "watch/user_edges/count",
    "watch/user_edges/existing",
    "watch/user_edges/probe",
    "watch/user_edges/read",
)
SCANS = (
    "claims/listings/changes",
    "claims/listings/claims",
    "claims/listings/unsorted",
    "claims/loads/files",
    "claims/loads/named_before",
    "claims/lookup/counts",
    "claims/lookup/doubtful",
    "claims/lookup/outcomes",
    "claims/lookup/page",
    "claims/lookup/predicates",
    "claims/lookup/rank",
    "claims/lookup/version",
    "claims/writes/set_relation",
    "documents/any",
    "documents/count",
    "documents/holding",
    "documents/listing",
    "documents/of_studies",
    "entities/names/merged",
    "entities/structure/any",
    "entities/structure/project",
    "migrations/0002_synthesis",
    "migrations/0004_conclusions",
    "migrations/upkeep/purge_edges",
    "migrations/upkeep/purge_nodes",
    "protocols/keys",
    "provenance/delete_bare_sources",
    "provenance/delete_links",
    "provenance/delete_nodes",
    "queries/effects",
    "queries/verdicts_by_predicate",
    "queries/verdicts_by_source",
    "queue/jobs/extracting",
    "queue/jobs/recent",
    "studies/corrected",
    "studies/read",
    "studies/read_by_another",
    "watch/chunks/any",
    "watch/chunks/copies",
    "watch/chunks/nodes",
    "watch/registry/count",
    "watch/tallies/ours",
    "watch/tallies/watched",
    "watch/user_edges/changed_since",
    "watch/user_edges/highest",
    "watch/user_edges/id_kind",
    "watch/user_edges/joins",
    "watch/user_edges/latest",
    "watch/user_edges/marked",
    "watch/user_edges/only_ours",
    "watch/user_edges/own_names",
    "watch/user_edges/sample",
    "watch/user_edges/sweep",
    "watch/user_edges/taken",
    "watch/user_edges/unseen",
)
STREAMS = (
    "archive/all",
    "claims/loads/of_files",
    "claims/lookup/ids",
    "claims/lookup/search",
    "claims/verdicts/at_other_base_rates",
    "provenance/document_keys",
    "snapshots/claim_versions",
    "snapshots/document_versions",
    "snapshots/history",
    "watch/chunks/all",
)
_LISTED = dict.fromkeys(LOOKS, LOOK) | dict.fromkeys(SCANS, SCAN) | dict.fromkeys(STREAMS, STREAM)


def seconds(name: str) -> float:
    """Return the limit of a statement that runs by itself."""
    return _LISTED.get(name, LOOKUP)
