"""Reading files that a test makes up."""

import io

from edgeproof.core.formats.rows.fields import TripleRow, checked
from edgeproof.core.formats.rows.records import Columns, Rejection
from edgeproof.core.formats.rows.triples import read_triples
from tests.trials import pooled


def read(files, columns=Columns(), options=None):
    """Return the rows of some files, given by name, and the reasons for what was rejected."""
    uploads = [(name, io.BytesIO(text if isinstance(text, bytes) else text.encode())) for name, text in files.items()]
    rows, reasons = [], []
    for record in read_triples(uploads, columns, options):
        for one in [record] if isinstance(record, Rejection) else checked(TripleRow, [record]):
            if isinstance(one, Rejection):
                reasons.append(one.reason)
            else:
                rows.append(one[1])
    return rows, reasons


def syntheses(rows):
    """Return each claim of some rows with the synthesis of its rows."""
    claims = dict.fromkeys(row.claim for row in rows)
    return {claim: pooled(*((row.source, row.facts) for row in rows if row.claim == claim)) for claim in claims}
